//! Light through glass, liquid and jelly: what an adapter needs to draw them at full quality.
//!
//! A body's [`Lens`] holds the fields of its walls. Its hull is drawn, and each pixel of that follows
//! one ray through the walls and on into a copy of the picture so far. [`fresh_copies`] says when that copy
//! has to be made again. The same rays, sent from a lamp in a [`Beam`], make the body's shadow.

mod beam;
mod hull;
mod layers;
mod lens;
mod look;
mod wrap;

pub use beam::{Beam, Caster, Lamp};
pub use hull::ShadedMesh;
pub use layers::{Footprint, fresh_copies};
pub use lens::{Lens, LensParts, Picture};
pub use look::{GlassLook, Surfacing};
pub use wrap::Wrap;

pub(crate) use lens::{glass_of, is_rigid};

use crate::record::Record;

/// Plain WGSL, as modules with their names. Each may use those before it, all that
/// [`liquid::wgsl`](crate::liquid::wgsl) and its readers define, and what its opening comment asks of the adapter.
pub fn wgsl() -> Vec<(&'static str, String)> {
    let records = [lens::LensRecord::LAYOUT, beam::BeamRecord::LAYOUT].map(|it| it.declarations());
    let modules = [
        ("path", include_str!("path.wgsl")),
        ("top", include_str!("top.wgsl")),
        ("lamps", include_str!("lamps.wgsl")),
        ("matt", include_str!("matt.wgsl")),
        ("froth", include_str!("froth.wgsl")),
        ("soak", include_str!("soak.wgsl")),
        ("glimpse", include_str!("glimpse.wgsl")),
        ("shore", include_str!("shore.wgsl")),
        ("cheap", include_str!("cheap.wgsl")),
        ("poured", include_str!("poured.wgsl")),
        ("trace", include_str!("trace.wgsl")),
        ("backdrop", include_str!("backdrop.wgsl")),
        ("film", include_str!("film.wgsl")),
        ("filtering", include_str!("filtering.wgsl")),
        ("sight", include_str!("sight.wgsl")),
        ("samples", include_str!("samples.wgsl")),
        ("photons", include_str!("photons.wgsl")),
        ("caustic", include_str!("caustic.wgsl")),
    ];
    let modules = modules.into_iter().map(|(name, source)| (name, source.to_owned()));
    std::iter::once(("optics_records", records.concat())).chain(modules).collect()
}
