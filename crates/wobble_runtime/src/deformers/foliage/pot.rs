//! Finds the pots in a model of a plant: stout, solid things at the bottom that end in a rim.

use glam::{Vec2, Vec3, Vec3Swizzles};
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::TriMesh;

use super::roots::shells;

/// Level cuts through the model's height.
const SLICES: usize = 64;

/// Sets `moves` to 0 on each pot and on what lies in it, and gives the box round each, up to its rim.
pub(super) fn find(mesh: &TriMesh, moves: &mut [f32]) -> Vec<Bounds> {
    let (all, mut shells) = (mesh.bounds(), shells(mesh));
    let height = all.extent().y;
    shells.sort_by(|a, b| a.bounds.min.y.total_cmp(&b.bounds.min.y));
    let mut pots: Vec<Bounds> = Vec::new();
    for shell in &shells {
        // It stands on the ground, on feet or a saucer, or on a narrower foot that was found already.
        let (bottom, width) = (shell.bounds.min.y, shell.bounds.extent().xz().max_element());
        let is_on = |foot: &Bounds| {
            bottom < foot.max.y + 0.02 * height && width > 1.15 * foot.extent().xz().max_element()
        };
        if width < 0.12 * height || !(bottom < all.min.y + 0.15 * height || pots.iter().any(is_on))
        {
            continue;
        }
        let faces = shell.triangles.iter().map(|&triangle| mesh.corners(triangle));
        let Some(pot) = as_pot(faces, all) else {
            continue;
        };
        let own =
            shell.points.iter().filter(|&&point| is_in(&pot, mesh.positions[point as usize], 1.6));
        own.for_each(|&point| moves[point as usize] = 0.0);
        pots.push(pot);
    }
    for (pot, shell) in pots.iter().flat_map(|pot| shells.iter().map(move |shell| (pot, shell))) {
        // Soil, pebbles and a saucer stay whole. A stem stays as far as it is in the pot.
        let is_low = shell.bounds.max.y < pot.max.y + 0.04 * height;
        let stays = is_low && is_in(pot, shell.bounds.center().with_y(pot.min.y), 1.0);
        let still = shell
            .points
            .iter()
            .filter(|&&point| stays || is_in(pot, mesh.positions[point as usize], 0.95));
        still.for_each(|&point| moves[point as usize] = 0.0);
    }
    pots
}

/// Whether a point is under a pot's rim, and within so many of its radii of its middle.
pub(super) fn is_in(pot: &Bounds, point: Vec3, radii: f32) -> bool {
    point.y <= pot.max.y && (2.0 * (point - pot.center()).xz() / pot.extent().xz()).length() < radii
}

/// A shell may be a pot and its plant in one, so the rim is where its sections end or suddenly narrow.
fn as_pot(faces: impl Iterator<Item = [Vec3; 3]> + Clone, all: Bounds) -> Option<Bounds> {
    let height = all.extent().y;
    let level = |slice: usize| all.min.y + height * (slice as f32 + 0.5) / SLICES as f32;
    let sections: Vec<Option<Bounds>> =
        (0..SLICES).map(|slice| solid_section(faces.clone(), level(slice))).collect();
    let area = |slice: usize| {
        sections[slice].map_or(0.0, |section| section.extent().xz().element_product())
    };
    let first = sections.iter().position(Option::is_some)?;
    let is_rim = |&slice: &usize| {
        let (own, under) = (area(slice), first..=slice);
        area(slice + 1) < 0.25 * own
            && own.sqrt() > (0.4 * (level(slice) - level(first))).max(0.1 * height)
            // A ball or a cone tapers away, and a crown has a thin trunk under it.
            && under.clone().all(|lower| own > 0.3 * area(lower))
            && 5 * under.clone().filter(|&lower| area(lower) > 0.1 * own).count() >= 3 * under.count()
    };
    let rim = (first..SLICES * 85 / 100).rfind(is_rim)?;
    let outline = Bounds::of(
        sections[first..=rim].iter().flatten().flat_map(|section| [section.min, section.max]),
    );
    let heights = Bounds::of(faces.flatten().filter(|corner| corner.y < level(rim + 1)));
    Some(Bounds {
        min: outline.min.with_y(heights.min.y),
        max: outline.max.with_y(heights.max.y + 1e-4 * height),
    })
}

/// The box round a level cut, if the cut encloses most of it, as blades and stalks do not.
fn solid_section(faces: impl Iterator<Item = [Vec3; 3]>, level: f32) -> Option<Bounds> {
    let cut = |[a, b, c]: [Vec3; 3]| {
        let crossing = [(a, b), (b, c), (c, a)]
            .into_iter()
            .filter(|(from, to)| (from.y < level) != (to.y < level));
        let mut ends = crossing.map(|(from, to)| from.lerp(to, (level - from.y) / (to.y - from.y)));
        Some([ends.next()?, ends.next()?])
    };
    let segments: Vec<[Vec3; 2]> = faces.filter_map(cut).collect();
    let bounds = Bounds::of(segments.iter().flatten().copied());
    let (middle, sides): (Vec2, Vec2) = (bounds.center().xz(), bounds.extent().xz());
    let enclosed: f32 = segments
        .iter()
        .map(|[from, to]| 0.5 * (from.xz() - middle).perp_dot(to.xz() - middle).abs())
        .sum();
    (enclosed > 0.45 * sides.element_product() && sides.min_element() > 0.15 * sides.max_element())
        .then_some(bounds)
}
