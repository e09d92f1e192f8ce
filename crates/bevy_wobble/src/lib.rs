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
//! | [`Liquid`] | Liquid that stays level, makes waves, splashes, and pours onto an [`Obstacle`]. Ask [`ComputedLiquid`] about it, and serve its [`Ingredients`] with [`Liquids`] |
//! | [`Wave`] | A travelling sine, as far as a [`Mask`] allows |
//! | [`Flag`] | Flags, sails and capes in the [`Wind`], or before a [`WindSource`] |
//! | [`Pulse`] | A swelling, perhaps under a cracked and glowing [`Shell`] |
//! | [`Jelly`] | Ripples from a click or a [`Poke`], and a body that sways and gives to a [`Grip`] |
//! | [`Twist`] | A turn about an axis, held or swinging |
//! | [`Foliage`] | Plants that bend in the [`Wind`], and give way to an [`Obstacle`] |
//!
//! A component goes on a mesh entity or on any ancestor of meshes, such as the root of a glTF scene
//! that is still loading. All but liquid stack, and a game can add
//! [deformers of its own](custom). Lengths are metres in the world, whatever the
//! entity's scale, and effects run on Bevy's virtual time, so they pause and slow down with it.
//!
//! # When something looks wrong
//!
//! - **Nothing happens.** Read the entity's [`EffectStatus`], or the log.
//! - **My material query finds nothing.** An effect swaps the material's type: see [`SourceMaterial`].
//! - **A child is deformed too.** Give it [`Unaffected`], [`Rider`] or [`Floating`].
//! - **Liquid sloshes when I move it a short way at once.** Insert [`Teleported`] with the move.

mod attributes;
mod binding;
mod carry;
mod changes;
pub mod custom;
mod deform;
mod holder;
mod liquid;
mod materials;
mod meshes;
mod motion;
mod plugin;
mod prop;
mod ray_casts;
mod runtime;
mod saved;
mod schedule;
mod shaders;
mod sight;
mod surroundings;
mod table;
pub mod tools;
mod traced;
mod warnings;
mod wind;

pub use wobble_runtime::deform::Refinement;
pub use wobble_runtime::deformers::*;
pub use wobble_runtime::liquid::{
    Cavity, ComputedLiquid, Layer, Liquid, LiquidPreset, LiquidSource, Outlet, Quality, Shaking,
    Surface, VesselLook, VesselState,
};
pub use wobble_runtime::{
    Amounts, Channel, Ingredient, Ingredients, Mask, Mixture, Painting, ParsePaintingError,
    RayCast, RayHit, Wind, WindSource,
};

pub use deform::{DeformedMesh, DeformedSurfaces, Poke, Poked, Rider, SurfaceHit};
pub use liquid::{
    Aim, Emptied, Filled, Floating, Landing, LiquidError, Liquids, Overflowed, Poured, Pouring,
    Spilled, Splash,
};
pub use motion::{SuppliedVelocity, Teleported};
pub use plugin::WobblePlugin;
pub use prop::{EffectStatus, SourceMaterial, Unaffected};
pub use ray_casts::RayCaster;
pub use saved::{EffectFile, SavedEffects};
pub use schedule::WobbleSystems;
pub use surroundings::{Obstacle, WobbleGravity};
pub use wind::WindField;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/recipes.md")]
#[doc = include_str!("../../../README.md")]
struct Readme;
