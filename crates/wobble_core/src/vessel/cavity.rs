//! Finds the closed surface that the liquid fills.

use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};

use super::hollow::{self, Hollow, Kind};
use super::lattice::Lattice;
use super::limbs::{Limbs, without_fittings};
use super::links::VoxelLinks;
use super::pools::{Bore, End, Pools};
use super::{Opening, VesselError, brim, holes, wetted};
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
    /// The caps that are level with a rim, and their planes, facing out.
    pub brims: Vec<(Plane, Range<usize>)>,
    /// The gaps in its sides.
    pub holes: Vec<Opening>,
    /// Whether the model is a solid, whose wall has to be made up.
    pub is_solid: bool,
    /// Whether the model has no wall of its own round the cavity.
    pub single_skin: bool,
    /// Whether it was pieced together from shells that pass through each other.
    pub ragged: bool,
}

/// A cavity as the lattice knows it, and the part of the model that it was found in.
struct Search {
    mesh: TriMesh,
    links: VoxelLinks,
    hollow: Hollow,
}

/// With `solid`, the model is the liquid itself. Also returns the tip of a spout that has no bore.
pub(super) fn find(model: &TriMesh, solid: bool) -> Result<(Cavity, Option<Opening>), VesselError> {
    let mut mesh = model.welded();
    let bounds = mesh.bounds();
    if mesh.triangles.is_empty() || !(1e-9..1e9).contains(&bounds.size()) {
        return Err(VesselError::NoSurface);
    }
    if bounds.extent().min_element() < bounds.size() * 1e-4 {
        return Err(VesselError::Flat);
    }
    let gaps = holes::cover(&mut mesh);
    let mut found = Search::of(mesh.clone(), solid);
    if found.is_none() && solid {
        // Liquids are often modelled without the faces that nobody sees.
        mesh.close_holes();
        found = Search::of(mesh.clone(), solid);
    }
    let found = found.ok_or(VesselError::Leaks)?;
    match found.hollow.kind {
        _ if solid => Ok((found.extract(false), None)),
        Kind::Basin(up) if up != Vec3::Y => {
            Ok((standing(&mesh, up).ok_or(VesselError::Leaks)?, None))
        }
        _ => {
            let (found, bore) = found.past_side_hole();
            let mut holes =
                Vec::from_iter(gaps.into_iter().filter_map(|gap| found.opening_at(gap)));
            holes.extend(bore.map(|it| Opening::round(it.center, it.outward, it.radius)));
            let (cavity, spout) = found.without_limbs();
            // A ladle holds more when its rim is level, and pours over that rim.
            let slant = Some(&cavity)
                .filter(|it| holes.is_empty() && !it.is_solid)
                .and_then(|it| brim::slant(&mesh, it));
            let is_larger = |it: &Cavity| {
                (1.05..1.9).contains(&(it.mesh.solid().volume / cavity.mesh.solid().volume))
                    && it.brims.iter().all(|own| own.0 == it.brims[0].0)
                    && !it.brims.is_empty()
            };
            let cavity =
                slant.and_then(|up| standing(&mesh, up)).filter(is_larger).unwrap_or(cavity);
            Ok((
                Cavity { holes, ..cavity },
                spout.map(|it| Opening::round(it.center, it.outward, it.radius)),
            ))
        }
    }
}

/// The cavity that a model has when `up` is up.
fn standing(mesh: &TriMesh, up: Vec3) -> Option<Cavity> {
    let upright = Affine3A::from_quat(Quat::from_rotation_arc(up, Vec3::Y));
    let mut cavity = Search::of(mesh.transformed(upright), false)?.extract(false);
    cavity.brims.iter_mut().for_each(|(brim, _)| brim.normal = up * brim.normal.y);
    Some(Cavity { mesh: cavity.mesh.transformed(upright.inverse()), ..cavity })
}

impl Search {
    fn of(mesh: TriMesh, solid: bool) -> Option<Self> {
        let look = |bounds: Bounds| {
            let links = VoxelLinks::new(Lattice::around(bounds, NODES), &mesh);
            hollow::find(&links, solid).map(|hollow| (links, hollow))
        };
        let (links, hollow) = look(mesh.bounds())?;
        // A small vessel in a large model, such as one cup of a tea set, gets a lattice of its own.
        let closer = (hollow.nodes.len() * 40 < NODES).then(|| {
            let near = Bounds::of(hollow.nodes.iter().map(|&node| links.lattice.point(node)));
            look(near.grown(links.lattice.cell * 3.0))
        });
        let (links, hollow) = closer.flatten().unwrap_or((links, hollow));
        Some(Self { mesh, links, hollow })
    }

