//! The room that a solid takes up, as points that are spread evenly through it.

use glam::Vec3;

use super::lattice::Lattice;
use crate::geometry::spread_evenly;
use crate::mesh::TriMesh;
use crate::rays::{Bulk, Collider};

const POINTS: usize = 256;

impl Collider {
    /// The room that it takes up, which is worked out when it is first asked for.
    pub fn bulk(&self) -> &Bulk {
        self.bulk.get_or_init(|| Bulk::of(&self.mesh))
    }
}

impl Bulk {
    /// The mesh may be unwelded, open or inside out.
    fn of(mesh: &TriMesh) -> Self {
        let mut mesh = mesh.welded();
        mesh.close_holes();
        let (volume, bounds) = (mesh.solid().volume, mesh.bounds());
        if !(volume.abs() > 1e-6 * bounds.size().powi(3) && (1e-9..1e9).contains(&bounds.size())) {
            return Self::default();
        }
        mesh.triangles.iter_mut().filter(|_| volume < 0.0).for_each(|triangle| triangle.reverse());
        let lattice = Lattice::around(bounds, 30_000);
        let inside = lattice.inside(&mesh);
        let scattered = (0..60_000).map(|at| bounds.min + spread_evenly(at) * bounds.extent());
        let points = scattered.filter(|&at| inside[lattice.nearest(at)]).take(POINTS).collect();
        Self { points, volume: volume.abs() }
    }
}

impl super::Vessel {
    /// The room that it takes up in another liquid: its cavity's and its walls'. Each is some points, and their volume.
    pub fn bulks(&self) -> impl Iterator<Item = (&[Vec3], f32)> {
        let cavity = (&self.samples[..self.samples.len().min(POINTS)], self.solid.volume);
        let walls = (self.is_solid || !self.single_skin).then(|| self.outside.bulk());
        (!self.is_solid)
            .then_some(cavity)
            .into_iter()
            .chain(walls.map(|it| (&it.points[..], it.volume)))
    }
}
