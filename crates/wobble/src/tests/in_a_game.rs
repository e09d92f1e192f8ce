//! Set-ups that a game has and the studio's stage does not, as they are drawn.

use bevy::asset::RenderAssetUsages;
use bevy::camera::{Hdr, NormalizedRenderTarget, RenderTarget, Viewport};
use bevy::core_pipeline::oit::OrderIndependentTransparencySettings;
use bevy::core_pipeline::prepass::{
    DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass,
};
use bevy::ecs::system::RunSystemOnce;
use bevy::light::ShadowFilteringMethod;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::picking::PickingSystems;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerId, PointerLocation};
use bevy::post_process::bloom::Bloom;
use bevy::render::render_resource::AsBindGroup;
use bevy_wobble::{DeformedSurfaces, EffectStatus, Jelly, SourceMaterial};
use wobble_runtime::Effects;

use super::*;
use crate::scene::{Kind, parameters};

const TANK: &str = "[[object]]\nname = 'tank'\nshape = 'cube'\nliquid = { color = '#0000ff', opacity = 1, fill = 0.5";

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Tint {
    #[uniform(101)]
    unused: Vec4,
}

impl MaterialExtension for Tint {}

#[test]
fn g3_a_material_that_was_not_set_up_is_refused_with_the_fix() {
    type Own = ExtendedMaterial<StandardMaterial, Tint>;
    let mut easel = Easel::with(|app| _ = app.add_plugins(MaterialPlugin::<Own>::default()));
    let world = easel.show("[[object]]\nshape = 'cube'").world();
    let material = Own { base: default(), extension: Tint { unused: Vec4::ZERO } };
    let material = MeshMaterial3d(world.resource_mut::<Assets<Own>>().add(material));
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Cuboid::default()));
    let jelly = world.spawn((mesh, material, Jelly::default())).id();
    while easel.world().get(jelly) == Some(&EffectStatus::Preparing) {
        easel.headless.update(Duration::ZERO);
    }
    let status = easel.world().get::<EffectStatus>(jelly).unwrap();
    assert!(
        matches!(status, EffectStatus::Failed(why) if why.contains("Tint") && why.contains("custom::plugin")),
        "{status:?}"
    );
}

#[test]
fn g7_a_label_whose_texture_comes_late_is_solid() {
    let mut easel = Easel::new();
    let world = easel
        .show(&format!("{WHITE}{FRONT}{}, fill = 0 }}", TANK.replace(", fill = 0.5", "")))
        .world();
    let texture = world.resource::<Assets<Image>>().reserve_handle();
    let source = world.query::<&SourceMaterial>().single(world).unwrap().0.clone();
    world.resource_mut::<Assets<StandardMaterial>>().get_mut(&source).unwrap().base_color_texture =
        Some(texture.clone());
    (0..4).for_each(|_| easel.headless.update(Duration::ZERO));
    let label = |_, y: u32| if (3..5).contains(&y) { [255, 0, 0, 255] } else { [255; 4] }.into();
    let image =
        Image::from_dynamic(RgbaImage::from_fn(8, 8, label).into(), true, RenderAssetUsages::all());
    easel.world().resource_mut::<Assets<Image>>().insert(&texture, image).unwrap();
    (0..4).for_each(|_| easel.headless.update(Duration::ZERO));
    let picture = easel.after(0.0);
    assert!(
        picture.at(0.0, 0.0).y < 0.3 && picture.at(0.0, 0.4).y > 0.7,
        "{}",
        picture.at(0.0, 0.0)
    );
}

#[test]
fn g8_a_hover_follows_the_bulge_and_leaves_another_backend_s_hits() {
    #[derive(Resource)]
    struct Collider(PointerHits);
    let mut easel = Easel::with(|app| {
        let backend = |collider: If<Res<Collider>>, mut hits: MessageWriter<PointerHits>| {
            _ = hits.write(collider.0.0.clone())
        };
        app.add_systems(PreUpdate, backend.in_set(PickingSystems::Backend));
    });
    easel.world().spawn(bevy::window::PrimaryWindow);
    easel
        .show(&format!(
            "{WHITE}{FRONT}[[object]]\nshape = 'sphere'\npulse = {{ phase = 0.5, amplitude = 0.3 }}"
        ))
        .at(0.0);
    let camera = easel.camera();
    let (RenderTarget::Image(image), camera) =
        (camera.get::<RenderTarget>().unwrap().clone(), camera.id())
    else {
        unreachable!()
    };
    let id = PointerId::Custom(bevy::asset::uuid::Uuid::from_u128(1));
    let pointer = easel.world().spawn(id).id();
    let hovered = |easel: &mut Easel, x: f32| {
        let location = Location {
            target: NormalizedRenderTarget::Image(image.clone()),
            position: Vec2::new(x + 1.0, 1.0) / PIXEL,
        };
        easel.world().entity_mut(pointer).insert(PointerLocation::new(location));
        (0..2).for_each(|_| easel.headless.update(Duration::ZERO));
        easel.world().resource::<HoverMap>()[&id]
            .iter()
            .next()
            .map(|(&entity, hit)| (entity, hit.position))
    };
    let (ball, point) = hovered(&mut easel, 0.7).unwrap();
    assert_near(point.unwrap().length(), 0.8, 0.02);
    assert_eq!(hovered(&mut easel, 0.9), None);
    easel.world().insert_resource(Collider(PointerHits::new(
        id,
        vec![(ball, HitData::new(camera, 1.0, None, None))],
        0.0,
    )));
    assert_eq!(hovered(&mut easel, 0.9), Some((ball, None)));
}

