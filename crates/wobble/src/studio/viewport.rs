//! The picture of the scene, and what lies under the pointer in it.

use bevy::camera::primitives::Aabb;
use bevy::math::Affine3A;
use bevy::math::bounding::Aabb3d;
use bevy::picking::mesh_picking::ray_cast::{
    Backfaces, ray_aabb_intersection_3d, ray_mesh_intersection,
};
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy::render::render_resource::Extent3d;
use bevy::render::renderer::RenderDevice;
use bevy_egui::egui::{self, Align2, Color32, Pos2, Rect, Sense, Ui};
use bevy_wobble::DeformedSurfaces;

use super::Studio;
use crate::screen::Screen;
use crate::show::{Actor, Phase, Show};
use crate::stage::{Focus, Framing, bloom_height};

/// The longest side of the picture. A larger window shows it stretched.
const LARGEST: u32 = 4096;

/// The stage's camera, and where its picture is in the window.
pub(super) struct View {
    pub entity: Entity,
    pub pose: GlobalTransform,
    camera: Camera,
    rect: Rect,
}

impl View {
    fn of(world: &mut World, rect: Rect) -> Option<Self> {
        let mut cameras =
            world.query_filtered::<(Entity, &Camera, &GlobalTransform), With<Focus>>();
        let (entity, camera, pose) = cameras.single(world).ok()?;
        Some(Self { entity, pose: *pose, camera: camera.clone(), rect })
    }

    pub fn ray(&self, at: Pos2) -> Option<Ray3d> {
        let share = (at - self.rect.min) / self.rect.size();
        let at = Vec2::new(share.x, share.y) * self.camera.logical_viewport_size()?;
        self.camera.viewport_to_world(&self.pose, at).ok()
    }

    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let share = self.camera.world_to_viewport(&self.pose, point).ok()?
            / self.camera.logical_viewport_size()?;
        Some(self.rect.lerp_inside([share.x, share.y]))
    }

    pub fn hit(&self, world: &mut World, at: Pos2) -> Option<Hit> {
        world.run_system_cached_with(nearest_hit, self.ray(at)?).ok()?
    }
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub actor: Entity,
    pub object: usize,
    pub mesh: Entity,
    pub ray: Ray3d,
    pub point: Vec3,
    /// The triangle's vertices, and the point's share of each.
    pub corners: [(usize, f32); 3],
}

fn nearest_hit(
    In(ray): In<Ray3d>,
    meshes: Query<(Entity, &Aabb, &GlobalTransform, Option<&Pickable>), With<Mesh3d>>,
    parents: Query<&ChildOf>,
    actors: Query<(Entity, &Actor)>,
    surfaces: DeformedSurfaces,
) -> Option<Hit> {
    let hit =
        |(mesh, aabb, pose, pickable): (Entity, &Aabb, &GlobalTransform, Option<&Pickable>)| {
            ray_aabb_intersection_3d(
                ray,
                &Aabb3d::new(aabb.center, aabb.half_extents),
                &pose.affine(),
            )
            .filter(|_| pickable.is_none_or(|pickable| pickable.is_hoverable))?;
            let (actor, role) =
                parents.iter_ancestors(mesh).find_map(|ancestor| actors.get(ancestor).ok())?;
            let drawn = surfaces.mesh(mesh)?;
            let positions: Vec<[f32; 3]> = drawn.positions.iter().map(Vec3::to_array).collect();
            let indices = Some(drawn.triangles.as_flattened());
            let hit = ray_mesh_intersection(
                ray,
                &Affine3A::IDENTITY,
                &positions,
                None,
                indices,
                None,
                Backfaces::Include,
            )?;
            let triangle = drawn.triangles.get(hit.triangle_index?)?;
            let corners =
                [0, 1, 2].map(|corner| (triangle[corner] as usize, hit.barycentric_coords[corner]));
            Some((
                hit.distance,
                Hit { actor, object: role.object, mesh, ray, point: hit.point, corners },
            ))
        };
    meshes.iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
}

