//! The names of props, and what happens to them.

use bevy_color::Color;
use glam::Vec3;

use crate::ingredients::Amounts;

slotmap::new_key_type! {
    /// Names a prop. Once the prop is removed, it names no other.
    pub struct PropId;
}

/// Something that happened to a prop. `tag` is the number that the prop was added with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A jelly was poked.
    #[non_exhaustive]
    Poked {
        /// Of the jelly.
        tag: u64,
        /// Where, in the world.
        point: Vec3,
        /// A multiple of the jelly's amplitude.
        strength: f32,
        /// Whether this jelly had never been poked before.
        first: bool,
    },
    /// Liquid landed in no vessel. There is at most one for each stream in a step.
    #[non_exhaustive]
    Spilled {
        /// Of the vessel that it left, which may since have been removed.
        tag: u64,
        /// Where it landed.
        position: Vec3,
        /// In m³.
        volume: f32,
        /// Its colour.
        color: Color,
        /// The tag of the obstacle, or of the ray's hit. The floor has none.
        on: Option<u64>,
        /// How fast it struck, in m/s.
        speed: f32,
    },
    /// Liquid arrived in a vessel. There is at most one for each stream and vessel in a step.
    #[non_exhaustive]
    Poured {
        /// Of the vessel or the source that it left, which may since have been removed.
        tag: u64,
        /// The tag of the vessel that has it now.
        into: u64,
        /// Where it landed.
        position: Vec3,
        /// What it was.
        contents: Amounts,
        /// How fast it struck, in m/s. It is 0 if there was no stream.
        speed: f32,
    },
    /// The last of a vessel's liquid left it.
    #[non_exhaustive]
    Emptied {
        /// Of the vessel.
        tag: u64,
    },
    /// A vessel's liquid reached its brim.
    #[non_exhaustive]
    Filled {
        /// Of the vessel.
        tag: u64,
    },
    /// A vessel began to run over because it had too much, and not because it was tipped or shaken.
    #[non_exhaustive]
    Overflowed {
        /// Of the vessel.
        tag: u64,
    },
}
