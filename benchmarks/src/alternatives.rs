//! Waving meshes, as tutorials and other libraries make them.

use std::f32::consts::TAU;

use bevy::asset::uuid_handle;
use bevy::camera::{primitives::Aabb, visibility::NoAutoAabb};
use bevy::mesh::VertexAttributeValues::Float32x3;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy::tasks::{ComputeTaskPool, ParallelSliceMut};
use bevy_wobble::WobblePlugin;

use crate::props::{self, Kind};
use crate::rig::{Rig, pixels, race};
use crate::table::{self, Target};

const COUNT: u32 = 1000;
const SHADER: Handle<Shader> = uuid_handle!("0f6c2f7e-41b8-4a0d-8d3c-6b1e5a9c7d24");

#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
struct TutorialWave {
    #[uniform(100)]
    phase: Vec4,
}

impl MaterialExtension for TutorialWave {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }
}

type Waving = ExtendedMaterial<StandardMaterial, TutorialWave>;

fn wobble_waves(mesh: Mesh) -> Rig {
    let mut rig = Rig::drawing_with(WobblePlugin);
    let height = props::crowd(&mut rig, COUNT, mesh, Some(Kind::Wave));
    rig.look(height);
    rig
}

pub fn material_per_object() {
    let mut tutorial = Rig::drawing_with(MaterialPlugin::<Waving>::default());
    let shader = Shader::from_wgsl(include_str!("tutorial_wave.wgsl"), "tutorial_wave.wgsl");
    tutorial.world_mut().resource_mut::<Assets<Shader>>().insert(&SHADER, shader).expect("a UUID");
    let mesh = Mesh3d(tutorial.add(Kind::Wave.mesh()));
    let height = props::grid(&mut tutorial, COUNT, |entity| {
        let material = entity.resource_mut::<Assets<Waving>>().add(Waving::default());
        entity.insert((mesh.clone(), MeshMaterial3d(material)));
    });
    tutorial.look(height);
    tutorial.add_systems(Update, |mut materials: ResMut<Assets<Waving>>, time: Res<Time>| {
        for (index, (_, material)) in materials.iter_mut().enumerate() {
            material.extension.phase.x = TAU * time.elapsed_secs() + index as f32;
        }
    });
    let mut live = wobble_waves(Kind::Wave.mesh());
    let [own, other] = race([&mut live, &mut tutorial], 21);
    live.assert_moves();
    let work = format!("1,000 waves, {}", pixels(props::LENGTH, height));
    table::times(&work, own.frame, "a material for each", other.frame, Target::Faster(8.0));
    table::times("Their CPU side", own.cpu, "a material for each", other.cpu, Target::None);
}

pub fn rewritten_meshes() {
    let dense = props::sheet(32);
    let mut rewriting = Rig::drawing();
    let material = MeshMaterial3d::<StandardMaterial>(rewriting.add(Color::WHITE));
    let height = props::grid(&mut rewriting, COUNT, |entity| {
        let mesh = entity.resource_mut::<Assets<Mesh>>().add(dense.clone());
        // Fixed bounds save Bevy from measuring each mesh in every frame.
        let bounds = Aabb::from_min_max(Vec3::splat(-0.13), Vec3::splat(0.13));
        entity.insert((Mesh3d(mesh), material.clone(), bounds, NoAutoAabb));
    });
    rewriting.look(height);
    rewriting.add_systems(Update, rewrite);
    let mut live = wobble_waves(dense);
    let [own, other] = race([&mut live, &mut rewriting], 7);
    live.assert_moves();
    table::times(
        &format!("1,000 waves of 2,048 triangles, {}", pixels(props::LENGTH, height)),
        own.frame,
        "rewritten on the CPU",
        other.frame,
        Target::Faster(1.5),
    );
    table::times("Their CPU side", own.cpu, "rewritten on the CPU", other.cpu, Target::None);
    let mut meshes = live.world_mut().query::<&Mesh3d>();
    let copies = meshes
        .iter(live.world())
        .map(|mesh| mesh.id())
        .collect::<std::collections::HashSet<_>>()
        .len();
    table::figure("Meshes that they draw", &copies.to_string(), "no copy for each", copies == 1);
}

fn rewrite(mut meshes: ResMut<Assets<Mesh>>, time: Res<Time>) {
    let mut meshes: Vec<&mut Mesh> = meshes.iter_mut().map(|(_, mesh)| mesh).collect();
    let phase = TAU * time.elapsed_secs();
    meshes.par_chunk_map_mut(ComputeTaskPool::get(), 32, |chunk, meshes| {
        for mesh in meshes {
            let mut attributes = mesh.attributes_mut().map(|(_, values)| values);
            let (Some(Float32x3(positions)), Some(Float32x3(normals))) =
                (attributes.next(), attributes.next())
            else {
                continue;
            };
            for (position, normal) in positions.iter_mut().zip(normals) {
                let (sine, cosine) = (40.0 * position[0] - phase - chunk as f32).sin_cos();
                let height = 0.07 * (position[0] + 0.13);
                position[2] = height * sine;
                *normal = Vec3::new(-40.0 * height * cosine, 0.0, 1.0).normalize().into();
            }
        }
    });
}
