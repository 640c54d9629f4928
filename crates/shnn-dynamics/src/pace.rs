//! Long work that can be watched and cancelled.
//!
//! Such work is an `async fn` that awaits [`pause`] every few tens of milliseconds. Whoever polls it
//! can then report progress, do something else, or drop it.

use std::time::Duration;

/// Work aims to pause about this often, which is below what a reader of a page notices.
pub const SLICE: Duration = Duration::from_millis(20);

/// Hands control back to whoever polls the work.
pub async fn pause() {
    futures_lite::future::yield_now().await;
}

/// Does the work to its end.
pub fn finish<T>(work: impl Future<Output = T>) -> T {
    pollster::block_on(work)
}
