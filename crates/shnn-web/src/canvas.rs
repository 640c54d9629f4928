use crate::values::{Thrown, from_js};
use plotters_canvas::CanvasBackend;
use serde::Deserialize;
use shnn::figures::Role;
use shnn::plot::{Area, Colour, Painter, SUBPIXELS, Theme, Weight};
use tsify::Tsify;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

/// The colours and the font, as the page's style has them.
#[derive(Deserialize, Tsify)]
pub struct Look {
    background: Colour,
    ink: Colour,
    muted: Colour,
    rule: Colour,
    font: String,
    /// Colours of methods, where the page chooses its own.
    #[tsify(type = "[string, Colour][]")]
    methods: Vec<(Role, Colour)>,
}

#[wasm_bindgen(typescript_custom_section)]
const COLOUR: &str = "export type Colour = [number, number, number];";

pub(crate) fn theme(look: JsValue) -> Result<Theme, Thrown> {
    let Look { background, ink, muted, rule, font, methods } = from_js(look)?;
    let overrides = methods.into_iter().map(|(role, colour)| (role.style(), colour)).collect();
    Ok(Theme { background, ink, muted, rule, font, overrides })
}

/// Clears `canvas`, which shows `width` CSS pixels, and prepares to paint on it.
pub(crate) fn painter<'a>(
    canvas: &HtmlCanvasElement,
    width: f64,
    theme: &'a Theme,
) -> Result<(Painter<'a, CanvasBackend>, Area), Thrown> {
    let refused = || JsError::new("the browser gave no canvas to draw on. Reload the page");
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d").ok().flatten().ok_or_else(refused)?.unchecked_into();
    let ratio = f64::from(canvas.width()) / width;
    let (area, scale) = (Area::sized(width, f64::from(canvas.height()) / ratio), ratio / SUBPIXELS);
    context.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0).map_err(|_| refused())?;
    context.clear_rect(0.0, 0.0, area.right * SUBPIXELS, area.bottom * SUBPIXELS);
    context.set_line_join("round");
    Ok((Painter::new(CanvasBackend::with_canvas_object(canvas.clone()).ok_or_else(refused)?, theme), area))
}

/// Draws the sample of a series for a legend.
#[wasm_bindgen(js_name = drawSample)]
pub fn draw_sample(
    canvas: &HtmlCanvasElement,
    width: f64,
    #[wasm_bindgen(unchecked_param_type = "string")] role: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Look")] look: JsValue,
) -> Result<(), Thrown> {
    let theme = theme(look)?;
    let (mut painter, area) = painter(canvas, width, &theme)?;
    let middle = 0.5 * area.bottom;
    Ok(painter
        .line(&[[0.0, middle], [width, middle]], from_js::<Role>(role)?.style(), Weight::Bold, &area)
        .map_err(JsError::from)?)
}
