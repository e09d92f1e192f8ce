//! Shows masks, and what Wobble found, over the model.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowCaster;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Painter};
use bevy_wobble::tools::{Findings, FoundOpening};
use bevy_wobble::{ComputedLiquid, DeformedSurfaces, FoundCloth, Liquid, Painting};
use wobble_core::internal::Bounds;

use super::Studio;
use super::viewport::View;
use crate::show::{Actor, mesh_entities};

const OPEN: Color32 = Color32::from_rgb(255, 220, 40);
const SHUT: Color32 = Color32::from_rgb(200, 200, 210);
const HELD: Color32 = Color32::from_rgb(255, 50, 50);
const UNMASKED: Vec4 = Vec4::new(0.03, 0.12, 0.6, 0.5);
const MASKED: Vec4 = Vec4::new(1.0, 0.3, 0.0, 0.85);

#[derive(Component)]
struct MaskOverlay;

struct Found {
    cavity: Vec<[Vec3; 3]>,
    openings: Vec<FoundOpening>,
    outlets: Vec<Vec3>,
    pinned_edge: Option<[Vec3; 2]>,
    cloths: Vec<FoundCloth>,
}

impl Studio {
    pub(super) fn draw_findings(&self, painter: &Painter, view: &View, world: &mut World) {
        let find = |In(actor): In<Entity>,
                    findings: Findings,
                    vessels: Query<(&Liquid, &ComputedLiquid)>| Found {
            cavity: findings.cavity(actor),
            openings: findings.openings(actor),
            outlets: (vessels.get(actor).into_iter())
                .flat_map(|(liquid, now)| {
                    liquid.outlets.iter().map(|it| now.pose().transform_point3(it.position))
                })
                .collect(),
            pinned_edge: findings.pinned_edge(actor),
            cloths: findings.cloths(actor),
        };
        let Some(Ok(found)) =
            self.selected_actor(world).map(|actor| world.run_system_cached_with(find, actor))
        else {
            return;
        };
        let mut mesh = egui::Mesh::default();
        let openings = found
            .openings
            .iter()
            .map(|it| (&it.triangles, if it.is_open { OPEN } else { SHUT }.gamma_multiply(0.67)));
        let bodies = found.cloths.iter().map(|it| &it.triangles).chain([&found.cavity]);
        for (triangles, color) in
            bodies.map(|it| (it, Color32::from_rgba_unmultiplied(40, 170, 255, 60))).chain(openings)
        {
            for triangle in triangles {
                if let [Some(a), Some(b), Some(c)] = triangle.map(|corner| view.project(corner)) {
                    let first = mesh.vertices.len() as u32;
                    [a, b, c].into_iter().for_each(|corner| mesh.colored_vertex(corner, color));
                    mesh.add_triangle(first, first + 1, first + 2);
                }
            }
        }
        painter.add(mesh);
        let pins = found.cloths.iter().flat_map(|it| &it.pins).filter_map(|&pin| view.project(pin));
        pins.for_each(|at| _ = painter.circle(at, 3.5, HELD, (1.0, Color32::BLACK)));
        let marks = found.openings.iter().map(|it| (it.position, it.kind, it.is_open));
        for (point, label, is_open) in
            marks.chain(found.outlets.iter().map(|&point| (point, "outlet", true)))
        {
            if let Some(at) = view.project(point) {
                let (color, font) =
                    (if is_open { OPEN } else { SHUT }, egui::FontId::proportional(13.0));
                painter.circle(at, 3.0, color, (1.0, Color32::BLACK));
                let text = painter.layout_no_wrap(
                    if is_open { label.into() } else { format!("{label}, shut") },
                    font,
                    color,
                );
                let corner = at + egui::vec2(8.0, -20.0);
                painter.rect_filled(
                    egui::Rect::from_min_size(corner, text.size()).expand(2.0),
                    3.0,
                    Color32::from_black_alpha(170),
                );
                painter.galley(corner, text, color);
            }
        }
        if let Some([Some(from), Some(to)]) =
            found.pinned_edge.map(|ends| ends.map(|end| view.project(end)))
        {
            painter.line_segment([from, to], (4.0, HELD));
        }
    }

    pub(super) fn show_mask(&mut self, world: &mut World) {
        let still_there = |(masked, _): &(super::brush::Masked, bool)| {
            masked.object == self.selected
                && self
                    .document
                    .get(&format!("/object/{}/{}", masked.object, masked.key))
                    .is_object()
        };
        let shown = self.brush.shown.filter(still_there);
        self.brush.shown = shown;
        let stroke = self.brush.stroke.as_ref().map(|stroke| (stroke.own.clone(), stroke.blank));
        let mesh = shown.and_then(|(masked, _)| {
            world
                .run_system_cached_with(
                    mask_mesh,
                    (masked.object, masked.key, stroke.unwrap_or_default()),
                )
                .ok()?
        });
        let overlay =
            world.query_filtered::<(Entity, &Mesh3d), With<MaskOverlay>>().single(world).ok();
        match (overlay.map(|(entity, mesh)| (entity, mesh.id())), mesh) {
            (Some((_, id)), Some(mesh)) => {
                _ = world.resource_mut::<Assets<Mesh>>().insert(id, mesh)
            }
            (Some((entity, _)), None) => _ = world.despawn(entity),
            (None, Some(mesh)) => {
                let material = StandardMaterial {
                    unlit: true,
                    alpha_mode: AlphaMode::Blend,
                    cull_mode: None,
                    ..default()
                };
                let material =
                    MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(material));
                let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh));
                world.spawn((
                    MaskOverlay,
                    mesh,
                    material,
                    NotShadowCaster,
                    NoFrustumCulling,
                    Pickable::IGNORE,
                ));
            }
            (None, None) => {}
        }
    }
}

/// The object as it is drawn, coloured by its mask and by the stroke that is being made.
fn mask_mesh(
    In((object, effect, (stroke, blank))): In<(usize, &'static str, (Painting, Option<f32>))>,
    world: &World,
    actors: Query<(Entity, &Actor)>,
    camera: Single<&GlobalTransform, With<crate::stage::Focus>>,
    surfaces: DeformedSurfaces,
    findings: Findings,
) -> Option<Mesh> {
    let (actor, _) = actors.iter().find(|(_, actor)| actor.object == object)?;
    let (mut positions, mut colors, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for entity in mesh_entities(world, actor) {
        let values = findings.mask_of(actor, entity, effect);
        if let Some(drawn) =
            surfaces.mesh(entity).filter(|drawn| drawn.positions.len() == values.len())
        {
            indices.extend(
                drawn.triangles.as_flattened().iter().map(|vertex| vertex + positions.len() as u32),
            );
            positions.extend(drawn.positions);
            colors.extend(values.into_iter().zip(drawn.normals).map(|((rest, value), normal)| {
                let shading = 0.25 + 0.75 * normal.dot(*camera.back()).powi(2);
                UNMASKED.lerp(MASKED, stroke.over(rest, blank.unwrap_or(value)))
                    * Vec3::splat(shading).extend(1.0)
            }));
        }
    }
    // Nearer the eye, it covers the same pixels and wins the depth test.
    let lift = 0.02 * Bounds::of(positions.iter().copied()).size();
    positions.iter_mut().for_each(|point| *point = point.move_towards(camera.translation(), lift));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    (!indices.is_empty()).then(|| mesh.with_inserted_indices(Indices::U32(indices)))
}
