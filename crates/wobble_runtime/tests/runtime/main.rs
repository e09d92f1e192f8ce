//! The runtime, with no engine.

mod bar;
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
mod streams;
mod twist;
mod waves;
mod world;
