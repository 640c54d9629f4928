//! The pairs of one run, split, with the region that they cover.

use crate::{Error, Region, RunSpec, Scheme, Source, TimedPairs};
use shnn_data::{Blocks, PairEnd, Part, Tally, shuffled_rows};
use shnn_dynamics::{coordinate_names, pace};
use shnn_loss::Regression;
use shnn_model::Snapshots;
use shnn_train::{FlowPairs, Problem};
use shnn_verdict::Sample;

pub(crate) const LEAST_PAIRS: usize = 10;
/// The measured pairs that a model keeps.
const KEPT_PAIRS: usize = 500;

pub(crate) struct Dataset {
    /// Every pair, in order of trial and time.
    pub(crate) all: Sample,
    pub(crate) train: TimedPairs,
    /// They choose among fits.
    pub(crate) validation: TimedPairs,
    /// They select nothing. A simulation has none, and is tested on new orbits.
    pub(crate) test: TimedPairs,
    /// How a recording was split.
    pub(crate) blocks: Option<Blocks>,
    /// The time between snapshots, or its median.
    pub(crate) h: f64,
    pub(crate) region: Region,
    pub(crate) tally: Option<Tally>,
}

impl Dataset {
    /// A recording's pairs are `h` apart, and split by `blocks`. Unless it `keeps_test`, all the
    /// held-out pairs validate.
    pub(crate) async fn new(
        source: &Source,
        spec: &RunSpec,
        h: f64,
        blocks: Option<Blocks>,
        keeps_test: bool,
    ) -> Result<Self, Error> {
        let (mut all, parts, tally) = match (source, &blocks) {
            (Source::Recording(recording), Some(blocks)) => {
                let is_exact = spec.scheme == Scheme::Exact;
                let end = if is_exact && recording.is_uneven() {
                    PairEnd::NearestRow
                } else {
                    PairEnd::Interpolated
                };
                let spaced = recording.paired(h, spec.samples, blocks, end);
                let order = shuffled_rows(spaced.parts.len(), spec.seed());
                let parts = order.into_iter().map(|row| (row, spaced.parts[row])).collect();
                (Sample { pairs: spaced.pairs, moments: spaced.moments }, parts, Some(spaced.tally))
            }
            _ => {
                let pairs = source.clean_pairs(&spec.settings, spec.samples).await?;
                let mut tally =
                    if let Source::Observed(observed) = source { Some(observed.tally.clone()) } else { None };
                tally.iter_mut().for_each(|tally| {
                    tally.leave_out(Tally::SURPLUS, source.available_pairs() - pairs.len())
                });
                let parts = split(pairs.len(), spec.seed());
                (Sample::of_lone_pairs(pairs), parts, tally)
            }
        };
        all.pairs.add_noise(spec.settings.noise.unwrap_or(0.0), spec.seed());
        pace::pause().await;

        let keeps_test = keeps_test && source.truth().is_none();
        let [train, validation, test] = [Part::Train, Part::Validation, Part::Test].map(|wanted| {
            let is_wanted = |part: Part| {
                wanted == if part == Part::Test && !keeps_test { Part::Validation } else { part }
            };
            all.pairs.select(
                &parts.iter().filter(|(_, part)| is_wanted(*part)).map(|(row, _)| *row).collect::<Vec<_>>(),
            )
        });
        if all.pairs.len() < LEAST_PAIRS || train.is_empty() || validation.is_empty() {
            return Err(Error::TooFewPairs(all.pairs.len()));
        }
        let region = source.region().map_or_else(
            || Region::around(&all.pairs.starts, &spec.angles),
            |region| region.with_angles(&spec.angles),
        );
        match region.half_widths().iter().position(|half| !(1e-100..1e100).contains(half)) {
            Some(flat) => Err(Error::FlatCoordinate(coordinate_names(region.dim()).swap_remove(flat))),
            None => Ok(Self { all, train, validation, test, blocks, h, region, tally }),
        }
    }

    /// The loss of `scheme`. Pairs that `are_exact` have no noise.
    pub(crate) fn problem(&self, scheme: Scheme, are_exact: bool) -> Problem {
        problem([&self.train, &self.validation], &self.region, scheme, are_exact)
    }

    /// Enough pairs to show what a model does not explain.
    pub(crate) fn snapshots(&self) -> Snapshots {
        let Sample { pairs, moments } = self.all.thinned(KEPT_PAIRS);
        let steps = if pairs.has_one_step() { Vec::new() } else { pairs.h };
        Snapshots { moments, starts: pairs.starts, ends: pairs.ends, steps }
    }
}

/// The loss of `scheme` on training and held-out pairs.
pub(crate) fn problem(pairs: [&TimedPairs; 2], region: &Region, scheme: Scheme, are_exact: bool) -> Problem {
    let [train, held_out] = pairs.map(|pairs| Regression::from_pairs(pairs, scheme));
    let flow = || FlowPairs { train: pairs[0].clone(), held_out: pairs[1].clone(), are_exact };
    Problem { train, held_out, region: region.clone(), flow: (scheme == Scheme::Exact).then(flow) }
}

/// The rows in a random order, of which the first fifth is held out.
fn split(len: usize, seed: u64) -> Vec<(usize, Part)> {
    let part = |place: usize| match place {
        _ if place >= len.div_ceil(5) => Part::Train,
        _ if place.is_multiple_of(2) => Part::Validation,
        _ => Part::Test,
    };
    shuffled_rows(len, seed).into_iter().enumerate().map(|(place, row)| (row, part(place))).collect()
}
