//! Work spread over the processor's threads. A page has one, and need not download a pool.

use rayon::prelude::*;

const HAS_POOL: bool = cfg!(not(target_arch = "wasm32"));

/// How many parts can be worked on at once.
pub fn count() -> usize {
    if HAS_POOL { rayon::current_num_threads() } else { 1 }
}

/// Does `work` on each of `parts`, and collects the results in order.
pub fn map<T: Send, R: Send, C>(parts: impl Iterator<Item = T>, work: impl Fn(T) -> R + Sync) -> C
where
    C: FromIterator<R> + FromParallelIterator<R>,
{
    let parts: Vec<_> = parts.collect();
    if HAS_POOL && parts.len() > 1 {
        parts.into_par_iter().map(&work).collect()
    } else {
        parts.into_iter().map(work).collect()
    }
}
