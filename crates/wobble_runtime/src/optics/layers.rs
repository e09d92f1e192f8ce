//! When the picture has to be copied again, so that one body is seen through another.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4Swizzles};
use wobble_core::internal::Bounds;

use crate::space::width_of;

/// A body that is fewer pixels wide does not refract, and reads no copy. `look_through` in `sight.wgsl` fades that in above this.
const FEW_PIXELS: f32 = 10.0;
/// Each costs a pass over the screen.
const MOST_COPIES: usize = 32;

/// Where a refracting body is in a view.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// In pixels from the middle of the view.
    low: Vec2,
    high: Vec2,
    /// In metres from the eye.
    distance: f32,
    /// In metres.
    width: f32,
    pub(super) pixels_per_metre: f32,
    pub(super) is_on_screen: bool,
}

impl Footprint {
    /// For a box at `pose`, in a view of this many pixels.
    pub fn new(
        bounds: Bounds,
        pose: &Affine3A,
        view_from_world: &Affine3A,
        clip_from_view: &Mat4,
        pixels: Vec2,
    ) -> Self {
        let corners = bounds.corners(*view_from_world * *pose);
        let middle = corners[0].midpoint(corners[7]);
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for clip in corners.map(|corner| *clip_from_view * corner.extend(1.0)) {
            // A corner that is behind the eye lies infinitely far to its own side.
            let at = clip.xy() / clip.w.max(1e-6) * 0.5 * pixels;
            (low, high) = (low.min(at), high.max(at));
        }
        let sides = Vec3::from_array([1, 2, 4].map(|corner| corners[corner].distance(corners[0])));
        let nearness = (*clip_from_view * middle.extend(1.0)).w.max(1e-6);
        Self {
            low,
            high,
            distance: -middle.z,
            width: width_of(sides),
            pixels_per_metre: 0.5 * pixels.y * clip_from_view.y_axis.y.abs() / nearness,
            is_on_screen: low.cmplt(0.5 * pixels).all() && high.cmpgt(-0.5 * pixels).all(),
        }
    }

    fn pixels_wide(&self) -> f32 {
        self.width * self.pixels_per_metre
    }

    /// Whether it reads the copy at all.
    pub fn refracts(&self) -> bool {
        self.pixels_wide() > FEW_PIXELS
    }

    /// Whether `behind` can show in it. A lens also shows what stands a little to the side, farther back.
    fn shows(&self, behind: &Self) -> bool {
        let gap = (behind.distance - self.distance) / self.width;
        let margin = self.pixels_wide() * (gap - 0.5).clamp(-0.15, 1.5);
        (self.low - margin).cmplt(behind.high).all() && (self.high + margin).cmpgt(behind.low).all()
    }
}

/// For blended things from back to front, those before which the picture must be copied. `None` is
/// anything that is not a refracting body. When there would be too many, the smallest bodies go without.
pub fn fresh_copies(drawn: &[Option<Footprint>]) -> Vec<usize> {
    let mut copies: Vec<usize> = Vec::new();
    for (index, body) in drawn.iter().enumerate() {
        let Some(body) = body.filter(Footprint::refracts) else {
            continue;
        };
        let is_stale = |&last: &usize| {
            drawn[last..index]
                .iter()
                .rev()
                .any(|other| other.is_none_or(|other| body.shows(&other)))
        };
        if copies.last().is_none_or(is_stale) {
            copies.push(index);
        }
    }
    if let Some(later) = copies.get_mut(1..) {
        let size = |index: &usize| drawn[*index].map_or(0.0, |body| body.pixels_wide());
        later.sort_by(|a, b| size(b).total_cmp(&size(a)));
    }
    copies.truncate(MOST_COPIES);
    copies.sort_unstable();
    copies
}
