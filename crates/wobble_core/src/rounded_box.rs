//! A box with round edges, which fits a limb, a head or a chest equally well.

use glam::{Affine3A, Mat3, Vec3};

use crate::geometry::{Bounds, Plane};
use crate::mesh::principal_axes;

/// The points within `radius` of a box that is centred on the origin of its own space.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct RoundedBox {
    /// From its own space to that of the points that it was fitted to.
    pub pose: Affine3A,
    half: Vec3,
    radius: f32,
}

impl RoundedBox {
    /// A small one that holds all the points.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let fit = |axes: Mat3, roundness: f32| {
            let bounds = Bounds::of(points.iter().map(|&point| axes.transpose() * point));
            let half = 0.5 * (bounds.extent() - roundness * bounds.extent().min_element());
            let core = Self {
                pose: Affine3A::from_mat3_translation(axes, axes * bounds.center()),
                half,
                radius: 0.0,
            };
            let gaps = points
                .iter()
                .map(|&point| core.distance(axes.transpose() * point - bounds.center()));
            Self { radius: gaps.fold(0.0, f32::max), ..core }
        };
        let principal = principal_axes(points.iter().map(|&point| (point, 1.0))).0;
        let fits = [Mat3::IDENTITY, principal]
            .into_iter()
            .flat_map(|axes| [0.98, 0.75, 0.5, 0.15].map(|roundness| fit(axes, roundness)));
        fits.filter(|it| it.volume().is_normal()).min_by(|a, b| a.volume().total_cmp(&b.volume()))
    }

    /// By Steiner's formula.
    fn volume(&self) -> f32 {
        let (Vec3 { x, y, z }, radius) = (2.0 * self.half, self.radius);
        x * y * z
            + 2.0 * (x * y + y * z + z * x) * radius
            + std::f32::consts::PI * radius * radius * (x + y + z + radius * 4.0 / 3.0)
    }

    /// In its own space, as the rest are.
    pub fn bounds(&self) -> Bounds {
        Bounds { min: -self.half, max: self.half }.grown(self.radius)
    }

    /// Negative inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.tangent(point).height(point)
    }

    /// The plane that touches it nearest to a point, and faces out.
    pub fn tangent(&self, point: Vec3) -> Plane {
        let beyond = point.abs() - self.half;
        let outward =
            beyond.max(Vec3::ZERO).try_normalize().unwrap_or(Vec3::AXES[beyond.max_position()]);
        Plane { normal: outward.copysign(point), offset: outward.dot(self.half) + self.radius }
    }
}
