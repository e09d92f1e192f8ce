//! A game's own shader and its own deformer, as they are drawn.

use bevy::asset::uuid_handle;
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{
    DefaultOpaqueRendererMethod, ExtendedMaterial, MaterialExtension, MaterialExtensionKey,
    MaterialExtensionPipeline, MaterialPipeline, MaterialPipelineKey,
};
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use bevy_wobble::custom::{self, Body, Deformer, Frame, SurfacePoint, Vertex};
use bevy_wobble::{EffectStatus, Mask, Pulse, Wave};

use super::*;

const RELEASED: Handle<Shader> = uuid_handle!("7d0c2a9e-54b1-4f6e-8a3c-1e9b6f2d4c70");

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Released {
    #[uniform(0)]
    zero: Vec4,
    #[texture(100, sample_type = "float", filterable = false)]
    table: Handle<Image>,
}

impl Material for Released {
    fn vertex_shader() -> ShaderRef {
        RELEASED.into()
    }

    fn fragment_shader() -> ShaderRef {
        RELEASED.into()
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

impl Easel {
    fn when_ready(&mut self, entity: Entity) -> Picture {
        while self.world().get::<EffectStatus>(entity) != Some(&EffectStatus::Ready) {
            assert_eq!(self.world().get(entity), Some(&EffectStatus::Preparing));
            self.headless.update(Duration::ZERO);
        }
        self.after(0.0);
        self.after(0.0)
    }
}

#[test]
fn a_shader_that_imports_the_released_modules_still_waves_and_reads_the_beat() {
    let mut easel = Easel::with(|app| {
        _ = app.add_plugins((MaterialPlugin::<Released>::default(), custom::plugin::<Released>))
    });
    let world = easel
        .show(&format!("{WHITE}{FRONT}[[object]]\nshape = 'cube'\nposition = [9, 0, 0]"))
        .world();
    let shader = Shader::from_wgsl(include_str!("released.wgsl"), "released.wgsl");
    world.resource_mut::<Assets<Shader>>().insert(&RELEASED, shader).unwrap();
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Rectangle::default()));
    let material = Released { zero: Vec4::ZERO, table: custom::TABLE };
    let material = MeshMaterial3d(world.resource_mut::<Assets<Released>>().add(material));
    let sheet =
        world.spawn((mesh, material, Wave::default(), Pulse::default().with_phase(0.0))).id();
    let picture = easel.when_ready(sheet);
    for x in [-0.25, 0.0, 0.25] {
        assert_near(
            picture.top_of(x, is_red),
            0.5 + 0.2 * (std::f32::consts::TAU * x).sin(),
            2.0 * PIXEL,
        );
    }
    easel.world().get_mut::<Pulse>(sheet).unwrap().phase = Some(0.5);
    assert!(is_blue(easel.after(0.0).at(0.0, 0.0)));
}

/// Set up as the manual says, so it names no deferred vertex stage.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Own {
    #[texture(100, sample_type = "float", filterable = false)]
    table: Handle<Image>,
}

impl MaterialExtension for Own {
    fn vertex_shader() -> ShaderRef {
        custom::vertex_shader()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        custom::vertex_shader()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        custom::specialize(descriptor, layout)
    }
}

#[test]
fn g13_a_game_s_own_material_deforms_on_the_deferred_path() {
    type Whole = ExtendedMaterial<StandardMaterial, Own>;
    let mut easel = Easel::with(|app| {
        app.add_plugins((MaterialPlugin::<Whole>::default(), custom::plugin::<Whole>))
            .insert_resource(DefaultOpaqueRendererMethod::deferred());
    });
    easel.show(&format!("{WHITE}{FRONT}[[object]]\nshape = 'cube'\nposition = [9, 0, 0]"));
    easel.camera().insert((Msaa::Off, DepthPrepass, DeferredPrepass));
    let world = easel.world();
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Sphere::new(0.5)));
    let material =
        Whole { base: Color::srgb(1.0, 0.0, 0.0).into(), extension: Own { table: custom::TABLE } };
    let material = MeshMaterial3d(world.resource_mut::<Assets<Whole>>().add(material));
    let ball =
        world.spawn((mesh, material, Pulse::default().with_amplitude(0.3).with_phase(0.5))).id();
    assert_near(easel.when_ready(ball).top_of(0.0, |color| color.y < 0.8), 0.8, 2.0 * PIXEL);
}

/// Lifts a model at a steady speed.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
struct Rise {
    speed: f32,
    mask: Mask,
}

custom::record! {
    struct RiseRecord {
        height: f32,
    }
}

impl Deformer for Rise {
    const NAME: &str = "rise";
    const WGSL: &str = "fn rise_apply(rise: RiseRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
        return displace(point, vertex, vec3(0.0, 1.0, 0.0), rise.height, vec3(0.0));
    }";

    type Shape = ();
    type State = f32;
    type Record = RiseRecord;

    fn mask(&self) -> Option<&Mask> {
        Some(&self.mask)
    }

    fn step(&self, height: &mut f32, _: &Body<()>, frame: &Frame) {
        *height += self.speed * frame.dt;
    }

    fn reach(&self, height: &f32, _: &Body<()>) -> f32 {
        height.abs()
    }

    fn record(&self, &height: &f32, _: &Body<()>) -> RiseRecord {
        RiseRecord { height }
    }

    fn apply(rise: &RiseRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        point.displace(vertex, Vec3::Y, rise.height, Vec3::ZERO)
    }
}

#[test]
fn a_game_s_own_deformer_is_stepped_masked_stacked_and_drawn_from_out_of_view() {
    let mut easel = Easel::with(|app| _ = app.add_plugins(custom::deformer_plugin::<Rise>));
    let wave = "wave = { amplitude = 0.1, frequency = 0, wavelength = 1, travel = [1, 0, 0], displace = [0, 1, 0], mask = {} }";
    easel.show(&format!("{WHITE}{FRONT}[[object]]\nname = 'it'\nshape = 'plane'\nposition = [0, -2, 0]\nmaterial.color = '#ff0000'\n{wave}"));
    let mask = Mask::gradient(Vec3::X * -1.5, Vec3::X * 0.5);
    let sheet = easel.object("it").insert(Rise { speed: 4.0, mask }).id();
    easel.headless.update(Duration::ZERO);
    assert_eq!(easel.when_ready(sheet).share(is_red), 0.0);
    let picture = easel.after(0.5);
    for x in [-0.25, 0.0, 0.25] {
        let expected = -1.5 + 0.1 * (std::f32::consts::TAU * x).sin() + 2.0 * (x + 1.5) / 2.0;
        assert_near(picture.top_of(x, is_red), expected, 2.0 * PIXEL);
    }
}
