use crate::{Cause, Setting, Solver};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What a user should know before trusting a model. It displays in words that suit any shell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Warning {
    /// `is_poor` is false for a fault that the test by prediction cannot see.
    Model {
        is_poor: bool,
        why: Cause,
    },
    UnusedSetting {
        setting: Setting,
        solver: Solver,
    },
    StayedOnCpu,
    DeviceLost {
        fault: String,
    },
}

impl Warning {
    /// The setting that its remedy changes, for a shell to point to in its own way.
    pub fn concerns(&self) -> Option<Setting> {
        Some(match self {
            Self::Model { why, .. } => match why {
                Cause::LongStep { is_exact: false, .. } | Cause::PlainHnn => Setting::Scheme,
                Cause::LongStep { .. } | Cause::Aliasing { .. } | Cause::Noise { is_short_step: true } => {
                    Setting::H
                }
                Cause::SmallNetwork => Setting::Width,
                Cause::LittleTraining => Setting::TimeLimit,
                Cause::Angle { .. } => Setting::Angles,
                Cause::AngleUnit { .. } => Setting::Q,
                Cause::NegativeMass { .. } | Cause::NotCanonical | Cause::CoarseRows => Setting::P,
                _ => return None,
            },
            Self::UnusedSetting { setting, .. } => *setting,
            Self::StayedOnCpu => Setting::Solver,
            Self::DeviceLost { .. } => return None,
        })
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Model { is_poor: true, why } => write!(out, "the fit is poor: {why}"),
            Self::Model { why, .. } => why.fmt(out),
            Self::UnusedSetting { setting, solver } => {
                write!(
                    out,
                    "the {solver} solver has no use for {}, so that setting was not used",
                    setting.words()
                )
            }
            Self::StayedOnCpu => {
                out.write_str("this solver works in f64, so it ran on the CPU. lm and adamw run on a GPU")
            }
            Self::DeviceLost { fault } => {
                write!(out, "{fault}. Training went on on the CPU, from the best weights so far")
            }
        }
    }
}
