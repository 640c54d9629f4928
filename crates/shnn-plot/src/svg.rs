use crate::{Area, Painter, SUBPIXELS, Sheet, Theme, draw_sheet};
use plotters_svg::SVGBackend;

/// `sheet` as an SVG document of `width` by `height` pixels. `style` is CSS to put in it, such as
/// a font face.
pub fn to_svg(sheet: &Sheet, [width, height]: [u32; 2], theme: &Theme, style: &str) -> String {
    let mut document = String::new();
    let (wide, high) = (width * SUBPIXELS as u32, height * SUBPIXELS as u32);
    let mut painter = Painter::new(SVGBackend::with_string(&mut document, (wide, high)), theme);
    // This back end divides each font size by the same number.
    painter.font_scale = 1.24;
    draw_sheet(&mut painter, sheet, Area::sized(width.into(), height.into()))
        .expect("a string can be written");
    drop(painter);
    let body = document.split_once('>').map_or("", |(_opening_tag, body)| body);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {wide} {high}\" \
         stroke-linejoin=\"round\">\n<style>{style}</style>{body}"
    )
}
