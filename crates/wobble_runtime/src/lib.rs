//! Wobble's live props, with no ECS, renderer or I/O. An engine's adapter hands in meshes and
//! transforms, and draws from the [`Table`] of records with the WGSL that is given here.
//!
//! ```
//! use wobble_runtime::glam::{Affine3A, Vec3};
//! use wobble_runtime::{Liquid, Part, World};
//!
//! let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
//! let model = [Part::new(corners, vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])];
//!
//! let mut world = World::new();
//! let tank = world.add(0);
//! world.set(tank, &Liquid::water().with_wall(0.0))?;
//! // Slow and pure: do it on any thread, once for all the props whose recipes are alike.
//! let prepared = world.recipe(tank, 1.0)?.prepare(&model)?;
//! world.set_shape(tank, &prepared.shape)?;
//!
//! world.place(tank, Affine3A::from_scale(Vec3::splat(0.1)));
//! world.step(1.0 / 60.0);
//! let litres = world.liquid(tank).map(|liquid| liquid.litres());
//! assert!(litres.is_some_and(|litres| (litres - 1.0 / 12.0).abs() < 1e-3));
//! # Ok::<(), wobble_runtime::Error>(())
//! ```
//!
//! Lengths are metres and times are seconds. An id that is stale, or a number that is not finite,
//! is an [`Error`] or is ignored. To write a deformer, see [`deform::Deformer`].

mod builders;
mod color;
pub mod deform;
#[macro_use]
pub mod deformers;
mod error;
mod event;
mod ingredients;
mod limits;
pub mod liquid;
mod mask;
pub mod optics;
mod part;
mod phrase;
#[doc(hidden)]
pub mod portable;
mod pouring;
mod prelude;
mod prop;
mod props;
mod recipe;
mod record;
mod saved;
mod space;
mod surroundings;
mod table;
mod threads;
#[cfg(feature = "transfer")]
mod transfer;
mod versioned;
mod world;

pub use bevy_color::Color;
pub use glam;
pub use wobble_core::internal::Bounds;

pub use deformers::list::Effects;
pub use error::Error;
pub use event::{Event, PropId};
pub use ingredients::{Amounts, Ingredient, Ingredients, Mixture};
pub use liquid::{Liquid, LiquidSource};
pub use mask::{Channel, Mask, Painting, ParsePaintingError, Picture};
pub use part::Part;
pub use pouring::{Landing, Poured, PouredMesh, RayCast, RayHit, USUAL_DRYING};
pub use prop::Placement;
pub use recipe::{Meshes, Prepared, Recipe, Shape};
#[doc(hidden)]
pub use record::Layout;
pub use record::Record;
#[doc(hidden)]
pub use saved::EffectsOnly;
pub use saved::{SavedObject, SavedScene};
pub use space::{axis_lengths, mean_scale};
pub use surroundings::{EARTH_GRAVITY, ObstacleId, ObstacleShape, Wind, WindSource, WindSourceId};
pub use table::Table;
pub use threads::Threads;
pub use world::{Effect, Stoppers, World};
