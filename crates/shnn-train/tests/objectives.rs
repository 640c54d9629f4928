//! Levenberg–Marquardt on objectives that are no network's, whose minima are known.

use async_trait::async_trait;
use shnn_dynamics::pace::finish;
use shnn_model::DeviceError;
use shnn_train::{LevenbergMarquardt, Objective};

/// A sum of squares, from each residual with its gradient.
struct Squares<F>(F);

#[async_trait(?Send)]
impl<F: Fn(&[f64]) -> Vec<(f64, Vec<f64>)>> Objective for Squares<F> {
    async fn gradient(&self, x: &[f64]) -> Result<(f64, Vec<f64>), DeviceError> {
        let rows = self.0(x);
        let slope = |index: usize| rows.iter().map(|(residual, slopes)| 2.0 * residual * slopes[index]).sum();
        Ok((rows.iter().map(|(residual, _)| residual * residual).sum(), (0..x.len()).map(slope).collect()))
    }

    async fn gauss_newton(&self, x: &[f64]) -> Result<Vec<f64>, DeviceError> {
        let mut matrix = vec![0.0; x.len() * x.len()];
        for (_, slopes) in self.0(x) {
            matrix
                .iter_mut()
                .enumerate()
                .for_each(|(at, entry)| *entry += 2.0 * slopes[at / x.len()] * slopes[at % x.len()]);
        }
        Ok(matrix)
    }
}

fn minimise(objective: &dyn Objective, start: Vec<f64>, epochs: usize) -> Vec<f64> {
    let mut solver = LevenbergMarquardt::default();
    (0..epochs).fold(start, |x, _| finish(solver.descend(objective, &x)).unwrap())
}

#[test]
fn the_valley_of_rosenbrock_is_followed_to_its_minimum() {
    let valley = Squares(|x: &[f64]| {
        vec![(10.0 * (x[1] - x[0] * x[0]), vec![-20.0 * x[0], 10.0]), (1.0 - x[0], vec![-1.0, 0.0])]
    });
    assert!(minimise(&valley, vec![-1.2, 1.0], 3).iter().all(|x| (x - 1.0).abs() < 1e-9));
}

#[test]
fn a_badly_conditioned_chain_longer_than_one_panel_is_solved() {
    const LINKS: usize = 300;
    // Each weight should be 1 more than the last, so weight i is i + 1.
    let chain = Squares(|x: &[f64]| {
        let link = |index: usize| {
            let slopes = (0..LINKS).map(|at| f64::from(at == index) - f64::from(at + 1 == index)).collect();
            (x[index] - if index > 0 { x[index - 1] } else { 0.0 } - 1.0, slopes)
        };
        (0..LINKS).map(link).collect()
    });
    assert!(
        (1..)
            .zip(minimise(&chain, vec![0.0; LINKS], 2))
            .all(|(wanted, x)| (x - f64::from(wanted)).abs() < 1e-6)
    );
}
