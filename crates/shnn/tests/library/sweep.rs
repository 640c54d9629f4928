//! The verdict against independent rollouts, over generated cases. `docs/verdict.md` has the rates.

use crate::motions::{Motion, recording, ticks};
use rand::RngExt;
use rand_distr::StandardNormal;
use shnn::dynamics::statistics::extremes;
use shnn::dynamics::{Integrator, Leg, Orbit, Rng, Stream, pace};
use shnn::{Hamiltonian, Order, Region, Settings, Solver, Source, States, Trained};
use std::ops::Range;

/// Each formula, with the half-width of its data and the period of a typical orbit.
const SYSTEMS: [(&str, f64, f64); 7] = [
    ("(p^2 + q^2)/2", 2.0, std::f64::consts::TAU),
    ("p^2/2 - cos(q)", 1.9, 7.0),
    ("p^2/2 + q^2/2 + q^4/4", 1.3, 5.2),
    ("p^2/2 + (1 - exp(-q/2))^2*2", 1.2, 6.9),
    ("sqrt(1 + p^2) + q^2/2", 1.5, 7.5),
    ("p^2/2 + 2*ln(cosh(q))", 1.7, 5.4),
    ("(p1^2 + p2^2 + q1^2 + 1.7*q2^2)/2 + 0.3*q1^2*q2", 0.7, 6.3),
];
const ROLLOUTS: usize = 12;
/// A fit with a rollout this far off must get a warning. One whose rollouts are all within `GOOD` should not.
const BAD: f64 = 0.05;
const GOOD: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Simulation,
    Pairs,
    States,
    Positions,
}

#[derive(Debug)]
struct Case {
    system: usize,
    kind: Kind,
    /// In periods.
    step: f64,
    /// In half-widths.
    noise: f64,
    rows: usize,
    trials: usize,
    friction: f64,
    drive: f64,
    time_unit: f64,
    length_unit: f64,
}

/// Spread evenly over its logarithm.
fn draw(rng: &mut Rng, range: Range<f64>) -> f64 {
    rng.random_range(range.start.ln()..range.end.ln()).exp()
}

impl Case {
    fn new(rng: &mut Rng) -> Self {
        let kind = [Kind::Simulation, Kind::Pairs, Kind::States, Kind::Positions][rng.random_range(0..4)];
        let (is_measured, is_recorded) =
            (kind != Kind::Simulation, matches!(kind, Kind::States | Kind::Positions));
        let sometimes =
            |rng: &mut Rng, chance: f64, range| if rng.random_bool(chance) { draw(rng, range) } else { 0.0 };
        let unit = |rng: &mut Rng| if is_measured { draw(rng, 1e-3..1e3) } else { 1.0 };
        Self {
            system: rng.random_range(0..SYSTEMS.len()),
            step: draw(rng, if is_recorded { 0.008..0.3 } else { 0.015..0.45 }),
            noise: sometimes(rng, 0.55, 1e-5..3e-2),
            rows: draw(rng, if is_recorded { 150.0..4000.0 } else { 30.0..4000.0 }) as usize,
            trials: rng.random_range(1..=6),
            friction: sometimes(rng, if is_measured { 0.2 } else { 0.0 }, 1e-4..0.1),
            drive: sometimes(rng, if is_recorded { 0.15 } else { 0.0 }, 1e-3..0.2),
            time_unit: unit(rng),
            length_unit: unit(rng),
            kind,
        }
    }

    /// The position of coordinate `index` is in the unit of length, and a momentum is a velocity.
    fn unit(&self, index: usize, states: &States) -> f64 {
        self.length_unit / if states.layout().momenta().contains(&index) { self.time_unit } else { 1.0 }
    }

    fn in_units(&self, states: &States, noise: f64, rng: &mut Rng) -> States {
        let noisy = |(at, value): (usize, &f64)| {
            self.unit(at % states.dim(), states) * (value + noise * rng.sample::<f64, _>(StandardNormal))
        };
        States::new(states.dim(), states.values().iter().enumerate().map(noisy).collect())
    }

    /// The trained model, and the largest error of its rollouts. `None` if the data are refused, or nothing is shown.
    fn run(&self, seed: u64, rng: &mut Rng) -> Option<(Trained, f64)> {
        let (formula, half_width, period) = SYSTEMS[self.system];
        let motion =
            Motion { friction: self.friction, drive: self.drive * half_width, ..Motion::free(formula) };
        let (region, h, noise) =
            (Region::cube(motion.hamiltonian.dim(), half_width), self.step * period, self.noise * half_width);
        // Two degrees of freedom would otherwise take a minute each.
        let mut settings = Settings { seed: Some(seed), solver: Some(Solver::Direct), ..Settings::default() };
        let inner = Region::cube(
            region.dim(),
            if matches!(self.kind, Kind::States | Kind::Positions) { 0.65 } else { 0.9 } * half_width,
        );
        let is_lively =
            |state: &&[f64]| state.iter().map(|x| x * x).sum::<f64>() > (0.3 * half_width).powi(2);
        let mut starts: Vec<_> = inner
            .sample(100, rng)
            .rows()
            .filter(is_lively)
            .take(ROLLOUTS)
            .map(|row| (0.0, row.to_vec()))
            .collect();
        let source = match self.kind {
            Kind::Simulation => {
                settings = Settings { h: Some(h), noise: Some(noise), samples: Some(self.rows), ..settings };
                Source::Formula(motion.hamiltonian.clone(), region)
            }
            Kind::Pairs => {
                let pairs = motion.pairs(region.sample(self.rows, rng), h);
                let [starts, ends] =
                    [pairs.starts, pairs.ends].map(|states| self.in_units(&states, noise, rng));
                shnn::Pairs { h: h * self.time_unit, starts, ends }.into()
            }
            Kind::States | Kind::Positions => {
                let first = States::new(
                    region.dim(),
                    starts[..self.trials].iter().flat_map(|(_, state)| state.clone()).collect(),
                );
                let orbits = motion.orbits(&first, &ticks(h, self.rows / self.trials));
                for (index, start) in starts.iter_mut().enumerate() {
                    let orbit = &orbits[index % self.trials];
                    let row = rng.random_range(orbit.times.len() / 5..orbit.times.len() / 2);
                    *start = (orbit.times[row], orbit.states.row(row).into());
                }
                let measured = |orbit: &Orbit| Orbit {
                    times: orbit.times.iter().map(|time| time * self.time_unit).collect(),
                    states: self.in_units(&orbit.states, noise, rng),
                    left_region: false,
                };
                recording(&orbits.iter().map(measured).collect::<Vec<_>>(), self.kind == Kind::States)
            }
        };
        let trained = shnn::train(&source, &settings).ok()?;
        let errors = starts
            .iter()
            .filter_map(|(from, start)| self.rollout_error(&trained, &motion, (*from, start), period, rng));
        let (errors, last): (Vec<_>, Vec<_>) = errors.unzip();
        let worst = errors.into_iter().reduce(f64::max)?;
        // A fit whose rollouts nearly all stop early has not been shown to be good.
        (worst >= GOOD || 4 * last.iter().filter(|lasts| **lasts).count() >= ROLLOUTS)
            .then_some((trained, worst))
    }

