//! Deformed surfaces on the CPU, as the vertex shader draws them.

use wobble_runtime::World;
use wobble_runtime::deform::{Attribute, PreparedMesh};
use wobble_runtime::glam::{Affine3A, Mat4, Vec3};
use wobble_runtime::portable::Forms;

use super::Prop;
use super::placing::drawn_pose;
use crate::model::Surface;

pub struct Hit {
    pub position: Vec3,
    pub normal: Vec3,
    pub instance: usize,
}

pub fn attribute(mesh: &PreparedMesh, wanted: Attribute) -> &[[f32; 4]] {
    mesh.attributes.iter().find(|own| own.0 == wanted).map_or(&[], |own| &own.1)
}

impl Prop {
    /// Each surface that is deformed, with the mesh that stands for it.
    pub(super) fn deformed(&self) -> impl Iterator<Item = (&Surface, &PreparedMesh)> {
        let forms = self.attached.iter().flat_map(|own| {
            if let Forms::Deformed(forms) = &own.ready.forms { &forms[..] } else { &[] }
        });
        let each = self
            .surfaces
            .iter()
            .zip(forms)
            .filter(|own| own.0.node.is_instance_valid() && own.0.node.is_inside_tree());
        each.filter_map(|(surface, form)| Some((surface, &form.as_ref()?.part.skin)))
    }

    /// What gives the way from a mesh's space to the world, at each vertex.
    pub(super) fn skinning(
        &self,
        surface: &Surface,
        mesh: &PreparedMesh,
        instance: usize,
    ) -> impl Fn(usize) -> Affine3A {
        let model = if surface.multimesh.is_some() {
            self.placing.pose(instance)
        } else {
            drawn_pose(&surface.node.clone().upcast())
        };
        let joints =
            Vec::from_iter(surface.skin.iter().flat_map(|skin| {
                (0..skin.count()).map(|joint| Mat4::from(model * skin.pose(joint)))
            }));
        move |vertex| match mesh.skin.get(vertex) {
            Some(own) => Affine3A::from_mat4(
                own.iter()
                    .filter_map(|&(joint, weight)| Some(*joints.get(joint as usize)? * weight))
                    .sum(),
            ),
            None => model,
        }
    }

    /// Where a segment first meets it.
    pub fn intersect(&self, world: &World, from: Vec3, to: Vec3) -> Option<Hit> {
        let (along, mut nearest, mut hit) = (to - from, 1.0, None);
        for (instance, &id) in self.ids.iter().enumerate() {
            let pose = self.placing.pose(instance);
            for (surface, mesh) in self.deformed() {
                let model = pose * surface.rest;
                let reach = world
                    .cover(id)
                    .and_then(|cover| cover.grow(crate::convert::bounds(surface.aabb), &model))?;
                let middle = model.transform_point3(reach.center());
                let radius = 0.5
                    * reach.extent().length()
                    * wobble_runtime::axis_lengths(&model).max_element();
                if surface.skin.is_none() && (middle - from).reject_from(along).length() > radius {
                    continue;
                }
                let (deformation, model_at) =
                    (world.deformation(id, Some(&pose))?, self.skinning(surface, mesh, instance));
                let deformed = deformation.of_mesh(|wanted| attribute(mesh, wanted));
                let vertices = mesh.positions.iter().zip(&mesh.normals).enumerate();
                let points = Vec::from_iter(vertices.map(|(at, (&position, &normal))| {
                    deformed.vertex(at, &model_at(at), position, normal).position
                }));
                for triangle in mesh.levels.last().into_iter().flat_map(|level| &level.1) {
                    let [a, b, c] = triangle.map(|vertex| points[vertex as usize] - from);
                    let (normal, sides) = (
                        (b - a).cross(c - a),
                        Vec3::new(
                            along.dot(a.cross(b)),
                            along.dot(b.cross(c)),
                            along.dot(c.cross(a)),
                        ),
                    );
                    let share = a.dot(normal) / along.dot(normal);
                    if (sides.min_element() >= 0.0 || sides.max_element() <= 0.0)
                        && (0.0..nearest).contains(&share)
                    {
                        let normal = normal.normalize() * -along.dot(normal).signum();
                        (nearest, hit) =
                            (share, Some(Hit { position: from + along * share, normal, instance }));
                    }
                }
            }
        }
        hit
    }
}
