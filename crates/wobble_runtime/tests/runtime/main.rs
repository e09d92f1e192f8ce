//! The runtime, with no engine.

mod deformers;
mod every_deformer;
mod foliage;
mod optics;
mod rig;
mod twist;
mod world;
