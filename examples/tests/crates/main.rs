//! Wobble together with other crates.

mod avian;
mod skein;
