//! A model's cloths, with their grids, their bones and what they must stay out of.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine3A, Vec3, Vec4};
use wobble_core::internal::cloth::{Cloth, ClothHints, Edge, Fabric, Hold, Panel, Tailoring};
use wobble_core::internal::mesh::{area_vector, centroid};
use wobble_core::internal::rays::Collider;
use wobble_core::internal::{Bounds, Plane, RoundedBox};

use super::Flag;
use crate::deform::{Bone, Model, Surface, Weights};
use crate::phrase::Phrase;

/// The nodes of a model's largest cloth, and of a character's, as those come in crowds. Smaller ones have fewer.
const NODES: f32 = 116.0;
const WORN_NODES: f32 = 76.0;
/// Of all its cloths together, roughly.
const MOST_NODES: f32 = 500.0;
const MOST_LIMBS: usize = 18;
/// A mask's value under which a point is held.
const HELD: f32 = 0.01;

/// What a [`Flag`] finds in a model. All of it is in the prop's space.
#[derive(Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Rigging {
    /// Tells it from every other.
    #[cfg_attr(feature = "transfer", serde(skip, default = "next_serial"))]
    pub(super) serial: u64,
    /// If there is one cloth and it has one straight hold, that as the formula takes it.
    pub(super) flag: Option<Cloth>,
    pub(super) cloths: Vec<RiggedCloth>,
    /// A character's body.
    pub(super) limbs: Vec<Limb>,
    /// All else that is rigid, with the way from its space to the prop's.
    pub(super) frame: Option<(Collider, Affine3A)>,
    /// The longest way from any cloth to its hold.
    pub(super) length: f32,
    /// The longest side of any cloth that can be simulated.
    pub(super) size: f32,
}

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct RiggedCloth {
    pub panel: Panel,
    /// What moves each node in the model.
    pub skin: Vec<Weights>,
    /// The bone that moves most of its holds, and whether the user has named it in place of the skin.
    pub anchor: (u16, bool),
    /// Nothing goes behind it.
    pub wall: Option<Plane>,
    /// For each node, how far it is from the frame at rest, in cells.
    pub gaps: Vec<f32>,
    /// In cells.
    pub thickness: f32,
    /// For tools.
    held: Vec<Vec3>,
    hold: Phrase,
}

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Limb {
    pub solid: RoundedBox,
    pub bone: u16,
    /// For each cloth and each of its nodes, how far that is from it at rest.
    pub gaps: Vec<Vec<f32>>,
}

/// One cloth that a [`Flag`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FoundCloth {
    /// How it is held: by its "left", "right", "top" or "bottom" edge, on "several sides", or at "points".
    pub hold: &'static str,
    /// The points that are held.
    pub pins: Vec<Vec3>,
    /// The cells of its grid, as triangles.
    pub triangles: Vec<[Vec3; 3]>,
}

fn next_serial() -> u64 {
    static SERIALS: AtomicU64 = AtomicU64::new(1);
    SERIALS.fetch_add(1, Ordering::Relaxed)
}

impl Rigging {
    pub(crate) fn findings(&self, pose: &Affine3A) -> Vec<FoundCloth> {
        let found = |cloth: &RiggedCloth| FoundCloth {
            hold: cloth.hold.0,
            pins: cloth.held.iter().map(|&point| pose.transform_point3(point)).collect(),
            triangles: cloth
                .panel
                .triangles()
                .map(|face| face.map(|point| pose.transform_point3(point)))
                .collect(),
        };
        self.cloths.iter().map(found).collect()
    }

