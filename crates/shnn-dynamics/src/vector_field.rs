use crate::{Hamiltonian, States};

/// The right-hand side of `ẏ = f(t, y)`. Every [`Hamiltonian`] is one.
pub trait VectorField: Send + Sync {
    /// `(ṗ, q̇)` at each of `states`, which have one of `times` each.
    fn field(&self, times: &[f64], states: &States) -> States;
}

impl<H: Hamiltonian + ?Sized> VectorField for H {
    fn field(&self, _times: &[f64], states: &States) -> States {
        self.evaluate(states).fields
    }
}
