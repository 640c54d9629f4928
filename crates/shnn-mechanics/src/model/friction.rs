//! Friction that never feeds energy in.

use serde::{Deserialize, Serialize};

/// Dry friction is smoothed below this share of the usual speed. Sharper would make orbits stiff.
const SMOOTHING: f64 = 0.01;
/// A negative viscous term dents the friction most at this share of the usual speed. A dent at higher speeds
/// lets the dry term grow, which spoils forecasts of faint motion.
const DENT: f64 = 0.4;

/// Friction on one speed u: a velocity, or a difference or sum of two. The force against u is
/// `viscous·u + quadratic·u·|u| + dry·u/√(u² + smoothing²)`.
///
/// The viscous term may be negative, but only so far that the sum opposes every speed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Friction {
    /// The index into q of the first velocity in u.
    pub on: usize,
    /// That of a second one, and its factor in u: −1 where the two rub against each other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<(usize, f64)>,
    /// The size of the term in proportion to u.
    pub viscous: f64,
    /// The size of the term in proportion to its square.
    pub quadratic: f64,
    /// The size of the term that depends on its sign alone.
    pub dry: f64,
    /// The speed below which that sign is smoothed. It is 0 where there is only a viscous term.
    pub smoothing: f64,
}

impl Friction {
    /// No friction yet. With a `usual` speed it can have all three terms, and without only the viscous one.
    pub(crate) fn blank(on: usize, with: Option<(usize, f64)>, usual: Option<f64>) -> Self {
        Self { on, with, viscous: 0.0, quadratic: 0.0, dry: 0.0, smoothing: SMOOTHING * usual.unwrap_or(0.0) }
    }

    /// The sizes of its terms at `speed`, over that speed.
    pub(crate) fn size_at(&self, speed: f64) -> f64 {
        self.viscous.abs() + self.quadratic * speed + self.dry / speed
    }

    /// Since `√(u² + s²) ≤ |u| + s`, the force over u is at least `viscous + 2√(quadratic·dry) − quadratic·s`.
    pub(crate) fn is_valid(&self, dof: usize) -> bool {
        let Self { on, with, viscous, quadratic, dry, smoothing } = *self;
        let (other, factor) = with.unwrap_or_default();
        let spare = (2.0 * (quadratic * dry).sqrt() - quadratic * smoothing).max(0.0);
        on.max(other) < dof
            && (viscous + factor).is_finite()
            && [quadratic, dry, smoothing].iter().all(|size| (0.0..f64::INFINITY).contains(size))
            && (smoothing > 0.0 || quadratic + dry == 0.0)
            // The last factor allows for rounding in a fit that ends on the bound.
            && viscous >= -spare * (1.0 + 1e-9)
    }

    /// `u`, `u·|u|` and the smoothed sign of u.
    #[inline]
    fn laws(&self, velocities: &[f64]) -> [f64; 3] {
        let speed = velocities[self.on] + self.with.map_or(0.0, |(other, factor)| factor * velocities[other]);
        let sign =
            if self.smoothing > 0.0 { speed / (speed * speed + self.smoothing.powi(2)).sqrt() } else { 0.0 };
        [speed, speed * speed.abs(), sign]
    }

    /// Gives `visit` each coordinate's part of a force against u.
    #[inline]
    pub(crate) fn share(&self, force: f64, mut visit: impl FnMut(usize, f64)) {
        visit(self.on, -force);
        if let Some((other, factor)) = self.with {
            visit(other, -factor * force);
        }
    }

    /// The force against u.
    #[inline]
    pub(crate) fn force(&self, velocities: &[f64]) -> f64 {
        let [speed, square, sign] = self.laws(velocities);
        self.viscous * speed + self.quadratic * square + self.dry * sign
    }

    /// A fit adds up shapes that each take energy, with weights that are not negative: the three terms, and
    /// this mix of them, which dips to almost nothing at one speed.
    fn dip(&self) -> [f64; 3] {
        let speed = DENT * self.smoothing / SMOOTHING;
        [self.smoothing / speed - 2.0, 1.0 / speed, speed]
    }

    pub(crate) fn weight_count(&self) -> usize {
        if self.smoothing > 0.0 { 4 } else { 1 }
    }

    /// The force against u of each shape.
    #[inline]
    pub(crate) fn shapes(&self, velocities: &[f64]) -> impl Iterator<Item = f64> {
        let laws = self.laws(velocities);
        laws.into_iter().chain([crate::small::dot(&laws, &self.dip())]).take(self.weight_count())
    }

    /// The weight of each shape, with as little of the dip as will do.
    pub(crate) fn weights(&self) -> Vec<f64> {
        if self.weight_count() == 1 {
            return vec![self.viscous];
        }
        let (dip, sizes) = (self.dip(), [self.viscous, self.quadratic, self.dry]);
        let weight = self.viscous.min(0.0) / dip[0];
        sizes.iter().zip(dip).map(|(size, dip)| (size - weight * dip).max(0.0)).chain([weight]).collect()
    }

    pub(crate) fn set_weights(&mut self, weights: &[f64]) {
        if let [viscous, quadratic, dry, dip] = *weights {
            let mut sizes = [viscous, quadratic, dry];
            crate::small::add_scaled(&mut sizes, dip, &self.dip());
            [self.viscous, self.quadratic, self.dry] = sizes;
        } else {
            self.viscous = weights[0];
        }
    }
}
