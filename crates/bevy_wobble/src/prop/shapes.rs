//! Work on a shape is done once, off the main thread, and shared by every prop that has the shape.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};

/// Why a prop cannot have its effect now.
#[derive(Clone)]
pub(crate) enum BindError {
    /// It will be tried again next frame.
    Loading,
    /// It will be tried again when something changes. The text gives the cause and the fix.
    Failed(String),
}

impl From<wobble_runtime::Error> for BindError {
    fn from(error: wobble_runtime::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The last step of preparing a shape, which turns it into assets on the main thread.
pub(crate) type Upload<S> = Box<dyn FnOnce(&mut World) -> S + Send>;

enum Entry<S> {
    Working(Task<Result<Upload<S>, BindError>>),
    Done(Result<Arc<S>, BindError>),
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
    pub fn get<W>(
        &mut self,
        world: &mut World,
        key: &str,
        start: impl FnOnce(&World) -> Result<W, BindError>,
    ) -> Result<Arc<S>, BindError>
    where
        W: FnOnce() -> Result<Upload<S>, BindError> + Send + 'static,
    {
        let Some((entry, wanted)) = self.entries.get_mut(key) else {
            let work = start(world)?;
            let task = AsyncComputeTaskPool::get_or_init(default).spawn(async move { work() });
            self.entries.insert(key.to_owned(), (Entry::Working(task), true));
            return Err(BindError::Loading);
        };
        *wanted = true;
        if let Entry::Working(task) = entry
            && let Some(result) = check_ready(task)
        {
            *entry = Entry::Done(result.map(|upload| Arc::new(upload(world))));
        }
        match entry {
            Entry::Working(_) => Err(BindError::Loading),
            Entry::Done(result) => result.clone(),
        }
    }

    /// Forgets the shapes that no prop holds or waits for.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, (entry, wanted)| {
            std::mem::take(wanted)
                || matches!(entry, Entry::Done(Ok(shape)) if Arc::strong_count(shape) > 1)
        });
    }
}
