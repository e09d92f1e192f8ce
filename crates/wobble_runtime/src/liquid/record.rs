//! A liquid's record in the table, and the WGSL that goes with it.

use std::f32::consts::TAU;

use glam::Vec3;
use wobble_core::internal::pour::Substance;
use wobble_core::internal::smoothstep;

use super::drawing::DISTANT_WIDTH;
use super::film::{Tide, Wetting};
use super::top::{HEAD_TEXELS, TopRecord};
use super::{LiquidPreset, LiquidState};
use crate::ingredients::MOST_DRAWN_LAYERS;
use crate::record::Record;
use crate::space::{axis_lengths, width_of};

crate::record! {
    /// Points are in metres and the world's axes, measured from the vessel's origin.
    pub(super) struct Fluid {
        /// The unit normal of the mean surface.
        normal: Vec3,
        /// The value of `normal · point` on that surface.
        level: f32,
        /// A unit vector in the surface that turns with the swirl.
        across: Vec3,
        /// The slope of the ripples, which only bend light.
        chop: f32,
        /// Of the surface, without its swing.
        middle: Vec3,
        radius: f32,
        /// In radians.
        wave_phase: f32,
        /// How far bubbles have risen, in cells of their pattern.
        risen: f32,
        /// Where its `TopRecord` is, if it has one.
        top_address: f32,
        /// Of the vessel. Colour and opacity are given for a ray of this length.
        width: f32,
        /// The share of cells that have a bubble.
        bubble_share: f32,
        foam_depth: f32,
        /// 0 if the vessel is empty.
        layer_count: f32,
        /// −1 if the vessel is mirrored, and otherwise 1.
        handedness: f32,
        top_color: Vec3,
        refractive_index: f32,
        /// The way that bubbles rise.
        rise: Vec3,
        /// A radius that covers any section of the cavity.
        top_radius: f32,
        /// From the bottom up.
        layers: [FluidLayer; MOST_DRAWN_LAYERS],
    }
}

crate::record! {
    #[derive(Default)]
    struct FluidLayer {
        color: Vec3,
        opacity: f32,
        glow: Vec3,
        /// The value of `normal · point` at its top.
        level: f32,
    }
}

pub(super) const TEXELS: usize = Fluid::LAYOUT.texels();
/// With the film that refracting liquid has.
pub(super) const FILMED_TEXELS: usize = TEXELS + Wetting::LAYOUT.texels();

/// Plain WGSL for the look of liquid, with the structs `Fluid` and `FluidLayer`. It reads nothing.
pub fn wgsl() -> String {
    let records = [Fluid::LAYOUT, Wetting::LAYOUT, TopRecord::LAYOUT]
        .map(|layout| layout.declarations())
        .concat();
    let lengths = format!(
        "const FLUID_TEXELS: u32 = {TEXELS}u;\nconst TOP_TEXELS: u32 = {HEAD_TEXELS}u;\nconst DISTANT_WIDTH: f32 = {DISTANT_WIDTH:?};"
    );
    format!("{}\n{lengths}\n{records}", include_str!("fluid.wgsl"))
}

/// `read_fluid(address)`, `read_fluid_layers(address, index)` and the like. They need [`wgsl`], and the
/// adapter's `fn texel(address: u32) -> vec4<f32>`.
pub fn wgsl_readers() -> String {
    Fluid::LAYOUT.readers() + &Wetting::LAYOUT.readers() + &TopRecord::LAYOUT.readers()
}

/// What wets the wall, along the vessel's own `axis`.
pub(super) fn tide(state: &LiquidState, fluid: &Fluid, axis: Vec3) -> Tide {
    let (linear, bounds) = (state.linear(), state.vessel().bounds());
    Tide {
        linear,
        center: linear * bounds.center(),
        middle: fluid.middle,
        normal: fluid.normal,
        radius: fluid.radius,
        wave_height: 0.25 * fluid.chop * fluid.radius,
        is_thrown: state.churn() > 0.9,
        foam_depth: fluid.foam_depth,
        width: fluid.width,
        half_height: 0.5 * (linear * (bounds.extent() * axis)).length(),
    }
}

