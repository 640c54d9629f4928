//! The Hamiltonians in one scene, with the samples of them that outlive a redraw.

use crate::method::Reading;
use crate::trace::{Course, Trace};
use shnn::figures::{Series, Slice};
use shnn::plot::Grid;
use shnn::{Region, States};
use web_time::Instant;

/// The points along a side of a grid, for cheap Hamiltonians and for costly ones.
const GRID_SIZES: [usize; 2] = [40, 24];

/// Orbits of every member from the same starts.
struct Bundle {
    key: (States, Course),
    traces: Vec<Trace>,
}

#[derive(Default)]
pub(crate) struct Cast {
    /// From the back of a figure to its front.
    pub(crate) members: Vec<Reading>,
    grids: Option<(Slice, Vec<(Series, Grid)>)>,
    /// The latest few: a scene can have both a mechanism's orbits and a section's.
    bundles: Vec<Bundle>,
}

impl Cast {
    /// Keeps the samples if the members are the same.
    pub(crate) fn set(&mut self, members: Vec<Reading>) {
        if !members.iter().map(|member| &member.series).eq(self.members.iter().map(|member| &member.series)) {
            *self = Self { members, ..Self::default() };
        }
    }

    /// H of each member over `slice`.
    pub(crate) fn grids(&mut self, slice: &Slice) -> &[(Series, Grid)] {
        self.grids.take_if(|(known, _)| known != slice);
        let size = GRID_SIZES[usize::from(self.members.iter().any(|member| !member.is_cheap))];
        let sample = |member: &Reading| (member.series.clone(), slice.energies(&*member.hamiltonian, size));
        &self.grids.get_or_insert_with(|| (slice.clone(), self.members.iter().map(sample).collect())).1
    }

    /// The orbits of each member, as far as they come by `deadline`. Each call takes them further.
    pub(crate) fn traces(
        &mut self,
        starts: States,
        course: Course,
        region: Option<&Region>,
        deadline: Instant,
    ) -> &[Trace] {
        let key = (starts, course);
        let index = self.bundles.iter().position(|bundle| bundle.key == key).unwrap_or_else(|| {
            self.bundles.retain(|bundle| bundle.key.1.rows != course.rows);
            let traces =
                self.members.iter().map(|member| Trace::new(member.clone(), &key.0, course)).collect();
            self.bundles.push(Bundle { key, traces });
            self.bundles.len() - 1
        });
        let traces = &mut self.bundles[index].traces;
        loop {
            traces.iter_mut().filter(|trace| !trace.is_done()).for_each(|trace| trace.extend(region));
            if Instant::now() > deadline || traces.iter().all(Trace::is_done) {
                return traces;
            }
        }
    }
}