    /// The search of another mesh, if that finds much the same cavity.
    fn again(&self, mesh: TriMesh) -> Option<Self> {
        let links = VoxelLinks::new(self.links.lattice, &mesh);
        let hollow = hollow::find(&links, false)?;
        let is_turned = matches!(hollow.kind, Kind::Basin(up) if up != Vec3::Y);
        (!is_turned && 10 * hollow.nodes.len() > 6 * self.hollow.nodes.len()).then_some(Self {
            mesh,
            links,
            hollow,
        })
    }

    /// Plugs the hole in a thick wall that a basin spills from, and so finds the rest of it.
    fn past_side_hole(self) -> (Self, Option<Bore>) {
        let plugged = || {
            let pool = self
                .hollow
                .ends
                .iter()
                .filter(|end| end.side > 0.0)
                .max_by_key(|end| end.nodes.len())?;
            let spill = self.links.spill_layers(Vec3::Y);
            let bore =
                Pools::new(&self.links, |node| spill[node].is_some()).side_hole(&pool.nodes)?;
            let plug = Opening::round(
                bore.center,
                bore.outward,
                1.3 * bore.radius + self.links.lattice.cell,
            );
            let mut mesh = self.mesh.clone();
            mesh.append(&TriMesh::of_faces(plug.triangles).welded(), Affine3A::IDENTITY);
            Some((
                self.again(mesh).filter(|it| {
                    it.hollow.nodes.len() > self.hollow.nodes.len() + pool.nodes.len()
                })?,
                Some(bore),
            ))
        };
        // Nothing stands over the rim of a plain cup.
        let headroom =
            |end: &End| self.mesh.bounds().max.y - self.links.lattice.point(end.nodes[0]).y;
        let has_room =
            self.hollow.ends.iter().any(|end| headroom(end) > 3.0 * self.links.lattice.cell);
        has_room.then(plugged).flatten().unwrap_or((self, None))
    }

    /// The opening that a covered gap is, if it has the cavity on one side and not on the other.
    fn opening_at(&self, mut faces: Vec<[Vec3; 3]>) -> Option<Opening> {
        let (lattice, hub) = (self.links.lattice, faces[0][2]);
        let normal = faces.iter().copied().map(area_vector).sum::<Vec3>().normalize();
        let [behind, before] = [-1.2, 1.2].map(|cells| {
            self.hollow.nodes.contains(&lattice.nearest(hub + normal * cells * lattice.cell))
        });
        faces.iter_mut().filter(|_| before).for_each(|face| face.swap(0, 1));
        Opening::new(if before { -normal } else { normal }, faces).filter(|_| behind != before)
    }

    /// The model without the shells that lie over the middle of the cavity, near its top.
    fn without_lid(&self) -> Option<TriMesh> {
        let cavity =
            Bounds::of(self.hollow.nodes.iter().map(|&node| self.links.lattice.point(node)));
        let middle = self.links.lattice.mean(&self.hollow.nodes);
        let is_lid = |shell: &TriMesh| {
            let own = shell.bounds();
            own.min.y > cavity.max.y - 0.4 * cavity.extent().y
                && own.touches(&Bounds::of([middle, middle.with_y(own.max.y)]))
        };
        let (lids, rest): (Vec<TriMesh>, _) = self.mesh.shells().into_iter().partition(is_lid);
        (!lids.is_empty()).then(|| TriMesh::joined(rest).welded())
    }

    fn without_limbs(self) -> (Cavity, Option<Bore>) {
        let is_solid = matches!(self.hollow.kind, Kind::Skin | Kind::Recessed);
        let (kind, count) = (self.hollow.kind, self.hollow.nodes.len());
        // The room in a lid's dome is gone with the lid. A cork has none, and its chamber will do.
        let is_better = |it: &Self| match kind {
            Kind::Chamber => {
                it.hollow.kind == Kind::Basin(Vec3::Y) && 100 * it.hollow.nodes.len() < 97 * count
            }
            _ => it.hollow.kind == kind,
        };
        let body = match is_solid {
            true => without_fittings(&self.mesh),
            false => (self.hollow.is_branched || kind == Kind::Chamber)
                .then(|| self.without_lid())
                .flatten(),
        };
        let body = body.and_then(|body| self.again(body)).filter(is_better);
        let mut inside = self.links.with_seams(&body.as_ref().unwrap_or(&self).hollow.nodes);
        // A cup with nothing over it has no need of a spout.
        let rim = self
            .hollow
            .nodes
            .iter()
            .map(|&node| self.links.lattice.layer(node, 1))
            .max()
            .unwrap_or(0);
        if !is_solid
            && self.hollow.kind != Kind::Chamber
            && rim + 6 > self.links.lattice.dims.y as usize
        {
            return (body.unwrap_or(self).extract(false), None);
        }
        let limbs = Limbs::new(&self.links, &inside);
        let is_trimmed = is_solid && limbs.empty_handles(&mut inside);
        let spout = limbs.spout();
        let mut body = body.unwrap_or(self);
        body.hollow.nodes.retain(|&node| inside[node]);
        (body.extract(is_trimmed), spout)
    }

