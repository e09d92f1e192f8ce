//! Moving bottles of wine at full quality, beside the same meshes with Bevy's transmissive material.

use bevy::prelude::*;
use bevy_wobble::{Liquid, WobblePlugin};

use crate::props;
use crate::rig::{Rig, pixels, race};
use crate::table::{self, Target};

#[derive(Component)]
struct Shaken(Vec3);

fn shake(mut bottles: Query<(&Shaken, &mut Transform)>, time: Res<Time>) {
    for (home, mut place) in &mut bottles {
        place.translation = home.0 + Vec3::X * 0.008 * (14.0 * time.elapsed_secs()).sin();
    }
}

/// Bottles 26 cm tall at these places, before a wall, in a view that is `height` metres high.
fn scene(has_wobble: bool, places: &[Vec3], height: f32, is_furnished: bool) -> Rig {
    let mut rig = if has_wobble { Rig::drawing_with(WobblePlugin) } else { Rig::drawing() };
    let transmissive = StandardMaterial {
        base_color: Color::srgb(0.9, 0.1, 0.1),
        specular_transmission: 1.0,
        thickness: 0.14,
        perceptual_roughness: 0.1,
        ior: 1.33,
        ..default()
    };
    let material = MeshMaterial3d::<StandardMaterial>(rig.add(if has_wobble {
        default()
    } else {
        transmissive
    }));
    let mesh = Mesh3d(rig.add(props::smooth(props::bottle(48, 4))));
    for &place in places {
        let mut bottle = rig.world_mut().spawn((
            mesh.clone(),
            material.clone(),
            Shaken(place),
            Transform::from_translation(place),
        ));
        if has_wobble {
            bottle.insert(Liquid::wine().with_fill(0.8));
        }
    }
    rig.look(height);
    rig.add_systems(Update, shake);
    if is_furnished {
        let wall = (
            Mesh3d(rig.add(Rectangle::from_length(20.0))),
            MeshMaterial3d::<StandardMaterial>(rig.add(Color::WHITE)),
        );
        let world = rig.world_mut();
        world.spawn((wall, Transform::from_xyz(0.0, 0.0, -0.3)));
        world
            .query::<&mut DirectionalLight>()
            .iter_mut(world)
            .for_each(|mut sun| sun.shadow_maps_enabled = true);
        world.query::<&mut Msaa>().iter_mut(world).for_each(|mut msaa| *msaa = Msaa::Sample4);
    }
    rig
}

pub fn bottles() {
    let shelf: Vec<Vec3> = (0..50)
        .map(|at| Vec3::new((at % 10) as f32 * 0.2 - 0.9, (at / 10) as f32 * 0.29 - 0.58, 0.0))
        .collect();
    let scenes = [
        (
            "A moving bottle that fills the screen",
            &[Vec3::Y * 0.02][..],
            0.068,
            false,
            Target::AtMost(3.0),
        ),
        (
            "The same before a wall, with its shadow and MSAA",
            &[Vec3::Y * 0.02],
            0.068,
            true,
            Target::AtMost(3.0),
        ),
        ("The whole bottle, likewise", &[Vec3::ZERO], 0.29, true, Target::AtMost(3.0)),
        ("A shelf of 50, likewise", &shelf, 1.5, true, Target::AtMost(2.0)),
    ];
    for (work, places, height, is_furnished, target) in scenes {
        let [mut live, mut plain] =
            [true, false].map(|has_wobble| scene(has_wobble, places, height, is_furnished));
        let [own, other] = race([&mut live, &mut plain], 15);
        let work = &format!("{work}, {}", pixels(0.26, height));
        table::times(work, own.frame, "Bevy's transmission", other.frame, target);
        if places.len() > 1 {
            let calls = live.draw_calls();
            table::row(
                "Draw calls for that shelf and its wall",
                &calls.to_string(),
                "Bevy's transmission: 51",
                calls as f64 / 51.0,
                Target::None,
            );
        }
    }
}
