//! The deformers' settings that decide a shape.

use std::convert::Infallible;
use std::sync::Arc;

use bevy::prelude::*;
use wobble_core::internal::deform::ClothHints;

use super::shape::DeformShape;
use super::step::Deforming;
use super::{Flag, Jelly, Pulse, Wave};
use crate::Mask;
use crate::limits::{POSITIVE, within};
use crate::prop::{Effect, Outfit, Part, PartData, Upload};

/// Limits how far a deformed prop's coarse triangles are split, so that they can bend.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Refinement {
    /// The most triangles that may be added. Default: 24,000.
    pub budget: u32,
}

impl Default for Refinement {
    fn default() -> Self {
        Self::within(24_000)
    }
}

impl Refinement {
    /// Only the mesh's own vertices move.
    pub const OFF: Self = Self::within(0);

    /// Adds at most this many triangles.
    pub const fn within(budget: u32) -> Self {
        Self { budget }
    }
}

/// Where one effect acts. Lengths are in the prop's own units.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Reach {
    pub part: Option<String>,
    pub mask: Option<Mask>,
    /// The wavelength that the mesh must be fine enough for, if the user gave one.
    pub wavelength: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DeformRecipe {
    pub(super) wave: Option<Reach>,
    pub(super) flag: Option<Reach>,
    pub(super) pulse: Option<Reach>,
    pub(super) jelly: Option<Reach>,
    /// The way that a wave with no mask grows.
    pub(super) wave_travel: Option<Vec3>,
    pub(super) cloth: ClothHints,
    /// The part that has a shell, and the size of its plates, as far as the user gave them.
    pub(super) shell: Option<(Option<String>, Option<f32>)>,
    pub(super) budget: u32,
}

impl DeformRecipe {
    /// Wave, flag, pulse and jelly, in that order.
    pub(super) fn reaches(&self) -> [Option<&Reach>; 4] {
        [&self.wave, &self.flag, &self.pulse, &self.jelly].map(Option::as_ref)
    }

    pub(super) fn masks(&self) -> impl Iterator<Item = &Mask> {
        self.reaches().into_iter().flatten().filter_map(|reach| reach.mask.as_ref())
    }
}

impl Effect for DeformRecipe {
    type Shape = DeformShape;
    type State = Deforming;

    fn of(entity: EntityRef, scale: f32) -> Option<Self> {
        let (wave, flag) = (entity.get::<Wave>(), entity.get::<Flag>());
        let (pulse, jelly) = (entity.get::<Pulse>(), entity.get::<Jelly>());
        // In steps, so that copies at like scales share a shape, and animating a length seldom makes one.
        let local = |metres: Option<f32>, steps: f32| {
            within(metres, POSITIVE)
                .map(|metres| (((metres / scale).log2() * steps + 0.37).floor() / steps).exp2())
        };
        let reach = |part: &Option<String>, mask: &Option<Mask>, wavelength: Option<f32>| Reach {
            part: part.clone(),
            mask: mask.clone(),
            wavelength: local(wavelength, 2.0),
        };
        let recipe = Self {
            wave: wave.map(|wave| reach(&wave.part, &wave.mask, wave.wavelength)),
            flag: flag.map(|flag| reach(&flag.part, &flag.mask, None)),
            pulse: pulse.map(|pulse| reach(&pulse.part, &pulse.mask, None)),
            jelly: jelly.map(|jelly| reach(&jelly.part, &jelly.mask, jelly.wavelength)),
            wave_travel: wave
                .filter(|wave| wave.mask.is_none())
                .and_then(|wave| wave.travel?.try_normalize()),
            cloth: flag.map(Flag::hints).unwrap_or_default(),
            shell: pulse
                .and_then(|pulse| pulse.shell.as_ref())
                .map(|shell| (shell.part.clone(), local(shell.plate, 8.0))),
            budget: entity.get::<Refinement>().copied().unwrap_or_default().budget,
        };
        recipe.reaches().iter().any(Option::is_some).then_some(recipe)
    }

    fn part_names(&self) -> Vec<&str> {
        let parts = self.reaches().into_iter().flatten().map(|reach| &reach.part);
        parts
            .chain(self.shell.as_ref().map(|(part, _)| part))
            .filter_map(Option::as_deref)
            .collect()
    }

    fn load_images(&mut self, server: &AssetServer) -> Vec<Handle<Image>> {
        for reach in
            [&mut self.wave, &mut self.flag, &mut self.pulse, &mut self.jelly].into_iter().flatten()
        {
            if let Some(mask) = &mut reach.mask {
                let Ok(()) = mask.load_textures(&mut |path| {
                    Ok::<_, Infallible>(
                        server.load(bevy::asset::AssetPath::from_path_buf(path.into())),
                    )
                });
            }
        }
        self.masks().flat_map(Mask::images).cloned().collect()
    }

    fn prepare(
        self,
        parts: Vec<PartData>,
        images: Vec<(AssetId<Image>, Image)>,
    ) -> Result<Upload<DeformShape>, String> {
        super::shape::prepare(&self, &parts, &images)
    }

    fn dress(
        world: &mut World,
        prop: Entity,
        parts: &[Part],
        shape: Arc<DeformShape>,
        outfit: &mut Outfit,
    ) -> Option<()> {
        super::dress::dress(world, prop, parts, shape, outfit)
    }
}
