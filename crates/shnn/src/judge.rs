//! The test by prediction: which data a model faces, and with how much work.

use crate::dataset::Dataset;
use crate::resume::recorded_settings;
use crate::{Cause, Conflict, Error, Hamiltonian, Learned, Misfit, Order, Pairs, Prediction, RunSpec};
use crate::{Settings, Source, States, TimedPairs, Verdict};
use shnn_data::{Blocks, PairEnd};
use shnn_dynamics::{Stream, VectorField, pace, statistics::mean};
use shnn_model::Snapshots;
use shnn_train::FieldNetwork;
use shnn_verdict::{Circumstances, Forecasts, Sample, Scales};

/// The operations of one test, unless even the fewest orbits need more: a few tenths of a second.
const WORK: f64 = 3e9;
/// The evaluations of a model along one orbit of a true system, roughly. A forecast takes three times that.
const EVALUATIONS_PER_ORBIT: f64 = 100.0;
const FEWEST_ORBITS: usize = 4;
const MOST_ORBITS: usize = 100;
const MOST_FORECASTS: usize = 24;
/// For each orbit that the work allows: starts that may stay in the region, and pairs to compare or diagnose.
const STARTS_PER_ORBIT: usize = 10;
const PAIRS_PER_ORBIT: usize = 15;
const FIELD_POINTS: usize = 200;
/// Forecasts this many times worse than noise alone would make them show an error of the model's own.
const ABOVE_NOISE: f64 = 2.5;
/// Single steps that add up to this are worth searching for friction.
const SUSPECT: f64 = 5e-3;
/// An error of this share of a model's misfit is not seen in its verdict.
const UNSEEN: f64 = 1e-3;

/// The held-out residual as a share of the motion, or 0 if that is not known.
fn misfit(learned: &Learned) -> f64 {
    let loss = learned.model().details.training.as_ref().map_or(0.0, |training| training.best.test);
    let fields = learned.correction().raw().evaluate(&learned.region().measuring_points(32)).fields;
    (loss / mean(fields.values().iter().map(|rate| rate * rate))).sqrt().min(1.0)
}

/// A model, read at one order.
struct Examination<'a> {
    learned: &'a Learned,
    order: Order,
    model: Box<dyn Hamiltonian>,
    /// How many orbits the work allows.
    orbits: usize,
}

impl<'a> Examination<'a> {
    async fn new(learned: &'a Learned, order: Order) -> Result<Self, Error> {
        let choice = learned.order_choice_paced().await;
        let mut order = learned.order(order)?;
        // High orders cost the most, and those whose terms are far below the misfit change no digit of the verdict.
        let unseen = UNSEEN * misfit(learned) * choice.sizes[0];
        order = (1..order)
            .find(|&lower| choice.sizes[lower..order].iter().sum::<f64>() < unseen)
            .unwrap_or(order);
        let (cost, order) = (EVALUATIONS_PER_ORBIT * learned.correction().cost(order), Order::Number(order));
        let orbits = ((WORK / cost) as usize).clamp(FEWEST_ORBITS, MOST_ORBITS);
        Ok(Self { learned, order, model: Box::new(learned.hamiltonian(order)?), orbits })
    }

    /// On new orbits of the true system, and on its field.
    async fn against_truth(&self, truth: &dyn Hamiltonian, sample: &Sample) -> Result<Verdict, Error> {
        let (region, mut rng) = (self.learned.region(), Stream::Test.rng(0));
        let points = region.sample(FIELD_POINTS, &mut rng);
        let fields = truth.evaluate(&points).fields;
        let scales = Scales::new(&region, &points, &fields);
        let field = shnn_verdict::field_error(
            &self.learned.evaluate_paced(&points, self.order).await?.fields,
            &fields,
            &scales,
        );
        // In many dimensions, only orbits from the inner part of a box stay in it.
        let mut starts = region.sample(STARTS_PER_ORBIT * self.orbits, &mut rng);
        starts.push(region.measuring_points(self.orbits).values());
        let prediction = Prediction {
            field: Some(field),
            ..shnn_verdict::against(&*self.model, truth, &starts, &scales, self.orbits).await
        };
        let has_added_noise =
            Some(recorded_settings(self.learned.model()).noise.is_some_and(|sigma| sigma > 0.0));
        Ok(self
            .explain(
                prediction,
                sample,
                &scales,
                Circumstances { has_added_noise, ..self.circumstances(sample) },
            )
            .await)
    }

