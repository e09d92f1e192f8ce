//! The joints and nodes that move a prop's parts, for deformers that follow or avoid them.

use std::cell::{OnceCell, RefCell};

use glam::{Affine3A, Vec3};
use wobble_core::internal::mesh::{Blend, TriMesh, area_vector};
use wobble_core::internal::rays::Collider;

use super::refined::mix_joints;
use crate::part::Part;

/// What moves some of a part: one of its joints, or else its own node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Bone {
    /// Its place among the parts that the shape was prepared from.
    pub part: usize,
    /// Its place among that part's joints.
    pub joint: Option<u16>,
}

/// Bones, by their places in a shape's list, and how much each counts.
pub(crate) type Weights = [(u16, f32); 4];

/// Lists the bones that a shape's deformers ask for.
pub(crate) struct Skeleton<'a> {
    parts: &'a [Part],
    used: RefCell<Vec<Bone>>,
    /// All the triangles, and for each its part and its corners there.
    surface: OnceCell<(Collider, Vec<(usize, [u32; 3])>)>,
}

impl<'a> Skeleton<'a> {
    pub fn new(parts: &'a [Part]) -> Self {
        Self { parts, used: RefCell::default(), surface: OnceCell::new() }
    }

    pub fn has_joints(&self) -> bool {
        self.parts.iter().any(|part| !part.skin.is_empty())
    }

    pub fn joint_named(&self, name: &str) -> Option<Bone> {
        self.parts.iter().enumerate().find_map(|(part, own)| {
            let joint = own.joint_names.iter().position(|own| own == name)?;
            Some(Bone { part, joint: Some(joint as u16) })
        })
    }

    /// Parts whose joints have the same names share a skeleton.
    pub fn bone(&self, part: usize, joint: Option<u16>) -> Bone {
        let names = &self.parts[part].joint_names;
        let is_named = joint.is_some() && names.iter().any(|name| !name.is_empty());
        let twin = self.parts.iter().position(|other| is_named && other.joint_names == *names);
        Bone { part: twin.unwrap_or(part), joint }
    }

    /// Its place in the shape's list.
    pub fn index(&self, bone: Bone) -> u16 {
        let mut used = self.used.borrow_mut();
        used.iter().position(|known| *known == bone).unwrap_or_else(|| {
            used.push(bone);
            used.len() - 1
        }) as u16
    }

    /// Those that move the surface nearest to a point, the heaviest first.
    pub fn bones_at(&self, point: Vec3) -> [(Bone, f32); 4] {
        let (rays, faces) = self.surface.get_or_init(|| {
            let meshes = || self.parts.iter().map(Part::mesh).enumerate();
            let moved = meshes().map(|(part, mesh)| TriMesh {
                positions: self.parts[part].geometry().positions,
                ..mesh
            });
            let faces = meshes()
                .flat_map(|(part, mesh)| mesh.triangles.into_iter().map(move |face| (part, face)));
            (Collider::new(&TriMesh::joined(moved)), faces.collect())
        });
        let found =
            rays.nearest(point, f32::MAX).map(|(face, at)| (faces[face], rays.face(face), at));
        let Some(((part, vertices), [a, b, c], at)) =
            found.filter(|it| !self.parts[it.0.0].skin.is_empty())
        else {
            return [1.0, 0.0, 0.0, 0.0]
                .map(|weight| (self.bone(found.map_or(0, |it| it.0.0), None), weight));
        };
        let areas = Vec3::from(
            [[at, b, c], [a, at, c], [a, b, at]].map(|face| area_vector(face).length() + 1e-30),
        );
        let joints = mix_joints(
            &self.parts[part].skin,
            &Blend { vertices, weights: areas / areas.element_sum() },
        );
        joints.map(|(joint, weight)| {
            (self.bone(part, Some(if weight > 0.0 { joint } else { joints[0].0 })), weight)
        })
    }

    /// Each bone that was asked for, with the way from the prop's space to its mesh's at rest.
    pub fn list(&self) -> Vec<(Bone, Affine3A)> {
        self.used
            .borrow()
            .iter()
            .map(|&bone| (bone, self.parts[bone.part].prop_from_mesh.inverse()))
            .collect()
    }
}
