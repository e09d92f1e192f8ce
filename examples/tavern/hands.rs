//! Moves the tavern's things as the player asks. It knows nothing of liquid.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::room::{BOTTLE, Bottle, CAULDRON, LADLE, Ladle, RUM, Tankard};

#[derive(Resource, Default)]
pub struct Hands {
    /// Of the tankard, along the counter.
    pub place: f32,
    pub draws_ale: bool,
    pub pours_rum: bool,
    pub shakes: bool,
    /// Seconds into a ladle's round trip.
    pub ladling: Option<f32>,
    pub has_thrown: bool,
}

const OVER: Vec3 = Vec3::new(CAULDRON.x, 0.25, CAULDRON.z);
const UNDER: Vec3 = Vec3::new(CAULDRON.x, 0.03, CAULDRON.z);
/// The ladle's round trip: a time, a place and a tilt in degrees.
const SCOOP: [(f32, Vec3, f32); 7] = [
    (0.0, OVER, 0.0),
    (0.7, UNDER, 0.0),
    (1.2, UNDER, 0.0),
    (2.2, OVER, 0.0),
    (3.4, Vec3::new(LADLE - 0.07, 0.12, 0.0), 0.0),
    (5.4, Vec3::new(LADLE - 0.065, 0.19, 0.0), -95.0),
    (6.2, OVER, 0.0),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Hands>().add_systems(Update, (carry, scoop, tip));
}

/// Follows a goal with no jerk, as a hand does. `lead` is a point that runs ahead of `own`.
fn follow(own: &mut f32, lead: &mut f32, goal: f32, rate: f32, dt: f32) {
    lead.smooth_nudge(&goal, rate, dt);
    own.smooth_nudge(lead, rate, dt);
}

fn carry(
    mut tankard: Single<&mut Transform, With<Tankard>>,
    mut state: Local<[f32; 4]>,
    hands: Res<Hands>,
    time: Res<Time>,
) {
    let [place, lead, lift, lift_lead] = &mut *state;
    follow(place, lead, hands.place, 4.0, time.delta_secs());
    follow(lift, lift_lead, f32::from(hands.shakes), 8.0, time.delta_secs());
    let swing = (TAU * 3.5 * time.elapsed_secs()).sin() * lift.powi(3);
    tankard.translation = Vec3::new(*place + 0.03 * swing, 0.08 * *lift + 0.04 * swing, 0.0);
}

fn scoop(
    mut ladle: Single<&mut Transform, With<Ladle>>,
    mut hands: ResMut<Hands>,
    time: Res<Time>,
) {
    let now = hands.ladling.map_or(0.0, |seconds| seconds + time.delta_secs());
    let leg = SCOOP.windows(2).find(|leg| now < leg[1].0);
    hands.ladling = hands.ladling.and(leg).map(|_| now);
    if let Some([from, to]) = leg {
        let share = EaseFunction::SmoothStep.sample_clamped((now - from.0) / (to.0 - from.0));
        ladle.translation = from.1.lerp(to.1, share);
        ladle.rotation = Quat::from_rotation_z(from.2.lerp(to.2, share).to_radians());
    }
}

fn tip(
    mut bottle: Single<&mut Transform, With<Bottle>>,
    mut state: Local<(f32, f32, Vec3)>,
    hands: Res<Hands>,
    time: Res<Time>,
) {
    let ((tilt, lead, velocity), dt) = (&mut *state, time.delta_secs());
    if hands.has_thrown {
        *velocity += Vec3::NEG_Y * 9.81 * dt;
        bottle.translation += *velocity * dt;
        return;
    }
    *velocity = Vec3::new(0.2, 0.3, 0.5);
    follow(tilt, lead, f32::from(hands.pours_rum), 4.0, dt);
    // It turns about its mouth.
    bottle.rotation = Quat::from_rotation_z(30f32.lerp(88.0, *tilt).to_radians());
    bottle.translation =
        Vec3::new(RUM + 0.045, 0.42f32.lerp(0.21, *tilt), 0.0) - bottle.rotation * Vec3::Y * BOTTLE;
}
