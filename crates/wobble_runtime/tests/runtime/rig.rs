use proptest::test_runner::{Config, RngSeed};
use wobble_core::internal::mesh::{TriMesh, revolve};
use wobble_runtime::deform::{PreparedMesh, Refinement, SurfacePoint};
use wobble_runtime::glam::{Affine3A, Quat, Vec2, Vec3};
use wobble_runtime::{Effect, Meshes, ObstacleId, ObstacleShape, Part, PropId, Wind, World};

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

    /// How far each vertex is from its rest, which comes first.
    pub fn moves(&self) -> Vec<(Vec3, Vec3)> {
        let pairs = self.mesh.positions.iter().zip(self.now().positions);
        pairs.map(|(&rest, now)| (rest, now - self.pose.transform_point3(rest))).collect()
    }

    /// The farthest that any vertex is from its rest, among those whose rest is `chosen`.
    pub fn farthest(&self, chosen: impl Fn(Vec3) -> bool) -> f32 {
        self.moves()
            .into_iter()
            .filter(|it| chosen(it.0))
            .map(|it| it.1.length())
            .fold(0.0, f32::max)
    }

    /// The stretch that this share of its edges is under.
    pub fn stretch(&self, share: f32) -> f32 {
        let (rest, now) = (self.rest(), self.now());
        let lengths = |mesh: &TriMesh| {
            Vec::from_iter(
                mesh.faces().flat_map(|[a, b, c]| [a.distance(b), b.distance(c), c.distance(a)]),
            )
        };
        let mut all = Vec::from_iter(
            lengths(&now).into_iter().zip(lengths(&rest)).map(|(now, rest)| now / rest - 1.0),
        );
        all.sort_by(f32::total_cmp);
        all[((all.len() - 1) as f32 * share) as usize]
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

pub fn block(center: [f32; 3], sides: [f32; 3]) -> TriMesh {
    cube()
        .transformed(Affine3A::from_translation(center.into()) * Affine3A::from_scale(sides.into()))
}

pub fn rod(from: [f32; 3], to: [f32; 3], radius: f32) -> TriMesh {
    let (along, length) = (Vec3::from(to) - Vec3::from(from)).normalize_and_length();
    let pose =
        Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, along), from.into());
    turned(&[[0.0, 0.0], [radius, 0.0], [radius, length], [0.0, length]], 12).transformed(pose)
}

pub fn ball(radius: f32) -> TriMesh {
    let profile = (0..=16)
        .map(|step| Vec2::from_angle(std::f32::consts::PI * (step as f32 / 16.0 - 0.5)) * radius);
    revolve(&Vec::from_iter(profile), 32).welded()
}

/// An obstacle with a mesh.
pub struct Solid(ObstacleId, ObstacleShape);

impl Solid {
    pub fn new(world: &mut World, mesh: &TriMesh) -> Self {
        let solid = Self(world.add_obstacle(u64::MAX), ObstacleShape::new(&part(mesh)));
        solid.place(world, Vec3::ZERO);
        solid
    }

    pub fn place(&self, world: &mut World, at: Vec3) {
        world.place_obstacle_surfaces(self.0, [(self.1.clone(), Affine3A::from_translation(at))]);
    }
}
