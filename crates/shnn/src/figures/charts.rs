//! Figures against time, epoch or step.

use super::Series;
use shnn_model::Losses;
use shnn_plot::{Axis, Figure, Mark, Point, Role, Shape, Weight};

/// A value with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// The time or the step.
    pub x: f64,
    /// The value.
    pub y: f64,
    /// The ends of the band round it, if it has one.
    pub band: Option<[f64; 2]>,
}

fn points(values: &[Spread]) -> Vec<Point> {
    values.iter().map(|value| [value.x, value.y]).collect()
}

/// Lines over their bands, on axes that fit the lines.
fn chart(title: &str, [x, y]: [(&str, bool); 2], curves: &[(Series, Vec<Spread>)]) -> Figure {
    let all = || curves.iter().flat_map(|(_, values)| values);
    let bands = curves.iter().filter_map(|(series, values)| {
        let edges: Vec<_> =
            values.iter().filter_map(|value| value.band.map(|[low, high]| [value.x, low, high])).collect();
        (!edges.is_empty()).then(|| series.mark(Shape::Band(edges)))
    });
    let lines =
        curves.iter().map(|(series, values)| series.mark(Shape::Lines(vec![points(values)], Weight::Bold)));
    let last = all().map(|value| value.x).fold(0.0, f64::max);
    Figure {
        title: title.into(),
        x: if x.1 || last == 0.0 {
            Axis::fitted(x.0, x.1, all().map(|value| value.x))
        } else {
            Axis::linear(x.0, [0.0, last])
        },
        y: Axis::fitted(y.0, y.1, all().map(|value| value.y)),
        marks: bands.chain(lines).collect(),
    }
}

/// A quantity against time.
pub fn against_time(title: &str, quantity: &str, log: bool, curves: &[(Series, Vec<Spread>)]) -> Figure {
    chart(title, [("time t", false), (quantity, log)], curves)
}

/// A quantity against the step, on logarithmic axes, with reference lines of these slopes.
pub fn against_h(title: &str, quantity: &str, slopes: &[usize], curves: &[(Series, Vec<Spread>)]) -> Figure {
    let mut figure = chart(title, [("time between snapshots h", true), (quantity, true)], curves);
    let ends = [figure.x.value(0.0), figure.x.value(1.0)];
    for &slope in slopes {
        let at = |h: f64| [h, h.powi(slope as i32)];
        let power = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(slope).filter(|_| slope > 1).map_or(String::new(), String::from);
        let places = (1..=8).map(|step| at(figure.x.value(0.1 * f64::from(step))));
        let mut inside = places.filter(|point| (0.08..0.92).contains(&figure.y.fraction(point[1])));
        let below = |[h, y]: Point| [h, figure.y.value(figure.y.fraction(y) - 0.025)];
        figure.marks.extend(
            inside.next().map(|point| Mark::new(format!("h{power}"), Role::Guide, Shape::Note(below(point)))),
        );
        figure.marks.insert(
            0,
            Mark::new(
                "reference slopes",
                Role::Guide,
                Shape::Lines(vec![ends.map(at).into()], Weight::Faint),
            ),
        );
    }
    figure.marks.extend(curves.iter().map(|(series, values)| series.mark(Shape::Dots(points(values), 3.2))));
    figure
}

/// The held-out loss of each run against the epoch, over its training loss.
pub fn loss(histories: &[(Series, &[Losses])]) -> Figure {
    let curve = |history: &[Losses], pick: fn(&Losses) -> f64| -> Vec<Spread> {
        history.iter().map(|losses| Spread { x: losses.epoch as f64, y: pick(losses), band: None }).collect()
    };
    let held_out: Vec<_> = histories
        .iter()
        .map(|(series, history)| (series.clone(), curve(history, |losses| losses.test)))
        .collect();
    let mut figure =
        chart("Held-out loss (faint: training loss)", [("epoch", false), ("loss", true)], &held_out);
    figure.y = Axis::fitted(
        "loss",
        true,
        histories.iter().flat_map(|(_, history)| *history).flat_map(|losses| [losses.train, losses.test]),
    );
    for ((series, history), (_, test)) in histories.iter().zip(&held_out) {
        figure.marks.push(
            series.mark(Shape::Lines(vec![points(&curve(history, |losses| losses.train))], Weight::Faint)),
        );
        // A direct solve has too few epochs to make a line.
        figure.marks.extend((history.len() < 10).then(|| series.mark(Shape::Dots(points(test), 3.5))));
    }
    figure
}
