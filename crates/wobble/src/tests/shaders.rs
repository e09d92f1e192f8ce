//! The shipped WGSL against its Rust twin, for every deformer in the list.

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_wobble::{Wind, WobblePlugin};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wgpu::util::DeviceExt;
use wobble_runtime::deform::{
    Attribute, Deformer, PreparedMesh, Refinement, SurfacePoint, Viewer, wgsl,
};
use wobble_runtime::{Bounds, Effects, Mask, Meshes, Part, Table, each_deformer};

/// The table's first row comes first, and holds the prop's record at 0. Then each vertex has its
/// position, its normal, its outward direction and three attributes for each deformer. The `w`s of the
/// first three are a tangent. The first two are overwritten with the result.
const DATA: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<vec4<f32>>;
fn tangent(at: u32) -> vec3<f32> {
    return vec3(data[at].w, data[at + 1u].w, data[at + 2u].w);
}
";

fn entry(names: &[&str]) -> String {
    let world = wobble_runtime::World::new();
    let (mut source, mut steps, mut start) = (wgsl::shared(), String::new(), wgsl::HEADER_TEXELS);
    for (index, kind) in
        world.deformers().iter().filter(|kind| names.contains(&kind.name())).enumerate()
    {
        let (name, own) = (kind.name(), 3 + 3 * index);
        steps += &format!(
            "point = {name}_at({start}u, point, deform_vertex(axes, rest, data[at + 2u], data[at + {own}u], \
            array(data[at + {own}u + 1u], data[at + {own}u + 2u])));\n"
        );
        (source, start) = (source + &kind.wgsl(), start + kind.texels());
    }
    let stride = 3 + 3 * names.len();
    format!(
        "{source}{DATA}
        fn texel(address: u32) -> vec4<f32> {{ return data[address]; }}
        @compute @workgroup_size(1)
        fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
            let at = 2048u + {stride}u * id.x;
            let axes = mesh_axes(mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0));
            let normal = data[at + 1u].xyz;
            let rest = SurfacePoint(data[at].xyz, tangent(at), cross(normal, tangent(at)));
            var point = rest;
            {steps}
            data[at] = vec4(point.position, 0.0);
            data[at + 1u] = vec4(normalize(cross(point.du, point.dv)), 0.0);
        }}"
    )
}

/// What a game wrote against `wobble::deform` as it was first released. The records of pulse, wave,
/// jelly and flag still lie as that module's vectors do, so they serve as its input.
const RELEASED_ENTRY: &str = "
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = 2048u + 15u * id.x;
    let normal = data[at + 1u].xyz;
    let rest = Spot(data[at].xyz, tangent(at), cross(normal, tangent(at)));
    let outward = data[at + 2u].xyz;
    let jelly = Jelly(data[5], data[6], data[7], data[8]);
    var rings = vec4(0.0);
    for (var i = 0u; i < u32(jelly.sway.w); i++) {
        rings += ring(rest.position, data[13u + i], jelly) * data[10u + i / 4u][i % 4u];
    }
    var spot = swell(rest, rest, data[1], outward, data[at + 3u]);
    spot.position += shell_offset(data[1], outward, data[at + 4u].xyz, data[at + 3u].w);
    spot = wave(ripple(spot, rest, jelly, rings, outward, data[at + 9u]), rest, data[3], data[4], data[at + 6u]);
    spot = sway(spot, rest, jelly, data[at + 9u]);
    spot = bend(spot, rest, Flag(data[25], data[26], data[27], data[28], data[29], data[30]), data[at + 12u], data[at + 13u].w);
    data[at] = vec4(spot.position, 0.0);
    data[at + 1u] = vec4(normalize(cross(spot.du, spot.dv)), 0.0);
}";

struct Device(wgpu::Device, wgpu::Queue, wgpu::ComputePipeline);

impl Device {
    fn new(source: &str) -> Self {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = bevy::tasks::block_on(instance.request_adapter(&default()))
            .expect("a graphics adapter");
        let (device, queue) = bevy::tasks::block_on(adapter.request_device(&default())).unwrap();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: default(),
            cache: None,
        };
        let pipeline = device.create_compute_pipeline(&descriptor);
        Self(device, queue, pipeline)
    }

    fn run(&self, data: &[Vec4], count: u32) -> Vec<Vec4> {
        let Self(device, queue, pipeline) = self;
        let contents: Vec<u8> =
            data.iter().flat_map(Vec4::to_array).flat_map(f32::to_le_bytes).collect();
        let [storage, readable] = [
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        ]
        .map(|usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: &contents,
                usage,
            })
        });
        let entries = [wgpu::BindGroupEntry { binding: 0, resource: storage.as_entire_binding() }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(count, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&storage, 0, &readable, 0, None);
        queue.submit([encoder.finish()]);
        readable.slice(..).map_async(wgpu::MapMode::Read, Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let floats: Vec<f32> = readable
            .slice(..)
            .get_mapped_range()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect();
        floats.chunks(4).map(Vec4::from_slice).collect()
    }
}

