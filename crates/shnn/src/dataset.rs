//! The pairs of one run, split, with the region that they cover.

use crate::{Error, Pairs, Region, Settings, Source};
use shnn_data::Tally;
use shnn_dynamics::coordinate_names;
use shnn_model::Snapshots;

pub(crate) const LEAST_PAIRS: usize = 10;
/// The measured pairs that a model keeps.
const KEPT_PAIRS: usize = 500;

pub(crate) struct Dataset {
    pub(crate) train: Pairs,
    pub(crate) test: Pairs,
    pub(crate) region: Region,
    /// For the user's own data.
    pub(crate) snapshots: Option<Snapshots>,
    pub(crate) tally: Option<Tally>,
}

fn snapshots(pairs: &Pairs, moment: impl Fn(usize) -> (usize, f64)) -> Snapshots {
    let rows: Vec<_> = (0..pairs.len()).step_by(pairs.len().div_ceil(KEPT_PAIRS).max(1)).collect();
    let Pairs { starts, ends, .. } = pairs.select(&rows);
    Snapshots { moments: rows.into_iter().map(moment).collect(), starts, ends }
}

impl Dataset {
    /// Up to `count` pairs. `periodic` are the angles that the network wraps.
    pub(crate) fn new(
        source: &Source,
        settings: &Settings,
        count: usize,
        periodic: &[usize],
    ) -> Result<Self, Error> {
        let seed = settings.seed.unwrap_or(0);
        let ((train, test), snapshots, tally) = match source {
            Source::Recording(recording) => {
                let mut spaced = recording.spaced(source.h(settings)?, count);
                spaced.pairs.add_noise(settings.noise.unwrap_or(0.0), seed);
                (
                    spaced.split(seed),
                    Some(snapshots(&spaced.pairs, |row| spaced.moments[row])),
                    Some(spaced.tally),
                )
            }
            Source::Pairs(all, tally) => {
                let (pairs, mut tally) = (source.pairs(settings, count)?, tally.clone());
                tally.iter_mut().for_each(|tally| tally.leave_out(Tally::SURPLUS, all.len() - pairs.len()));
                (pairs.split(seed), Some(snapshots(&pairs, |row| (row, 0.0))), tally)
            }
            _ => (source.pairs(settings, count)?.split(seed), None, None),
        };
        if train.len() + test.len() < LEAST_PAIRS || train.is_empty() || test.is_empty() {
            return Err(Error::TooFewPairs(train.len() + test.len()));
        }
        let region = source.region().map_or_else(
            || {
                let mut starts = train.starts.clone();
                starts.push(test.starts.values());
                Region::around(&starts, periodic)
            },
            |region| region.with_angles(periodic),
        );
        match region.half_widths().iter().position(|half| !(1e-100..1e100).contains(half)) {
            Some(flat) => Err(Error::FlatCoordinate(coordinate_names(region.dim()).swap_remove(flat))),
            None => Ok(Self { train, test, region, snapshots, tally }),
        }
    }
}
