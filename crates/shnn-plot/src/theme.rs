//! Colours and dashes. The hues are Okabe and Ito's, which colour-blind readers can tell apart,
//! and each method also has a line style of its own.

use serde::{Deserialize, Serialize};

/// Red, green and blue.
pub type Colour = (u8, u8, u8);

/// What a series shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The true system.
    Truth,
    /// The plain HNN.
    ForwardEuler,
    /// Symplectic Euler's modified Hamiltonian.
    SymplecticEuler,
    /// Its correction.
    SymplecticEulerCorrected,
    /// The midpoint rule's modified Hamiltonian.
    Midpoint,
    /// Its correction.
    MidpointCorrected,
    /// A network for the field, with no Hamiltonian.
    Unstructured,
    /// Fields, data and reference slopes.
    Guide,
}

/// The colours and the font of a figure.
#[derive(Debug, Clone, PartialEq)]
pub struct Theme {
    /// Behind everything.
    pub background: Colour,
    /// Titles, labels and the true system.
    pub ink: Colour,
    /// Tick labels and guides.
    pub muted: Colour,
    /// Grid lines and frames.
    pub rule: Colour,
    /// A CSS font family.
    pub font: String,
    /// Colours that replace the usual ones of some roles.
    pub methods: Vec<(Role, Colour)>,
}

impl Theme {
    /// Dark on white.
    pub fn light() -> Self {
        let font = "Inter, system-ui, sans-serif".into();
        Self {
            background: (255, 255, 255),
            ink: (28, 32, 38),
            muted: (98, 106, 117),
            rule: (225, 228, 233),
            font,
            methods: Vec::new(),
        }
    }

    /// Light on dark.
    pub fn dark() -> Self {
        Self {
            background: (22, 25, 30),
            ink: (232, 235, 239),
            muted: (155, 163, 175),
            rule: (52, 58, 67),
            ..Self::light()
        }
    }

    /// The colour of a role.
    pub fn colour(&self, role: Role) -> Colour {
        if let Some((_, chosen)) = self.methods.iter().find(|(method, _)| *method == role) {
            return *chosen;
        }
        let is_dark = self.background.1 < 128;
        match role {
            Role::Truth => self.ink,
            Role::Guide => self.muted,
            Role::Unstructured => (140, 105, 225),
            Role::ForwardEuler => (213, 94, 0),
            Role::SymplecticEuler => (230, 159, 0),
            Role::SymplecticEulerCorrected if is_dark => (86, 180, 233),
            Role::SymplecticEulerCorrected => (0, 114, 178),
            Role::Midpoint => (204, 121, 167),
            Role::MidpointCorrected => (0, 158, 115),
        }
    }
}

impl Role {
    /// The lengths of its dashes and gaps in pixels. Empty for a solid line.
    pub fn dashes(self) -> &'static [f64] {
        match self {
            Self::Truth | Self::MidpointCorrected | Self::Guide => &[],
            Self::ForwardEuler => &[2.0, 3.5],
            Self::SymplecticEuler => &[9.0, 3.5, 2.0, 3.5],
            Self::SymplecticEulerCorrected => &[12.0, 4.0],
            Self::Midpoint => &[5.5, 4.0],
            Self::Unstructured => &[16.0, 2.5, 2.5, 2.5, 2.5, 2.5],
        }
    }
}
