//! Figures against time, epoch or step.

use super::{Role, Sampler, Series, Slice, Stop, Trajectory};
use crate::Solver;
use shnn_dynamics::coordinate_names;
use shnn_model::{Losses, TrainingInfo};
use shnn_plot::{Axis, Figure, Mark, Point, Scale, Shape, Style, Weight};

/// A history with fewer epochs than this has a dot at each.
const FEW_EPOCHS: usize = 10;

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

/// The values of one series.
pub type Curve = (Series, Vec<Spread>);

fn points(values: &[Spread]) -> Vec<Point> {
    values.iter().map(|value| [value.x, value.y]).collect()
}

/// Lines over their bands, on axes that fit the lines.
fn chart(title: &str, [x, y]: [(&str, Scale); 2], curves: &[Curve]) -> Figure {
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
        x: if x.1 == Scale::Log || last == 0.0 {
            Axis::fitted(x.0, x.1, all().map(|value| value.x))
        } else {
            Axis { label: x.0.into(), range: [0.0, last], scale: x.1 }
        },
        y: Axis::fitted(y.0, y.1, all().map(|value| value.y)),
        marks: bands.chain(lines).collect(),
    }
}

/// A quantity against time.
pub fn against_time(title: &str, quantity: &str, scale: Scale, curves: &[Curve]) -> Figure {
    chart(title, [("time t", Scale::Linear), (quantity, scale)], curves)
}

/// A quantity against the step, on logarithmic axes, with reference lines of these slopes.
pub fn against_h(title: &str, quantity: &str, slopes: &[usize], curves: &[Curve]) -> Figure {
    let mut figure = chart(title, [("time between snapshots h", Scale::Log), (quantity, Scale::Log)], curves);
    let ends = [figure.x.value(0.0), figure.x.value(1.0)];
    for &slope in slopes {
        let at = |h: f64| [h, h.powi(slope as i32)];
        let power = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(slope).filter(|_| slope > 1).map_or(String::new(), String::from);
        let places = (1..=8).map(|step| at(figure.x.value(0.1 * f64::from(step))));
        let mut inside = places.filter(|point| (0.08..0.92).contains(&figure.y.fraction(point[1])));
        let below = |[h, y]: Point| [h, figure.y.value(figure.y.fraction(y) - 0.025)];
        figure.marks.extend(
            inside
                .next()
                .map(|point| Mark::new(format!("h{power}"), Style::Guide, Shape::Note(below(point)))),
        );
        figure.marks.insert(
            0,
            Mark::new(
                "reference slopes",
                Style::Guide,
                Shape::Lines(vec![ends.map(at).into()], Weight::Faint),
            ),
        );
    }
    figure.marks.extend(curves.iter().map(|(series, values)| series.mark(Shape::Dots(points(values), 3.2))));
    figure
}

/// The held-out loss of each run against the epoch, over its training loss. A direct solver has no
/// epochs, and nothing lies between two of its solves, so it has only dots.
pub fn loss(runs: &[(Series, TrainingInfo)]) -> Figure {
    let is_direct = runs.iter().all(|(_, run)| run.solver.parse() == Ok(Solver::Direct));
    let (mut marks, mut all) = (Vec::new(), Vec::new());
    for (series, TrainingInfo { history, .. }) in runs {
        let curve = |pick: fn(&Losses) -> f64| history.iter().map(|at| [at.epoch as f64, pick(at)]).collect();
        let (train, test): (Vec<Point>, Vec<Point>) =
            (curve(|losses| losses.train), curve(|losses| losses.test));
        all.extend(train.iter().chain(&test));
        let [held_out, training] = if is_direct {
            [Shape::Dots(test, 6.0), Shape::Dots(train, 2.0)]
        } else {
            let dots = (history.len() < FEW_EPOCHS).then(|| Shape::Dots(test.clone(), 3.5));
            marks.extend(dots.map(|dots| series.mark(dots)));
            [Shape::Lines(vec![test], Weight::Bold), Shape::Lines(vec![train], Weight::Faint)]
        };
        // A dot of its own colour would not show on the held-out one.
        let style = if is_direct { Style::Guide } else { series.role.style() };
        marks.push(series.mark(held_out).as_part("held-out loss"));
        marks.push(Mark { style, ..series.mark(training).as_part("training loss") });
    }
    let (title, steps) = if is_direct {
        ("Held-out loss before and after each solve (grey: training loss)", "solves")
    } else {
        ("Held-out loss (faint: training loss)", "epoch")
    };
    let [x, y] = [(steps, Scale::Count, 0), ("loss", Scale::Log, 1)]
        .map(|(label, scale, axis)| Axis::fitted(label, scale, all.iter().map(|point: &Point| point[axis])));
    Figure { title: title.into(), x, y, marks }
}

/// `values`, one for each row of `trajectory`, against its time.
pub fn along_orbit(trajectory: &Trajectory, values: impl Iterator<Item = f64>) -> Curve {
    let values = trajectory.orbit.times.iter().zip(values).map(|(&x, y)| Spread { x, y, band: None });
    (trajectory.series.clone(), values.collect())
}

/// `figure` over the whole `duration`, however far its orbits have come.
fn lasting(duration: f64, mut figure: Figure) -> Figure {
    figure.x.range = [0.0, duration];
    figure
}

/// The change of the energy of `reference` along each orbit.
pub(super) async fn energy(reference: &Sampler, trajectories: &[Trajectory], duration: f64) -> Figure {
    let mut curves = Vec::new();
    for trajectory in trajectories {
        let energies = reference.evaluate(&trajectory.orbit.states).await.energies;
        curves.push(along_orbit(trajectory, energies.iter().map(|energy| energy - energies[0])));
    }
    let whose = if reference.series.role == Role::Truth { "true" } else { "learned" };
    lasting(
        duration,
        against_time("Energy along each orbit", &format!("change of the {whose} H"), Scale::Linear, &curves),
    )
}

/// The coordinate across `slice`, over each orbit's distance from the true one where that is known.
pub(super) fn coordinate(slice: &Slice, trajectories: &[Trajectory], duration: f64) -> Vec<Figure> {
    let chart = |title, quantity: &str, scale, curves: Vec<Curve>| {
        lasting(duration, against_time(title, quantity, scale, &curves))
    };
    let name = format!("position {}", coordinate_names(slice.region.dim())[slice.axes[0]]);
    let positions =
        trajectories.iter().map(|each| along_orbit(each, each.orbit.states.column(slice.axes[0]))).collect();
    let Some((truth, learned)) =
        trajectories.split_first().filter(|(first, _)| first.series.role == Role::Truth)
    else {
        return vec![chart("Position against time", &name, Scale::Linear, positions)];
    };
    // An orbit that left the data ends between two rows.
    let rows = |each: &Trajectory| each.orbit.times.len() - usize::from(each.stop == Some(Stop::LeftData));
    let distance =
        |(a, b): (&[f64], &[f64])| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    let distances = |each: &Trajectory| {
        let states = each.orbit.states.rows().zip(truth.orbit.states.rows());
        along_orbit(each, states.take(rows(each).min(rows(truth))).map(distance))
    };
    vec![
        chart(
            "Position, and the distance from the true orbit, against time",
            &name,
            Scale::Linear,
            positions,
        ),
        chart("", "distance", Scale::Log, learned.iter().map(distances).collect()),
    ]
}
