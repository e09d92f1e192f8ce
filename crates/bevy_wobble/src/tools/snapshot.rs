//! What Wobble draws, as ordinary meshes and materials.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use wobble_runtime::liquid::{ComputedLiquid, PlainLook};

use crate::deform::{DeformedMesh, DeformedSurfaces};
use crate::meshes;
use crate::prop::{Appearance, SourceMaterial};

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
    /// Whether it is the liquid, and not the entity's own mesh.
    pub is_liquid: bool,
    /// Whether a mirror has left its triangles clockwise as seen from outside.
    pub is_mirrored: bool,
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
            &'static GlobalTransform,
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
        let appearance =
            self.entities.get(entity).ok().and_then(|(_, _, appearance, _)| appearance);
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
        let liquid = self.liquids.iter_many(lineage).next()?;
        let (mesh, look) = (liquid.still(liquid.pose()), liquid.plain_look());
        let mesh = DeformedMesh {
            positions: mesh.positions,
            normals: mesh.normals,
            triangles: mesh.triangles,
        };
        Some(Snapshot {
            mesh,
            uvs: default(),
            colors: Vec::new(),
            material: plain(look),
            is_liquid: true,
            is_mirrored: false,
        })
    }

    fn core(&self, entity: Entity) -> Option<Snapshot> {
        let emissive = LinearRgba::from_vec3(self.surfaces.deformation(entity)?.core_glow()?);
        let material = StandardMaterial { base_color: Color::BLACK, emissive, ..default() };
        Some(Snapshot {
            uvs: default(),
            colors: Vec::new(),
            material,
            ..self.own(entity, |source| source)?
        })
    }

    fn own(
        &self,
        entity: Entity,
        look: fn(StandardMaterial) -> StandardMaterial,
    ) -> Option<Snapshot> {
        let (mesh, pose, _, (plain, source, _)) = self.entities.get(entity).ok()?;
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
            is_liquid: false,
            is_mirrored: pose.affine().matrix3.determinant() < 0.0,
        })
    }
}

fn plain(look: PlainLook) -> StandardMaterial {
    StandardMaterial {
        base_color: LinearRgba::from_vec3(look.color).with_alpha(look.alpha).into(),
        emissive: LinearRgba::from_vec3(look.glow),
        perceptual_roughness: look.roughness,
        alpha_mode: if look.blends { AlphaMode::Blend } else { AlphaMode::Opaque },
        ..default()
    }
}

fn as_glass(source: StandardMaterial) -> StandardMaterial {
    let look = PlainLook::glass(source.base_color.to_linear().to_vec3());
    StandardMaterial { base_color_texture: source.base_color_texture, ..plain(look) }
}