impl Studio {
    pub(super) fn viewport(&mut self, ui: &mut Ui, world: &mut World) {
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        if let Some(canvas) = self.canvas {
            resize_screen(world, rect.size() * ui.pixels_per_point());
            ui.painter().image(
                canvas,
                rect,
                Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        let painter = ui.painter_at(rect);
        if let Some(view) = View::of(world, rect) {
            if !self.paint(&response, &painter, &view, world) {
                self.handle(&response, &view, world);
            }
            self.zoom(&response, &view, world);
            if self.shows_findings {
                self.draw_findings(&painter, &view, world);
            }
        }
        self.keep_shaking(world);

        let loading = !matches!(world.resource::<Show>().phase, Phase::Playing | Phase::Failed(_));
        let loading = loading && !world.resource::<Show>().is_seeking();
        let hint = if loading { "Loading…".into() } else { self.hint() };
        caption(ui, rect, Align2::CENTER_BOTTOM, |ui| _ = ui.label(hint));
        if self.staging.problem.is_some() || self.notice.is_some() {
            caption(ui, rect, Align2::LEFT_TOP, |ui| self.notices(ui));
        }
    }

    fn hint(&self) -> String {
        if self.brush.is_out() {
            return "Drag on the model to paint  |  Hold Ctrl to erase  |  Esc puts the brush away"
                .into();
        }
        if self.recording.is_armed {
            return "Recording: drag an object to move it, right-drag to turn it".into();
        }
        let objects = &self.document.scene.object;
        let hints = [
            (true, "Drag the backdrop to orbit, scroll to zoom"),
            (
                objects.iter().any(|object| object.effects.liquid.is_some()),
                "Drag a vessel to move it, right-drag to turn it",
            ),
            (
                objects.iter().any(|object| object.effects.jelly.is_some()),
                "Click the jelly, Ctrl-drag to pull it",
            ),
        ];
        hints
            .into_iter()
            .filter_map(|(applies, hint)| applies.then_some(hint))
            .collect::<Vec<_>>()
            .join("  |  ")
    }

    fn notices(&mut self, ui: &mut Ui) {
        let red = Color32::from_rgb(255, 140, 120);
        self.staging.problem.iter().for_each(|problem| _ = ui.colored_label(red, &problem.0));
        match &self.notice {
            Some(Ok(news)) => ui.label(news),
            Some(Err(failure)) => ui.colored_label(red, &failure.0),
            None => return,
        };
        if ui.small_button("Dismiss").clicked() {
            self.notice = None;
        }
    }
}

fn caption(ui: &Ui, rect: Rect, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::new(("caption", corner)))
        .pivot(corner)
        .fixed_pos(corner.pos_in_rect(&rect.shrink(10.0)));
    area.interactable(corner == Align2::LEFT_TOP).show(ui.ctx(), |ui| {
        ui.set_max_width((rect.width() - 40.0).max(100.0));
        egui::Frame::popup(ui.style()).show(ui, contents);
    });
}

fn resize_screen(world: &mut World, size: egui::Vec2) {
    let largest = world.resource::<RenderDevice>().limits().max_texture_dimension_2d.min(LARGEST);
    let size = Vec2::new(size.x, size.y) * (largest as f32 / size.max_elem()).min(1.0);
    let size = size.round().as_uvec2().clamp(UVec2::splat(16), UVec2::splat(largest));
    let mut cameras = world.query::<(&Framing, &mut Projection, &mut Bloom)>();
    for (framing, projection, mut bloom) in cameras.iter_mut(world) {
        framing.fit(projection, size.x as f32 / size.y as f32);
        bloom.max_mip_dimension = bloom_height(size).unwrap_or(bloom.max_mip_dimension);
    }
    let mut screen = world.resource_mut::<Screen>();
    if std::mem::replace(&mut screen.size, size) != size
        && let Some(picture) = screen.target.as_image().cloned()
        && let Some(mut picture) = world.resource_mut::<Assets<Image>>().get_mut(&picture)
    {
        picture.resize(Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 });
    }
}
