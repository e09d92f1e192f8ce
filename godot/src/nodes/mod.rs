//! The nodes. Each holds its keys, and asks its stage for the rest.

#[macro_use]
mod node;
mod deformers;
mod liquid;
mod surroundings;

/// Each class's name, after `Wobble`.
pub const KINDS: &[&str] = &[
    "Liquid",
    "LiquidSource",
    "Wave",
    "Flag",
    "Pulse",
    "Jelly",
    "Twist",
    "Foliage",
    "Wind",
    "WindSource",
    "Obstacle",
    "Ingredient",
    "Carrier",
    "World",
];
