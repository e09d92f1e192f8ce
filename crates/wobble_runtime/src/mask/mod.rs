//! Where a deformer acts.

#[cfg(feature = "bevy")]
mod bevy_image;
mod painting;
mod picture;

use wobble_core::internal::mask;

use crate::prelude::*;

pub use painting::{Painting, ParsePaintingError};
pub use picture::Picture;

/// How much of an effect each point of a model takes, from 0 to 1.
///
/// Positions are in the entity's own space, before its scale, so a mask stays on its part of the
/// model. In a file, every key that is given is multiplied in.
///
/// ```
/// # use wobble_runtime::{Mask, glam::Vec3};
/// let eye = |x| Mask::sphere(Vec3::new(x, 0.25, 0.75), 0.25);
/// let eyes = eye(-0.35).or(eye(0.35));
/// let all_but_the_eyes = eyes.inverted();
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Reflect),
    type_path = "bevy_wobble",
    reflect(Default, Clone, no_field_bounds)
)]
#[serde(default, deny_unknown_fields)]
pub struct Mask {
    /// A picture, read through the model's UVs as linear data and clamped at its edges.
    texture: Option<String>,
    #[cfg(feature = "bevy")]
    #[serde(skip)]
    #[reflect(ignore, clone)]
    image: Option<bevy::asset::Handle<bevy::image::Image>>,
    #[serde(skip)]
    #[cfg_attr(feature = "bevy", reflect(ignore, clone))]
    picture: Option<Picture>,
    /// The texture's channel.
    channel: Channel,
    /// A channel of the vertex colours, which then no longer tint the model.
    vertex_color: Option<Channel>,
    /// 1 inside a sphere.
    sphere: Option<SphereMask>,
    /// 1 inside a box.
    #[serde(rename = "box")]
    cuboid: Option<BoxMask>,
    /// A straight rise from 0 to 1.
    gradient: Option<GradientMask>,
    /// The skin weights of the joint with this name.
    joint: Option<String>,
    /// The greatest of these masks.
    any: Vec<Mask>,
    /// The product of these masks.
    all: Vec<Mask>,
    /// One minus the result.
    invert: bool,
    /// A file of brush strokes from the studio. They go over the rest of the mask, or over 0.
    painted: Option<String>,
    #[serde(skip)]
    #[cfg_attr(feature = "bevy", reflect(ignore, clone))]
    painting: Option<Painting>,
}

/// A channel of a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Channel {
    /// Red, or the grey of a grey picture.
    #[default]
    #[serde(alias = "r")]
    Red,
    /// Green.
    #[serde(alias = "g")]
    Green,
    /// Blue.
    #[serde(alias = "b")]
    Blue,
    /// Alpha.
    #[serde(alias = "a")]
    Alpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(default, deny_unknown_fields)]
struct SphereMask {
    /// The middle.
    #[schemars(with = "[f32; 3]")]
    center: Vec3,
    /// The distance at which the mask reaches 0.
    #[schemars(range(min = 1e-6))]
    radius: f32,
    /// The outer share of the radius over which it fades.
    #[schemars(range(min = 0, max = 1))]
    softness: f32,
}

