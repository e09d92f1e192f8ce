//! Advances the deformers.

use std::sync::Arc;

use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use smallvec::SmallVec;
use wobble_core::internal::deform::Flutter;

use super::bounds::Regrown;
use super::jelly::JellyState;
use super::record::{Effects, Record, Recorder};
use super::shape::DeformShape;
use super::{Flag, Jelly, Pulse, Wave, Wind};
use crate::changes::stay_awake;
use crate::limits::{SIGNED, within};
use crate::motion::{Moved, Tracked, Tracking, WobbleGravity, axis_lengths};
use crate::sight::InSight;

/// This frame's record and the last one's both hold the rest shape after this many frames of it.
const FRAMES_TO_SLEEP: u8 = 2;

/// A mesh entity that is drawn deformed.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub entity: Entity,
    /// The user's entity: itself, or the shell that it is the core of.
    pub part: Entity,
}

/// What outlasts a change of shape. Phases are in turns and wrap, so no run is too long for them.
#[derive(Default)]
pub(super) struct Clocks {
    pub wave: f64,
    pub pulse: f64,
    pub flag: Option<Box<Flutter>>,
}

#[derive(Component)]
pub(crate) struct Deforming {
    pub(super) shape: Arc<DeformShape>,
    pub(super) pieces: SmallVec<[Piece; 1]>,
    pub(super) clocks: Clocks,
    pub(super) record: Record,
    /// In metres, no less than the wave, pulse and jelly can move a point.
    pub(super) reach: f32,
    pub(super) still_frames: u8,
}

impl Deforming {
    /// In the prop's space.
    pub(crate) fn pinned_edge(&self) -> Option<[Vec3; 2]> {
        self.shape.cloth.or(self.shape.sheet).map(|cloth| [cloth.corner, cloth.corner + cloth.pin])
    }

    /// Whether the reach had to change. Some room to spare saves that in most frames.
    fn make_room(&mut self, needed: f32, size: f32) -> bool {
        let is_outgrown = needed > self.reach || needed < self.reach - 0.25 * size;
        if is_outgrown {
            self.reach = needed + 0.03 * size;
        }
        is_outgrown
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Deformers {
    entity: Entity,
    state: &'static mut Deforming,
    pose: &'static GlobalTransform,
    in_sight: &'static InSight,
    tracked: Option<Tracked>,
    wave: Option<&'static Wave>,
    flag: Option<&'static Flag>,
    pulse: Option<&'static Pulse>,
    jelly: Option<(Ref<'static, Jelly>, &'static mut JellyState)>,
}

type Awake = Or<(Changed<Deforming>, Moved, Changed<Jelly>, Changed<JellyState>)>;

pub(super) fn advance<F: QueryFilter>(
    mut props: Query<Deformers, (F, Awake)>,
    tracking: Tracking,
    recorder: Recorder,
    regrown: Res<Regrown>,
    wind: Res<Wind>,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
    system: SystemChangeTick,
) {
    let (gravity, follow, wind) = (gravity.get(), tracking.follower(), wind.field());
    let (dt, precise_dt, seconds) =
        (time.delta_secs(), time.delta_secs_f64(), time.elapsed_secs_f64());
    let up = -gravity.normalize_or_zero();
    let turn = |phase: f64, hertz: f32| {
        let phase = phase + f64::from(hertz) * precise_dt;
        if (0.0..1.0).contains(&phase) { phase } else { phase.rem_euclid(1.0) }
    };
    props.par_iter_mut().for_each(|mut prop| {
        let pose = prop.pose.affine();
        let motion = prop.tracked.as_mut().map(|tracked| follow(prop.entity, tracked, &pose));
        let (linear, origin, scale) =
            (Mat3::from(pose.matrix3), Vec3::from(pose.translation), axis_lengths(&pose));
        if !(scale.min_element() > 0.0 && (scale + origin).is_finite()) {
            return;
        }
        let state = &mut *prop.state;
        let Deforming { shape, clocks, .. } = state;
        let extent = shape.bounds.extent() * scale;
        let (size, mut reach, mut at_rest) = (extent.max_element(), 0.0, false);

        if let (Some(wave), Some(sheet)) = (prop.wave, &shape.sheet) {
            clocks.wave = turn(clocks.wave, wave.hertz());
            reach += wave.height((linear * sheet.fly).length()).abs();
        }
        if let Some(pulse) = prop.pulse {
            clocks.pulse = match within(pulse.phase, SIGNED) {
                Some(phase) => turn(phase.into(), 0.0),
                None => turn(clocks.pulse, 1.0 / pulse.actual_period()),
            };
            reach += pulse.reach(size);
        }
        if let (Some(flag), Some(cloth), Some(motion)) = (prop.flag, &shape.cloth, motion) {
            let flutter = clocks.flag.get_or_insert_with(|| Flutter::new(seed_at(origin)).into());
            let air = wind(up, origin, seconds) - motion.movement.velocity;
            flutter.step(cloth, linear, air, gravity, flag.settings(), dt);
        }
        let mut jiggling = None;
        if let (Some((jelly, body)), Some(motion)) = (&mut prop.jelly, motion) {
            let (settings, disturbed) =
                (jelly.settings(size), jelly.is_changed() || body.is_changed());
            body.jiggle.step(motion.movement.kick, &settings, size, dt);
            reach += body.jiggle.reach(&settings, extent);
            at_rest = motion.still
                && !disturbed
                && body.jiggle.is_at_rest()
                && shape.effects == [false, false, false, true];
            jiggling = Some((settings, &**body));
        }
        if state.make_room(reach, size) {
            regrown.add(prop.entity);
        }
        if prop.in_sight.any() {
            let effects =
                Effects { wave: prop.wave, flag: prop.flag, pulse: prop.pulse, jelly: jiggling };
            recorder.write(state, &effects, &pose, true);
        }
        state.still_frames = if at_rest { state.still_frames.saturating_add(1) } else { 0 };
        if state.still_frames < FRAMES_TO_SLEEP {
            stay_awake(&mut prop.state, &system);
        }
    });
}

fn seed_at(origin: Vec3) -> u32 {
    origin
        .to_array()
        .into_iter()
        .fold(0, |seed, at| seed.wrapping_mul(8191) ^ (at * 64.0) as i32 as u32)
}
