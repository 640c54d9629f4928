use crate::{Grid, Role};
use serde::{Deserialize, Serialize};

/// `[x, y]`.
pub type Point = [f64; 2];

/// One pair of axes and what is drawn on them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// Above the axes. May be empty.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// From back to front.
    pub marks: Vec<Mark>,
}

/// Figures in a grid, under one legend.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// Row by row.
    pub figures: Vec<Figure>,
    /// The figures in one row.
    pub columns: usize,
}

/// A labelled range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// Its ends, in increasing order.
    pub range: [f64; 2],
    /// Whether it is logarithmic.
    pub log: bool,
}

/// One series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// Its name in the legend. Empty for none.
    pub label: String,
    /// What it shows, which decides its colour and dashes.
    pub role: Role,
    /// Its geometry.
    pub shape: Shape,
}

/// How strongly a line is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Weight {
    /// For families of lines, such as level sets.
    Thin,
    /// For the lines that a figure is about.
    Bold,
    /// Thin and pale: context, or the training loss beside the held-out one.
    Faint,
}

/// The geometry of a series, in the units of the axes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// Paths. A point that is not finite breaks one.
    Lines(Vec<Vec<Point>>, Weight),
    /// Dots, with their radius in pixels.
    Dots(Vec<Point>, f64),
    /// The area between two curves: `[x, low, high]` from left to right.
    Band(Vec<[f64; 3]>),
    /// Vectors, each at a point. Their lengths are scaled together.
    Arrows(Vec<[Point; 2]>),
    /// Signed values as colours, with a colour bar.
    Heat(Grid),
    /// A veil over what is behind: none where a value is 0, and full where it is 1.
    Veil(Grid),
    /// The label, written at a point.
    Note(Point),
}

impl Figure {
    /// Whether it pictures a thing and plots nothing. Its axes have no labels, and are not drawn.
    pub fn is_diagram(&self) -> bool {
        self.x.label.is_empty() && self.y.label.is_empty()
    }
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>, range: [f64; 2]) -> Self {
        Self { label: label.into(), range, log: false }
    }

    /// An axis with room for all of `values` that it can show.
    pub fn fitted(label: impl Into<String>, log: bool, values: impl IntoIterator<Item = f64>) -> Self {
        let positions = values.into_iter().map(|value| if log { value.log10() } else { value });
        let extend = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let [low, high] = positions.filter(|value| value.is_finite()).fold([f64::MAX, f64::MIN], extend);
        let [low, high] = if low <= high { [low, high] } else { [0.0, 1.0] };
        let margin =
            if high - low > 1e-12 * high.abs() { 0.05 * (high - low) } else { 0.5 * high.abs().max(1.0) };
        let range = [low - margin, high + margin].map(|end| if log { 10f64.powf(end) } else { end });
        Self { label: label.into(), range, log }
    }

    /// How far along the axis `value` lies: 0 and 1 at the ends.
    pub fn fraction(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        if self.log { (value / low).ln() / (high / low).ln() } else { (value - low) / (high - low) }
    }

    /// The inverse of [`Self::fraction`].
    pub fn value(&self, fraction: f64) -> f64 {
        let [low, high] = self.range;
        if self.log { low * (high / low).powf(fraction) } else { low + fraction * (high - low) }
    }
}

impl Mark {
    /// A series.
    pub fn new(label: impl Into<String>, role: Role, shape: Shape) -> Self {
        Self { label: label.into(), role, shape }
    }

    /// Its numbers: x, y, and up to two more. Those are a band's upper edge, a cell's value, or a
    /// vector's components.
    pub fn rows(&self) -> Vec<Vec<f64>> {
        match &self.shape {
            Shape::Lines(paths, _) => paths.iter().flatten().map(|point| point.to_vec()).collect(),
            Shape::Dots(points, _) => points.iter().map(|point| point.to_vec()).collect(),
            Shape::Band(edges) => edges.iter().map(|edge| edge.to_vec()).collect(),
            Shape::Arrows(arrows) => arrows.iter().map(|arrow| arrow.concat()).collect(),
            Shape::Heat(grid) => {
                grid.points().zip(&grid.values).map(|([x, y], value)| vec![x, y, *value]).collect()
            }
            Shape::Note(_) | Shape::Veil(_) => Vec::new(),
        }
    }
}

impl Shape {
    fn name(&self) -> &'static str {
        match self {
            Self::Lines(_, Weight::Faint) => "faint line",
            Self::Lines(..) => "line",
            Self::Dots(..) => "dot",
            Self::Band(_) => "band",
            Self::Arrows(_) => "arrow",
            Self::Heat(_) => "cell",
            Self::Note(_) => "note",
            Self::Veil(_) => "veil",
        }
    }
}

impl From<Figure> for Sheet {
    fn from(figure: Figure) -> Self {
        Self { figures: vec![figure], columns: 1 }
    }
}

impl Sheet {
    /// Every number that is drawn, as CSV with the columns `panel,series,mark,x,y,u,v`.
    pub fn to_csv(&self) -> String {
        // A spreadsheet would run a cell that begins like a formula.
        let text = |name: &str| {
            if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name.into() }
        };
        let mut out = csv::Writer::from_writer(Vec::new());
        let mut write = |record: Vec<String>| out.write_record(record).expect("rows are equally long");
        write(["panel", "series", "mark", "x", "y", "u", "v"].map(String::from).into());
        for figure in &self.figures {
            for mark in &figure.marks {
                for row in mark.rows() {
                    let numbers = (0..4)
                        .map(|index| row.get(index).map_or(String::new(), |value| format!("{value:?}")));
                    write(
                        [text(&figure.title), text(&mark.label), mark.shape.name().into()]
                            .into_iter()
                            .chain(numbers)
                            .collect(),
                    );
                }
            }
        }
        String::from_utf8_lossy(&out.into_inner().expect("memory can be written")).into_owned()
    }
}
