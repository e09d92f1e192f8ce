//! The keys that move an object's node, relative to its parent's.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::timeline::Plan;
use crate::error::{Outcome, failure};
use crate::scene::{Attach, Object};

const MOST_KEYS: f64 = 1e6;
/// Degrees between keys. Engines turn the short way about one axis, so a turn about several needs more.
const ABOUT_ONE_AXIS: f32 = 30.0;
const ABOUT_SEVERAL: f32 = 3.0;

/// What is seen of an object whose own keys do not say where it is.
#[derive(Default)]
pub(super) struct Poses {
    sampled: Vec<Transform>,
    /// A parent's uneven scale, which a node between the two undoes, as glTF has no shear.
    pub stretch: Option<Vec3>,
    is_started: bool,
}

impl Poses {
    pub fn is_started(&self) -> bool {
        self.is_started
    }

    pub fn record(&mut self, world: &World, entity: Entity, object: &Object, is_still: bool) {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        let own = world.get::<Transform>(entity).copied().unwrap_or_default();
        let global = |entity| world.get::<GlobalTransform>(entity).copied().unwrap_or_default();
        match world.get::<ChildOf>(entity).filter(|_| object.attach != Attach::Fixed) {
            Some(parent) => {
                let parent = global(parent.parent());
                if is_first {
                    let scale = parent.scale().abs();
                    let is_uneven = scale.max_element() > 1.001 * scale.min_element();
                    self.stretch =
                        (is_uneven && scale.element_product().is_normal()).then_some(scale);
                }
                let undone = Affine3A::from_scale(self.stretch.unwrap_or(Vec3::ONE));
                let pose = undone * parent.affine().inverse() * global(entity).affine();
                let pose = Transform::from_matrix(pose.into());
                self.sampled.push(if pose.is_finite() { pose } else { own });
            }
            None if is_still || object.on_first_poke.is_some() => self.sampled.push(own),
            None => {}
        }
    }

    /// There is at least one. `offset` is the copy's place in its grid.
    pub fn keys(
        &self,
        object: &Object,
        offset: Vec3,
        plan: &Plan,
    ) -> Outcome<Vec<(f64, Transform)>> {
        if !self.sampled.is_empty() {
            return Ok(plan
                .keys()
                .into_iter()
                .map(|(time, at)| (time, self.sampled[at]))
                .collect());
        }
        let pose = |time: f64| {
            let pose = object.pose_at(time).transform();
            (time, pose.with_translation(pose.translation + offset))
        };
        Ok(times(object, plan.length)?.into_iter().map(pose).collect())
    }
}

/// Times between which straight blending follows an object's keys.
fn times(object: &Object, length: f64) -> Outcome<Vec<f64>> {
    let mut times = vec![0.0];
    for (index, key) in object.key.iter().enumerate() {
        let ((since, from), (_, to)) = (object.before_key(index), object.before_key(index + 1));
        let span = key.time - since;
        if key.teleport || span < 1e-6 {
            // As late as a 32-bit time can be told from the key's.
            times.push(key.time - (1e-6 * key.time).max(1e-5));
        } else {
            let turn = (to.degrees - from.degrees).abs();
            let widest = if turn.max_element() == turn.element_sum() {
                ABOUT_ONE_AXIS
            } else {
                ABOUT_SEVERAL
            };
            let eased = if key.ease && from != to { 32.0 } else { 1.0 };
            let step = span / f64::from((turn.element_sum() / widest).ceil().max(eased));
            if times.len() as f64 + (key.time.min(length) - since) / step > MOST_KEYS {
                return Err(failure!(
                    "object `{}` needs more than {MOST_KEYS} keys to turn so far; slow it, or lower `duration`",
                    object.name
                ));
            }
            let between = (1..).map(|at| since + step * f64::from(at));
            times.extend(
                between.take_while(|time| *time < key.time.min(length) - 0.5 * step.min(1e-3)),
            );
        }
        times.push(key.time);
    }
    times.retain(|time| (0.0..length).contains(time));
    times.push(length);
    times.sort_by(f64::total_cmp);
    Ok(times)
}
