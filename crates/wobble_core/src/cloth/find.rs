//! Finds each cloth in a whole model, and tells it from what must stay still.

use glam::Vec3;

use super::chart::Chart;
use super::hoist::{Cloth, ClothHints, Edge};
use super::holds::{Hold, Pin, Setting};
use super::sheets::{Sheet, THICKEST, find_sheets};
use crate::geometry::Bounds;
use crate::mesh::{Edges, Groups, TriMesh, area_vector, principal_axes};
use crate::rays::Collider;

const MOST_CLOTHS: usize = 96;

/// What a vertex's names, or the user, say that it is made of. Later ones overrule earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Material {
    /// They say nothing.
    #[default]
    Unknown,
    /// Wood, metal, or a thing that is made of them.
    Hard,
    /// A flag, a cape or the like.
    Soft,
    /// Cloth that is sheeted at its free corners.
    Sail,
    /// The user has left it out.
    Excluded,
}

/// A model to find cloth in.
pub struct Search<'a> {
    /// Welded, with the proportions that it is shown at.
    pub mesh: &'a TriMesh,
    /// One for each vertex.
    pub materials: &'a [Material],
    /// In place of those that would be found, if there are any.
    pub pins: &'a [Pin],
    /// Whether the user has said that there is cloth, so that anything will do for it.
    pub insists: bool,
    /// Whether it is a character.
    pub is_worn: bool,
}

/// One cloth.
#[derive(Clone, Debug)]
pub struct Fabric {
    pub(super) chart: Chart,
    /// Its own triangles, without what is sewn on it.
    pub mesh: TriMesh,
    /// 0 for a single skin.
    pub thickness: f32,
    /// How it is held.
    pub hold: Hold,
    /// The points where it is one skin with what holds it.
    pub seam: Vec<Vec3>,
}

/// The cloth in a model, and the rest of it.
pub struct Tailoring {
    /// The largest first.
    pub fabrics: Vec<Fabric>,
    /// What stays still.
    pub rigid: Collider,
    /// What moves, and the fabric that each of its triangles goes with.
    moving: Collider,
    fabric_of: Vec<usize>,
    tolerance: f32,
}

/// Later ones are surer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Cloth,
    /// It is thin enough, but nothing holds it as cloth is held.
    Misplaced,
    Misshapen,
}

struct Candidate {
    sheet: Sheet,
    mesh: TriMesh,
    chart: Chart,
    material: Material,
}

impl Tailoring {
    /// The fabric that a point of the model's surface moves with.
    pub fn fabric_at(&self, point: Vec3) -> Option<usize> {
        let (face, _) = self.moving.nearest(point, self.tolerance)?;
        self.rigid.nearest(point, 0.2 * self.tolerance).is_none().then(|| self.fabric_of[face])
    }
}

