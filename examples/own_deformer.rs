//! A game's own deformer: things that melt into a puddle, and set again. `docs/own-deformer.md` walks through it.

mod stage;

use bevy::prelude::*;
use bevy_wobble::custom::{self, Body, Deformer, Frame, SurfacePoint, Vertex};
use bevy_wobble::{Jelly, Mask, WobblePlugin};

/// The settings, which a game may change in any frame.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
pub struct Melt {
    /// The share that melts in a second. Below 0, it sets again.
    pub rate: f32,
    /// How much wider the puddle is than the model.
    pub spread: f32,
    /// How much each point melts.
    pub mask: Option<Mask>,
}

custom::record! {
    /// What the shader gets, under the same names. Points are measured from the prop's origin.
    pub struct MeltRecord {
        base: Vec3,
        height: f32,
        up: Vec3,
        slump: f32,
        spread: f32,
    }
}

impl Deformer for Melt {
    const NAME: &str = "melt";
    const WGSL: &str = include_str!("own_deformer.wgsl");

    type Shape = ();
    /// The share that has melted.
    type State = f32;
    type Record = MeltRecord;

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn step(&self, melted: &mut f32, _: &Body<()>, frame: &Frame) {
        if self.rate.is_finite() {
            *melted = (*melted + self.rate * frame.dt).clamp(0.0, 1.0);
        }
    }

    fn reach(&self, melted: &f32, body: &Body<()>) -> f32 {
        melted * (1.0 + self.spread.abs()) * body.size()
    }

    fn record(&self, melted: &f32, body: &Body<()>) -> MeltRecord {
        MeltRecord {
            base: body.linear * body.bounds.center().with_y(body.bounds.min.y),
            height: body.extent().y,
            up: body.linear.y_axis.normalize(),
            slump: 0.75 * melted,
            spread: self.spread * melted,
        }
    }

    /// The twin of the WGSL, for clicks, riders and exports.
    fn apply(melt: &MeltRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        point.warp(vertex, melt.height * 1e-3, |position, mask| {
            let rise = (position - melt.base).dot(melt.up);
            let outward = position - melt.base - melt.up * rise;
            let low = 1.0 - rise / melt.height;
            let lobes = 1.0 + 0.2 * (outward.element_sum() * 14.0 / melt.height).sin();
            position
                + (outward * (melt.spread * low * low * lobes) - melt.up * (rise * melt.slump))
                    * mask
        })
    }
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .add_plugins(custom::deformer_plugin::<Melt>)
        .add_systems(Startup, spawn)
        .add_systems(Update, heat)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let melt = Melt { rate: 0.0, spread: 1.2, mask: None };
    // It stacks, so this one can be clicked as it melts.
    commands.spawn((
        Mesh3d(meshes.add(Cuboid::from_length(0.6))),
        MeshMaterial3d(materials.add(Color::srgb(1.0, 0.75, 0.2))),
        Transform::from_xyz(-0.6, 0.3, 0.0),
        (melt.clone(), Jelly::default()),
    ));
    // Only this one's right side melts.
    commands.spawn((
        Mesh3d(meshes.add(Cylinder::new(0.22, 1.1))),
        MeshMaterial3d(materials.add(Color::srgb(0.85, 0.15, 0.2))),
        Transform::from_xyz(0.65, 0.55, 0.0),
        Melt { mask: Some(Mask::gradient(Vec3::X * -0.3, Vec3::X * 0.2)), ..melt },
    ));
}

fn heat(mut melts: Query<&mut Melt>, time: Res<Time>) {
    melts.iter_mut().for_each(|mut melt| melt.rate = 0.3 * (0.6 * time.elapsed_secs()).sin());
}