impl Default for SphereMask {
    fn default() -> Self {
        Self { center: Vec3::ZERO, radius: 0.5, softness: 0.5 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(default, deny_unknown_fields)]
struct BoxMask {
    /// The middle.
    #[schemars(with = "[f32; 3]")]
    center: Vec3,
    /// The lengths of the sides.
    #[schemars(with = "[f32; 3]")]
    size: Vec3,
    /// The outer share of the box over which it fades.
    #[schemars(range(min = 0, max = 1))]
    softness: f32,
}

impl Default for BoxMask {
    fn default() -> Self {
        Self { center: Vec3::ZERO, size: Vec3::ONE, softness: 0.3 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(default, deny_unknown_fields)]
struct GradientMask {
    /// Where the mask is 0.
    #[schemars(with = "[f32; 3]")]
    from: Vec3,
    /// Where it is 1.
    #[schemars(with = "[f32; 3]")]
    to: Vec3,
}

impl Default for GradientMask {
    fn default() -> Self {
        Self { from: Vec3::ZERO, to: Vec3::Y }
    }
}

/// What a mask can know about a vertex.
pub(crate) struct MaskPoint<'a> {
    pub position: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
    pub joint_weight: &'a dyn Fn(&str) -> f32,
}

impl Mask {
    /// A channel of texels that are in memory, read through the model's UVs and clamped at their edges.
    pub fn picture(picture: Picture, channel: Channel) -> Self {
        Self { picture: Some(picture), channel, ..default() }
    }

    /// A channel of the vertex colours, which then no longer tint the model.
    pub fn vertex_color(channel: Channel) -> Self {
        Self { vertex_color: Some(channel), ..default() }
    }

    /// 1 in the inner half of a sphere, fading to 0 at `radius`.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self { sphere: Some(SphereMask { center, radius, ..default() }), ..default() }
    }

    /// 1 inside a box with sides `size`, fading to 0 at its faces.
    pub fn cuboid(center: Vec3, size: Vec3) -> Self {
        Self { cuboid: Some(BoxMask { center, size, ..default() }), ..default() }
    }

    /// A straight rise from 0 at `from` to 1 at `to`.
    pub fn gradient(from: Vec3, to: Vec3) -> Self {
        Self { gradient: Some(GradientMask { from, to }), ..default() }
    }

    /// The skin weights of the joint with this name.
    pub fn joint(name: impl Into<String>) -> Self {
        Self { joint: Some(name.into()), ..default() }
    }

    /// 0 but where it is painted.
    pub fn painted(painting: Painting) -> Self {
        Self { painting: Some(painting), ..default() }
    }

    /// Sets the outer share of a sphere or box over which it fades, from 0 to 1.
    #[must_use]
    pub fn with_softness(mut self, softness: f32) -> Self {
        self.sphere.iter_mut().for_each(|sphere| sphere.softness = softness);
        self.cuboid.iter_mut().for_each(|cuboid| cuboid.softness = softness);
        self
    }

    /// One minus this mask.
    #[must_use]
    pub fn inverted(self) -> Self {
        Self { all: vec![self], invert: true, ..default() }
    }

    /// The greater of two masks.
    #[must_use]
    pub fn or(self, other: Mask) -> Self {
        Self { any: vec![self, other], ..default() }
    }

    /// The product of two masks.
    #[must_use]
    pub fn and(self, other: Mask) -> Self {
        Self { all: vec![self, other], ..default() }
    }

    /// Gives each texture that a file named its texels, as `load` finds them.
    pub fn load_pictures<E>(
        &mut self,
        load: &mut impl FnMut(&str) -> Result<Picture, E>,
    ) -> Result<(), E> {
        self.try_for_each(&mut |mask| {
            mask.picture =
                mask.texture.as_deref().map(&mut *load).transpose()?.or(mask.picture.take());
            Ok(())
        })
    }

    /// Gives each painting that a file named its dabs, as `load` finds them.
    pub fn load_paintings<E>(
        &mut self,
        load: &mut impl FnMut(&str) -> Result<Painting, E>,
    ) -> Result<(), E> {
        self.try_for_each(&mut |mask| {
            mask.painting =
                mask.painted.as_deref().map(&mut *load).transpose()?.or(mask.painting.take());
            Ok(())
        })
    }

    /// Visits this mask and all that it combines.
    fn try_for_each<E>(
        &mut self,
        visit: &mut impl FnMut(&mut Mask) -> Result<(), E>,
    ) -> Result<(), E> {
        visit(self)?;
        self.any.iter_mut().chain(&mut self.all).try_for_each(|mask| mask.try_for_each(visit))
    }

    pub(crate) fn lacks_painting(&self) -> bool {
        self.family().iter().any(|mask| mask.painted.is_some() && mask.painting.is_none())
    }

    pub(crate) fn lacks_picture(&self) -> bool {
        self.family().iter().any(|mask| mask.texture.is_some() && mask.picture.is_none())
    }

    /// This mask and all that it combines.
    fn family(&self) -> Vec<&Mask> {
        let members = self.any.iter().chain(&self.all).flat_map(Mask::family);
        members.chain([self]).collect()
    }

    pub(crate) fn reads_uvs(&self) -> bool {
        self.family().iter().any(|mask| mask.picture.is_some())
    }

    pub(crate) fn joints(&self) -> impl Iterator<Item = &str> {
        self.family().into_iter().filter_map(|mask| mask.joint.as_deref())
    }

    pub(crate) fn reads_vertex_colors(&self) -> bool {
        self.family().iter().any(|mask| mask.vertex_color.is_some())
    }

    pub(crate) fn value(&self, at: &MaskPoint) -> f32 {
        let factors = [
            self.picture.as_ref().map(|picture| picture.sample(at.uv, self.channel as usize)),
            self.vertex_color.map(|channel| at.color[channel as usize]),
            self.sphere.map(|it| mask::sphere(at.position, it.center, it.radius, it.softness)),
            self.cuboid.map(|it| mask::cuboid(at.position, it.center, it.size, it.softness)),
            self.gradient.map(|it| mask::gradient(at.position, it.from, it.to)),
            self.joint.as_deref().map(at.joint_weight),
            self.any.iter().map(|mask| mask.value(at)).reduce(f32::max),
        ];
        let product = (factors.into_iter().flatten())
            .chain(self.all.iter().map(|mask| mask.value(at)))
            .reduce(|product, factor| product * factor);
        let share = |value: f32| if value.is_finite() { value.clamp(0.0, 1.0) } else { 0.0 };
        let product = share(product.unwrap_or(f32::from(self.painting.is_none())));
        let under = if self.invert { 1.0 - product } else { product };
        self.painting.as_ref().map_or(under, |painting| share(painting.over(at.position, under)))
    }
}
