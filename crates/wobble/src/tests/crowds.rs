//! What keeps a crowd cheap must not show.

use super::*;

#[test]
fn what_comes_back_into_sight_is_drawn_as_if_it_had_never_left() {
    let mut easel = Easel::new();
    let sheet = "shape = 'plane'\nmaterial.color = '#ff0000'\nwave = { amplitude = 0.2, displace = [0, 1, 0] }";
    let ball = "shape = 'sphere'\nliquid = { preset = 'classic', vessel = 'hidden' }\n\
        key = [{ time = 0.1 }, { time = 0.3, position = [0.2, 0, 0] }]";
    for object in [sheet, ball] {
        let [(first, watched), (_, revealed)] =
            [Visibility::Visible, Visibility::Hidden].map(|meanwhile| {
                let first =
                    easel.show(&format!("{WHITE}{FRONT}[[object]]\nname = 'it'\n{object}")).at(0.0);
                easel.object("it").insert(meanwhile);
                (0..3).for_each(|_| _ = easel.after(0.1));
                easel.object("it").insert(Visibility::Visible);
                (first, easel.after(0.1))
            });
        assert!(watched.difference(&first) > 0.02 && watched == revealed, "{object}");
    }
}

#[test]
fn a_far_mesh_drops_triangles_that_it_gets_back_when_near() {
    let mut easel = Easel::new();
    let object =
        "shape = 'cube'\nmaterial.color = '#ff0000'\npulse = { amplitude = 0.2, phase = 0.5 }";
    easel.show(&format!(
        "{WHITE}[camera]\nposition = [0, 0, 3]\nlook_at = [0, 0, 0]\n[[object]]\n{object}"
    ));
    let [near, far, near_again] = [3.0, 16.0, 3.0].map(|distance| {
        easel.camera().insert(Transform::from_xyz(0.0, 0.0, distance));
        let picture = easel.after(0.0);
        let world = easel.world();
        let shown = world
            .query_filtered::<&Mesh3d, With<bevy_wobble::SourceMaterial>>()
            .single(world)
            .unwrap();
        let mesh = world.resource::<Assets<Mesh>>().get(shown).unwrap();
        (mesh.indices().unwrap().len(), picture)
    });
    assert!(far.0 * 8 < near.0 && near_again == near, "{} {}", far.0, near.0);
    assert!(far.1.share(is_red) > 0.005);
}

/// A sphere is half full, so from the side its liquid is half a disc.
#[test]
fn cheap_liquid_keeps_its_level_and_colour_when_it_is_a_few_pixels_wide() {
    let mut easel = Easel::new();
    for scale in [1.0, -1.0] {
        let [near, far] = [1.6f32, 0.125].map(|width| {
            let liquid =
                "liquid = { color = '#ff0000', opacity = 0.8, quality = 'cheap', wall = 0 }";
            let size = [scale * width, width, width];
            let picture = easel
                .show(&format!(
                    "{WHITE}{FRONT}[[object]]\nshape = 'sphere'\nscale = {size:?}\n{liquid}"
                ))
                .at(0.0);
            let half_disc = std::f32::consts::PI * width * width / 32.0;
            assert_near(picture.share(is_red) / half_disc, 1.0, 0.04 + 2.0 * PIXEL / width);
            assert_near(picture.top_of(0.0, is_red), 0.0, 1.2 * PIXEL);
            picture.at(0.0, -0.22 * width)
        });
        assert!(near.abs_diff_eq(far, 0.15), "{near} {far}");
    }
}

/// The picture is compared on either side of the width at which a vessel changes its meshes and shaders.
#[test]
fn a_vessel_does_not_pop_as_it_becomes_distant() {
    let mut easel = Easel::new();
    for shape in ["flask", "tumbler"] {
        let liquid = "liquid = { color = '#ff0000', quality = 'cheap' }";
        easel.show(&format!("{WHITE}{FRONT}[[object]]\nname = 'it'\nshape = '{shape}'\n{liquid}"));
        let mut draw = |scale: f32| {
            easel.object("it").insert(Transform::from_scale(Vec3::splat(scale)));
            let picture = easel.after(0.0);
            let world = easel.world();
            let mut meshes = world.query_filtered::<&Mesh3d, With<bevy::mesh::MeshTag>>();
            let mesh = world.resource::<Assets<Mesh>>().get(meshes.single(world).unwrap());
            (mesh.unwrap().indices().unwrap().len(), picture)
        };
        let (mut scales, [far, near]) = ([1.0, 8.0], [1.0, 8.0].map(|scale| draw(scale).0));
        assert!(2 * far < near, "{shape}: {far} and {near}");
        for _ in 0..12 {
            let middle = f32::midpoint(scales[0], scales[1]);
            // It changes later on the way back, so each size is come at from afar.
            draw(1.0);
            scales[usize::from(draw(middle).0 == near)] = middle;
        }
        let [_, (fewer, far), (more, near)] = [1.0, scales[0], scales[1]].map(&mut draw);
        assert!(fewer < more && draw(0.95 * scales[0]).0 == more, "{shape}");
        let (red, jumps) = (near.share(is_red), near.colors().zip(far.colors()));
        let jumps = jumps.filter(|(near, far)| !near.abs_diff_eq(*far, 0.2)).count();
        assert_near(far.share(is_red) / red, 1.0, 0.08);
        assert!((jumps as f32) < 0.12 * red * (SIDE * SIDE) as f32, "{shape}: {jumps} pixels jump");
    }
}
