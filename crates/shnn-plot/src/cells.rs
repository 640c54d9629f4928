//! Grids drawn as coloured cells.

use crate::draw::{TICK_SIZE, usual_size};
use crate::painter::{Drawn, Type};
use crate::ticks::number;
use crate::{Area, Colour, Frame, Grid, Painter, Theme};
use plotters_backend::{DrawingBackend, text_anchor::HPos};

/// A heat map has this many colours, so that neighbouring cells merge into few rectangles.
const SHADES: f64 = 31.0;
const VEIL_SHADES: f64 = 8.0;

fn draw_cells<B: DrawingBackend>(
    painter: &mut Painter<B>,
    grid: &Grid,
    frame: &Frame,
    colour: impl Fn(f64) -> Option<Colour>,
) -> Drawn<B> {
    // Later cells overlap earlier ones, which hides the seams that smoothing would leave.
    for (row, values) in grid.values.chunks(grid.size).enumerate() {
        let (colours, mut column): (Vec<_>, _) = (values.iter().map(|value| colour(*value)).collect(), 0.0);
        for run in colours.chunk_by(|a, b| a == b) {
            let corner = |column: f64, row: f64| frame.to_pixel(grid.point([column - 0.5, row - 0.5]));
            let [left, bottom] = frame.area.clamp(corner(column, row as f64));
            column += run.len() as f64;
            let [right, top] = corner(column, row as f64 + 1.0);
            let [right, top] = frame.area.clamp([right + 1.0, top - 1.0]);
            run[0].map_or(Ok(()), |colour| painter.rectangle(&Area { left, top, right, bottom }, colour))?;
        }
    }
    Ok(())
}

/// The colour of a veil whose strength is `value`, from 0 to 1.
pub(crate) fn veil_colour(theme: &Theme, value: f64) -> Colour {
    let (clear, full) = (theme.background, theme.rule);
    let share = 0.7 * (VEIL_SHADES * value.min(1.0)).ceil() / VEIL_SHADES;
    let mix = |from: u8, to: u8| (f64::from(from) + share * (f64::from(to) - f64::from(from))) as u8;
    (mix(clear.0, full.0), mix(clear.1, full.1), mix(clear.2, full.2))
}

pub(crate) fn draw_veil<B: DrawingBackend>(painter: &mut Painter<B>, grid: &Grid, frame: &Frame) -> Drawn<B> {
    let theme = painter.theme;
    draw_cells(painter, grid, frame, |value| (value > 0.0).then(|| veil_colour(theme, value)))
}

pub(crate) fn draw_heat<B: DrawingBackend>(painter: &mut Painter<B>, grid: &Grid, frame: &Frame) -> Drawn<B> {
    // The few wild values at the edge of the data would otherwise leave the rest one colour.
    let typical = usual_size(grid.values.iter().copied(), 0.9);
    let unit = 10f64.powf(typical.log10().floor());
    let limit = (typical / unit).ceil() * unit;
    let shade = |value: f64| {
        value.is_finite().then(|| (SHADES * (0.5 + 0.5 * value / limit)).clamp(0.0, SHADES - 1.0) as usize)
    };
    let colour =
        |shade: usize| colorous::RED_BLUE.eval_continuous(1.0 - (shade as f64 + 0.5) / SHADES).as_tuple();

    draw_cells(painter, grid, frame, |value| shade(value).map(colour))?;
    let Area { top, bottom, right, .. } = frame.area;
    for shade in 0..SHADES as usize {
        let bottom = bottom - shade as f64 / SHADES * (bottom - top);
        painter.rectangle(&Area { left: right + 10.0, top, right: right + 22.0, bottom }, colour(shade))?;
    }
    let numbers = [(limit, top + 6.0), (0.0, 0.5 * (top + bottom)), (-limit, bottom - 6.0)];
    let style = Type::new(TICK_SIZE, painter.theme.muted, HPos::Left);
    numbers
        .into_iter()
        .try_for_each(|(value, y)| painter.text(&number(value, unit), [right + 27.0, y], style))
}
