use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bevy_color::LinearRgba;
use glam::Affine3;
use wobble_core::internal::Plane;
use wobble_core::internal::mesh::directions;
use wobble_core::internal::vessel::Vessel;

use super::top::Top;
use super::{LiquidPreset, LiquidState, PlainLook, VesselShape};
use crate::optics::ShadedMesh;
use crate::prelude::*;

/// What a running [`Liquid`](super::Liquid) is doing, in the world and in SI units. In Bevy, Wobble
/// inserts it beside the `Liquid` and keeps it up to date.
///
/// ```
/// # use wobble_runtime::liquid::ComputedLiquid;
/// fn describe(liquid: &ComputedLiquid) -> String {
///     format!("{:.2} litres, sloshing at {:.0}%", liquid.litres(), 100.0 * liquid.slosh())
/// }
/// ```
#[cfg_attr(feature = "bevy", derive(Component))]
pub struct ComputedLiquid {
    shape: Arc<VesselShape>,
    now: Reading,
}

struct Reading {
    /// Unpadded, as every vessel of a crowd has one.
    pose: Affine3,
    /// The mean surface in the vessel's space. Heights above it are metres in the world.
    surface: Plane,
    normal: Vec3,
    top: Option<Arc<Top>>,
    /// Of the top layer.
    color: Vec3,
    glow: Vec3,
    opacity: f32,
    preset: LiquidPreset,
    fill: f32,
    swing: f32,
    frequency: f32,
    agitation: f32,
    swirl: f32,
    open: bool,
}

/// The light that a glowing liquid throws on what is near it, as a round lamp.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Glow {
    /// In the world.
    pub position: Vec3,
    /// In metres.
    pub radius: f32,
    /// Its linear colour as it is shown, times the area that it shows. Over the camera's exposure, that is candela.
    pub intensity: Vec3,
    /// How far its light can be seen, in metres.
    pub range: f32,
}

impl Reading {
    fn of(state: &LiquidState) -> Self {
        let (slosh, top) = (&state.slosh, state.contents.top());
        Self {
            pose: state.pose,
            surface: state.surface,
            normal: slosh.normal(),
            top: state.stirred.as_ref().and_then(|stirred| stirred.top.clone()),
            color: top.color,
            glow: top.glow,
            opacity: top.opacity,
            preset: state.settings.preset,
            fill: state.fill(),
            swing: slosh.swing(),
            frequency: state.frequency,
            agitation: slosh.agitation(),
            swirl: slosh.swirl(),
            open: state.is_open(),
        }
    }
}

impl ComputedLiquid {
    pub(crate) fn of(state: &LiquidState) -> Self {
        Self { shape: state.shape.clone(), now: Reading::of(state) }
    }

    pub(crate) fn follow(&mut self, state: &LiquidState) {
        // Threads would fight over the count of a shape that a crowd shares.
        if !Arc::ptr_eq(&self.shape, &state.shape) {
            self.shape = state.shape.clone();
        }
        self.now = Reading::of(state);
    }

    fn vessel(&self) -> &Vessel {
        &self.shape.vessel
    }

    /// What the vessel holds when it is full, in m³.
    pub fn capacity(&self) -> f32 {
        self.vessel().solid().volume * self.now.pose.matrix3.determinant().abs()
    }

    /// What it holds now, as a share of that.
    pub fn fill(&self) -> f32 {
        self.now.fill
    }

    /// What it holds now, in m³.
    pub fn volume(&self) -> f32 {
        self.capacity() * self.fill()
    }

    /// What it holds now, in litres.
    pub fn litres(&self) -> f32 {
        self.volume() * 1000.0
    }

    /// Whether it can pour and be filled.
    pub fn is_open(&self) -> bool {
        self.now.open
    }

    /// The colour of the top layer, with whatever has been poured into it.
    pub fn color(&self) -> Color {
        LinearRgba::from_vec3(self.now.color).into()
    }

    /// The unit normal of the mean surface, pointing into the air.
    pub fn surface_normal(&self) -> Vec3 {
        self.now.normal
    }

    /// The middle of the mean surface.
    pub fn surface_point(&self) -> Vec3 {
        self.now.pose.transform_point3(self.shape.middle(self.now.surface, self.now.fill))
    }

    /// How far a point is above the top with its waves, or from the liquid while that is thrown about.
    /// It is negative under the top, whether or not the point is in the vessel.
    pub fn height_above(&self, point: Vec3) -> f32 {
        let (offset, top) = (point - self.now.pose.translation, self.now.top.as_deref());
        if let Some(thrown) = top.and_then(|top| top.thrown.as_ref()) {
            return thrown.at(offset);
        }
        let wave =
            top.and_then(|top| top.waves(self.vessel())).map_or(0.0, |waves| waves.at(offset));
        self.now.surface.height(super::to_local(&self.pose(), point)) - wave
    }

    /// How far a point is under the top with its waves, or `None` if it is not in the liquid.
    pub fn depth_at(&self, point: Vec3) -> Option<f32> {
        let (local, depth) = (super::to_local(&self.pose(), point), -self.height_above(point));
        (self.fill() > 0.0 && depth >= 0.0 && self.vessel().field().sample(local).1 <= 0.0)
            .then_some(depth)
    }

