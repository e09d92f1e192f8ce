//! Tells the runtime where the joints and nodes are that cloth and jelly follow.

use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use crate::prop::Prop;
use crate::runtime::Runtime;

pub(super) fn pose(
    mut runtime: ResMut<Runtime>,
    props: Query<(&Prop, &GlobalTransform)>,
    poses: Query<&GlobalTransform>,
    skins: Query<&SkinnedMesh>,
    bindposes: Res<Assets<SkinnedMeshInverseBindposes>>,
) {
    runtime.pose_bones(|tag, bone| {
        let (prop, own) = props.get(Entity::from_bits(tag)).ok()?;
        let mesh = prop.part(bone.part)?;
        let (node, from_mesh) = match bone.joint.map(usize::from).zip(skins.get(mesh).ok()) {
            Some((joint, skin)) => (
                *skin.joints.get(joint)?,
                Affine3A::from_mat4(*bindposes.get(&skin.inverse_bindposes)?.get(joint)?),
            ),
            None => (mesh, Affine3A::IDENTITY),
        };
        // The origins cancel first, which keeps precision far from the world's.
        let (mut pose, mut own) = (poses.get(node).ok()?.affine(), own.affine());
        pose.translation -= std::mem::take(&mut own.translation);
        Some(own.inverse() * pose * from_mesh)
    });
}