/// A layer with `cloud` of the `whole` shaken through it. The droplets scatter light, which makes it pale and dull.
pub(super) fn emulsified(layer: Substance, whole: Substance, cloud: f32) -> Substance {
    let (mixed, haze) = (smoothstep(0.0, 0.8, cloud), cloud.sqrt());
    let opacity = layer.opacity + (whole.opacity - layer.opacity) * mixed;
    Substance {
        color: layer.color.lerp(whole.color, mixed).lerp(Vec3::splat(0.85), 0.12 * haze),
        glow: layer.glow.lerp(whole.glow, mixed),
        opacity: opacity + (1.0 - opacity) * 0.85 * haze,
        ..layer
    }
}

pub(super) fn record(state: &LiquidState) -> Fluid {
    let (vessel, linear, slosh, froth) =
        (state.vessel(), state.linear(), &state.slosh, &state.froth);
    let (fill, blend, emulsion) =
        (state.level(), &state.holding.contents.blend, state.holding.cloud);
    let top = state.holding.contents.top();
    let extent = vessel.bounds().extent() * axis_lengths(&state.pose());
    let width = width_of(extent);
    let radius = (state.modes.spread[0] + state.modes.spread[1]).max(0.05 * width);

    // A closed vessel that is full has no surface, and one that is nearly empty has no room for waves.
    let brimming = fill >= 1.0 && !state.is_open();
    let room = smoothstep(0.0, 0.06, fill)
        * smoothstep(1.0, 0.97, fill)
        * f32::from(state.settings.preset != LiquidPreset::Classic);
    let chop = (0.3 * slosh.agitation() + 0.1 * slosh.swing()) * froth.runniness * room;
    let top_slot = state.stirred.as_ref().and_then(|stirred| stirred.slot.as_ref());
    // Just under the lid that closes an open cavity, so that the two do not fight.
    let level = match fill {
        _ if brimming => state.surface.offset + 0.1 * width,
        0.99.. => state.surface.offset - 0.003 * extent.max_element(),
        _ => state.surface.offset,
    };
    let bubbles = 0.45 * top.fizz + 0.6 * smoothstep(0.1, 0.9, slosh.agitation()) * froth.runniness;
    let head = (0.3 * top.fizz * top.foam + 0.45 * froth.foam) * width * smoothstep(0.0, 0.3, fill);
    // Foam is beaten into liquid that is thrown about, and clouds it. It rises as that settles.
    let beaten = state.churn();
    let cloud = beaten * (0.05 * slosh.agitation() + 0.6 * froth.foam);
    let layers = if state.fill() > 0.0 { &blend.drawn[..] } else { &[] };

    let mut own = [FluidLayer::default(); MOST_DRAWN_LAYERS];
    let mut below = 0.0;
    for (index, &(mut substance, share)) in layers.iter().enumerate() {
        below += share as f32 * fill;
        if emulsion > 0.0 {
            substance = emulsified(substance, blend.whole, emulsion);
        }
        let is_top = index + 1 == layers.len();
        own[index] = FluidLayer {
            color: substance.color.lerp(Vec3::splat(0.9), 0.5 * cloud * cloud),
            opacity: substance.opacity + (1.0 - substance.opacity) * cloud,
            glow: substance.glow,
            level: if is_top { level } else { vessel.level(state.surface.normal, below).offset },
        };
    }
    Fluid {
        normal: slosh.normal(),
        level,
        across: froth.across,
        chop,
        middle: linear * state.surface.project(state.modes.center),
        radius,
        wave_phase: froth.wave_phase * TAU,
        risen: froth.risen,
        top_address: top_slot.map_or(0.0, |slot| slot.address() as f32),
        width,
        bubble_share: bubbles,
        foam_depth: if brimming { 0.0 } else { head * (1.0 - beaten).powi(2) },
        layer_count: layers.len() as f32,
        handedness: linear.determinant().signum(),
        top_color: top.top_color.lerp(blend.whole.top_color, emulsion),
        refractive_index: blend.whole.refraction,
        rise: slosh.up(),
        top_radius: (3.4 * state.modes.spread[0]).max(0.6 * width).min(extent.length()),
        layers: own,
    }
}
