//! Whole frames, beside the same meshes with Bevy's own material.

use bevy::prelude::*;
use bevy_wobble::{Jelly, WobblePlugin};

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
    let frames = if software { 21 } else { 200 };
    let [own, other] = race([&mut live, &mut plain], frames);
    let work = format!("10,000 {}", kind.name());
    let most = if software { 1.5 } else { 1.2 };
    table::times(&format!("{work}: frame"), own.frame, "plain", other.frame, Target::AtMost(most));
    table::times(&format!("{work}: CPU"), own.cpu, "plain", other.cpu, Target::AtMost(1.25));

    if kind == Kind::LiquidInGlass {
        let mut materials = plain.world_mut().resource_mut::<Assets<StandardMaterial>>();
        materials.iter_mut().for_each(|(_, material)| material.alpha_mode = AlphaMode::Blend);
        let [own, other] = race([&mut live, &mut plain], frames);
        table::times(&format!("{work}: frame"), own.frame, "blended", other.frame, Target::None);
        table::times(&format!("{work}: CPU"), own.cpu, "blended", other.cpu, Target::None);
    }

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

/// Wobble refines a cube into thousands of triangles, and leaves most of them out at a distance.
pub fn distance() {
    let (cube, jellies) = (Cuboid::from_length(0.2), 200);
    let mut live = Rig::drawing_with(WobblePlugin);
    let look = (Mesh3d(live.add(cube)), MeshMaterial3d::<StandardMaterial>(live.add(Color::WHITE)));
    props::grid(&mut live, jellies, |entity| _ = entity.insert((look.clone(), Jelly::default())));
    live.warm_up();
    let mut shown = live.world_mut().query::<&Mesh3d>();
    let refined =
        shown.iter(live.world()).find_map(|mesh| live.world().resource::<Assets<Mesh>>().get(mesh));
    let mut plain = Rig::drawing();
    props::crowd(&mut plain, jellies, refined.expect("a refined cube").clone(), None);
    [&mut live, &mut plain].into_iter().for_each(|rig| rig.look(7.2));
    let [own, other] = race([&mut live, &mut plain], 5);
    let work = "200 refined jellies, 10 pixels wide";
    table::times(work, own.frame, "plain, at full detail", other.frame, Target::None);
}
