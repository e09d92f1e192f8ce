//! Straightens a bent body, so that the straight distance between two of its points is the way through it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat3, Quat, Vec3};

use crate::mesh::{Groups, TriMesh, directions};
use crate::rays::Collider;

const LANDMARKS: usize = 72;
/// A body in which no way is longer than this many times the straight one is left as it is.
const DETOUR: f32 = 1.3;

/// For each vertex of a welded mesh, how far it moves and how it turns. `None` if the body is straight enough.
///
/// Landmarks are laid out by stress majorisation, and the rest follow them. Pieces that do not touch are moved far apart.
pub fn unbend(mesh: &TriMesh) -> Option<Vec<(Vec3, Quat)>> {
    let (landmarks, nearest) = landmarks(mesh)?;
    let (size, inward) = (mesh.bounds().size(), -mesh.solid().volume.signum());
    let normals = directions(mesh);
    let points = Vec::from_iter(landmarks.iter().map(|&vertex| mesh.positions[vertex]));
    let spacing = (mesh.area() / points.len() as f32).sqrt();

    let mut neighbours = vec![Vec::new(); points.len()];
    for [a, b] in mesh
        .triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]])
    {
        let [a, b] = [a, b].map(|vertex| nearest[vertex as usize]);
        if !neighbours[a].contains(&b) {
            neighbours[a].push(b);
        }
    }
    let (rays, mut shells) = (Collider::new(mesh), Groups::shells(mesh));
    let shell_of = Vec::from_iter(landmarks.iter().map(|&vertex| shells.root(vertex as u32)));
    let inside = |at: usize| points[at] + normals[landmarks[at]] * (inward * 0.004 * size);
    let pairs = || (0..points.len()).flat_map(|a| (0..points.len()).map(move |b| (a, b)));
    let bridges = bridges(mesh, &nearest);
    let is_joined = |&(a, b): &(usize, usize)| match shell_of[a] == shell_of[b] {
        true => neighbours[a].contains(&b) || rays.cast([inside(a), inside(b)]).is_none(),
        false => bridges.contains(&(a, b)),
    };
    let mut ways = vec![vec![f32::INFINITY; points.len()]; points.len()];
    pairs().filter(is_joined).for_each(|(a, b)| {
        (ways[a][b], ways[b][a]) = (points[a].distance(points[b]), points[a].distance(points[b]))
    });
    for (via, (a, b)) in (0..points.len()).flat_map(|via| pairs().map(move |pair| (via, pair))) {
        ways[a][b] = ways[a][b].min(ways[a][via] + ways[via][b]);
    }
    pairs()
        .any(|(a, b)| ways[a][b] > DETOUR * points[a].distance(points[b]) + 0.25 * size)
        .then_some(())?;

    let mut laid = lay_out(&points, &ways);
    let turns =
        Vec::from_iter((0..points.len()).map(|at| turn(at, &points, &laid, &ways[at], spacing)));
    let piece = |at: usize| ways[at].iter().position(|way| way.is_finite()).unwrap_or(at);
    let pieces = Vec::from_iter((0..points.len()).filter(|&at| piece(at) == at));
    (0..points.len()).for_each(|at| {
        laid[at].x += 8.0 * size * pieces.partition_point(|&first| first < piece(at)) as f32
    });

    let follow = |(&point, &own): (&Vec3, &usize)| {
        let (mut place, mut spin, mut total) = (Vec3::ZERO, Quat::IDENTITY * 0.0, 0.0);
        let least = point.distance_squared(points[own]);
        // Only landmarks that are near through the body count, or one tip would pull on the other.
        for other in
            (0..points.len()).filter(|&other| other == own || ways[own][other] < 3.0 * spacing)
        {
            let weight = ((least - point.distance_squared(points[other]))
                / (0.5 * spacing * spacing))
                .min(8.0)
                .exp();
            place += (laid[other] + turns[other] * (point - points[other])) * weight;
            (spin, total) = (
                spin + turns[other] * weight.copysign(turns[other].dot(turns[own])),
                total + weight,
            );
        }
        (place / total - point, spin.normalize())
    };
    Some(mesh.positions.iter().zip(&nearest).map(follow).collect())
}

