//! The light of one lamp through one body, as a grid of rays. Where they land is its shadow and caustic.

use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use wobble_core::internal::{Bounds, smoothstep};

use super::Footprint;
use crate::record::{Record, pack};

/// The rays along each side of a beam.
const SIDES: std::ops::RangeInclusive<u32> = 8..=128;
/// The pixels on the screen for each ray, along one side.
const PIXELS_PER_RAY: f32 = 2.0;
/// The brightest lamps are those that a body throws a shadow from.
const LAMPS_PER_BODY: usize = 2;
/// How far a shadow is drawn, in lengths of the body.
const REACH: f32 = 8.0;

crate::record! {
    /// Vectors are in metres and the world's axes.
    pub(super) struct BeamRecord {
        /// With the next two, the rows that take a vector into the mesh's space.
        row_x: Vec3,
        /// The address of the liquid's record.
        liquid: f32,
        row_y: Vec3,
        /// The number of rays along each side.
        side: f32,
        row_z: Vec3,
        /// Of a ball round the body.
        radius: f32,
        /// Of the mesh, in the world.
        origin: Vec3,
        /// Where its rays start in their texture.
        column: f32,
        /// Of the body, from that origin.
        middle: Vec3,
        row: f32,
        /// The unit direction to the lamp.
        toward: Vec3,
        /// One over the lamp's distance.
        nearness: f32,
        /// From the middle to one side of the beam.
        across: Vec3,
        /// How far behind the middle the shadow ends.
        reach: f32,
        /// From the middle to the next side.
        along: Vec3,
        /// With `floor`, the plane that rays are taken to land on, measured from the middle.
        floor_level: f32,
        floor: Vec3,
        /// How many times as wide as the beam its light may land.
        spread: f32,
    }
}

/// A lamp that casts shadows.
#[derive(Clone, Copy, Debug)]
pub enum Lamp {
    /// So far away that its rays are parallel.
    Distant {
        /// The unit direction to it.
        toward: Vec3,
        /// In lux.
        illuminance: f32,
    },
    /// At a point.
    Near {
        /// In the world.
        position: Vec3,
        /// In candela.
        intensity: f32,
        /// How far it shines.
        range: f32,
    },
}

impl Lamp {
    /// The direction to it from a point, one over its distance, and its illuminance there.
    fn seen_from(&self, point: Vec3) -> (Vec3, f32, f32) {
        match *self {
            Self::Distant { toward, illuminance } => (toward, 0.0, illuminance),
            Self::Near { position, intensity, range } => {
                let (toward, distance) = (position - point).normalize_and_length();
                let light = if distance < range { intensity / (distance * distance) } else { 0.0 };
                (toward, 1.0 / distance, light)
            }
        }
    }
}

/// A refracting body that casts shadows.
#[derive(Clone, Copy, Debug)]
pub struct Caster {
    /// Its [`Lens::bounds`](super::Lens::bounds).
    pub bounds: Bounds,
    /// Of its mesh.
    pub pose: Affine3A,
    /// Of its liquid's record.
    pub address: u32,
}

/// One lamp's rays through one body.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    /// The body's index.
    pub caster: usize,
    record: BeamRecord,
}

impl Beam {
    /// The length of [`Self::texels`].
    pub const TEXELS: usize = BeamRecord::LAYOUT.texels();
    /// The side of the texture that has a texel for each ray. The one that they land in is twice as wide.
    pub const ATLAS: u32 = 512;

