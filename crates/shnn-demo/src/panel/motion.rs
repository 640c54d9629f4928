use crate::mechanism::Mechanism;
use serde::{Deserialize, Serialize};
use shnn::plot::{Frame, Mark, Point, Shape, Style, Weight};

/// The rows of a whole orbit.
pub(crate) const ROWS: usize = 900;
/// The rows of the path that follows a wandering mass.
const TRAIL: usize = 110;

/// The places of some points at each row of one orbit. It may end before `ROWS`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Track {
    label: String,
    style: Style,
    rows: Vec<Vec<Point>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Motion {
    Still,
    /// A dot on each curve.
    Dots(Vec<Track>),
    /// A copy of the mechanism for each orbit.
    Mechanism {
        mechanism: Mechanism,
        tracks: Vec<Track>,
    },
}

impl Track {
    pub(crate) fn new(label: String, style: Style, rows: impl Iterator<Item = Vec<Point>>) -> Self {
        Self { label, style, rows: rows.collect() }
    }

    fn row(&self, phase: f64) -> usize {
        ((phase * ROWS as f64) as usize).min(self.rows.len() - 1)
    }

    fn at(&self, phase: f64, frame: &Frame) -> Vec<Point> {
        let (row, share) = (self.row(phase), (phase * ROWS as f64).fract());
        let between = |(from, to): (&Point, &Point)| {
            // An angle that wraps must not sweep across the figure.
            let wraps = (frame.x.fraction(to[0]) - frame.x.fraction(from[0])).abs() > 0.5
                || (frame.y.fraction(to[1]) - frame.y.fraction(from[1])).abs() > 0.5;
            if wraps { *from } else { [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])) }
        };
        self.rows[row].iter().zip(self.rows.get(row + 1).unwrap_or(&self.rows[row])).map(between).collect()
    }

    /// Each track's dots are smaller than the last's, so that those that coincide all show.
    fn dots(&self, points: Vec<Point>, index: usize, size: f64) -> Mark {
        Mark::new(&self.label, self.style, Shape::Dots(points, size * (1.0 - 0.2 * index as f64)))
    }
}

impl Motion {
    pub(super) fn marks(&self, phase: f64, frame: &Frame) -> Vec<Mark> {
        match self {
            Self::Still => Vec::new(),
            Self::Dots(tracks) => tracks
                .iter()
                .enumerate()
                .map(|(index, track)| track.dots(track.at(phase, frame), index, 10.0))
                .collect(),
            Self::Mechanism { mechanism, tracks } => {
                let (mut marks, mut masses) = (Vec::new(), Vec::new());
                for (index, track) in tracks.iter().enumerate() {
                    let (points, row) = (track.at(phase, frame), track.row(phase));
                    if mechanism.leaves_trail() {
                        let behind = track.rows[row.saturating_sub(TRAIL)..=row].iter().chain([&points]);
                        let path = behind.map(|points| points[points.len() - 1]).collect();
                        marks.push(Mark::new("", track.style, Shape::Lines(vec![path], Weight::Faint)));
                    }
                    marks.push(mechanism.links(&points, track.style));
                    let size = frame.area.width() / (17.0 + 4.0 * points.len() as f64);
                    masses.push(track.dots(points, index, size.min(20.0)));
                }
                [marks, masses].concat()
            }
        }
    }
}
