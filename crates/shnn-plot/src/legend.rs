use crate::cells::veil_colour;
use crate::painter::{Drawn, Type, text_width};
use crate::{Area, Mark, Painter, Shape, Sheet, Style, Weight};
use plotters_backend::{DrawingBackend, text_anchor::HPos};

const SIZE: f64 = 13.0;
const ROW: f64 = 20.0;
const SAMPLE: f64 = 28.0;
const MARGIN: f64 = 12.0;
/// Text is not measured, and a wide font such as Verdana takes this much more than the estimate.
const WIDE_FONT: f64 = 1.12;

/// The first mark of each label that has a sample, and the text beside it.
fn entries(sheet: &Sheet) -> Vec<(&Mark, String)> {
    let mut entries: Vec<(&Mark, String)> = Vec::new();
    for mark in sheet.figures.iter().flat_map(|figure| &figure.marks) {
        let has_sample = !matches!(mark.shape, Shape::Band(_) | Shape::Note(_));
        if has_sample && !mark.label.is_empty() && entries.iter().all(|(known, _)| known.label != mark.label)
        {
            let remark = sheet.remarks.iter().find(|(label, _)| *label == mark.label);
            entries
                .push((mark, remark.map_or(mark.label.clone(), |(label, text)| format!("{label}: {text}"))));
        }
    }
    entries
}

/// Draws one entry for each label, flowing from the top of `area`, and returns the height taken.
pub(crate) fn draw_legend<B: DrawingBackend>(
    painter: &mut Painter<B>,
    sheet: &Sheet,
    area: &Area,
) -> Drawn<B, f64> {
    let entries = entries(sheet);
    let [mut x, mut y] = [area.left + MARGIN, area.top + 0.8 * ROW];
    for (mark, text) in &entries {
        // A heat map's sample is its colour bar.
        let indent = if matches!(mark.shape, Shape::Heat(..)) { 0.0 } else { SAMPLE + 6.0 };
        let width = indent + WIDE_FONT * text_width(text, SIZE);
        if x + width > area.right && x > area.left + MARGIN {
            [x, y] = [area.left + MARGIN, y + ROW];
        }
        let (colour, middle) = (painter.theme.colour(mark.style), [x + 0.5 * SAMPLE, y]);
        match mark.shape {
            Shape::Lines(_, weight) => {
                // A series is known by its colour, however faint its first mark is.
                let weight = if mark.style == Style::Guide { weight } else { Weight::Bold };
                painter.line(&[[x, y], [x + SAMPLE, y]], mark.style, weight, area)?;
            }
            Shape::Dots(_, radius) => painter.dot(middle, radius.clamp(2.5, 6.0), colour, 1.0)?,
            Shape::Arrows(_) => crate::draw::arrow(painter, middle, [0.6 * SAMPLE, 0.0], colour)?,
            Shape::Veil(_) => {
                let patch = Area { left: x, top: y - 6.0, right: x + SAMPLE, bottom: y + 6.0 };
                painter.rectangle(&patch, veil_colour(painter.theme, 1.0))?;
            }
            Shape::Heat(..) | Shape::Band(_) | Shape::Note(_) => {}
        }
        painter.text(text, [x + indent, y], Type::new(SIZE, painter.theme.ink, HPos::Left))?;
        x += width + MARGIN;
    }
    Ok(if entries.is_empty() { 0.0 } else { y + 0.5 * ROW - area.top })
}