    /// The beams whose shadows a view may see, from the most rays to the fewest. Y is up.
    pub fn plan(
        casters: &[Caster],
        lamps: &[Lamp],
        view_from_world: &Affine3A,
        clip_from_view: &Mat4,
        pixels: Vec2,
    ) -> Vec<Self> {
        let (mut beams, mut lamps) = (Vec::new(), lamps.to_vec());
        for (index, caster) in casters.iter().enumerate() {
            let middle = caster.pose.transform_point3(caster.bounds.center());
            lamps.sort_by(|a, b| b.seen_from(middle).2.total_cmp(&a.seen_from(middle).2));
            let seen = |bounds, pose: &Affine3A| {
                Footprint::new(bounds, pose, view_from_world, clip_from_view, pixels)
            };
            for mut record in lamps.iter().take(LAMPS_PER_BODY).filter_map(|lamp| aim(caster, lamp))
            {
                let half = -record.toward * 0.5 * record.reach;
                let shadow = Affine3A::from_mat3_translation(
                    Mat3::from_cols(record.across, record.along, half),
                    middle + half,
                );
                let rays = 2.0 * record.radius * seen(caster.bounds, &caster.pose).pixels_per_metre
                    / PIXELS_PER_RAY;
                record.side =
                    (1 << (rays as u32).clamp(*SIDES.start(), *SIDES.end()).ilog2()) as f32;
                // What a small body throws wide is too faint to be worth all the pixels that it covers.
                record.spread = 1.3 + 0.7 * smoothstep(32.0, 96.0, rays);
                if rays >= 1.0
                    && seen(Bounds { min: Vec3::splat(-2.0), max: Vec3::splat(2.0) }, &shadow)
                        .is_on_screen
                {
                    beams.push(Self { caster: index, record });
                }
            }
        }
        lay_out(&mut beams);
        beams
    }

    /// The rays along each side.
    pub fn side(&self) -> u32 {
        self.record.side as u32
    }

    /// Where its square of rays starts in their texture.
    pub fn corner(&self) -> UVec2 {
        Vec2::new(self.record.column, self.record.row).as_uvec2()
    }

    /// What WGSL's `unpack_beam_record` takes.
    pub fn texels(&self) -> [Vec4; Self::TEXELS] {
        let mut texels = [Vec4::ZERO; Self::TEXELS];
        pack(&self.record, &mut texels);
        texels
    }
}

/// `None` if the lamp is dark or inside the body, or the body is scaled to nothing.
fn aim(caster: &Caster, lamp: &Lamp) -> Option<BeamRecord> {
    let (linear, origin) = (Mat3::from(caster.pose.matrix3), Vec3::from(caster.pose.translation));
    let middle = linear * caster.bounds.center();
    let (toward, nearness, light) = lamp.seen_from(origin + middle);
    let half_sides = (linear * Mat3::from_diagonal(0.5 * caster.bounds.extent())).transpose();
    let extent = |direction: Vec3| (half_sides * direction).abs().element_sum();
    let radius = (linear * caster.bounds.extent()).length() * 0.5;
    let across = toward.cross(Vec3::Y).normalize_or(Vec3::X);
    let along = across.cross(toward);
    let margin = 1.06 / (1.0 - extent(toward) * nearness).max(0.3);
    // The shadow of a low lamp is sharpest on a wall, and so the floor leans to meet it.
    let floor = (Vec3::Y + toward * (0.35 - toward.y).max(0.0) * 2.0).normalize_or(toward);
    let rows = linear.inverse().transpose();
    (light > 0.0 && extent(toward) * nearness < 1.0 && rows.is_finite() && origin.is_finite()).then(
        || BeamRecord {
            row_x: rows.x_axis,
            liquid: caster.address as f32,
            row_y: rows.y_axis,
            side: 0.0,
            row_z: rows.z_axis,
            radius,
            origin,
            column: 0.0,
            middle,
            row: 0.0,
            toward,
            nearness,
            across: across * extent(across) * margin,
            reach: 2.0 * REACH * radius,
            along: along * extent(along) * margin,
            floor_level: -extent(floor),
            floor,
            spread: 0.0,
        },
    )
}

/// Gives each beam a square of the atlas, with fewer rays if they do not all fit. Squares whose sides
/// are falling powers of two leave no gaps along a Z-order curve.
fn lay_out(beams: &mut Vec<Beam>) {
    let room = Beam::ATLAS * Beam::ATLAS;
    beams.sort_by_key(|beam| std::cmp::Reverse(beam.side()));
    beams.truncate((room / SIDES.start().pow(2)) as usize);
    while beams.iter().map(|beam| beam.side().pow(2)).sum::<u32>() > room {
        beams
            .iter_mut()
            .for_each(|beam| beam.record.side = (beam.side() / 2).max(*SIDES.start()) as f32);
    }
    let even_bits =
        |code: u32| (0..16).map(|bit| (code >> (2 * bit) & 1) << bit).sum::<u32>() as f32;
    let mut used = 0;
    for beam in beams {
        (beam.record.column, beam.record.row) = (even_bits(used), even_bits(used >> 1));
        used += beam.side().pow(2);
    }
}
