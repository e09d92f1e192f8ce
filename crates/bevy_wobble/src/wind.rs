//! Local sources of wind, and reading the wind.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use wobble_runtime::{WindSource, WindSourceId};

use crate::prop::require;
use crate::runtime::Runtime;
use crate::schedule::{StepSystems, Stepping};

pub(crate) fn plugin(app: &mut App) {
    require::<WindSource, Transform>(app);
    app.register_type::<WindSource>().add_systems(Stepping, blow.in_set(StepSystems::Sources));
}

/// Reads the air, as cloth and plants felt it in the last step.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::WindField;
/// fn drift(mut leaves: Query<&mut Transform>, wind: WindField, time: Res<Time>) {
///     for mut leaf in &mut leaves {
///         let air = wind.at(leaf.translation);
///         leaf.translation += air * time.delta_secs();
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct WindField<'w> {
    runtime: Res<'w, Runtime>,
}

impl WindField<'_> {
    /// The velocity at a point of the world, in m/s: the [`Wind`](crate::Wind) with its gusts, and every [`WindSource`].
    pub fn at(&self, point: Vec3) -> Vec3 {
        self.runtime.wind_at(point)
    }
}

fn blow(
    mut runtime: ResMut<Runtime>,
    sources: Query<(Entity, Ref<WindSource>, &GlobalTransform)>,
    mut known: Local<EntityHashMap<WindSourceId>>,
) {
    // A blast that is added again starts again.
    let is_over =
        |entity: Entity| sources.get(entity).ok().is_none_or(|(_, source, _)| source.is_added());
    known
        .extract_if(|&entity, _| is_over(entity))
        .for_each(|(_, id)| runtime.remove_wind_source(id));
    for (entity, source, pose) in &sources {
        let id = *known.entry(entity).or_insert_with(|| runtime.add_wind_source());
        runtime.place_wind_source(id, &pose.affine(), &source);
    }
}
