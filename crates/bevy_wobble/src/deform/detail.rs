//! Draws a refined mesh with fewer of its added triangles when it is small on screen.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;

use crate::motion::axis_lengths;
use crate::prop::Replaced;

/// How many times longer each coarser level's edges are than the finest's.
pub(super) const COARSER: [f32; 3] = [8.0, 4.0, 2.0];
/// A level is good enough while its edges are no longer than this, in pixels.
const LONGEST_EDGE: f32 = 5.0;
/// A mesh goes coarser only once it is this much smaller, so that it does not flicker at a border.
const HYSTERESIS: f32 = 1.15;

/// Meshes with the same vertices, finest last. Each has its edge length in the mesh's space.
pub(super) type Levels<M> = Vec<(f32, M)>;

#[derive(Component)]
pub(crate) struct Detail {
    levels: Arc<Levels<Handle<Mesh>>>,
    shown: usize,
}

impl Detail {
    /// `None` if there is nothing to choose between.
    pub(super) fn of(levels: &Arc<Levels<Handle<Mesh>>>) -> Option<Self> {
        (levels.len() > 1).then(|| Self { levels: levels.clone(), shown: levels.len() - 1 })
    }

    pub(super) fn finest(&self) -> &Handle<Mesh> {
        &self.levels[self.levels.len() - 1].1
    }
}

pub(super) struct Viewer {
    position: Vec3A,
    /// Pixels to a metre: at a metre's distance if it has perspective, and otherwise at any.
    magnification: f32,
    has_perspective: bool,
}

pub(super) fn choose(
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut meshes: Query<(&mut Detail, &mut Mesh3d, &mut Replaced, &GlobalTransform, &Aabb)>,
    mut viewers: Local<Vec<Viewer>>,
) {
    viewers.clear();
    viewers.extend(cameras.iter().filter(|(camera, _)| camera.is_active).filter_map(
        |(camera, pose)| {
            let projection = camera.clip_from_view();
            let height = camera.physical_viewport_size()?.y as f32;
            Some(Viewer {
                position: pose.translation_vec3a(),
                magnification: 0.5 * height * projection.y_axis.y.abs(),
                has_perspective: projection.w_axis.w == 0.0,
            })
        },
    ));
    if viewers.is_empty() {
        return;
    }
    meshes.par_iter_mut().for_each(|(mut detail, mut mesh, mut replaced, pose, aabb)| {
        let pose = pose.affine();
        let (center, scale) =
            (pose.transform_point3a(aabb.center), axis_lengths(&pose).max_element());
        let mut pixels_per_unit = 0.0f32;
        for viewer in viewers.iter() {
            let nearest = center.distance(viewer.position) - scale * aabb.half_extents.length();
            let distance = if viewer.has_perspective { nearest.max(1e-6) } else { 1.0 };
            pixels_per_unit = pixels_per_unit.max(scale * viewer.magnification / distance);
        }
        let is_enough = |level: usize| {
            let margin = if level < detail.shown { HYSTERESIS } else { 1.0 };
            detail.levels[level].0 * pixels_per_unit * margin <= LONGEST_EDGE
        };
        let finest = detail.levels.len() - 1;
        let level = (0..finest).find(|&level| is_enough(level)).unwrap_or(finest);
        if level != detail.shown && replaced.is_showing(&mesh) {
            detail.shown = level;
            replaced.show(&mut mesh, &detail.levels[level].1);
        }
    });
}
