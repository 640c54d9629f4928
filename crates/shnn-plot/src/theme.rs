//! Colours and dashes. Five hues are Okabe and Ito's, which colour-blind readers can tell apart,
//! and each hue also has dashes of its own.

use serde::{Deserialize, Serialize};

/// Red, green and blue.
pub type Colour = (u8, u8, u8);

/// How a series is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the hues name themselves")]
pub enum Style {
    /// A broad, pale track, which a line on top of it does not hide.
    Reference,
    /// Muted, for what only helps to read the rest.
    Guide,
    Vermilion,
    Orange,
    Blue,
    Pink,
    Green,
    Violet,
    /// Yellow on a dark background.
    Indigo,
}

/// The colours and the font of a figure.
#[derive(Debug, Clone, PartialEq)]
pub struct Theme {
    /// Behind everything.
    pub background: Colour,
    /// Titles, labels and the reference.
    pub ink: Colour,
    /// Tick labels and guides.
    pub muted: Colour,
    /// Grid lines and frames.
    pub rule: Colour,
    /// A CSS font family.
    pub font: String,
    /// Colours that replace the usual ones of some styles.
    pub overrides: Vec<(Style, Colour)>,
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
            overrides: Vec::new(),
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

    /// The colour of a style.
    pub fn colour(&self, style: Style) -> Colour {
        if let Some((_, chosen)) = self.overrides.iter().find(|(overridden, _)| *overridden == style) {
            return *chosen;
        }
        let is_dark = self.background.1 < 128;
        match style {
            Style::Reference => self.ink,
            Style::Guide => self.muted,
            Style::Violet => (140, 105, 225),
            Style::Vermilion => (213, 94, 0),
            Style::Orange => (230, 159, 0),
            Style::Blue if is_dark => (86, 180, 233),
            Style::Blue => (0, 114, 178),
            Style::Pink => (204, 121, 167),
            Style::Green => (0, 158, 115),
            Style::Indigo if is_dark => (240, 228, 66),
            Style::Indigo => (74, 20, 140),
        }
    }
}

impl Style {
    /// The lengths of its dashes and gaps in pixels. Empty for a solid line.
    pub fn dashes(self) -> &'static [f64] {
        match self {
            Self::Reference | Self::Green | Self::Guide => &[],
            Self::Vermilion => &[2.0, 3.5],
            Self::Orange => &[9.0, 3.5, 2.0, 3.5],
            Self::Blue => &[12.0, 4.0],
            Self::Pink => &[5.5, 4.0],
            Self::Indigo => &[22.0, 3.0],
            Self::Violet => &[16.0, 2.5, 2.5, 2.5, 2.5, 2.5],
        }
    }
}