    /// The liquid's centre of mass. This visits the cavity's triangles, of which there are a few thousand
    /// at most, and as many points again if it has waves.
    pub fn center_of_mass(&self) -> Vec3 {
        let center = if self.fill() > 1e-3 {
            self.moved_by_top() + self.vessel().center_of_mass(self.now.surface)
        } else {
            self.shape.middle(self.now.surface, self.now.fill)
        };
        self.now.pose.transform_point3(center)
    }

    /// How far waves and throws move the centre of mass from the plane's, in the vessel's space.
    fn moved_by_top(&self) -> Vec3 {
        let Reading { pose, surface, .. } = self.now;
        self.now.top.as_ref().map_or(Vec3::ZERO, |_| {
            let centre =
                |height: &dyn Fn(Vec3) -> f32| self.vessel().center_under(pose.matrix3, height);
            let moved = centre(&|at| self.height_above(pose.transform_point3(at)))
                - centre(&|at| surface.height(at));
            if moved.is_finite() { moved } else { Vec3::ZERO }
        })
    }

    /// How hard the surface swings, from 0 at rest to 1 at its widest: a volume for a sloshing sound.
    pub fn slosh(&self) -> f32 {
        self.now.swing
    }

    /// The frequency of the slower of its two swings, in hertz.
    pub fn frequency(&self) -> f32 {
        self.now.frequency
    }

    /// How churned it is, from 0 to 1. Hard shaking raises it, and it dies away in a few seconds.
    pub fn agitation(&self) -> f32 {
        self.now.agitation
    }

    /// How fast it turns about the surface's normal, in radians a second.
    pub fn swirl(&self) -> f32 {
        self.now.swirl
    }

    /// Its light, if it glows.
    #[doc(hidden)]
    pub fn glow(&self) -> Option<Glow> {
        let radius = (self.volume() * 0.75 / std::f32::consts::PI).cbrt();
        let intensity = self.now.glow * std::f32::consts::PI * radius * radius;
        (intensity.max_element() > 0.0).then(|| Glow {
            position: self
                .now
                .pose
                .transform_point3(self.shape.heart(self.now.surface.normal, self.now.fill)),
            radius,
            intensity,
            // There it lights white to a five-hundredth.
            range: radius * (500.0 * self.now.glow.max_element()).sqrt().max(2.0),
        })
    }

    /// The triangles of the walls that hold it.
    #[doc(hidden)]
    pub fn walls(&self) -> Vec<[Vec3; 3]> {
        self.vessel().walls().transformed(self.pose()).faces().collect()
    }

    /// Triangles that cover the mouth that it pours from.
    #[doc(hidden)]
    pub fn mouth(&self) -> Vec<[Vec3; 3]> {
        let opening = self.vessel().opening().filter(|_| self.now.open);
        let faces = opening.into_iter().flat_map(|opening| &opening.triangles);
        faces.map(|face| face.map(|corner| self.now.pose.transform_point3(corner))).collect()
    }

    /// From the vessel's space to the world.
    #[doc(hidden)]
    pub fn pose(&self) -> Affine3A {
        self.now.pose.into()
    }

    /// Liquids that hash alike have the same [`Self::stand_in`].
    #[doc(hidden)]
    pub fn hash_stand_in(&self, hasher: &mut impl Hasher) {
        let numbers = self.now.surface.normal.normalize().extend(self.now.fill);
        (Arc::as_ptr(&self.shape), numbers.to_array().map(f32::to_bits)).hash(hasher);
    }

    /// The liquid as a closed mesh that needs no shader, moved from the vessel's space by `pose`. Its
    /// triangles are the same at any tilt and fill.
    #[doc(hidden)]
    pub fn stand_in(&self, pose: Affine3A) -> ShadedMesh {
        let mesh =
            self.vessel().liquid_mesh(self.now.surface.normal, self.now.fill).transformed(pose);
        ShadedMesh {
            normals: directions(&mesh),
            positions: mesh.positions,
            triangles: mesh.triangles,
        }
    }

    /// The same as it is at this moment, with its waves. Its triangles are its own.
    #[doc(hidden)]
    pub fn still(&self, pose: Affine3A) -> ShadedMesh {
        let (vessel, linear, top) = (self.vessel(), self.now.pose.matrix3, self.now.top.as_deref());
        let mesh = match top.and_then(|top| top.thrown.as_ref()) {
            Some(thrown) => vessel.thrown_liquid(linear, self.now.fill, |point| thrown.at(point)),
            None => {
                let waves = top.and_then(|top| top.waves(vessel));
                let waves =
                    waves.map(|waves| (|point| waves.at(point), waves.spacing().min_element()));
                vessel.liquid_under(linear, self.now.surface, waves)
            }
        };
        match mesh.triangles.is_empty() || self.fill() <= 0.0 {
            true => self.stand_in(pose),
            false => ShadedMesh::creased(&mesh.transformed(pose)),
        }
    }

    /// The material for those meshes.
    #[doc(hidden)]
    pub fn plain_look(&self) -> PlainLook {
        let Reading { color, glow, opacity, preset, .. } = self.now;
        let clearness = (1.0 - opacity) * color.min_element().powf(0.3);
        PlainLook {
            color,
            alpha: 1.0 - 0.7 * clearness,
            glow: glow * 0.5,
            roughness: 0.1,
            // Opaque liquid sorts rightly inside blended glass in every engine.
            blends: clearness > 0.5,
            transmission: 1.0 - opacity,
            refractive_index: preset.index_of_refraction(),
            thickness: 1.0,
        }
    }
}
