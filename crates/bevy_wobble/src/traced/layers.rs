//! Draws a view's blended things in layers, with a fresh copy of the picture before each.

use std::collections::HashMap;

use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::core_pipeline::oit::resolve::OitResolvePipelineId;
use bevy::pbr::SpecializedMaterialPipelineCache;
use bevy::prelude::*;
use bevy::render::render_phase::{PhaseItemExtraIndex, SortedRenderPhase, ViewSortedRenderPhases};
use bevy::render::render_resource::{
    CachedRenderPipelineId, Face, PipelineCache, RenderPassDescriptor, StoreOp,
};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, RetainedViewEntity, ViewDepthTexture, ViewTarget};
use wobble_runtime::optics::{Footprint, fresh_copies};
use wobble_runtime::portable::is_near_eye;

use super::backdrop;
use super::bodies::{Bodies, Body};
use super::set_viewport;
use super::variants::Variants;
use crate::materials::define;

/// A depth bias that sorts cheap liquids before all else that is blended. Glass then never parts their batches.
pub(crate) const DRAW_FIRST: f32 = -4096.0;

#[derive(Resource, Default)]
pub(super) struct Layers {
    /// For each view that has a body to refract, the items before which the picture is copied.
    copies: HashMap<RetainedViewEntity, Vec<usize>>,
    /// The present view's phase, which is kept from Bevy's own pass.
    taken: Option<SortedRenderPhase<Transparent3d>>,
}

pub(super) fn arrange(
    bodies: Res<Bodies>,
    views: Query<&ExtractedView, With<Camera3d>>,
    (cache, specialized): (Res<PipelineCache>, Res<SpecializedMaterialPipelineCache>),
    mut variants: ResMut<Variants>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut layers: ResMut<Layers>,
) {
    layers.copies.clear();
    for view in views.iter().filter(|_| !bodies.is_empty()) {
        let id = view.retained_view_entity;
        let Some((phase, pipelines)) = phases.get_mut(&id).zip(specialized.get(&id)) else {
            continue;
        };
        let (view_from_world, pixels) =
            (view.world_from_view.affine().inverse(), view.viewport.zw().as_vec2());
        let footprint = |item: &Transparent3d| {
            let Body { bounds, caster, .. } = bodies.get(&item.entity.1)?;
            Some(Footprint::new(
                *bounds,
                &caster.pose,
                &view_from_world,
                &view.clip_from_view,
                pixels,
            ))
        };
        for item in phase.items.values_mut() {
            if let Some((body, &base)) =
                bodies.get(&item.entity.1).zip(pipelines.get(&item.entity.1))
            {
                item.pipeline = facing(body, view, base, &mut variants, &cache).unwrap_or(base);
                // Just before any glass of the game's own that is round it, whose middle is that of its bounds.
                let (pose, bounds) = (view_from_world * body.caster.pose, body.bounds);
                item.distance = pose.transform_point3(bounds.center()).z
                    - 0.01 * pose.transform_vector3(bounds.extent()).length();
            }
        }
        phase.sort();
        keep_liquids_in_depth(phase, |item| footprint(item).is_some_and(|it| it.refracts()));

        let mut copies = fresh_copies(&phase.items.values().map(footprint).collect::<Vec<_>>());
        for (before, index) in (0..).zip(&mut copies) {
            *index += before as usize;
            part_batches(phase, *index, before);
        }
        if !copies.is_empty() {
            layers.copies.insert(id, copies);
        }
    }
}

