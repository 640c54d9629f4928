use crate::painter::{Drawn, Type, text_width};
use crate::{Area, Figure, Mark, Painter, Shape};
use plotters_backend::{DrawingBackend, text_anchor::HPos};

const SIZE: f64 = 13.0;
const ROW: f64 = 20.0;
const SAMPLE: f64 = 28.0;
const MARGIN: f64 = 12.0;

/// Draws one entry for each label, flowing from the top of `area`, and returns the height taken.
pub(crate) fn draw_legend<B: DrawingBackend>(
    painter: &mut Painter<B>,
    figures: &[Figure],
    area: &Area,
) -> Drawn<B, f64> {
    let mut entries: Vec<&Mark> = Vec::new();
    for mark in figures.iter().flat_map(|figure| &figure.marks) {
        let has_sample = matches!(mark.shape, Shape::Lines(..) | Shape::Dots(..) | Shape::Arrows(_));
        if has_sample && !mark.label.is_empty() && entries.iter().all(|entry| entry.label != mark.label) {
            entries.push(mark);
        }
    }
    let [mut x, mut y] = [area.left + MARGIN, area.top + 0.8 * ROW];
    for mark in &entries {
        let width = SAMPLE + 6.0 + text_width(&mark.label, SIZE);
        if x + width > area.right && x > area.left + MARGIN {
            [x, y] = [area.left + MARGIN, y + ROW];
        }
        let colour = painter.theme.colour(mark.role);
        match mark.shape {
            Shape::Lines(_, weight) => painter.line(&[[x, y], [x + SAMPLE, y]], mark.role, weight, area)?,
            Shape::Dots(_, radius) => painter.dot([x + 0.5 * SAMPLE, y], radius.max(2.5), colour, 1.0)?,
            _ => crate::draw::arrow(painter, [x + 0.5 * SAMPLE, y], [0.6 * SAMPLE, 0.0], colour)?,
        }
        painter.text(&mark.label, [x + SAMPLE + 6.0, y], Type::new(SIZE, painter.theme.ink, HPos::Left))?;
        x += width + 18.0;
    }
    Ok(if entries.is_empty() { 0.0 } else { y + 0.5 * ROW - area.top })
}
