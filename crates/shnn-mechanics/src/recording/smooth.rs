//! Rows, smoothed onto an even grid. That gives velocities, bridges short gaps, and averages dense or
//! quantised rows, so that later work grows with the periods in a recording and not with its rows.

use crate::polynomial::{LocalPolynomial, rows_near};
use crate::{Rates, Track, work};
use shnn_dynamics::States;
use shnn_dynamics::statistics::mean;
use std::ops::Range;

const DEGREE: usize = 6;
/// The fewest rows that a polynomial of that degree passes through.
pub(super) const LEAST_ROWS: usize = DEGREE + 1;
/// The grid has so many nodes to the fast period.
const NODES: f64 = 32.0;
/// The longest gap that is bridged, as a share of the fast period.
const LONGEST_GAP: f64 = 0.2;
/// How far a polynomial may reach either way, as shares of the fast period.
const REACHES: [f64; 5] = [0.03, 0.06, 0.12, 0.2, 0.3];
/// A longer reach is taken while the rows scatter about it by at most this factor more.
const AS_CLOSE: f64 = 1.2;

/// Noise does not shrink by this factor when the reach is halved. If the scatter does, the rows are cleaner
/// than the polynomials are exact, and deserve the shortest reach and twice the nodes.
const CLEAN: f64 = 3.0;

/// Unbroken rows of one trial.
pub(super) struct Piece {
    /// The index of its trial.
    pub(super) track: usize,
    /// The grid. Its rates are the momenta, if those were measured.
    pub(super) nodes: Track,
    pub(super) velocities: States,
    /// The rows themselves, if they are not much denser than the grid.
    rows: Option<Track>,
}

impl Piece {
    /// What orbits are compared with.
    pub(super) fn samples(&self) -> &Track {
        self.rows.as_ref().unwrap_or(&self.nodes)
    }
}

/// How rows are smoothed.
pub(super) struct Smoother {
    row_step: f64,
    period: f64,
    reach: f64,
    /// The time between nodes.
    pub(super) step: f64,
    /// How far the rows scatter about the smooth curve, in each position.
    pub(super) noise: Vec<f64>,
}

/// The scatter of some rows about the polynomials of this reach.
fn scatter(tracks: &[Track], reach: f64) -> Vec<f64> {
    let rows: usize = tracks.iter().map(|track| track.times.len()).sum();
    let (mut polynomial, mut squares, mut freedom) =
        (LocalPolynomial::default(), vec![0.0; tracks[0].dof()], 0.0);
    for track in tracks {
        for row in (0..track.times.len()).step_by(rows.div_ceil(400)) {
            let time = track.times[row];
            polynomial.place(
                &track.times,
                rows_near(&track.times, time, reach, LEAST_ROWS + 2),
                time,
                DEGREE,
            );
            let gaps = polynomial.value(&track.positions).into_iter().zip(track.positions.row(row));
            squares
                .iter_mut()
                .zip(gaps)
                .for_each(|(sum, (smooth, measured))| *sum += (smooth - measured).powi(2));
            freedom += 1.0 - polynomial.leverage();
        }
    }
    squares.into_iter().map(|sum| (sum / freedom.max(1e-9)).sqrt()).collect()
}

impl Smoother {
    pub(super) async fn new(tracks: &[Track], row_step: f64, period: f64) -> Self {
        let scatters = work::map(REACHES, |reach| scatter(tracks, reach * period)).await;
        let growth = |from: usize, to: usize| {
            mean(scatters[to].iter().zip(&scatters[from]).map(|(to, from)| to / from))
        };
        let is_clean = growth(0, 1) > CLEAN;
        let chosen = if is_clean {
            0
        } else {
            (2..REACHES.len()).take_while(|&to| growth(1, to) < AS_CLOSE).last().unwrap_or(1)
        };
        // Nodes that fall on the rows of a regular clock need no interpolation.
        let ratio = period / row_step / if is_clean { 2.0 * NODES } else { NODES };
        let step = row_step * if ratio >= 1.0 { ratio.floor() } else { 1.0 / (1.0 / ratio).round().min(4.0) };
        Self { row_step, period, reach: REACHES[chosen] * period, step, noise: scatters[chosen].clone() }
    }

    /// The runs of `rows` that have no gap too long to bridge.
    pub(super) fn unbroken(&self, track: &Track, rows: Range<usize>) -> Vec<Range<usize>> {
        let (longest, mut start) = ((LONGEST_GAP * self.period).max(2.5 * self.row_step), rows.start);
        let run = |times: &[f64]| {
            start += times.len();
            start - times.len()..start
        };
        track.times[rows].chunk_by(|before, after| after - before <= longest).map(run).collect()
    }

    pub(super) async fn piece(&self, index: usize, rows: Track) -> Piece {
        let count = (rows.duration() / self.step + 1e-6) as usize + 1;
        let times: Vec<_> = (0..count).map(|node| rows.times[0] + node as f64 * self.step).collect();
        let none = |like: &States| States::zeros(like.dim(), 0);
        let momenta = if let Rates::Momenta(momenta) = &rows.rates { Some(momenta) } else { None };
        let sources = [Some(&rows.positions), momenta, rows.drive.as_ref()];
        let empty = (sources.map(|source| source.map(none)), none(&rows.positions));
        let smooth = |times: &[f64]| {
            let (mut polynomial, (mut columns, mut velocities)) = (LocalPolynomial::default(), empty.clone());
            for &time in times {
                let mut near = rows_near(&rows.times, time, self.reach, LEAST_ROWS);
                polynomial.place(&rows.times, near.clone(), time, DEGREE);
                // Across a gap, a polynomial with few rows on either side would magnify their noise.
                while polynomial.leverage() > 2.0 && near.len() < rows.times.len().min(64) {
                    near = rows_near(&rows.times, time, self.reach, near.len() + 2);
                    polynomial.place(&rows.times, near.clone(), time, DEGREE);
                }
                velocities.push(&polynomial.slope(&rows.positions));
                for (column, source) in columns.iter_mut().flatten().zip(sources.iter().flatten()) {
                    column.push(&polynomial.value(source));
                }
            }
            (columns, velocities)
        };
        let (mut columns, mut velocities) = empty.clone();
        let each = (20_000.0 * self.row_step / self.reach).clamp(1.0, 2048.0) as usize;
        let append = |(more, faster): ([Option<States>; 3], States)| {
            columns
                .iter_mut()
                .flatten()
                .zip(more.iter().flatten())
                .for_each(|(all, more)| all.push(more.values()));
            velocities.push(faster.values());
        };
        work::for_each(times.chunks(each), smooth, append).await;
        let [positions, momenta, drive] = columns;
        let positions = positions.expect("positions are always smoothed");
        let nodes = Track { times, positions, rates: momenta.map_or(Rates::None, Rates::Momenta), drive };
        Piece { track: index, nodes, velocities, rows: (self.step < 1.5 * self.row_step).then_some(rows) }
    }
}
