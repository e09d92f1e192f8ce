//! Finds the middle line of each stem and leaf, and from it what each point needs to bend without stretching.
//!
//! Cut the plant at some distance from its roots, and the pieces beyond the cut are its branches there.
//! Sweeping that cut from the tips inward gives their join tree, and the middle of each cut is a
//! point of a spine. If the plant's curvature is even, a point swings about the mean of the spine
//! that leads to it. So does the end of a straight rod whose middle is that mean, and that is its rod.

use glam::{DVec3, Vec3, Vec4};
use wobble_core::internal::mesh::{Groups, TriMesh, area_vector, centroid};
use wobble_core::internal::scatter;

use super::record::leaf_code;
use super::roots::Growth;

/// A branch that is shorter than this share of the longest stem is a bump, unless it is a piece of its own.
const SHORTEST_LEAF: f32 = 0.05;
/// A leaf that is longer than this share flutters no farther for it.
const LONGEST_LEAF: f32 = 0.25;

/// All that is beyond the cut on one branch.
#[derive(Clone, Copy, Default)]
struct Branch {
    /// The point that the cut passed last.
    last: u32,
    /// The distance of its farthest tip from the roots.
    tip: f32,
    /// Whether it forks. One that does not is a leaf.
    forks: bool,
    /// The triangles that the cut crosses: how many, their summed width, and that times their centres.
    crossed: u32,
    width: f64,
    moment: DVec3,
}

#[derive(Clone, Copy)]
struct Leaf {
    /// Its point nearest the roots, which stands for it.
    first: u32,
    base: f32,
    length: f32,
}

/// A point's place in the join tree.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The next point toward the roots.
    below: Option<u32>,
    /// The middle of the spine between there and here.
    spine: Vec3,
    leaf: Option<Leaf>,
}

/// For each point: its rod and how far along the longest stem it is, from 0 to 1; and its offset, with
/// its leaf's code plus how far it flutters, as a share of that stem.
pub(super) fn bake(mesh: &TriMesh, growth: &Growth) -> Vec<[Vec4; 2]> {
    let (distances, longest) = (&growth.distances, growth.longest());
    let mut order: Vec<u32> = (0..distances.len() as u32)
        .filter(|&point| distances[point as usize].is_normal())
        .collect();
    order.sort_by(|&a, &b| distances[b as usize].total_cmp(&distances[a as usize]));
    let mut nodes = join_tree(mesh, growth, &order);

    // Each point's root, and the integral of the spine from there, measured from the root.
    let mut paths = vec![(Vec3::ZERO, Vec3::ZERO); distances.len()];
    let mut baked = vec![[Vec4::ZERO; 2]; distances.len()];
    for point in order.into_iter().rev().map(|point| point as usize) {
        let (Node { below, spine, leaf }, distance) = (nodes[point], distances[point]);
        let below = below.map(|below| below as usize);
        let (root, so_far) =
            below.map_or((spine.with_y(growth.ground[point]), Vec3::ZERO), |below| paths[below]);
        let integral =
            so_far + (spine - root) * (distance - below.map_or(0.0, |below| distances[below]));
        paths[point] = (root, integral);
        nodes[point].leaf = leaf.or(below.and_then(|below| nodes[below].leaf));
        let flutter = nodes[point].leaf.map_or(0.0, |leaf| {
            ((distance - leaf.base) / leaf.length).powi(2)
                * (leaf.length / longest).min(LONGEST_LEAF)
        });
        let rod = 2.0 * integral / distance;
        baked[point] =
            [rod.extend(distance / longest), (mesh.positions[point] - root - rod).extend(flutter)];
    }
    let headings = headings(mesh, &nodes, |point| baked[point][1].w);
    for ([_, offset], node) in baked.iter_mut().zip(nodes) {
        let code = |Leaf { first, .. }| leaf_code(headings[first as usize], scatter(first));
        offset.w += node.leaf.map_or(0.0, code);
    }
    baked
}

