use crate::values::{from_js, to_js};
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use shnn::dynamics::coordinate_names;
use shnn::{Error, Hamiltonian, Order, States};
use shnn_demo::{About, Setup};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

/// H and its field at some states.
#[derive(Serialize, Tsify)]
pub struct Evaluation {
    energies: Vec<f64>,
    #[tsify(type = "number[][]")]
    fields: States,
}

/// What to follow.
#[derive(Deserialize, Tsify)]
pub struct RolloutRequest {
    start: Vec<f64>,
    duration: f64,
    dt: Option<f64>,
    #[tsify(type = "string")]
    order: Order,
    discrete: bool,
}

/// States along one orbit.
#[derive(Serialize, Tsify)]
pub struct Rollout {
    times: Vec<f64>,
    #[tsify(type = "number[][]")]
    states: States,
    /// Whether it was cut short where it left the region that had data.
    left_region: bool,
}

/// [`shnn_demo::Lab`] for JavaScript. A call must end before the next begins.
#[wasm_bindgen]
#[derive(Default)]
pub struct Lab {
    lab: shnn_demo::Lab,
    /// The panels of the latest scene.
    panels: Vec<shnn_demo::Panel>,
}

#[wasm_bindgen]
impl Lab {
    /// A lab without a model.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Prepares to train.
    #[wasm_bindgen(unchecked_return_type = "Outlook")]
    pub fn begin(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Setup")] setup: JsValue,
        tables: Vec<Uint8Array>,
        checkpoints: Vec<Uint8Array>,
    ) -> Result<JsValue, JsError> {
        let [tables, checkpoints] =
            [tables, checkpoints].map(|files| files.iter().map(Uint8Array::to_vec).collect::<Vec<_>>());
        to_js(&self.lab.begin(from_js(setup)?, &tables, &checkpoints)?)
    }

    /// Uses the GPU for the run just prepared or the file just opened.
    #[wasm_bindgen(js_name = useGpu)]
    pub async fn use_gpu(&mut self) -> Result<(), JsError> {
        Ok(self.lab.use_gpu().await?)
    }

    /// The best weights of each run, from which another lab could take over.
    pub async fn checkpoints(&self) -> Vec<Uint8Array> {
        self.lab.checkpoints().await.iter().map(|file| file.as_slice().into()).collect()
    }

    /// Prepares a rough fit. Returns whether there is one: only instant runs have drafts.
    #[wasm_bindgen(js_name = beginDraft)]
    pub fn begin_draft(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Setup")] setup: JsValue,
    ) -> Result<bool, JsError> {
        Ok(from_js::<Setup>(setup)?
            .draft()
            .map(|draft| self.lab.begin(draft, &[], &[]))
            .transpose()?
            .is_some())
    }

    /// Trains for `rounds` updates or about `seconds`, whichever is less.
    #[wasm_bindgen(unchecked_return_type = "Step")]
    pub async fn advance(&mut self, rounds: usize, seconds: f64) -> Result<JsValue, JsError> {
        to_js(&self.lab.advance(rounds, seconds).await?)
    }

    /// Puts the best models so far on show.
    #[wasm_bindgen(unchecked_return_type = "About")]
    pub async fn adopt(&mut self) -> Result<JsValue, JsError> {
        self.lab.adopt().await?;
        to_js(&About::new(self.lab.learned()?))
    }

    /// Puts a model file on show. A bad file changes nothing.
    #[wasm_bindgen(unchecked_return_type = "About")]
    pub fn open(&mut self, bytes: &[u8]) -> Result<JsValue, JsError> {
        self.lab.open(bytes)?;
        to_js(&About::new(self.lab.learned()?))
    }

    /// The summary of the adopted run.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub async fn report(&mut self, exact: bool) -> Result<JsValue, JsError> {
        to_js(&self.lab.report(exact).await?)
    }

    /// Adds a model file to those on show, for comparison.
    #[wasm_bindgen(js_name = openBeside)]
    pub fn open_beside(&mut self, bytes: &[u8]) -> Result<(), JsError> {
        Ok(self.lab.open_beside(bytes)?)
    }

    /// The file of the model on show, and then of those that it is compared with.
    pub fn save(&self) -> Vec<Uint8Array> {
        self.lab.models().map(|learned| learned.model().to_bytes().as_slice().into()).collect()
    }

    /// Composes a scene, with about `seconds` of work on its slow parts.
    #[wasm_bindgen(unchecked_return_type = "Scene")]
    pub async fn scene(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Staging")] staging: JsValue,
        seconds: f64,
    ) -> Result<JsValue, JsError> {
        let scene = self.lab.scene(&from_js(staging)?, seconds).await?;
        let outline = to_js(&scene);
        self.panels = scene.panels;
        outline
    }

    /// A panel of the latest scene, for a [`crate::Picture`]. It has tens of thousands of points
    /// that only Rust reads, so it travels as bytes.
    pub fn panel(&self, index: usize) -> Option<Vec<u8>> {
        postcard::to_allocvec(self.panels.get(index)?).ok()
    }

    /// H and its field at `points`, without any interpolation.
    #[wasm_bindgen(unchecked_return_type = "Evaluation")]
    pub fn evaluate(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number[][]")] points: JsValue,
        order: &str,
    ) -> Result<JsValue, JsError> {
        let (learned, points) = (self.lab.learned()?, from_js::<Vec<Vec<f64>>>(points)?);
        let dim = learned.dim();
        if let Some(point) = points.iter().find(|point| point.len() != dim) {
            return Err(Error::StateLength { found: point.len(), names: coordinate_names(dim) }.into());
        }
        let states = States::new(dim, points.concat());
        if !states.values().iter().all(|value| value.is_finite()) {
            return Err(JsError::new("a state holds a number that is not finite. Leave it out"));
        }
        let values = learned.hamiltonian(order.parse()?)?.evaluate(&states);
        to_js(&Evaluation { energies: values.energies, fields: values.fields })
    }

    /// One orbit of the model on show.
    #[wasm_bindgen(unchecked_return_type = "Rollout")]
    pub fn rollout(
        &self,
        #[wasm_bindgen(unchecked_param_type = "RolloutRequest")] request: JsValue,
    ) -> Result<JsValue, JsError> {
        let (learned, RolloutRequest { start, duration, dt, order, discrete }) =
            (self.lab.learned()?, from_js(request)?);
        let orbit = if discrete {
            learned.discrete_rollout(&start, duration)
        } else {
            learned.rollout(&start, duration, dt, order)
        }?;
        to_js(&Rollout { times: orbit.times, states: orbit.states, left_region: orbit.left_region })
    }
}