    /// On measured data, of which `all` are pairs. A recording is tested on the rows that `blocks`
    /// keep for that, and a table of pairs on `test`. Also says whether noise is all that they show.
    async fn on_data(
        &self,
        source: &Source,
        all: &Sample,
        test: &TimedPairs,
        blocks: Option<&Blocks>,
    ) -> (Verdict, bool) {
        let (sample, region) = (all.thinned(PAIRS_PER_ORBIT * self.orbits), self.learned.region());
        let (scales, mut circumstances) = (Scales::of_sample(&region, &sample), self.circumstances(&sample));
        let (model, tolerance) = (&*self.model, (UNSEEN * misfit(self.learned)).clamp(1e-7, 1e-5));
        let is_noise = |verdict: &Verdict| matches!(verdict.causes[..], [Cause::Noise { .. }]);
        let Source::Recording(recording) = source else {
            // A rollout stops where it leaves the region, so steps that do are no test of one.
            let test = test.thinned(PAIRS_PER_ORBIT * self.orbits);
            let staying: Vec<_> =
                (0..test.len()).filter(|&row| region.contains(test.ends.row(row))).collect();
            let test = if 4 * staying.len() > test.len() { test.select(&staying) } else { test };
            let prediction = shnn_verdict::over_pairs(model, &test, &scales, tolerance).await;
            let mut verdict = self.explain(prediction, &sample, &scales, circumstances).await;
            if verdict.causes.is_empty() && verdict.prediction.worst_tenth > SUSPECT {
                verdict.causes.extend(shnn_verdict::slight_friction(model, &sample, &scales).await);
            }
            let is_all_noise = is_noise(&verdict);
            return (verdict, is_all_noise);
        };
        circumstances.differenced_step = recording.has_estimated_momenta().then(|| recording.step());
        let (tracks, count) =
            (recording.tracks(blocks), (self.orbits / 3).clamp(FEWEST_ORBITS, MOST_FORECASTS));
        let forecasts = Forecasts::new(model, &tracks, &scales, tolerance, count).await;
        let verdict = self.explain(forecasts.prediction(), &sample, &scales, circumstances).await;
        let is_all_noise = is_noise(&verdict) && {
            let noise =
                shnn_verdict::noise(model, &sample.pairs.thinned(2 * self.orbits), &scales, tolerance).await;
            verdict.prediction.worst_tenth < ABOVE_NOISE * forecasts.noise_floor(&noise).await.worst_tenth
        };
        (verdict, is_all_noise)
    }

    fn circumstances(&self, sample: &Sample) -> Circumstances {
        let model = self.learned.model();
        let training = model.details.training.as_ref();
        // Still improving: the last quarter of the epochs took a tenth off the loss.
        let was_cut_short = training.is_some_and(|training| {
            let before =
                training.history.iter().take(training.history.len() * 3 / 4).map(|losses| losses.test);
            let is_iterative = recorded_settings(model).solver != Some(crate::Solver::Direct);
            is_iterative && training.best.test < 0.9 * before.fold(f64::INFINITY, f64::min)
        });
        Circumstances {
            scheme: self.learned.scheme(),
            h: sample.pairs.usual_step(),
            truncation: self.learned.order_choice().truncation_share(),
            pairs: recorded_settings(model).samples.unwrap_or(usize::MAX),
            misfit: misfit(self.learned),
            loss_ratio: training.map_or(1.0, |training| training.best.test / training.best.train),
            was_cut_short,
            has_added_noise: None,
            differenced_step: None,
        }
    }

    async fn explain(
        &self,
        prediction: Prediction,
        sample: &Sample,
        scales: &Scales,
        circumstances: Circumstances,
    ) -> Verdict {
        let mut causes = shnn_verdict::standing_faults(sample, scales, &circumstances);
        if prediction.is_poor() && causes.is_empty() {
            let general_fit = |points: &States, values: &States, others: &States| {
                let ends = States::new(
                    points.dim(),
                    points
                        .values()
                        .iter()
                        .zip(values.values())
                        .map(|(a, b)| a + circumstances.h * b)
                        .collect(),
                );
                FieldNetwork::fit(points, &ends, circumstances.h, &scales.region)
                    .field(&vec![0.0; others.len()], others)
            };
            let sample = sample.thinned(PAIRS_PER_ORBIT * self.orbits);
            causes = shnn_verdict::diagnose(
                &*self.model,
                &sample,
                scales,
                &prediction,
                &circumstances,
                &general_fit,
            )
            .await;
        }
        Verdict { prediction, causes }
    }
}

