//! Chooses the props whose cloth is simulated, and follows the bones of those that need them.

use glam::{Affine3A, Vec3};
use std::collections::BTreeSet;

use super::World;
use crate::deform::{Bone, DeformedShape, Viewer};
use crate::event::PropId;
use crate::prop::Running;
use crate::props::Entry;
use crate::space::axis_lengths;
use crate::threads::SharedList;

/// Cloth that is larger than this on screen is simulated, in pixels.
const NEAR: f32 = 48.0;
/// The most props whose cloth is. The largest on screen come first.
const BUDGET: usize = 128;
/// The most that start in one frame while a camera looks on, as each takes a few milliseconds to settle.
const STARTS: usize = 4;
/// One that is simulated counts as this much larger, so that none flickers at a border.
const HYSTERESIS: f32 = 1.25;

#[derive(Default)]
pub(super) struct Detail {
    viewers: Vec<Viewer>,
    /// The size that the budget is used up at, or 0.
    bar: f32,
    /// Those that ask to be simulated in this frame, with their sizes.
    asking: SharedList<(f32, u64, PropId)>,
    pub granted: Vec<PropId>,
    pub skinned: BTreeSet<PropId>,
    /// Those that have stepped, and need room for their annexes.
    pub unwritten: SharedList<PropId>,
}

impl Detail {
    /// How long a prop of this size is on screen. Both that and its middle are in its own space.
    #[inline]
    pub fn pixels(&self, pose: &Affine3A, center: Vec3, size: f32) -> f32 {
        match self.viewers.as_slice() {
            [] => f32::MAX,
            viewers => size * Viewer::pixels_per_unit(viewers, pose, (center, size)),
        }
    }

    #[inline]
    pub fn consider(
        &self,
        (id, tag): (PropId, u64),
        shape: &DeformedShape,
        pose: &Affine3A,
        is_detailed: bool,
    ) {
        let scale = axis_lengths(pose).max_element();
        let size = match self.viewers.as_slice() {
            [] => 1e6,
            viewers => {
                let (center, radius) = (
                    pose.transform_point3a(shape.bounds.center().into()),
                    0.25 * shape.bounds.size(),
                );
                shape.detail_size
                    * scale
                    * Viewer::pixels_per_metre(viewers, center, scale * radius)
            }
        };
        let size = size.min(1e6) * if is_detailed { HYSTERESIS } else { 1.0 };
        if size > NEAR && (is_detailed || size > self.bar) {
            self.asking.push((size, tag, id));
        }
    }
}

impl World {
    /// The cameras that props are seen by. Cloth that is small to all of them is a formula, and a crowd of props
    /// that are a few pixels long take turns, as in [`Self::set_seen`]. With none, all is near.
    pub fn set_viewers(&mut self, viewers: impl IntoIterator<Item = Viewer>) {
        self.detail.viewers.clear();
        self.detail.viewers.extend(viewers);
    }

    /// The last that were set.
    pub fn viewers(&self) -> &[Viewer] {
        &self.detail.viewers
    }

    /// Asks for the bones that deformers follow or avoid. Call it before each step. `pose_of` takes a
    /// prop's tag, and gives the way from the bone's mesh to the prop's space, through the skin if it is a joint.
    pub fn pose_bones(&mut self, mut pose_of: impl FnMut(u64, Bone) -> Option<Affine3A>) {
        let Detail { skinned, granted, .. } = &mut self.detail;
        skinned.retain(|&id| self.props.get(id).is_some_and(|prop| prop.stack().is_some()));
        for id in skinned.iter().chain(granted.iter().filter(|id| !skinned.contains(id))).copied() {
            let Some(Entry { prop, pace, .. }) = self.props.entry(id) else {
                continue;
            };
            let (Running::Deformed(stack), mut has_moved) = (&mut prop.running, false) else {
                continue;
            };
            let poses = &mut stack.extra.get_or_insert_default().bones;
            poses.resize(stack.shape.bones.len(), Affine3A::IDENTITY);
            for (own, &(bone, mesh_from_prop)) in poses.iter_mut().zip(&stack.shape.bones) {
                let pose = pose_of(prop.tag, bone).map(|pose| pose * mesh_from_prop);
                // Rounding must not keep a prop awake.
                let is_new = |pose: &Affine3A| {
                    pose.is_finite()
                        && pose.matrix3.determinant().is_normal()
                        && !pose.abs_diff_eq(*own, 1e-5)
                };
                if let Some(pose) = pose.filter(is_new) {
                    (*own, has_moved) = (pose, true);
                }
            }
            if has_moved {
                pace.wake();
            }
        }
    }

    /// Shares out the budget among those that asked. Returns the ones that were not simulated until now.
    pub(super) fn grant_detail(&mut self) -> Vec<PropId> {
        let Detail { asking, granted, bar, viewers, .. } = &mut self.detail;
        let asking = asking.items();
        asking.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)).then(a.2.cmp(&b.2)));
        let is_fresh = |id: &PropId| self.props.get(*id).is_some_and(|prop| !prop.is_detailed);
        let mut starts = 0..if viewers.is_empty() { BUDGET } else { STARTS };
        asking.retain(|(.., id)| !is_fresh(id) || starts.next().is_some());
        asking.truncate(BUDGET);
        *bar = asking.get(BUDGET - 1).map_or(0.0, |last| last.0);
        let fresh = asking.iter().map(|it| it.2).filter(is_fresh).collect();
        let mut mark = |id: PropId, is_detailed: bool| {
            if let Some(Entry { prop, pace, .. }) = self.props.entry(id) {
                (prop.is_detailed, pace.may_doze) = (is_detailed, false);
            }
        };
        granted.drain(..).for_each(|id| mark(id, false));
        granted.extend(asking.drain(..).map(|it| it.2));
        granted.iter().for_each(|&id| mark(id, true));
        fresh
    }

    pub(super) fn write_annexes(&mut self) {
        let unwritten = self.detail.unwritten.items();
        unwritten.sort_unstable();
        unwritten.dedup();
        for id in unwritten.drain(..) {
            if let Some(own) = self.props.entry(id)
                && let (pose, Running::Deformed(stack)) = (own.pose(), &mut own.prop.running)
            {
                stack.write(&own.prop.deformers, &pose, &mut self.table);
            }
        }
    }
}
