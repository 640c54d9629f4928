//! Pairs of rows about one spacing apart.

use super::blocks::{Blocks, Part};
use super::local_fit::LocalFit;
use super::stretch::Stretch;
use super::{Recording, rounded};
use crate::columns::SAME_STEP;
use crate::{DataError, Pairs, Steps, Tally, shuffled_rows};
use shnn_dynamics::States;
use shnn_dynamics::statistics::mean;

const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;
/// A pair of rows may be this many times the spacing apart. More is a gap.
const LONGEST_GAP: f64 = 3.0;
/// The rows that a snapshot between two of them is interpolated from.
const STENCIL: usize = 8;
/// Lower than the stencil allows, which keeps noise from growing where rows crowd together.
const DEGREE: usize = 5;
/// A step this many times h is another rate. Less is the scatter of estimates from jittering stamps.
const LONGER: f64 = 1.05;
/// Rows rougher than this are too far apart to interpolate.
const ROUGHEST: f64 = 0.2;
/// The widest spacing moves a coordinate by this much, in mean square over its variance: about a
/// ninth of a period. Beyond it, chords cut too far inside the orbits for the correction.
const WIDEST_MOVE: f64 = 0.5;
/// The spacings that are offered, each about half the last.
const SPACINGS: usize = 4;

/// Where a pair ends if no row is exactly h after its start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PairEnd {
    /// At a state that is interpolated, so that all pairs have one step.
    Interpolated,
    /// At the nearest row, so that each pair has its own.
    NearestRow,
}

/// The pairs of a recording at one spacing.
#[derive(Debug, Clone)]
pub struct Spaced<H = f64> {
    /// In order of time.
    pub pairs: Pairs<H>,
    /// The trial of each, and the time of its start.
    pub moments: Vec<(usize, f64)>,
    /// What each is for.
    pub parts: Vec<Part>,
    /// What became of the rows.
    pub tally: Tally,
}

impl<H: Steps> Spaced<H> {
    /// The pairs to train on and those to hold out, each shuffled.
    pub fn split(&self, seed: u64) -> (Pairs<H>, Pairs<H>) {
        let (train, held_out): (Vec<_>, Vec<_>) = shuffled_rows(self.pairs.len(), seed)
            .into_iter()
            .partition(|&row| self.parts[row] == Part::Train);
        (self.pairs.select(&train), self.pairs.select(&held_out))
    }
}

impl Stretch {
    /// The later row that is nearest to being `h` after `row`.
    fn nearest(&self, row: usize, h: f64) -> Option<usize> {
        let (time, last) = (self.times[row] + h, self.times.len() - 1);
        let next = self.times.partition_point(|other| *other < time).min(last);
        let is_before_nearer = next > row + 1 && time - self.times[next - 1] < self.times[next] - time;
        let end = next - usize::from(is_before_nearer);
        // Near the end of a stretch, ever shorter pairs would carry ever more noise.
        let is_cut_short = end == last && end > row + 1 && self.times[end] < time - self.step;
        (end > row && !is_cut_short && self.times[end] - self.times[row] <= LONGEST_GAP * h).then_some(end)
    }

    /// The row that is `h` after `row`, or the row nearest to that time with the state at it.
    fn later(&self, row: usize, h: f64, fit: &mut LocalFit) -> Option<(usize, Vec<f64>)> {
        let (time, len) = (self.times[row] + h, self.times.len());
        let slack = h * if self.is_regular { SAME_STEP } else { 1e-9 };
        let slack = slack.min(0.4 * self.step);
        let next = self.times.partition_point(|other| *other < time - slack);
        if *self.times.get(next)? <= time + slack {
            return Some((next, self.states.row(next).into()));
        }
        let is_dropped = self.times[next] - self.times[next - 1] > 1.75 * self.step;
        if is_dropped || len < STENCIL || self.roughness > ROUGHEST {
            return None;
        }
        let first = next.saturating_sub(STENCIL / 2).min(len - STENCIL);
        let fit = fit.place(&self.times, first..first + STENCIL, time);
        Some((next, (0..self.states.dim()).map(|column| fit.value(&self.states, column)).collect()))
    }
}

impl Recording {
    /// The spacing that a user's `h` means: the nearest multiple of the step, if that is close.
    pub fn spacing_near(&self, h: f64) -> Result<f64, DataError> {
        match (h / self.step).round() * self.step {
            multiple if (multiple - h).abs() <= 0.02 * h => Ok(rounded(multiple)),
            _ if h < self.step => Err(DataError::FinerThanRows { step: self.step, given: h }),
            _ => Ok(h),
        }
    }

