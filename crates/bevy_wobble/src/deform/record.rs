//! A prop's deformation at this moment, and its record in the table.

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_core::internal::deform::{Deformation, JellySettings};

use super::jelly::JellyState;
use super::step::Deforming;
use super::{Flag, Jelly, Pulse, Wave};
use crate::motion::axis_lengths;
use crate::sight::Revealed;
use crate::table::{Slot, Table};

const LONGEST: usize = 1 + Deformation::MOST_TEXELS;

/// The first texel is the prop's origin and the address of last frame's record; the effects follow.
pub(super) struct Record {
    pub slot: Slot,
    /// Last frame's, which exists only while a camera wants motion vectors.
    past: Option<Slot>,
}

impl Record {
    pub fn allocate(table: &mut Table, effects: [bool; 4]) -> Option<Self> {
        Some(Self { slot: table.allocate(len(effects))?, past: None })
    }
}

fn len(effects: [bool; 4]) -> usize {
    let texels = effects.into_iter().zip(Deformation::TEXELS).filter(|(has, _)| *has);
    1 + texels.map(|(_, texels)| texels).sum::<usize>()
}

pub(super) struct Effects<'a> {
    pub wave: Option<&'a Wave>,
    pub flag: Option<&'a Flag>,
    pub pulse: Option<&'a Pulse>,
    pub jelly: Option<(JellySettings, &'a JellyState)>,
}

impl Effects<'_> {
    /// Those that the shape was made for.
    fn deformation(&self, state: &Deforming, pose: &Affine3A) -> Deformation {
        let (Deforming { shape, clocks, .. }, mut now) = (state, Deformation::default());
        let (linear, scale) = (Mat3::from(pose.matrix3), axis_lengths(pose));

        if let (Some(wave), Some(sheet)) = (self.wave, &shape.sheet) {
            now.wave = Some(wave.record(sheet, linear, scale, clocks.wave as f32));
        }
        if let (Some(flag), Some(cloth), Some(flutter)) = (self.flag, &shape.cloth, &clocks.flag) {
            now.flag = Some(flutter.record(cloth, linear, flag.settings()));
        }
        if let (Some(pulse), true) = (self.pulse, shape.effects[2]) {
            now.pulse = Some(pulse.record(shape.size_at(scale), clocks.pulse as f32));
        }
        if let (Some((settings, body)), true) = (&self.jelly, shape.effects[3]) {
            now.jelly = Some(body.jiggle.record(settings, shape.bounds, linear));
        }
        now
    }
}

/// Works deformations out when they are asked for, so that a prop keeps none.
#[derive(SystemParam)]
pub(crate) struct Deformations<'w, 's> {
    pub props: Query<'w, 's, (Entity, Ref<'static, Deforming>)>,
    effects: Query<
        'w,
        's,
        AnyOf<(
            &'static Wave,
            &'static Flag,
            &'static Pulse,
            (&'static Jelly, &'static JellyState),
        )>,
    >,
}

impl Deformations<'_, '_> {
    fn effects(&self, prop: Entity, pose: &Affine3A) -> Option<(&Deforming, Effects<'_>)> {
        let (state, scale) = (self.props.get(prop).ok()?.1.into_inner(), axis_lengths(pose));
        let (wave, flag, pulse, jelly) = self.effects.get(prop).ok()?;
        let jelly = jelly.map(|(jelly, body)| (jelly.settings(state.shape.size_at(scale)), body));
        (scale.min_element() > 0.0).then_some((state, Effects { wave, flag, pulse, jelly }))
    }

    /// Of a prop that stands at `pose`.
    pub fn of(&self, prop: Entity, pose: &Affine3A) -> Option<Deformation> {
        self.effects(prop, pose).map(|(state, effects)| effects.deformation(state, pose))
    }
}

#[derive(SystemParam)]
pub(super) struct Recorder<'w> {
    table: Res<'w, Table>,
}

impl Recorder<'_> {
    /// `follows` says that the table holds the prop as it was in the last frame.
    pub fn write(&self, state: &Deforming, effects: &Effects, pose: &Affine3A, follows: bool) {
        let now = effects.deformation(state, pose);
        // An effect that has just been removed holds still until the new shape is ready.
        if [now.wave.is_some(), now.flag.is_some(), now.pulse.is_some(), now.jelly.is_some()]
            != state.shape.effects
        {
            return;
        }
        let (Record { slot, past }, mut texels) = (&state.record, [Vec4::ZERO; LONGEST]);
        let past = past.as_ref().filter(|_| follows);
        if let Some(past) = past {
            let last = &mut texels[..len(state.shape.effects)];
            self.table.read(slot, last);
            self.table.write(past, last);
        }
        let [header, rest @ ..] = &mut texels;
        *header = pose.translation.extend(past.unwrap_or(slot).address());
        let len = 1 + now.pack(rest);
        self.table.write(slot, &texels[..len]);
    }
}

pub(super) fn write_revealed(
    revealed: Res<Revealed>,
    deformations: Deformations,
    poses: Query<&GlobalTransform>,
    recorder: Recorder,
) {
    for &prop in &revealed.0 {
        if let Ok(pose) = poses.get(prop).map(GlobalTransform::affine)
            && let Some((state, effects)) = deformations.effects(prop, &pose)
        {
            recorder.write(state, &effects, &pose, false);
        }
    }
}

/// Gives each prop room for last frame's record while any camera wants motion vectors.
pub(super) fn keep_past(
    cameras: Query<(), With<MotionVectorPrepass>>,
    mut props: Query<&mut Deforming>,
    mut table: ResMut<Table>,
    mut was_wanted: Local<bool>,
) {
    let wanted = !cameras.is_empty();
    if std::mem::replace(&mut *was_wanted, wanted) || wanted {
        for mut state in props.iter_mut().filter(|state| state.record.past.is_some() != wanted) {
            let len = len(state.shape.effects);
            state.record.past = wanted.then(|| table.allocate(len)).flatten();
        }
    }
}