    /// The plane of each end. Those that are about level with a lower one share its plane.
    fn brims(&self) -> Vec<Plane> {
        let lattice = self.links.lattice;
        let own = Vec::from_iter(
            self.hollow.ends.iter().map(|end| brim::plane(&self.mesh, lattice, end)),
        );
        let shared = |brim: &Plane| {
            let near = own.iter().filter(|it| {
                it.normal == brim.normal && (it.offset - brim.offset).abs() < 2.0 * lattice.cell
            });
            Plane { offset: near.map(|it| it.offset).fold(brim.offset, f32::min), ..*brim }
        };
        own.iter().map(shared).collect()
    }

    /// With `is_trimmed`, some of what the walls enclose is to be left out.
    fn extract(self, is_trimmed: bool) -> Cavity {
        let (brims, Self { mesh, links, hollow }) = (self.brims(), &self);
        let lattice = links.lattice;
        let mut inside = links.with_seams(&hollow.nodes);
        let (mut cut, mut level, mut has_seam) = (mesh.clone(), f32::INFINITY, false);
        for (index, (brim, end)) in brims.iter().zip(&hollow.ends).enumerate() {
            let height = |node: usize| brim.height(lattice.point(node));
            let is_last = hollow.kind == Kind::Recessed
                || hollow.nodes.iter().all(|&node| height(node) < 2.5 * lattice.cell);
            if is_last {
                inside
                    .iter_mut()
                    .enumerate()
                    .for_each(|(node, inside)| *inside &= height(node) < 0.0);
                level = if end.side > 0.0 { level.min(brim.offset) } else { level };
            } else {
                links.flood(end.nodes.clone(), &[0, 1, 2], |node| {
                    height(node) >= 0.0 && std::mem::take(&mut inside[node])
                });
            }
            if !brims[..index].contains(brim) {
                // The two sides of a cut are judged apart, and joined again if both are wet.
                let beyond = (!is_last).then(|| cut.under(|point| -brim.height(point)));
                cut = cut.below(*brim);
                beyond.iter().for_each(|beyond| cut.append(beyond, Affine3A::IDENTITY));
                has_seam |= !is_last;
            }
        }
        let expected = wetted::lattice_volume(links, &inside, level);
        let error = |cavity: &Cavity| (cavity.mesh.solid().volume / expected - 1.0).abs();

        let attempt = |cut: &TriMesh, links: &VoxelLinks, whole: f32| {
            let walls =
                wetted::walls(cut, links, &inside, level, if is_trimmed { 2.0 } else { whole });
            let mut walls = if has_seam { walls.welded() } else { walls };
            let is_solid = matches!(hollow.kind, Kind::Skin | Kind::Recessed);
            let single_skin =
                is_solid || (hollow.kind != Kind::Chamber && walls.area() > 0.75 * cut.area());
            let (mut borders, mut level_caps) = (vec![true; walls.triangles.len()], Vec::new());
            for cap in walls.close_holes() {
                let faces =
                    || walls.triangles[cap.clone()].iter().map(|&triangle| walls.corners(triangle));
                let buried: f32 = faces()
                    .map(|face| {
                        let (outward, area) = area_vector(face).normalize_and_length();
                        let beyond = centroid(face) + outward * lattice.cell * 1.5;
                        if inside[lattice.nearest(beyond)] { area } else { -area }
                    })
                    .sum();
                borders.resize(cap.end, buried <= 0.0);
                // A sliver of the wall may be missing under the brim.
                let is_on = |brim: &&Plane| {
                    let apart: f32 = faces().map(|face| brim.height(face[0]).abs()).sum();
                    apart < 0.6 * lattice.cell * cap.len() as f32
                        && faces().any(|face| brim.height(face[0]).abs() < 0.02 * lattice.cell)
                };
                level_caps.extend(brims.iter().find(is_on).map(|&brim| (brim, cap.clone())));
            }
            Cavity {
                mesh: walls,
                borders,
                brims: level_caps,
                holes: Vec::new(),
                is_solid,
                single_skin,
                ragged: false,
            }
        };
        let own = (!brims.is_empty()).then(|| VoxelLinks::new(lattice, &cut));
        let first = attempt(&cut, own.as_ref().unwrap_or(links), 0.8);
        if error(&first) < VOLUME_AGREEMENT {
            return first;
        }
        // Shells that pass through each other have triangles that are wet only in part.
        let fine = refine(&cut, edge_within_budget(&cut, lattice.cell * 2.0, 40_000)).apply(&cut);
        let second = attempt(&fine, &VoxelLinks::new(lattice, &fine), 0.98);
        if error(&second) < error(&first) { Cavity { ragged: true, ..second } } else { first }
    }
}
