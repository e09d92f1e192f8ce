//! Work on a shape is done once, off the main thread, and shared by every prop that has the shape.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};

use super::Hitch;

/// The last step of preparing a shape, which turns it into assets on the main thread.
pub(crate) type Upload<S> = Box<dyn FnOnce(&mut World) -> S + Send>;

enum Entry<S> {
    Working(Task<Result<Upload<S>, String>>),
    Done(Result<Arc<S>, String>),
}

#[derive(Resource)]
pub(crate) struct Shapes<S: Send + Sync + 'static> {
    /// Each with whether a prop has asked for it since the last sweep.
    entries: HashMap<String, (Entry<S>, bool)>,
}

impl<S: Send + Sync + 'static> Default for Shapes<S> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<S: Send + Sync + 'static> Shapes<S> {
    /// The shape with this key. If nobody has asked for it yet, `start` gives the work that makes it.
    pub(super) fn get<W>(
        &mut self,
        world: &mut World,
        key: &str,
        start: impl FnOnce(&World) -> Result<W, Hitch>,
    ) -> Result<Arc<S>, Hitch>
    where
        W: FnOnce() -> Result<Upload<S>, String> + Send + 'static,
    {
        let Some((entry, wanted)) = self.entries.get_mut(key) else {
            let work = start(world)?;
            let task = AsyncComputeTaskPool::get_or_init(default).spawn(async move { work() });
            self.entries.insert(key.to_owned(), (Entry::Working(task), true));
            return Err(Hitch::Loading);
        };
        *wanted = true;
        if let Entry::Working(task) = entry
            && let Some(result) = check_ready(task)
        {
            *entry = Entry::Done(result.map(|upload| Arc::new(upload(world))));
        }
        match entry {
            Entry::Working(_) => Err(Hitch::Loading),
            Entry::Done(result) => result.clone().map_err(Hitch::Problem),
        }
    }

    /// Forgets the shapes that no prop holds or waits for.
    pub(super) fn sweep(&mut self) {
        self.entries.retain(|_, (entry, wanted)| {
            std::mem::take(wanted)
                || matches!(entry, Entry::Done(Ok(shape)) if Arc::strong_count(shape) > 1)
        });
    }
}
