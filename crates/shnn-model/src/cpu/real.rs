use std::f64::consts::LN_2;

/// `f32` or `f64`.
pub(super) trait Real:
    num_traits::Float + num_traits::ConstOne + burn_tensor::Element + bytemuck::Pod + faer::traits::RealField
{
    /// Adding this rounds a small number to an integer, which is then the low bits of the sum.
    const ROUNDER: f64;
    /// Beyond this, tanh rounds to ±1.
    const SATURATED: f64;
    /// Terms of the series of `exp(r) − 1` that reach full precision for `|r| ≤ ln 2 / 2`.
    const TERMS: usize;

    fn of(value: f64) -> Self;

    /// `2ᵏ`, from `k + ROUNDER`.
    fn power_of_two(rounded: Self) -> Self;

    /// tanh without a branch or a call, so that a loop over it becomes SIMD code. It keeps its
    /// relative accuracy near zero, and passes NaN on.
    #[inline(always)]
    fn simd_tanh(self) -> Self {
        let limit = Self::of(Self::SATURATED);
        let capped = if self > limit { limit } else { self };
        let x = Self::of(2.0) * if capped < -limit { -limit } else { capped };
        let rounded = x * Self::of(1.0 / LN_2) + Self::of(Self::ROUNDER);
        let r = x - (rounded - Self::of(Self::ROUNDER)) * Self::of(LN_2);
        // Even and odd terms apart, which halves the chain of dependent operations.
        let (square, mut odd, mut even) = (r * r, Self::of(0.0), Self::of(0.0));
        for pair in (0..Self::TERMS / 2).rev() {
            odd = odd * square + Self::of(INVERSE_FACTORIALS[2 * pair + 3]);
            even = even * square + Self::of(INVERSE_FACTORIALS[2 * pair + 2]);
        }
        let scale = Self::power_of_two(rounded);
        let exp_minus_one = scale * (r + square * (even + r * odd)) + (scale - Self::ONE);
        exp_minus_one / (exp_minus_one + Self::of(2.0))
    }
}

const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut table, mut n) = ([1.0; 14], 2);
    while n < table.len() {
        table[n] = table[n - 1] / n as f64;
        n += 1;
    }
    table
};

impl Real for f32 {
    const ROUNDER: f64 = (3u64 << 22) as f64;
    const SATURATED: f64 = 10.0;
    const TERMS: usize = 7;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn power_of_two(rounded: Self) -> Self {
        Self::from_bits(rounded.to_bits().wrapping_add(127) << 23)
    }
}

impl Real for f64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const SATURATED: f64 = 20.0;
    const TERMS: usize = 13;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn power_of_two(rounded: Self) -> Self {
        Self::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
    }
}

#[cfg(test)]
mod tests {
    use super::Real;

    #[test]
    fn tanh_is_good_to_a_few_units_in_the_last_place() {
        for step in -4000..=4000 {
            let x = (f64::from(step) / 1000.0).powi(3);
            let single = f64::from(x as f32).tanh();
            assert!((x.simd_tanh() - x.tanh()).abs() <= 4.0 * f64::EPSILON * x.tanh().abs(), "f64 at {x}");
            assert!((f64::from((x as f32).simd_tanh()) - single).abs() <= 4e-7 * single.abs(), "f32 at {x}");
        }
    }

    #[test]
    fn tanh_saturates_and_passes_nan_on() {
        assert_eq!([f64::INFINITY.simd_tanh(), (-1e300f64).simd_tanh()], [1.0, -1.0]);
        assert_eq!([f32::INFINITY.simd_tanh(), (-1e30f32).simd_tanh()], [1.0, -1.0]);
        assert!(f64::NAN.simd_tanh().is_nan() && f32::NAN.simd_tanh().is_nan());
    }
}
