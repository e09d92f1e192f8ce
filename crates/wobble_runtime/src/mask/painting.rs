use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;

/// Dabs of a round brush, in the entity's own space. They need no UVs, and outlast a change of mesh.
///
/// It parses from, and prints as, the text of a `.paint.toml` file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Painting(Arc<Vec<[f32; 6]>>);

impl Painting {
    /// The newest version of the format.
    pub const VERSION: u32 = 1;

    /// Paints toward `value`, from 0 to 1, in a sphere that fades over the outer `softness` of it.
    pub fn dab(&mut self, center: Vec3, radius: f32, softness: f32, value: f32) {
        Arc::make_mut(&mut self.0).push([center.x, center.y, center.z, radius, softness, value]);
    }

    /// The value at a point that had the value `under` before it was painted.
    pub fn over(&self, point: Vec3, under: f32) -> f32 {
        wobble_core::internal::mask::painted(point, under, &self.0)
    }
}

impl fmt::Display for Painting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "# A mask painted in Wobble. A dab is x, y, z, radius, softness and value.")?;
        writeln!(out, "version = {}\ndabs = [", Self::VERSION)?;
        self.0.iter().try_for_each(|dab| writeln!(out, "    {dab:?},"))?;
        writeln!(out, "]")
    }
}

/// Why a text is not a [`Painting`]. It prints as the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParsePaintingError(String);

impl FromStr for Painting {
    type Err = ParsePaintingError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        #[derive(Deserialize)]
        struct File {
            dabs: Vec<[f32; 6]>,
        }
        let file: File =
            crate::versioned::parse_versioned(text, Self::VERSION).map_err(ParsePaintingError)?;
        Ok(Self(file.dabs.into()))
    }
}
