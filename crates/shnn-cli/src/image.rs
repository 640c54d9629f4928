//! Figures as files. The font travels with the program, so text needs none on the machine.

use crate::failure::{Failure, Outcome};
use base64::{Engine, prelude::BASE64_STANDARD};
use resvg::{tiny_skia, usvg};
use shnn::plot::{Sheet, Theme, to_svg};

const FONT: &[u8] = include_bytes!("../fonts/Inter-subset.otf");
/// A PNG's pixels for each of the figure's: enough for a projector.
const PNG_SCALE: u32 = 2;

/// The CSS that gives an SVG or a page the font.
pub fn font_face() -> String {
    format!("@font-face{{font-family:Inter;src:url(data:font/otf;base64,{})}}", BASE64_STANDARD.encode(FONT))
}

pub fn svg(sheet: &Sheet, size: [u32; 2]) -> String {
    to_svg(sheet, size, &Theme::light(), &font_face())
}

pub fn png(sheet: &Sheet, size: [u32; 2]) -> Outcome<Vec<u8>> {
    let failed =
        |error: &dyn std::fmt::Display| Failure::Other(format!("the figure could not be rendered: {error}"));
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(FONT.to_vec());
    let tree = usvg::Tree::from_str(&to_svg(sheet, size, &Theme::light(), ""), &options)
        .map_err(|error| failed(&error))?;
    let mut pixels = tiny_skia::Pixmap::new(PNG_SCALE * size[0], PNG_SCALE * size[1])
        .ok_or_else(|| failed(&"it is empty"))?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(PNG_SCALE as f32, PNG_SCALE as f32),
        &mut pixels.as_mut(),
    );
    pixels.encode_png().map_err(|error| failed(&error))
}
