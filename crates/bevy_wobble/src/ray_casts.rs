//! Lets a game's own physics say what streams land on.

use bevy::ecs::system::{BoxedSystem, RunSystemError};
use bevy::prelude::*;
use wobble_runtime::{RayCast, RayHit};

use crate::runtime::Runtime;

/// Insert this, and streams and drops also land on whatever its system finds, as on an
/// [`Obstacle`](crate::Obstacle). The system should leave out the vessels, whose colliders have no mouths.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::{RayCast, RayCaster, RayHit};
/// fn ground(In(ray): In<RayCast>) -> Option<RayHit> {
///     (ray.direction.y < 0.0).then(|| RayHit::new(ray.origin.y / -ray.direction.y, Vec3::Y))
/// }
/// App::new().insert_resource(RayCaster::new(ground));
/// ```
#[derive(Resource)]
pub struct RayCaster {
    system: BoxedSystem<In<RayCast>, Option<RayHit>>,
    is_initialized: bool,
}

impl RayCaster {
    /// `system` is run for each ray: once or twice a frame for every drop that is loose, and for every puddle.
    pub fn new<M>(system: impl IntoSystem<In<RayCast>, Option<RayHit>, M>) -> Self {
        Self { system: Box::new(IntoSystem::into_system(system)), is_initialized: false }
    }
}

/// Steps the runtime, with the game's ray casts.
pub(crate) fn step(world: &mut World) {
    let seconds = world.resource::<Time>().delta_secs_f64();
    world.try_resource_scope(|world, mut caster: Mut<RayCaster>| {
        if !std::mem::replace(&mut caster.is_initialized, true) {
            caster.system.initialize(world);
        }
        world.resource_scope(|world, mut runtime: Mut<Runtime>| {
            runtime.step_with(seconds, |ray| match caster.system.run_without_applying_deferred(ray, world) {
                Ok(hit) => hit,
                Err(RunSystemError::Skipped(_)) => None,
                Err(error) => {
                    warn_once!("Streams pass through the game's colliders, as the system of its RayCaster cannot run: {error}");
                    None
                }
            });
        });
        caster.system.apply_deferred(world);
    });
}
