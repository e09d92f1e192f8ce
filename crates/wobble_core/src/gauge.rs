//! The part of the core that other programs may rely on. Points are plain arrays, so that no
//! version of a maths library is part of it.

use glam::Vec3;

use crate::geometry::Plane;
use crate::mesh::TriMesh;
use crate::vessel::{self, VesselError, VesselHints};

/// The cavity of a bottle or a cup, in the model's own space and units.
///
/// Build it once for each model; a query then takes the same short time at any triangle count.
///
/// ```
/// # use wobble_core::Vessel;
/// // A corner cut off a unit cube.
/// let points = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let vessel = Vessel::new(&points, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
/// assert!((vessel.capacity() - 1.0 / 6.0).abs() < 1e-4);
///
/// // The upper half of its height holds an eighth of its volume.
/// let up = [0.0, 1.0, 0.0];
/// assert!((vessel.level(up, 0.875) - 0.5).abs() < 5e-3);
/// assert!((vessel.fill_below(up, 0.5) - 0.875).abs() < 5e-3);
/// # Ok::<(), wobble_core::VesselError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vessel(vessel::Vessel);

impl Vessel {
    /// Finds the cavity of a closed skin, a thin open cup or a thick-walled one, with +Y up. The
    /// triangles may be unwelded, flipped or doubled.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, VesselError> {
        if triangles.as_flattened().iter().any(|&index| index as usize >= positions.len()) {
            return Err(VesselError::IndexOutOfRange);
        }
        let positions = positions.iter().copied().map(Vec3::from).collect();
        let model = TriMesh { positions, triangles: triangles.to_vec() };
        let hints = VesselHints { is_liquid: false, wall: Some(0.0) };
        vessel::Vessel::new(&model, &TriMesh::default(), hints).map(Self)
    }

    /// The volume that it holds upright.
    pub fn capacity(&self) -> f32 {
        self.0.capacity()
    }

    /// Whether it has a mouth.
    pub fn is_open(&self) -> bool {
        self.0.is_open()
    }

    /// The value of `up · point` on a surface that has the share `fill` of the capacity under it.
    /// `up` may have any length but zero.
    pub fn level(&self, up: [f32; 3], fill: f32) -> f32 {
        self.0.level(up.into(), fill).offset
    }

    /// The share of the capacity in which `up · point` is less than `level`.
    pub fn fill_below(&self, up: [f32; 3], level: f32) -> f32 {
        self.0.fill_below(Plane { normal: up.into(), offset: level }).min(1.0)
    }
}
