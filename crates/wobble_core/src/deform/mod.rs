//! Wave, flag, pulse and jelly: the Rust twin of the shipped WGSL, and the states that feed it.
//!
//! Points are in the world's axes and in metres, but measured from the object's origin, so that a
//! prop far from the world's origin moves as it would beside it. Each effect is a few `Vec4`s,
//! laid out as the shader reads them.

mod cloth;
mod flag;
mod flutter;
mod jelly;
mod jiggle;
mod pulse;
mod wave;

use glam::{Vec3, Vec4, Vec4Swizzles};

pub use cloth::{Cloth, ClothHints, Edge};
pub use flag::FlagRecord;
pub use flutter::{FlagSettings, Flutter, gusting};
pub use jelly::{JellyRecord, MAX_RIPPLES};
pub use jiggle::{JellySettings, Jiggle};
pub use pulse::{PulseRecord, blink, breath, heartbeat, throb};
pub use wave::WaveRecord;

/// A point of a surface and two tangents there, whose cross product is its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Measured from the object's origin.
    pub position: Vec3,
    /// The first tangent.
    pub du: Vec3,
    /// The second.
    pub dv: Vec3,
}

impl Spot {
    /// A spot with this unit normal and any tangents.
    pub fn facing(position: Vec3, normal: Vec3) -> Self {
        let du = normal.any_orthonormal_vector();
        Self { position, du, dv: normal.cross(du) }
    }

    /// The unit normal.
    pub fn normal(&self) -> Vec3 {
        self.du.cross(self.dv).normalize_or(Vec3::Y)
    }

    /// Moves along `direction` by a field that is given, with its gradient, over `rest`.
    fn displaced(self, rest: Spot, direction: Vec3, field: Vec4) -> Self {
        Self {
            position: self.position + direction * field.w,
            du: self.du + direction * field.xyz().dot(rest.du),
            dv: self.dv + direction * field.xyz().dot(rest.dv),
        }
    }

    /// Moves through `map`, which takes a point and its mask. Tangents follow by differences.
    fn warped(self, rest: Spot, mask: Vec4, step: f32, map: impl Fn(Vec3, f32) -> Vec3) -> Self {
        let position = map(self.position, mask.w);
        let follow = |tangent: Vec3, at_rest: Vec3| {
            let mask = mask.w + mask.xyz().dot(at_rest) * step;
            (map(self.position + tangent * step, mask) - position) / step
        };
        Self { position, du: follow(self.du, rest.du), dv: follow(self.dv, rest.dv) }
    }
}

/// The product of two fields, each a gradient in `xyz` and a value in `w`.
fn product(a: Vec4, b: Vec4) -> Vec4 {
    (a.xyz() * b.w + b.xyz() * a.w).extend(a.w * b.w)
}

/// What a vertex carries for the deformers. Each mask is a gradient in `xyz` and a value in `w`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Handles {
    /// The outward unit direction, which is the same for all the vertices at one point.
    pub outward: Vec3,
    /// How far it stands off the middle of thick cloth, as a share of the cloth's length.
    pub thickness: f32,
    /// The way to the middle of its plate, in a cracked shell.
    pub to_plate: Vec3,
    /// The wave's mask.
    pub wave: Vec4,
    /// The flag's mask.
    pub flag: Vec4,
    /// The pulse's mask.
    pub pulse: Vec4,
    /// The jelly's mask.
    pub jelly: Vec4,
}

/// One object's deformers at one moment.
#[derive(Clone, Debug, Default)]
pub struct Deformation {
    /// The wave, if it has one.
    pub wave: Option<WaveRecord>,
    /// The flag.
    pub flag: Option<FlagRecord>,
    /// The pulse.
    pub pulse: Option<PulseRecord>,
    /// The jelly.
    pub jelly: Option<JellyRecord>,
}

impl Deformation {
    /// The `Vec4`s that [`Self::pack`] gives a wave, a flag, a pulse and a jelly.
    pub const TEXELS: [usize; 4] = [2, 6, 2, 4 + MAX_RIPPLES / 4 + MAX_RIPPLES];

    /// Their sum.
    pub const MOST_TEXELS: usize = 14 + MAX_RIPPLES / 4 + MAX_RIPPLES;

    /// Moves a spot. Swell, ripples and wave add up over the rest shape; then the body sways, and
    /// last the flag bends. The glowing `core` of a shell is neither lifted nor cracked.
    pub fn apply(&self, rest: Spot, handles: &Handles, core: bool) -> Spot {
        let mut spot = rest;
        if let Some(pulse) = &self.pulse {
            spot = pulse.apply(spot, rest, handles, core);
        }
        if let Some(jelly) = &self.jelly {
            spot = spot.displaced(
                rest,
                handles.outward,
                product(jelly.ripples(rest.position), handles.jelly),
            );
        }
        if let Some(wave) = &self.wave {
            spot = spot.displaced(
                rest,
                wave.offset.xyz(),
                product(wave.field(rest.position), handles.wave),
            );
        }
        if let Some(jelly) = &self.jelly {
            spot = spot
                .warped(rest, handles.jelly, jelly.base.w * 2e-3, |p, mask| jelly.sway(p, mask));
        }
        if let Some(flag) = &self.flag {
            let bend = |p: Vec3, mask: f32| flag.bend(p, mask, handles.thickness);
            spot = spot.warped(rest, handles.flag, flag.corner.w * 1e-3, bend);
        }
        spot
    }

    /// Writes the records in the order that the shader reads them, and returns how many texels
    /// matter: the fronts of ripples that do not exist are last, and are left out.
    pub fn pack(&self, texels: &mut [Vec4; Self::MOST_TEXELS]) -> usize {
        let mut len = 0;
        let mut push = |values: &[Vec4]| {
            texels[len..len + values.len()].copy_from_slice(values);
            len += values.len();
        };
        if let Some(wave) = &self.wave {
            push(&[wave.travel, wave.offset]);
        }
        if let Some(pulse) = &self.pulse {
            push(&[pulse.shape, pulse.glow]);
        }
        if let Some(flag) = &self.flag {
            push(&[flag.corner, flag.pin, flag.fly, flag.side, flag.folds, flag.flutter]);
        }
        if let Some(jelly) = &self.jelly {
            push(&[jelly.base, jelly.up, jelly.sway, jelly.rings]);
            push(&[0, 4, 8].map(|first| Vec4::from_slice(&jelly.heights[first..])));
            push(&jelly.fronts[..jelly.sway.w as usize]);
        }
        len
    }
}
