//! Splits a prop's coarse triangles. All of its meshes are welded together for this, so that none
//! tears from the next.

use glam::{Vec3, Vec4};
use wobble_core::internal::mesh::{
    Blend, Remesh, TriMesh, Weld, creased_normals, directions, refine_by_stages,
};

use super::detail::COARSER;
use crate::part::Part;

/// One part, refined.
pub struct RefinedPart<'a> {
    pub(super) part: &'a Part,
    /// In the prop's space, wound as the mesh is.
    pub(crate) geometry: TriMesh,
    /// The same before it was refined.
    pub(crate) coarse: TriMesh,
    /// From `coarse` to `geometry`.
    pub(crate) remesh: Remesh,
    /// For each vertex, in the prop's space.
    pub(crate) outward: Vec<Vec3>,
    /// For each vertex, in the mesh's space.
    pub(super) normals: Vec<Vec3>,
    /// Where each vertex lies among the part's own.
    pub(super) sources: Vec<Blend>,
    /// The triangles of each coarser level.
    pub(super) stages: [Vec<[u32; 3]>; COARSER.len()],
}

/// A [`RefinedPart`] that a deformer has cut apart.
pub struct Cracked {
    pub(crate) remesh: Remesh,
    /// For each new vertex, in place of the deformer's first baked value.
    pub(crate) baked: Vec<Vec4>,
}

/// A part's triangles with a normal at each vertex. If it had none, it is split along its hard edges.
struct Shaded {
    mesh: TriMesh,
    normals: Vec<Vec3>,
    sources: Vec<Blend>,
}

impl Shaded {
    fn new(part: &Part) -> Self {
        let mesh = part.mesh();
        if part.normals.len() >= mesh.positions.len() {
            let sources = (0..mesh.positions.len() as u32).map(Blend::of).collect();
            // The tip of a cone is often given no normal, and would be drawn black.
            let mut normals = part.normals.clone();
            if !normals.iter().all(|normal| normal.length_squared().is_normal()) {
                for (normal, found) in normals.iter_mut().zip(directions(&mesh)) {
                    *normal = normal.normalize_or(found);
                }
            }
            return Self { mesh, normals, sources };
        }
        let (remesh, normals) = creased_normals(&mesh);
        Self { mesh: remesh.apply(&mesh), normals, sources: remesh.vertices }
    }
}

/// Directions are found on the coarse mesh and then blended, so that a cube swells into a pillow
/// with no ridges, and a smooth shape shows no facets.
pub(super) fn refine_together(
    parts: &[Part],
    max_edge: impl Fn(usize) -> f32,
) -> Vec<RefinedPart<'_>> {
    let shaded: Vec<Shaded> = parts.iter().map(Shaded::new).collect();
    let all = TriMesh::joined(
        parts.iter().zip(&shaded).map(|(part, own)| own.mesh.transformed(part.prop_from_mesh)),
    );
    let weld = Weld::new(&all.positions);
    let mut points = weld.spread(&weld.points).into_iter();
    let mut outward = weld.spread(&directions(&weld.mesh(&all.triangles))).into_iter();

    let refine_part = |(index, (part, own)): (usize, (_, Shaded))| {
        // Welded positions make both sides of a seam split alike.
        let positions = points.by_ref().take(own.mesh.positions.len()).collect();
        let coarse = TriMesh { positions, triangles: own.mesh.triangles };
        let outward: Vec<Vec3> = outward.by_ref().take(coarse.positions.len()).collect();
        let edge = max_edge(index);
        let (remesh, stages) = refine_by_stages(&coarse, edge, COARSER.map(|times| times * edge));
        RefinedPart {
            part,
            geometry: remesh.apply(&coarse),
            outward: remesh.mix(&outward),
            // Half way between opposite normals there is none.
            normals: (remesh.vertices.iter().zip(remesh.mix(&own.normals)))
                .map(|(blend, mixed)| match mixed.length_squared() > 1e-8 {
                    true => mixed,
                    false => own.normals[blend.vertices[0] as usize],
                })
                .collect(),
            sources: remesh.vertices.iter().map(|blend| blend.of_blends(&own.sources)).collect(),
            coarse,
            remesh,
            stages,
        }
    };
    parts.iter().zip(shaded).enumerate().map(refine_part).collect()
}

/// The four joints that count most at a point between three vertices.
pub(super) fn mix_joints(skin: &[[(u16, f32); 4]], blend: &Blend) -> [(u16, f32); 4] {
    let mut joints: Vec<(u16, f32)> = Vec::with_capacity(12);
    for (vertex, share) in blend.vertices.into_iter().zip(blend.weights.to_array()) {
        for &(joint, weight) in skin.get(vertex as usize).into_iter().flatten() {
            match joints.iter_mut().find(|known| known.0 == joint) {
                Some(known) => known.1 += weight * share,
                None => joints.push((joint, weight * share)),
            }
        }
    }
    joints.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    joints.resize(4, (0, 0.0));
    let total = joints.iter().map(|joint| joint.1).sum::<f32>().max(f32::MIN_POSITIVE);
    std::array::from_fn(|slot| (joints[slot].0, joints[slot].1 / total))
}
