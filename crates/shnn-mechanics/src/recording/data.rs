//! A recording, made ready for fits.

use super::periods::Periods;
use super::smooth::{LEAST_ROWS, Piece, Smoother};
use super::split::{Span, Split};
use super::{Role, Stretch, rest};
use crate::form::Setting;
use crate::{FitError, Options, Rates, Track, work};
use shnn_dynamics::statistics::{extremes, quantile};
use shnn_dynamics::{States, pace};

/// Forecasts are judged over so many periods.
pub(super) const HORIZON: f64 = 4.0;
/// Rows are dense if there are more than so many to the fast period.
const DENSE: f64 = 20.0;
/// So many nodes stand for all, where the range of the positions matters.
const LANDMARKS: usize = 4000;

pub(super) struct Data {
    pub(super) pieces: Vec<Piece>,
    pub(super) periods: Periods,
    /// The time between nodes.
    pub(super) step: f64,
    /// The time between rows.
    pub(super) row_step: f64,
    /// How far the rows scatter about a smooth curve, in each position.
    pub(super) noise: Vec<f64>,
    /// The time of free motion.
    pub(super) spans: Vec<Span>,
    pub(super) split: Split,
    /// The time that is left out.
    pub(super) left_out: Vec<Stretch>,
    hold_out: bool,
}

/// The usual step of the trial that a row is usually in.
fn row_step(tracks: &[Track]) -> f64 {
    let steps = |track: &Track| std::iter::repeat_n(track.row_step(), track.times.len().div_ceil(64));
    quantile(tracks.iter().flat_map(steps), 0.5)
}

impl Data {
    pub(super) async fn new(tracks: &[Track], options: &Options) -> Result<Self, FitError> {
        let too_short = FitError::TooShort { least: 2 * LEAST_ROWS };
        let first = tracks.first().ok_or(too_short.clone())?;
        if !tracks.iter().all(|track| track.is_like(first))
            || options.angles.iter().any(|&angle| angle >= first.dof())
        {
            return Err(FitError::Malformed);
        }
        let is_long = |track: &Track| track.times.len() >= LEAST_ROWS && track.row_step() > 0.0;
        let (indices, long): (Vec<_>, Vec<_>) =
            tracks.iter().cloned().enumerate().filter(|(_, track)| is_long(track)).unzip();
        if long.iter().map(|track| track.times.len()).sum::<usize>() < 2 * LEAST_ROWS {
            return Err(too_short);
        }
        let moves =
            |track: &Track, index| track.positions.column(index).any(|q| q != track.positions.row(0)[index]);
        if let Some(coordinate) =
            (0..first.dof()).find(|&index| !long.iter().any(|track| moves(track, index)))
        {
            return Err(FitError::Still { coordinate });
        }
        let row_step = row_step(&long);
        let periods = Periods::of(&long, row_step).await;
        let smoother = Smoother::new(&long, row_step, periods.fast).await;

        let (mut pieces, mut left_out) = (Vec::new(), Vec::new());
        for (index, track) in indices.into_iter().zip(long) {
            let (moving, last) =
                (rest::moving_rows(&track, &smoother.noise, periods.usual), track.times.len() - 1);
            let rests = [(0, moving.start.min(last)), (moving.end.max(1) - 1, last)];
            for (start, end) in rests.into_iter().filter(|(start, end)| start < end) {
                left_out.push(Stretch {
                    track: index,
                    start: track.times[start],
                    end: track.times[end],
                    role: Role::Rest,
                });
            }
            for rows in smoother.unbroken(&track, moving).into_iter().filter(|rows| rows.len() >= LEAST_ROWS)
            {
                pieces.push(smoother.piece(index, track.slice(rows)).await);
            }
            pace::pause().await;
        }
        let whole = |(piece, Piece { nodes, .. }): (usize, &Piece)| {
            let (start, end) = extremes(nodes.times.iter().copied());
            Span { piece, start, end }
        };
        let spans: Vec<_> = pieces.iter().enumerate().map(whole).filter(|span| span.length() > 0.0).collect();
        if spans.is_empty() {
            return Err(too_short);
        }
        let split = Split::new(&spans, HORIZON * periods.usual, options.hold_out);
        Ok(Self {
            pieces,
            periods,
            step: smoother.step,
            row_step,
            noise: smoother.noise,
            spans,
            split,
            left_out,
            hold_out: options.hold_out,
        })
    }

    pub(super) fn stretch(&self, span: Span, role: Role) -> Stretch {
        Stretch { track: self.pieces[span.piece].track, start: span.start, end: span.end, role }
    }

    /// Leaves these parts of the spans out. They must be in order, and leave some time.
    pub(super) fn leave_out(&mut self, parts: &[(Span, Role)]) {
        let mut kept = Vec::new();
        for &span in &self.spans {
            let mut start = span.start;
            for (part, _) in parts.iter().filter(|(part, _)| part.piece == span.piece) {
                kept.push(Span { start, end: part.start, ..span });
                start = part.end;
            }
            kept.push(Span { start, ..span });
        }
        kept.retain(|span| span.length() > 0.0);
        self.left_out.extend(parts.iter().map(|&(span, role)| self.stretch(span, role)).collect::<Vec<_>>());
        self.split = Split::new(&kept, HORIZON * self.periods.usual, self.hold_out);
        self.spans = kept;
    }

    pub(super) fn dof(&self) -> usize {
        self.pieces[0].nodes.dof()
    }

    pub(super) fn is_dense(&self) -> bool {
        self.periods.fast > DENSE * self.row_step
    }

    pub(super) fn has_momenta(&self) -> bool {
        matches!(self.pieces[0].nodes.rates, Rates::Momenta(_))
    }

    /// How many samples the fitted spans have.
    pub(super) fn fitted_samples(&self) -> usize {
        let count = |span: Span| self.pieces[span.piece].samples().rows_between(span.start, span.end).len();
        self.split.fitted.iter().map(|fitted| count(fitted.span)).sum()
    }

    /// The length of the fitted span that a moment is usually in.
    pub(super) fn usual_length(&self) -> f64 {
        let lengths = || self.split.fitted.iter().map(|fitted| fitted.span.length());
        lengths().map(|length| length * length).sum::<f64>() / lengths().sum::<f64>()
    }

    /// At most `count` nodes from all over the spans, each with its piece.
    pub(super) fn nodes(&self, count: usize) -> Vec<(usize, usize)> {
        let rows = |&Span { piece, start, end }: &Span| {
            self.pieces[piece].nodes.rows_between(start, end).map(move |node| (piece, node))
        };
        work::thinned(&self.spans.iter().flat_map(rows).collect::<Vec<_>>(), count)
    }

    pub(super) fn setting(&self, options: &Options) -> Setting {
        let nodes = self.nodes(LANDMARKS);
        let mut positions = States::zeros(self.dof(), 0);
        nodes.iter().for_each(|&(piece, node)| positions.push(self.pieces[piece].nodes.positions.row(node)));
        let speed = |index: usize| {
            let speeds =
                || nodes.iter().map(|&(piece, node)| self.pieces[piece].velocities.row(node)[index].abs());
            // A coordinate may stand still for most of the time.
            quantile(speeds(), 0.5).max(0.02 * extremes(speeds()).1)
        };
        let speeds = (0..self.dof()).map(speed).collect();
        Setting::new(positions, speeds, self.pieces[0].nodes.inputs(), options)
    }
}
