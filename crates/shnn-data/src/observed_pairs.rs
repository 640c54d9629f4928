use crate::angles::{self, Known, Rows};
use crate::trajectory::Headings;
use crate::{DataError, Roles, Tally, TimedPairs};
use shnn_dynamics::{Layout, MAX_DIM};

/// Pairs that were measured or made elsewhere, with their angles in radians and unwrapped.
#[derive(Debug, Clone, PartialEq)]
pub struct ObservedPairs {
    /// The pairs.
    pub pairs: TimedPairs,
    /// The indices into q that are angles: those that were named, and those seen to wrap.
    pub angles: Vec<usize>,
    /// What became of the rows, and what was converted.
    pub tally: Tally,
    /// How to read another table in the same way.
    pub roles: Roles,
}

impl ObservedPairs {
    /// Checks pairs from memory, and puts their angles in order. `angles` names positions as `q`, `q1`, ….
    pub fn new(pairs: impl Into<TimedPairs>, angles: &[String]) -> Result<Self, DataError> {
        let pairs: TimedPairs = pairs.into();
        let dim = pairs.starts.dim();
        if !dim.is_multiple_of(2)
            || pairs.h.len() != pairs.len()
            || (pairs.ends.dim(), pairs.ends.len()) != (dim, pairs.len())
        {
            return Err(DataError::UnevenPairs);
        } else if dim > MAX_DIM {
            return Err(DataError::TooManyCoordinates);
        }
        for (what, states) in [("starts", &pairs.starts), ("ends", &pairs.ends)] {
            if let Some(index) = states.values().iter().position(|value| !value.is_finite()) {
                return Err(DataError::NotFiniteAt { what, index: index / dim });
            }
        }
        if let Some(index) = pairs.h.iter().position(|h| !(h.is_finite() && *h > 0.0)) {
            return Err(DataError::BadStepAt { index, h: pairs.h[index] });
        }
        let tally = Tally { rows: pairs.len(), ..Tally::default() };
        let known = Known { named: angles, settled: None, may_notice: true };
        Self::join(vec![(pairs, Headings::standard(Layout::of(dim).dof, dim))], known, tally)
    }

    /// Joins one or more tables that are alike.
    pub(crate) fn join(
        mut tables: Vec<(TimedPairs, Headings)>,
        known: Known,
        mut tally: Tally,
    ) -> Result<Self, DataError> {
        let mut parts: Vec<_> =
            tables.iter_mut().map(|(pairs, headings)| Rows::Pairs(pairs, headings)).collect();
        let conventions = angles::normalise(&mut parts, known, &mut tally)?;
        let mut pairs = tables.remove(0).0;
        for (more, _) in tables {
            pairs.starts.push(more.starts.values());
            pairs.ends.push(more.ends.values());
            pairs.h.extend(more.h);
        }
        let angles = conventions.angles.clone();
        Ok(Self { pairs, angles, tally, roles: Roles { conventions: Some(conventions), ..Roles::default() } })
    }
}
