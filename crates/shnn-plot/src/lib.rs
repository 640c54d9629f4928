//! Figures as plain data, and one way to draw them on any plotters back end.

mod cells;
mod draw;
mod figure;
mod frame;
mod grid;
mod legend;
mod painter;
mod path;
mod svg;
mod table;
mod theme;
mod ticks;

pub use draw::{draw, draw_marks, draw_sheet};
pub use figure::{Axis, Figure, Mark, Point, Scale, Shape, Sheet, Weight};
pub use frame::{Area, Frame};
pub use grid::Grid;
pub use painter::{Painter, SUBPIXELS};
pub use svg::to_svg;
pub use theme::{Colour, Style, Theme};
pub use ticks::scientific;
