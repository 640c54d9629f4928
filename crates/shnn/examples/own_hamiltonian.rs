//! Learns a particle in the Morse potential from pairs of snapshots, and follows one orbit.

use shnn::dynamics::Analytic;
use shnn::{Order, Region, Settings, Source};
use std::sync::Arc;

fn main() -> Result<(), shnn::Error> {
    // A state is (p, q). The function returns H, and writes (∂H/∂p, ∂H/∂q).
    let morse = Analytic::new(2, |state: &[f64], gradient: &mut [f64]| {
        let (p, decay) = (state[0], (-state[1]).exp());
        gradient.copy_from_slice(&[p, 2.0 * (1.0 - decay) * decay]);
        0.5 * p * p + (1.0 - decay).powi(2)
    });
    let region = Region::between(vec![-1.5, -0.7], vec![1.5, 2.5]);
    let settings = Settings { h: Some(0.2), ..Settings::default() };
    let trained = shnn::train(&Source::Hamiltonian(Arc::new(morse), region), &settings)?;
    println!("order {}, error of H {:?}", trained.report.order, trained.report.eps_h);

    let orbit = trained.learned.rollout(&[0.0, 1.0], 10.0, None, Order::Auto)?;
    println!("(p, q) at t = 10: {:?}", orbit.end());
    Ok(())
}
