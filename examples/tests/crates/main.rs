//! Wobble together with other crates, and in a whole game.

mod avian;
mod skein;
mod tavern;