    /// Bakes four numbers for each point: its place on its cloth's grid; that cloth's index, plus up to a half as the
    /// point is free to follow it; and for a formula, how far it stands off a flag's middle, or else how far it may drift.
    pub(super) fn new(settings: &Flag, tailoring: &Tailoring, surface: &mut Surface) -> Self {
        let (model, stretch) = (surface.model, surface.model.proportions);
        let points = Vec::from_iter(surface.points().iter().map(|&point| point * stretch));
        let fabric_of =
            |(&point, &moves): (&Vec3, &f32)| tailoring.fabric_at(point).filter(|_| moves > 0.0);
        let owners = Vec::from_iter(points.iter().zip(&surface.moves).map(fabric_of));
        let mut rigging = Self { serial: next_serial(), ..Self::default() };
        surface.moves = owners.iter().map(|owner| f32::from(owner.is_some())).collect();
        (surface.baked[0], surface.bakes_numbers) = (vec![Vec4::ZERO; points.len()], true);

        let largest = tailoring.fabrics.iter().map(Fabric::size).fold(0.0, f32::max);
        let total: f32 = tailoring.fabrics.iter().map(Fabric::size).sum();
        let density = (if model.skeleton.has_joints() { WORN_NODES } else { NODES } / largest)
            .min(MOST_NODES / total);
        for (index, fabric) in tailoring.fabrics.iter().enumerate() {
            let own =
                Vec::from_iter((0..points.len()).filter(|&point| owners[point] == Some(index)));
            let mask = Vec::from_iter(
                own.iter()
                    .filter(|_| settings.mask.is_some())
                    .map(|&point| (points[point], surface.mask[point])),
            );
            let fabric = &masked(fabric, &mask, settings.has_pins());
            let mut panel = Panel::new(fabric, (density * fabric.size()).max(20.0), &mask);
            let cell = fabric.sides().element_sum() / panel.cells.element_sum() as f32;
            let gap = |&node: &Vec3| {
                tailoring.rigid.nearest(node, cell).map_or(1.0, |(_, at)| at.distance(node) / cell)
            };
            let gaps = panel.rest.iter().map(gap).collect();
            panel.rest.iter_mut().chain(&mut panel.pole).for_each(|point| *point /= stretch);
            let (leashes, is_carried) =
                (panel.leashes(), settings.bone.is_some() || panel.pole.is_some());
            for &point in &own {
                let at = fabric.place_on(&panel, points[point]);
                let give =
                    panel.between(at, |node| leashes[node]) * if panel.is_taut { 0.2 } else { 1.0 };
                let from_seam = tailoring
                    .rigid
                    .nearest(points[point], 0.4 * cell)
                    .filter(|_| !fabric.seam.is_empty());
                let freedom = from_seam
                    .map_or(1.0, |(_, rigid)| rigid.distance(points[point]) / (0.4 * cell));
                let freedom = if is_carried { 1.0 } else { freedom * f32::from(!panel.holds(at)) };
                surface.baked[0][point] = Vec4::new(at.x, at.y, index as f32 + 0.5 * freedom, give);
            }
            rigging.length = leashes.into_iter().fold(rigging.length, f32::max);
            rigging.size = rigging.size.max(
                f32::from(!fabric.is_crumpled()) * fabric.sides().max_element()
                    / stretch.max_element(),
            );
            rigging.cloths.push(RiggedCloth::new(settings, fabric, panel, (gaps, cell), &model));
        }
        if let ([fabric], [cloth]) = (&tailoring.fabrics[..], &mut rigging.cloths[..])
            && fabric.is_flag()
            && cloth.panel.edge.is_some()
            && !model.skeleton.has_joints()
        {
            let unstretch = |point: Vec3| point / stretch;
            let flag = fabric.as_flag(
                &tailoring.rigid,
                ClothHints { edge: cloth.panel.edge, wall: settings.wall },
            );
            let [corner, pin, fly] = [flag.corner, flag.pin, flag.fly].map(unstretch);
            let flag =
                Cloth { corner, pin, fly, normal: (flag.normal * stretch).normalize(), ..flag };
            let on_cloth = surface.touching(&surface.moves);
            surface.baked[0]
                .iter_mut()
                .zip(flag.thicknesses(&on_cloth))
                .for_each(|(own, thickness)| own.w = thickness);
            let behind = on_cloth
                .faces()
                .flatten()
                .map(|point| point.dot(flag.normal))
                .fold(f32::MAX, f32::min);
            cloth.wall = flag.wall.then_some(Plane { normal: flag.normal, offset: behind });
            rigging.flag = Some(flag);
        }
        match model.skeleton.has_joints() {
            true => rigging.limbs = limbs(&model, tailoring, &rigging.cloths),
            false => {
                rigging.frame =
                    Some((tailoring.rigid.clone(), Affine3A::from_scale(stretch.recip())))
                        .filter(|it| it.0.bounds().size() > 0.0)
            }
        }
        rigging
    }
}

/// A cloth is held where its mask is 0. That takes the place of what was found, unless it only runs along that.
fn masked(fabric: &Fabric, mask: &[(Vec3, f32)], keeps_hold: bool) -> Fabric {
    let painted = Vec::from_iter(mask.iter().filter(|(_, value)| *value < HELD).map(|it| it.0));
    let near = Bounds::of(fabric.hold.points.iter().copied()).grown(0.06 * fabric.size());
    let hold = match painted.iter().all(|&point| near.touches(&Bounds::of([point]))) {
        true => Hold { pole: fabric.hold.pole.filter(|_| mask.is_empty()), ..fabric.hold.clone() },
        false if keeps_hold => {
            Hold { points: [painted, fabric.hold.points.clone()].concat(), ..Hold::default() }
        }
        false => Hold { points: painted, ..Hold::default() },
    };
    let mut fabric = fabric.clone();
    fabric.hold = hold;
    fabric
}