#[test]
fn g11_refracting_liquid_covers_a_transparent_target() {
    let mut easel = Easel::new();
    easel.show(&format!("{WHITE}{FRONT}{TANK}, vessel = 'hidden' }}"));
    let mut camera = easel.camera();
    camera.remove::<Bloom>();
    camera.get_mut::<Camera>().unwrap().clear_color = Color::NONE.into();
    let picture = easel.at(0.0);
    let alphas = [SIDE * 5 / 8, SIDE * 3 / 8].map(|y| picture.0.get_pixel(SIDE / 2, y)[3]);
    assert!(is_blue(picture.at(0.0, -0.25)) && alphas == [255, 0], "{alphas:?}");
}

#[test]
fn g11_a_mirror_and_half_of_a_split_screen_show_the_same_liquid() {
    let mut easel = Easel::new();
    let stage = "stage.floor = false\ncamera = { position = [0, 1.5, 3.5], look_at = [0, 0, 0] }\n";
    let behind = "[[object]]\nshape = 'plane'\nposition = [0, -0.5, -1]\nscale = [3, 3, 3]\nmaterial.texture = 'builtin:stripes'\n";
    for quality in ["cheap", "full"] {
        let scene = format!(
            "{stage}{behind}[[object]]\nshape = 'sphere'\nliquid = {{ color = '#80c0ff', quality = '{quality}' }}"
        );
        let plain = easel.show(&scene).at(0.0);
        let mut camera = easel.camera();
        camera.get_mut::<Transform>().unwrap().scale.x = -1.0;
        camera.get_mut::<Camera>().unwrap().invert_culling = true;
        let mirrored = Picture(image::imageops::flip_horizontal(&easel.after(0.0).0));
        assert!(mirrored.difference(&plain) < 0.03, "{quality}: {}", mirrored.difference(&plain));

        let [first, second] = [0, SIDE / 2].map(|corner| {
            let viewport = Viewport {
                physical_position: UVec2::splat(corner),
                physical_size: UVec2::splat(SIDE / 2),
                ..default()
            };
            easel.show(&scene).camera().remove::<Bloom>().get_mut::<Camera>().unwrap().viewport =
                Some(viewport);
            let view =
                image::imageops::crop_imm(&easel.at(0.0).0, corner, corner, SIDE / 2, SIDE / 2)
                    .to_image();
            Picture(image::imageops::resize(&view, SIDE, SIDE, image::imageops::Nearest))
        });
        assert!(first.difference(&second) < 0.005, "{quality}: {}", first.difference(&second));
    }
}

#[test]
fn a_glass_and_its_shadow_are_drawn_by_every_kind_of_camera() {
    let mut easel = Easel::new();
    let scene = "stage.background = '#808080'\ncamera = { position = [0, 2, 3], look_at = [0.3, 0, 0] }\n\
        [[object]]\nshape = 'sphere'\nliquid = { color = '#ff4040', opacity = 0, fill = 0.7 }";
    let usual = easel.show(scene).at(0.0);
    let changes: [fn(&mut EntityWorldMut); 5] = [
        |camera| _ = camera.remove::<(Bloom, Hdr)>(),
        |camera| _ = camera.insert((Msaa::Off, DepthPrepass, DeferredPrepass)),
        |camera| _ = camera.insert((Msaa::Off, OrderIndependentTransparencySettings::default())),
        |camera| _ = camera.insert((DepthPrepass, NormalPrepass, MotionVectorPrepass)),
        |camera| _ = camera.insert(ShadowFilteringMethod::Hardware2x2),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut easel.show(scene).camera());
        let picture = easel.at(0.0);
        assert!(
            usual.share(is_red) > 0.08 && picture.difference(&usual) < 0.04,
            "{index}: {}",
            picture.difference(&usual)
        );
    }
}

#[test]
fn s6_no_shape_plain_or_deformed_has_a_zero_normal() {
    let shapes = parameters("Object").into_iter().find(|own| own.key == "shape").unwrap();
    let Kind::Choice(shapes) = shapes.kind else { unreachable!() };
    let effects: String =
        Effects::DEFORMERS.iter().take(4).map(|name| format!("{name} = {{}}\n")).collect();
    let objects = shapes.iter().map(|(shape, _)| format!("[[object]]\nshape = '{shape}'\n[[object]]\nshape = '{shape}'\nrefine = false\n{effects}"));
    let mut headless = crate::headless::Headless::without_renderer();
    headless.open(Scene::parse(&String::from_iter(objects), Path::new("")).unwrap()).unwrap();
    let cone = Mesh3d(headless.world().resource_mut::<Assets<Mesh>>().add(Cone::default()));
    let cone = headless.world().spawn((cone, Jelly::default())).id();
    while headless.world().get(cone) != Some(&EffectStatus::Ready) {
        headless.update(Duration::ZERO);
    }
    headless.run_to(0.3);
    let check = |all: Query<(Entity, &Mesh3d, Option<&Name>)>,
                 meshes: Res<Assets<Mesh>>,
                 surfaces: DeformedSurfaces| {
        for (entity, mesh, name) in &all {
            let normals = meshes
                .get(mesh)
                .unwrap()
                .attribute(Mesh::ATTRIBUTE_NORMAL)
                .unwrap()
                .as_float3()
                .unwrap();
            assert!(normals.iter().all(|&normal| Vec3::from(normal).length() > 0.1), "{name:?}");
            assert!(
                surfaces.mesh(entity).unwrap().normals.iter().all(|normal| normal.is_normalized()),
                "{name:?}"
            );
        }
        all.count()
    };
    assert!(headless.world().run_system_once(check).unwrap() > 2 * shapes.len());
}
