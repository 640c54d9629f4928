//! The paper's experiment and its results.

use shnn::{Order, Scheme, System};

pub const SYSTEMS: [System; 3] = [System::Spring, System::Pendulum, System::DoublePendulum];
pub const STEPS: [f64; 5] = [0.05, 0.1, 0.2, 0.4, 0.8];
pub const SCHEMES: [Scheme; 3] = [Scheme::ForwardEuler, Scheme::SymplecticEuler, Scheme::Midpoint];
/// The four methods that it compares.
pub const METHODS: [(Scheme, Order); 4] = [
    (Scheme::ForwardEuler, Order::Raw),
    (Scheme::SymplecticEuler, Order::Raw),
    (Scheme::SymplecticEuler, Order::Number(2)),
    (Scheme::Midpoint, Order::Raw),
];

/// ε_H by system, method and step, as read from the plot of its Figure 3: good to about 10%.
const ERRORS: [[[f64; 5]; 4]; 3] = [
    [
        [8.1e-4, 3.2e-3, 6.1e-3, 0.014, 0.040],
        [0.012, 0.024, 0.052, 0.11, 0.28],
        [1.6e-4, 5.9e-4, 2.7e-3, 0.014, 0.12],
        [1.4e-4, 3.8e-4, 1e-3, 4.4e-3, 0.019],
    ],
    [
        [8.3e-3, 0.018, 0.035, 0.071, 0.16],
        [0.020, 0.040, 0.080, 0.16, 0.30],
        [2.6e-4, 7.1e-4, 2.7e-3, 0.012, 0.058],
        [1.6e-4, 3.3e-4, 1.3e-3, 5.3e-3, 0.021],
    ],
    [
        [0.27, 0.44, 0.65, 0.73, 0.85],
        [0.084, 0.16, 0.30, 0.47, 0.73],
        [0.016, 0.052, 0.13, 0.27, 0.58],
        [9.2e-3, 0.028, 0.081, 0.18, 0.36],
    ],
];

/// The paper's ε_H at one of [`STEPS`], for one of [`METHODS`] or else for its best there.
pub fn error(system: System, method: Option<usize>, step: usize) -> Option<f64> {
    let rows = &ERRORS[SYSTEMS.iter().position(|known| *known == system)?];
    method.map(|method| rows[method][step]).or_else(|| rows.iter().map(|row| row[step]).reduce(f64::min))
}
