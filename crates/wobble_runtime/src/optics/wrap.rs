//! A vessel's side, unrolled. A ray that leaves the glass looks here for the back of a label, which
//! is not on the screen to be found.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};
use wobble_core::internal::mesh::area_vector;
use wobble_core::internal::vessel::WallFields;

use super::Picture;
use crate::part::Part;

/// Round the axis, and up it.
const SIZE: UVec2 = UVec2::new(128, 96);
/// How far off the glass a label may stand, as a share of the vessel's width.
const REACH: f32 = 0.04;

/// The points of a prop's parts that lie on its glass.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Wrap(Vec<Patch>);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
struct Patch {
    texel: u16,
    part: u16,
    uv: Vec2,
}

impl Wrap {
    pub(super) fn new(fields: &WallFields, parts: &[(&Part, bool)]) -> Self {
        let mut patches = Vec::new();
        // Glass comes first, so that what is stuck on it is painted over it.
        for wanted in [true, false] {
            for (index, &(part, is_glass)) in (0..=u16::MAX).zip(parts) {
                if is_glass == wanted && !(is_glass && part.uvs.is_empty()) {
                    let uvs = (0..=u16::MAX).zip(unroll(fields, part));
                    patches.extend(
                        uvs.filter_map(|(texel, uv)| Some(Patch { texel, part: index, uv: uv? })),
                    );
                }
            }
        }
        Self(patches)
    }

    /// Bytes of linear colour, premultiplied by coverage; `None` if there is no label. `label_at` gives
    /// a part's linear colour at a UV, where that is solid. It repeats across, and is sampled linearly.
    pub fn paint(&self, label_at: impl Fn(usize, Vec2) -> Option<Vec3>) -> Option<Picture> {
        let mut texels = vec![[0u8; 4]; SIZE.element_product() as usize];
        for patch in &self.0 {
            if let Some(color) = label_at(patch.part.into(), patch.uv) {
                texels[usize::from(patch.texel)] =
                    color.extend(1.0).to_array().map(|it| (it * 255.0) as u8);
            }
        }
        (texels.iter().any(|texel| texel[3] > 0))
            .then(|| Picture { size: SIZE, bytes: texels.into_flattened() })
    }
}

/// For each texel, the part's UV where a ray out from the axis meets it on the glass.
fn unroll(fields: &WallFields, part: &Part) -> Vec<Option<Vec2>> {
    let (mesh, bounds) = (part.mesh(), fields.bounds);
    let (to_field, reach) =
        (fields.from_model * part.prop_from_mesh, REACH * bounds.extent().xz().min_element());
    let mut found = vec![None; SIZE.element_product() as usize];
    for &triangle in &mesh.triangles {
        let [a, b, c] = mesh.corners(triangle).map(|corner| to_field.transform_point3(corner));
        let normal = area_vector([a, b, c]);
        let start = a.xz().to_angle();
        let places = [a, b, c].map(|corner| {
            let turns = (start + a.xz().angle_to(corner.xz())) / TAU + 0.5;
            Vec2::new(turns, (corner.y - bounds.min.y) / bounds.extent().y) * SIZE.as_vec2() - 0.5
        });
        let low = places[0].min(places[1]).min(places[2]).ceil().as_ivec2();
        let high = places[0].max(places[1]).max(places[2]).floor().as_ivec2();
        let rows = low.y.max(0)..=high.y.min(SIZE.y as i32 - 1);
        for (x, y) in rows.flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let at = (Vec2::new(x as f32, y as f32) + 0.5) / SIZE.as_vec2();
            let (origin, out) = (
                Vec3::Y * (bounds.min.y + at.y * bounds.extent().y),
                Vec2::from_angle((at.x - 0.5) * TAU),
            );
            let out = Vec3::new(out.x, 0.0, out.y);
            let point = origin + out * (normal.dot(a - origin) / normal.dot(out));
            let weight = |from: Vec3, to: Vec3| {
                area_vector([point, from, to]).dot(normal) / normal.length_squared()
            };
            let weights = Vec3::new(weight(b, c), weight(c, a), weight(a, b));
            if !(point.is_finite() && weights.min_element() > -1e-3) {
                continue;
            }
            let wall = fields.outer_at(point);
            if wall.w.abs() < reach && wall.xyz().dot(normal.normalize()).abs() > 0.6 {
                let uvs = triangle
                    .map(|vertex| part.uvs.get(vertex as usize).copied().unwrap_or_default());
                found[(y * SIZE.x as i32 + x.rem_euclid(SIZE.x as i32)) as usize] =
                    Some(uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z);
            }
        }
    }
    found
}
