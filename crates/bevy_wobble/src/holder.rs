//! The part or joint that a prop's liquid goes with, when a clip moves that away from the prop.

use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use smallvec::SmallVec;
use wobble_runtime::portable::main_joint;

use crate::meshes;
use crate::prop::Part;

/// On a vessel whose walls are not its own mesh, or are skinned.
#[derive(Component, Clone, Copy)]
#[relationship(relationship_target = Holds)]
pub(crate) struct HeldBy {
    #[relationship]
    pub holder: Entity,
    pub holder_from_vessel: Affine3A,
}

#[derive(Component)]
#[relationship_target(relationship = HeldBy)]
pub(crate) struct Holds(SmallVec<[Entity; 1]>);

/// On a helper in a vessel's space whose place no `Transform` under its parent can give.
#[derive(Component)]
pub(crate) struct PlacedBy(pub HeldBy);

impl HeldBy {
    pub fn part(world: &World, part: &Part) -> Self {
        let joint = || {
            let skin = world.get::<SkinnedMesh>(part.entity)?;
            let mesh = world.resource::<Assets<Mesh>>().get(&part.mesh)?;
            let weights = meshes::skin(mesh.try_attributes().ok().and(Some(mesh))?);
            let joint = main_joint(&weights, skin.joints.len())?;
            let bindposes = world.resource::<Assets<SkinnedMeshInverseBindposes>>();
            let bindpose = bindposes.get(&skin.inverse_bindposes)?.get(joint)?;
            Some((skin.joints[joint], Affine3A::from_mat4(*bindpose)))
        };
        let (holder, from_mesh) = joint().unwrap_or((part.entity, Affine3A::IDENTITY));
        Self { holder, holder_from_vessel: from_mesh * part.prop_from_mesh.inverse() }
    }

    /// Where the vessel is, unless that is still at the prop, whose own pose has less rounding.
    pub fn moved_from(&self, prop: &Affine3A, holder: &GlobalTransform) -> Option<Affine3A> {
        let pose = holder.affine() * self.holder_from_vessel;
        let size = prop.matrix3.x_axis.length() + prop.matrix3.y_axis.length();
        let slack = 1e-5 * size + 1e-6 * prop.translation.abs().max_element();
        let stays = pose.matrix3.abs_diff_eq(prop.matrix3, 1e-5 * size)
            && pose.translation.abs_diff_eq(prop.translation, slack);
        (!stays).then_some(pose)
    }
}

pub(crate) fn place_helpers(
    mut helpers: Query<(&PlacedBy, &mut GlobalTransform)>,
    holders: Query<&GlobalTransform, Without<PlacedBy>>,
) {
    for (PlacedBy(held), mut pose) in &mut helpers {
        if let Ok(holder) = holders.get(held.holder) {
            pose.set_if_neq((holder.affine() * held.holder_from_vessel).into());
        }
    }
}
