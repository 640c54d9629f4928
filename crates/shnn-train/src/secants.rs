//! Corrects a fixed approximation of the Hessian by the changes of gradient seen since it was
//! made: the two-loop recursion of L-BFGS (Nocedal, 1980).

use faer::Col;

struct Secant {
    step: Col<f64>,
    change: Col<f64>,
    curvature: f64,
}

/// Steps, each with the change of gradient over it.
#[derive(Default)]
pub(crate) struct Secants(Vec<Secant>);

impl Secants {
    /// Remembers a step, unless the function curved downwards along it.
    pub(crate) fn push(&mut self, step: Col<f64>, change: Col<f64>) {
        let curvature = step.transpose() * &change;
        if curvature > 1e-8 * step.norm_l2() * change.norm_l2() {
            self.0.push(Secant { step, change, curvature });
        }
    }

    /// The quasi-Newton step for `gradient`. `solve` applies the inverse of the approximation.
    pub(crate) fn descent(&self, gradient: &Col<f64>, solve: impl Fn(Col<f64>) -> Col<f64>) -> Col<f64> {
        let mut direction = -gradient;
        let mut shares = Vec::with_capacity(self.0.len());
        for Secant { step, change, curvature } in self.0.iter().rev() {
            let share = step.transpose() * &direction / curvature;
            direction -= share * change;
            shares.push(share);
        }
        direction = solve(direction);
        // Scaling to the latest curvature makes nearly every step acceptable as it is.
        if let Some(Secant { change, curvature, .. }) = self.0.last() {
            direction *= curvature / (change.transpose() * solve(change.clone()));
        }
        for (Secant { step, change, curvature }, share) in self.0.iter().zip(shares.into_iter().rev()) {
            direction += (share - change.transpose() * &direction / curvature) * step;
        }
        direction
    }
}
