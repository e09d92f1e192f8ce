//! The runtime, with no engine.

mod bar;
mod deformers;
mod every_deformer;
mod felt_gravity;
mod foliage;
mod optics;
mod rig;
mod spills;
mod streams;
mod twist;
mod waves;
mod world;
