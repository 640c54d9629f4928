use crate::{DataError, Quantity};
use shnn_dynamics::{MAX_DOF, States, coordinate_names};
use std::sync::Arc;

/// What the columns of a trajectory are. The trials of one table share them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Headings {
    pub(crate) time: Quantity,
    /// The momenta, if there are any, and then the positions.
    pub(crate) values: Vec<Quantity>,
    pub(crate) dof: usize,
}

impl Headings {
    /// The standard names, for `width` columns of which the last `dof` are positions.
    pub(crate) fn standard(dof: usize, width: usize) -> Self {
        let values =
            coordinate_names(2 * dof)[2 * dof - width..].iter().map(|name| Quantity::new(name)).collect();
        Self { time: Quantity::new("t"), values, dof }
    }

    /// The column of the first position.
    pub(crate) fn first_position(&self) -> usize {
        self.values.len() - self.dof
    }

    pub(crate) fn positions(&self) -> &[Quantity] {
        &self.values[self.first_position()..]
    }

    /// Refuses columns that cannot train one model with these.
    pub(crate) fn check_alike(&self, other: &Self) -> Result<(), DataError> {
        let mut quantities = self.values.iter().zip(&other.values).chain([(&self.time, &other.time)]);
        if (self.dof, self.values.len()) != (other.dof, other.values.len()) {
            Err(DataError::Mismatch("their coordinates"))
        } else if quantities.any(|(ours, theirs)| ours.clashes_with(theirs)) {
            Err(DataError::Mismatch("their units"))
        } else {
            Ok(())
        }
    }
}

/// One trial: positions in order of time, with their momenta if those were measured.
///
/// ```
/// use shnn_data::{Cleaning, Recording, Trajectory};
/// use shnn_dynamics::States;
///
/// let times: Vec<f64> = (0..200).map(|row| 0.05 * f64::from(row)).collect();
/// let positions = States::new(1, times.iter().map(|t| 20.0 * t.cos()).collect());
/// let swing = Trajectory::new(times, positions)?.with_names("t (s)", &["theta (deg)"], &[])?;
/// let recording = Recording::new(vec![swing], &["theta".into()], Cleaning::default())?;
/// assert!(recording.has_estimated_momenta() && recording.angles() == [0]);
/// # Ok::<(), shnn_data::DataError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Trajectory {
    pub(crate) times: Vec<f64>,
    pub(crate) values: States,
    pub(crate) headings: Arc<Headings>,
}

fn check_rows(what: &'static str, values: &[f64], width: usize, times: usize) -> Result<(), DataError> {
    match values.iter().position(|value| !value.is_finite()) {
        _ if values.len() != width * times => {
            Err(DataError::RowCount { what, found: values.len() / width, times })
        }
        Some(index) => Err(DataError::NotFiniteAt { what, index: index / width }),
        None => Ok(()),
    }
}

impl Trajectory {
    /// `positions` has a row for each time, and a column for each degree of freedom. Times may
    /// repeat, as a coarse clock's do, but never go back.
    pub fn new(times: Vec<f64>, positions: States) -> Result<Self, DataError> {
        let dof = positions.dim();
        check_rows("times", &times, 1, times.len())?;
        check_rows("positions", positions.values(), dof, times.len())?;
        match times.windows(2).position(|pair| pair[1] < pair[0]) {
            _ if dof > MAX_DOF => Err(DataError::TooManyCoordinates),
            _ if times.is_empty() => Err(DataError::NoRows),
            Some(before) => Err(DataError::TimeGoesBack { index: before + 1 }),
            None => Ok(Self { times, values: positions, headings: Arc::new(Headings::standard(dof, dof)) }),
        }
    }

    /// Gives it canonical momenta, one for each position.
    pub fn with_momenta(mut self, momenta: &States) -> Result<Self, DataError> {
        let (dof, first) = (self.dof(), self.headings.first_position());
        if momenta.dim() != dof {
            return Err(DataError::UnevenRoles { momenta: momenta.dim(), positions: dof });
        }
        check_rows("momenta", momenta.values(), dof, self.times.len())?;
        let rows = momenta.rows().zip(self.values.rows());
        self.values =
            States::new(2 * dof, rows.flat_map(|(p, row)| p.iter().chain(&row[first..])).copied().collect());
        let standard = Headings::standard(dof, 2 * dof).values;
        Arc::make_mut(&mut self.headings).values.splice(..first, standard.into_iter().take(dof));
        Ok(self)
    }

    /// Names its columns, each with any unit, as [`Quantity::new`] reads them. `momenta` may be empty.
    pub fn with_names(mut self, time: &str, positions: &[&str], momenta: &[&str]) -> Result<Self, DataError> {
        let headings = Arc::make_mut(&mut self.headings);
        let first = headings.first_position();
        if positions.len() != headings.dof || ![0, first].contains(&momenta.len()) {
            return Err(DataError::NameCount { positions: headings.dof, momenta: first });
        }
        headings.time = Quantity::new(time);
        for (column, name) in (0..).zip(momenta).chain((first..).zip(positions)) {
            headings.values[column] = Quantity::new(name);
        }
        Ok(self)
    }

    /// The degrees of freedom.
    pub fn dof(&self) -> usize {
        self.headings.dof
    }

    /// The time of each row.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// A copy of the positions.
    pub fn positions(&self) -> States {
        self.block(self.headings.first_position())
    }

    /// A copy of the momenta, if they were measured.
    pub fn momenta(&self) -> Option<States> {
        (self.headings.first_position() > 0).then(|| self.block(0))
    }

    fn block(&self, first: usize) -> States {
        let dof = self.dof();
        States::new(dof, self.values.rows().flat_map(|row| &row[first..first + dof]).copied().collect())
    }

    /// The name and unit of the time.
    pub fn time_quantity(&self) -> &Quantity {
        &self.headings.time
    }

    /// The name and unit of each position.
    pub fn position_quantities(&self) -> &[Quantity] {
        self.headings.positions()
    }

    /// The name and unit of each momentum. Empty if there are none.
    pub fn momentum_quantities(&self) -> &[Quantity] {
        &self.headings.values[..self.headings.first_position()]
    }

    /// The time from each row to the next.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = f64> + Clone {
        self.times.windows(2).map(|pair| pair[1] - pair[0])
    }
}
