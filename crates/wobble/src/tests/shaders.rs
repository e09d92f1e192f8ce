//! The shipped WGSL against its Rust twin.

use bevy::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wgpu::util::DeviceExt;
use wobble_core::internal::Bounds;
use wobble_core::internal::deform::*;

const DEFORM: &str = include_str!("../../../bevy_wobble/src/shaders/plain/deform.wgsl");
const FLUID: &str = include_str!("../../../bevy_wobble/src/shaders/plain/fluid.wgsl");

/// Reads a packed record, and then six vectors for each spot, which it overwrites with the result.
const ENTRY: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<vec4<f32>>;
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = 29u + 6u * id.x;
    let rest = Spot(data[at].xyz, data[at + 1u].xyz, data[at + 2u].xyz);
    let outward = data[at + 3u];
    let mask = data[at + 4u];
    let jelly = Jelly(data[10], data[11], data[12], data[13]);
    var rings = vec4(0.0);
    for (var i = 0u; i < u32(jelly.sway.w); i++) {
        rings += ring(rest.position, data[17u + i], jelly) * data[14u + i / 4u][i % 4u];
    }
    var spot = swell(rest, rest, data[2], outward.xyz, mask);
    spot.position += shell_offset(data[2], outward.xyz, data[at + 5u].xyz, mask.w);
    spot = sway(wave(ripple(spot, rest, jelly, rings, outward.xyz, mask), rest, data[0], data[1], mask), rest, jelly, mask);
    spot = bend(spot, rest, Flag(data[4], data[5], data[6], data[7], data[8], data[9]), mask, outward.w);
    data[at] = vec4(spot.position, 0.0);
    data[at + 1u] = vec4(normalize(cross(spot.du, spot.dv)), 0.0);
}";

#[test]
fn the_plain_modules_are_valid_wgsl_on_their_own() {
    for source in [DEFORM, FLUID] {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::empty(),
        )
        .validate(&module)
        .unwrap();
        assert!(module.global_variables.is_empty() && module.entry_points.is_empty());
    }
}

struct Device(wgpu::Device, wgpu::Queue, wgpu::ComputePipeline);

impl Device {
    fn new() -> Self {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = bevy::tasks::block_on(instance.request_adapter(&default()))
            .expect("a graphics adapter");
        let (device, queue) = bevy::tasks::block_on(adapter.request_device(&default())).unwrap();
        let source = wgpu::ShaderSource::Wgsl(format!("{DEFORM}{ENTRY}").into());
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

    fn run(&self, data: &[Vec4], spots: u32) -> Vec<Vec4> {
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
        pass.dispatch_workgroups(spots, 1, 1);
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

/// All four effects on an object 1 m across.
fn everything(wind: Vec3, gravity: Vec3, age: f32, option: bool) -> Deformation {
    let cloth = Cloth {
        corner: Vec3::new(-0.5, 0.5, 0.0),
        pin: Vec3::NEG_Y,
        fly: Vec3::X,
        normal: Vec3::Z,
        wall: option,
    };
    let (mut flutter, flag) =
        (Flutter::new(5), FlagSettings { weight: 1.0, flutter: 1.0, turns_freely: true });
    flutter.step(&cloth, Mat3::IDENTITY, wind, gravity, flag, age);
    let jelly = JellySettings {
        amplitude: 0.03,
        wavelength: 0.3,
        speed: 1.0,
        duration: 3.0,
        rings: 3.0,
        whole_body: option,
        planted: !option,
        sway: 1.0,
        frequency: 3.0,
        damping: 0.1,
    };
    let mut jiggle = Jiggle::default();
    for poke in 0..10 {
        jiggle.poke(Vec3::new(0.1 * poke as f32 - 0.5, 0.3, 0.0), Vec3::Z, 1.0);
        jiggle.step(wind * 0.02, &jelly, 1.0, age * 0.1);
    }
    Deformation {
        wave: Some(WaveRecord::new(wind.normalize_or(Vec3::X), 0.6, age, Vec3::Z * 0.05)),
        flag: Some(flutter.record(&cloth, Mat3::IDENTITY, flag)),
        pulse: Some(PulseRecord::new(0.04, age).with_shell(0.003, 0.1, Vec3::ONE)),
        jelly: Some(jiggle.record(
            &jelly,
            Bounds { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) },
            Mat3::IDENTITY,
        )),
    }
}

#[test]
fn the_shipped_wgsl_and_its_rust_twin_agree() {
    let device = Device::new();
    let vector = |reach: f32| [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from);
    let spots = prop::collection::vec((vector(0.5), vector(1.0), vector(1.0), 0.05..1f32), 100);
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..default()
    };
    proptest!(config, |(wind in vector(8.0), gravity in vector(9.0), age in 0.05..1f32, option: bool, spots in spots)| {
        let deformation = everything(wind, gravity, age, option);
        let mut record = [Vec4::ZERO; Deformation::MOST_TEXELS];
        deformation.pack(&mut record);
        let mut data = record.to_vec();
        let expected: Vec<Spot> = (spots.iter())
            .map(|&(position, normal, slope, weight)| {
                let (rest, mask) = (Spot::facing(position * Vec3::new(1.0, 1.0, 0.1), normal.normalize()), slope.extend(weight));
                let handles = Handles { outward: rest.normal(), thickness: 0.01, to_plate: rest.du * 0.04, wave: mask, flag: mask, pulse: mask, jelly: mask };
                data.extend([rest.position, rest.du, rest.dv].map(|vector| vector.extend(0.0)));
                data.extend([handles.outward.extend(handles.thickness), mask, handles.to_plate.extend(0.0)]);
                deformation.apply(rest, &handles, false)
            })
            .collect();
        for (found, expected) in device.run(&data, 100)[29..].chunks(6).zip(expected) {
            prop_assert!(found[0].xyz().distance(expected.position) < 1e-4, "{} and {}", found[0], expected.position);
            prop_assert!(found[1].xyz().angle_between(expected.normal()).to_degrees() < 1.0);
        }
    });
}
