//! Which rows of a recording are fitted, which choose among fits, and which test the result.

use super::Recording;
use shnn_dynamics::States;
use std::ops::Range;

/// Every fifth block is held out. A block has at least this many rows, if there can be five.
const BLOCKS: usize = 25;
const BLOCK_ROWS: usize = 60;

/// What a pair or a row is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// It is fitted.
    Train,
    /// It chooses the weights that are kept, the ridge and the spacing.
    Validation,
    /// It selects nothing, and tests the finished model.
    Test,
}

/// A recording's rows in blocks of time, so that neighbours do not leak. The first half of each
/// held-out block validates, and the second half tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blocks {
    rows: usize,
    count: usize,
    /// The most rows that a pair spans.
    reach: usize,
}

impl Blocks {
    /// No row is held out.
    pub const NONE: Self = Self { rows: 1, count: 0, reach: 0 };

    /// The part of a row, counted through all stretches.
    pub(super) fn part(&self, row: usize) -> Part {
        match row as u64 * 2 * self.count as u64 / self.rows as u64 % 10 {
            4 => Part::Validation,
            5 => Part::Test,
            _ => Part::Train,
        }
    }

    /// Whether no pair that selects anything ends at `row` either.
    fn is_tested(&self, row: usize) -> bool {
        self.part(row) == Part::Test && self.part(row.saturating_sub(self.reach)) == Part::Test
    }
}

/// One stretch of unbroken motion.
#[derive(Debug, Clone)]
pub struct Track<'a> {
    /// In increasing order.
    pub times: &'a [f64],
    /// The state at each.
    pub states: &'a States,
    /// Whether its momenta are only velocities that were estimated from its positions.
    pub has_estimated_momenta: bool,
    /// The rows that selected nothing.
    pub tested: Vec<Range<usize>>,
}

impl Recording {
    /// The blocks for pairs that are at most `widest` apart.
    pub fn blocks(&self, widest: f64) -> Blocks {
        // Pairs that leave a block are lost, so blocks are long against them.
        let (rows, reach) = (self.rows(), (widest / self.step).round() as usize);
        let count = (rows / BLOCK_ROWS.max(reach.saturating_mul(10)) / 5 * 5).clamp(5, BLOCKS);
        // A recording of a few pairs' length keeps some rows to test by, though a pair may end in them.
        Blocks { rows, count, reach: reach.min(rows / count / 4) }
    }

    /// The stretches, with the rows that `blocks` keep for the test. Without blocks, that is all of them.
    pub fn tracks(&self, blocks: Option<&Blocks>) -> Vec<Track<'_>> {
        let mut first = 0;
        let mut tracks = Vec::new();
        for super::stretch::Stretch { times, states, .. } in &self.stretches {
            let mut tested: Vec<Range<usize>> = Vec::new();
            for row in
                (0..times.len()).filter(|row| blocks.is_none_or(|blocks| blocks.is_tested(first + row)))
            {
                match tested.last_mut() {
                    Some(range) if range.end == row => range.end += 1,
                    _ => tested.push(row..row + 1),
                }
            }
            first += times.len();
            tracks.push(Track { times, states, has_estimated_momenta: self.has_estimated_momenta(), tested });
        }
        tracks
    }
}
