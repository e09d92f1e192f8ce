//! The surfaces under a node.

use std::collections::HashMap;

use godot::classes::mesh::PrimitiveType;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{
    ArrayMesh, GeometryInstance3D, Material, Mesh, MeshInstance3D, MultiMesh, MultiMeshInstance3D,
    Skeleton3D,
};
use godot::prelude::*;
use wobble_runtime::glam::Affine3A;
use wobble_runtime::{Part, axis_lengths};

use super::Arrays;
use crate::convert::pose;

/// One surface of a mesh in the scene, which is one of the runtime's parts.
#[derive(Clone, PartialEq)]
pub struct Surface {
    pub node: Gd<GeometryInstance3D>,
    pub multimesh: Option<Gd<MultiMesh>>,
    pub mesh: Gd<Mesh>,
    pub index: i32,
    /// It changes with most edits of the mesh.
    pub aabb: Aabb,
    pub material: Option<Gd<Material>>,
    /// From its mesh to the prop, as it was when it was first seen, so that animation does not change the shape.
    pub rest: Affine3A,
    pub skin: Option<Skin>,
}

#[derive(Clone)]
pub struct Skin {
    skeleton: Gd<Skeleton3D>,
    skin: Gd<godot::classes::Skin>,
}

/// A skeleton that has been freed can still be compared.
impl PartialEq for Skin {
    fn eq(&self, other: &Self) -> bool {
        self.skeleton.instance_id_unchecked() == other.skeleton.instance_id_unchecked()
            && self.skin == other.skin
    }
}

impl Skin {
    fn of(node: &Gd<MeshInstance3D>) -> Option<Self> {
        let skin =
            node.get_skin_reference()?.get_skin().filter(|skin| skin.get_bind_count() > 0)?;
        Some(Self { skin, skeleton: node.try_get_node_as(&node.get_skeleton_path())? })
    }

    pub fn count(&self) -> u16 {
        self.skin.get_bind_count() as u16
    }

    fn bone(&self, joint: u16) -> Option<i32> {
        (joint < self.count() && self.skeleton.is_instance_valid()).then_some(())?;
        let name = self.skin.get_bind_name(joint.into());
        let bone = if name.is_empty() {
            self.skin.get_bind_bone(joint.into())
        } else {
            self.skeleton.find_bone(&GString::from(&name))
        };
        (0..self.skeleton.get_bone_count()).contains(&bone).then_some(bone)
    }

    /// From the mesh's space to its node's, through a joint as that is now.
    pub fn pose(&self, joint: u16) -> Affine3A {
        let through = |bone| {
            pose(self.skeleton.get_bone_global_pose(bone) * self.skin.get_bind_pose(joint.into()))
        };
        self.bone(joint).map(through).unwrap_or_default()
    }

    /// The same, at rest.
    pub fn rest(&self) -> Affine3A {
        self.bone(0)
            .map(|bone| pose(self.skeleton.get_bone_global_rest(bone) * self.skin.get_bind_pose(0)))
            .unwrap_or_default()
    }
}

impl Surface {
    pub fn arrays(&self) -> Arrays {
        let is_other = self.mesh.clone().try_cast::<ArrayMesh>().is_ok_and(|own| {
            own.surface_get_primitive_type(self.index) != PrimitiveType::TRIANGLES
        });
        if is_other { Arrays::default() } else { Arrays(self.mesh.surface_get_arrays(self.index)) }
    }

    /// Every name that a `part` may choose it by.
    pub fn names(&self, root: &Gd<Node3D>) -> Vec<String> {
        let lineage = std::iter::successors(Some(self.node.clone().upcast::<Node>()), |own| {
            own.get_parent().filter(|_| own.instance_id() != root.instance_id())
        });
        let of_surface =
            self.mesh.clone().try_cast::<ArrayMesh>().map(|mesh| mesh.surface_get_name(self.index));
        let own = [
            Some(self.mesh.get_name()),
            of_surface.ok(),
            self.material.as_ref().map(|own| own.get_name()),
        ];
        let mut names = Vec::from_iter(
            lineage
                .map(|node| node.get_name().to_string())
                .chain(own.into_iter().flatten().map(String::from)),
        );
        // Godot makes Blender's `Glass.001` into `Glass_001`.
        let dotted = |name: &String| {
            name.rsplit_once('_')
                .filter(|own| own.1.parse::<u32>().is_ok())
                .map(|(stem, number)| format!("{stem}.{number}"))
        };
        names.extend(Vec::from_iter(names.iter().filter_map(dotted)));
        names.retain(|name| !name.is_empty() && !name.starts_with('@'));
        names
    }

