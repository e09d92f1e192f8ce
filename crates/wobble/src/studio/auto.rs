//! The values that Wobble has worked out, for the controls that are left on "auto".

use bevy::prelude::*;
use bevy_wobble::tools::Findings;
use bevy_wobble::{Liquid, Pouring, SourceMaterial};
use serde_json::{Value as Json, json};
use wobble_runtime::deform::Deformer;
use wobble_runtime::each_deformer;

use super::document::Document;
use crate::show::{mesh_entities, part_names};
use crate::stage::Focus;

/// Laid out as the scene's file is, with only the selected object.
pub(super) fn worked_out(
    world: &mut World,
    document: &Document,
    selected: Option<(usize, Entity)>,
) -> Json {
    let mut values = json!({ "stage": { "floor_height": world.resource::<Pouring>().floor } });
    if let Ok((place, focus)) = world.query::<(&Transform, &Focus)>().single(world) {
        let pitch = place.back().y.clamp(-1.0, 1.0).asin().to_degrees();
        values["camera"] =
            json!({ "position": place.translation, "look_at": focus.0, "pitch": pitch });
    }
    let Some((index, actor)) = selected else {
        return values;
    };
    let object = &document.scene.object[index];
    let mut own = world.run_system_cached_with(effects, actor).unwrap_or_default();
    let pose = |time: f64| {
        let pose = object.pose_at(time);
        json!({ "position": pose.position, "rotation": pose.degrees, "scale": pose.scale })
    };
    let keys = document.get(&format!("/object/{index}/key")).as_array().into_iter().flatten();
    own["key"] = keys.map(|key| pose(key["time"].as_f64().unwrap_or(0.0))).collect();
    own["on_first_poke"] = pose(0.0);
    own["material"] = material(world, actor, object.part.as_ref()).unwrap_or_default();
    values["object"][index.to_string()] = own;
    values
}

fn effects(In(actor): In<Entity>, findings: Findings) -> Json {
    let mut effects = json!({ "liquid": findings.worked_out::<Liquid>(actor) });
    each_deformer!(D => effects[D::NAME] = json!(findings.worked_out::<D>(actor)));
    effects
}

fn material(world: &World, actor: Entity, part: Option<&String>) -> Option<Json> {
    let mut meshes = mesh_entities(world, actor).into_iter();
    let mesh = world
        .entity(meshes.find(|&it| part.is_none_or(|part| part_names(world, it).contains(part)))?);
    let plain = mesh.get::<MeshMaterial3d<StandardMaterial>>().map(|material| &material.0);
    let handle = plain.or(mesh.get::<SourceMaterial>().map(|source| &source.0))?;
    let material = world.resource::<Assets<StandardMaterial>>().get(handle)?;
    let hex = |color: Srgba| color.with_alpha(1.0).to_hex();
    Some(json!({
        "color": hex(material.base_color.into()),
        "roughness": material.perceptual_roughness,
        "metallic": material.metallic,
        "translucency": material.diffuse_transmission,
        "transmission": material.specular_transmission,
        "emissive": hex(material.emissive.into()),
    }))
}
