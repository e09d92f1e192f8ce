//! The runtime, with no engine.

mod bar;
mod capes;
mod cloth;
mod deformers;
mod dipping;
mod every_deformer;
mod felt_gravity;
mod foliage;
mod ingredients;
mod optics;
mod outlets;
mod rig;
mod spills;
mod squeezing;
mod streams;
mod twist;
mod waves;
mod wind;
mod world;
