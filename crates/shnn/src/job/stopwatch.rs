use futures_lite::future;
use shnn_train::Training;
use std::cell::Cell;
use std::task::Poll;
use web_time::Instant;

/// The time that has been worked. Pauses do not count.
#[derive(Default)]
pub(crate) struct Stopwatch {
    before: Cell<f64>,
    since: Cell<Option<Instant>>,
}

/// The stopwatch runs until this is dropped.
pub(crate) struct Running<'a>(&'a Stopwatch);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.before.set(self.0.seconds());
        self.0.since.set(None);
    }
}

impl Stopwatch {
    pub(crate) fn start(&self) -> Running<'_> {
        self.since.set(Some(Instant::now()));
        Running(self)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.before.get() + self.since.get().map_or(0.0, |since| since.elapsed().as_secs_f64())
    }

    /// Does `work`, or gives `None` at its first pause after `deadline` at which `training` has weights.
    pub(crate) async fn limit<T>(
        &self,
        deadline: Option<f64>,
        training: &Training,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let is_up = || deadline.is_some_and(|deadline| self.seconds() > deadline) && training.has_weights();
        let alarm = future::poll_fn(|_| if is_up() { Poll::Ready(None) } else { Poll::Pending });
        future::or(async { Some(work.await) }, alarm).await
    }
}
