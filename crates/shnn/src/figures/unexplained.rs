//! What a model leaves unexplained of the user's data.

use super::{Series, Slice};
use crate::Misfit;
use shnn_dynamics::statistics::mean;
use shnn_plot::{Axis, Figure, Mark, Point, Scale, Shape, Style};

/// Residuals are averaged in this many cells each way, so that noise cancels and a pattern stays.
const CELLS: usize = 13;

/// The learned H of the snapshots against time, and the mean residual over the plane.
pub(super) fn unexplained(slice: &Slice, series: &Series, misfit: &Misfit) -> Vec<Figure> {
    let change = |trial: &Vec<Point>| -> Vec<Point> {
        trial.iter().map(|[t, energy]| [*t, energy - trial[0][1]]).collect()
    };
    let dots: Vec<_> = misfit.energies.iter().flat_map(change).collect();
    let energy = Figure {
        title: "Energy of the measured snapshots".into(),
        x: Axis::fitted("time t", Scale::Linear, dots.iter().map(|dot| dot[0])),
        y: Axis::fitted("change of the learned H", Scale::Linear, dots.iter().map(|dot| dot[1])),
        marks: vec![series.mark(Shape::Dots(dots, 1.5))],
    };

    let mut cells = vec![Vec::new(); CELLS * CELLS];
    let frame = slice.figure("Residual: measured less learned motion", false, Vec::new());
    for arrow in slice.arrows(&misfit.points, &misfit.residuals) {
        let [across, up] = [frame.x.fraction(arrow[0][0]), frame.y.fraction(arrow[0][1])]
            .map(|share| ((CELLS as f64 * share) as usize).min(CELLS - 1));
        cells[up * CELLS + across].push(arrow);
    }
    let average = |arrows: &Vec<[Point; 2]>| {
        [0, 1].map(|part| [0, 1].map(|axis| mean(arrows.iter().map(|arrow| arrow[part][axis]))))
    };
    let arrows = Mark::new(
        "mean residual",
        Style::Guide,
        Shape::Arrows(cells.iter().filter(|cell| !cell.is_empty()).map(average).collect()),
    );
    vec![energy, Figure { marks: [frame.marks, vec![arrows]].concat(), ..frame }]
}
