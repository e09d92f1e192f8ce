//! A few of a dense mesh's vertices, which stand in for it under a hovering pointer.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use wobble_core::internal::Bounds;

use super::PreparedMesh;

/// A coarse mesh through some of a [`PreparedMesh`]'s own vertices, so that it deforms as they do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proxy {
    /// Which of the mesh's vertices they are.
    pub vertices: Vec<u32>,
    /// Between those, by their places in that list.
    pub triangles: Vec<[u32; 3]>,
}

impl Proxy {
    /// The most vertices that one has.
    pub const MOST_VERTICES: usize = 600;

    /// `None` for a mesh that is light enough as it is.
    pub fn of(mesh: &PreparedMesh) -> Option<Self> {
        let positions = Some(&mesh.positions).filter(|all| all.len() > Self::MOST_VERTICES)?;
        let size = Bounds::of(positions.iter().copied()).size();
        let clustered = |cell: f32| {
            let mut cells: BTreeMap<[i32; 3], Vec<u32>> = BTreeMap::new();
            for (vertex, position) in (0..).zip(positions) {
                let at = (position / cell).floor().as_ivec3().to_array();
                cells.entry(at).or_default().push(vertex);
                Some(()).filter(|()| cells.len() <= Self::MOST_VERTICES)?;
            }
            Some(cells)
        };
        let cells = (0..16).find_map(|step| clustered(size / 40.0 * 1.25f32.powi(step)))?;

        let (mut vertices, mut cluster_of) = (Vec::new(), vec![0; positions.len()]);
        for (cluster, members) in (0..).zip(cells.values()) {
            let place = |vertex: &u32| positions[*vertex as usize];
            let middle = members.iter().map(place).sum::<Vec3>() / members.len() as f32;
            let distance = |vertex: &u32| place(vertex).distance_squared(middle);
            vertices.extend(members.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))));
            members.iter().for_each(|&vertex| cluster_of[vertex as usize] = cluster);
        }
        let triangles = mesh.levels.last()?.1.iter().filter_map(|triangle| {
            let mut corners = triangle.map(|vertex| cluster_of[vertex as usize]);
            corners.sort_unstable();
            (corners[0] != corners[1] && corners[1] != corners[2]).then_some(corners)
        });
        Some(Self { vertices, triangles: Vec::from_iter(BTreeSet::from_iter(triangles)) })
    }
}
