//! What Wobble draws, as ordinary meshes and materials.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::prop::Appearance;
use crate::{ComputedLiquid, DeformedMesh, DeformedSurfaces, SourceMaterial, meshes};

const GLASS_OPACITY: f32 = 0.25;

/// A mesh entity as it is drawn now, in terms that need no custom shader.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// In the world. Its triangles are the same from frame to frame.
    pub mesh: DeformedMesh,
    /// The first and the second UV of each vertex; empty where the mesh has none.
    pub uvs: [Vec<Vec2>; 2],
    /// The linear colour of each vertex, or empty.
    pub colors: Vec<Vec4>,
    /// The nearest plain material.
    pub material: StandardMaterial,
}

/// Takes [`Snapshot`]s, as an exporter needs.
#[derive(SystemParam)]
pub struct Snapshots<'w, 's> {
    surfaces: DeformedSurfaces<'w, 's>,
    entities: Query<
        'w,
        's,
        (
            &'static Mesh3d,
            Option<&'static Appearance>,
            AnyOf<(&'static MeshMaterial3d<StandardMaterial>, &'static SourceMaterial, Entity)>,
        ),
    >,
    parents: Query<'w, 's, &'static ChildOf>,
    liquids: Query<'w, 's, &'static ComputedLiquid>,
    meshes: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<StandardMaterial>>,
}

impl Snapshots<'_, '_> {
    /// What a mesh entity draws: one of the game's, or one that an effect has added under it, such
    /// as a glowing core. It may draw nothing, or both glass and liquid.
    pub fn of(&self, entity: Entity) -> Vec<Snapshot> {
        let appearance = self.entities.get(entity).ok().and_then(|(_, appearance, _)| appearance);
        let drawn = match appearance {
            Some(Appearance::Hidden | Appearance::Labels) => [None, None],
            Some(Appearance::Liquid) => [self.liquid(entity), None],
            Some(Appearance::LiquidInGlass) => [self.own(entity, as_glass), self.liquid(entity)],
            Some(Appearance::Glass) => [self.own(entity, as_glass), None],
            Some(Appearance::Core) => [self.core(entity), None],
            None => [self.own(entity, |source| source), None],
        };
        drawn.into_iter().flatten().collect()
    }

    fn liquid(&self, entity: Entity) -> Option<Snapshot> {
        let lineage = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let (mesh, material) = self.liquids.iter_many(lineage).next()?.stand_in();
        Some(Snapshot { mesh, uvs: default(), colors: Vec::new(), material })
    }

    fn core(&self, entity: Entity) -> Option<Snapshot> {
        let mut ancestors = self.parents.iter_ancestors(entity);
        let now = ancestors.find_map(|prop| self.surfaces.deformations.of(prop, &default()))?;
        let emissive = LinearRgba::from_vec3(now.pulse?.glow() * 0.6);
        let material = StandardMaterial { base_color: Color::BLACK, emissive, ..default() };
        let mesh = self.surfaces.mesh(entity)?;
        Some(Snapshot { mesh, uvs: default(), colors: Vec::new(), material })
    }

    fn own(
        &self,
        entity: Entity,
        look: fn(StandardMaterial) -> StandardMaterial,
    ) -> Option<Snapshot> {
        let (mesh, _, (plain, source, _)) = self.entities.get(entity).ok()?;
        let handle = plain.map(|plain| &plain.0).or(source.map(|source| &source.0));
        let source = handle.and_then(|handle| self.materials.get(handle));
        let mesh = self.meshes.get(mesh).filter(|mesh| mesh.try_attributes().is_ok())?;
        let uvs = [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1]
            .map(|uv| meshes::vectors(mesh, uv).iter().map(|uv| uv.xy()).collect());
        Some(Snapshot {
            mesh: self.surfaces.mesh(entity)?,
            uvs,
            colors: meshes::vectors(mesh, Mesh::ATTRIBUTE_COLOR),
            material: look(source.cloned().unwrap_or_default()),
        })
    }
}

fn as_glass(source: StandardMaterial) -> StandardMaterial {
    StandardMaterial {
        base_color: source.base_color.with_alpha(GLASS_OPACITY),
        base_color_texture: source.base_color_texture,
        perceptual_roughness: 0.08,
        alpha_mode: AlphaMode::Blend,
        ..default()
    }
}
