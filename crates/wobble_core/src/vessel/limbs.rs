//! What stands out from a vessel's body: its handle, its spout and its knobs.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3};

use super::lattice::Lattice;
use super::links::VoxelLinks;
use super::pools::Bore;
use crate::geometry::Bounds;
use crate::mesh::{Groups, TriMesh};

// Lengths are shares of the radius of the largest ball that the cavity holds.
/// The body is all that a ball of this radius can reach.
const BALL: f32 = 0.35;
/// A limb starts this far from the body's wall, and must reach `SHORTEST`. A box's corner reaches 0.26.
const CLEAR: f32 = 0.2;
const SHORTEST: f32 = 0.33;

/// The welded mesh of a solid model without the shells that are stuck on its body, if it has any. A
/// neck that is a shell of its own stays.
pub(super) fn without_fittings(mesh: &TriMesh) -> Option<TriMesh> {
    let shells = mesh.shells();
    if shells.len() < 2 {
        return None;
    }
    let measure = |shell: &TriMesh| {
        let mut shell = shell.clone();
        shell.close_holes();
        (shell.solid().volume.abs(), shell.bounds())
    };
    let sizes = Vec::from_iter(shells.iter().map(measure));
    let &(volume, body) = sizes.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let is_fitting = |&(own, bounds): &(f32, Bounds)| {
        let aside = ((bounds.center() - body.center()) / body.extent()).abs();
        let is_on_an_axis = aside.element_sum() - aside.max_element() < 0.05;
        let is_knob = own < 0.02 * volume && bounds.size() < 0.3 * body.size();
        let is_arch = bounds.extent().x.max(bounds.extent().z)
            > 2.5 * bounds.extent().x.min(bounds.extent().z);
        own < 0.08 * volume && (is_knob || is_arch || !is_on_an_axis)
    };
    let dropped: f32 = sizes.iter().filter(|size| is_fitting(size)).map(|size| size.0).sum();
    let kept = shells.iter().zip(&sizes).filter(|(_, size)| !is_fitting(size));
    (dropped > 0.0 && dropped < 0.15 * volume)
        .then(|| TriMesh::joined(kept.map(|(shell, _)| shell.clone())).welded())
}

struct Limb {
    nodes: Vec<usize>,
    /// The middle of each place where it joins the body.
    roots: Vec<Vec3>,
    tip: Bore,
}

pub(super) struct Limbs<'a> {
    links: &'a VoxelLinks,
    limbs: Vec<Limb>,
    /// For each node, in cells, how far it is beyond the body's wall.
    gaps: Vec<f32>,
    center: Vec3,
    /// In the model's units.
    radius: f32,
}

impl<'a> Limbs<'a> {
    /// Of the model that `links` has, whose cavity is the nodes that are `inside`.
    pub fn new(links: &'a VoxelLinks, inside: &[bool]) -> Self {
        let lattice = links.lattice;
        let depths = distances(lattice, |node| !inside[node]);
        let radius = depths.iter().copied().fold(0.0, f32::max);
        let core = Vec::from_iter((0..depths.len()).filter(|&node| depths[node] >= BALL * radius));
        let mut gaps = distances(lattice, |node| depths[node] >= BALL * radius);
        let mut solid = inside.to_vec();
        let mut on_surface = Vec::new();
        for (link, next) in links.cut_links() {
            (solid[link[0].node], solid[next]) = (true, true);
            on_surface.push(gaps[link[0].node].max(gaps[next]));
        }
        let middle = on_surface.len() * 6 / 10;
        let wall = on_surface
            .get(middle)
            .is_some()
            .then(|| *on_surface.select_nth_unstable_by(middle, f32::total_cmp).1);
        gaps.iter_mut().for_each(|gap| *gap -= wall.unwrap_or(0.0));
        let clear = (CLEAR * radius).max(1.5);
        let limbs =
            links.groups(true, |node| solid[node] && gaps[node] > clear && gaps[node] < 1e3);
        let limb = |nodes: Vec<usize>| {
            let reach = nodes.iter().map(|&node| gaps[node]).fold(0.0, f32::max);
            let roots =
                Vec::from_iter(nodes.iter().copied().filter(|&node| gaps[node] < clear + 1.5));
            (reach > (SHORTEST * radius).max(clear + 1.5) && !roots.is_empty()).then(|| Limb {
                tip: tip(lattice, &nodes, &roots),
                roots: clusters(lattice, &roots),
                nodes,
            })
        };
        let limbs = limbs.into_iter().filter_map(limb).collect();
        Self { links, limbs, gaps, center: lattice.mean(&core), radius: radius * lattice.cell }
    }

    /// How far a point is from the body's upright axis, in radii.
    fn aside(&self, point: Vec3) -> Vec3 {
        (point - self.center).with_y(0.0) / self.radius
    }

    /// Takes the handles that are of one skin with the body out of `inside`. Returns whether there were any.
    pub fn empty_handles(&self, inside: &mut [bool]) -> bool {
        let is_handle = |limb: &&Limb| {
            limb.roots.len() == 2 && limb.roots.iter().all(|&root| self.aside(root).length() > 0.5)
        };
        let nodes = self.limbs.iter().filter(is_handle).flat_map(|limb| &limb.nodes);
        let mut front = Vec::from_iter(nodes.copied().filter(|&node| inside[node]));
        let all = inside.iter().filter(|&&is_inside| is_inside).count();
        if front.is_empty() || 8 * front.len() > all {
            return false;
        }
        front.iter().for_each(|&node| inside[node] = false);
        for _ in 0..=(CLEAR * self.radius / self.links.lattice.cell) as u32 {
            front = self.links.step(&front, &[0, 1, 2], |node| {
                self.gaps[node] > 0.5 && std::mem::take(&mut inside[node])
            });
        }
        true
    }

