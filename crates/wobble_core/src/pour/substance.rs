//! What a liquid is like, and what a mixture of several is.

use glam::Vec3;

/// What a liquid looks like. Colours are linear.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Substance {
    /// What white looks like through the width of the vessel.
    pub color: Vec3,
    /// The colour of the top.
    pub top_color: Vec3,
    /// The light that it gives off.
    pub glow: Vec3,
    /// From 0 for clear to 1 for solid.
    pub opacity: f32,
    /// How steadily bubbles rise in it, from 0 to 1.
    pub fizz: f32,
    /// How readily it foams, from 0 to 1.
    pub foam: f32,
    /// How thick it is, as the damping ratio of its slosh.
    pub thickness: f32,
    /// In kg/m³.
    pub density: f32,
    /// Its index of refraction.
    pub refraction: f32,
}

impl Substance {
    /// The mixture of these, each with its volume. There must be some.
    pub fn mixture(parts: impl Iterator<Item = (Self, f32)> + Clone) -> Self {
        let mut present = parts.clone().filter(|part| part.1 > 0.0);
        let first = present.next().or(parts.clone().next()).map(|part| part.0).unwrap_or_default();
        if present.all(|part| part.0 == first) {
            return first;
        }
        let total: f32 = parts.clone().map(|part| part.1).sum();
        let parts = parts.map(|(own, volume)| (own, volume / total));
        let mean = |of: fn(&Self) -> f32| parts.clone().map(|(own, share)| of(&own) * share).sum();
        Self {
            color: dye_mixture(parts.clone().map(|(own, share)| (own.color, share))),
            top_color: dye_mixture(parts.clone().map(|(own, share)| (own.top_color, share))),
            glow: parts.clone().map(|(own, share)| own.glow * share).sum(),
            opacity: mean(|own| own.opacity),
            fizz: mean(|own| own.fizz),
            foam: mean(|own| own.foam),
            // A little water thins honey a great deal: Arrhenius's rule.
            thickness: f32::exp(mean(|own| own.thickness.max(1e-3).ln())),
            density: mean(|own| own.density),
            refraction: mean(|own| own.refraction),
        }
    }
}

/// Bands of the spectrum, from violet to deep red. Three would not do: blue and yellow would share none.
type Spectrum = [f32; 8];

/// What a red, a green and a blue dye let through.
const PRIMARIES: [Spectrum; 3] = [
    [0.2, 0.04, 0.0, 0.0, 0.0, 0.25, 1.0, 1.0],
    [0.0, 0.0, 0.3, 1.0, 1.0, 0.4, 0.0, 0.0],
    [1.0, 1.0, 0.6, 0.3, 0.03, 0.0, 0.0, 0.2],
];
/// The same for the dyes that stop each of those: cyan, magenta and yellow.
const SECONDARIES: [Spectrum; 3] = [
    [1.0, 1.0, 1.0, 1.0, 0.8, 0.25, 0.0, 0.0],
    [1.0, 1.0, 0.3, 0.0, 0.0, 0.2, 1.0, 1.0],
    [0.0, 0.0, 0.12, 0.95, 1.0, 1.0, 1.0, 1.0],
];
/// How much of each band the eye takes for red, green and blue.
const EYE: [Spectrum; 3] = [
    [0.08, 0.0, -0.1, -0.15, 0.0, 0.37, 0.5, 0.3],
    [-0.03, 0.0, 0.13, 0.45, 0.35, 0.15, -0.05, 0.0],
    [0.35, 0.55, 0.2, -0.03, -0.04, -0.03, 0.0, 0.0],
];
/// No dye lets less than this through, or a drop of it would blacken a barrel.
const DARKEST: f32 = 0.004;

/// A colour as white, one secondary and one primary, after Smits (1999).
fn spectrum(color: Vec3) -> Spectrum {
    let (least, most) = (color.min_element(), color.max_element());
    let middle = color.element_sum() - least - most;
    let (secondary, primary) = (SECONDARIES[color.min_position()], PRIMARIES[color.max_position()]);
    std::array::from_fn(|band| {
        (least + (middle - least) * secondary[band] + (most - middle) * primary[band]).max(DARKEST)
    })
}

fn seen(spectrum: Spectrum) -> Vec3 {
    Vec3::from_array(EYE.map(|weights| weights.iter().zip(spectrum).map(|(a, b)| a * b).sum()))
}

/// Each dye absorbs as much as its share says, band by band: the law of Beer and Lambert.
fn dye_mixture(parts: impl Iterator<Item = (Vec3, f32)>) -> Vec3 {
    let (mut bands, mut plain, mut error) = ([0.0; 8], Vec3::ZERO, Vec3::ZERO);
    for (color, share) in parts {
        let own = spectrum(color);
        bands.iter_mut().zip(own).for_each(|(band, own)| *band += share * own.ln());
        plain += share * color.max(Vec3::splat(1e-6)).ln();
        // So that one dye alone keeps its colour.
        error += share * (color - seen(own));
    }
    (seen(bands.map(f32::exp)) + error).max(plain.exp()).min(Vec3::ONE)
}
