//! Wobble makes game props look alive: add one component to the model that you already have.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_wobble::{Liquid, WobblePlugin};
//!
//! fn spawn_bottle(mut commands: Commands, assets: Res<AssetServer>) {
//!     let bottle = WorldAssetRoot(assets.load("bottle.glb#Scene0"));
//!     commands.spawn((bottle, Liquid::wine().with_fill(0.6)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, WobblePlugin)).add_systems(Startup, spawn_bottle).run();
//! ```
//!
//! | Component | Effect |
//! |---|---|
//! | [`Liquid`] | Liquid that stays level, sloshes and pours. Ask [`ComputedLiquid`] about it |
//! | [`Wave`] | A travelling sine, as far as a [`Mask`] allows |
//! | [`Flag`] | Cloth that follows the [`Wind`] |
//! | [`Pulse`] | A swelling, perhaps under a cracked and glowing [`Shell`] |
//! | [`Jelly`] | Ripples from a click or a [`Poke`], and a body that sways |
//!
//! A component goes on a mesh entity or on any ancestor of meshes, such as the root of a glTF scene
//! that is still loading. The last four stack. Lengths are metres in the world, whatever the
//! entity's scale, and effects run on Bevy's virtual time, so they pause and slow down with it.
//!
//! # When something looks wrong
//!
//! - **Nothing happens.** Read the entity's [`EffectStatus`], or the log.
//! - **My material query finds nothing.** An effect swaps the material's type: see [`SourceMaterial`].
//! - **A child is deformed too.** Give it [`Unaffected`], [`Rider`] or [`Floating`].
//! - **Liquid sloshes when I move it a short way at once.** Insert [`Teleported`] with the move.

mod carry;
mod changes;
mod color;
pub mod custom;
mod deform;

mod limits;
mod liquid;
mod mask;
mod materials;
mod meshes;
mod motion;
mod plugin;
mod prop;
mod saved;
mod shaders;
mod sight;

mod table;
pub mod tools;

pub use deform::{
    DeformedMesh, DeformedSurfaces, Flag, Jelly, JellyPreset, PinnedEdge, Poke, Poked, Pulse,
    Refinement, Rhythm, Rider, Shell, SurfaceHit, Wave, Wind,
};

pub use liquid::{
    Cavity, ComputedLiquid, Floating, Layer, Liquid, LiquidPreset, Pouring, Quality, Spilled,
    Surface, VesselLook,
};
pub use mask::{Channel, Mask, Painting, ParsePaintingError};
pub use motion::{SuppliedVelocity, Teleported, WobbleGravity};
pub use plugin::{WobblePlugin, WobbleSystems};
pub use prop::{EffectStatus, SourceMaterial, Unaffected};
pub use saved::{EffectFile, SavedEffects};

/// Defines `with_*` methods that each set one field.
macro_rules! builders {
    ($($(#[$doc:meta])+ $method:ident($field:ident: $input:ty) = $value:expr;)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $method(mut self, $field: $input) -> Self {
            self.$field = $value;
            self
        }
    )+};
}
pub(crate) use builders;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
