//! The error that noise leaves in a fit.
//!
//! Where noise is all that held-out data show, they cannot measure the model's far smaller error.
//! Fits to other parts of the same data can: their errors are independent, and fall as the root of the pairs.

use crate::dataset::{Dataset, problem};
use crate::{Basis, Error, Hamiltonian, Learned, Prediction, RunSpec, Scheme, quick_fit};
use shnn_verdict::{PERIODS, Scales, against};
use std::f64::consts::TAU;

/// Each half is made of this many runs of time, since pairs that overlap share their noise.
const RUNS: usize = 20;
/// A fit through the flow costs several times as much for each pair.
const PAIRS_THROUGH_FLOW: usize = 600;
const STARTS: usize = 400;
const ORBITS: usize = 40;

/// The error of `learned`, from `quick` fits to each half of its `data`.
pub(crate) async fn estimate(
    learned: &Learned,
    quick: &RunSpec,
    data: &Dataset,
) -> Result<Prediction, Error> {
    let (all, scheme) = (&data.all.pairs, learned.scheme());
    let guess = (scheme == Scheme::Exact).then(|| &learned.model().weights);
    let halves = [0, 1].map(|half| {
        let rows: Vec<_> = (0..all.len()).filter(|row| row * 2 * RUNS / all.len() % 2 == half).collect();
        all.select(&rows).thinned(if guess.is_some() { PAIRS_THROUGH_FLOW } else { quick_fit::PAIRS })
    });
    // The bias of the step is the same in every fit, so none needs its correction.
    let mut fits = Vec::new();
    for parts in [[&halves[0], &halves[1]], [&halves[1], &halves[0]]] {
        fits.push(
            quick
                .fit_plainly(problem(parts, &data.region, scheme, false), data.h, guess)
                .await?
                .correction()
                .raw(),
        );
    }
    let starts = data.train.starts.thinned(STARTS);
    let scales = Scales::new(&data.region, &starts, &fits[0].evaluate(&starts).fields);
    let (half, whole) = (halves[0].len() as f64, all.len() as f64);
    let truncation = PERIODS * TAU * learned.order_choice().truncation_share();
    let between_halves = against(&fits[0], &fits[1], &starts, &scales, ORBITS).await;
    let between_halves =
        between_halves.rescaled((0.5 * half / data.train.len() as f64).sqrt(), truncation, Basis::Halves);
    // The model chose its own ridge on few pairs, and only a comparison with it shows a poor choice.
    let from_half = against(&learned.correction().raw(), &fits[0], &starts, &scales, ORBITS).await;
    let from_half = from_half.rescaled((half / (whole - half)).sqrt(), truncation, Basis::Halves);
    Ok(if from_half.worst_tenth > between_halves.worst_tenth { from_half } else { between_halves })
}