/// The pipeline for a body that is mirrored, or that the eye is in, once it is ready.
fn facing(
    body: &Body,
    view: &ExtractedView,
    base: CachedRenderPipelineId,
    variants: &mut Variants,
    cache: &PipelineCache,
) -> Option<CachedRenderPipelineId> {
    let (bounds, pose) = (body.bounds, body.caster.pose);
    let corners = bounds.corners(view.world_from_view.affine().inverse() * pose);
    let is_cut = |corner: Vec3| {
        let clip = view.clip_from_view * corner.extend(1.0);
        clip.z > clip.w
    };
    let reach = view.clip_from_view.inverse().project_point3(Vec3::ONE).length();
    let near_eye = is_near_eye(bounds, &pose, view.world_from_view.translation(), reach);
    // The near plane may cut the faces that are toward the eye, so the far ones are drawn.
    let from_eye = body.variant.hollow && corners.into_iter().any(is_cut) && near_eye;
    let (name, culled) = match (pose.matrix3.determinant() < 0.0, from_eye) {
        (false, false) => return None,
        (true, false) => ("mirrored", Face::Front),
        (false, true) => ("from the eye", Face::Front),
        (true, true) => ("mirrored, from the eye", Face::Back),
    };
    variants.get(cache, base, name, |descriptor| {
        define(descriptor, "WOBBLE_FROM_EYE", from_eye);
        descriptor.primitive.cull_mode = Some(culled);
    })
}

/// Cheap liquid writes depth, so it may come first only among what lies between the same two refracting bodies.
fn keep_liquids_in_depth(
    phase: &mut SortedRenderPhase<Transparent3d>,
    refracts: impl Fn(&Transparent3d) -> bool,
) {
    let is_liquid = |item: &Transparent3d| match item.sorting_info {
        TransparentSortingInfo3d::Sorted { depth_bias, .. } => depth_bias == DRAW_FIRST,
        TransparentSortingInfo3d::AlwaysOnTop => false,
    };
    if !phase.items.values().any(is_liquid) {
        return;
    }
    let bodies: Vec<f32> =
        phase.items.values().filter(|item| refracts(item)).map(|item| item.distance).collect();
    for item in phase.items.values_mut().filter(|item| is_liquid(item)) {
        let behind = bodies.partition_point(|&body| body < item.distance - DRAW_FIRST);
        item.distance = bodies[..behind].last().map_or(item.distance, |body| body.next_up());
    }
    phase.sort();
}

/// Puts an item that draws nothing at `index`. Bevy finds no mesh for it, and ends its batch there.
fn part_batches(phase: &mut SortedRenderPhase<Transparent3d>, index: usize, serial: u32) {
    let entity =
        (Entity::from_raw_u32(serial).unwrap_or(Entity::PLACEHOLDER), Entity::PLACEHOLDER.into());
    let gap = Transparent3d {
        entity,
        batch_range: 0..0,
        extra_index: PhaseItemExtraIndex::None,
        ..phase.items[index]
    };
    phase.items.shift_insert(index, entity, gap);
    phase.transient_items.push(entity);
}

pub(super) fn take_phase(
    view: ViewQuery<&ExtractedView>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut layers: ResMut<Layers>,
) {
    let id = view.into_inner().retained_view_entity;
    layers.taken =
        phases.get_mut(&id).filter(|_| layers.copies.contains_key(&id)).map(std::mem::take);
}

pub(super) fn return_phase(
    view: ViewQuery<&ExtractedView>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut layers: ResMut<Layers>,
) {
    if let Some(phase) = layers.taken.take() {
        phases.insert(view.into_inner().retained_view_entity, phase);
    }
}

pub(super) fn draw(
    world: &World,
    view: ViewQuery<(
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        Option<&OitResolvePipelineId>,
    )>,
    (layers, cache): (Res<Layers>, Res<PipelineCache>),
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (view, target, depth, resolver) = view.into_inner();
    let Some((phase, copies)) =
        layers.taken.as_ref().zip(layers.copies.get(&view.retained_view_entity))
    else {
        return;
    };
    // Order-independent transparency corrupts its lists if they are written and not resolved.
    if resolver.is_some_and(|resolver| cache.get_render_pipeline(resolver.0).is_none()) {
        return;
    }
    let mut start = 0;
    for &end in copies.iter().chain([&phase.items.len()]) {
        if start < end {
            let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
                label: Some("wobble_layer"),
                color_attachments: &[Some(target.get_color_attachment())],
                depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
                ..default()
            });
            set_viewport(world, entity, &mut pass);
            if let Err(error) = phase.render_range(&mut pass, world, entity, start..end) {
                warn_once!("A blended thing could not be drawn: {error}");
            }
        }
        if end < phase.items.len() {
            backdrop::copy(world, entity, &mut context);
        }
        start = end;
    }
}
