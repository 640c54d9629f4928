use crate::canvas::{painter, theme};
use crate::values::Thrown;
use shnn::plot::{Frame, Theme, draw_sheet, to_svg};
use shnn_demo::Panel;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

/// A panel on a canvas. Widths and places are in CSS pixels.
#[wasm_bindgen]
pub struct Picture {
    panel: Panel,
    /// As it was last drawn.
    theme: Theme,
    frames: Vec<Frame>,
}

#[wasm_bindgen]
impl Picture {
    /// From the bytes of [`crate::Lab::panel`].
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<Self, JsError> {
        Ok(Self { panel: postcard::from_bytes(bytes)?, theme: Theme::light(), frames: Vec::new() })
    }

    /// What it shows.
    #[wasm_bindgen(getter)]
    pub fn title(&self) -> String {
        self.panel.title().into()
    }

    /// Whether anything on it moves.
    #[wasm_bindgen(getter)]
    pub fn moves(&self) -> bool {
        self.panel.moves()
    }

    /// Whether a pointer can start an orbit on it.
    #[wasm_bindgen(getter, js_name = hasHandle)]
    pub fn has_handle(&self) -> bool {
        self.panel.has_handle()
    }

    /// Draws what is still.
    pub fn draw(
        &mut self,
        canvas: &HtmlCanvasElement,
        width: f64,
        #[wasm_bindgen(unchecked_param_type = "Look")] look: JsValue,
    ) -> Result<(), Thrown> {
        self.theme = theme(look)?;
        let (mut painter, area) = painter(canvas, width, &self.theme)?;
        self.frames = self.panel.draw(&mut painter, area).map_err(JsError::from)?;
        Ok(())
    }

    /// Draws what moves, on a canvas that lies over the still one. `phase` runs from 0 to 1.
    pub fn animate(&self, canvas: &HtmlCanvasElement, width: f64, phase: f64) -> Result<(), Thrown> {
        Ok(self
            .panel
            .animate(&mut painter(canvas, width, &self.theme)?.0, &self.frames, phase)
            .map_err(JsError::from)?)
    }

    /// The values at a place, a line to each.
    pub fn read(&self, x: f64, y: f64) -> Option<String> {
        self.panel.read(&self.frames, [x, y])
    }

    /// The state from which a press at a place starts the orbits.
    #[wasm_bindgen(js_name = startAt)]
    pub fn start_at(&self, x: f64, y: f64) -> Option<Vec<f64>> {
        self.panel.start_at(&self.frames, [x, y])
    }

    /// The state some presses of a key further across and up than `from`, or than the start.
    pub fn nudged(&self, across: f64, up: f64, from: Option<Vec<f64>>) -> Option<Vec<f64>> {
        self.panel.nudged([across, up], from)
    }

    /// Draws it for export, with its background, title and legend.
    pub fn print(&self, canvas: &HtmlCanvasElement, width: f64, phase: f64) -> Result<(), Thrown> {
        let (mut painter, area) = painter(canvas, width, &self.theme)?;
        draw_sheet(&mut painter, &self.panel.sheet(&self.frames, phase), area).map_err(JsError::from)?;
        Ok(())
    }

    /// The same as an SVG document.
    pub fn svg(&self, width: u32, height: u32, phase: f64) -> String {
        // A font's name may hold double quotes, which would end the attribute.
        let theme = Theme { font: self.theme.font.replace(['"', '<', '&'], "'"), ..self.theme.clone() };
        to_svg(&self.panel.sheet(&self.frames, phase), [width, height], &theme, "")
    }

    /// Its numbers.
    pub fn csv(&self, phase: f64) -> String {
        self.panel.sheet(&self.frames, phase).to_csv()
    }
}
