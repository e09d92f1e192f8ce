//! Hands each change of a settings component to the runtime.

use bevy::prelude::*;
use bevy::reflect::{ReflectRef, Reflectable};
use wobble_runtime::Effect;

use super::Prop;
use crate::changes::Changes;
use crate::runtime::{Link, Runtime};
use crate::schedule::{BindSystems, Binding};
use crate::warnings::Warnings;

/// Gives the systems of the settings an order, as they all write to the runtime.
#[derive(SystemSet, Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Turn(u32);

/// For settings that make their entity a prop.
pub(crate) fn effect_plugin<C: Effect + Component + Reflectable>(app: &mut App) {
    require::<C, Prop>(app);
    settings_plugin::<C>(app);
}

/// As `#[require]`, but only in this app. A glTF's loader builds a world of its own, and cannot copy
/// Wobble's private components out of it.
pub(crate) fn require<C: Component, R: Component + Default>(app: &mut App) {
    // Bevy refuses this once an entity has the component.
    if app.try_register_required_components::<C, R>().is_err() {
        let world = app.world_mut();
        let earlier: Vec<Entity> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
        earlier
            .into_iter()
            .for_each(|entity| _ = world.entity_mut(entity).insert_if_new(R::default()));
        app.add_observer(|added: On<Add, C>, mut commands: Commands| {
            commands.entity(added.entity).try_insert_if_new(R::default());
        });
    }
}

pub(crate) fn settings_plugin<C: Effect + Component + Reflectable>(app: &mut App) {
    let last = *app.world_mut().get_resource_or_init::<Turn>();
    let turn = Turn(last.0 + 1);
    app.insert_resource(turn)
        .register_type::<C>()
        .add_systems(Binding, read::<C>.in_set(turn).after(last).in_set(BindSystems::ReadSettings));
}

fn read<C: Effect + Component + Reflectable>(
    settings: Changes<C>,
    mut removed: RemovedComponents<C>,
    props: Query<(&Link, Option<&Name>, Has<C>)>,
    mut runtime: ResMut<Runtime>,
    mut warnings: ResMut<Warnings>,
) {
    // Neither call can fail: a link's prop exists, and its deformers are registered.
    for (link, ..) in props.iter_many(removed.read()).filter(|(.., is_back)| !is_back) {
        let _ = runtime.unset::<C>(**link);
    }
    settings.changed(|entity, settings| {
        let Ok((link, name, _)) = props.get(entity) else {
            return;
        };
        let _ = runtime.set(**link, settings);
        if let Some(field) = non_finite_field(settings) {
            let problem =
                format!("{}::{field} is not finite, so its default is used", C::short_type_path());
            warnings.say(entity, name, &problem);
        }
        runtime
            .warning(settings)
            .into_iter()
            .for_each(|problem| warnings.say(entity, name, &problem));
    });
}

/// The first field of a struct that holds a number that is not finite, at any depth.
fn non_finite_field(settings: &dyn PartialReflect) -> Option<&str> {
    let fields = settings.reflect_ref().as_struct().ok()?;
    let broken =
        (0..fields.field_len()).find(|&index| fields.field_at(index).is_some_and(is_broken))?;
    fields.name_at(broken)
}

fn is_broken(value: &dyn PartialReflect) -> bool {
    match value.reflect_ref() {
        ReflectRef::Struct(_) => non_finite_field(value).is_some(),
        ReflectRef::Enum(variant) => variant.iter_fields().any(|field| is_broken(field.value())),
        ReflectRef::List(items) => items.iter().any(is_broken),
        _ => value.try_downcast_ref::<f32>().is_some_and(|number| !number.is_finite()),
    }
}
