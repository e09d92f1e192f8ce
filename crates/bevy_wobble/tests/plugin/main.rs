//! The plugin in a game with no renderer, as on a server.

mod binding;
mod crowds;
mod deformers;
mod foliage;
mod game;
mod liquid;
mod pouring;
mod saved;
