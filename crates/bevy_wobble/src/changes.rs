//! Change detection for crowds.

use bevy::ecs::change_detection::{ContiguousRef, Tick};
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

/// What the `Changed` and `Added` filters find. It reads whole columns of ticks, which is several
/// times quicker when little has changed. `C` must be stored in tables.
#[derive(SystemParam)]
pub(crate) struct Changes<'w, 's, C: Component> {
    columns: Query<'w, 's, (Entity, Ref<'static, C>)>,
    system: SystemChangeTick,
}

impl<C: Component> Changes<'_, '_, C> {
    pub fn changed(&self, each: impl FnMut(Entity, &C)) {
        self.newer(|column| column.changed_ticks_slice(), each);
    }

    pub fn added(&self, each: impl FnMut(Entity, &C)) {
        self.newer(|column| column.added_ticks_slice(), each);
    }

    fn newer(
        &self,
        ticks: impl for<'a> Fn(&ContiguousRef<'a, C>) -> &'a [Tick],
        mut each: impl FnMut(Entity, &C),
    ) {
        let now = self.system.this_run().get();
        let since = now.wrapping_sub(self.system.last_run().get());
        for (entities, column) in self.columns.contiguous_iter().into_iter().flatten() {
            let (ticks, mut row) = (ticks(&column), 0);
            while row < ticks.len() {
                if now.wrapping_sub(ticks[row].get()) < since {
                    each(entities[row], &column[row]);
                }
                row += 1;
            }
        }
    }
}