impl RiggedCloth {
    fn new(
        settings: &Flag,
        fabric: &Fabric,
        panel: Panel,
        (gaps, cell): (Vec<f32>, f32),
        model: &Model,
    ) -> Self {
        let (skeleton, own) = (model.skeleton, Collider::new(&fabric.mesh));
        let weights = |&node: &Vec3| {
            let on_cloth =
                own.nearest(node * model.proportions, f32::MAX).map_or(node, |(face, at)| {
                    // Clear of the seam, where the nearest part could be the one that holds it.
                    at.lerp(centroid(own.face(face)), 0.01) / model.proportions
                });
            skeleton.bones_at(on_cloth).map(|(bone, weight)| (skeleton.index(bone), weight))
        };
        let skin: Vec<Weights> = panel.rest.iter().map(weights).collect();
        let named = settings.bone.as_deref().and_then(|name| skeleton.joint_named(name));
        let found = panel.pins().nth(panel.pins().count() / 2).map_or(0, |pin| skin[pin][0].0);
        Self {
            anchor: named.map_or((found, false), |bone| (skeleton.index(bone), true)),
            held: panel.pins().map(|pin| panel.rest[pin]).collect(),
            hold: Phrase(match panel.edge {
                Some(Edge::Left) => "left",
                Some(Edge::Right) => "right",
                Some(Edge::Top) => "top",
                Some(Edge::Bottom) => "bottom",
                None if panel.is_taut => "several sides",
                None => "points",
            }),
            thickness: fabric.thickness / cell,
            wall: None,
            panel,
            skin,
            gaps,
        }
    }
}

/// Fits a solid to what each bone moves, and keeps those that are nearest to the cloth.
fn limbs(model: &Model, tailoring: &Tailoring, cloths: &[RiggedCloth]) -> Vec<Limb> {
    let mut clouds = BTreeMap::<Bone, Vec<Vec3>>::new();
    for (index, part) in model.parts.iter().enumerate() {
        let (mesh, heaviest) = (part.geometry(), |vertex: u32| {
            part.skin.get(vertex as usize)?.iter().max_by(|a, b| a.1.total_cmp(&b.1))
        });
        let bone = |vertex: u32| model.skeleton.bone(index, heaviest(vertex).map(|it| it.0));
        let is_body = |face: [Vec3; 3]| {
            area_vector(face) != Vec3::ZERO
                && tailoring.fabric_at(centroid(face) * model.proportions).is_none()
        };
        for &[a, b, c] in mesh.triangles.iter().filter(|&&face| is_body(mesh.corners(face))) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let ends = [from, to].map(|vertex| mesh.positions[vertex as usize]);
                // A long face between two bones is half each one's.
                let half = (bone(from) != bone(to)).then(|| ends[0].midpoint(ends[1]));
                clouds.entry(bone(from)).or_default().extend(half.into_iter().chain([ends[0]]));
                clouds.entry(bone(to)).or_default().extend(half);
            }
        }
    }
    let length = cloths
        .iter()
        .map(|cloth| Bounds::of(cloth.panel.rest.iter().copied()).size())
        .fold(0.0, f32::max);
    let fitted = clouds.into_iter().filter_map(|(bone, points)| {
        let solid =
            RoundedBox::around(&points).filter(|solid| solid.bounds().size() > 0.1 * length)?;
        let to_own = solid.pose.inverse();
        let gaps = |cloth: &RiggedCloth| {
            cloth
                .panel
                .rest
                .iter()
                .map(|&node| solid.distance(to_own.transform_point3(node)))
                .collect()
        };
        let gaps: Vec<Vec<f32>> = cloths.iter().map(gaps).collect();
        Some((gaps.iter().flatten().copied().fold(f32::MAX, f32::min), bone, solid, gaps))
    });
    let mut fitted = Vec::from_iter(fitted.filter(|it| it.0 < length));
    fitted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let limb = |(_, bone, solid, gaps)| Limb { solid, bone: model.skeleton.index(bone), gaps };
    fitted.into_iter().take(MOST_LIMBS).map(limb).collect()
}
