//! The outer and the inner wall of a vessel as fields of distances and normals, for rays of light.
//!
//! Each wall has a field of its own, so glass may be far thinner than a cell. Both are negative
//! toward the liquid, and both normals point away from it.

use glam::{Affine3A, Quat, UVec3, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::Vessel;
use super::lattice::Lattice;
use super::links::VoxelLinks;
use super::nearest::{Foot, feet, spread};
use super::turned::is_turned;
use crate::geometry::{Bounds, Plane};
use crate::mesh::{TriMesh, creased_normals};

const NODES: usize = 90_000;
/// On one side of the axis.
const PROFILE_NODES: f32 = 14_000.0;
/// Within this many cells of a wall, a node has the normal that the model is shaded with.
const BAND: f32 = 1.9;
/// A skin with no thickness is given this much, as a share of the vessel's width.
const THINNEST: f32 = 0.008;

/// A surface that light refracts at, with a normal for each vertex. It may be unwelded or flipped.
#[derive(Clone, Debug, Default)]
pub struct Glass {
    /// Its triangles.
    pub mesh: TriMesh,
    /// Of unit length.
    pub normals: Vec<Vec3>,
}

impl Glass {
    /// With normals that are smooth except across hard edges.
    pub fn creased(mesh: &TriMesh) -> Self {
        let (remesh, normals) = creased_normals(mesh);
        Self { mesh: remesh.apply(mesh), normals }
    }

    /// Adds `other`, moved by `transform`.
    pub fn append(&mut self, other: &Self, transform: Affine3A) {
        let slopes = transform.matrix3.inverse().transpose();
        self.mesh.append(&other.mesh, transform);
        self.normals.extend(other.normals.iter().map(|&it| (slopes * it).normalize_or(Vec3::Y)));
    }

    fn transformed(&self, transform: Affine3A) -> Self {
        let mut moved = Self::default();
        moved.append(self, transform);
        moved
    }
}

/// Each node has a unit normal and a distance, in the field's space, whose unit is one cell.
#[derive(Clone, Debug)]
pub struct WallFields {
    /// From the model's space to the field's, in which the vessel stands along Y.
    pub from_model: Affine3A,
    /// Whether the nodes are one slice, of radius by height, that is to be turned about Y.
    pub is_turned: bool,
    /// Where the first node is.
    pub corner: Vec3,
    /// The number of nodes along each axis. X runs fastest.
    pub dims: UVec3,
    /// The outside of the glass, closed over the mouth.
    pub outer: Vec<Vec4>,
    /// The cavity, which runs on up through the mouth. Empty for a solid.
    pub inner: Vec<Vec4>,
    /// Round both.
    pub bounds: Bounds,
    /// The plane of the mouth, facing out.
    pub brim: Option<Plane>,
    /// Of the usual wall.
    pub thickness: f32,
}

impl WallFields {
    /// For `glass` round a `vessel`'s cavity. Either may be missing, but not both.
    pub fn new(glass: &Glass, vessel: Option<&Vessel>) -> Self {
        let cavity = vessel.map(|vessel| Glass::creased(&vessel.shell(0.0))).unwrap_or_default();
        let whole = if glass.mesh.triangles.is_empty() { &cavity } else { glass };
        let (upright, is_turned) = stand_up(whole, vessel);
        let (glass, cavity) = (glass.transformed(upright), cavity.transformed(upright));
        let bounds = Bounds::of(glass.mesh.faces().chain(cavity.mesh.faces()).flatten());
        let lattice = if is_turned { slice(bounds) } else { Lattice::around(bounds, NODES) };
        let from_model = Affine3A::from_scale(Vec3::splat(1.0 / lattice.cell)) * upright;

        let brim = vessel.and_then(Vessel::mouth).map(|mouth| {
            let normal = upright.transform_vector3(mouth.plane.normal);
            Plane::through(from_model.transform_point3(mouth.center), normal)
        });
        let inner = vessel.map_or_else(Vec::new, |vessel| {
            let closed = vessel.closed.transformed(upright);
            inner_field(lattice, &cavity, &closed, &glass, vessel.wall, brim)
        });
        let mut lidded = glass;
        let gaps = vessel.into_iter().flat_map(Vessel::openings).filter(|it| it.is_modelled());
        for &face in gaps.flat_map(|gap| &gap.triangles) {
            lidded.append(&Glass::creased(&TriMesh::of_faces(vec![face])), upright);
        }
        let bounds = Bounds { min: bounds.min / lattice.cell, max: bounds.max / lattice.cell };
        let thinnest = THINNEST * bounds.extent().xz().min_element();
        let outer = outer_field(lattice, &lidded, &inner, brim, thinnest);
        let outer = if is_turned { outer } else { without_slivers(lattice, outer) };

        let gaps = inner.iter().zip(&outer).filter(|(inner, _)| inner.w.abs() < 0.5);
        let mut gaps: Vec<f32> = gaps.map(|(inner, outer)| inner.w - outer.w).collect();
        gaps.sort_by(f32::total_cmp);
        let thickness = gaps.get(gaps.len() / 2).map_or(thinnest, |gap| gap.max(thinnest));

        // A slice is worked out on both sides of the axis, and one side is kept.
        let first = if is_turned { lattice.dims.x / 2 - 1 } else { 0 };
        let finish = |field: Vec<Vec4>| {
            let field = if is_turned { field } else { softened(lattice, field) };
            let rows = field.chunks(lattice.dims.x as usize);
            rows.flat_map(|row| &row[first as usize..]).copied().collect()
        };
        Self {
            from_model,
            is_turned,
            corner: lattice.origin / lattice.cell + Vec3::X * first as f32,
            dims: lattice.dims - UVec3::X * first,
            outer: finish(outer),
            inner: finish(inner),
            bounds,
            brim,
            thickness,
        }
    }

    /// The outer wall's normal and distance, at a point of the field's space.
    pub fn outer_at(&self, point: Vec3) -> Vec4 {
        self.sample(&self.outer, point)
    }

    /// The same of the inner wall, which a solid lacks.
    pub fn inner_at(&self, point: Vec3) -> Option<Vec4> {
        (!self.inner.is_empty()).then(|| self.sample(&self.inner, point))
    }

    fn sample(&self, field: &[Vec4], point: Vec3) -> Vec4 {
        let (radial, radius) = point.with_y(0.0).normalize_and_length();
        let at = if self.is_turned { Vec3::new(radius, point.y, 0.0) } else { point };
        let lattice = Lattice { origin: self.corner, cell: 1.0, dims: self.dims };
        let at = (at - self.corner).max(Vec3::ZERO).min((self.dims - 1).as_vec3());
        let share = |node: UVec3| {
            field[lattice.node(node)] * (1.0 - (node.as_vec3() - at).abs()).element_product()
        };
        let sum: Vec4 = lattice.within(at.floor(), at.floor() + 1.0).map(share).sum();
        if self.is_turned { (radial * sum.x).with_y(sum.y).extend(sum.w) } else { sum }
    }
}

/// A move that puts the vessel's axis on Y, and whether it is round about that.
fn stand_up(whole: &Glass, vessel: Option<&Vessel>) -> (Affine3A, bool) {
    let bounds = vessel.map_or_else(|| whole.mesh.bounds(), Vessel::bounds);
    let center = vessel.map_or(bounds.center(), |vessel| vessel.solid.centroid);
    let mouth = vessel.and_then(Vessel::mouth).map(|mouth| mouth.plane.normal);
    let axes = mouth.map_or(vec![Vec3::Y, Vec3::Z, Vec3::X], |up| vec![up]);
    let round = axes.into_iter().find(|&axis| is_turned(&whole.mesh, &whole.normals, center, axis));
    let longest = Vec3::AXES[(bounds.extent() * Vec3::new(1.0, 1.3, 1.0)).max_position()];
    let turn = Quat::from_rotation_arc(round.or(mouth).unwrap_or(longest), Vec3::Y);
    // The slice then misses the seams where modellers start their circles.
    let twist = Quat::from_rotation_y(if round.is_some() { 0.0137 } else { 0.0 });
    (Affine3A::from_quat(twist * turn) * Affine3A::from_translation(-center), round.is_some())
}

/// One layer of nodes through the axis, which lies halfway between two columns.
fn slice(bounds: Bounds) -> Lattice {
    let (radius, height) =
        (bounds.min.xz().min(-bounds.max.xz()).min_element().abs(), bounds.extent().y);
    let cell = (radius * height / PROFILE_NODES).sqrt().max(radius.max(height) / 400.0);
    let half = (1.09 * radius / cell) as u32 + 5;
    Lattice {
        origin: Vec3::new((0.5 - half as f32) * cell, bounds.min.y - 3.414 * cell, 0.0),
        cell,
        dims: UVec3::new(2 * half, (height / cell) as u32 + 8, 1),
    }
}

/// The field of the feet that are known, spread to all nodes. `normal` is asked for those near the wall.
fn field_of(
    lattice: Lattice,
    mut feet: Vec<Foot>,
    inside: &[bool],
    normal: impl Fn(usize, Foot) -> Vec3,
) -> Vec<Vec4> {
    spread(lattice, &mut feet);
    let nodes = lattice.places().zip(feet).zip(inside).enumerate();
    let value = |(node, ((place, foot), &inside)): (usize, ((Vec3, Foot), &bool))| {
        let (away, distance) = (place - foot.point).normalize_and_length();
        let sign = if inside { -1.0 } else { 1.0 };
        let shading = (distance < BAND).then(|| normal(node, foot).try_normalize()).flatten();
        shading.unwrap_or(away * sign).extend(distance.min(1e3) * sign)
    };
    nodes.map(value).collect()
}

/// Distances are to the cavity. Normals are those of the glass that lies `wall` beyond it, so that
/// the two sides of a wall are shaded alike.
fn inner_field(
    lattice: Lattice,
    cavity: &Glass,
    closed: &TriMesh,
    glass: &Glass,
    wall: f32,
    brim: Option<Plane>,
) -> Vec<Vec4> {
    let height = |point: Vec3| brim.map_or(-1e3, |brim| brim.height(point / lattice.cell));
    // The cavity's lid is no wall. Once it is simplified, it may lie a little under the brim.
    let sag = 0.006 * cavity.mesh.bounds().size() / lattice.cell;
    let is_lid = |face: [Vec3; 3]| face.iter().all(|&corner| height(corner) > -sag);
    let mut sides = cavity.mesh.clone();
    sides.triangles.retain(|&triangle| !is_lid(cavity.mesh.corners(triangle)));

    let places: Vec<Vec3> = lattice.places().collect();
    let near = feet(lattice, &sides, BAND, |node| Some(places[node]));
    let own =
        |foot: Foot| foot.shading_normal(lattice, &sides, &cavity.normals).normalize_or_zero();
    let wall = (wall / lattice.cell).min(12.0);
    let beyond = |foot: Foot| foot.is_found().then(|| foot.point + own(foot) * wall);
    let targets: Vec<Option<Vec3>> = near.iter().copied().map(beyond).collect();
    let on_glass = feet(lattice, &glass.mesh, BAND + wall + 0.5, |node| targets[node]);
    let mut field = field_of(lattice, near, &lattice.inside(closed), |node, foot| {
        let theirs = on_glass[node].shading_normal(lattice, &glass.mesh, &glass.normals);
        let agreement = theirs.normalize_or_zero().dot(own(foot));
        if agreement.abs() > 0.7 { theirs * agreement } else { own(foot) }
    });

    // Above the brim, each node is as the last one under it.
    let row = lattice.stride(1);
    for node in (0..field.len()).filter(|&node| lattice.layer(node, 1) > 0) {
        if height(lattice.point(node)) > -0.3 - sag {
            let under = field[node - row];
            field[node] = under.xyz().with_y(0.0).normalize_or(under.xyz()).extend(under.w);
        }
    }
    field
}

/// Only what the outside air touches counts, and not the inner wall or the buried end of a handle.
fn outer_field(
    lattice: Lattice,
    glass: &Glass,
    inner: &[Vec4],
    brim: Option<Plane>,
    thinnest: f32,
) -> Vec<Vec4> {
    // The cavity with the thinnest wall round it.
    let lining = |node: usize| {
        let side = *inner.get(node)? - Vec4::W * thinnest;
        let lid =
            brim.map(|brim| brim.normal.extend(brim.height(lattice.point(node) / lattice.cell)));
        Some(lid.filter(|lid| lid.w > side.w).unwrap_or(side))
    };
    let links = VoxelLinks::new(lattice, &glass.mesh.welded());
    let is_free = |node: usize| lining(node).is_none_or(|lining| lining.w > -0.5 * thinnest);
    let air = links.groups(false, |node| !links.sealed[node] && is_free(node));
    let outside = links.with_seams(air.first().map_or(&[], Vec::as_slice));

    // From outside, the nearest point is on the outer wall. Nodes inside aim at where those say it is.
    let places: Vec<Vec3> = lattice.places().collect();
    let mut seen = feet(lattice, &glass.mesh, BAND, |node| outside[node].then(|| places[node]));
    let is_exact: Vec<bool> = seen.iter().map(Foot::is_found).collect();
    spread(lattice, &mut seen);
    let outward = |node: usize| {
        let face = seen[node].face_normal(&glass.mesh);
        face * (face.dot(places[node] - seen[node].point) * if outside[node] { 1.0 } else { -1.0 })
            .signum()
    };
    let aim = |node: usize| {
        let offset = places[node] - seen[node].point;
        (!is_exact[node] && offset.length() < BAND + 0.7)
            .then(|| places[node] - offset.project_onto_normalized(outward(node)))
    };
    let targets: Vec<Option<Vec3>> = (0..lattice.len()).map(aim).collect();
    let mut near = feet(lattice, &glass.mesh, BAND, |node| targets[node]);
    near.iter_mut()
        .zip(&seen)
        .filter(|(near, _)| !near.is_found())
        .for_each(|(near, seen)| *near = *seen);

    let inside: Vec<bool> = outside.iter().map(|outside| !outside).collect();
    let mut field = field_of(lattice, near, &inside, |node, foot| {
        let shading = foot.shading_normal(lattice, &glass.mesh, &glass.normals);
        let away = (places[node] - foot.point) * if outside[node] { 1.0 } else { -1.0 };
        shading * shading.dot(away + 0.05 * outward(node)).signum()
    });
    for (node, value) in field.iter_mut().enumerate() {
        *value = lining(node).filter(|lining| lining.w < value.w - 0.02).unwrap_or(*value);
    }
    field
}

/// Leaves out what is too thin for the nodes to hold, which would be a scatter of crumbs.
fn without_slivers(lattice: Lattice, mut field: Vec<Vec4>) -> Vec<Vec4> {
    const LEAST_DEPTH: f32 = 0.7;
    let mut deepest: Vec<f32> = field.iter().map(|node| node.w).collect();
    for stride in [0, 1, 2, 0, 1, 2].map(|axis| lattice.stride(axis)) {
        let last = deepest.clone();
        for node in stride..last.len().saturating_sub(stride) {
            deepest[node] = last[node].min(last[node - stride]).min(last[node + stride]);
        }
    }
    for (node, _) in field.iter_mut().zip(deepest).filter(|(_, deepest)| *deepest > -LEAST_DEPTH) {
        node.w = node.w.max(1.0);
    }
    field
}

/// Mixes each normal with its neighbours'. A hard edge would otherwise step from node to node.
fn softened(lattice: Lattice, mut field: Vec<Vec4>) -> Vec<Vec4> {
    for axis in 0..3 {
        let (sharp, stride) = (field.clone(), lattice.stride(axis));
        for node in stride..field.len().saturating_sub(stride) {
            let sum = sharp[node - stride] + 4.0 * sharp[node] + sharp[node + stride];
            field[node] = sum.xyz().normalize_or(sharp[node].xyz()).extend(sharp[node].w);
        }
    }
    field
}
