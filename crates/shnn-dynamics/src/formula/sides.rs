//! A region as users write it.

use super::{Expression, Scratch, coordinate_index};
use crate::{Region, coordinate_names};

fn bound(text: &str) -> Option<f64> {
    let expression = Expression::parse(text).ok().filter(|expression| expression.variables().is_empty())?;
    Some(expression.value(|_| f64::NAN, &mut Scratch::default()))
}

impl Region {
    /// This box with the sides that `text` gives: `LO:HI` for all coordinates, one such for each
    /// with commas between them, or any number of `NAME=LO:HI`. An error says what `text` must be.
    pub fn with_sides(mut self, text: &str) -> Result<Self, String> {
        let (dim, names) = (self.dim(), coordinate_names(self.dim()).join(","));
        let (named, unnamed): (Vec<_>, Vec<_>) = text.split(',').partition(|part| part.contains('='));
        if unnamed.len() > 1 && unnamed.len() != dim {
            return Err(format!("one range for all coordinates, or one for each of {names}"));
        }
        let mut sides: Vec<_> = (0..dim).zip(unnamed.into_iter().cycle()).collect();
        for (name, range) in named.iter().filter_map(|part| part.split_once('=')) {
            let index =
                coordinate_index(name, dim).ok_or_else(|| format!("about the coordinates {names}"))?;
            sides.push((index, range));
        }
        for (index, range) in sides {
            let ends = range.split_once(':').and_then(|(low, high)| bound(low).zip(bound(high)));
            (self.lower[index], self.upper[index]) = ends
                .filter(|(low, high)| (1e-100..1e100).contains(&(high - low)))
                .ok_or("LO:HI with LO below HI, such as -2:2 or p=-1:1,q=-pi:pi")?;
        }
        Ok(self)
    }
}
