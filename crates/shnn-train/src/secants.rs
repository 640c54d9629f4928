//! Corrects a fixed approximation of the Hessian by the changes of gradient seen since it was
//! made: the two-loop recursion of L-BFGS (Nocedal, 1980).

use faer::Col;

/// Steps, each with the change of gradient over it and their product.
#[derive(Default)]
pub(crate) struct Secants(Vec<(Col<f64>, Col<f64>, f64)>);

impl Secants {
    /// Remembers a step, unless the function curved downwards along it.
    pub(crate) fn push(&mut self, step: Col<f64>, change: Col<f64>) {
        let curvature = step.transpose() * &change;
        if curvature > 1e-8 * step.norm_l2() * change.norm_l2() {
            self.0.push((step, change, curvature));
        }
    }
    pub(crate) fn trim(&mut self, keep: usize) {
        let n = self.0.len().saturating_sub(keep);
        self.0.drain(..n);
    }

    /// The quasi-Newton step for `gradient`. `solve` applies the inverse of the approximation.
    pub(crate) fn descent(&self, gradient: &Col<f64>, solve: impl Fn(&mut Col<f64>)) -> Col<f64> {
        let mut direction = -gradient;
        let mut shares = Vec::with_capacity(self.0.len());
        for (step, change, curvature) in self.0.iter().rev() {
            let share = step.transpose() * &direction / curvature;
            direction -= share * change;
            shares.push(share);
        }
        solve(&mut direction);
        if crate::knob("GAMMA", 0.0) > 0.0
            && let Some((_, change, curvature)) = self.0.last()
        {
            let mut solved = change.clone();
            solve(&mut solved);
            direction *= curvature / (change.transpose() * &solved);
        }
        for ((step, change, curvature), share) in self.0.iter().zip(shares.into_iter().rev()) {
            direction += (share - change.transpose() * &direction / curvature) * step;
        }
        direction
    }
}
