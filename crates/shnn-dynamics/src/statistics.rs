//! Summaries of a list of numbers.

/// The mean. NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The value below which the share `share` of them lie. NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    select(values.into_iter().collect(), share)
}

fn select(mut values: Vec<f64>, share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let rank = ((share * values.len() as f64) as usize).min(last);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The least and the greatest value.
pub fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values
        .into_iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

/// The slope and the intercept of the least-squares line through `points`.
pub fn fit_line(points: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let (mean_x, mean_y) = (mean(points.clone().map(|(x, _)| x)), mean(points.clone().map(|(_, y)| y)));
    let slope = mean(points.clone().map(|(x, y)| (x - mean_x) * (y - mean_y)))
        / mean(points.map(|(x, _)| (x - mean_x).powi(2)));
    (slope, mean_y - slope * mean_x)
}
