//! Tells a vessel's glass from its labels and corks. Many models paint them all on one texture: the
//! commonest colour is taken to be the glass, and what differs from it is drawn solid.

use glam::{Vec2, Vec3, Vec4};
use wobble_core::internal::mesh::area_vector;

use crate::part::Part;

const PROBES: usize = 192;
/// In texels: how finely a triangle is searched for labels.
const SEARCH_STEP: f32 = 4.0;
/// A few milliseconds' worth, in all of a mesh.
const MOST_SEARCHED: usize = 30_000;

/// The commonest of the colours, and 1 if there are others.
pub(super) fn usual_color(colors: &[Vec3]) -> Vec4 {
    let alike = |usual: Vec3| colors.iter().filter(|&&color| !is_label(color, usual)).count();
    let usual = colors.iter().copied().max_by_key(|&color| alike(color)).unwrap_or(Vec3::ONE);
    usual.extend(f32::from(alike(usual) < colors.len()))
}

/// The twin of `is_label` in `fluid.wgsl`.
pub(super) fn is_label(color: Vec3, usual: Vec3) -> bool {
    let [own, usual] = [color, usual].map(|color| color.map(f32::sqrt) + 0.03);
    own.normalize().distance(usual.normalize()) > 0.16
        || !(0.45..=1.9).contains(&(own.length() / usual.length()))
}

/// UVs that are spread evenly over a mesh's area.
pub(super) fn probes(part: &Part) -> Vec<Vec2> {
    let (geometry, uvs) = (part.mesh(), &part.uvs);
    let per_area = PROBES as f32 / geometry.area();
    let mut probes = Vec::new();
    let mut owed = 0.5;
    for triangle in geometry.triangles.iter().filter(|_| !uvs.is_empty() && per_area.is_finite()) {
        owed += area_vector(geometry.corners(*triangle)).length() * per_area;
        while owed >= 1.0 {
            owed -= 1.0;
            let [a, b, c] =
                triangle.map(|vertex| uvs.get(vertex as usize).copied().unwrap_or_default());
            let spread = (Vec2::new(0.7549, 0.5698) * (probes.len() + 1) as f32).fract();
            probes.push(a.lerp(b.lerp(c, spread.y), spread.x.sqrt()));
        }
    }
    probes
}

/// Those of the triangles that may have some label on them. Any that there is no time to search are among them.
pub fn labelled_triangles(
    (triangles, uvs): (&[[u32; 3]], &[Vec2]),
    texture_size: Vec2,
    is_label_at: impl Fn(Vec2) -> bool,
) -> Vec<[u32; 3]> {
    let mut left = MOST_SEARCHED;
    let may_have_label = |triangle: &&[u32; 3]| {
        let mut corners = triangle.map(|at| uvs.get(at as usize).copied().unwrap_or_default());
        let texels = |from: Vec2, to: Vec2| ((to - from) * texture_size).length();
        let sides = [0, 1, 2].map(|at| texels(corners[(at + 1) % 3], corners[(at + 2) % 3]));
        // Lines fan out to the shortest side, as a palette's triangles are often slivers.
        corners.rotate_left(Vec3::from(sides).min_position());
        let steps = |length: f32| usize::from((length / SEARCH_STEP).ceil() as u16).max(1);
        let (lines, along) =
            (steps(Vec3::from(sides).min_element()), steps(Vec3::from(sides).max_element()));
        let Some(then) = left.checked_sub((lines + 1) * (along + 1)) else {
            return true;
        };
        left = then;
        let [tip, first, second] = corners;
        (0..=lines).any(|line| {
            let end = first.lerp(second, line as f32 / lines as f32);
            (0..=along).any(|step| is_label_at(tip.lerp(end, step as f32 / along as f32)))
        })
    };
    triangles.iter().filter(may_have_label).copied().collect()
}
