//! The runtime, with no engine.

mod deformers;
mod every_deformer;
mod rig;
mod twist;
mod world;
