//! What a solver tells whoever polls it, who may look between any two of its pauses.

use serde::{Deserialize, Serialize};
use shnn_dynamics::pace;
use shnn_model::{Losses, Weights};
use std::cell::RefCell;
use std::rc::Rc;

/// When the history is longer than this, every other entry goes.
const LONGEST_HISTORY: usize = 1000;

/// The pairs whose orbits a fit through the exact flow could not follow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostPairs {
    /// How many blew up or left the region.
    pub count: usize,
    /// How many were followed.
    pub of: usize,
}

/// The best weights of a solver so far, in the user's units.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    /// Made when they are asked for, since most are replaced before anyone does.
    pub(crate) weights: Rc<dyn Fn() -> Weights>,
    pub(crate) losses: Losses,
    pub(crate) lost: LostPairs,
}

#[derive(Clone, Default)]
pub(crate) struct Entries {
    pub(crate) best: Option<Checkpoint>,
    pub(crate) latest: Option<Losses>,
    pub(crate) fraction: Option<f64>,
    /// Whether there are epochs that have not been reported.
    pub(crate) is_unread: bool,
    /// The epochs that were done on a device that failed.
    pub(crate) epochs_before: usize,
    history: Vec<Losses>,
    /// How often the history has been halved.
    halvings: u32,
    lost: LostPairs,
}

impl Entries {
    fn counted(&self, losses: Losses) -> Losses {
        Losses { epoch: self.epochs_before + losses.epoch, ..losses }
    }

    fn record(&mut self, losses: Losses) {
        self.latest = Some(losses);
        if losses.epoch.trailing_zeros() >= self.halvings {
            self.history.push(losses);
        }
        if self.history.len() > LONGEST_HISTORY {
            self.halvings += 1;
            self.history.retain(|losses| losses.epoch.trailing_zeros() >= self.halvings);
        }
    }

    /// The losses along the way, up to the latest.
    pub(crate) fn history(&self) -> Vec<Losses> {
        let last = self.latest.filter(|latest| self.history.last() != Some(latest));
        self.history.iter().copied().chain(last).collect()
    }
}

/// One solver's progress and best weights. These are in main memory, so they outlive a GPU.
#[derive(Default)]
pub struct Log(pub(crate) RefCell<Entries>);

impl Log {
    /// Reports epochs that have ended, and the share of the work that is done.
    pub(crate) async fn epochs(&self, epochs: &[Losses], fraction: Option<f64>) {
        {
            let entries = &mut *self.0.borrow_mut();
            epochs.iter().for_each(|losses| entries.record(entries.counted(*losses)));
            (entries.fraction, entries.is_unread) = (fraction, true);
        }
        pace::pause().await;
    }

    pub(crate) fn keep(&self, weights: Weights, losses: Losses) {
        self.keep_lazily(Rc::new(move || weights.clone()), losses);
    }

    pub(crate) fn keep_lazily(&self, weights: Rc<dyn Fn() -> Weights>, losses: Losses) {
        let entries = &mut *self.0.borrow_mut();
        entries.best = Some(Checkpoint { weights, losses: entries.counted(losses), lost: entries.lost });
    }

    pub(crate) fn lose_pairs(&self, count: usize, of: usize) {
        self.0.borrow_mut().lost = LostPairs { count, of };
    }
}
