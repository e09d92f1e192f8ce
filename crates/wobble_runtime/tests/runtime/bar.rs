//! A world of vessels to move about and pour from.

use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::glam::{Affine3A, Quat, Vec3};
use wobble_runtime::liquid::{ComputedLiquid, Quality};
use wobble_runtime::{Bounds, Event, Liquid, ObstacleId, ObstacleShape, PouredMesh, PropId, World};

use crate::rig::{part, turned};

pub const G: f32 = 9.81;

pub struct Bar {
    pub world: World,
    vessels: Vec<PropId>,
    /// Where each spill landed, and its volume.
    pub spills: Vec<(Vec3, f32)>,
    pub events: Vec<Event>,
}

impl Bar {
    /// With a floor at 0, on which nothing dries.
    pub fn new() -> Self {
        let mut world = World::new();
        world.set_floor(Some(0.0));
        world.set_drying(0.0);
        Self { world, vessels: Vec::new(), spills: Vec::new(), events: Vec::new() }
    }

    pub fn add(&mut self, model: &TriMesh, liquid: Liquid, pose: Affine3A) -> PropId {
        let prop = self.world.add(self.vessels.len() as u64);
        self.world.set(prop, &liquid.with_quality(Quality::Cheap)).unwrap();
        let prepared = self.world.recipe(prop, 1.0).unwrap().prepare(&[part(model)]).unwrap();
        self.world.set_shape(prop, &prepared.shape).unwrap();
        self.world.place(prop, pose);
        self.world.step(0.0);
        self.vessels.push(prop);
        prop
    }

    /// A box that stops liquid.
    pub fn block(&mut self, size: Vec3, pose: Affine3A) -> ObstacleId {
        let (id, bounds) =
            (self.world.add_obstacle(u64::MAX), Bounds::of([size * -0.5, size * 0.5]));
        self.world.place_obstacle(id, &pose, bounds);
        self.world.place_obstacle_surfaces(id, [(ObstacleShape::cuboid(bounds), pose)]);
        id
    }

    pub fn liquid(&self, vessel: PropId) -> ComputedLiquid {
        self.world.liquid(vessel).unwrap()
    }

    pub fn litres_of(&self, vessel: PropId, ingredient: &str) -> f32 {
        self.liquid(vessel).contents().litres_of(ingredient)
    }

    /// The events about levels so far, as a word and a tag.
    pub fn milestones(&self) -> Vec<(&str, u64)> {
        let milestone = |event: &Event| match *event {
            Event::Emptied { tag, .. } => Some(("emptied", tag)),
            Event::Filled { tag, .. } => Some(("filled", tag)),
            Event::Overflowed { tag, .. } => Some(("overflowed", tag)),
            _ => None,
        };
        self.events.iter().filter_map(milestone).collect()
    }

    pub fn total(&self) -> f64 {
        let held = self.vessels.iter().map(|&vessel| {
            self.world.contents(vessel).map_or(0.0, |it| f64::from(it.litres()) / 1000.0)
        });
        held.sum::<f64>() + self.world.in_flight() + self.world.spilled() + self.world.taken()
            - self.world.added()
    }

    /// Calls `before` with the time that each frame is to reach. No frame may lose any liquid.
    pub fn play(&mut self, seconds: f32, fps: f32, mut before: impl FnMut(&mut Self, f32)) {
        let total = self.total();
        for frame in 1..=(seconds * fps).round() as u32 {
            before(self, frame as f32 / fps);
            self.world.step(1.0 / f64::from(fps));
            for event in self.world.take_events() {
                if let Event::Spilled { position, volume, .. } = event {
                    self.spills.push((position, volume));
                }
                self.events.push(event);
            }
            assert!(
                (self.total() - total).abs() <= 1e-5 * total.max(self.world.added()),
                "{} of {total}",
                self.total()
            );
        }
    }

    pub fn carry(
        &mut self,
        vessel: PropId,
        seconds: f32,
        fps: f32,
        pose: impl Fn(f32) -> Affine3A,
    ) {
        self.play(seconds, fps, |bar, time| bar.world.place(vessel, pose(time)));
    }

    pub fn wait(&mut self, seconds: f32) {
        self.play(seconds, 60.0, |_, _| {});
    }

    fn meshes(&self, puddles: bool) -> impl Iterator<Item = PouredMesh> {
        self.world.poured().filter(move |it| it.is_puddle() == puddles).map(|it| it.mesh())
    }

    /// The triangles of the puddles or of the streams, in the world.
    pub fn drawn(&self, puddles: bool) -> TriMesh {
        let mut all = TriMesh::default();
        for mesh in self.meshes(puddles) {
            let own = TriMesh {
                positions: mesh.positions,
                triangles: mesh.indices.as_chunks().0.to_vec(),
            };
            all.append(&own, Affine3A::from_translation(mesh.origin));
        }
        all
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

pub fn tipped(degrees: f32) -> Affine3A {
    Affine3A::from_quat(Quat::from_rotation_z(-degrees.to_radians()))
}

/// From 0 to 1, smoothly, between two times.
pub fn eased(time: f32, start: f32, end: f32) -> f32 {
    wobble_core::internal::smoothstep(start, end, time)
}

/// Inside, 4 cm in radius, from 1 cm to 10 cm up.
pub fn cup() -> TriMesh {
    turned(&[[0.0, 0.0], [0.045, 0.0], [0.045, 0.1], [0.04, 0.1], [0.04, 0.01], [0.0, 0.01]], 32)
}

/// Modelled shut, 30 cm tall.
pub fn bottle() -> TriMesh {
    turned(&[[0.0, 0.0], [0.037, 0.0], [0.037, 0.19], [0.013, 0.22], [0.013, 0.3], [0.0, 0.3]], 32)
}

/// Open, with a neck of 7 mm radius at 15 cm over wide shoulders.
pub fn flask() -> TriMesh {
    let outside = [[0.0, 0.0], [0.05, 0.0], [0.009, 0.1], [0.009, 0.15]];
    turned(&[outside, [[0.007, 0.15], [0.007, 0.1], [0.046, 0.003], [0.0, 0.003]]].concat(), 32)
}
