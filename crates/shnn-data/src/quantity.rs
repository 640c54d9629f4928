use crate::table::{name_key, unit, without_run};
use std::fmt;

/// What a column of numbers is called, and its unit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Quantity {
    /// Without the unit.
    pub name: String,
    /// As it was written.
    pub unit: Option<String>,
    /// The number or the formula by which its column was chosen.
    pub(crate) choice: String,
}

impl Quantity {
    /// From a heading such as `theta`, `theta (deg)`, `x [m]` or `t / s`.
    pub fn new(heading: &str) -> Self {
        let name = without_run(heading).split(['(', '[', '/']).next().unwrap_or(heading).trim();
        Self { name: name.into(), unit: unit(heading), choice: heading.into() }
    }

    /// A column that the user chose by `choice`. A formula, or a column without a heading, is called so.
    pub(crate) fn chosen(choice: &str, heading: &str) -> Self {
        match heading {
            "" => Self { name: choice.into(), unit: None, choice: choice.into() },
            _ => Self { choice: choice.into(), ..Self::new(heading) },
        }
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        let key = name_key(name);
        !key.is_empty() && [&self.choice, &self.name].iter().any(|known| name_key(known) == key)
    }

    /// Whether its unit, or that unit's numerator, is degrees. `None` unless it is that or radians.
    pub(crate) fn is_in_degrees(&self) -> Option<bool> {
        // A heading may end in its unit, as `theta_deg` does. A formula has brackets, and no unit.
        let text = self.unit.as_ref().or(Some(&self.name).filter(|name| !name.contains(['(', '*', '/'])))?;
        let text = text.to_lowercase();
        let has = |units: &[&str]| text.split(|c: char| !c.is_alphabetic()).any(|word| units.contains(&word));
        let is_degrees = text.contains(['°', 'º']) || has(&["deg", "degree", "degrees"]);
        (is_degrees || has(&["rad", "radian", "radians"])).then_some(is_degrees)
    }

    /// Whether both state a unit, and shnn cannot convert the one to the other.
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        let are_angular = self.is_in_degrees().is_some() && other.is_in_degrees().is_some();
        let units = self.unit.as_ref().zip(other.unit.as_ref());
        !are_angular && units.is_some_and(|(ours, theirs)| ours.to_lowercase() != theirs.to_lowercase())
    }

    /// The same quantity, once its degrees have been converted.
    pub(crate) fn in_radians(&self) -> Self {
        let per = self.unit.as_ref().and_then(|unit| Some(&unit[unit.find('/')?..]));
        Self { unit: Some(format!("rad{}", per.unwrap_or_default())), ..self.clone() }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.unit {
            Some(unit) => write!(out, "{} ({unit})", self.name),
            None => out.write_str(&self.name),
        }
    }
}
