//! Holding, pressing and pulling a jelly, from code or by the pointer.

use bevy::picking::backend::ray::{RayId, RayMap};
use bevy::picking::pointer::{PointerId, PointerPress};
use bevy::prelude::*;
use wobble_runtime::deformers::{Grip, Jelly};

use crate::runtime::{Link, Runtime};

/// On a jelly that the pointer went down on, until it lets go.
#[derive(Component)]
pub(super) struct Pressed {
    pub ray: RayId,
    /// In the jelly's space.
    pub spot: Vec3,
    pub seconds: f32,
}

pub(super) fn hold(
    mut runtime: ResMut<Runtime>,
    mut released: RemovedComponents<Grip>,
    mut unpressed: RemovedComponents<Pressed>,
    links: Query<&Link>,
    grips: Query<(&Link, &Grip), With<Jelly>>,
) {
    // A prop that has no jelly, or has none yet, has nothing to hold.
    links
        .iter_many(released.read().chain(unpressed.read()))
        .for_each(|link| _ = runtime.grip(**link, None));
    grips.iter().for_each(|(link, grip)| _ = runtime.grip(**link, Some(grip)));
}

pub(super) fn follow_pointer(
    mut runtime: ResMut<Runtime>,
    mut jellies: Query<(Entity, &Link, &mut Pressed, &GlobalTransform), Without<Grip>>,
    pointers: Query<(&PointerId, &PointerPress)>,
    (rays, time): (Option<Res<RayMap>>, Res<Time>),
    mut commands: Commands,
) {
    for (entity, link, mut pressed, pose) in &mut jellies {
        let is_down = pointers
            .iter()
            .any(|(id, press)| *id == pressed.ray.pointer && press.is_primary_pressed());
        let Some(ray) =
            rays.as_ref().and_then(|rays| rays.map.get(&pressed.ray)).filter(|_| is_down)
        else {
            commands.entity(entity).try_remove::<Pressed>();
            continue;
        };
        pressed.seconds += time.delta_secs();
        let grip = Grip::by_pointer(
            pose.transform_point(pressed.spot),
            ray.origin,
            *ray.direction,
            pressed.seconds,
        );
        let _ = runtime.grip(**link, grip.as_ref());
    }
}
