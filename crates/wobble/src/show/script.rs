//! Plays a scene's keys, pokes and reactions.

use bevy::prelude::*;
use bevy_wobble::{DeformedSurfaces, Grip, Poke, Poked, Teleported};

use super::{Actor, FastForward, Show};
use crate::scene::{Reaction, is_between};

/// A held object trails the pointer by this many seconds, as a mouse moves in jerks that no hand makes.
const LAG: f32 = 0.07;

/// Where the user has put an object. Its keys no longer move it.
#[derive(Component)]
pub struct Held(pub Transform);

pub(super) fn follow_hand(mut held: Query<(&mut Transform, &Held)>, time: Res<Time>) {
    for (mut transform, Held(hand)) in &mut held {
        transform.translation.smooth_nudge(&hand.translation, 1.0 / LAG, time.delta_secs());
        transform.rotation.smooth_nudge(&hand.rotation, 1.0 / LAG, time.delta_secs());
    }
}

pub(super) fn play(
    mut show: ResMut<Show>,
    mut actors: Query<(Entity, &mut Actor, &mut Transform, Has<Held>)>,
    mut commands: Commands,
    time: Res<Time>,
    fast_forward: Option<Res<FastForward>>,
) {
    let (last, runs_freely) = (show.span.1, time.delta_secs() > 0.0 && fast_forward.is_none());
    show.replay.take_if(|replay| runs_freely && replay.has_arrived());
    let untouched = || actors.iter().all(|(.., held)| !held);
    let loops = show.interactive && runs_freely && last >= show.scene.duration && untouched();
    show.span =
        if last < 0.0 || loops { (-1.0, 0.0) } else { (last, last + time.delta_secs_f64()) };
    show.has_looped = loops;
    let (after, now) = show.span;

    for (entity, mut actor, mut transform, held) in &mut actors {
        let object = &show.scene.object[actor.object];
        if held || (object.key.is_empty() && actor.reacting.is_none() && !loops) {
            continue;
        }
        let mut pose = object.pose_at(now);
        if let (Some(elapsed), Some(reaction)) = (&mut actor.reacting, &object.on_first_poke) {
            *elapsed += time.delta_secs();
            pose = pose.toward(
                pose.with(reaction.position, reaction.rotation, None),
                fallen(reaction, *elapsed).into(),
            );
        }
        pose.position += actor.grid_offset;
        transform.set_if_neq(pose.transform());
        if object.teleports_in(after, now) || (loops && object.pose_at(last) != object.pose_at(0.0))
        {
            commands.entity(entity).insert(Teleported);
        }
    }
}

/// From 0 to 1: slowly at first, as a thing that tips over, and then a bounce.
fn fallen(reaction: &Reaction, elapsed: f32) -> f32 {
    const LANDS: f32 = 0.7;
    match (elapsed / reaction.duration).min(1.0) {
        share if share < LANDS => (share / LANDS).powf(2.5),
        share => 1.0 - 0.5 * (share - LANDS) * (1.0 - share) / (1.0 - LANDS).powi(2),
    }
}

/// On a jelly that a scripted finger holds, until this time.
#[derive(Component)]
pub(super) struct HeldUntil(f64);

pub(super) fn poke(
    show: Res<Show>,
    surfaces: DeformedSurfaces,
    held: Query<(Entity, &HeldUntil)>,
    mut commands: Commands,
) {
    for (jelly, _) in held.iter().filter(|(_, until)| show.has_looped || until.0 <= show.span.1) {
        commands.entity(jelly).remove::<(Grip, HeldUntil)>();
    }
    let due = show.scene.poke.iter().filter(|poke| is_between(poke.time, show.span.0, show.span.1));
    for poke in due.filter(|poke| poke.in_window || !show.interactive || show.replay.is_some()) {
        let direction = Dir3::new(Vec3::from(poke.toward) - Vec3::from(poke.from)).ok();
        match direction.and_then(|direction| {
            Some((direction, surfaces.cast_ray(Ray3d::new(poke.from.into(), direction))?))
        }) {
            Some((direction, hit)) => {
                commands.trigger(
                    Poke::new(hit.prop, hit.point)
                        .with_direction(*direction)
                        .with_strength(poke.strength),
                );
                if poke.hold > 0.0 {
                    let mut grip = Grip::new(hit.point);
                    grip.pull = poke.pull.map(Vec3::from);
                    commands.entity(hit.prop).insert((grip, HeldUntil(poke.time + poke.hold)));
                }
            }
            None => warn!(
                "the poke at {} s hits no jelly; aim its `from` and `toward` at one",
                poke.time
            ),
        }
    }
}

pub(super) fn note_poke(
    poked: On<Poked>,
    show: Option<ResMut<Show>>,
    mut actors: Query<&mut Actor>,
) {
    let (Some(mut show), Ok(target)) = (show, actors.get(poked.entity).map(|actor| actor.object))
    else {
        return;
    };
    show.pokes.push((poked.entity, poked.first));
    for mut actor in actors.iter_mut().filter(|_| poked.first) {
        let object = &show.scene.object[actor.object];
        let trigger = object
            .on_first_poke
            .as_ref()
            .and_then(|reaction| reaction.of.as_ref().or(object.parent.as_ref()));
        if trigger == Some(&show.scene.object[target].name) {
            actor.reacting.get_or_insert(0.0);
        }
    }
}
