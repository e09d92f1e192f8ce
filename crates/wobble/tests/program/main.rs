//! The program, run as users run it. Tests that are ignored need the public models: see `.ci/run`.

mod baking;
mod commands;
mod desk;
mod glb;
mod imports;
mod mistakes;
mod model_files;
mod properties;
mod public_models;
mod sloshing;
