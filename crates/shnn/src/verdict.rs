use crate::{Basis, Cause, Prediction, Warning};
use serde::{Deserialize, Serialize};
use std::fmt;

/// How well a model predicts data that selected nothing, and why not better. It displays as one sentence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// How far its orbits stray.
    pub prediction: Prediction,
    /// The weightiest first. Empty if the model can be trusted.
    pub causes: Vec<Cause>,
}

impl Verdict {
    /// A warning for each cause.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let warning = |(index, why): (usize, &Cause)| Warning::Model {
            is_poor: index == 0 && self.prediction.is_poor(),
            why: why.clone(),
        };
        self.causes.iter().enumerate().map(warning)
    }
}

/// To two digits, however small.
fn percent(share: f64) -> String {
    match 100.0 * share {
        percent @ 1e-4.. => format!("{percent:.*}%", (1.0 - percent.log10().floor()).max(0.0) as usize),
        percent => format!("{percent:.1e}%"),
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Prediction { mean, worst_tenth, span, basis, field, .. } = self.prediction;
        let (by, against) = match basis {
            Basis::Truth => ("by", "against the true motion"),
            Basis::Forecasts => ("by", "against held-out motion"),
            Basis::Pairs => ("by about", "judging by single held-out steps"),
            Basis::Halves => ("by about", "judging by fits to each half of the noisy data"),
        };
        let (mean, worst_tenth) = (percent(mean), percent(worst_tenth));
        let span: f64 = format!("{span:.1e}").parse().unwrap_or(span);
        write!(
            out,
            "orbits are off {by} {mean} within four periods (t = {span}), and {worst_tenth} in the worst tenth, {against}"
        )?;
        match field.filter(|field| field.is_poor()) {
            Some(field) => {
                write!(out, "; the field is off by {} in a tenth of the region", percent(field.worst_tenth))
            }
            None => Ok(()),
        }
    }
}
