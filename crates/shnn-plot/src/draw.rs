//! Lays a figure out, and draws its axes and marks.

use crate::cells::{draw_heat, draw_veil};
use crate::legend::draw_legend;
use crate::painter::{Drawn, GHOST, Type, text_width};
use crate::ticks::ticks;
use crate::{Area, Colour, Figure, Frame, Mark, Painter, Point, Shape, Sheet, Style};
use plotters_backend::{DrawingBackend, text_anchor::HPos};

pub(crate) const TICK_SIZE: f64 = 12.0;
const LABEL_SIZE: f64 = 13.5;
const TITLE_SIZE: f64 = 15.0;
/// The width taken by a colour bar and its numbers.
const COLOUR_BAR: f64 = 88.0;

/// Draws `sheet` into `area`: the background, the legend and each figure.
pub fn draw_sheet<B: DrawingBackend>(
    painter: &mut Painter<B>,
    sheet: &Sheet,
    area: Area,
) -> Drawn<B, Vec<Frame>> {
    painter.rectangle(&area, painter.theme.background)?;
    let top = area.top + draw_legend(painter, sheet, &area)?;
    let columns = sheet.columns.max(1);
    let (width, height) =
        (area.width() / columns as f64, (area.bottom - top) / sheet.figures.len().div_ceil(columns) as f64);
    (sheet.figures.iter().enumerate())
        .map(|(index, figure)| {
            let (left, top) =
                (area.left + (index % columns) as f64 * width, top + (index / columns) as f64 * height);
            draw(painter, figure, Area { left, top, right: left + width, bottom: top + height })
        })
        .collect()
}

/// Draws one figure into `area`, without background or legend.
pub fn draw<B: DrawingBackend>(painter: &mut Painter<B>, figure: &Figure, area: Area) -> Drawn<B, Frame> {
    if figure.is_diagram() {
        let frame = Frame::undistorted(area, &figure.x, &figure.y);
        return draw_marks(painter, &figure.marks, &frame).map(|()| frame);
    }
    let theme = painter.theme;
    let (top, bottom) = (area.top + if figure.title.is_empty() { 10.0 } else { 34.0 }, area.bottom - 46.0);
    let y_ticks = ticks(&figure.y, ((bottom - top) / 55.0).clamp(2.0, 7.0));
    let left =
        area.left + 36.0 + y_ticks.iter().map(|(_, label)| text_width(label, TICK_SIZE)).fold(0.0, f64::max);
    let has_heat = figure.marks.iter().any(|mark| matches!(mark.shape, Shape::Heat(..)));
    let right = area.right - if has_heat { COLOUR_BAR } else { 16.0 };
    let frame = Frame { area: Area { left, top, right, bottom }, x: figure.x.clone(), y: figure.y.clone() };
    if right <= left || bottom <= top {
        return Ok(frame);
    }

    for (value, label) in ticks(&figure.x, ((right - left) / 75.0).clamp(2.0, 7.0)) {
        let x = frame.to_pixel([value, 0.0])[0];
        painter.stroke(&[[x, top], [x, bottom]], theme.rule, 0.6, 1.0)?;
        painter.text(&label, [x, bottom + 12.0], Type::new(TICK_SIZE, theme.muted, HPos::Center))?;
    }
    for (value, label) in y_ticks {
        let y = frame.to_pixel([0.0, value])[1];
        painter.stroke(&[[left, y], [right, y]], theme.rule, 0.6, 1.0)?;
        painter.text(&label, [left - 6.0, y], Type::new(TICK_SIZE, theme.muted, HPos::Right))?;
    }
    let label = Type::new(LABEL_SIZE, theme.ink, HPos::Center);
    painter.text(&figure.x.label, [0.5 * (left + right), bottom + 32.0], label)?;
    painter.text(
        &figure.y.label,
        [area.left + 15.0, 0.5 * (top + bottom)],
        Type { upright: false, ..label },
    )?;
    painter.text(&figure.title, [left, top - 14.0], Type::new(TITLE_SIZE, theme.ink, HPos::Left))?;
    draw_marks(painter, &figure.marks, &frame)?;
    painter.stroke(
        &[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]],
        theme.muted,
        0.55,
        1.0,
    )?;
    Ok(frame)
}

/// Draws `marks` on axes that are already there.
pub fn draw_marks<B: DrawingBackend>(painter: &mut Painter<B>, marks: &[Mark], frame: &Frame) -> Drawn<B> {
    marks.iter().try_for_each(|mark| draw_mark(painter, mark, frame))
}

