use serde::{Deserialize, Serialize};

/// What became of the rows of the user's tables.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The rows below the headers.
    pub rows: usize,
    /// Why some were not used, and how many.
    pub left_out: Vec<(String, usize)>,
    /// What was assumed or converted.
    pub notes: Vec<String>,
}

impl Tally {
    /// The reason for rows that a run has no need of.
    pub const SURPLUS: &str = "beyond the number of samples";

    /// Counts rows that are not used. `reason` completes "so many rows …".
    pub fn leave_out(&mut self, reason: &str, count: usize) {
        match self.left_out.iter_mut().find(|(known, _)| known == reason) {
            Some((_, total)) => *total += count,
            None => self.left_out.extend((count > 0).then(|| (reason.into(), count))),
        }
    }

    /// Counts the rows of one more table.
    pub(crate) fn count_rows(&mut self, complete: usize, incomplete: usize) {
        self.rows += complete + incomplete;
        self.leave_out("with an empty or NaN cell", incomplete);
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The rows that were used.
    pub fn used(&self) -> usize {
        self.rows - self.left_out.iter().map(|(_, count)| count).sum::<usize>()
    }

    /// The count, and then each note, as sentences without their full stops.
    pub fn lines(&self) -> Vec<String> {
        let reasons = self.left_out.iter().map(|(reason, count)| format!("; {count} {reason}"));
        let count = format!("{} of {} rows used{}", self.used(), self.rows, reasons.collect::<String>());
        [vec![count], self.notes.clone()].concat()
    }
}