    /// The tip of the one limb that rises from the body's side and ends in the air.
    pub fn spout(self) -> Option<Bore> {
        let rise = |limb: &Limb| (limb.tip.center - limb.roots[0]).normalize_or_zero().y;
        let could_pour = |limb: &&Limb| {
            limb.roots.len() == 1
                && self.aside(limb.tip.center).length() > 0.8
                && limb.tip.center.y > self.center.y - 0.2 * self.radius
                && rise(limb) > -0.15
        };
        let mut rising = Vec::from_iter(self.limbs.iter().filter(could_pour));
        rising.sort_by(|a, b| rise(b).total_cmp(&rise(a)));
        let best = *rising.first()?;
        // Two that are alike are ears, and one that is alone and level is a pan's handle.
        let is_one_of_a_set =
            rising.len() > 2 || rising.get(1).is_some_and(|next| rise(best) - rise(next) < 0.12);
        let is_handle = |limb: &Limb| {
            !std::ptr::eq(limb, best)
                && limb.roots.iter().any(|&root| self.aside(root).length() > 0.5)
        };
        (!is_one_of_a_set && (rise(best) > 0.4 || self.limbs.iter().any(is_handle)))
            .then_some(best.tip)
    }
}

/// For each node, in cells, about how far the nearest `source` is.
fn distances(lattice: Lattice, source: impl Fn(usize) -> bool) -> Vec<f32> {
    let mut all =
        Vec::from_iter((0..lattice.len()).map(|node| if source(node) { 0.0 } else { 1e6 }));
    let strides = IVec3::from_array([0, 1, 2].map(|axis| lattice.stride(axis) as i32));
    let before: [(isize, f32); 13] = std::array::from_fn(|index| {
        let step = IVec3::new(index as i32 % 3, index as i32 / 3 % 3, index as i32 / 9) - 1;
        (step.dot(strides) as isize, step.as_vec3().length())
    });
    let inner = lattice.within(Vec3::ONE, lattice.dims.as_vec3() - 2.0);
    let inner = Vec::from_iter(inner.map(|at| lattice.node(at)));
    let mut relax = |node: usize, way: isize| {
        let through =
            before.map(|(step, length)| all[node.wrapping_add_signed(way * step)] + length);
        all[node] = through.into_iter().fold(all[node], f32::min);
    };
    inner.iter().for_each(|&node| relax(node, 1));
    inner.iter().rev().for_each(|&node| relax(node, -1));
    all
}

/// The middle of each group of nodes that lie close together.
fn clusters(lattice: Lattice, nodes: &[usize]) -> Vec<Vec3> {
    let points = Vec::from_iter(nodes.iter().map(|&node| lattice.point(node)));
    let mut groups = Groups::new(nodes.len());
    for (index, point) in points.iter().enumerate() {
        let near =
            |&other: &usize| point.distance_squared(points[other]) < 7.0 * lattice.cell.powi(2);
        (0..index).filter(near).for_each(|other| groups.join(index as u32, other as u32));
    }
    let mut all = BTreeMap::<usize, Vec<usize>>::new();
    (0..)
        .zip(nodes)
        .for_each(|(index, &node)| all.entry(groups.root(index)).or_default().push(node));
    all.values()
        .filter(|own| 12 * own.len() >= nodes.len() / all.len())
        .map(|own| lattice.mean(own))
        .collect()
}

/// The end of a limb that is farthest from its `roots`, measured along it.
fn tip(lattice: Lattice, nodes: &[usize], roots: &[usize]) -> Bore {
    let mut left = vec![false; lattice.len()];
    nodes.iter().for_each(|&node| left[node] = true);
    roots.iter().for_each(|&node| left[node] = false);
    let next = |front: &Vec<usize>| {
        let near = front.iter().flat_map(|&node| {
            let at = lattice.coordinates(lattice.point(node));
            lattice.within(at - 1.1, at + 1.1).map(|at| lattice.node(at))
        });
        Some(Vec::from_iter(near.filter(|&node| std::mem::take(&mut left[node]))))
            .filter(|it| !it.is_empty())
    };
    let fronts = Vec::from_iter(std::iter::successors(Some(roots.to_vec()), next));
    let last = fronts[fronts.len().saturating_sub(3.max(fronts.len() / 4))..].concat();
    let before = lattice.mean(&fronts[fronts.len().saturating_sub(4) * 2 / 3]);
    let outward = (lattice.mean(&last) - before).normalize_or(Vec3::Y);
    let along = |node: usize| lattice.point(node).dot(outward);
    let end = last.iter().map(|&node| along(node)).fold(f32::MIN, f32::max);
    let ring =
        Vec::from_iter(last.into_iter().filter(|&node| along(node) > end - 3.5 * lattice.cell));
    let middle = lattice.mean(&ring);
    let aside =
        |&node: &usize| (lattice.point(node) - middle).reject_from_normalized(outward).length();
    Bore {
        center: middle + outward * (end - lattice.cell - middle.dot(outward)),
        outward,
        radius: (0.7 * ring.iter().map(aside).sum::<f32>() / ring.len() as f32)
            .max(0.5 * lattice.cell),
    }
}
