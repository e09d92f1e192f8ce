//! A liquid, as its vessel's mouth sees it.

use glam::Vec3;
use wobble_core::internal::pour::Weir;
use wobble_core::internal::toss::Headroom;

use super::LiquidState;

const LIP_CHECKS_PER_SECOND: f32 = 100.0;

impl LiquidState {
    pub(super) fn headroom(&self) -> Headroom {
        let (fill, depth) = (self.fill().clamp(0.003, 1.0), self.modes.depth);
        let area =
            self.vessel().opening().filter(|_| self.is_open()).map_or(Vec3::ZERO, |it| it.area());
        let mouth = self.linear().inverse().transpose() * area * self.linear().determinant().abs();
        Headroom {
            height: depth * (1.0 - fill) / fill,
            depth,
            radius: 2.0 * self.modes.spread[0],
            mouth: mouth * (depth / (fill * self.capacity())),
        }
    }

    /// The shares of a frame at which its lip is looked at. A slosh can top it and fall back within a long one.
    pub fn moments(&self, dt: f32) -> impl ExactSizeIterator<Item = f32> + Clone + use<> {
        let count = if self.is_stirred() {
            (dt * LIP_CHECKS_PER_SECOND).ceil().clamp(1.0, 8.0)
        } else {
            1.0
        };
        (0..count as u32).map(move |index| (index + 1) as f32 / count)
    }

    /// Its lip, if it is open, at one of those moments. The last is at the surface that was found last.
    pub fn weir(&self, gravity: Vec3, when: f32, dt: f32) -> Option<Weir<'_>> {
        let now = self.is_open().then(|| Weir {
            vessel: self.vessel(),
            linear: self.linear(),
            up: self.slosh.normal(),
            surface: self.surface,
            waves: self.waves(),
            fill: self.fill(),
            gravity: self.slosh.pouring_weight(gravity),
        })?;
        let Some(stirred) = self.stirred.as_ref().filter(|_| when < 1.0) else {
            return Some(now);
        };
        let between = self.last_pose.matrix3 * (1.0 - when) + now.linear * when;
        let linear = if between.determinant() / now.linear.determinant() > 0.9 {
            between
        } else {
            now.linear
        };
        let up = stirred.swing.normal_at(self.slosh.up(), when, dt);
        Some(Weir {
            linear,
            up,
            surface: self.vessel().level(linear.transpose() * up, now.fill),
            ..now
        })
    }

    /// Whether pouring has anything to take from it.
    pub fn is_losing(&self, gravity: Vec3, dt: f32) -> bool {
        let runs_over = |when| self.weir(gravity, when, dt).is_some_and(|weir| weir.runs_over());
        self.ejections.iter().any(|it| it.share > 0.0)
            || (self.is_open() && self.moments(dt).any(runs_over))
    }
}
