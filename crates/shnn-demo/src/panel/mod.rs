//! What one canvas shows: still figures, what moves over them, and what a pointer finds there.

mod motion;
mod pointer;

pub(crate) use motion::{Motion, ROWS, Track};
pub(crate) use pointer::{Grip, Handle};

use plotters_backend::{DrawingBackend, DrawingErrorKind};
use serde::{Deserialize, Serialize};
use shnn::plot::{Area, Figure, Frame, Grid, Painter, Sheet, draw, draw_marks};

type Drawn<B, T> = Result<T, DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

/// The content of one canvas.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// One above the other. Motion and handles belong to the first.
    pub(crate) figures: Vec<Figure>,
    pub(crate) motion: Motion,
    pub(crate) handle: Option<Handle>,
    /// Named values at the same points of the first figure, for the pointer to read.
    pub(crate) values: Vec<(String, Grid)>,
    /// Those of [`Sheet::remarks`].
    pub(crate) remarks: Vec<(String, String)>,
}

impl Panel {
    pub(crate) fn still(figures: Vec<Figure>) -> Self {
        Self { figures, motion: Motion::Still, handle: None, values: Vec::new(), remarks: Vec::new() }
    }

    /// What it shows.
    pub fn title(&self) -> &str {
        &self.figures[0].title
    }

    /// Whether anything on it moves.
    pub fn moves(&self) -> bool {
        self.motion != Motion::Still
    }

    /// Whether a pointer can start an orbit on it.
    pub fn has_handle(&self) -> bool {
        self.handle.is_some()
    }

    /// Draws the still figures without titles or legend, which a page sets as text.
    pub fn draw<B: DrawingBackend>(&self, painter: &mut Painter<B>, area: Area) -> Drawn<B, Vec<Frame>> {
        let height = area.height() / self.figures.len() as f64;
        let draw_one = |(index, figure): (usize, &Figure)| {
            let top = area.top + index as f64 * height;
            draw(
                painter,
                &Figure { title: String::new(), ..figure.clone() },
                Area { top, bottom: top + height, ..area },
            )
        };
        self.figures.iter().enumerate().map(draw_one).collect()
    }

    /// Draws what moves, when the share `phase` of the orbits' time has passed.
    pub fn animate<B: DrawingBackend>(
        &self,
        painter: &mut Painter<B>,
        frames: &[Frame],
        phase: f64,
    ) -> Drawn<B, ()> {
        frames.first().map_or(Ok(()), |frame| draw_marks(painter, &self.motion.marks(phase, frame), frame))
    }

    /// The figures for export. A mechanism has nothing to show without its masses, so they are added.
    pub fn sheet(&self, frames: &[Frame], phase: f64) -> Sheet {
        let mut figures = self.figures.clone();
        if let (Motion::Mechanism { .. }, Some(frame)) = (&self.motion, frames.first()) {
            figures[0].marks.extend(self.motion.marks(phase, frame));
        }
        Sheet { figures, columns: 1, remarks: self.remarks.clone() }
    }
}
