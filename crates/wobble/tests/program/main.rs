//! The program, run as users run it. Tests that are ignored need the public models: see `.ci/run`.

mod baking;
mod cloth;
mod commands;
mod desk;
mod glb;
mod imports;
mod limits;
mod mistakes;
mod model_files;
mod moving_liquid;
mod obj_files;
mod outputs;
mod path_traced;
mod properties;
mod public_models;
mod rigged;
mod serving;
mod sloshing;
mod whole_bakes;
