//! Which time is fitted, which is held out, and which fold each moment belongs to.

use crate::normal::FOLDS;

/// One block in so many is held out.
const BLOCKS: usize = 7;
/// It is this one. The last would be the faintest, and says most about the time after the recording.
const SPARED: usize = 4;
/// The blocks are at most so many times as many.
const MOST_ROUNDS: f64 = 5.0;

/// Some time within one piece.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub(super) piece: usize,
    pub(super) start: f64,
    pub(super) end: f64,
}

impl Span {
    pub(super) fn length(&self) -> f64 {
        self.end - self.start
    }
}

/// A span that is fitted, and how much time comes before it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fitted {
    pub(super) span: Span,
    before: f64,
}

/// The time of all spans, laid end to end and dealt out in blocks. Every part thus sees large motion and
/// small, in a recording that dies away.
pub(super) struct Split {
    pub(super) fitted: Vec<Fitted>,
    pub(super) held_out: Vec<Span>,
    block: f64,
}

impl Split {
    /// A block is longer than `horizon`, where there is time enough.
    pub(super) fn new(spans: &[Span], horizon: f64, hold_out: bool) -> Self {
        let total: f64 = spans.iter().map(Span::length).sum();
        let rounds = (total / (1.25 * horizon * BLOCKS as f64)).floor().clamp(1.0, MOST_ROUNDS);
        let block = total / (rounds * BLOCKS as f64);
        let (mut fitted, mut held_out, mut before) = (Vec::new(), Vec::new(), 0.0);
        for &whole in spans {
            let (origin, mut start) = (whole.start - before, whole.start);
            let mut fit = |start: f64, end: f64| {
                let span = Span { start, end, ..whole };
                fitted.extend(
                    (span.length() > 1e-6 * block).then_some(Fitted { span, before: start - origin }),
                );
            };
            for round in (0..rounds as usize).filter(|_| hold_out) {
                let first = origin + (round * BLOCKS + SPARED) as f64 * block;
                let span =
                    Span { start: first.max(whole.start), end: (first + block).min(whole.end), ..whole };
                if span.length() > 1e-6 * block {
                    fit(start, span.start);
                    held_out.push(span);
                    start = span.end;
                }
            }
            fit(start, whole.end);
            before += whole.length();
        }
        Self { fitted, held_out, block }
    }

    pub(super) fn fold(&self, fitted: &Fitted, time: f64) -> usize {
        ((fitted.before + time - fitted.span.start) / self.block) as usize % FOLDS
    }
}
