//! Whole frames of crowds, beside the same meshes with Bevy's own material.

use bevy::prelude::*;
use bevy_wobble::WobblePlugin;

use crate::props::{self, Kind};
use crate::rig::{Rig, pixels, race};
use crate::table::{self, Target};

/// Also says how large each prop is on screen.
fn moving_crowd(count: u32, kind: Kind, has_effect: bool) -> (Rig, String) {
    let mut rig = if has_effect { Rig::drawing_with(WobblePlugin) } else { Rig::drawing() };
    let height = props::crowd(&mut rig, count, kind.mesh(), has_effect.then_some(kind));
    rig.look(height);
    rig.add_systems(Update, (props::circle, props::poke));
    (rig, pixels(props::LENGTH, height))
}

pub fn crowd(thousands: u32, kind: Kind) {
    let [(mut live, size), (mut plain, _)] =
        [true, false].map(|has_effect| moving_crowd(1000 * thousands, kind, has_effect));
    let frames = if live.is_software() { 5 + 160 / thousands as usize } else { 200 };
    let [own, other] = race([&mut live, &mut plain], frames);
    let (mut few, _) = moving_crowd(100, kind, true);
    few.warm_up();
    let calls = live.draw_calls();
    assert!(calls <= few.draw_calls(), "{} take more draw calls in a crowd", kind.name());

    let work = format!("{thousands},000 {}, {size}", kind.name());
    let most = if matches!(kind, Kind::Liquid | Kind::LiquidInGlass) { 1.5 } else { 1.25 };
    let longest = if live.is_software() { 1.5 } else { 1.2 };
    let frame = (own.frame, other.frame, Target::AtMost(longest));
    table::frame_and_cpu(&work, "plain", frame, (own.cpu, other.cpu, Target::AtMost(most)));
    if kind == Kind::LiquidInGlass {
        let mut materials = plain.world_mut().resource_mut::<Assets<StandardMaterial>>();
        materials.iter_mut().for_each(|(_, material)| material.alpha_mode = AlphaMode::Blend);
        let [own, other] = race([&mut live, &mut plain], frames);
        table::times(&format!("{work}: CPU"), own.cpu, "blended", other.cpu, Target::None);
    }
}
