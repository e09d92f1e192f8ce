//! A game's own toon material, with Wobble's pulse and jelly. `docs/games.md` walks through it.

mod stage;

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use bevy_wobble::{Jelly, Pulse, WobblePlugin, custom};

const TOON: Handle<Shader> = uuid_handle!("0c6b7d52-31f4-4a8e-b7a9-5e2d9c41f6b3");

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Toon {
    #[uniform(0)]
    color: LinearRgba,
    #[texture(100, sample_type = "float", filterable = false)]
    table: Handle<Image>,
}

impl Material for Toon {
    fn vertex_shader() -> ShaderRef {
        custom::vertex_shader()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        custom::vertex_shader()
    }

    fn fragment_shader() -> ShaderRef {
        TOON.into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        custom::specialize(descriptor, layout)
    }
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .add_plugins((MaterialPlugin::<Toon>::default(), custom::plugin::<Toon>))
        .add_systems(Startup, spawn)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<Toon>>,
    mut shaders: ResMut<Assets<Shader>>,
) -> Result {
    shaders.insert(&TOON, Shader::from_wgsl(include_str!("toon.wgsl"), "toon.wgsl"))?;
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.6))),
        MeshMaterial3d(
            materials.add(Toon { color: LinearRgba::rgb(0.1, 0.5, 0.9), table: custom::TABLE }),
        ),
        Transform::from_xyz(0.0, 0.6, 0.0),
        (Pulse::heartbeat().with_amplitude(0.08), Jelly::default()),
    ));
    Ok(())
}
