//! Runs that stand side by side, each with its own column of times.

use super::names::without_run;
use std::ops::Range;

/// What the same column has in every run: its heading without a run's label or any number.
fn stem(heading: &str) -> String {
    without_run(heading).chars().filter(|c| c.is_alphabetic()).collect()
}

/// The groups of columns into which a header repeats itself.
#[derive(Default)]
pub(crate) struct Runs {
    stems: Vec<String>,
    /// Empty unless there are several.
    groups: Vec<Range<usize>>,
}

impl Runs {
    /// A group begins wherever the first heading comes again.
    pub(super) fn new(headings: &[String]) -> Self {
        let stems: Vec<_> = headings.iter().map(|heading| stem(heading)).collect();
        let first = stems.iter().find(|stem| !stem.is_empty());
        let starts: Vec<_> = (0..stems.len()).filter(|&column| Some(&stems[column]) == first).collect();
        let ends = starts.iter().skip(1).copied().chain([stems.len()]);
        let groups: Vec<_> = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();
        if groups.len() > 1 && groups[0].len() > 1 { Self { stems, groups } } else { Self::default() }
    }

    /// Whether there are several runs, and `column` is in the first.
    pub(crate) fn is_in_first(&self, column: usize) -> bool {
        self.groups.first().is_some_and(|first| first.contains(&column))
    }

    /// `columns` and, if they all lie in the first run, their like in each other run that has them.
    pub(crate) fn each(&self, columns: &[usize]) -> Vec<Vec<usize>> {
        if !columns.iter().all(|column| self.is_in_first(*column)) {
            return vec![columns.into()];
        }
        let like = |column: usize, group: Range<usize>| {
            group.filter(move |&other| self.stems[other] == self.stems[column])
        };
        let in_group = |group: &Range<usize>| {
            let twin = |&column: &usize| {
                let earlier = like(column, self.groups[0].start..column).count();
                // Where a run lacks one of several like columns, nothing shows which.
                let count = like(column, self.groups[0].clone()).count();
                like(column, group.clone())
                    .nth(earlier)
                    .filter(|_| like(column, group.clone()).count() == count)
            };
            columns.iter().map(twin).collect()
        };
        self.groups.iter().filter_map(in_group).collect()
    }
}
