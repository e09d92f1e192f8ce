use bevy::prelude::*;
use bevy_wobble::{ComputedLiquid, Pouring, Spilled};
use serde_json::{Map, Value, json};

use crate::error::Outcome;
use crate::headless::Headless;
use crate::output;
use crate::scene::Scene;
use crate::show::{Actor, Show};

pub(super) fn run(scene: Scene) -> Outcome {
    let (last, fps) = ((scene.duration * scene.fps).round() as u32, scene.fps);
    let mut headless = Headless::without_renderer();
    headless.open(scene)?;
    output::print(|out| {
        (0..=last).map(|frame| f64::from(frame) / fps).try_for_each(|time| {
            headless.run_to(time);
            writeln!(out, "{}", line(headless.world(), time))
        })
    })
}

fn line(world: &mut World, time: f64) -> Value {
    let mut objects = Map::new();
    let mut actors = world.query::<(&Name, &Actor, &GlobalTransform, Option<&ComputedLiquid>)>();
    for (name, actor, pose, liquid) in actors.iter(world) {
        let pose = *pose * world.resource::<Show>().scene.object[actor.object].model_fix();
        let mut object = json!({ "world_from_object": pose.to_matrix().to_cols_array() });
        if let Some(liquid) = liquid {
            object["liquid"] = json!({
                "capacity": liquid.capacity(),
                "volume": liquid.volume(),
                "normal": liquid.surface_normal(),
                "point": liquid.surface_point(),
                "open": liquid.is_open(),
                "color": liquid.color().to_srgba().to_hex(),
                "slosh": liquid.slosh(),
                "frequency": liquid.frequency(),
                "agitation": liquid.agitation(),
                "swirl": liquid.swirl(),
            });
        }
        objects.insert(name.to_string(), object);
    }

    let pokes = std::mem::take(&mut world.resource_mut::<Show>().pokes);
    let spills: Vec<Spilled> = world.resource_mut::<Messages<Spilled>>().drain().collect();
    let name = |entity: Entity| world.get::<Name>(entity).map(Name::as_str);
    let pokes = pokes
        .into_iter()
        .map(|(entity, first)| json!({ "kind": "poked", "object": name(entity), "first": first }));
    let spills = spills.into_iter().map(|spill| {
        let color = spill.color.to_srgba().to_hex();
        json!({ "kind": "spilled", "object": name(spill.source), "position": spill.position, "volume": spill.volume, "color": color })
    });
    let pouring = world.resource::<Pouring>();
    json!({
        "time": time,
        "objects": objects,
        "in_flight": pouring.in_flight() + 0.0,
        "spilled": pouring.spilled(),
        "puddled": pouring.puddled() + 0.0,
        "events": pokes.chain(spills).collect::<Value>(),
    })
}
