//! The plugin in a game with no renderer, as on a server.

mod binding;
mod cloth;
mod crowds;
mod deformers;
mod foliage;
mod game;
mod in_a_game;
mod liquid;
mod pouring;
mod saved;
mod serving;
