//! What a jelly finds in its model.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use wobble_core::internal::rays::{Bulk, Collider};
use wobble_core::internal::{Bounds, spread_evenly, unbend};

use crate::deform::{Bone, Surface};

/// The most bones whose flesh jiggles by itself.
pub(super) const MOST_LOBES: usize = 4;

/// All of it is in the prop's space.
#[derive(Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Flesh {
    /// If the body is bent, each point with how far straightening moves it.
    straightened: Vec<(Vec3, Vec3)>,
    /// The points that are farthest in some direction.
    pub(super) hull: Vec<Vec3>,
    pub(super) bulk: Bulk,
    pub(super) lobes: Vec<Lobe>,
}

/// The masked flesh of one bone, such as a belly or an ear.
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lobe {
    pub bone: u16,
    pub bounds: Bounds,
}

impl Flesh {
    /// For a masked, skinned model it bakes each point's share of each lobe. For a bent one it bakes how far
    /// straightening moves each point, and the axis and angle by which it turns there.
    pub(super) fn new(surface: &mut Surface, is_masked: bool) -> Self {
        let (mesh, has_joints) =
            (surface.touching(&surface.moves), surface.model.skeleton.has_joints());
        let corners = Vec::from_iter(mesh.faces().flatten());
        let (rays, mut flesh) = (Collider::new(&mesh), Self::default());
        let size = rays.bounds().extent();
        let ways = (0..96)
            .map(|index| (spread_evenly(index) - 0.5) / size.max(Vec3::splat(1e-9)))
            .chain(Vec3::AXES)
            .chain(Vec3::AXES.map(|axis| -axis));
        flesh.hull = ways.filter(|_| !corners.is_empty()).map(|way| rays.farthest(way)).collect();
        flesh.bulk = rays.bulk().clone();
        if has_joints && is_masked {
            flesh.find_lobes(surface);
        } else if let Some(moves) = (!has_joints).then(|| unbend(&mesh)).flatten() {
            let turns = moves.iter().map(|(_, turn)| turn.inverse().to_axis_angle());
            surface.baked = [
                moves.iter().map(|it| it.0.extend(0.0)).collect(),
                turns.map(|(axis, angle)| axis.extend(angle)).collect(),
            ];
            let points =
                surface.points().iter().zip(moves).zip(&surface.moves).filter(|it| *it.1 > 0.0);
            flesh.straightened = points.map(|((&point, (offset, _)), _)| (point, offset)).collect();
        }
        flesh
    }

    fn find_lobes(&mut self, surface: &mut Surface) {
        let skeleton = surface.model.skeleton;
        let is_masked = |point: &usize| surface.mask[*point] * surface.moves[*point] > 0.0;
        let masked = Vec::from_iter(
            (0..surface.points().len())
                .filter(is_masked)
                .map(|point| (point, skeleton.bones_at(surface.points()[point]))),
        );
        let mut totals = BTreeMap::<Bone, f32>::new();
        masked.iter().for_each(|(point, bones)| {
            bones.iter().for_each(|(bone, weight)| {
                *totals.entry(*bone).or_default() += weight * surface.mask[*point]
            })
        });
        let mut heaviest = Vec::from_iter(totals.into_iter().filter(|it| it.1 > 0.0));
        heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
        heaviest.truncate(MOST_LOBES);

        let mut shares = vec![Vec4::ZERO; surface.points().len()];
        for (point, bones) in &masked {
            for (lobe, (bone, _)) in heaviest.iter().enumerate() {
                shares[*point][lobe] = bones.iter().filter(|it| it.0 == *bone).map(|it| it.1).sum();
            }
            // What other bones move goes with the heaviest.
            shares[*point].x += 1.0 - shares[*point].element_sum();
        }
        for (lobe, (bone, _)) in heaviest.into_iter().enumerate() {
            let own = masked
                .iter()
                .filter(|(point, _)| shares[*point][lobe] > 0.0)
                .map(|(point, _)| surface.points()[*point]);
            self.lobes.push(Lobe { bone: skeleton.index(bone), bounds: Bounds::of(own) });
        }
        (surface.baked[0], surface.bakes_numbers) = (shares, true);
    }

    /// Where a point near the surface is, once the body has been straightened.
    pub(super) fn straighten(&self, point: Vec3) -> Vec3 {
        let nearest = self
            .straightened
            .iter()
            .min_by(|a, b| a.0.distance_squared(point).total_cmp(&b.0.distance_squared(point)));
        nearest.map_or(point, |(own, offset)| own + offset)
    }
}