    pub fn part(&self, root: &Gd<Node3D>) -> Part {
        let mut part = self.arrays().part();
        (part.names, part.prop_from_mesh) = (self.names(root), self.rest);
        match &self.skin {
            Some(skin) => {
                let name = |joint| {
                    skin.bone(joint)
                        .map(|bone| skin.skeleton.get_bone_name(bone).to_string())
                        .unwrap_or_default()
                };
                part.joint_names = (0..skin.count()).map(name).collect();
            }
            None => part.skin.clear(),
        }
        part
    }

    /// What its shape depends on.
    pub fn signature(&self) -> String {
        let rest = self.rest.to_cols_array().map(|number| (number * 1e5).round() as i64);
        format!(
            "{} {} {} {rest:?} {}",
            self.mesh.instance_id(),
            self.index,
            self.aabb,
            self.skin.is_some()
        )
    }

    /// The transform of each instance that is drawn, as twelve numbers by rows among the rest, and how far apart they are.
    pub fn instances(&self) -> Option<(PackedFloat32Array, usize, usize)> {
        let multimesh = self.multimesh.as_ref()?;
        let (room, shown) =
            (multimesh.get_instance_count(), multimesh.get_visible_instance_count());
        if room > 0 {
            // This makes Godot keep a copy, so that the buffer is not read back from the GPU in each frame.
            multimesh.get_instance_transform(0);
        }
        let stride = 12
            + 4 * (usize::from(multimesh.is_using_colors())
                + usize::from(multimesh.is_using_custom_data()));
        Some((
            multimesh.get_buffer(),
            stride,
            if shown < 0 { room } else { shown.min(room) } as usize,
        ))
    }
}

/// From a node's space to that of an ancestor. It holds even while that is scaled to nothing.
pub fn relative_pose(root: &Gd<Node3D>, node: &Gd<Node3D>) -> Affine3A {
    let lineage = std::iter::successors(Some(node.clone()), |own| own.get_parent_node_3d());
    lineage
        .take_while(|own| own != root)
        .fold(Affine3A::IDENTITY, |below, own| pose(own.get_transform()) * below)
}

/// It leaves out what lies under a node that `is_apart`.
pub fn mesh_nodes(
    root: &Gd<Node>,
    is_apart: &impl Fn(InstanceId) -> bool,
    found: &mut Vec<Gd<GeometryInstance3D>>,
) {
    found.extend(root.clone().try_cast().ok());
    for child in root.get_children().iter_shared().filter(|child| !is_apart(child.instance_id())) {
        mesh_nodes(&child, is_apart, found);
    }
}

/// `rests` remembers where each node was first seen.
pub fn surfaces_of(
    root: &Gd<Node3D>,
    nodes: &[Gd<GeometryInstance3D>],
    rests: &mut HashMap<InstanceId, Affine3A>,
) -> Vec<Surface> {
    let mut surfaces = Vec::new();
    for node in nodes {
        let single = node.clone().try_cast::<MeshInstance3D>().ok();
        let multimesh =
            node.clone().try_cast::<MultiMeshInstance3D>().ok().and_then(|own| own.get_multimesh());
        let multimesh =
            multimesh.filter(|own| own.get_transform_format() == TransformFormat::TRANSFORM_3D);
        let Some(mesh) = single
            .as_ref()
            .and_then(|own| own.get_mesh())
            .or_else(|| multimesh.as_ref()?.get_mesh())
        else {
            continue;
        };
        let skin = single.as_ref().and_then(Skin::of);
        let place = || {
            relative_pose(root, &node.clone().upcast())
                * skin.as_ref().map(Skin::rest).unwrap_or_default()
        };
        // The props of a multimesh are its instances.
        let rest = if multimesh.is_some() {
            Affine3A::IDENTITY
        } else {
            // One that was scaled to nothing then has yet to show its shape.
            let known =
                rests.get(&node.instance_id()).filter(|own| axis_lengths(own).min_element() > 1e-4);
            let rest = known.copied().unwrap_or_else(place);
            rests.insert(node.instance_id(), rest);
            rest
        };
        surfaces.extend((0..mesh.get_surface_count()).map(|index| Surface {
            material: match &single {
                Some(own) => own.get_active_material(index),
                None => node.get_material_override().or_else(|| mesh.surface_get_material(index)),
            },
            node: node.clone(),
            multimesh: multimesh.clone(),
            aabb: mesh.get_aabb(),
            mesh: mesh.clone(),
            skin: skin.clone(),
            index,
            rest,
        }));
    }
    surfaces
}
