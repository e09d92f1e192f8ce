//! Deformed surfaces on the CPU, as the vertex shader draws them.

use std::hash::{Hash, Hasher};

use glam::{Affine3A, Mat3, Vec3, Vec4, Vec4Swizzles};

use super::kind::Moment;
use super::{Attribute, PreparedMesh, SurfacePoint, Vertex};

/// One prop's deformers at one moment. The default moves nothing.
#[derive(Default)]
pub struct Deformation {
    pub(super) origin: Vec3,
    pub(super) layers: Vec<(&'static str, Box<dyn Moment>)>,
}

/// A [`Deformation`] with the attributes of one of the prop's meshes.
pub struct MeshDeformation<'a> {
    deformation: &'a Deformation,
    outward: &'a [[f32; 4]],
    /// For each deformer, its mask and what it baked.
    layers: Vec<[&'a [[f32; 4]]; 3]>,
}

impl Deformation {
    /// `attribute` gives a mesh's values, or none if the mesh lacks them.
    pub fn of_mesh<'a>(
        &'a self,
        attribute: impl Fn(Attribute) -> &'a [[f32; 4]],
    ) -> MeshDeformation<'a> {
        let layers =
            self.layers.iter().map(|(name, _)| Attribute::of_deformer(name).map(&attribute));
        MeshDeformation {
            deformation: self,
            outward: attribute(Attribute::Outward),
            layers: layers.collect(),
        }
    }

    /// Each vertex of a mesh that has no skin or morphs, in the world.
    pub fn points(&self, mesh: &PreparedMesh, world_from_mesh: &Affine3A) -> Vec<SurfacePoint> {
        let deformed = self.of_mesh(|wanted| {
            let found = mesh.attributes.iter().find(|(attribute, _)| *attribute == wanted);
            found.map_or(&[], |(_, values)| values.as_slice())
        });
        let vertices = mesh.positions.iter().zip(&mesh.normals).enumerate();
        vertices
            .map(|(index, (&at, &normal))| deformed.vertex(index, world_from_mesh, at, normal))
            .collect()
    }

    /// The linear colour that stands for the light of a glowing core where there is no shader.
    pub fn core_glow(&self) -> Option<Vec3> {
        self.layers.iter().find_map(|(_, moment)| moment.core_glow())
    }
}

/// Copies of a model that hash alike are deformed alike, wherever they stand.
impl Hash for Deformation {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for (_, moment) in &self.layers {
            let mut texels = vec![Vec4::ZERO; moment.texels()];
            moment.pack(&mut texels);
            hasher.write(bytemuck::cast_slice(&texels));
            hasher.write(bytemuck::cast_slice(moment.annex()));
        }
    }
}

impl MeshDeformation<'_> {
    /// A vertex as it is drawn, in the world. `position` and `normal` are in the mesh's space, after
    /// morphs, and `world_from_mesh` includes the vertex's skinning.
    pub fn vertex(
        &self,
        index: usize,
        world_from_mesh: &Affine3A,
        position: Vec3,
        normal: Vec3,
    ) -> SurfacePoint {
        let [_, moved] = self.rest_and_moved(index, world_from_mesh, position, normal);
        SurfacePoint { position: self.deformation.origin + moved.position, ..moved }
    }

    /// The vertex of [`Self::vertex`] before the deformers and after, measured from the prop's origin.
    pub fn rest_and_moved(
        &self,
        index: usize,
        world_from_mesh: &Affine3A,
        position: Vec3,
        normal: Vec3,
    ) -> [SurfacePoint; 2] {
        // The origins cancel first, which keeps precision far from the world's.
        let offset = Vec3::from(world_from_mesh.translation) - self.deformation.origin;
        self.apply(index, world_from_mesh, world_from_mesh.matrix3 * position + offset, normal)
    }

    /// Where the surface carries a thing that stands at `at_rest` in the world, near this vertex.
    pub fn carry(
        &self,
        index: usize,
        world_from_mesh: &Affine3A,
        normal: Vec3,
        at_rest: &Affine3A,
    ) -> Affine3A {
        let origin = self.deformation.origin;
        let [rest, moved] =
            self.apply(index, world_from_mesh, Vec3::from(at_rest.translation) - origin, normal);
        let axes = |point: SurfacePoint| {
            let (normal, along) = (point.normal(), point.du.normalize());
            Mat3::from_cols(along, normal.cross(along), normal)
        };
        let turn = axes(moved) * axes(rest).transpose();
        Affine3A::from_mat3_translation(turn * Mat3::from(at_rest.matrix3), origin + moved.position)
    }

    /// The point at rest and deformed, both measured from the prop's origin.
    fn apply(
        &self,
        index: usize,
        model: &Affine3A,
        position: Vec3,
        normal: Vec3,
    ) -> [SurfacePoint; 2] {
        let slopes = Mat3::from(model.matrix3).inverse().transpose();
        let rest = SurfacePoint::facing(position, (slopes * normal).normalize_or(Vec3::Y));
        let read =
            |values: &[[f32; 4]]| values.get(index).map_or(Vec4::ZERO, |&value| value.into());
        let outward = (slopes * read(self.outward).xyz()).normalize_or_zero();
        let mut point = rest;
        for ((_, moment), attributes) in self.deformation.layers.iter().zip(&self.layers) {
            let [mask, baked @ ..] = attributes.map(read);
            let numbers = baked[0];
            let baked = baked.map(|baked| (model.matrix3 * baked.xyz()).extend(baked.w));
            let vertex = Vertex {
                rest,
                outward,
                mask: mask.w,
                mask_slope: slopes * mask.xyz(),
                baked,
                numbers,
            };
            point = moment.apply(point, &vertex);
        }
        [rest, point]
    }
}
