//! Colours as settings files write them, and as shaders take them.

use bevy_color::{Color, ColorToComponents, Srgba};
use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub(crate) fn serialize<S: Serializer>(
    color: &Option<Color>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    color.map(|color| color.to_srgba().to_hex()).serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Color>, D::Error> {
    let Some(text) = Option::<String>::deserialize(deserializer)? else {
        return Ok(None);
    };
    let color = Srgba::hex(text.trim()).map_err(|_| {
        D::Error::custom(format!("{text:?} is not a colour; write one like \"#a01030\""))
    })?;
    Ok(Some(color.into()))
}

/// Linear red, green and blue, unless there is no colour or it is not finite.
pub(crate) fn linear(color: Option<Color>) -> Option<Vec3> {
    color
        .map(|color| color.to_linear().to_vec3())
        .filter(|rgb| rgb.is_finite())
        .map(|rgb| rgb.max(Vec3::ZERO))
}
