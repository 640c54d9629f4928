use crate::{Axis, Scale};

/// About `wanted` round values on `axis`, with their labels.
pub(crate) fn ticks(axis: &Axis, wanted: f64) -> Vec<(f64, String)> {
    let [low, high] = axis.range;
    let decades = (high / low).log10();
    match axis.scale {
        Scale::Log if decades >= 0.5 => {}
        Scale::Count => return linear(low, high, wanted.min(high - low)),
        _ => return linear(low, high, wanted),
    }
    let powers = low.log10().floor().max(-320.0) as i32..=high.log10().ceil().min(320.0) as i32;
    let all: Vec<_> = if decades < 2.0 {
        let values = powers.flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        values.map(|value| (value, number(value, value))).collect()
    } else {
        let stride = (decades / wanted).ceil().max(1.0) as i32;
        powers
            .filter(|power| power % stride == 0)
            .map(|power| (10f64.powi(power), power_of_ten(power)))
            .collect()
    };
    all.into_iter().filter(|(value, _)| (low..=high).contains(value)).collect()
}

fn linear(low: f64, high: f64, wanted: f64) -> Vec<(f64, String)> {
    let rough = (high - low) / wanted;
    let unit = 10f64.powf(rough.log10().floor());
    let step = unit * [1.0, 2.0, 5.0].into_iter().find(|digit| 1.4 * digit * unit >= rough).unwrap_or(10.0);
    let values = (0..40).map(|index| ((low / step - 1e-9).ceil() + f64::from(index)) * step);
    values
        .take_while(|value| *value <= high + 1e-9 * step)
        .map(|value| (value, number(value, step)))
        .collect()
}

/// `value`, to the last digit of `step`.
pub(crate) fn number(value: f64, step: f64) -> String {
    let power = |x: f64| (x.abs().log10() + 1e-9).floor() as i32;
    let text = if value == 0.0 {
        "0".into()
    } else if (-3..6).contains(&power(step)) || (-2..6).contains(&power(value)) {
        format!("{value:.*}", (-power(step)).max(0) as usize)
    } else {
        let digits = (power(value) - power(step)).max(0) as usize;
        format!("{:.digits$}×{}", value / 10f64.powi(power(value)), power_of_ten(power(value)))
    };
    text.replace('-', "−")
}

/// `value` to two digits, as in 3.5×10⁻⁸.
pub fn scientific(value: f64) -> String {
    let text = format!("{value:.1e}");
    let parts = text.split_once('e').and_then(|(digits, power)| Some((digits, power.parse().ok()?)));
    match parts {
        Some((digits, 0)) => digits.into(),
        Some((digits, power)) => format!("{digits}×{}", power_of_ten(power)),
        None => text,
    }
}

fn power_of_ten(power: i32) -> String {
    let raised =
        |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    if power == 0 {
        "1".into()
    } else {
        format!("10{}", power.to_string().chars().map(raised).collect::<String>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(range: [f64; 2], scale: Scale) -> Vec<String> {
        ticks(&Axis { label: String::new(), range, scale }, 4.0).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(labels([-3.2, 3.2], Scale::Linear), ["−2", "0", "2"]);
        assert_eq!(labels([0.0, 4e-7], Scale::Linear)[..2], ["0", "1×10⁻⁷"]);
        assert_eq!(labels([0.04, 0.9], Scale::Log), ["0.05", "0.1", "0.2", "0.5"]);
        assert_eq!(labels([1e-13, 2.0], Scale::Log), ["10⁻¹²", "10⁻⁸", "10⁻⁴", "1"]);
    }

    #[test]
    fn a_count_has_no_ticks_between_whole_numbers() {
        assert_eq!(labels([-0.05, 1.05], Scale::Count), ["0", "1"]);
        assert_eq!(labels([0.0, 2.0], Scale::Count), ["0", "1", "2"]);
        assert_eq!(labels([0.0, 800.0], Scale::Count), ["0", "200", "400", "600", "800"]);
    }

    #[test]
    fn rounding_up_moves_the_power() {
        assert_eq!([3.47e-8, 9.96e-3, 1.3].map(scientific), ["3.5×10⁻⁸", "1.0×10⁻²", "1.3"]);
    }

    #[test]
    fn a_range_that_is_no_range_has_no_ticks() {
        assert!(
            labels([f64::NAN, 1.0], Scale::Linear).is_empty() && labels([1.0, 1.0], Scale::Linear).is_empty()
        );
    }
}
