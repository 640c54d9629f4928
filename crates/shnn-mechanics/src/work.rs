//! Many small tasks, shared among threads, with pauses between.

use shnn_dynamics::{pace, threads};

/// Does `work` on each of `parts`, which should take a few milliseconds each, and hands the results to
/// `take` in order. Only a few results are held at once.
pub(crate) async fn for_each<T: Send, R: Send>(
    parts: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R),
) {
    let mut parts = parts.into_iter().peekable();
    while parts.peek().is_some() {
        let results: Vec<R> = threads::map(parts.by_ref().take(2 * threads::count()), &work);
        results.into_iter().for_each(&mut take);
        pace::pause().await;
    }
}

/// The result of `work` for each of `parts`.
pub(crate) async fn map<T: Send, R: Send>(
    parts: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::new();
    for_each(parts, work, |result| results.push(result)).await;
    results
}

/// At most `count` of `items`, evenly spaced.
pub(crate) fn thinned<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let (count, len) = (count.min(items.len()) as u64, items.len() as u64);
    (0..count).map(|index| items[((2 * index + 1) * len / (2 * count)) as usize].clone()).collect()
}
