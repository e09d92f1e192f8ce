//! Change detection for crowds.

use bevy::ecs::change_detection::{ContiguousRef, Tick};
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

/// The ticks that are tested at once.
const RUN: usize = 64;

/// What the `Changed` and `Added` filters find. It reads whole columns of ticks, which is several
/// times quicker when little has changed.
#[derive(SystemParam)]
pub(crate) struct Changes<'w, 's, C: Component> {
    columns: Query<'w, 's, (Entity, Ref<'static, C>)>,
    system: SystemChangeTick,
}

impl<C: Component> Changes<'_, '_, C> {
    pub fn changed(&self, each: impl FnMut(Entity, &C)) {
        self.newer(|column| column.changed_ticks_slice(), |one| one.is_changed(), each);
    }

    pub fn added(&self, each: impl FnMut(Entity, &C)) {
        self.newer(|column| column.added_ticks_slice(), |one| one.is_added(), each);
    }

    fn newer(
        &self,
        ticks: impl for<'a> Fn(&ContiguousRef<'a, C>) -> &'a [Tick],
        is_newer: impl Fn(&Ref<C>) -> bool,
        mut each: impl FnMut(Entity, &C),
    ) {
        // No query has columns in a game that disables entities with a sparse-set component.
        let Ok(columns) = self.columns.contiguous_iter() else {
            let newer = self.columns.iter().filter(|(_, one)| is_newer(one));
            return newer.for_each(|(entity, one)| each(entity, &one));
        };
        let now = self.system.this_run().get();
        let since = now.wrapping_sub(self.system.last_run().get());
        for (entities, column) in columns {
            let is_newer = |tick: &Tick| now.wrapping_sub(tick.get()) < since;
            for (run, ticks) in ticks(&column).chunks(RUN).enumerate() {
                // With no early way out, this becomes vector instructions.
                if ticks.iter().fold(false, |any, tick| any | is_newer(tick)) {
                    let newer = (run * RUN..).zip(ticks).filter(|(_, tick)| is_newer(tick));
                    newer.for_each(|(row, _)| each(entities[row], &column[row]));
                }
            }
        }
    }
}
