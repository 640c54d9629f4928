use serde::{Deserialize, Serialize};
use std::fmt;

/// Why a model cannot be trusted. It displays as the cause and its remedy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Cause {
    /// `is_exact` says whether the fit already went through the exact flow.
    LongStep {
        h: f64,
        is_exact: bool,
    },
    Aliasing {
        h: f64,
    },
    CoarseRows,
    /// `is_short_step` says whether pairs further apart would help.
    Noise {
        is_short_step: bool,
    },
    FewData {
        pairs: usize,
    },
    ThinOrbits,
    SmallNetwork,
    LittleTraining,
    Angle {
        position: String,
    },
    AngleUnit {
        position: String,
    },
    NegativeMass {
        position: String,
    },
    TrialsDiffer,
    /// `rate` is the share of the energy that is lost in a unit of time.
    Friction {
        rate: f64,
    },
    Drive,
    NotCanonical,
    PlainHnn,
    Sensitive,
    Unknown,
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::LongStep { h, is_exact: false } => write!(
                out,
                "the step h = {} is too long for the correction's series. Use the exact scheme, or a smaller h",
                *h as f32
            ),
            Self::LongStep { h, is_exact: true } => {
                write!(out, "the step h = {} is too long: the motion changes too much within it. Use a smaller h", *h as f32)
            }
            Self::Aliasing { h } => write!(
                out,
                "the step h = {} is near or past half a period, so the motion is aliased: several Hamiltonians fit \
                 the same pairs. Use a smaller h",
                *h as f32
            ),
            Self::CoarseRows => out.write_str(
                "the rows are too far apart to give velocities, so the model's momenta are wrong. Record at least fifteen \
                 rows to a period, or give the momenta",
            ),
            Self::Noise { is_short_step: true } => {
                out.write_str("noise in the data limits the fit. A larger h helps, and so do more data")
            }
            Self::Noise { is_short_step: false } => {
                out.write_str("noise in the data limits the fit. More data help, or less noisy ones")
            }
            Self::FewData { pairs } => {
                write!(out, "there are too few data: {pairs} pairs do not fix the motion between them. Give more")
            }
            Self::ThinOrbits => out.write_str(
                "the data are too few: they lie on a few thin orbits, and the fit ripples between those. Record more \
                 amplitudes, or let one die down",
            ),
            Self::SmallNetwork => out.write_str(
                "the network is too small for the detail of this H. Make it wider or deeper, or narrow the region",
            ),
            Self::LittleTraining => {
                out.write_str("training ended too soon: the fit was still improving. Give it more time or epochs")
            }
            Self::Angle { position } => write!(
                out,
                "{position} runs on or jumps, as an angle does, and was not taken for one. Name it among the angles"
            ),
            Self::AngleUnit { position } => write!(
                out,
                "the angle {position} moves as no angle in radians would, so its unit is likely another. Convert it to radians"
            ),
            Self::NegativeMass { position } => write!(
                out,
                "{position} moves against its momentum, which is a negative mass. Check whether the columns of p and q \
                 are swapped, or one has the wrong sign. Snapshots over half a period apart look the same"
            ),
            Self::TrialsDiffer => out.write_str(
                "the trials differ: they move differently through the same states, so they are not one system. \
                 Train on each alone",
            ),
            Self::Friction { rate } => write!(
                out,
                "the motion steadily loses energy, {}% of it in each unit of time, as friction would cause. \
                 No Hamiltonian does that, so the model is the motion without it. The view misfit shows it",
                format!("{:.1e}", 100.0 * rate).parse::<f64>().unwrap_or(*rate)
            ),
            Self::Drive => out.write_str(
                "the motion gains energy at times, so something acts on it that the states do not hold: a drive, or \
                 a coordinate that was not recorded. Record it free of the drive, or with every coordinate",
            ),
            Self::NotCanonical => out.write_str(
                "part of the motion is one that no Hamiltonian explains, and it is not noise. Velocities that are not \
                 canonical momenta cause that. Give the momenta. The view misfit shows where",
            ),
            Self::PlainHnn => out.write_str("no Hamiltonian fits forward Euler. Use midpoint, or a smaller h"),
            Self::Sensitive => out.write_str(
                "the field is close, but the motion is chaotic or passes near an unstable point, so small errors grow. \
                 Trust shorter rollouts, or train for longer",
            ),
            Self::Unknown => out.write_str("the cause is unknown. The view misfit shows what the model leaves unexplained"),
        }
    }
}
