//! Draws a refined mesh with fewer of its added triangles when it is small on screen.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use wobble_runtime::deform::{Blend, PreparedMesh, Proxy, Viewer, choose_level};

use crate::prop::{Replaced, Upload};
use crate::runtime::Runtime;

/// Meshes with the same vertices, finest last, and the length of each one's edges.
pub(crate) struct Levels {
    edges: Vec<f32>,
    meshes: Vec<Handle<Mesh>>,
    /// Where each vertex lies among those of the user's mesh.
    pub sources: Vec<Blend>,
    pub(super) proxy: Option<Proxy>,
}

impl Levels {
    /// There is at least one of `levels`.
    pub(super) fn upload(levels: Vec<(f32, Mesh)>, prepared: &PreparedMesh) -> Upload<Arc<Self>> {
        let (sources, proxy) = (prepared.sources().to_vec(), Proxy::of(prepared));
        Box::new(|world| {
            let mut assets = world.resource_mut::<Assets<Mesh>>();
            let (edges, meshes) =
                levels.into_iter().map(|(edge, mesh)| (edge, assets.add(mesh))).unzip();
            Arc::new(Self { edges, meshes, sources, proxy })
        })
    }

    pub fn finest(&self) -> &Handle<Mesh> {
        &self.meshes[self.meshes.len() - 1]
    }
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
}

pub(super) fn find_viewers(
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut runtime: ResMut<Runtime>,
) {
    // While all are off, as behind a loading screen, props keep the detail that they will be seen with.
    let any_is_on = cameras.iter().any(|(camera, _)| camera.is_active);
    let cameras = cameras.iter().filter(|(camera, _)| camera.is_active == any_is_on);
    runtime.set_viewers(cameras.filter_map(|(camera, pose)| {
        let height = camera.physical_viewport_size()?.y as f32;
        let viewer = Viewer::new(pose.translation(), &camera.clip_from_view(), height);
        Some(viewer.with_drawing(any_is_on))
    }));
}

pub(super) fn choose(
    runtime: Res<Runtime>,
    mut meshes: Query<(&mut Detail, &mut Mesh3d, &mut Replaced, &GlobalTransform, &Aabb)>,
) {
    let viewers = runtime.viewers();
    if !viewers.iter().any(Viewer::is_drawing) {
        return;
    }
    meshes.par_iter_mut().for_each(|(mut detail, mut mesh, mut replaced, pose, aabb)| {
        let sphere = (aabb.center.into(), aabb.half_extents.length());
        let level =
            choose_level(&detail.levels.edges, detail.shown, &pose.affine(), sphere, viewers);
        if level != detail.shown && replaced.is_showing(&mesh) {
            detail.shown = level;
            replaced.show(&mut mesh, &detail.levels.meshes[level]);
        }
    });
}