    /// The largest error of any coordinate, over that coordinate's amplitude, until the rollout stops,
    /// and whether it lasted.
    fn rollout_error(
        &self,
        trained: &Trained,
        motion: &Motion,
        (from, start): (f64, &[f64]),
        period: f64,
        rng: &mut Rng,
    ) -> Option<(f64, bool)> {
        let passed = ticks(period / 20.0, 81);
        let times: Vec<_> = passed.iter().map(|time| from + time).collect();
        let mut truth =
            pace::finish(Integrator::new(motion, 1e-9).solve(&[Leg { start, from, times: &times }]))
                .remove(0)
                .orbit
                .states;
        if self.kind == Kind::Positions {
            // The model's momentum is then the velocity.
            let (velocities, layout) = (motion.hamiltonian.evaluate(&truth).fields, truth.layout());
            truth.rows_mut().zip(velocities.rows()).for_each(|(state, rates)| {
                state[layout.momenta()].copy_from_slice(&rates[layout.positions()])
            });
        }
        let (truth, learned) = (self.in_units(&truth, 0.0, rng), &trained.learned);
        learned.check_start(truth.row(0)).ok()?;
        let (model, times) = (
            learned.hamiltonian(Order::Auto).unwrap(),
            passed.iter().map(|time| time * self.time_unit).collect::<Vec<_>>(),
        );
        let Ok(orbits) = learned.integrator(&model, 1e-6).at_most(2_000).orbits(&truth.slice(0..1), &times)
        else {
            return Some((2.0, false));
        };
        let rows = orbits[0].times.len() - usize::from(orbits[0].left_region);
        let error = |index: usize| {
            let (low, high) = extremes(truth.column(index));
            let gaps = orbits[0]
                .states
                .column(index)
                .zip(truth.column(index))
                .take(rows)
                .map(|(a, b)| (a - b).abs());
            gaps.fold(0.0, f64::max) / (0.5 * (high - low))
        };
        Some(((0..truth.dim()).map(error).fold(0.0, f64::max), !orbits[0].left_region))
    }
}

/// Returns how many fits were bad and how many of those got no warning, and how many were good and
/// how many of those got one.
fn sweep(seeds: Range<u64>) -> [[usize; 2]; 2] {
    let [mut bad, mut good] = [[0; 2]; 2];
    for seed in seeds.clone() {
        let mut rng = Stream::Test.rng(1000 + seed);
        let case = Case::new(&mut rng);
        let Some((Trained { report, .. }, error)) = case.run(seed, &mut rng) else {
            println!("{seed}: refused or not followed: {case:?}");
            continue;
        };
        let is_warned = !report.warnings.is_empty();
        let (is_missed, is_false_alarm) = (error > BAD && !is_warned, error < GOOD && is_warned);
        bad = [bad[0] + usize::from(error > BAD), bad[1] + usize::from(is_missed)];
        good = [good[0] + usize::from(error < GOOD), good[1] + usize::from(is_false_alarm)];
        let mark = if is_missed {
            "MISSED"
        } else if is_false_alarm {
            "FALSE ALARM"
        } else {
            "ok"
        };
        let shnn::Prediction { worst_tenth, basis, .. } = report.prediction;
        println!(
            "{seed}: {mark}, off by {error:.1e}, judged {worst_tenth:.1e} by {basis:?}, {:?}, {case:.4?}",
            report.findings
        );
    }
    println!(
        "{} cases: {} of {} bad fits missed, {} of {} good ones warned of",
        seeds.count(),
        bad[1],
        bad[0],
        good[1],
        good[0]
    );
    [bad, good]
}

#[test]
fn a_few_generated_cases_are_judged_rightly() {
    let [[bad, missed], [good, warned]] = sweep(0..24);
    assert!(bad >= 4 && good >= 4 && missed == 0 && warned == 0);
}

#[test]
#[ignore = "it takes minutes: cargo test --release sweep -- --ignored --nocapture"]
fn no_bad_fit_goes_unwarned_and_few_good_ones_get_a_warning() {
    let first = std::env::var("SHNN_FIRST_CASE").map_or(0, |first| first.parse().unwrap());
    let [[_, missed], [good, warned]] = sweep(first..first + 240);
    assert!(missed == 0 && 50 * warned < good);
}