impl Search<'_> {
    fn material(&self, face: u32) -> Material {
        // A seam's vertices have both sides' names, so a face is only what all its corners are.
        self.mesh.triangles[face as usize]
            .map(|vertex| self.materials[vertex as usize])
            .into_iter()
            .min()
            .unwrap_or_default()
    }

    fn subset(&self, faces: impl IntoIterator<Item = u32>) -> TriMesh {
        self.mesh.subset(faces.into_iter().map(|face| self.mesh.triangles[face as usize]))
    }

    fn allowed(&self) -> impl Iterator<Item = u32> {
        (0..self.mesh.triangles.len() as u32)
            .filter(|&face| self.material(face) != Material::Excluded)
    }

    fn candidate(&self, mut sheet: Sheet) -> Option<Candidate> {
        sheet.triangles.retain(|&face| self.material(face) != Material::Excluded);
        let mesh = self.subset(sheet.triangles.iter().copied());
        let area_of = |material: Material| {
            self.subset(
                sheet.triangles.iter().copied().filter(|&face| self.material(face) == material),
            )
            .area()
        };
        let named = [Material::Sail, Material::Soft, Material::Hard]
            .into_iter()
            .find(|&it| area_of(it) > 0.5 * mesh.area());
        let chart = Chart::of(&mesh)?;
        // Spars that are joined in one plane are wide together, but each is narrow.
        sheet.width = sheet.width.min(2.0 * chart.breadth());
        Some(Candidate { chart, material: named.unwrap_or_default(), sheet, mesh })
    }

    /// Slow and pure.
    pub fn run(&self) -> Tailoring {
        let size = self.mesh.bounds().size();
        let mut sheets = find_sheets(self.mesh, &Collider::new(self.mesh));
        let area = |sheet: &Sheet| {
            sheet
                .triangles
                .iter()
                .map(|&face| {
                    area_vector(self.mesh.corners(self.mesh.triangles[face as usize])).length()
                })
                .sum::<f32>()
        };
        sheets
            .retain(|sheet| sheet.width > 0.006 * size && sheet.thickness < THICKEST * sheet.width);
        sheets.sort_by_cached_key(|sheet| std::cmp::Reverse(area(sheet).to_bits()));
        let candidates =
            sheets.into_iter().take(3 * MOST_CLOTHS).filter_map(|sheet| self.candidate(sheet));
        // A rod or a box covers its outline more than twice over.
        let is_flat = |it: &Candidate| {
            it.mesh.area() < if it.sheet.thickness > 0.0 { 4.0 } else { 2.6 } * it.chart.area()
        };
        let mut candidates: Vec<Candidate> = candidates
            .filter(|it| {
                is_flat(it) && !it.chart.is_tube() && it.sheet.thickness < THICKEST * it.sheet.width
            })
            .collect();

        // What is turned down is rigid, and may hold or hem in what is left.
        for _ in 0..6 {
            let (tailoring, verdicts) = self.tailor(&candidates);
            let Some(&worst) = verdicts.iter().max().filter(|&&worst| worst > Verdict::Cloth)
            else {
                match candidates.is_empty() {
                    true => break,
                    false => return tailoring,
                }
            };
            let mut verdicts = verdicts.into_iter();
            candidates.retain(|_| verdicts.next() != Some(worst));
        }
        candidates.truncate(MOST_CLOTHS);
        if candidates.is_empty() {
            let whole = Sheet { triangles: self.allowed().collect(), thickness: 0.0, width: size };
            let is_one_skin =
                || whole.triangles.len() == self.mesh.triangles.len() && self.is_draped();
            candidates
                .extend((self.insists || is_one_skin()).then(|| self.candidate(whole)).flatten());
        }
        self.tailor(&candidates).0
    }

    /// Whether all of the model is one open skin with folds, as cloth that was thrown over something is.
    fn is_draped(&self) -> bool {
        let edges = Edges::new(self.mesh);
        let rim: f32 = edges
            .open()
            .map(|[a, b]| self.mesh.positions[a as usize].distance(self.mesh.positions[b as usize]))
            .sum();
        rim * rim > 12.0 * self.mesh.area() && self.mesh.shells().len() == 1
    }

    /// For each triangle, the candidate that it moves with. Hems, emblems and tassels go with their cloth.
    fn owners(&self, candidates: &[Candidate]) -> Vec<Option<usize>> {
        let mut owners = vec![None; self.mesh.triangles.len()];
        for (index, candidate) in candidates.iter().enumerate() {
            candidate.sheet.triangles.iter().for_each(|&face| owners[face as usize] = Some(index));
        }
        let (mut groups, mut shells) =
            (Groups::shells(self.mesh), std::collections::BTreeMap::<usize, Vec<u32>>::new());
        self.allowed().for_each(|face| {
            shells.entry(groups.root(self.mesh.triangles[face as usize][0])).or_default().push(face)
        });
        let corners = |face: u32| self.mesh.corners(self.mesh.triangles[face as usize]);
        let shells = Vec::from_iter(
            shells
                .into_values()
                .map(|faces| (Bounds::of(faces.iter().flat_map(|&face| corners(face))), faces)),
        );
        for (index, Candidate { sheet, mesh, chart, .. }) in candidates.iter().enumerate() {
            let (rays, size) = (Collider::new(mesh), chart.size.element_product().sqrt());
            let is_within = |point: Vec3, gap: f32| rays.nearest(point, gap).is_some();
            for (bounds, faces) in
                shells.iter().filter(|it| it.0.touches(&rays.bounds().grown(0.05 * size)))
            {
                let points = || faces.iter().flat_map(|&face| corners(face));
                if faces.iter().any(|&face| owners[face as usize] == Some(index)) {
                    // A bevel reaches farther, but unlike a spar it is no thicker than the cloth.
                    let is_level = |at: Vec3| {
                        chart.surface(chart.flat(at).truncate(), 0.0).distance(at)
                            < 0.7 * sheet.thickness
                    };
                    let is_edge = |at: Vec3| {
                        is_within(at, sheet.thickness + 1e-4 * size)
                            || (is_within(at, 4.0 * sheet.thickness) && is_level(at))
                    };
                    let is_hem = |&&face: &&u32| corners(face).into_iter().all(is_edge);
                    let hems = Vec::from_iter(
                        faces
                            .iter()
                            .filter(|&&face| owners[face as usize].is_none())
                            .filter(is_hem),
                    );
                    hems.into_iter().for_each(|&face| owners[face as usize] = Some(index));
                    continue;
                }
                let is_free =
                    faces.iter().all(|&face| owners[face as usize].is_none_or(|own| own > index));
                let is_layer = faces.iter().all(|&face| owners[face as usize].is_some())
                    && points().all(|at| is_within(at, 0.03 * size + sheet.thickness));
                // Rings and nails are small too, but are at the top or a side.
                let at = chart.flat(bounds.center()).truncate() / chart.size;
                let is_sewn_on = bounds.size() < 0.5 * size
                    && at.y < 0.8
                    && (0.12..0.88).contains(&at.x)
                    && points().all(|at| is_within(at, 0.15 * size))
                    && points().any(|at| is_within(at, 0.02 * size + sheet.thickness));
                if is_free && (is_layer || is_sewn_on) {
                    faces.iter().for_each(|&face| owners[face as usize] = Some(index));
                }
            }
        }
        owners
    }

    /// Also says of each candidate whether it is cloth.
    fn tailor(&self, candidates: &[Candidate]) -> (Tailoring, Vec<Verdict>) {
        let (owners, bounds) = (self.owners(candidates), self.mesh.bounds());
        let faces = |moves: bool| {
            (0..owners.len() as u32)
                .filter(|&face| owners[face as usize].is_some() == moves)
                .collect::<Vec<_>>()
        };
        let rigid = Collider::new(&self.subset(faces(false)));
        let mut is_rigid = vec![false; self.mesh.positions.len()];
        faces(false)
            .into_iter()
            .flat_map(|face| self.mesh.triangles[face as usize])
            .for_each(|vertex| is_rigid[vertex as usize] = true);
        let is_alone = rigid.mesh.triangles.is_empty() && candidates.len() == 1;

        let (mut fabrics, mut verdicts) = (Vec::new(), Vec::new());
        for (index, candidate) in candidates.iter().enumerate() {
            let Candidate { sheet, mesh, chart, material } = candidate;
            let vertices =
                sheet.triangles.iter().flat_map(|&face| self.mesh.triangles[face as usize]);
            let fused = vertices
                .filter(|&vertex| is_rigid[vertex as usize])
                .map(|vertex| self.mesh.positions[vertex as usize]);
            let setting = Setting::new(chart, &rigid, sheet.thickness, fused.collect());
            let found = setting.found(bounds.min.y, self.is_worn);
            let is_own = owners[sheet.triangles[0] as usize] == Some(index);
            verdicts.push(match is_own && index < MOST_CLOTHS {
                true if is_alone && !candidate.is_dome() => Verdict::Cloth,
                true => candidate.verdict(&setting, found.as_ref(), bounds),
                false => Verdict::Misshapen,
            });

            let pins = self.pins_of(index, candidates);
            let mut hold = match found {
                _ if !pins.is_empty() => setting.given(&pins),
                Some(hold) => hold,
                None if candidates.len() > 1 || self.is_worn => {
                    setting.given(&[Pin::Edge(Edge::Top)])
                }
                None => setting.given(&[Pin::Edge(
                    Cloth::find(mesh, &rigid.mesh, ClothHints::default()).0.edge,
                )]),
            };
            let clews = setting.clews(&hold, *material == Material::Sail);
            if pins.is_empty() && !clews.is_empty() && !is_alone && !self.is_worn {
                hold = Hold { points: [hold.points, clews].concat(), ..Hold::default() };
            }
            let seam = chart.samples.iter().map(|it| it.0).filter(|&at| {
                !setting.fused.is_empty() && rigid.nearest(at, 1e-5 * bounds.size()).is_some()
            });
            fabrics.push(Fabric {
                chart: chart.clone(),
                mesh: mesh.clone(),
                thickness: sheet.thickness,
                hold,
                seam: seam.collect(),
            });
        }
        let (moving, fabric_of) =
            (Collider::new(&self.subset(faces(true))), owners.iter().flatten().copied().collect());
        (Tailoring { fabrics, rigid, moving, fabric_of, tolerance: 1e-4 * bounds.size() }, verdicts)
    }

    /// A point pins the cloth that it is nearest to. An edge or a corner pins each.
    fn pins_of(&self, index: usize, candidates: &[Candidate]) -> Vec<Pin> {
        let own = self.pins.iter().filter_map(|&pin| {
            let Pin::Point(point) = pin else {
                return Some(pin);
            };
            let samples = candidates
                .iter()
                .enumerate()
                .flat_map(|(index, it)| it.chart.samples.iter().map(move |at| (index, at.0)));
            let nearest = samples.min_by(|a, b| {
                a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point))
            })?;
            (nearest.0 == index).then_some(Pin::Point(nearest.1))
        });
        own.collect()
    }
}

