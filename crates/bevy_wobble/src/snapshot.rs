//! What Wobble draws, as ordinary meshes and materials.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::deform::Deforming;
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
    props: Query<'w, 's, AnyOf<(&'static ComputedLiquid, &'static Deforming)>>,
    meshes: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<StandardMaterial>>,
}

impl Snapshots<'_, '_> {
    /// Works for the game's mesh entities, and for those that effects add under them, such as a
    /// liquid or a glowing core. `None` for one that draws nothing of its own.
    pub fn of(&self, entity: Entity) -> Option<Snapshot> {
        let (mesh, appearance, (plain, source, _)) = self.entities.get(entity).ok()?;
        let handle = plain.map(|plain| &plain.0).or(source.map(|source| &source.0));
        let source =
            handle.and_then(|handle| self.materials.get(handle)).cloned().unwrap_or_default();
        let prop = || {
            self.parents.iter_ancestors(entity).find_map(|ancestor| self.props.get(ancestor).ok())
        };
        let bare =
            |(mesh, material)| Snapshot { mesh, uvs: default(), colors: Vec::new(), material };
        let material = match appearance {
            Some(Appearance::Hidden | Appearance::Labels) => return None,
            Some(Appearance::Liquid) => return Some(bare(prop()?.0?.stand_in())),
            Some(Appearance::Core) => {
                let emissive = LinearRgba::from_vec3(prop()?.1?.now.pulse.as_ref()?.glow() * 0.6);
                return Some(bare((
                    self.surfaces.mesh(entity)?,
                    StandardMaterial { base_color: Color::BLACK, emissive, ..default() },
                )));
            }
            Some(Appearance::Glass) => StandardMaterial {
                base_color: source.base_color.with_alpha(GLASS_OPACITY),
                base_color_texture: source.base_color_texture,
                perceptual_roughness: 0.08,
                alpha_mode: AlphaMode::Blend,
                ..default()
            },
            None => source,
        };
        let mesh = self.meshes.get(mesh).filter(|mesh| mesh.try_attributes().is_ok())?;
        let uvs = [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1]
            .map(|uv| meshes::vectors(mesh, uv).iter().map(|uv| uv.xy()).collect());
        Some(Snapshot {
            mesh: self.surfaces.mesh(entity)?,
            uvs,
            colors: meshes::vectors(mesh, Mesh::ATTRIBUTE_COLOR),
            material,
        })
    }
}
