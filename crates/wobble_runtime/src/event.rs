//! The names of props, and what happens to them.

use bevy_color::Color;
use glam::Vec3;

slotmap::new_key_type! {
    /// Names a prop. Once the prop is removed, it names no other.
    pub struct PropId;
}

/// Something that happened to a prop. `tag` is the number that the prop was added with.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    },
}
