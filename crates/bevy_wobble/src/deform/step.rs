//! Advances the deformers, and writes each prop's record.

use std::sync::Arc;

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::prelude::*;
use wobble_core::deform::{Deformation, Flutter};

use super::jelly::JellyState;
use super::shape::DeformShape;
use super::{Flag, Jelly, Pulse, Wave, Wind};
use crate::limits::{SIGNED, within};
use crate::motion::{Motion, WobbleGravity};
use crate::table::{Slot, Table};

/// Both halves of a record hold the rest shape after this many frames of it.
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
    wave: f64,
    pulse: f64,
    flag: Option<Flutter>,
}

#[derive(Component)]
pub(crate) struct Deforming {
    pub(super) shape: Arc<DeformShape>,
    pub(super) pieces: Box<[Piece]>,
    pub(super) clocks: Clocks,
    pub(crate) now: Deformation,
    /// The prop's origin in the world, which the deformation measures from.
    pub(super) origin: Vec3,
    /// The farthest that the wave, pulse and jelly can move a point this frame, in metres.
    pub(super) reach: f32,
    slot: Slot,
    /// Whether last frame's record is in the table.
    has_past: bool,
    still_frames: u8,
}

impl Deforming {
    pub(super) fn new(
        shape: Arc<DeformShape>,
        slot: Slot,
        pieces: Vec<Piece>,
        clocks: Clocks,
    ) -> Self {
        Self {
            shape,
            pieces: pieces.into(),
            clocks,
            now: default(),
            origin: Vec3::ZERO,
            reach: 0.0,
            slot,
            has_past: false,
            still_frames: 0,
        }
    }

    /// In the prop's space.
    pub(crate) fn pinned_edge(&self) -> Option<[Vec3; 2]> {
        self.shape.cloth.or(self.shape.sheet).map(|cloth| [cloth.corner, cloth.corner + cloth.pin])
    }

    /// A record's first texel is the origin, and the distance to last frame's record: 0 for none.
    fn write(&mut self, table: &Table, keeps_past: bool) {
        let effects = [
            self.now.wave.is_some(),
            self.now.flag.is_some(),
            self.now.pulse.is_some(),
            self.now.jelly.is_some(),
        ];
        if effects != self.shape.effects {
            return;
        }
        let keeps_past = keeps_past && std::mem::replace(&mut self.has_past, true);
        if keeps_past {
            table.keep_as_previous(&self.slot);
        }
        let mut record = [Vec4::ZERO; 1 + Deformation::MOST_TEXELS];
        let [header, texels @ ..] = &mut record;
        *header = self.origin.extend(if keeps_past { (self.slot.len() / 2) as f32 } else { 0.0 });
        let len = 1 + self.now.pack(texels);
        table.write(&self.slot, &record[..len]);
    }
}

/// A record holds the origin and each effect, for this frame and for the last.
pub(super) fn record_len(effects: [bool; 4]) -> usize {
    let texels = effects.into_iter().zip(Deformation::TEXELS).filter(|(has, _)| *has);
    2 * (1 + texels.map(|(_, texels)| texels).sum::<usize>())
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Deformers {
    state: &'static mut Deforming,
    pose: &'static GlobalTransform,
    motion: Ref<'static, Motion>,
    wave: Option<&'static Wave>,
    flag: Option<&'static Flag>,
    pulse: Option<&'static Pulse>,
    jelly: Option<(Ref<'static, Jelly>, &'static mut JellyState)>,
}

pub(super) fn advance<F: QueryFilter>(
    mut props: Query<Deformers, F>,
    motion_cameras: Query<(), With<MotionVectorPrepass>>,
    table: Res<Table>,
    wind: Res<Wind>,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
) {
    let (gravity, keeps_past) = (gravity.get(), !motion_cameras.is_empty());
    let (dt, precise_dt, seconds) =
        (time.delta_secs(), time.delta_secs_f64(), time.elapsed_secs_f64());
    let up = -gravity.normalize_or_zero();
    let turn = |phase: f64, hertz: f32| {
        let phase = phase + f64::from(hertz) * precise_dt;
        if (0.0..1.0).contains(&phase) { phase } else { phase.rem_euclid(1.0) }
    };
    props.par_iter_mut().for_each(|mut prop| {
        let disturbed = prop.motion.is_changed()
            || (prop.jelly.as_ref())
                .is_none_or(|(jelly, state)| jelly.is_changed() || state.is_changed());
        if !disturbed && prop.state.still_frames >= FRAMES_TO_SLEEP {
            return;
        }
        let pose = prop.pose.affine();
        let linear = Mat3::from(pose.matrix3);
        let scale =
            Vec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length());
        if !(scale.min_element() > 0.0 && (scale + Vec3::from(pose.translation)).is_finite()) {
            return;
        }
        let state = &mut *prop.state;
        let Deforming { shape, clocks, now, origin, reach, still_frames, .. } = state;
        let size = (shape.bounds.extent() * scale).max_element();
        (*origin, *reach) = (pose.translation.into(), 0.0);

        // An effect that has just been removed holds still until the new shape is ready.
        if let (Some(wave), Some(sheet)) = (prop.wave, &shape.sheet) {
            clocks.wave = turn(clocks.wave, wave.hertz());
            now.wave = Some(wave.record(sheet, linear, scale, clocks.wave as f32));
        }
        if let Some(pulse) = prop.pulse.filter(|_| shape.effects[2]) {
            clocks.pulse = within(pulse.phase, SIGNED)
                .map_or(turn(clocks.pulse, 1.0 / pulse.seconds()), |phase| turn(phase.into(), 0.0));
            now.pulse = Some(pulse.record(size, clocks.pulse as f32));
            *reach += pulse.reach(size);
        }
        if let (Some(flag), Some(cloth)) = (prop.flag, &shape.cloth) {
            let flutter = clocks.flag.get_or_insert_with(|| Flutter::new(seed_at(*origin)));
            let air = wind.at(*origin, up, seconds) - prop.motion.movement.velocity;
            let settings = flag.settings();
            flutter.step(cloth, linear, air, gravity, settings, dt);
            now.flag = Some(flutter.record(cloth, linear, settings));
        }
        let mut at_rest = false;
        if let Some((jelly, state)) = prop.jelly.as_mut().filter(|_| shape.effects[3]) {
            let settings = jelly.settings(size);
            state.jiggle.step(prop.motion.movement.kick, &settings, size, dt);
            let record = state.jiggle.record(&settings, shape.bounds, linear);
            **now.jelly.get_or_insert_with(|| record.into()) = record;
            at_rest = state.jiggle.is_at_rest() && shape.effects == [false, false, false, true];
        }
        *reach += now.wave.as_ref().map_or(0.0, |wave| wave.reach())
            + now.jelly.as_ref().map_or(0.0, |jelly| jelly.reach(size));
        *still_frames = if at_rest && !disturbed { *still_frames + 1 } else { 0 };
        state.write(&table, keeps_past);
    });
}

fn seed_at(origin: Vec3) -> u32 {
    origin
        .to_array()
        .into_iter()
        .fold(0, |seed, at| seed.wrapping_mul(8191) ^ (at * 64.0) as i32 as u32)
}