/// A slab a metre tall with these deformers, after it has been blown, shoved, poked and walked into. If it
/// `is_classic`, it keeps to what the first release had: a formula for cloth, and light pokes alone for jelly.
fn disturbed(
    (names, is_classic): (&[&str], bool),
    wind: Vec3,
    gravity: Vec3,
    age: f32,
    option: bool,
) -> (wobble_runtime::World, wobble_runtime::PropId, PreparedMesh) {
    let mut world = wobble_runtime::World::new();
    let (prop, obstacle) = (world.add(0), world.add_obstacle(u64::MAX));
    let mask = Mask::gradient(Vec3::new(-0.3, -0.8, 0.0), Vec3::new(0.3, 0.7, 0.0));
    each_deformer!(D => if names.contains(&D::NAME) {
        world.set(prop, &D::default().showcase().with_mask(mask.clone())).unwrap();
    });
    if option && names.contains(&"jelly") {
        let jelly = bevy_wobble::Jelly::default().with_whole_body(true).with_planted(false);
        world.set(prop, &jelly.with_mask(mask.clone())).unwrap();
    }
    if option && names.contains(&"flag") {
        world.set(prop, &bevy_wobble::Flag::default().with_wall(true).with_mask(mask)).unwrap();
    }
    world.set(prop, &Refinement::within(100)).unwrap();
    let slab = Mesh::from(Cuboid::new(0.6, 1.0, 0.06));
    let positions = slab.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let indices: Vec<u32> = slab.indices().unwrap().iter().map(|index| index as u32).collect();
    let model = Part::new(
        positions.iter().copied().map(Vec3::from).collect(),
        indices.as_chunks().0.to_vec(),
    );
    let prepared = world.recipe(prop, 1.0).unwrap().prepare(&[model]).unwrap();
    assert_eq!(world.set_shape(prop, &prepared.shape), Ok(0));
    world.set_wind(&Wind::new(wind));
    world.set_gravity(gravity);
    world.set_viewers(is_classic.then(|| Viewer::new(Vec3::Z, &Mat4::IDENTITY, 1.0)));
    let (strength, aside) = if is_classic { (0.1, 100.0) } else { (0.3, 0.1) };
    for step in 0..10 {
        let share = 0.1 * step as f32;
        let _ = world.poke(prop, Vec3::new(0.6 * share - 0.3, 0.3, 0.0), Some(Vec3::Z), strength);
        world.place(prop, Affine3A::from_translation(wind * 0.002 * (0.9 - share).powi(2)));
        let walker = Affine3A::from_translation(Vec3::new(share - 0.8, 0.0, aside));
        world.place_obstacle(
            obstacle,
            &walker,
            Bounds { min: Vec3::splat(-0.1), max: Vec3::splat(0.1) },
        );
        world.step(f64::from(age) * 0.1);
    }
    let Meshes::Deformed(mut parts) = prepared.meshes else { panic!("it is not deformed") };
    (world, prop, parts.remove(0).unwrap().skin)
}

fn assert_agrees(names: &[&'static str], source: &str, is_classic: bool) {
    let device = Device::new(source);
    let vector = |reach: f32| [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from);
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..default()
    };
    proptest!(config, |(wind in vector(8.0), gravity in vector(9.0), age in 0.05..1f32, option: bool)| {
        let (world, prop, mesh) = disturbed((names, is_classic), wind, gravity, age, option);
        let mut data = Vec::new();
        world.table().take_changed_rows(|_, texels| data.extend(texels));
        let attributes = std::iter::once(Attribute::Outward).chain(names.iter().copied().flat_map(Attribute::of_deformer));
        let attributes: Vec<_> = attributes.map(|wanted| mesh.attributes.iter().find(|own| own.0 == wanted)).collect();
        for (vertex, (position, normal)) in mesh.positions.iter().zip(&mesh.normals).enumerate() {
            data.extend([position.extend(0.0), normal.normalize().extend(0.0)]);
            data.extend(attributes.iter().map(|own| own.map_or(Vec4::ZERO, |(_, values)| values[vertex].into())));
            let (start, tangent) = (data.len() - attributes.len() - 2, SurfacePoint::facing(*position, normal.normalize()).du);
            (0..3).for_each(|axis| data[start + axis].w = tangent[axis]);
        }
        let found = device.run(&data, mesh.positions.len() as u32);
        let expected = world.deformation(prop, None).unwrap().points(&mesh, &Affine3A::IDENTITY);
        prop_assert!(expected.iter().zip(&mesh.positions).any(|(now, rest)| now.position.distance(*rest) > 1e-3));
        for (found, expected) in found[Table::WIDTH..].chunks(2 + attributes.len()).zip(expected) {
            prop_assert!(found[0].xyz().distance(expected.position) < 1e-4, "{names:?}: {} and {}", found[0], expected.position);
            prop_assert!(found[1].xyz().angle_between(expected.normal()).to_degrees() < 1.0, "{names:?}: {} and {}", found[1], expected.normal());
        }
    });
}

#[test]
fn the_shipped_wgsl_and_its_rust_twin_agree_for_each_deformer_and_for_all_stacked() {
    for names in Effects::DEFORMERS.chunks(1).chain([Effects::DEFORMERS]) {
        assert_agrees(names, &entry(names), false);
    }
}

#[test]
fn the_released_module_is_plain_wgsl_and_keeps_its_names_and_layouts() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), WobblePlugin));
    let shaders = app.world().resource::<Assets<Shader>>();
    let (_, module) =
        shaders.iter().find(|(_, shader)| shader.path == "wobble/deform.wgsl").unwrap();
    let source = module.source.as_str().replace("#define_import_path wobble::deform", "");
    assert_agrees(
        &["pulse", "wave", "jelly", "flag"],
        &format!("{source}{DATA}{RELEASED_ENTRY}"),
        true,
    );
}