fn draw_mark<B: DrawingBackend>(painter: &mut Painter<B>, mark: &Mark, frame: &Frame) -> Drawn<B> {
    let colour = painter.theme.colour(mark.style);
    let pixels =
        |points: &[Point]| -> Vec<Point> { points.iter().map(|&point| frame.to_pixel(point)).collect() };
    match &mark.shape {
        Shape::Lines(paths, weight) => {
            paths.iter().try_for_each(|path| painter.line(&pixels(path), mark.style, *weight, &frame.area))
        }
        Shape::Dots(points, radius) => {
            let mut visible = pixels(points).into_iter().filter(|&pixel| frame.area.contains(pixel));
            let alpha = if mark.style == Style::Reference { GHOST } else { 1.0 };
            visible.try_for_each(|pixel| painter.dot(pixel, *radius, colour, alpha))
        }
        Shape::Band(edges) => {
            // On a logarithmic axis, an edge at or below zero goes to the bottom.
            let corner = |x: f64, y: f64| frame.area.clamp(frame.to_pixel([x, y.max(frame.y.range[0])]));
            let lower = edges.iter().map(|&[x, low, _]| corner(x, low));
            let outline: Vec<_> =
                lower.chain(edges.iter().rev().map(|&[x, _, high]| corner(x, high))).collect();
            painter.fill(&outline, colour, 0.16)
        }
        Shape::Arrows(arrows) => draw_arrows(painter, arrows, frame, colour),
        Shape::Heat(grid, _) => draw_heat(painter, grid, frame),
        Shape::Veil(grid) => draw_veil(painter, grid, frame),
        Shape::Note(point) => {
            painter.text(&mark.label, frame.to_pixel(*point), Type::new(TICK_SIZE, colour, HPos::Left))
        }
    }
}

/// The size that the share `share` of the finite `values` stay below. Always positive.
pub(crate) fn usual_size(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut sizes: Vec<_> = values.map(f64::abs).filter(|size| size.is_finite()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.get((share * sizes.len() as f64) as usize).copied().unwrap_or(1.0).max(1e-300)
}

fn draw_arrows<B: DrawingBackend>(
    painter: &mut Painter<B>,
    arrows: &[[Point; 2]],
    frame: &Frame,
    colour: Colour,
) -> Drawn<B> {
    let in_pixels = |&[at, [dx, dy]]: &[Point; 2]| {
        let (from, to) = (frame.to_pixel(at), frame.to_pixel([at[0] + dx, at[1] + dy]));
        (from, [to[0] - from[0], to[1] - from[1]], (to[0] - from[0]).hypot(to[1] - from[1]))
    };
    // The longest tenth are cut to one length, or a singularity would leave the rest as dots.
    let long = usual_size(arrows.iter().map(|arrow| in_pixels(arrow).2), 0.9);
    let spacing = frame.area.width().min(frame.area.height()) / (arrows.len() as f64).sqrt().max(15.0);
    let gaps = arrows.windows(2).map(|pair| [0, 1].map(|index| frame.to_pixel(pair[index][0])));
    let usual_gap = usual_size(gaps.map(|[from, to]| (to[0] - from[0]).hypot(to[1] - from[1])), 0.5);
    let spacing = if arrows.len() > 1 { spacing.min(1.2 * usual_gap) } else { spacing };
    let is_drawn = |length: f64| length.is_finite() && length > 1e-3 * long;
    for (at, vector, length) in arrows.iter().map(in_pixels).filter(|arrow| is_drawn(arrow.2)) {
        // The root keeps slow parts of the field visible.
        let scale = 0.75 * spacing * (length / long).min(1.0).sqrt() / length;
        arrow(painter, at, vector.map(|part| part * scale), colour)?;
    }
    Ok(())
}

/// An arrow with its middle at `at`.
pub(crate) fn arrow<B: DrawingBackend>(
    painter: &mut Painter<B>,
    at: Point,
    [dx, dy]: Point,
    colour: Colour,
) -> Drawn<B> {
    let head = (4.5 / dx.hypot(dy)).min(0.45);
    let place =
        |along: f64, across: f64| [at[0] + along * dx - across * dy, at[1] + along * dy + across * dx];
    let tip = place(0.5, 0.0);
    let path = [place(-0.5, 0.0), tip, place(0.5 - head, 0.5 * head), tip, place(0.5 - head, -0.5 * head)];
    painter.stroke(&path, colour, 0.5, 1.0)
}