impl Candidate {
    /// Tells it from a plank, a shield, a deck or a hull, which are thin too.
    fn verdict(&self, setting: &Setting, hold: Option<&Hold>, model: Bounds) -> Verdict {
        let (own, stoutness) = (self.mesh.bounds(), self.sheet.thickness / self.sheet.width);
        if matches!(self.material, Material::Soft | Material::Sail) {
            return if stoutness < 0.13 { Verdict::Cloth } else { Verdict::Misshapen };
        }
        let is_curved = self.chart.depth() > 0.04 * self.sheet.width + 0.5 * self.sheet.thickness;
        let is_flag =
            hold.is_some_and(|hold| hold.pole.is_some()) && own.size() > 0.15 * model.size();
        let most = match (is_flag, is_curved, setting.is_upright()) {
            _ if self.material == Material::Hard => 0.0,
            (true, ..) => 0.13,
            (_, true, _) => 0.06,
            (_, _, true) => 0.045,
            _ => 0.022,
        };
        let (middle, is_at_base) =
            (middle_of(&self.chart), own.min.y < model.min.y + 0.03 * model.extent().y);
        let rim = Bounds::of(self.chart.outline().into_iter().map(|it| it.0));
        let is_hull = is_at_base
            && (!setting.is_upright() && rim.min.y >= middle.y - 0.02 * own.size()
                || stoutness > 0.02);
        let hangs = match hold {
            Some(hold) => hold.points.iter().any(|point| point.y > middle.y - 0.02 * own.size()),
            None => setting.is_upright() && own.size() > 0.1 * model.size(),
        };
        let is_blade =
            self.chart.size.max_element() > 5.0 * self.chart.size.min_element() && stoutness > 0.03;
        // A small patch that is hemmed in is an eye or a buckle.
        let is_patch = own.size() < 0.07 * model.size()
            && hold.is_some_and(|hold| 2 * hold.points.len() > self.chart.outline().len());
        let is_knob = self.is_dome() && (stoutness > 0.02 || own.size() < 0.6 * model.size());
        match stoutness < most && !is_hull && !is_blade && !is_knob {
            true if hangs && !is_patch && !setting.is_stuck_down() => Verdict::Cloth,
            true => Verdict::Misplaced,
            false => Verdict::Misshapen,
        }
    }

