//! Stepping props side by side, on whatever threads the host has.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Calls the function once on each of the host's threads, and returns when all the calls have.
pub type Threads = fn(&(dyn Fn() + Sync));

/// The standard library's threads. Where there are none, as in a browser, it makes one call.
pub(crate) fn scoped(work: &(dyn Fn() + Sync)) {
    let count = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        // If a thread cannot be started, the others take its share.
        (1..count).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
}

/// One batch is not worth waking threads for.
pub(crate) fn for_each_batch<B>(
    threads: Threads,
    batches: impl ExactSizeIterator<Item = B> + Send,
    each: impl Fn(B) + Sync,
) {
    if batches.len() < 2 {
        return batches.for_each(each);
    }
    let batches = Mutex::new(batches);
    let work = || std::iter::from_fn(|| lock(&batches).next()).for_each(&each);
    threads(&work);
    // Finishes what a host that never called it has left.
    work();
}

/// Nothing here is left half changed by a panic, so a poisoned lock is as good as any.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A list that every thread of a step may add to.
pub(crate) struct SharedList<T>(Mutex<Vec<T>>);

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> SharedList<T> {
    pub fn push(&self, item: T) {
        lock(&self.0).push(item);
    }

    pub fn items(&mut self) -> &mut Vec<T> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
