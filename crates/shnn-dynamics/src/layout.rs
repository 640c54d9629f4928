use std::ops::Range;

/// Where each coordinate stands in a state: the momenta, then as many positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The degrees of freedom.
    pub dof: usize,
}

impl Layout {
    /// The layout of a state of `dim` numbers.
    pub const fn of(dim: usize) -> Self {
        Self { dof: dim / 2 }
    }

    /// The numbers in one state.
    pub const fn dim(self) -> usize {
        2 * self.dof
    }

    /// Where the momenta stand.
    pub const fn momenta(self) -> Range<usize> {
        0..self.dof
    }

    /// Where the positions stand.
    pub const fn positions(self) -> Range<usize> {
        self.dof..self.dim()
    }

    /// Where entry `index` of q stands.
    pub const fn position(self, index: usize) -> usize {
        self.dof + index
    }

    /// The index into q of `coordinate`, or `None` for a momentum.
    pub const fn index_in_q(self, coordinate: usize) -> Option<usize> {
        coordinate.checked_sub(self.dof)
    }
}
