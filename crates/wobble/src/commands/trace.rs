use bevy::prelude::*;
use bevy_wobble::{Amounts, ComputedLiquid, Emptied, Filled, Overflowed, Poured, Pouring, Spilled};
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
                "contents": cubic_metres(&liquid.contents()),
                "mass": liquid.mass(),
                "cloudiness": liquid.cloudiness(),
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

    let events = events(world);
    let pouring = world.resource::<Pouring>();
    json!({
        "time": time,
        "objects": objects,
        "in_flight": pouring.in_flight() + 0.0,
        "spilled": pouring.spilled(),
        "puddled": pouring.puddled() + 0.0,
        "added": pouring.added(),
        "taken": pouring.taken(),
        "events": events,
    })
}

fn cubic_metres(amounts: &Amounts) -> Map<String, Value> {
    amounts.iter().map(|(name, litres)| (name.into(), json!(litres / 1000.0))).collect()
}

fn events(world: &mut World) -> Vec<Value> {
    fn drain<M: Message>(world: &mut World) -> std::vec::IntoIter<M> {
        Vec::from_iter(world.resource_mut::<Messages<M>>().drain()).into_iter()
    }
    let pokes = std::mem::take(&mut world.resource_mut::<Show>().pokes);
    let (spills, pours) = (drain::<Spilled>(world), drain::<Poured>(world));
    let levels = (drain::<Emptied>(world).map(|it| ("emptied", it.vessel)))
        .chain(drain::<Filled>(world).map(|it| ("filled", it.vessel)))
        .chain(drain::<Overflowed>(world).map(|it| ("overflowed", it.vessel)));
    let name = |entity: Entity| world.get::<Name>(entity).map(Name::as_str);
    let pokes = pokes
        .into_iter()
        .map(|(entity, first)| json!({ "kind": "poked", "object": name(entity), "first": first }));
    let spills = spills.map(|it| {
        let (color, on) = (it.color.to_srgba().to_hex(), it.on.and_then(name));
        json!({ "kind": "spilled", "object": name(it.source), "position": it.position, "volume": it.volume, "color": color, "on": on })
    });
    let pours = pours.map(|it| {
        let (volume, contents) = (it.contents.litres() / 1000.0, cubic_metres(&it.contents));
        json!({ "kind": "poured", "object": name(it.source), "into": name(it.into), "volume": volume, "contents": contents })
    });
    let levels = levels.map(|(kind, vessel)| json!({ "kind": kind, "object": name(vessel) }));
    pokes.chain(spills).chain(pours).chain(levels).collect()
}
