use crate::values::{Thrown, from_files, from_js, to_files, to_js};
use js_sys::Uint8Array;
use serde::Serialize;
use shnn::dynamics::pace;
use shnn_demo::{About, Panel, Run, SceneUpdate};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

/// Models that were put back on show, and the run that made them.
#[derive(Serialize, Tsify)]
pub struct Restored {
    run: Run,
    about: About,
}

/// [`shnn_demo::Lab`] for JavaScript. A call must end before the next begins.
#[wasm_bindgen]
#[derive(Default)]
pub struct Lab {
    pub(crate) lab: shnn_demo::Lab,
    /// The panels of the latest scene, until they are taken.
    panels: Vec<Panel>,
}

/// What `setup` would do.
#[wasm_bindgen(unchecked_return_type = "Run")]
pub fn check(
    #[wasm_bindgen(unchecked_param_type = "Setup")] setup: JsValue,
    tables: Vec<Uint8Array>,
) -> Result<JsValue, Thrown> {
    to_js(&shnn_demo::Lab::check(&from_js(setup)?, &from_files(&tables))?)
}

/// What a model file says of itself.
#[wasm_bindgen(unchecked_return_type = "About")]
pub fn inspect(file: &[u8]) -> Result<JsValue, Thrown> {
    to_js(&shnn_demo::Lab::inspect(file)?)
}

#[wasm_bindgen]
impl Lab {
    /// A lab without a model.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Prepares to train.
    #[wasm_bindgen(unchecked_return_type = "Run")]
    pub fn begin(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Setup")] setup: JsValue,
        tables: Vec<Uint8Array>,
        checkpoints: Vec<Uint8Array>,
    ) -> Result<JsValue, Thrown> {
        to_js(&self.lab.begin(&from_js(setup)?, &from_files(&tables), &from_files(&checkpoints))?)
    }

    /// Uses the GPU for the run just prepared or the file just opened.
    #[wasm_bindgen(js_name = useGpu)]
    pub async fn use_gpu(&mut self) -> Result<(), Thrown> {
        Ok(self.lab.use_gpu().await?)
    }

    /// The best weights of each scheme, from which another lab could take over.
    pub async fn checkpoints(&self) -> Vec<Uint8Array> {
        to_files(&self.lab.checkpoints().await)
    }

    /// Trains for `rounds` updates or about `seconds`, whichever is less.
    #[wasm_bindgen(unchecked_return_type = "Step")]
    pub async fn advance(&mut self, rounds: usize, seconds: f64) -> Result<JsValue, Thrown> {
        to_js(&self.lab.advance(rounds, seconds).await?)
    }

    /// The summary of the run, once it is done.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub async fn report(&self) -> Result<JsValue, Thrown> {
        to_js(&self.lab.report().await?)
    }

    /// Puts the best models so far on show.
    #[wasm_bindgen(unchecked_return_type = "About")]
    pub async fn adopt(&mut self) -> Result<JsValue, Thrown> {
        to_js(&self.lab.adopt().await?)
    }

    /// Puts the first of `files` on show, beside the others.
    #[wasm_bindgen(unchecked_return_type = "About")]
    pub fn open(&mut self, files: Vec<Uint8Array>) -> Result<JsValue, Thrown> {
        to_js(&self.lab.open(&from_files(&files))?)
    }

    /// Puts `files`, which `setup` made, back on show.
    #[wasm_bindgen(unchecked_return_type = "Restored")]
    pub fn restore(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Setup")] setup: JsValue,
        tables: Vec<Uint8Array>,
        files: Vec<Uint8Array>,
        is_final: bool,
    ) -> Result<JsValue, Thrown> {
        let (run, about) =
            self.lab.restore(&from_js(setup)?, &from_files(&tables), &from_files(&files), is_final)?;
        to_js(&Restored { run, about })
    }

    /// The file of the model on show, and then of those that it is compared with.
    pub fn save(&self) -> Vec<Uint8Array> {
        to_files(&self.lab.save())
    }

    /// Works on a scene, until it has more to show or for about `seconds`.
    #[wasm_bindgen(unchecked_return_type = "SceneUpdate")]
    pub async fn scene(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "SceneRequest")] request: JsValue,
        seconds: f64,
    ) -> Result<JsValue, Thrown> {
        let update = self.lab.scene(&from_js(request)?, seconds).await?;
        self.keeping_panels(update)
    }

    /// The panels of the latest update, each for a [`crate::Picture`]. They have tens of thousands
    /// of points that only Rust reads, so they travel as bytes.
    #[wasm_bindgen(js_name = takePanels)]
    pub fn take_panels(&mut self) -> Vec<Uint8Array> {
        let bytes = |panel: Panel| postcard::to_allocvec(&panel).expect("a panel is plain data");
        to_files(&self.panels.drain(..).map(bytes).collect::<Vec<_>>())
    }

    /// Trains on the CPU for up to about `seconds` and adopts the models, without giving the thread up.
    #[wasm_bindgen(js_name = trainNow, unchecked_return_type = "About")]
    pub fn train_now(&mut self, seconds: f64) -> Result<JsValue, Thrown> {
        pace::finish(self.lab.advance(usize::MAX, seconds))?;
        pace::finish(self.adopt())
    }

    /// [`Self::scene`] on the CPU, without giving the thread up.
    #[wasm_bindgen(js_name = sceneNow, unchecked_return_type = "SceneUpdate")]
    pub fn scene_now(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "SceneRequest")] request: JsValue,
        seconds: f64,
    ) -> Result<JsValue, Thrown> {
        pace::finish(self.scene(request, seconds))
    }
}

impl Lab {
    fn keeping_panels(&mut self, update: SceneUpdate) -> Result<JsValue, Thrown> {
        let outline = to_js(&update);
        self.panels = update.scene.map_or(Vec::new(), |scene| scene.panels);
        outline
    }
}