/// At each leaf's first point, the integral over the leaf of the gradient of its `flutter`. To first
/// order, a flap that is square to that leaves its area as it was.
fn headings(mesh: &TriMesh, nodes: &[Node], flutter: impl Fn(usize) -> f32) -> Vec<Vec3> {
    let mut headings = vec![Vec3::ZERO; nodes.len()];
    for &triangle in &mesh.triangles {
        let (face, points) = (mesh.corners(triangle), triangle.map(|point| point as usize));
        let normal = area_vector(face).normalize_or_zero();
        for (corner, point) in points.into_iter().enumerate() {
            if let Some(leaf) = nodes[point].leaf {
                let opposite = face[(corner + 2) % 3] - face[(corner + 1) % 3];
                headings[leaf.first as usize] += normal.cross(opposite) * flutter(point);
            }
        }
    }
    headings
}

/// `order` holds the points that move, farthest first.
fn join_tree(mesh: &TriMesh, growth: &Growth, order: &[u32]) -> Vec<Node> {
    let (distances, longest, count) = (&growth.distances, growth.longest(), mesh.positions.len());
    let mut rank = vec![usize::MAX; count];
    order.iter().enumerate().for_each(|(index, &point)| rank[point as usize] = index);
    // The cut meets a triangle at its farthest corner, and leaves it at its nearest.
    let mut changes = vec![Vec::new(); count];
    for &triangle in &mesh.triangles {
        let (mut corners, face) = (triangle.map(|point| point as usize), mesh.corners(triangle));
        corners.sort_by_key(|&point| rank[point]);
        let depth = (distances[corners[0]] - distances[corners[2]]).max(1e-3 * longest);
        let (width, center) =
            (f64::from(area_vector(face).length() / depth), centroid(face).as_dvec3());
        changes[corners[0]].push((1, width, center));
        changes[corners[2]].push((-1, -width, center));
    }

    let (mut groups, mut branches, mut nodes) =
        (Groups::new(count), vec![Branch::default(); count], vec![Node::default(); count]);
    let end_at = |nodes: &mut [Node], branch: &Branch, below: Option<u32>, ends_leaf: bool| {
        let last = mesh.positions[branch.last as usize];
        let is_cut = branch.crossed > 0 && branch.width > 0.0;
        let gap = last.midpoint(below.map_or(last, |below| mesh.positions[below as usize]));
        let base = below.map_or(0.0, |below| distances[below as usize]);
        let leaf = (ends_leaf && !branch.forks && branch.tip > base).then_some(Leaf {
            first: branch.last,
            base,
            length: branch.tip - base,
        });
        let spine = if is_cut { (branch.moment / branch.width).as_vec3() } else { gap };
        nodes[branch.last as usize] = Node { below, spine, leaf };
    };
    for (index, &point) in order.iter().enumerate() {
        let beyond =
            growth.neighbours[point as usize].iter().filter(|&&next| rank[next as usize] < index);
        let mut meeting: Vec<usize> = beyond.map(|&next| groups.root(next)).collect();
        meeting.sort_unstable();
        meeting.dedup();
        let distance = distances[point as usize];
        let counts = |branch: &Branch| {
            branch.forks
                || growth.starts_piece[branch.last as usize]
                || branch.tip - distance > SHORTEST_LEAF * longest
        };
        let forks = meeting.iter().filter(|&&group| counts(&branches[group])).count() > 1;
        let mut joined = Branch { last: point, tip: distance, forks, ..Branch::default() };
        for group in meeting {
            let branch = branches[group];
            end_at(&mut nodes, &branch, Some(point), forks && counts(&branch));
            (joined.tip, joined.forks) = (joined.tip.max(branch.tip), joined.forks || branch.forks);
            joined.crossed += branch.crossed;
            joined.width += branch.width;
            joined.moment += branch.moment;
            groups.join(point, group as u32);
        }
        for &(more, width, center) in &changes[point as usize] {
            joined.crossed = joined.crossed.saturating_add_signed(more);
            joined.width += width;
            joined.moment += center * width;
        }
        branches[groups.root(point)] = joined;
    }
    for &point in order.iter().filter(|&&point| groups.root(point) == point as usize) {
        end_at(&mut nodes, &branches[point as usize], None, true);
    }
    nodes
}
