//! When each row was really taken.
//!
//! Uneven stamps have two causes. A regular camera's may be rounded or jitter, and then the frames'
//! grid is the truth. Or the sampling is uneven, and the stamps are. The motion tells which: it is
//! smoother on the right clock.

use super::stretch::Stretch;
use crate::Tally;
use shnn_dynamics::statistics::{fit_line, mean};

/// Stamps this close to a grid, in steps, are that grid.
const EXACT: f64 = 1e-6;
/// Stamps further from the best grid than this, in steps, have none.
const LOOSEST: f64 = 0.4;
/// How much of each stamp's lateness the count of frames follows.
const GAIN: f64 = 0.2;
/// Stamps must leave less than this share of the grid's roughness to be believed.
const CLEARLY_SMOOTHER: f64 = 0.9;
/// Uneven stamps may repeat in this share of the rows by chance. Two trials that share them make a half.
const FEW_REPEATS: f64 = 0.3;
/// Rows this rough that share their stamps are several trials, and no one motion.
const ZIGZAG: f64 = 0.5;

/// Evenly spaced frames, some of which may have been dropped.
struct Grid {
    times: Vec<f64>,
    step: f64,
    /// The root mean square distance of the stamps from it.
    scatter: f64,
}

impl Grid {
    fn fitted(stamps: &[f64], frames: &[f64]) -> Self {
        let (step, first) =
            fit_line(frames.iter().zip(stamps).map(|(frame, stamp)| (*frame, stamp - stamps[0])));
        let times: Vec<_> = frames.iter().map(|frame| first + step * frame).collect();
        let scatter =
            mean(times.iter().zip(stamps).map(|(time, stamp)| (stamp - stamps[0] - time).powi(2))).sqrt();
        Self { times, step, scatter }
    }

    /// With each stamp's frame counted in steps of about `step`.
    fn counted(stamps: &[f64], step: f64) -> Self {
        let (mut frames, mut expected) = (vec![0.0], stamps[0]);
        for stamp in &stamps[1..] {
            let passed = ((stamp - expected) / step).round();
            expected += passed * step + GAIN * (stamp - expected - passed * step);
            frames.push(frames[frames.len() - 1] + passed);
        }
        // A stamp that was taken for the next frame's gives way to that frame.
        for row in (1..frames.len()).rev() {
            frames[row - 1] = frames[row - 1].min(frames[row] - 1.0);
        }
        Self::fitted(stamps, &frames)
    }

    fn best(stamps: &[f64], usual: f64) -> Self {
        let gaps = stamps.windows(2).map(|pair| pair[1] - pair[0]);
        let step = mean(gaps.filter(|gap| (0.45..1.55).contains(&(gap / usual))));
        let unbroken = Self::fitted(stamps, &(0..stamps.len()).map(|row| row as f64).collect::<Vec<_>>());
        let counted = Self::counted(stamps, Self::counted(stamps, step).step);
        if counted.scatter < 0.9 * unbroken.scatter { counted } else { unbroken }
    }
}

/// Replaces the stamps by the true times, which differ from them only if it `may_mend` them. Returns
/// whether there are any.
pub(super) fn set(stretch: &mut Stretch, may_mend: bool, tally: &mut Tally) -> bool {
    let (grid, origin) = (Grid::best(&stretch.times, stretch.step), stretch.times[0]);
    let stamps: Vec<_> = stretch.times.iter().map(|stamp| stamp - origin).collect();
    let (are_distinct, scatter) =
        (stamps.is_sorted_by(|a, b| a < b), grid.scatter / grid.step.max(stretch.step));
    let on_grid = stretch.roughness(&grid.times);
    let on_stamps = if are_distinct && scatter > EXACT { stretch.roughness(&stamps) } else { f64::INFINITY };
    // Too few rows to judge by are taken at their word.
    let is_smoother = on_stamps >= CLEARLY_SMOOTHER * on_grid && (are_distinct || on_grid < ZIGZAG);
    stretch.is_regular =
        grid.step > 0.0 && (scatter <= EXACT || (may_mend && scatter < LOOSEST && is_smoother));
    if stretch.is_regular {
        (stretch.times, stretch.step, stretch.roughness) = (grid.times, grid.step, on_grid);
    } else {
        (stretch.times, stretch.roughness) = (stamps, on_stamps);
    }
    stretch.start = origin;
    if stretch.is_regular && scatter > 1e-3 {
        tally.note("the time stamps are rounded or jitter, and were put on a regular clock".into());
    }
    let mut is_timed = stretch.is_regular || are_distinct;
    if !is_timed {
        let times = &stretch.times;
        let firsts: Vec<_> =
            (0..times.len()).filter(|&row| row == 0 || times[row - 1] < times[row]).collect();
        if firsts.len() as f64 > (1.0 - FEW_REPEATS) * times.len() as f64 {
            tally.leave_out("with the stamp of the row before", times.len() - firsts.len());
            *stretch = stretch.select(&firsts);
            (stretch.roughness, is_timed) = (stretch.roughness(&stretch.times), true);
        }
    }
    tally.leave_out("with repeated stamps that fit no clock", if is_timed { 0 } else { stretch.times.len() });
    is_timed
}
