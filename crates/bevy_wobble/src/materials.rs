//! Materials that come from a user's `StandardMaterial`: one for each source and variant, shared by
//! every object, and kept in step with the source.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::Hash;

use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::erased_render_asset::prepare_erased_assets;
use bevy::render::render_asset::prepare_assets;
use bevy::render::render_resource::RenderPipelineDescriptor;
use bevy::render::texture::GpuImage;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::shader::ShaderDefVal;

use crate::schedule::{BindSystems, Binding, StepSystems, Stepping};
use crate::table::{self, TableGrew};

pub(crate) type Extended<E> = ExtendedMaterial<StandardMaterial, E>;

/// A material that takes part of its look from one of the user's.
pub(crate) trait Derived: Material<Data: Eq + Hash + Clone> {
    fn follow(&mut self, source: &StandardMaterial);

    /// Whether the two are the same but for what they take from their sources.
    fn is_like(&self, other: &Self) -> bool;
}

pub(crate) trait Adaptation: MaterialExtension<Data: Eq + Hash + Copy> + PartialEq {
    /// The base that this extension wants, given the user's.
    fn adapt(&mut self, source: StandardMaterial) -> StandardMaterial;
}

impl<E: Adaptation> Derived for Extended<E> {
    fn follow(&mut self, source: &StandardMaterial) {
        self.base = self.extension.adapt(source.clone());
    }

    fn is_like(&self, other: &Self) -> bool {
        self.extension == other.extension
    }
}

#[derive(Resource)]
struct Derivatives<M: Derived>(HashMap<AssetId<StandardMaterial>, Vec<AssetId<M>>>);

pub(crate) fn material_plugin<M: Material<Data: Eq + Hash + Clone>>(app: &mut App) {
    // With no renderer, a material's systems would only cost time.
    match app.get_sub_app(RenderApp) {
        Some(_) => app.add_plugins(MaterialPlugin::<M>::default()),
        None => app.init_asset::<M>(),
    };
}

pub(crate) fn derived_plugin<M: Derived>(app: &mut App) {
    material_plugin::<M>(app);
    app.insert_resource(Derivatives::<M>(HashMap::new()))
        .add_systems(Binding, follow_sources::<M>.in_set(BindSystems::FollowMaterials));
}

/// The material components that [`table_reader_plugin`] has been added for.
#[derive(Resource, Default)]
struct TableReaders(Vec<TypeId>);

/// The name of an entity's material, if it is of a game's own type that was not set up for Wobble.
pub(crate) fn unprepared_material(world: &World, entity: Entity) -> Option<&'static str> {
    let registry = world.get_resource::<AppTypeRegistry>()?.read();
    let readers = &world.get_resource::<TableReaders>()?.0;
    let types = world.inspect_entity(entity).ok()?.filter_map(|component| component.type_id());
    let names = types.filter(|id| !readers.contains(id)).filter_map(|id| registry.get(id));
    (names.map(|known| known.type_info().type_path_table().short_path()))
        .find_map(|name| name.strip_prefix("MeshMaterial3d<")?.strip_suffix('>'))
}

/// Makes a material that reads the table bind the new texture in the frame that it grows.
pub fn table_reader_plugin<M: Material<Data: Eq + Hash + Clone>>(app: &mut App) {
    let mut readers = app.world_mut().get_resource_or_init::<TableReaders>();
    readers.0.push(TypeId::of::<MeshMaterial3d<M>>());
    let rebind = |mut grew: MessageReader<TableGrew>, mut materials: ResMut<Assets<M>>| {
        if grew.read().count() > 0 {
            materials.iter_mut().for_each(drop);
        }
    };
    app.add_systems(Stepping, rebind.in_set(StepSystems::Upload).after(table::grow));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        // Bevy prepares images and materials in no set order; this empty system gives them one.
        let images_first = (|| {})
            .after(prepare_assets::<GpuImage>)
            .before(prepare_erased_assets::<MeshMaterial3d<M>>);
        render_app.add_systems(Render, images_first.in_set(RenderSystems::PrepareAssets));
    }
}

/// The shared material that is `source` with this extension.
pub(crate) fn extend<E: Adaptation>(
    world: &mut World,
    source: &Handle<StandardMaterial>,
    extension: E,
) -> MeshMaterial3d<Extended<E>> {
    derive(world, source, Extended { base: default(), extension })
}

/// The shared material that is like `pattern` and follows `source`.
pub(crate) fn derive<M: Derived>(
    world: &mut World,
    source: &Handle<StandardMaterial>,
    mut pattern: M,
) -> MeshMaterial3d<M> {
    world.resource_scope(|world, mut derivatives: Mut<Derivatives<M>>| {
        let mut materials = world.resource_mut::<Assets<M>>();
        let known = derivatives.0.entry(source.id()).or_default();
        known.retain(|&id| materials.contains(id));
        let same = known
            .iter()
            .find(|&&id| materials.get(id).is_some_and(|material| material.is_like(&pattern)));
        if let Some(shared) = same.and_then(|&id| materials.get_strong_handle(id)) {
            return MeshMaterial3d(shared);
        }
        pattern
            .follow(world.resource::<Assets<StandardMaterial>>().get(source).unwrap_or(&default()));
        let handle = world.resource_mut::<Assets<M>>().add(pattern);
        known.push(handle.id());
        MeshMaterial3d(handle)
    })
}

fn follow_sources<M: Derived>(
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    sources: Res<Assets<StandardMaterial>>,
    mut derivatives: ResMut<Derivatives<M>>,
    mut materials: ResMut<Assets<M>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                for &derived in derivatives.0.get(&id).into_iter().flatten() {
                    if let (Some(source), Some(mut material)) =
                        (sources.get(id), materials.get_mut(derived))
                    {
                        material.follow(source);
                    }
                }
            }
            AssetEvent::Removed { id } => drop(derivatives.0.remove(&id)),
            _ => {}
        }
    }
}

/// Whether nothing shows through a material.
pub(crate) fn is_solid(material: &StandardMaterial) -> bool {
    matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        && material.specular_transmission == 0.0
}

pub(crate) fn moves_texture(material: &StandardMaterial) -> bool {
    material.uv_transform != default()
}

/// Sets a shader definition in both stages, if `condition` holds.
pub(crate) fn define(
    descriptor: &mut RenderPipelineDescriptor,
    definition: impl Into<ShaderDefVal>,
    condition: bool,
) {
    if condition {
        let definition = definition.into();
        descriptor
            .fragment
            .iter_mut()
            .for_each(|fragment| fragment.shader_defs.push(definition.clone()));
        descriptor.vertex.shader_defs.push(definition);
    }
}