    /// The spacings that are worth trying, widest first. The last is the rows' own.
    pub fn spacings(&self) -> Vec<f64> {
        let spreads = self.spreads();
        let survey = |rows: f64| {
            let Pairs { starts, ends, .. } = self.spaced(rows * self.step, 1000).pairs;
            let moved = |(index, spread): (usize, &f64)| {
                mean(
                    starts
                        .column(index)
                        .zip(ends.column(index))
                        .map(|(start, end)| ((end - start) / spread).powi(2)),
                )
            };
            (starts.len(), spreads.iter().enumerate().map(moved).fold(0.0, f64::max))
        };
        let (nearest_count, _) = survey(1.0);
        let is_usable = |rows: &f64| {
            let (count, moved) = survey(*rows);
            2 * count > nearest_count && moved <= WIDEST_MOVE
        };
        // From the rows' own step up, since past half a period the move shrinks again.
        let ladder = std::iter::successors(Some(1f64), |rows| Some((1.2 * rows).ceil()));
        let widest = ladder.take_while(is_usable).last().unwrap_or(1.0);
        let halves = std::iter::successors(Some(widest), |rows| Some((0.5 * rows).round()));
        let mut spacings: Vec<_> =
            halves.take(SPACINGS).chain([1.0]).map(|rows| rounded(rows * self.step)).collect();
        spacings.dedup();
        spacings
    }

    /// Whether most rows were taken at uneven times.
    pub fn is_uneven(&self) -> bool {
        let uneven = self.stretches.iter().filter(|stretch| !stretch.is_regular);
        2 * uneven.map(|stretch| stretch.times.len()).sum::<usize>() > self.rows()
    }

    /// About `most` pairs, or all that there are, each exactly `h` apart.
    pub fn spaced(&self, h: f64, most: usize) -> Spaced {
        let Spaced { pairs: Pairs { starts, ends, .. }, moments, parts, tally } =
            self.paired(h, most, &self.blocks(h), PairEnd::Interpolated);
        Spaced { pairs: Pairs { h, starts, ends }, moments, parts, tally }
    }

    /// About `most` pairs, or all that there are, about `h` apart. None joins a training row to a held-out one.
    pub fn paired(&self, h: f64, most: usize, blocks: &Blocks, end: PairEnd) -> Spaced<Vec<f64>> {
        let (rows, empty) = (self.rows(), States::zeros(self.dim(), 0));
        let pairs = Pairs { h: Vec::new(), starts: empty.clone(), ends: empty };
        let mut spaced = Spaced { pairs, moments: Vec::new(), parts: Vec::new(), tally: self.tally.clone() };
        if end == PairEnd::Interpolated && self.stretches.iter().any(|stretch| !stretch.is_regular) {
            spaced.tally.note(
                "the rows are unevenly spaced, so the later snapshot of each pair is interpolated".into(),
            );
        }
        let is_trained = |row: usize| blocks.part(row) == Part::Train;
        // Evenly spaced rows could fall in step with a period.
        let is_chosen = |row: usize| (row as f64 * GOLDEN_SECTION).fract() * (rows as f64) < most as f64;
        let (mut is_used, mut first, mut fit) = (vec![false; rows], 0, LocalFit::new(DEGREE));
        for stretch in &self.stretches {
            let len = stretch.times.len();
            if stretch.step > LONGER * h && stretch.is_regular && end == PairEnd::Interpolated {
                spaced.tally.leave_out("with a longer step than the rest", len);
                is_used[first..first + len].fill(true);
            } else {
                for row in (0..len).filter(|row| is_chosen(first + row)) {
                    let later = match end {
                        PairEnd::Interpolated => {
                            stretch.later(row, h, &mut fit).map(|(end, state)| (end, state, h))
                        }
                        PairEnd::NearestRow => (stretch.nearest(row, h)).map(|end| {
                            (end, stretch.states.row(end).into(), stretch.times[end] - stretch.times[row])
                        }),
                    };
                    let stays =
                        |(end, ..): &(usize, _, _)| is_trained(first + end) == is_trained(first + row);
                    let Some((end, state, h)) = later.filter(stays) else { continue };
                    spaced.pairs.starts.push(stretch.states.row(row));
                    spaced.pairs.ends.push(&state);
                    spaced.pairs.h.push(h);
                    spaced.moments.push((stretch.trial, stretch.start + stretch.times[row]));
                    spaced.parts.push(blocks.part(first + row));
                    (is_used[first + row], is_used[first + end]) = (true, true);
                }
            }
            first += len;
        }
        let reason = if most < rows { Tally::SURPLUS } else { "with no other a time h away" };
        spaced.tally.leave_out(reason, is_used.iter().filter(|is_used| !**is_used).count());
        spaced
    }
}
