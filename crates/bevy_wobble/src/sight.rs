//! Whether any camera or light sees a prop. One that none does has no record written for it.

use bevy::prelude::*;

use crate::changes::Changes;
use crate::runtime::{Link, Runtime};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, look);
}

/// On a mesh entity that reads a prop's record.
#[derive(Component)]
pub(crate) struct Shows {
    prop: Entity,
    counted: bool,
}

impl Shows {
    pub fn prop(prop: Entity) -> Self {
        Self { prop, counted: false }
    }

    pub fn is_of(&self, prop: Entity) -> bool {
        self.prop == prop
    }
}

/// How many of a prop's meshes were drawn in the last frame.
#[derive(Component, Default)]
pub(crate) struct InSight(u32);

fn look(
    visibilities: Changes<ViewVisibility>,
    mut meshes: ParamSet<(Changes<Shows>, Query<(&mut Shows, &ViewVisibility)>)>,
    mut props: Query<(&Link, &mut InSight)>,
    mut runtime: ResMut<Runtime>,
    mut changed: Local<Vec<Entity>>,
) {
    visibilities.changed(|entity, _| changed.push(entity));
    meshes.p0().added(|entity, _| changed.push(entity));
    let mut meshes = meshes.p1();
    for entity in changed.drain(..) {
        if let Ok((mut shows, visibility)) = meshes.get_mut(entity)
            && std::mem::replace(&mut shows.counted, visibility.get()) != visibility.get()
            && let Ok((link, mut in_sight)) = props.get_mut(shows.prop)
        {
            in_sight.0 = in_sight.0.saturating_add_signed(if shows.counted { 1 } else { -1 });
            runtime.set_seen(**link, in_sight.0 > 0);
        }
    }
}