/// The pairs of landmarks by which pieces touch or overlap.
fn bridges(mesh: &TriMesh, nearest: &[usize]) -> BTreeSet<(usize, usize)> {
    let (mut groups, mut shells, size) =
        (Groups::shells(mesh), BTreeMap::<usize, Vec<[u32; 3]>>::new(), mesh.bounds().size());
    mesh.triangles
        .iter()
        .for_each(|&face| shells.entry(groups.root(face[0])).or_default().push(face));
    let (mut bridges, every) = (BTreeSet::new(), mesh.triangles.len().div_ceil(3000));
    for (root, faces) in shells.iter().filter(|_| shells.len() > 1) {
        let solid = Collider::new(&mesh.subset(faces.iter().copied()));
        let others = shells
            .iter()
            .filter(|other| other.0 != root)
            .flat_map(|other| other.1.iter().step_by(every));
        for (vertex, point) in
            others.map(|face| (face[0] as usize, mesh.positions[face[0] as usize]))
        {
            if let Some((face, _)) = solid.nearest(point, 0.1 * size)
                && solid
                    .tangent(point, 0.1 * size, true)
                    .is_some_and(|plane| plane.height(point) < 0.02 * size)
            {
                bridges.insert((nearest[vertex], nearest[faces[face][0] as usize]));
            }
        }
    }
    bridges
}

/// Vertices that are spread evenly over the surface, and for each vertex the one that is nearest along it.
fn landmarks(mesh: &TriMesh) -> Option<(Vec<usize>, Vec<usize>)> {
    let mut around = vec![Vec::new(); mesh.positions.len()];
    for &[a, b, c] in &mesh.triangles {
        [(a, [b, c]), (b, [c, a]), (c, [a, b])]
            .into_iter()
            .for_each(|(own, others)| around[own as usize].extend(others));
    }
    let mut gaps =
        Vec::from_iter(around.iter().map(|others| if others.is_empty() { 0.0 } else { f32::MAX }));
    let (mut landmarks, mut nearest) = (Vec::new(), vec![0; gaps.len()]);
    while let Some(next) = (0..gaps.len())
        .max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))
        .filter(|&it| gaps[it] > 0.0 && landmarks.len() < LANDMARKS)
    {
        let mut front = std::collections::BinaryHeap::from([(std::cmp::Reverse(0), next)]);
        while let Some((std::cmp::Reverse(bits), vertex)) = front.pop() {
            let gap = f32::from_bits(bits);
            if gap < gaps[vertex] {
                (gaps[vertex], nearest[vertex]) = (gap, landmarks.len());
                let onward = around[vertex].iter().map(|&other| other as usize).map(|other| {
                    (gap + mesh.positions[vertex].distance(mesh.positions[other]), other)
                });
                front.extend(
                    onward
                        .filter(|&(gap, other)| gap < gaps[other])
                        .map(|(gap, other)| (std::cmp::Reverse(gap.to_bits()), other)),
                );
            }
        }
        landmarks.push(next);
    }
    // With more pieces than landmarks, there is no telling which touch.
    (landmarks.len() > 3 && gaps.iter().all(|&gap| gap < f32::MAX)).then_some((landmarks, nearest))
}

fn lay_out(points: &[Vec3], ways: &[Vec<f32>]) -> Vec<Vec3> {
    let mut laid = points.to_vec();
    for round in 0..400 {
        for at in 0..laid.len() {
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for (&other, &way) in laid.iter().zip(&ways[at]).filter(|(_, way)| way.is_normal()) {
                // Long ways straighten it first, and short ones then put its thickness right.
                let weight = if round < 300 { 1.0 } else { way.powi(-2) };
                (sum, total) = (
                    sum + (other + (laid[at] - other).normalize_or_zero() * way) * weight,
                    total + weight,
                );
            }
            laid[at] = if total > 0.0 { sum / total } else { laid[at] };
        }
    }
    laid
}

/// The rotation that best takes a landmark's surroundings to where they were laid (Müller and others, 2016).
fn turn(at: usize, points: &[Vec3], laid: &[Vec3], ways: &[f32], spacing: f32) -> Quat {
    let mut moments = Mat3::ZERO;
    for other in (0..points.len()).filter(|&other| ways[other] < 3.0 * spacing) {
        let (from, to) = (points[other] - points[at], laid[other] - laid[at]);
        moments += Mat3::from_cols(to * from.x, to * from.y, to * from.z);
    }
    (0..40).fold(Quat::IDENTITY, |turn, _| {
        let axes = Mat3::from_quat(turn);
        let [torque, grip] = [0, 1, 2].iter().fold([Vec3::ZERO; 2], |[torque, grip], &axis| {
            [
                torque + axes.col(axis).cross(moments.col(axis)),
                grip + axes.col(axis) * moments.col(axis),
            ]
        });
        (Quat::from_scaled_axis(
            (torque / (grip.element_sum().abs() + 1e-20)).clamp_length_max(1.0),
        ) * turn)
            .normalize()
    })
}
