use std::io::Write;

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::log::tracing::subscriber::NoSubscriber;
use bevy::prelude::*;
use bevy_wobble::tools::Findings;
use bevy_wobble::{ComputedLiquid, DeformedSurfaces, EffectStatus, Flag, Liquid, Refinement};
use serde::Serialize;
use wobble_core::internal::Bounds;

use crate::error::{Outcome, failure};
use crate::headless::Headless;
use crate::output;
use crate::scene::Scene;
use crate::show::{Actor, mesh_entities, part_names};

#[derive(Serialize)]
struct Report {
    parts: Vec<PartReport>,
    triangles: usize,
    size: Vec3,
    vessel: Option<VesselReport>,
    cloths: Vec<ClothReport>,
    /// Why `vessel` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
struct PartReport {
    name: String,
    triangles: usize,
    /// Every name that selects it.
    names: Vec<String>,
}

#[derive(Serialize)]
struct ClothReport {
    held: &'static str,
    /// In the model's space, as the `pin_points` key is.
    center: Vec3,
    size: Vec3,
    pins: Vec<Vec3>,
}

#[derive(Serialize)]
struct VesselReport {
    capacity: f32,
    open: bool,
    openings: Vec<OpeningReport>,
}

#[derive(Serialize)]
struct OpeningReport {
    kind: &'static str,
    open: bool,
    /// In the model's space, as the `opening` key is.
    position: Vec3,
    direction: Vec3,
    diameter: f32,
}

pub(super) fn run(scene: Scene, json: bool) -> Outcome {
    let (part, unfix) =
        (scene.object[0].part.clone(), scene.object[0].model_fix().compute_affine().inverse());
    let mut headless = Headless::without_renderer();
    headless.open(scene)?;
    let world = headless.world();
    let actor = world
        .query_filtered::<Entity, With<Actor>>()
        .single(world)
        .map_err(|error| failure!("{error}"))?;
    let mut report =
        world.run_system_once_with(measure, actor).map_err(|error| failure!("{error}"))?;

    let (mut flag, mut liquid) = (Flag::default(), Liquid::default().with_wall(0.0));
    (flag.part, liquid.part) = (part.clone(), part);
    // That a model has no cloth is nothing to warn of here.
    bevy::log::tracing::subscriber::with_default(NoSubscriber::new(), || {
        prepare(&mut headless, actor, (flag, Refinement::OFF))
    });
    let cloths = headless.world().run_system_once(move |findings: Findings| findings.cloths(actor));
    for cloth in cloths.unwrap_or_default() {
        let bounds = Bounds::of(
            cloth.triangles.into_flattened().into_iter().map(|at| unfix.transform_point3(at)),
        );
        let pins = cloth.pins.into_iter().map(|at| unfix.transform_point3(at)).collect();
        report.cloths.push(ClothReport {
            held: cloth.hold,
            center: bounds.center(),
            size: bounds.extent(),
            pins,
        });
    }
    headless.world().entity_mut(actor).remove::<Flag>();
    prepare(&mut headless, actor, liquid);
    let actor = headless.world().entity(actor);
    report.vessel = actor.get::<ComputedLiquid>().map(|liquid| {
        let to_model = unfix * liquid.pose().inverse();
        let openings = liquid.openings().into_iter().map(|it| OpeningReport {
            kind: it.kind,
            open: it.is_open,
            position: to_model.transform_point3(it.position),
            direction: to_model.transform_vector3(it.direction).normalize_or_zero(),
            diameter: it.diameter,
        });
        VesselReport {
            capacity: liquid.capacity(),
            open: liquid.is_open(),
            openings: openings.collect(),
        }
    });
    if let Some(EffectStatus::Failed(why)) = actor.get() {
        report.note = Some(why.clone());
    }
    output::print(|out| {
        if json {
            writeln!(out, "{}", serde_json::to_string(&report)?)
        } else {
            describe(&report, out)
        }
    })
}

fn prepare(headless: &mut Headless, actor: Entity, effect: impl Bundle) {
    headless.world().entity_mut(actor).insert((effect, EffectStatus::Preparing));
    while headless.world().get::<EffectStatus>(actor) == Some(&EffectStatus::Preparing) {
        std::thread::sleep(Duration::from_millis(1));
        headless.update(Duration::ZERO);
    }
}

fn measure(In(actor): In<Entity>, world: &World, surfaces: DeformedSurfaces) -> Report {
    let meshes: Vec<_> = (mesh_entities(world, actor).into_iter())
        .filter_map(|entity| Some((part_names(world, entity), surfaces.mesh(entity)?)))
        .collect();
    let part = |(index, (names, mesh)): (usize, &(Vec<String>, bevy_wobble::DeformedMesh))| {
        let its_alone =
            |name: &&String| meshes.iter().filter(|(others, _)| others.contains(name)).count() == 1;
        let name = names
            .iter()
            .find(its_alone)
            .or(names.first())
            .cloned()
            .unwrap_or(format!("(unnamed {})", index + 1));
        PartReport { name, triangles: mesh.triangles.len(), names: names.clone() }
    };
    let parts: Vec<PartReport> = meshes.iter().enumerate().map(part).collect();
    let size =
        Bounds::of(meshes.iter().flat_map(|(_, mesh)| mesh.positions.iter().copied())).extent();
    Report {
        triangles: parts.iter().map(|part| part.triangles).sum(),
        parts,
        size,
        vessel: None,
        cloths: Vec::new(),
        note: None,
    }
}

fn describe(report: &Report, out: &mut dyn Write) -> std::io::Result<()> {
    let Report { parts, triangles, size, vessel, cloths, note } = report;
    writeln!(out, "{triangles} triangles, {:.4} x {:.4} x {:.4} m", size.x, size.y, size.z)?;
    for part in parts {
        writeln!(out, "  {:>8}  {}", part.triangles, part.name.escape_debug())?;
    }
    match vessel {
        Some(vessel) => writeln!(
            out,
            "It holds {:.4} litres, and is {}.",
            vessel.capacity * 1000.0,
            if vessel.open { "open" } else { "closed" }
        ),
        None => writeln!(out, "No vessel: {}.", note.as_deref().unwrap_or_default()),
    }?;
    for OpeningReport { kind, open, position, diameter, .. } in
        vessel.iter().flat_map(|it| &it.openings)
    {
        let state = if *open { "open" } else { "shut" };
        writeln!(
            out,
            "  {kind:<6}  {state}  {diameter:.4} m wide, at {:.4}",
            (*position * 1e4).round() / 1e4 + 0.0
        )?;
    }
    if cloths.is_empty() {
        writeln!(out, "No cloth.")?;
    }
    for ClothReport { held, center, size, .. } in cloths {
        let held = match *held {
            "points" => "at points".into(),
            "several sides" => "on several sides".into(),
            edge => format!("by its {edge} edge"),
        };
        let center = (*center * 1e3).round() / 1e3 + 0.0;
        writeln!(out, "Cloth {:.3} m long at {center:.3}, held {held}.", size.max_element())?;
    }
    Ok(())
}
