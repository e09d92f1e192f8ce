use bevy::camera::{NormalizedRenderTarget, RenderTarget};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass, NormalPrepass};
use bevy::pbr::DefaultOpaqueRendererMethod;
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput, PointerLocation};
use bevy::post_process::motion_blur::MotionBlur;
use bevy::render::view::Msaa;
use bevy_wobble::{Jelly, Poked, Pulse, SourceMaterial};

use super::*;

const RED: &str = "material = { color = '#ff0000' }\n";

/// A red square of side 1, whose top edge is at y = 0.5 + 0.2·sin(2π(x / 0.5 − t)).
fn banner() -> String {
    format!(
        "{WHITE}{FRONT}[[object]]\nname = 'sheet'\nshape = 'plane'\n{RED}\
        wave = {{ amplitude = 0.2, wavelength = 0.5, frequency = 1, travel = [1, 0, 0], displace = [0, 1, 0], mask = {{}} }}\n"
    )
}

fn ball(settings: &str) -> String {
    format!("{WHITE}{FRONT}[[object]]\nname = 'ball'\nshape = 'sphere'\n{RED}{settings}\n")
}

#[test]
fn the_wave_that_is_drawn_follows_its_formula() {
    let picture = Easel::new().show(&banner()).at(0.25);
    for x in [-0.25, 0.0, 0.25] {
        assert_near(
            picture.top_of(x, is_red),
            0.5 + 0.2 * (std::f32::consts::TAU * (x / 0.5 - 0.25)).sin(),
            2.0 * PIXEL,
        );
    }
}

#[test]
fn d1_a_flag_s_shadow_waves_with_it() {
    let floor_only = "[stage]\nbackground = '#ffffff'\n[camera]\nposition = [1.6, 0.5, -0.95]\nlook_at = [1.6, 0, -0.95]\northo_height = 1.8\n";
    let mut easel = Easel::new();
    let [still, flying] = ["", "flag = {}"].map(|effect| {
        easel.show(&format!("{floor_only}[[object]]\nshape = 'flag'\n{effect}"));
        let first = easel.at(0.0);
        assert!(first.share(|color| color.x < 0.93) > 0.08);
        first.difference(&easel.at(0.2))
    });
    assert!(still == 0.0 && flying > 0.03, "{still} {flying}");
}

#[test]
fn d3_what_swings_or_swells_into_view_is_drawn() {
    let mut easel = Easel::new();
    let swollen = easel
        .show(&ball("position = [1.7, 0, 0]\npulse = { amplitude = 0.6, phase = 0.5 }"))
        .at(0.0);
    assert!(is_red(swollen.at(0.7, 0.0)));
    let flag = format!(
        "{WHITE}{FRONT}[wind]\nvelocity = [-12, 0, 0]\n[[object]]\nshape = 'flag'\nposition = [1.2, -1.5, 0]\nflag = {{}}"
    );
    assert!(easel.show(&flag).at(0.0).share(is_red) > 0.08);
}

#[test]
fn d4_motion_vectors_include_the_deformation() {
    let mut easel = Easel::new();
    let [held, moving] = ["phase = 0.3", "period = 1"].map(|timing| {
        let [sharp, blurred] = [0.0, 1.0].map(|shutter_angle| {
            easel.show(&ball(&format!("pulse = {{ amplitude = 0.4, sharpness = 2, {timing} }}")));
            easel.camera().insert((Msaa::Off, MotionBlur { shutter_angle, samples: 4 }));
            easel.after(0.15);
            easel.after(0.15)
        });
        sharp.difference(&blurred)
    });
    assert!(held == 0.0 && moving > 0.02, "{held} {moving}");
}

#[test]
fn prepasses_and_the_deferred_path_agree_with_the_forward_one() {
    let scene = ball(
        "wave = { amplitude = 0.1 }\njelly = {}\npulse = { phase = 0.5, amplitude = 0.15, shell = { intensity = 1 } }\nflag = {}",
    );
    let [forward, prepassed, deferred] = [0, 1, 2].map(|path| {
        let mut easel = Easel::new();
        if path == 2 {
            easel.world().insert_resource(DefaultOpaqueRendererMethod::deferred());
        }
        let mut camera = easel.show(&scene).camera();
        camera.insert(Msaa::Off);
        match path {
            1 => _ = camera.insert((DepthPrepass, NormalPrepass)),
            2 => _ = camera.insert((DepthPrepass, DeferredPrepass)),
            _ => {}
        }
        easel.at(0.3)
    });
    assert!(forward.share(is_red) > 0.1);
    assert!(
        forward.difference(&prepassed) < 0.002 && forward.difference(&deferred) < 0.005,
        "{} {}",
        forward.difference(&prepassed),
        forward.difference(&deferred)
    );
}

#[test]
fn a_shell_s_cracks_widen_with_the_swell_and_its_glow_blooms() {
    let mut easel = Easel::new();
    let [resting, swollen] = [0.0, 0.5].map(|phase| {
        let scene = ball(&format!("pulse = {{ phase = {phase}, amplitude = 0.01, shell = {{ glow = '#00ff00', plate = 0.25, crack = 0.2 }} }}"));
        easel.show(&scene.replace("#ffffff", "#000000")).at(0.0)
    });
    let [thin, wide] = [&resting, &swollen].map(|picture| picture.share(|color| color.y > 0.6));
    assert!(wide > 0.04 && wide > 3.0 * thin, "{thin} {wide}");
    assert!(swollen.at(0.0, 0.57).y > resting.at(0.0, 0.57).y + 0.1);
}