impl Learned {
    /// Tests the model on the user's own `data`, or else on its true system. With neither, this is
    /// the verdict that it keeps from training, which is of the automatic order.
    pub async fn judge(&self, order: Order, data: Option<&Source>) -> Result<Option<Verdict>, Error> {
        let truth = self.truth().map(|truth| Source::Hamiltonian(truth.clone(), self.region()));
        let Some(source) = data.or(truth.as_ref()) else {
            return Ok(self.verdict().filter(|_| self.order(order).ok() == self.order(Order::Auto).ok()));
        };
        check_dimensions(source, self.dim())?;
        let (examination, h) = (Examination::new(self, order).await?, self.usual_step());
        let count = PAIRS_PER_ORBIT * examination.orbits;
        let sample = match source {
            Source::Recording(recording) => {
                let h = h.max(recording.step());
                let spaced = recording.paired(h, count, &Blocks::NONE, PairEnd::NearestRow);
                Sample { pairs: spaced.pairs, moments: spaced.moments }
            }
            _ => {
                let Settings { noise, .. } = recorded_settings(self.model());
                let mut pairs = source
                    .clean_pairs(
                        &Settings { h: Some(h), angles: self.angle_names(), ..Settings::default() },
                        count,
                    )
                    .await?;
                pairs.add_noise(noise.filter(|_| data.is_none()).unwrap_or(0.0), 0);
                Sample::of_lone_pairs(pairs)
            }
        };
        Ok(Some(match source.truth() {
            _ if sample.pairs.is_empty() => return Err(Conflict::EmptyTest.into()),
            Some(truth) => examination.against_truth(&*truth, &sample).await?,
            None => examination.on_data(source, &sample, &sample.pairs, None).await.0,
        }))
    }

    /// The test at the end of the run that trained this model on `data`.
    pub(crate) async fn judge_run(
        &self,
        source: &Source,
        spec: &RunSpec,
        data: &Dataset,
    ) -> Result<Verdict, Error> {
        let examination = Examination::new(self, Order::Auto).await?;
        if let Some(truth) = source.truth() {
            return examination
                .against_truth(&*truth, &data.all.thinned(PAIRS_PER_ORBIT * MOST_ORBITS))
                .await;
        }
        let (mut verdict, is_all_noise) =
            examination.on_data(source, &data.all, &data.test, data.blocks.as_ref()).await;
        if is_all_noise {
            let estimate = crate::halves::estimate(self, &spec.quick(source)?, data).await?;
            if estimate.worst_tenth < verdict.prediction.worst_tenth {
                verdict.causes.retain(|_| estimate.is_poor());
                verdict.prediction = estimate;
            }
        }
        Ok(verdict)
    }

    /// What the model does not explain of the measured pairs that it keeps.
    pub fn misfit(&self, order: Order) -> Result<Misfit, Error> {
        pace::finish(self.misfit_paced(order))
    }

    /// [`Self::misfit`], with [pauses](pace).
    pub async fn misfit_paced(&self, order: Order) -> Result<Misfit, Error> {
        let Snapshots { moments, starts, ends, steps } =
            self.model().details.snapshots.clone().ok_or(Error::NoSnapshots)?;
        let h = if steps.is_empty() { vec![self.usual_step(); moments.len()] } else { steps };
        let sample = Sample { pairs: Pairs { h, starts, ends }, moments };
        let model = Examination::new(self, order).await?.model;
        Ok(Misfit::new(&*model, &sample, &Scales::of_sample(&self.region(), &sample)).await)
    }
}

/// Refuses test data whose states are not of `dim` numbers.
pub(crate) fn check_dimensions(data: &Source, dim: usize) -> Result<(), Conflict> {
    let [found, expected] = [data.dim(), dim].map(|dim| shnn_dynamics::Layout::of(dim).dof);
    if found == expected { Ok(()) } else { Err(Conflict::TestDimension { found, expected }) }
}
