/// The generator behind every random choice. Its output is the same on every platform.
pub type Rng = rand_pcg::Pcg64;

/// What a random number is for. Each purpose has its own sequence, so that adding noise, say,
/// changes neither the sampled states nor the starting weights.
#[derive(Debug, Clone, Copy)]
pub enum Stream {
    /// Starting states of pairs.
    States,
    /// Measurement noise.
    Noise,
    /// The choice of held-out pairs.
    Split,
    /// Starting weights.
    Weights,
    /// States at which errors are measured.
    Measurement,
    /// The starts of the final test by prediction.
    Test,
}

impl Stream {
    /// This purpose's sequence for `seed`.
    pub fn rng(self, seed: u64) -> Rng {
        let purpose = (self as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        rand::SeedableRng::seed_from_u64(seed ^ purpose)
    }
}