    /// Whether it curves strongly both ways, as an eye or a lid does.
    fn is_dome(&self) -> bool {
        let faces = self.mesh.faces().map(|face| area_vector(face).normalize_and_length());
        principal_axes(faces.flat_map(|(normal, area)| [(normal, area), (-normal, area)])).1.z
            > 0.13
    }
}

impl Fabric {
    /// Whether a formula that turns it about a straight edge can stand in for it.
    pub fn is_flag(&self) -> bool {
        self.hold.edge.is_some() && (!self.chart.is_rolled() || self.is_crumpled())
    }

    /// Whether it lies in heaps, or is no sheet at all, so that no grid can follow it.
    pub fn is_crumpled(&self) -> bool {
        self.chart.roughness() > 1.5 * self.thickness + 0.045 * self.size()
    }

    /// As that formula takes it. `rigid` is the rest of its model.
    pub fn as_flag(&self, rigid: &Collider, hints: ClothHints) -> Cloth {
        // Only a banner that is modelled alone has its pivot at its wall.
        let is_framed = rigid.mesh.area() > 0.2 * self.mesh.area();
        let wall = hints.wall.or(is_framed.then_some(false));
        Cloth::find(&self.mesh, &TriMesh::default(), ClothHints { wall, ..hints }).0
    }

    /// The square root of its area.
    pub fn size(&self) -> f32 {
        self.chart.area().sqrt()
    }

    /// Across it and up it.
    pub fn sides(&self) -> glam::Vec2 {
        self.chart.size
    }
}

fn middle_of(chart: &Chart) -> Vec3 {
    chart.samples.iter().map(|it| it.0).sum::<Vec3>() / chart.samples.len() as f32
}
