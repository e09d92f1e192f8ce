//! Tests that draw, and read the pixels. They fail where there is no graphics adapter.

mod artist;
mod cloth;
mod composed;
mod crowds;
mod custom;
mod deformers;
mod docs;
mod every_deformer;
mod gallery;
mod in_a_game;
mod liquid;
mod materials;
mod moving_liquid;
mod mutations;
mod optics;
#[path = "../../tests/program/rigged.rs"]
mod rigged;
mod shaders;
mod shadows;
mod studio;
mod timeline;

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;

use image::RgbaImage;

use crate::capture::Capture;
use crate::scene::Scene;
use crate::stage::Focus;

const SIDE: u32 = 160;
const WHITE: &str = "[stage]\nbackground = '#ffffff'\nfloor = false\n";
const DARK: &str = "[stage]\nbackground = '#000000'\nfloor = false\nlight = 0\n";
/// Looks along −Z at a square 2 m across, centred on the origin.
const FRONT: &str = "[camera]\nposition = [0, 0, 5]\nlook_at = [0, 0, 0]\northo_height = 2\n";

#[derive(Deref, DerefMut)]
struct Easel(Capture);

impl Easel {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(plugins: fn(&mut App)) -> Self {
        Self(Capture::extended(UVec2::splat(SIDE), plugins).unwrap())
    }

    fn show(&mut self, scene: &str) -> &mut Self {
        self.open(Scene::parse(scene, Path::new("test.toml")).unwrap()).unwrap();
        self
    }

    fn at(&mut self, seconds: f64) -> Picture {
        Picture(self.picture_at(seconds).unwrap())
    }

    fn after(&mut self, seconds: f64) -> Picture {
        Picture(self.picture_after(Duration::from_secs_f64(seconds)).unwrap())
    }

    fn world(&mut self) -> &mut World {
        self.headless.world()
    }

    fn camera(&mut self) -> EntityWorldMut<'_> {
        let world = self.world();
        let camera = world.query_filtered::<Entity, With<Focus>>().single(world).unwrap();
        world.entity_mut(camera)
    }

    fn object(&mut self, name: &str) -> EntityWorldMut<'_> {
        let world = self.world();
        let (entity, _) = world
            .query::<(Entity, &Name)>()
            .iter(world)
            .find(|(_, own)| own.as_str() == name)
            .unwrap();
        world.entity_mut(entity)
    }
}

#[derive(PartialEq)]
struct Picture(RgbaImage);

impl Picture {
    fn pixel(&self, x: u32, y: u32) -> Vec3 {
        Vec4::from_array(self.0.get_pixel(x, y).0.map(f32::from)).xyz() / 255.0
    }

    /// The colour at a point of the `FRONT` camera's square.
    fn at(&self, x: f32, y: f32) -> Vec3 {
        self.pixel(((x + 1.0) * 0.5 * SIDE as f32) as u32, ((1.0 - y) * 0.5 * SIDE as f32) as u32)
    }

    /// The same as linear light.
    fn light(&self, x: f32, y: f32) -> Vec3 {
        LinearRgba::from(Srgba::from_vec3(self.at(x, y))).to_vec3()
    }

    /// The middle of the brightness along a row of that square, from `left` to `right`.
    fn middle_of_light(&self, y: f32, [left, right]: [f32; 2]) -> f32 {
        let columns = (0..SIDE).map(|column| (column as f32 + 0.5) * PIXEL - 1.0);
        let lit = columns.filter(|x| (left..right).contains(x)).map(|x| (x, self.light(x, y).x));
        let sums = lit
            .filter(|(_, light)| *light > 0.15)
            .map(|(x, light)| Vec2::new(x, 1.0) * light)
            .sum::<Vec2>();
        sums.x / sums.y
    }

    fn colors(&self) -> impl Iterator<Item = Vec3> {
        (0..SIDE * SIDE).map(|index| self.pixel(index % SIDE, index / SIDE))
    }

    fn share(&self, matches: impl Fn(Vec3) -> bool) -> f32 {
        self.colors().filter(|&color| matches(color)).count() as f32 / (SIDE * SIDE) as f32
    }

    /// The share of pixels that are plainly different.
    fn difference(&self, other: &Self) -> f32 {
        self.colors().zip(other.colors()).filter(|(a, b)| !a.abs_diff_eq(*b, 0.06)).count() as f32
            / (SIDE * SIDE) as f32
    }

    /// The height of the highest matching pixel at `x`, in the `FRONT` camera's square.
    fn top_of(&self, x: f32, matches: impl Fn(Vec3) -> bool) -> f32 {
        let mut heights = (0..SIDE).map(|row| 1.0 - (row as f32 + 0.5) * PIXEL);
        heights.find(|&y| matches(self.at(x, y))).map_or(f32::NAN, |y| y + 0.5 * PIXEL)
    }
}

const PIXEL: f32 = 2.0 / SIDE as f32;

fn is_red(color: Vec3) -> bool {
    color.x > color.y + 0.2 && color.x > color.z + 0.2
}

fn is_blue(color: Vec3) -> bool {
    is_red(color.zyx())
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// An object that gives off this colour, and takes no light.
fn glowing(shape: &str, color: &str, position: [f32; 3], scale: [f32; 3]) -> String {
    format!(
        "[[object]]\nshape = '{shape}'\nposition = {position:?}\nscale = {scale:?}\n\
        material = {{ color = '#000000', metallic = 1, emissive = '{color}' }}\n"
    )
}

fn white_wall() -> String {
    glowing("plane", "#ffffff", [0.0, 0.0, -3.0], [30.0; 3])
}
