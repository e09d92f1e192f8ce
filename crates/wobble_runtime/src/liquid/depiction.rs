//! What adapters and tools ask of a running liquid, to light, show or export it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use wobble_core::internal::mesh::directions;
use wobble_core::internal::pour::Substance;
use wobble_core::internal::vessel::{Opening, Origin};

use super::{ComputedLiquid, PlainLook};
use crate::optics::ShadedMesh;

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

/// A way into or out of a vessel, in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FoundOpening {
    /// "gap" in the model, such a gap under a "lid" or cork, the tip of a solid "spout", the "top" of a
    /// model that is shut, or "placed" by the user.
    pub kind: &'static str,
    /// Whether liquid can pass it now.
    pub is_open: bool,
    /// Of its middle.
    pub position: Vec3,
    /// A unit vector, out of the vessel.
    pub direction: Vec3,
    /// Of a disc with its area, in metres.
    pub diameter: f32,
    /// They cover it.
    pub triangles: Vec<[Vec3; 3]>,
}

impl ComputedLiquid {
    /// Its light, if it glows.
    #[doc(hidden)]
    pub fn glow(&self) -> Option<Glow> {
        let radius = (self.volume() * 0.75 / std::f32::consts::PI).cbrt();
        let intensity = self.look().glow * std::f32::consts::PI * radius * radius;
        (intensity.max_element() > 0.0).then(|| Glow {
            position: self
                .now
                .pose
                .transform_point3(self.shape.heart(self.now.surface.normal, self.now.level)),
            radius,
            intensity,
            // There it lights white to a five-hundredth.
            range: radius * (500.0 * self.look().glow.max_element()).sqrt().max(2.0),
        })
    }

    /// The triangles of the walls that hold it.
    #[doc(hidden)]
    pub fn walls(&self) -> Vec<[Vec3; 3]> {
        self.vessel().walls().transformed(self.pose()).faces().collect()
    }

    /// Every opening that it has, and those that it would have if it were told to be open.
    #[doc(hidden)]
    pub fn openings(&self) -> Vec<FoundOpening> {
        let pose = self.pose();
        let found = |(index, opening): (usize, &Opening)| {
            let area = pose.matrix3.inverse().transpose()
                * opening.area()
                * pose.matrix3.determinant().abs();
            FoundOpening {
                kind: match opening.origin {
                    Origin::Gap => "gap",
                    Origin::Stopped => "lid",
                    Origin::Spout => "spout",
                    Origin::Top => "top",
                    Origin::Placed => "placed",
                },
                is_open: self.now.open_ones >> index & 1 == 1,
                position: pose.transform_point3(opening.center),
                direction: area.normalize_or_zero(),
                diameter: (area.length() / std::f32::consts::FRAC_PI_4).sqrt(),
                triangles: opening
                    .triangles
                    .iter()
                    .map(|face| face.map(|at| pose.transform_point3(at)))
                    .collect(),
            }
        };
        self.vessel().openings().iter().enumerate().map(found).collect()
    }

    /// From the vessel's space to the world.
    #[doc(hidden)]
    pub fn pose(&self) -> Affine3A {
        self.now.pose.into()
    }

    /// Liquids that hash alike have the same [`Self::stand_in`].
    #[doc(hidden)]
    pub fn hash_stand_in(&self, hasher: &mut impl Hasher) {
        let numbers = self.now.surface.normal.normalize().extend(self.now.level);
        (Arc::as_ptr(&self.shape), numbers.to_array().map(f32::to_bits)).hash(hasher);
    }

    /// The liquid as a closed mesh that needs no shader, moved from the vessel's space by `pose`. Its
    /// triangles are the same at any tilt and fill.
    #[doc(hidden)]
    pub fn stand_in(&self, pose: Affine3A) -> ShadedMesh {
        let mesh =
            self.vessel().liquid_mesh(self.now.surface.normal, self.now.level).transformed(pose);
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
            Some(thrown) => vessel.thrown_liquid(linear, self.now.level, |point| thrown.at(point)),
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
        let Substance { color, glow, opacity, refraction, .. } = self.look();
        let clearness = (1.0 - opacity) * color.min_element().powf(0.3);
        PlainLook {
            color,
            alpha: 1.0 - 0.7 * clearness,
            glow: glow * 0.5,
            roughness: 0.1,
            // Opaque liquid sorts rightly inside blended glass in every engine.
            blends: clearness > 0.5,
            transmission: 1.0 - opacity,
            refractive_index: refraction,
            thickness: 1.0,
        }
    }
}
