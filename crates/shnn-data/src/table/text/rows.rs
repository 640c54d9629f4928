//! Reads the chosen cells of a text's rows.

use super::Layout;
use super::dialect::{Cell, filled};
use super::stamps::Stopwatch;
use crate::DataError;
use crate::table::label;
use crate::table::numbers::{Labels, Numbers, Request};
use shnn_dynamics::statistics::extremes;

/// One run, as far as it has been read.
struct Run<'a> {
    numbers: Numbers,
    labels: Labels<&'a str>,
    /// For each column that may hold stamps: its clock, and whether it has held a plain number.
    clocks: Vec<(Stopwatch<'a>, bool)>,
}

impl Run<'_> {
    /// Counts stamps from the earliest, which in a shuffled table is not the first.
    fn finish(mut self, width: usize) -> Numbers {
        for column in (0..self.clocks.len()).filter(|column| self.clocks[*column].0.has_started()) {
            let (earliest, _) = extremes(self.numbers.values.iter().skip(column).step_by(width).copied());
            self.numbers.values.iter_mut().skip(column).step_by(width).for_each(|time| *time -= earliest);
            self.numbers.has_stamps = true;
        }
        self.numbers
    }
}

impl Layout {
    pub(in crate::table) fn read(
        &self,
        text: &str,
        names: &[String],
        request: &Request,
    ) -> Result<Vec<Numbers>, DataError> {
        let width = request.runs[0].len();
        let start = |_| Run {
            numbers: Numbers::default(),
            labels: Labels::new(),
            clocks: (0..request.times).map(|_| Default::default()).collect(),
        };
        let mut runs: Vec<_> = request.runs.iter().map(start).collect();
        let needed = request.runs.iter().flatten().max().map_or(0, |last| last + 1);
        // The lines of runs side by side may end with the last run that goes on.
        let is_ragged = runs.len() > 1 && !self.separator.is_space();
        let fewest = if is_ragged { 0 } else { self.separator.fewest_cells(names.len(), needed) };
        let (mut cells, mut row, mut has_points, mut has_commas) =
            (Vec::new(), vec![0.0; width], false, false);
        let (mut has_begun, mut cut_short) = (false, None);
        for line in self.rows(text) {
            self.separator.split(line.text, &mut cells);
            let line = line.number;
            let miscount = || DataError::CellCount { line, found: filled(&cells), expected: names.len() };
            if filled(&cells) > names.len() {
                return Err(miscount());
            } else if cells.len() < fewest {
                // A log may begin and end in the middle of a line, so this is a fault only between two rows.
                cut_short = cut_short.or(has_begun.then(miscount));
                runs[0].numbers.skipped += 1;
                continue;
            } else if let Some(fault) = cut_short {
                return Err(fault);
            }
            has_begun = true;
            for (run, columns) in runs.iter_mut().zip(&request.runs) {
                for (index, &column) in columns.iter().enumerate() {
                    let text = cells.get(column).copied().unwrap_or_default();
                    let shown = || text.chars().take(40).collect();
                    row[index] = match (Cell::parse(text), run.clocks.get_mut(index)) {
                        (cell, _) if request.has_labels && index + 1 == width => {
                            run.labels.number((!matches!(cell, Cell::Missing)).then_some(text))
                        }
                        (Cell::Missing, _) => f64::NAN,
                        (Cell::Stamp(stamp), Some((clock, false))) => clock
                            .seconds(stamp)
                            .ok_or_else(|| DataError::OtherStamp { line, text: shown() })?,
                        (Cell::Number(_), Some((clock, _))) if clock.has_started() => {
                            return Err(DataError::OtherStamp { line, text: shown() });
                        }
                        (Cell::Number(value), clock) => {
                            clock.into_iter().for_each(|(_, has_numbers)| *has_numbers = true);
                            has_points = has_points || text.contains('.');
                            has_commas |= text.contains(',');
                            value
                        }
                        (_, Some(_)) if text.contains(':') => {
                            return Err(DataError::OtherStamp { line, text: shown() });
                        }
                        _ => {
                            return Err(DataError::NotANumber {
                                line,
                                column: label(names, column),
                                text: shown(),
                            });
                        }
                    };
                    if has_points && has_commas {
                        return Err(DataError::MixedDecimals { line, text: shown() });
                    }
                }
                run.numbers.push(request, line, &row);
            }
        }
        Ok(runs.into_iter().map(|run| run.finish(width)).collect())
    }
}
