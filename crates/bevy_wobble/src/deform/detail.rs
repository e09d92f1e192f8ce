//! Draws a refined mesh with fewer of its added triangles when it is small on screen.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use wobble_runtime::deform::{Viewer, choose_level};

use crate::prop::Replaced;

/// Meshes with the same vertices, finest last, and the length of each one's edges.
pub(super) struct Levels {
    pub edges: Vec<f32>,
    pub meshes: Vec<Handle<Mesh>>,
}

#[derive(Component)]
pub(super) struct Detail {
    levels: Arc<Levels>,
    shown: usize,
}

impl Detail {
    /// `None` if there is nothing to choose between.
    pub fn of(levels: &Arc<Levels>) -> Option<Self> {
        (levels.meshes.len() > 1)
            .then(|| Self { levels: levels.clone(), shown: levels.meshes.len() - 1 })
    }

    pub fn finest(&self) -> &Handle<Mesh> {
        &self.levels.meshes[self.levels.meshes.len() - 1]
    }
}

pub(super) fn choose(
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut meshes: Query<(&mut Detail, &mut Mesh3d, &mut Replaced, &GlobalTransform, &Aabb)>,
    mut viewers: Local<Vec<Viewer>>,
) {
    viewers.clear();
    viewers.extend(cameras.iter().filter(|(camera, _)| camera.is_active).filter_map(
        |(camera, pose)| {
            let height = camera.physical_viewport_size()?.y as f32;
            Some(Viewer::new(pose.translation(), &camera.clip_from_view(), height))
        },
    ));
    if viewers.is_empty() {
        return;
    }
    meshes.par_iter_mut().for_each(|(mut detail, mut mesh, mut replaced, pose, aabb)| {
        let sphere = (aabb.center.into(), aabb.half_extents.length());
        let level =
            choose_level(&detail.levels.edges, detail.shown, &pose.affine(), sphere, &viewers);
        if level != detail.shown && replaced.is_showing(&mesh) {
            detail.shown = level;
            replaced.show(&mut mesh, &detail.levels.meshes[level]);
        }
    });
}
