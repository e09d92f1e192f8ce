//! Advances the deformers, and writes each prop's record.

use std::sync::Arc;

use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::prelude::*;
use wobble_core::Bounds;
use wobble_core::deform::{Deformation, Flutter};

use super::jelly::JellyState;
use super::shape::DeformShape;
use super::{Flag, Jelly, Pulse, Wave, Wind};
use crate::limits::{SIGNED, within};
use crate::motion::{Motion, WobbleGravity};
use crate::table::{Slot, Table};

/// A mesh entity that is drawn deformed.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub entity: Entity,
    /// The user's entity: itself, or the shell that it is the core of.
    pub part: Entity,
    /// At rest, in the mesh's space.
    pub bounds: Bounds,
}

/// What outlasts a change of shape. Phases are in turns and wrap, so no run is too long for them.
#[derive(Default)]
pub(super) struct Clocks {
    wave: f64,
    pulse: f64,
    flag: Option<Flutter>,
}

#[derive(Component)]
pub(crate) struct Deforming {
    pub(super) shape: Arc<DeformShape>,
    pub(super) pieces: Vec<Piece>,
    pub(super) clocks: Clocks,
    pub(crate) now: Deformation,
    /// The prop's origin in the world, which the deformation measures from.
    pub(super) origin: Vec3,
    /// The farthest that the wave, pulse and jelly can move a point this frame, in metres.
    pub(super) reach: f32,
    slot: Slot,
}

impl Deforming {
    pub(super) fn new(
        shape: Arc<DeformShape>,
        slot: Slot,
        pieces: Vec<Piece>,
        clocks: Clocks,
    ) -> Self {
        Self { shape, pieces, clocks, now: default(), origin: Vec3::ZERO, reach: 0.0, slot }
    }
}

/// A record holds the origin and each effect, for this frame and for the last.
pub(super) fn record_len(effects: [bool; 4]) -> usize {
    2 * (1 + effects
        .into_iter()
        .zip(Deformation::TEXELS)
        .filter(|(has, _)| *has)
        .map(|(_, texels)| texels)
        .sum::<usize>())
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Deformers {
    state: &'static mut Deforming,
    pose: &'static GlobalTransform,
    motion: &'static Motion,
    wave: Option<&'static Wave>,
    flag: Option<&'static Flag>,
    pulse: Option<&'static Pulse>,
    jelly: Option<(&'static Jelly, &'static mut JellyState)>,
}

pub(super) fn advance<F: QueryFilter>(
    mut props: Query<Deformers, F>,
    wind: Res<Wind>,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
) {
    let (gravity, dt) = (gravity.get(), time.delta_secs());
    props.par_iter_mut().for_each(|mut prop| {
        let linear = Mat3::from(prop.pose.affine().matrix3);
        if !prop.pose.affine().is_finite()
            || [linear.x_axis, linear.y_axis, linear.z_axis].contains(&Vec3::ZERO)
        {
            return;
        }
        let Deforming { shape, clocks, now, origin, reach, .. } = &mut *prop.state;
        let scale =
            Vec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length());
        let size = (shape.bounds.extent() * scale).max_element();
        let turn = |phase: f64, hertz: f32| {
            (phase + f64::from(hertz) * time.delta_secs_f64()).rem_euclid(1.0)
        };
        (*origin, *reach) = (prop.pose.translation(), 0.0);

        // An effect that has just been removed holds still until the new shape is ready.
        if let Some((wave, sheet)) = prop.wave.zip(shape.sheet.as_ref()) {
            clocks.wave = turn(clocks.wave, wave.hertz());
            now.wave = Some(wave.record(sheet, linear, clocks.wave as f32));
        }
        if let Some(pulse) = prop.pulse.filter(|_| shape.effects[2]) {
            clocks.pulse = within(pulse.phase, SIGNED)
                .map_or(turn(clocks.pulse, 1.0 / pulse.seconds()), |phase| turn(phase.into(), 0.0));
            now.pulse = Some(pulse.record(size, clocks.pulse as f32));
            *reach += pulse.reach(size);
        }
        if let Some((flag, cloth)) = prop.flag.zip(shape.cloth.as_ref()) {
            let seed = origin
                .to_array()
                .into_iter()
                .fold(0u32, |seed, at| seed.wrapping_mul(8191) ^ (at * 64.0) as i32 as u32);
            let flutter = clocks.flag.get_or_insert_with(|| Flutter::new(seed));
            let air = wind.at(*origin, -gravity.normalize_or_zero(), time.elapsed_secs_f64())
                - prop.motion.movement.velocity;
            flutter.step(cloth, linear, air, gravity, flag.settings(), dt);
            now.flag = Some(flutter.record(cloth, linear, flag.settings()));
        }
        if let Some((jelly, state)) = prop.jelly.as_mut().filter(|_| shape.effects[3]) {
            let settings = jelly.settings(size);
            state.jiggle.step(prop.motion.movement.kick, &settings, size, dt);
            now.jelly = Some(state.jiggle.record(&settings, shape.bounds, linear));
        }
        *reach += now.wave.map_or(0.0, |wave| wave.reach())
            + now.jelly.map_or(0.0, |jelly| jelly.reach(size));
    });
}

pub(super) fn write(
    props: Query<&Deforming>,
    mut table: ResMut<Table>,
    mut record: Local<Vec<Vec4>>,
) {
    for state in &props {
        let half = state.slot.len() / 2;
        record.clear();
        record.push(state.origin.extend(half as f32));
        state.now.pack(&mut record);
        if record.len() != half {
            continue;
        }
        match &table.read(&state.slot)[..half] {
            [header, ..] if header.w == 0.0 => record.extend_from_within(..),
            last_frame => record.extend_from_slice(last_frame),
        }
        table.write(&state.slot, &record);
    }
}
