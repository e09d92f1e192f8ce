//! What the files that define settings all import.

#[cfg(feature = "bevy")]
pub(crate) use bevy::prelude::{
    Component, Reflect, ReflectComponent, ReflectDefault, ReflectResource, Resource,
};
pub(crate) use bevy_color::{Color, ColorToComponents};
pub(crate) use glam::{Vec2, Vec3, Vec4};
pub(crate) use schemars::JsonSchema;
pub(crate) use serde::{Deserialize, Serialize};

pub(crate) use crate::builders;

pub(crate) fn default<T: Default>() -> T {
    T::default()
}
