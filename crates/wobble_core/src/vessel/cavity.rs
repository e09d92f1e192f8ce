//! Finds the closed surface that the liquid fills.

use glam::{Affine3A, Quat, Vec3};

use super::hollow::{self, Hollow, Kind};
use super::lattice::Lattice;
use super::links::VoxelLinks;
use super::{VesselError, brim, wetted};
use crate::geometry::{Bounds, Plane};
use crate::mesh::{TriMesh, area_vector, centroid, edge_within_budget, refine};

const NODES: usize = 120_000;
/// How far the walls' volume may be from the lattice's before they are picked again, more finely.
const VOLUME_AGREEMENT: f32 = 0.02;

pub(super) struct Cavity {
    /// Closed, and facing out of the liquid.
    pub mesh: TriMesh,
    /// For each triangle, whether it borders the liquid. Caps on the two sides of a seam do not.
    pub borders: Vec<bool>,
    /// The plane of the brim, facing out, if the cavity is open.
    pub brim: Option<Plane>,
    /// Whether the model has no wall of its own round the cavity.
    pub single_skin: bool,
    /// Whether it was pieced together from shells that pass through each other.
    pub ragged: bool,
}

/// With `solid`, the model is the liquid itself.
pub(super) fn find(model: &TriMesh, solid: bool) -> Result<Cavity, VesselError> {
    let mut mesh = model.welded();
    let bounds = mesh.bounds();
    if mesh.triangles.is_empty() || !(1e-9..1e9).contains(&bounds.size()) {
        return Err(VesselError::NoSurface);
    }
    if bounds.extent().min_element() < bounds.size() * 1e-4 {
        return Err(VesselError::Flat);
    }
    let mut found = search(&mesh, solid);
    if found.is_none() && solid {
        // Liquids are often modelled without the faces that nobody sees.
        mesh.close_holes();
        found = search(&mesh, solid);
    }
    let (links, hollow) = found.ok_or(VesselError::Leaks)?;
    match hollow.kind {
        Kind::Basin(up) if up != Vec3::Y => {
            let upright = Affine3A::from_quat(Quat::from_rotation_arc(up, Vec3::Y));
            let mesh = mesh.transformed(upright);
            let (links, hollow) = search(&mesh, solid).ok_or(VesselError::Leaks)?;
            let cavity = extract(&mesh, links, &hollow);
            Ok(Cavity {
                mesh: cavity.mesh.transformed(upright.inverse()),
                brim: cavity.brim.map(|brim| Plane { normal: up, ..brim }),
                ..cavity
            })
        }
        _ => Ok(extract(&mesh, links, &hollow)),
    }
}

fn search(mesh: &TriMesh, solid: bool) -> Option<(VoxelLinks, Hollow)> {
    let look = |bounds: Bounds| {
        let links = VoxelLinks::new(Lattice::around(bounds, NODES), mesh);
        hollow::find(&links, solid).map(|hollow| (links, hollow))
    };
    let (links, hollow) = look(mesh.bounds())?;
    // A small vessel in a large model, such as one cup of a tea set, gets a lattice of its own.
    if hollow.nodes.len() * 40 < NODES {
        let near = Bounds::of(hollow.nodes.iter().map(|&node| links.lattice.point(node)));
        let margin = links.lattice.cell * 3.0;
        if let Some(closer) = look(Bounds { min: near.min - margin, max: near.max + margin }) {
            return Some(closer);
        }
    }
    Some((links, hollow))
}

fn extract(mesh: &TriMesh, links: VoxelLinks, hollow: &Hollow) -> Cavity {
    let lattice = links.lattice;
    let mut inside = links.with_seams(&hollow.nodes);
    let brim = (hollow.kind == Kind::Basin(Vec3::Y))
        .then(|| Plane { normal: Vec3::Y, offset: brim::height(mesh, lattice, &hollow.nodes) });
    let level = brim.map_or(f32::INFINITY, |brim| brim.offset);
    for (node, inside) in inside.iter_mut().enumerate() {
        *inside = *inside && lattice.point(node).y < level;
    }
    let expected = wetted::lattice_volume(&links, &inside, level);
    let error = |cavity: &Cavity| (cavity.mesh.solid().volume / expected - 1.0).abs();

    let cut = brim.map_or_else(|| mesh.clone(), |brim| mesh.below(brim));
    let attempt = |cut: &TriMesh, links: &VoxelLinks, whole: f32| {
        let mut walls = wetted::walls(cut, links, &inside, level, whole);
        let single_skin = match hollow.kind {
            Kind::Basin(_) => walls.area() > 0.75 * cut.area(),
            kind => kind == Kind::Skin,
        };
        let mut borders = vec![true; walls.triangles.len()];
        for cap in walls.close_holes() {
            let buried: f32 = (walls.triangles[cap.clone()].iter())
                .map(|&triangle| {
                    let face = walls.corners(triangle);
                    let (outward, area) = area_vector(face).normalize_and_length();
                    let beyond = centroid(face) + outward * lattice.cell * 1.5;
                    if inside[lattice.nearest(beyond)] { area } else { -area }
                })
                .sum();
            borders.resize(cap.end, buried <= 0.0);
        }
        Cavity { mesh: walls, borders, brim, single_skin, ragged: false }
    };
    let first =
        attempt(&cut, &if brim.is_some() { VoxelLinks::new(lattice, &cut) } else { links }, 0.8);
    if error(&first) < VOLUME_AGREEMENT {
        return first;
    }
    // Shells that pass through each other have triangles that are wet only in part.
    let fine = refine(&cut, edge_within_budget(&cut, lattice.cell * 2.0, 40_000)).apply(&cut);
    let second = attempt(&fine, &VoxelLinks::new(lattice, &fine), 0.98);
    if error(&second) < error(&first) { Cavity { ragged: true, ..second } } else { first }
}