#[test]
fn d6_a_press_hits_the_bulge_as_it_is_drawn_and_misses_where_the_mesh_has_shrunk_away() {
    #[derive(Resource, Default)]
    struct Pokes(Vec<Vec3>);
    let mut easel = Easel::new();
    easel.world().init_resource::<Pokes>();
    // Bevy casts no rays without one.
    easel.world().spawn(bevy::window::PrimaryWindow);
    easel
        .world()
        .add_observer(|poked: On<Poked>, mut pokes: ResMut<Pokes>| pokes.0.push(poked.point));
    let mut press = |scene: String, x: f32| {
        let picture = easel.show(&scene).at(0.0);
        let RenderTarget::Image(image) = easel.camera().get::<RenderTarget>().unwrap().clone()
        else {
            unreachable!()
        };
        let location = Location {
            target: NormalizedRenderTarget::Image(image),
            position: Vec2::new(x + 1.0, 1.0) / PIXEL,
        };
        let id = PointerId::Custom(bevy::asset::uuid::Uuid::from_u128(1));
        easel.world().spawn((crate::stage::OnShow, id, PointerLocation::new(location.clone())));
        easel.after(0.0);
        easel.world().write_message(PointerInput::new(
            id,
            location,
            PointerAction::Press(PointerButton::Primary),
        ));
        easel.after(0.0);
        (is_red(picture.at(x, 0.0)), easel.world().resource_mut::<Pokes>().0.pop())
    };
    let pulsed = |amplitude: f32| {
        ball(&format!("jelly = {{}}\npulse = {{ phase = 0.5, amplitude = {amplitude} }}"))
    };
    let (drawn, hit) = press(pulsed(0.3), 0.64);
    assert!(drawn && hit.unwrap().abs_diff_eq(Vec3::new(0.64, 0.0, 0.48), 0.01), "{hit:?}");
    assert_eq!(press(pulsed(-0.2), 0.4), (false, None));
    assert_eq!(
        press(pulsed(0.3) + "[[object]]\nshape = 'cube'\nposition = [0.5, 0, 2]", 0.64),
        (false, None)
    );
}

#[test]
fn d7_a_gltf_scene_that_is_still_loading_takes_the_effect_and_keeps_its_texture() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("textured.glb");
    let textured = format!(
        "{WHITE}{FRONT}[[object]]\nshape = 'plane'\nscale = [1.5, 1, 1]\nmaterial = {{ texture = 'builtin:stripes' }}\n"
    );
    crate::bake::to_file(
        Scene::parse(&textured, Path::new("")).unwrap(),
        &file,
        Some(0.0),
        default(),
    )
    .unwrap();
    let mut easel = Easel::new();
    let original = easel.show(&textured).at(0.0);

    easel.object("plane").despawn();
    let model =
        easel.world().resource::<AssetServer>().load(GltfAssetLabel::Scene(0).from_asset(file));
    // The swell carries it from behind the camera into view.
    let pulse = Pulse::default().with_phase(0.5).with_amplitude(-6.0);
    let root = easel
        .world()
        .spawn((WorldAssetRoot(model), pulse, Transform::from_xyz(0.0, 0.0, 6.0)))
        .id();
    while easel.world().get(root) == Some(&bevy_wobble::EffectStatus::Preparing) {
        easel.after(0.0);
    }
    let loaded = easel.after(0.0);
    assert!(original.share(is_red) > 0.05);
    for stripe in [-0.4, -0.2, 0.0, 0.2, 0.4] {
        assert!(loaded.at(0.1, stripe).abs_diff_eq(original.at(0.1, stripe), 0.03), "{stripe}");
    }
}

#[test]
fn d12_an_edit_of_the_material_shows_and_removal_restores_the_picture() {
    let mut easel = Easel::new();
    let plain = easel.show(&ball("")).at(0.0);
    easel.show(&ball("pulse = { phase = 0.5, amplitude = 0.3 }")).at(0.0);
    let source = easel.object("Body").get::<SourceMaterial>().unwrap().0.clone();
    let mut paint = |color: Color| {
        easel
            .world()
            .resource_mut::<Assets<StandardMaterial>>()
            .get_mut(&source)
            .unwrap()
            .base_color = color;
        easel.after(0.0);
        easel.after(0.0)
    };
    assert!(is_blue(paint(Color::srgb(0.0, 0.0, 1.0)).at(0.7, 0.0)));
    paint(Color::srgb(1.0, 0.0, 0.0));
    easel.object("ball").remove::<Pulse>();
    assert_eq!(easel.after(0.0).difference(&plain), 0.0);
}

#[test]
fn no_frame_is_wrong_while_the_table_grows() {
    let mut easel = Easel::new();
    easel.show(&banner());
    let expected: Vec<Picture> = (0..12).map(|_| easel.after(0.1)).collect();
    easel.show(&banner());
    let mesh = Mesh3d(easel.world().resource_mut::<Assets<Mesh>>().add(Triangle3d::default()));
    for expected in expected {
        easel
            .world()
            .spawn_batch(vec![(mesh.clone(), Jelly::default(), Visibility::Hidden); 100])
            .for_each(drop);
        assert!(easel.after(0.1) == expected);
    }
    assert!(
        easel
            .world()
            .resource::<Assets<Image>>()
            .iter()
            .any(|(_, image)| image.width() == 2048 && image.height() >= 16)
    );
}
