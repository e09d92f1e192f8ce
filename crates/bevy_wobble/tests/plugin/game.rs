use std::time::{Duration, Instant};

use bevy::ecs::system::RunSystemOnce;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_wobble::*;

#[derive(Deref, DerefMut)]
pub struct Game(App);

impl Game {
    pub fn new() -> Self {
        Self::in_app(App::new())
    }

    pub fn in_app(mut app: App) -> Self {
        app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin, WobblePlugin));
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        Self(app)
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.world_mut().resource_mut::<Assets<A>>().add(asset)
    }

    /// Spawns a mesh with a plain material, and waits for its effects.
    pub fn prop(&mut self, mesh: impl Into<Mesh>, bundle: impl Bundle) -> Entity {
        let look =
            (Mesh3d(self.add(mesh)), MeshMaterial3d::<StandardMaterial>(self.add(Color::WHITE)));
        let entity = self.world_mut().spawn((look, bundle)).id();
        self.prepare();
        entity
    }

    /// Runs frames of no length until no effect is being prepared.
    pub fn prepare(&mut self) {
        let start = Instant::now();
        (0..2).for_each(|_| self.frame(0.0));
        while self
            .0
            .world_mut()
            .query::<&EffectStatus>()
            .iter(self.0.world())
            .any(|status| *status == EffectStatus::Preparing)
        {
            assert!(start.elapsed().as_secs() < 60, "an effect was never ready");
            self.frame(0.0);
        }
    }

    pub fn frame(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
        self.update();
    }

    /// Calls `each` with the time before every frame.
    pub fn play(&mut self, seconds: f64, fps: f64, mut each: impl FnMut(&mut Self, f32)) {
        for frame in 1..=(seconds * fps).round() as u32 {
            each(self, (f64::from(frame) / fps) as f32);
            self.frame(1.0 / fps);
        }
    }

    pub fn wait(&mut self, seconds: f64) {
        self.play(seconds, 60.0, |_, _| {});
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn liquid(&self, entity: Entity) -> &ComputedLiquid {
        self.get(entity)
    }

    /// In degrees from level.
    pub fn tilt(&self, entity: Entity) -> f32 {
        let normal = self.liquid(entity).surface_normal();
        normal.xz().length().atan2(normal.y).to_degrees()
    }

    pub fn surface(&mut self, entity: Entity) -> DeformedMesh {
        self.world_mut()
            .run_system_once(move |surfaces: DeformedSurfaces| surfaces.mesh(entity))
            .unwrap()
            .unwrap()
    }

    /// The vertices of the mesh that the entity draws, before they are deformed.
    pub fn rest(&self, entity: Entity) -> Vec<Vec3> {
        let mesh = self.world().resource::<Assets<Mesh>>().get(self.get::<Mesh3d>(entity)).unwrap();
        mesh.attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
            .as_float3()
            .unwrap()
            .iter()
            .copied()
            .map(Vec3::from)
            .collect()
    }

    pub fn problem(&self, entity: Entity) -> &str {
        match self.get(entity) {
            EffectStatus::Failed(problem) => problem,
            other => panic!("expected a failure, found {other:?}"),
        }
    }
}

pub fn turned(profile: &[[f32; 2]]) -> Mesh {
    let mesh = wobble_core::internal::mesh::revolve(
        &profile.iter().copied().map(Vec2::from).collect::<Vec<_>>(),
        48,
    );
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, mesh.positions)
        .with_inserted_indices(Indices::U32(mesh.triangles.concat()))
}

/// Inside, 4 cm in radius, from 1 cm to 10 cm up.
pub fn cup() -> Mesh {
    turned(&[[0.0, 0.0], [0.045, 0.0], [0.045, 0.1], [0.04, 0.1], [0.04, 0.01], [0.0, 0.01]])
}

pub fn bottle() -> Mesh {
    turned(&[[0.0, 0.0], [0.037, 0.0], [0.037, 0.19], [0.013, 0.22], [0.013, 0.3], [0.0, 0.3]])
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
