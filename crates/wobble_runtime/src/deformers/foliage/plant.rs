//! What is found in a model of a plant, once.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4, Vec4Swizzles};
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::{TriMesh, area_vector};

use super::pot;
use super::record::{Turn, flap, flap_shift, leaf_heading};
use super::roots::Growth;
use super::spine::bake;
use crate::deform::Surface;

/// The angle through which the tip of a slender stem can turn, in radians.
pub(super) const FREEST_BEND: f32 = 1.4;
/// The angle through which a leaf can flap.
const FREEST_FLUTTER: f32 = 0.24;
/// The shares by which bending and fluttering may each change the plant's area.
const BENDING_ERROR: f32 = 0.012;
const FLUTTER_ERROR: f32 = 0.005;
/// The share by which bending may stretch or crush the typical triangle.
const MOST_STRAIN: f32 = 0.18;

/// In the prop's space.
#[derive(Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Plant {
    /// The length of its longest stem.
    pub(super) height: f32,
    /// The typical radius of its stems and crowns, as a share of that. A blade or a card has none.
    pub(super) stoutness: f32,
    pub(super) roots_center: Vec3,
    pub(super) roots_radius: f32,
    /// As far as it can bend, and its leaves flap, and still keep its area.
    pub(super) most_bend: f32,
    pub(super) most_flutter: f32,
    /// The farthest that any point can move.
    pub(super) reach: f32,
}

impl Plant {
    pub(super) fn find(surface: &mut Surface, has_pot: bool) -> Self {
        let whole = surface.touching(&surface.moves);
        let pots = if has_pot { pot::find(&whole, &mut surface.moves) } else { Vec::new() };
        let mesh = surface.touching(&surface.moves);
        let growth = Growth::new(&mesh, &surface.moves, &pots);
        let (height, baked) = (growth.longest(), bake(&mesh, &growth));

        let growing = || mesh.positions.iter().zip(&baked).filter(|(_, [rod, _])| rod.w > 0.0);
        let roots =
            Bounds::of(growing().map(|(&point, [rod, offset])| point - rod.xyz() - offset.xyz()));
        let turns = (0..8).map(|way| Vec3::X.rotate_y(TAU * way as f32 / 8.0));
        let most_bend = largest(FREEST_BEND, |angle| {
            turns.clone().all(|axis| {
                let shift = |[rod, offset]: [Vec4; 2]| {
                    Turn::new(axis * angle * rod.w).shift(rod.xyz(), offset.xyz())
                };
                let (change, strain) = distortion(&mesh, &baked, shift);
                change < BENDING_ERROR && strain < MOST_STRAIN
            })
        });
        let most_flutter = largest(FREEST_FLUTTER, |angle| {
            (0..12).map(|moment| Vec3::new(1.0, 2.3, 3.9) * moment as f32).all(|phases| {
                let shift = |[_, offset]: [Vec4; 2]| {
                    let (code, length) = (offset.w.floor(), offset.w.fract() * height);
                    flap_shift(flap(phases, code) * angle, leaf_heading(code)) * length
                };
                distortion(&mesh, &baked, shift).0 < FLUTTER_ERROR
            })
        });
        // The settings can treble the flutter.
        let reaches = growing().map(|(_, [rod, offset])| {
            most_bend * rod.w * (0.5 * rod.xyz().length() + offset.xyz().length())
                + 4.2 * most_flutter * offset.w.fract() * height
        });
        let reach = reaches.fold(0.0, f32::max);
        surface.baked = [0, 1].map(|index| baked.iter().map(|own| own[index]).collect());
        Self {
            height,
            stoutness: typical_radius(&mesh, &baked) / height.max(1e-30),
            roots_center: roots.center(),
            roots_radius: 0.5 * roots.extent().length(),
            most_bend,
            most_flutter,
            reach,
        }
    }
}

/// The mean over its area of how far the surface stands off the spine.
fn typical_radius(mesh: &TriMesh, baked: &[[Vec4; 2]]) -> f32 {
    let standing_off = |&triangle: &[u32; 3]| {
        let offset: Vec3 = triangle.iter().map(|&point| baked[point as usize][1].xyz() / 3.0).sum();
        area_vector(mesh.corners(triangle)).dot(offset)
    };
    // Signed, so that leaves which face every way cancel out.
    mesh.triangles.iter().map(standing_off).sum::<f32>().abs() / mesh.area().max(f32::MIN_POSITIVE)
}

/// `most`, or the first of the ever smaller values under it that will do.
fn largest(most: f32, will_do: impl Fn(f32) -> bool) -> f32 {
    (0..24).map(|step| most * 0.87f32.powi(step)).find(|&value| will_do(value)).unwrap_or(0.0)
}

/// The share by which a shift of each point changes the whole area, and the root mean square of the
/// shares by which it changes each triangle's.
fn distortion(
    mesh: &TriMesh,
    baked: &[[Vec4; 2]],
    shift: impl Fn([Vec4; 2]) -> Vec3,
) -> (f32, f32) {
    let moved: Vec<Vec3> =
        mesh.positions.iter().zip(baked).map(|(&point, &own)| point + shift(own)).collect();
    let (mut area, mut change, mut squares) = (f32::MIN_POSITIVE, 0.0, 0.0);
    for &triangle in &mesh.triangles {
        let before = area_vector(mesh.corners(triangle)).length();
        let grown = area_vector(triangle.map(|point| moved[point as usize])).length() - before;
        area += before;
        change += grown;
        // A sliver can double its area and hardly be seen to.
        squares += (grown * grown / before).min(before);
    }
    ((change / area).abs(), (squares / area).sqrt())
}
