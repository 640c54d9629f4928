//! Brings angles to radians that run on, in trajectories and in pairs alike.

mod evidence;

use crate::trajectory::Headings;
use crate::{DataError, Quantity, Tally, TimedPairs, Trajectory};
use evidence::{Evidence, ONE_TURN};
use serde::{Deserialize, Serialize};
use shnn_dynamics::formula::coordinate_index;
use shnn_dynamics::wrap_angle;
use std::f64::consts::TAU;

/// What was settled about the columns of some tables, so that another can be read in the same way.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conventions {
    /// The indices into q that are angles.
    pub angles: Vec<usize>,
    /// The indices into q that were converted from degrees.
    pub in_degrees: Vec<usize>,
    /// The unit of the time, and then those of any momenta and of the positions, as they were written.
    pub units: Vec<Option<String>>,
}

/// Rows whose angles can be put in order.
pub(crate) enum Rows<'a> {
    Trajectory(&'a mut Trajectory),
    Pairs(&'a mut TimedPairs, &'a Headings),
}

impl Rows<'_> {
    fn headings(&self) -> &Headings {
        match self {
            Self::Trajectory(trajectory) => &trajectory.headings,
            Self::Pairs(_, headings) => headings,
        }
    }

    fn convert_to_radians(&mut self, column: usize) {
        let batches = match self {
            Self::Trajectory(trajectory) => vec![&mut trajectory.values],
            Self::Pairs(pairs, _) => vec![&mut pairs.starts, &mut pairs.ends],
        };
        for row in batches.into_iter().flat_map(|states| states.rows_mut()) {
            row[column] = row[column].to_radians();
        }
    }

    fn unwrap(&mut self, column: usize) {
        match self {
            Self::Trajectory(trajectory) => {
                let mut last = trajectory.values.row(0)[column];
                for row in trajectory.values.rows_mut() {
                    last = wrap_angle(row[column], last);
                    row[column] = last;
                }
            }
            Self::Pairs(pairs, _) => {
                for (start, end) in pairs.starts.rows().zip(pairs.ends.rows_mut()) {
                    end[column] = wrap_angle(end[column], start[column]);
                }
            }
        }
    }
}

/// What is known of the angles before their motion is looked at.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    /// Positions that the user calls angles, as columns or as `q`, `q1`, ….
    pub(crate) named: &'a [String],
    /// What an earlier reading settled.
    pub(crate) settled: Option<&'a Conventions>,
    /// Whether the motion may add to these.
    pub(crate) may_notice: bool,
}

/// The indices of the `positions` that `names` mean.
fn named(names: &[String], positions: &[Quantity]) -> Result<Vec<usize>, DataError> {
    let find = |name: &String| {
        let standard =
            coordinate_index(name, 2 * positions.len()).and_then(|index| index.checked_sub(positions.len()));
        positions.iter().position(|position| position.is_called(name)).or(standard).ok_or_else(|| {
            let listed =
                (1..).zip(positions).map(|(number, position)| format!("q{number} = {}", position.choice));
            DataError::UnknownAngle { name: name.clone(), positions: listed.collect::<Vec<_>>().join(", ") }
        })
    };
    names.iter().map(find).collect()
}

/// Refuses columns that are not those from which `settled` came.
fn check_settled(settled: &Conventions, headings: &Headings) -> Result<(), DataError> {
    let Some((time, values)) = settled.units.split_first() else { return Ok(()) };
    // From the last, because only one of the two may have momenta.
    for (unit, quantity) in
        values.iter().rev().zip(headings.values.iter().rev()).chain([(time, &headings.time)])
    {
        if quantity.clashes_with(&Quantity { unit: unit.clone(), ..Quantity::default() }) {
            return Err(DataError::OtherUnit {
                column: quantity.to_string(),
                expected: unit.clone().unwrap_or_default(),
            });
        }
    }
    Ok(())
}

/// Converts the columns that are in degrees, and unwraps the angles. The `parts` must have alike headings.
pub(crate) fn normalise(
    parts: &mut [Rows],
    known: Known,
    tally: &mut Tally,
) -> Result<Conventions, DataError> {
    let headings = parts[0].headings().clone();
    let given = match known.settled {
        Some(settled) => {
            parts.iter().try_for_each(|part| check_settled(settled, part.headings()))?;
            settled.clone()
        }
        None => Conventions { angles: named(known.named, headings.positions())?, ..Conventions::default() },
    };
    let may_notice = known.may_notice && known.settled.is_none();
    let units = [&headings.time].into_iter().chain(&headings.values).map(|quantity| quantity.unit.clone());
    let mut found = Conventions { units: units.collect(), ..Conventions::default() };

    for column in 0..headings.values.len() {
        // Parts are judged together if their headings say the same of this column's unit.
        let mut groups: [Vec<&mut Rows>; 3] = Default::default();
        for part in parts.iter_mut() {
            groups
                [part.headings().values[column].is_in_degrees().map_or(0, |stated| 1 + usize::from(stated))]
            .push(part);
        }
        let groups = groups.into_iter().filter(|group| !group.is_empty());
        let Some(position) = column.checked_sub(headings.first_position()) else {
            // Any constant factor leaves a momentum canonical, so only its heading can ask for one.
            for mut group in
                groups.filter(|group| group[0].headings().values[column].is_in_degrees() == Some(true))
            {
                convert(&mut group, column, tally);
            }
            continue;
        };
        let groups: Vec<_> = groups
            .map(|group| {
                let quantity = group[0].headings().values[column].clone();
                (Evidence::of(&group, column), quantity, group)
            })
            .collect();
        let is_angle = given.angles.contains(&position)
            || (may_notice
                && groups
                    .iter()
                    .any(|(evidence, quantity, _)| evidence.shows_an_angle(quantity.is_in_degrees())));
        found.angles.extend(is_angle.then_some(position));

        for (evidence, quantity, mut group) in groups {
            let is_in_degrees = match quantity.is_in_degrees() {
                Some(stated) => stated,
                None if is_angle && quantity.unit.is_some() => {
                    return Err(DataError::AngleUnit(quantity.to_string()));
                }
                None => {
                    given.in_degrees.contains(&position)
                        || (may_notice && is_angle && evidence.shows_degrees(headings.dof))
                }
            };
            if is_in_degrees {
                convert(&mut group, column, tally);
                found.in_degrees.push(position);
            }
            if is_angle {
                tally.note(format!("`{quantity}` is an angle, so orbits may rotate"));
                // An angle that runs on may truly advance by more than half a turn from row to row.
                if evidence.span <= ONE_TURN * if is_in_degrees { 360.0 } else { TAU } {
                    group.iter_mut().for_each(|part| part.unwrap(column));
                }
            } else if may_notice && evidence.runs_on() {
                tally.note(format!(
                    "`{quantity}` runs on and never comes back. If it is an angle, name it among the angles"
                ));
            }
        }
    }
    found.in_degrees.dedup();
    Ok(found)
}

fn convert(group: &mut [&mut Rows], column: usize, tally: &mut Tally) {
    let quantity = group[0].headings().values[column].clone();
    tally.note(format!("`{quantity}` is in degrees, and the model has it in radians"));
    for part in group {
        part.convert_to_radians(column);
        if let Rows::Trajectory(trajectory) = part {
            std::sync::Arc::make_mut(&mut trajectory.headings).values[column] = quantity.in_radians();
        }
    }
}
