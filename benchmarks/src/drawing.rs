//! Whole frames, beside the same meshes with Bevy's own material.

use bevy::prelude::*;
use bevy_wobble::{Liquid, WobblePlugin};

use crate::props::{self, Kind};
use crate::rig::{Rig, race};
use crate::table::{self, Target};

const CROWD: u32 = 10_000;

fn moving_crowd(count: u32, kind: Kind, has_effect: bool) -> Rig {
    let mut rig = if has_effect { Rig::drawing_with(WobblePlugin) } else { Rig::drawing() };
    let height = props::crowd(&mut rig, count, kind.mesh(), has_effect.then_some(kind));
    rig.look(height);
    rig.add_systems(Update, (props::circle, props::poke));
    rig
}

pub fn crowd(kind: Kind) {
    let (mut live, mut plain) = (moving_crowd(CROWD, kind, true), moving_crowd(CROWD, kind, false));
    let software = live.is_software();
    let [own, other] = race([&mut live, &mut plain], if software { 11 } else { 200 });
    let work = format!("10,000 {}", kind.name());
    let most = if software { 1.5 } else { 1.2 };
    table::times(&format!("{work}: frame"), own.frame, "plain", other.frame, Target::AtMost(most));
    table::times(&format!("{work}: CPU"), own.cpu, "plain", other.cpu, Target::AtMost(1.25));

    let mut few = moving_crowd(100, kind, true);
    few.warm_up();
    let (calls, fewer) = (live.draw_calls(), few.draw_calls());
    let ratio = calls as f64 / fewer as f64;
    table::row(
        &format!("{work}: draw calls"),
        &calls.to_string(),
        &format!("100 of them: {fewer}"),
        ratio,
        Target::AtMost(1.0),
    );
}

pub fn refraction() {
    let bottle = |mut rig: Rig, material: StandardMaterial, liquid: Option<Liquid>| {
        let look = (
            Mesh3d(rig.add(props::smooth(props::bottle(48, 4)))),
            MeshMaterial3d::<StandardMaterial>(rig.add(material)),
        );
        // The camera sees only the bottle's body, below the surface.
        let mut entity = rig.world_mut().spawn((look, Transform::from_xyz(0.0, 0.05, 0.0)));
        liquid.into_iter().for_each(|liquid| _ = entity.insert(liquid));
        rig.look(0.075);
        rig
    };
    let transmissive = StandardMaterial {
        base_color: Color::srgb(0.9, 0.1, 0.1),
        specular_transmission: 1.0,
        thickness: 0.14,
        perceptual_roughness: 0.1,
        ior: 1.33,
        ..default()
    };
    let mut live =
        bottle(Rig::drawing_with(WobblePlugin), default(), Some(Liquid::wine().with_fill(0.9)));
    let mut plain = bottle(Rig::drawing(), transmissive, None);
    let [own, other] = race([&mut live, &mut plain], 31);
    table::times(
        "A refracting bottle that fills the screen",
        own.frame,
        "Bevy's transmission",
        other.frame,
        Target::AtMost(2.0),
    );
}
