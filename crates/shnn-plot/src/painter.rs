//! Strokes, fills and text at fractions of a pixel, over a back end that has only whole ones.

use crate::{Area, Colour, Point, Style, Theme, Weight, path};
use plotters_backend::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontFamily,
    FontTransform,
};

/// The back end's units in one pixel. Its owner scales it down by this: a canvas by its
/// transform, and an SVG by its view box.
pub const SUBPIXELS: f64 = 16.0;

/// The opacity of the reference's bold lines and dots.
pub(crate) const GHOST: f64 = 0.24;

pub(crate) type Drawn<B, T = ()> = Result<T, DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

/// A back end with a theme.
pub struct Painter<'a, B> {
    backend: B,
    /// The colours and the font.
    pub theme: &'a Theme,
    /// Back ends differ in what a font's size means.
    pub(crate) font_scale: f64,
}

struct Pen(BackendColor, f64);

impl BackendStyle for Pen {
    fn color(&self) -> BackendColor {
        self.0
    }

    fn stroke_width(&self) -> u32 {
        (self.1 * SUBPIXELS) as u32
    }
}

/// How to set a line of text. It is centred vertically on its place.
#[derive(Clone, Copy)]
pub(crate) struct Type {
    pub(crate) size: f64,
    pub(crate) colour: Colour,
    pub(crate) align: HPos,
    pub(crate) upright: bool,
}

impl Type {
    pub(crate) fn new(size: f64, colour: Colour, align: HPos) -> Self {
        Self { size, colour, align, upright: true }
    }
}

/// An estimate, since fonts differ between back ends and none is measured.
pub(crate) fn text_width(text: &str, size: f64) -> f64 {
    size * text.chars().map(|c| if " .,()ilftr⁻⁰¹²³⁴⁵⁶⁷⁸⁹".contains(c) { 0.36 } else { 0.62 }).sum::<f64>()
}

struct Font<'a>(Type, &'a str);

impl BackendTextStyle for Font<'_> {
    type FontError = std::convert::Infallible;

    fn color(&self) -> BackendColor {
        BackendColor { alpha: 1.0, rgb: self.0.colour }
    }

    fn size(&self) -> f64 {
        self.0.size * SUBPIXELS
    }

    fn transform(&self) -> FontTransform {
        if self.0.upright { FontTransform::None } else { FontTransform::Rotate270 }
    }

    fn anchor(&self) -> Pos {
        Pos::new(self.0.align, VPos::Center)
    }

    fn family(&self) -> FontFamily<'_> {
        FontFamily::Name(self.1)
    }

    fn layout_box(&self, text: &str) -> Result<(BackendCoord, BackendCoord), Self::FontError> {
        Ok(((0, 0), units([text_width(text, self.0.size), self.0.size])))
    }

    /// For back ends that cannot set text themselves, of which shnn uses none.
    fn draw<E, F: FnMut(i32, i32, BackendColor) -> Result<(), E>>(
        &self,
        _: &str,
        _: BackendCoord,
        _: F,
    ) -> Result<Result<(), E>, Self::FontError> {
        Ok(Ok(()))
    }
}

fn units([x, y]: Point) -> BackendCoord {
    ((x * SUBPIXELS).round() as i32, (y * SUBPIXELS).round() as i32)
}

impl<'a, B: DrawingBackend> Painter<'a, B> {
    /// `backend` must be able to set text.
    pub fn new(backend: B, theme: &'a Theme) -> Self {
        Self { backend, theme, font_scale: 1.0 }
    }

    /// A solid line through pixels.
    pub fn stroke(&mut self, path: &[Point], rgb: Colour, alpha: f64, width: f64) -> Drawn<B> {
        self.backend.draw_path(path.iter().copied().map(units), &Pen(BackendColor { alpha, rgb }, width))
    }

    /// A line in the style of `style`, cut to `area`.
    pub fn line(&mut self, path: &[Point], style: Style, weight: Weight, area: &Area) -> Drawn<B> {
        let (width, alpha) = match (style, weight) {
            (Style::Reference, Weight::Bold) => (6.0, GHOST),
            (Style::Reference, _) => (4.0, 0.15),
            (_, Weight::Bold) => (2.0, 1.0),
            (_, Weight::Thin) => (1.25, 1.0),
            (_, Weight::Faint) => (1.0, 0.5),
        };
        for dash in path::clipped(path, area).iter().flat_map(|part| path::dashed(part, style.dashes())) {
            self.stroke(&dash, self.theme.colour(style), alpha, width)?;
        }
        Ok(())
    }

    /// A filled polygon.
    pub fn fill(&mut self, corners: &[Point], rgb: Colour, alpha: f64) -> Drawn<B> {
        self.backend.fill_polygon(corners.iter().copied().map(units), &BackendColor { alpha, rgb })
    }

    /// A filled rectangle.
    pub fn rectangle(&mut self, area: &Area, rgb: Colour) -> Drawn<B> {
        let (from, to) = (units([area.left, area.top]), units([area.right, area.bottom]));
        self.backend.draw_rect(from, to, &BackendColor { alpha: 1.0, rgb }, true)
    }

    /// A filled circle.
    pub fn dot(&mut self, centre: Point, radius: f64, rgb: Colour, alpha: f64) -> Drawn<B> {
        self.backend.draw_circle(
            units(centre),
            (radius * SUBPIXELS) as u32,
            &BackendColor { alpha, rgb },
            true,
        )
    }

    pub(crate) fn text(&mut self, text: &str, at: Point, style: Type) -> Drawn<B> {
        let font = Font(Type { size: style.size * self.font_scale, ..style }, &self.theme.font);
        if text.is_empty() { Ok(()) } else { self.backend.draw_text(text, &font, units(at)) }
    }
}
