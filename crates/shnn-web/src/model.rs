//! Reading the model on show.

use crate::Lab;
use crate::values::{Thrown, from_js, to_js};
use serde::{Deserialize, Serialize};
use shnn::dynamics::coordinate_names;
use shnn::{Error, Hamiltonian, Order, States};
use shnn_demo::LabError;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

/// H and its field at some states.
#[derive(Serialize, Tsify)]
pub struct Evaluation {
    energies: Vec<f64>,
    #[tsify(type = "number[][]")]
    fields: States,
    /// The indices of the states that lie outside the region where the model had data.
    outside: Vec<usize>,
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

fn states(points: JsValue, dim: usize) -> Result<States, Thrown> {
    let points: Vec<Vec<f64>> = from_js(points).map_err(|_| {
        let example = coordinate_names(dim).join(", ");
        LabError::input(format!(
            "the points must be a list of states, each a list of numbers, as in [[{example}]]"
        ))
    })?;
    if let Some(point) = points.iter().find(|point| point.len() != dim) {
        return Err(Error::StateLength { found: point.len(), names: coordinate_names(dim) }.into());
    }
    if !points.iter().flatten().all(|value| value.is_finite()) {
        return Err(LabError::input("a state holds a number that is not finite. Leave it out").into());
    }
    Ok(States::new(dim, points.concat()))
}

#[wasm_bindgen]
impl Lab {
    /// H and its field at `points`.
    #[wasm_bindgen(unchecked_return_type = "Evaluation")]
    pub fn evaluate(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number[][]")] points: JsValue,
        order: &str,
    ) -> Result<JsValue, Thrown> {
        let learned = self.lab.learned()?;
        let (states, region) = (states(points, learned.dim())?, &learned.model().details.region);
        let values = learned.hamiltonian(order.parse().map_err(Error::from)?)?.evaluate(&states);
        let is_outside =
            |row: &usize| region.as_ref().is_some_and(|region| !region.contains(states.row(*row)));
        let outside = (0..states.len()).filter(is_outside).collect();
        to_js(&Evaluation { energies: values.energies, fields: values.fields, outside })
    }

    /// One orbit of the model on show.
    #[wasm_bindgen(unchecked_return_type = "Rollout")]
    pub fn rollout(
        &self,
        #[wasm_bindgen(unchecked_param_type = "RolloutRequest")] request: JsValue,
    ) -> Result<JsValue, Thrown> {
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
