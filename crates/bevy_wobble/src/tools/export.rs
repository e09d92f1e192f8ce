//! What the effects do to each mesh in its own space, for a tool that edits the model's file.

use std::hash::{Hash, Hasher};

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_runtime::deform::Blend;
use wobble_runtime::liquid::ComputedLiquid;

use crate::deform::{DeformedSurfaces, PieceOf};
use crate::holder::HeldBy;
use crate::liquid::GlassColor;
use crate::meshes;
use crate::prop::Appearance;

/// What a mesh entity is drawn as, apart from any liquid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    AsMade,
    Nothing,
    /// With the colour in its texture that is glass, if the rest is labels.
    Glass(Option<Vec3>),
    /// The glow under a shell.
    Core(Vec3),
}

/// The vertices of a mesh in its own space.
#[derive(Clone, Default)]
pub struct Vertices {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// The metres that one of its units is now.
    pub scale: f32,
}

#[derive(SystemParam)]
pub struct Exports<'w, 's> {
    surfaces: DeformedSurfaces<'w, 's>,
    looks: Query<'w, 's, (&'static Appearance, Option<&'static Children>)>,
    labels: Query<'w, 's, &'static GlassColor>,
    pieces: Query<'w, 's, &'static PieceOf>,
    liquids: Query<'w, 's, (&'static ComputedLiquid, Option<&'static HeldBy>)>,
}

impl Exports<'_, '_> {
    pub fn look(&self, entity: Entity) -> Look {
        match self.looks.get(entity) {
            Err(_) => Look::AsMade,
            Ok((Appearance::Hidden | Appearance::Labels | Appearance::Liquid, _)) => Look::Nothing,
            Ok((Appearance::Glass | Appearance::LiquidInGlass, children)) => {
                let mut labels = self.labels.iter_many(children.into_iter().flatten());
                Look::Glass(labels.next().map(|usual| usual.0))
            }
            Ok((Appearance::Core, _)) => {
                let now = self.surfaces.deformation(entity);
                Look::Core(now.and_then(|now| now.core_glow()).unwrap_or_default())
            }
        }
    }

    /// Where each vertex of a deformed mesh lies among those of the user's.
    pub fn sources(&self, entity: Entity) -> Option<&[Blend]> {
        Some(&self.pieces.get(entity).ok()?.levels.sources)
    }

    pub fn triangles(&self, entity: Entity) -> Vec<[u32; 3]> {
        self.surfaces.posed(entity).map(|posed| meshes::triangles(posed.mesh)).unwrap_or_default()
    }

    /// Copies of a mesh that hash alike, and are posed alike, have the same [`Self::vertices`].
    pub fn hash_deformation(&self, entity: Entity, hasher: &mut impl Hasher) {
        self.surfaces.deformation(entity).hash(hasher);
    }

    /// With `posed`, after the mesh's morphs and skin too. Without, those are left to an engine, and
    /// the deformers' work is taken back through the skin, as a morph target's has to be.
    pub fn vertices(&self, entity: Entity, posed: bool) -> Option<Vertices> {
        let (mesh, now) = (self.surfaces.posed(entity)?, self.surfaces.deformation(entity));
        let (now, from_world) = (now.unwrap_or_default(), mesh.model.inverse());
        let deformed = mesh.deformed_by(&now);
        let points = (0..mesh.positions.len()).map(|vertex| {
            let (model, (position, normal)) = (mesh.model_at(vertex), mesh.morphed(vertex));
            let [rest, moved] = deformed.rest_and_moved(vertex, &model, position, normal);
            let shift = model.matrix3.inverse() * (moved.position - rest.position);
            let turned = (model.matrix3.transpose() * moved.normal()).try_normalize();
            // A mesh that is scaled to nothing stays as it was made.
            let (shift, turned) = match turned.filter(|_| shift.is_finite()) {
                Some(turned) => (shift, turned),
                None => (Vec3::ZERO, normal.normalize_or(Vec3::Y)),
            };
            let skin =
                Some(from_world * model).filter(|skin| model != mesh.model && skin.is_finite());
            match (posed, skin) {
                (true, Some(skin)) => (
                    skin.transform_point3(position + shift),
                    (skin.matrix3.inverse().transpose() * turned).normalize_or(turned),
                ),
                (true, None) => (position + shift, turned),
                (false, _) => {
                    let made = mesh.rest(vertex);
                    let normal = made.1.normalize_or_zero() + turned - normal.normalize_or_zero();
                    (made.0 + shift, normal.normalize_or(turned))
                }
            }
        });
        let (positions, normals) = points.unzip();
        let model = if posed { mesh.model } else { mesh.model_at(0) };
        Some(Vertices {
            positions,
            normals,
            scale: wobble_runtime::axis_lengths(&model).max_element(),
        })
    }

    /// A prop's liquid, the entity that it goes with, and the vessel's space as seen from that entity.
    pub fn liquid(&self, prop: Entity) -> Option<(&ComputedLiquid, Entity, Affine3A)> {
        Some(match self.liquids.get(prop).ok()? {
            (liquid, Some(held)) => (liquid, held.holder, held.holder_from_vessel),
            (liquid, None) => (liquid, prop, Affine3A::IDENTITY),
        })
    }
}
