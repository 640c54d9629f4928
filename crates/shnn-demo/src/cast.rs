//! The Hamiltonians in one scene, with the samples of them that outlive a redraw.

use crate::method::Reading;
use crate::trace::{Course, Trace};
use shnn::figures::{Series, Slice};
use shnn::plot::{Grid, Point};
use shnn::{Region, States};
use web_time::Instant;

/// The points along a side of a grid, for cheap Hamiltonians and for costly ones.
const GRID_SIZES: [usize; 2] = [40, 24];
const ARROWS: usize = 15;

/// Orbits of every member from the same starts.
struct Bundle {
    key: (States, Course),
    traces: Vec<Trace>,
}

#[derive(Default)]
pub(crate) struct Cast {
    /// From the back of a figure to its front.
    pub(crate) members: Vec<Reading>,
    sampled: Option<Slice>,
    grids: Vec<(Series, Grid)>,
    arrows: Option<(Slice, Vec<[Point; 2]>)>,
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
    pub(crate) async fn grids(&mut self, slice: &Slice) -> &[(Series, Grid)] {
        if self.sampled.as_ref() != Some(slice) {
            let size = GRID_SIZES[usize::from(self.members.iter().any(|member| !member.is_cheap))];
            let (grid, states) = slice.empty_grid(size);
            (self.sampled, self.grids) = (Some(slice.clone()), Vec::new());
            for member in &self.members {
                self.grids.push((
                    member.series.clone(),
                    Grid { values: member.evaluate(&states).await.energies, ..grid },
                ));
            }
        }
        &self.grids
    }

    /// The field of the member `index` over `slice`.
    pub(crate) async fn arrows(&mut self, index: usize, slice: &Slice) -> Vec<[Point; 2]> {
        self.arrows.take_if(|(known, _)| known != slice);
        if self.arrows.is_none() {
            let states = slice.arrow_states(ARROWS);
            let fields = self.members[index].evaluate(&states).await.fields;
            self.arrows = Some((slice.clone(), slice.arrows(&states, &fields)));
        }
        self.arrows.iter().flat_map(|(_, arrows)| arrows).copied().collect()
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
