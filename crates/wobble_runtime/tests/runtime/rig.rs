use proptest::test_runner::{Config, RngSeed};
use wobble_core::internal::mesh::{TriMesh, revolve};
use wobble_runtime::deform::{PreparedMesh, Refinement, SurfacePoint};
use wobble_runtime::glam::{Affine3A, Vec2, Vec3};
use wobble_runtime::{Effect, Meshes, Part, PropId, Wind, World};

/// One deformed prop in a world of its own, in a steady wind.
pub struct Rig {
    pub world: World,
    pub prop: PropId,
    pub mesh: PreparedMesh,
    pub pose: Affine3A,
}

impl Rig {
    pub fn new(model: &TriMesh, effect: &impl Effect, wind: Vec3) -> Self {
        Self::with(model, wind, |world, prop| world.set(prop, effect).unwrap())
    }

    pub fn with(model: &TriMesh, wind: Vec3, set: impl FnOnce(&mut World, PropId)) -> Self {
        Self::of_part(part(model), wind, set)
    }

    pub fn of_part(model: Part, wind: Vec3, set: impl FnOnce(&mut World, PropId)) -> Self {
        let mut world = World::new();
        world.set_wind(&Wind::new(wind).with_gusts(0.0));
        let prop = world.add(0);
        world.set(prop, &Refinement::within(4000)).unwrap();
        set(&mut world, prop);
        let prepared = world.recipe(prop, 1.0).unwrap().prepare(&[model]).unwrap();
        world.set_shape(prop, &prepared.shape).unwrap();
        let Meshes::Deformed(mut parts) = prepared.meshes else { panic!("it is not deformed") };
        Self { world, prop, mesh: parts.remove(0).unwrap().skin, pose: Affine3A::IDENTITY }
    }

    pub fn place(&mut self, pose: Affine3A) {
        self.pose = pose;
        self.world.place(self.prop, pose);
    }

    pub fn play(&mut self, seconds: f32) -> &mut Self {
        (0..=(seconds * 60.0) as u32).for_each(|_| self.world.step(1.0 / 60.0));
        self
    }

    pub fn points(&self) -> Vec<SurfacePoint> {
        self.world.deformation(self.prop, None).unwrap().points(&self.mesh, &self.pose)
    }

    pub fn rest(&self) -> TriMesh {
        let triangles = self.mesh.levels.last().unwrap().1.clone();
        TriMesh { positions: self.mesh.positions.clone(), triangles }
    }

    /// In the world.
    pub fn now(&self) -> TriMesh {
        TriMesh {
            positions: self.points().iter().map(|point| point.position).collect(),
            ..self.rest()
        }
    }
}

pub fn part(mesh: &TriMesh) -> Part {
    Part::new(mesh.positions.clone(), mesh.triangles.clone())
}

pub fn turned(profile: &[[f32; 2]], sides: u32) -> TriMesh {
    revolve(&profile.iter().copied().map(Vec2::from).collect::<Vec<_>>(), sides)
}

/// A metre along each side, and centred.
pub fn cube() -> TriMesh {
    let corner = 0.5f32.sqrt();
    turned(&[[0.0, -0.5], [corner, -0.5], [corner, 0.5], [0.0, 0.5]], 4)
        .transformed(Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_4))
        .welded()
}

/// A rectangle that faces +Z.
pub fn sheet(min: [f32; 2], max: [f32; 2], z: f32) -> TriMesh {
    let corners = [min, [max[0], min[1]], max, [min[0], max[1]]];
    TriMesh {
        positions: corners.map(|[x, y]| Vec3::new(x, y, z)).to_vec(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
    }
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_within(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not within {share} of {expected}");
}
