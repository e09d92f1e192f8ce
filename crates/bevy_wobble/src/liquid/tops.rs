//! Draws waves and thrown liquid where a camera is near enough to tell. They take a dearer shader, which
//! is swapped in as the frame is drawn, so that the plane still shows while that is being compiled.

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::pbr::SpecializedMaterialPipelineCache;
use bevy::prelude::*;
use bevy::render::render_phase::ViewSortedRenderPhases;
use bevy::render::render_resource::PipelineCache;
use bevy::render::sync_world::{MainEntity, MainEntityHashMap};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use wobble_runtime::liquid::{StirredTop, TopShader};

use crate::materials::define;
use crate::runtime::Runtime;
use crate::schedule::{StepSystems, Stepping};
use crate::sight::Shows;
use crate::traced::{Arrange, Variants};

pub(super) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
        return;
    };
    render_app.init_resource::<Tops>().add_systems(ExtractSchedule, extract).add_systems(
        Render,
        (restore.before(Arrange), swap.after(Arrange)).in_set(RenderSystems::PhaseSort),
    );
    let choose = choose.in_set(StepSystems::Upload).before(crate::table::grow);
    app.init_resource::<Tops>().add_systems(Stepping, choose);
}

/// The meshes whose liquid is more than a plane.
#[derive(Resource, Default)]
pub(super) struct Tops {
    now: MainEntityHashMap<TopShader>,
    before: MainEntityHashMap<TopShader>,
}

impl Tops {
    pub fn has(&self, mesh: MainEntity) -> bool {
        self.now.contains_key(&mesh)
    }
}

fn choose(
    mut runtime: ResMut<Runtime>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    children: Query<&Children>,
    shows: Query<&Shows>,
    mut tops: ResMut<Tops>,
) {
    let is_seen = |top: &StirredTop| {
        cameras.iter().filter(|(camera, _)| camera.is_active).any(|(camera, pose)| {
            let (lens, pixels) =
                (camera.clip_from_view(), camera.physical_viewport_size().unwrap_or_default());
            // A camera's frustum is still last frame's here.
            let in_view = pose.affine().inverse().transform_point3(top.center);
            let [center, nearest] =
                [0.0, top.radius].map(|nearer| lens * (in_view + Vec3::Z * nearer).extend(1.0));
            let reach = 2.0 * top.radius * Vec2::new(lens.x_axis.x, lens.y_axis.y).abs();
            (center.xy().abs() - reach).max_element() < 2.0 * center.w - nearest.w
                && top.detail * 0.5 * pixels.y as f32 * lens.y_axis.y.abs() > nearest.w
        })
    };
    tops.now.clear();
    runtime.draw_tops(is_seen, |top| {
        let prop = Entity::from_bits(top.tag);
        let family = std::iter::once(prop).chain(children.iter_descendants(prop));
        let own = family.filter(|&entity| shows.get(entity).is_ok_and(|shows| shows.is_of(prop)));
        tops.now.extend(own.map(|entity| (entity.into(), top.shader)));
    });
}

fn extract(chosen: Extract<Res<Tops>>, mut tops: ResMut<Tops>) {
    let Tops { now, before } = &mut *tops;
    std::mem::swap(now, before);
    now.clone_from(&chosen.now);
}

/// Bevy keeps a phase's items from frame to frame.
fn restore(
    tops: Res<Tops>,
    specialized: Res<SpecializedMaterialPipelineCache>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
) {
    for (view, phase) in phases.iter_mut().filter(|_| !tops.before.is_empty()) {
        for item in phase.items.values_mut().filter(|item| tops.before.contains_key(&item.entity.1))
        {
            let base = specialized.get(view).and_then(|pipelines| pipelines.get(&item.entity.1));
            item.pipeline = base.copied().unwrap_or(item.pipeline);
        }
    }
}

pub(super) fn swap(
    tops: Res<Tops>,
    cache: Res<PipelineCache>,
    mut variants: ResMut<Variants>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
) {
    let items =
        phases.values_mut().filter(|_| !tops.now.is_empty()).flat_map(|it| it.items.values_mut());
    for item in items {
        let name = match tops.now.get(&item.entity.1) {
            None => continue,
            Some(TopShader::Thrown) => "WOBBLE_THROWN",
            Some(_) => "WOBBLE_WAVY",
        };
        let variant = variants.get(&cache, item.pipeline, name, |descriptor| {
            [name, "WOBBLE_STIRRED"].into_iter().for_each(|name| define(descriptor, name, true));
        });
        item.pipeline = variant.unwrap_or(item.pipeline);
    }
}
