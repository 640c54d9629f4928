use crate::{Grid, Style};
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
    /// The label of a series, and what the legend says after it.
    pub remarks: Vec<(String, String)>,
}

/// A labelled range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// Its ends, in increasing order.
    pub range: [f64; 2],
    /// How values are spaced along it.
    pub scale: Scale,
}

/// The spacing of an axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    /// Even.
    Linear,
    /// Even, with ticks only at whole numbers.
    Count,
    /// Even in the logarithm.
    Log,
}

/// One series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// Its name in the legend. Empty for none.
    pub label: String,
    /// What it is of that series, such as `orbit`, for the table of numbers.
    pub part: String,
    /// Its colour and dashes.
    pub style: Style,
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
    /// Signed values of a named quantity as colours, with a colour bar.
    Heat(Grid, String),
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
        Self { label: label.into(), range, scale: Scale::Linear }
    }

    /// An axis with room for all of `values` that it can show.
    pub fn fitted(label: impl Into<String>, scale: Scale, values: impl IntoIterator<Item = f64>) -> Self {
        let log = scale == Scale::Log;
        let positions = values.into_iter().map(|value| if log { value.log10() } else { value });
        let extend = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let [low, high] = positions.filter(|value| value.is_finite()).fold([f64::MAX, f64::MIN], extend);
        let [low, high] = if low <= high { [low, high] } else { [0.0, 1.0] };
        let margin =
            if high - low > 1e-12 * high.abs() { 0.05 * (high - low) } else { 0.5 * high.abs().max(1.0) };
        let range = [low - margin, high + margin].map(|end| if log { 10f64.powf(end) } else { end });
        Self { label: label.into(), range, scale }
    }

    /// How far along the axis `value` lies: 0 and 1 at the ends.
    pub fn fraction(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        if self.scale == Scale::Log {
            (value / low).ln() / (high / low).ln()
        } else {
            (value - low) / (high - low)
        }
    }

    /// The inverse of [`Self::fraction`].
    pub fn value(&self, fraction: f64) -> f64 {
        let [low, high] = self.range;
        if self.scale == Scale::Log {
            low * (high / low).powf(fraction)
        } else {
            low + fraction * (high - low)
        }
    }
}

impl Mark {
    /// A series, whose part is named after its shape.
    pub fn new(label: impl Into<String>, style: Style, shape: Shape) -> Self {
        let part = match shape {
            Shape::Lines(..) => "line",
            Shape::Dots(..) => "dot",
            Shape::Band(_) => "band",
            Shape::Arrows(_) => "arrow",
            Shape::Heat(..) => "cell",
            Shape::Note(_) | Shape::Veil(_) => "",
        };
        Self { label: label.into(), part: part.into(), style, shape }
    }

    /// The same, with a name for its part.
    pub fn as_part(self, part: &str) -> Self {
        Self { part: part.into(), ..self }
    }
}

impl Sheet {
    /// With no remarks in its legend.
    pub fn new(figures: Vec<Figure>, columns: usize) -> Self {
        Self { figures, columns, remarks: Vec::new() }
    }
}

impl From<Figure> for Sheet {
    fn from(figure: Figure) -> Self {
        Self::new(vec![figure], 1)
    }
}
