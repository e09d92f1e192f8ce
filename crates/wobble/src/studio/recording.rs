//! Turns what the hand does to an object into its keys.

use bevy::prelude::*;
use serde_json::{Value as Json, json};

use super::Studio;
use crate::scene::{Object, Pose};
use crate::show::{Actor, Held, Show};

/// A key is left out if the object then strays by less than this share of its size.
const STRAY: f32 = 0.002;
/// Seconds that the scene goes on after a recording, for what was shaken to settle.
const TAIL: f64 = 1.0;

#[derive(Default)]
pub(super) struct Recording {
    pub is_armed: bool,
    /// The object, and where it has been so far.
    take: Option<(usize, Vec<(f64, Pose)>)>,
}

/// The pose of an object's copy, with the angles that are nearest to `near`, so that its keys do not spin it.
fn pose_of(actor: EntityRef, near: Vec3) -> Option<Pose> {
    let (own, offset) = (actor.get::<Transform>()?, actor.get::<Actor>()?.grid_offset);
    let (z, y, x) = own.rotation.to_euler(EulerRot::ZYX);
    let one = Vec3::new(x, y, z).map(f32::to_degrees);
    let other = Vec3::new(one.x + 180.0, 180.0 - one.y, one.z + 180.0);
    let [one, other] =
        [one, other].map(|angles| angles + ((near - angles) / 360.0).round() * 360.0);
    let degrees = if one.distance(near) <= other.distance(near) { one } else { other };
    Some(Pose { position: own.translation - offset, degrees, scale: own.scale })
}

/// Douglas and Peucker's method, over time.
fn thinned(samples: &[(f64, Pose)], size: f32) -> Vec<(f64, Pose)> {
    let (mut kept, mut pending) = (vec![samples[0]], vec![(0, samples.len() - 1)]);
    while let Some((first, last)) = pending.pop().filter(|(first, last)| first < last) {
        let ((start, from), (end, to)) = (samples[first], samples[last]);
        let stray = |at: usize| {
            let (time, pose) = samples[at];
            let between = from.toward(to, (time - start) / (end - start));
            between.position.distance(pose.position) / size
                + between.degrees.distance(pose.degrees).to_radians() / 2.0
        };
        match (first + 1..last)
            .max_by(|&a, &b| stray(a).total_cmp(&stray(b)))
            .filter(|&at| stray(at) > STRAY)
        {
            Some(at) => pending.extend([(at, last), (first, at)]),
            None => kept.push(samples[last]),
        }
    }
    kept
}

fn key(object: &Object, (time, pose): (f64, Pose), size: f32) -> Json {
    let rounded = |numbers: Vec3, unit: f64| {
        numbers.to_array().map(|it| (f64::from(it) / unit).round() * unit + 0.0)
    };
    let unit = 10f64.powf((1e-4 * f64::from(size)).log10().floor());
    let mut key = json!({ "time": (time * 1e4).round() / 1e4, "position": rounded(pose.position, unit), "rotation": rounded(pose.degrees, 0.01) });
    if object.key.iter().any(|key| key.scale.is_some()) {
        key["scale"] = json!(object.pose_at(time).scale);
    }
    key
}

impl Studio {
    /// `is_dragging` is whether a button is down.
    pub(super) fn record(&mut self, is_dragging: bool, world: &mut World) {
        let in_hand = self.hands.in_hand(is_dragging).filter(|_| self.recording.is_armed);
        let actor =
            in_hand.and_then(|it| world.get_entity(it).ok()).filter(EntityRef::contains::<Held>);
        let Some((actor, object)) = actor.and_then(|it| Some((it, it.get::<Actor>()?.object)))
        else {
            if let Some((object, samples)) =
                self.recording.take.take().filter(|take| take.1.len() > 1)
            {
                self.keep_keys(object, &samples, world);
                self.recording.is_armed = false;
            }
            return;
        };
        self.playback.paused = false;
        let (show, (_, samples)) =
            (world.resource::<Show>(), self.recording.take.get_or_insert((object, Vec::new())));
        let last = samples.last().copied();
        let near =
            last.map_or(show.scene.object[object].pose_at(show.time()), |last| last.1).degrees;
        if last.is_none_or(|last| show.time() > last.0 + 2e-4) {
            samples.extend(pose_of(actor, near).map(|pose| (show.time(), pose)));
        }
    }

    /// Keys the selected object where it is now.
    pub(super) fn add_key(&mut self, world: &mut World) {
        let (actor, show) = (self.selected_actor(world), world.resource::<Show>());
        let near =
            show.scene.object.get(self.selected).map(|object| object.pose_at(show.time()).degrees);
        if let Some(pose) =
            actor.zip(near).and_then(|(actor, near)| pose_of(world.entity(actor), near))
        {
            self.keep_keys(self.selected, &[(show.time(), pose)], world);
        }
    }

    /// The new keys take the place of those in the same stretch of time.
    fn keep_keys(&mut self, index: usize, samples: &[(f64, Pose)], world: &World) {
        let Some(object) = self.document.scene.object.get(index) else { return };
        let size = (world.resource::<Show>().size_of(index)
            * samples[0].1.scale.abs().max_element())
        .max(1e-6);
        let (list, stretch) = (
            format!("/object/{index}/key"),
            samples[0].0 - 1e-4..=samples[samples.len() - 1].0 + 1e-4,
        );
        let old = self.document.get(&list).as_array().map_or(&[][..], Vec::as_slice);
        let is_replaced = |&at: &usize| stretch.contains(&old[at]["time"].as_f64().unwrap_or(0.0));
        let mut edits: Vec<(String, Json)> = (0..old.len())
            .rev()
            .filter(is_replaced)
            .map(|at| (format!("{list}/{at}"), Json::Null))
            .collect();
        let new = thinned(samples, size).into_iter().map(|sample| key(object, sample, size));
        match old.len() - edits.len() {
            0 => edits = vec![(list.clone(), Json::Null), (list, new.collect())],
            kept => edits.extend((kept..).map(|at| format!("{list}/{at}")).zip(new)),
        }
        let end =
            ((stretch.end() + if samples.len() > 1 { TAIL } else { -1e-3 }) * 10.0).ceil() / 10.0;
        edits
            .extend((end > self.document.scene.duration).then(|| ("/duration".into(), end.into())));
        let outcome = self.document.set_all(&edits);
        self.complain(outcome);
    }
}
