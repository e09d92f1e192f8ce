//! Works out what holds a cloth, from what it touches.

use glam::{Vec2, Vec3};

use super::chart::Chart;
use super::hoist::Edge;
use crate::geometry::Bounds;
use crate::mesh::{area_vector, principal_axes};
use crate::rays::Collider;

/// As shares of a cloth's size: the gap at which things touch, and the widest that a tie may cross.
const TOUCH: f32 = 0.025;
const TIE: f32 = 0.13;
/// What is thicker than this share of a cloth's size is a body or a wall, and no spar.
const SPAR: f32 = 0.16;

/// A place where a user says that cloth is held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pin {
    /// All along it.
    Edge(Edge),
    /// Each number is −1 or 1, for left or right and for bottom or top.
    Corner(Vec2),
    /// The point of a cloth that is nearest to this one.
    Point(Vec3),
}

/// How a cloth is held.
#[derive(Clone, Debug, Default)]
pub struct Hold {
    /// In the model.
    pub points: Vec<Vec3>,
    /// If they are all of one edge, and nothing else.
    pub edge: Option<Edge>,
    /// A point on the axis of the upright pole that this edge can slide round.
    pub pole: Option<Vec3>,
}

impl Edge {
    const ALL: [Self; 4] = [Self::Top, Self::Left, Self::Right, Self::Bottom];

    /// On a chart.
    pub(super) fn outward(self) -> Vec2 {
        match self {
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
            Self::Top => Vec2::Y,
            Self::Bottom => Vec2::NEG_Y,
        }
    }
}

/// A cloth among the rest of its model.
pub(super) struct Setting<'a> {
    pub chart: &'a Chart,
    pub rigid: &'a Collider,
    pub thickness: f32,
    /// Its vertices that are the rigid parts' too.
    pub fused: Vec<Vec3>,
    /// Each point in the model and on the chart, with the gap to what is rigid, if a tie could cross it.
    outline: Vec<(Vec3, Vec2, f32)>,
}

impl<'a> Setting<'a> {
    pub fn new(chart: &'a Chart, rigid: &'a Collider, thickness: f32, fused: Vec<Vec3>) -> Self {
        let mut setting = Self { chart, rigid, thickness, fused, outline: Vec::new() };
        let outline = chart.outline().into_iter();
        setting.outline =
            outline.map(|(point, at)| (point, at.truncate(), setting.gap(point))).collect();
        setting
    }

    fn size(&self) -> f32 {
        self.chart.size.element_product().sqrt()
    }

    fn gap(&self, point: Vec3) -> f32 {
        let nearest = self.rigid.nearest(point, TIE * self.size() + self.thickness);
        nearest.map_or(f32::MAX, |(_, at)| at.distance(point))
    }

    fn touch(&self) -> f32 {
        TOUCH * self.size() + 0.5 * self.thickness
    }

    /// The middle of the rigid thing that is nearest to a point, if that is a spar.
    fn spar_near(&self, point: Vec3) -> Option<Vec3> {
        self.middle_near(point, SPAR)
    }

    /// The same for anything that is thinner than this share of the cloth's size.
    fn middle_near(&self, point: Vec3, share: f32) -> Option<Vec3> {
        let (face, at) = self.rigid.nearest(point, 2.0 * TIE * self.size())?;
        let normal = area_vector(self.rigid.face(face)).normalize_or_zero();
        let is_back = |other: usize| area_vector(self.rigid.face(other)).dot(normal) < 0.0;
        let through = -normal * (share * self.size());
        self.rigid
            .first_face([at, at + through], is_back)
            .map(|(_, share)| at + through * (0.5 * share))
    }

    /// How far a place is from an edge, as a share of the way to the opposite one.
    fn inset(&self, edge: Edge, at: Vec2) -> f32 {
        0.5 - (at / self.chart.size - 0.5).dot(edge.outward())
    }

    /// The stretch of the outline that faces the way of `edge`, and is near it.
    fn along(&self, edge: Edge) -> impl Iterator<Item = &(Vec3, Vec2, f32)> {
        let ahead = edge.outward() * self.chart.size * 0.04;
        let near = move |band: f32| {
            self.outline.iter().filter(move |(_, at, _)| {
                self.inset(edge, *at) < band && !self.chart.covers(*at + ahead)
            })
        };
        // An edge that is straight for most of its length ends where it turns, as at a pennant's slanting sides.
        let spread =
            Bounds::of(near(0.02).map(|(_, at, _)| (*at / self.chart.size).extend(0.0))).size();
        near(if spread > 0.6 { 0.02 } else { 0.15 })
    }

    fn corner(&self, toward: Vec2) -> Option<Vec3> {
        let reach = |at: Vec3| (at.truncate() / self.chart.size).dot(toward);
        self.chart.samples.iter().max_by(|a, b| reach(a.1).total_cmp(&reach(b.1))).map(|it| it.0)
    }

    pub fn given(&self, pins: &[Pin]) -> Hold {
        let mut hold = Hold::default();
        for pin in pins {
            match *pin {
                Pin::Edge(edge) => hold.points.extend(self.along(edge).map(|it| it.0)),
                Pin::Corner(toward) => hold.points.extend(self.corner(toward)),
                Pin::Point(point) => hold.points.push(point),
            }
        }
        if let [Pin::Edge(edge)] = *pins {
            let middle = Bounds::of(hold.points.iter().copied()).center();
            let is_hoist = edge.outward().x != 0.0 && self.fused.is_empty() && self.is_upright();
            let is_beside =
                |axis: &Vec3| self.inset(edge, self.chart.flat(*axis).truncate()) < 0.15;
            (hold.edge, hold.pole) = (
                Some(edge),
                is_hoist.then(|| self.middle_near(middle, 2.5 * SPAR)).flatten().filter(is_beside),
            );
        }
        hold
    }

    pub fn is_upright(&self) -> bool {
        self.chart.normal().y.abs() < 0.5
    }

    /// Whether it is a face or a decal of something rigid, with nothing that could flap.
    pub fn is_stuck_down(&self) -> bool {
        let is_stuck = |&&(point, _, gap): &&(Vec3, Vec2, f32)| {
            gap < self.touch() && self.spar_near(point).is_none()
        };
        let within = self.chart.samples.iter().step_by(self.chart.samples.len().div_ceil(100));
        let share = |count: usize, all: usize| count as f32 / all.max(1) as f32;
        let seamed =
            self.outline.iter().filter(|it| it.2 < 1e-4 * self.size() && !self.fused.is_empty());
        share(self.outline.iter().filter(is_stuck).count().max(seamed.count()), self.outline.len())
            > 0.85
            || share(
                within.clone().filter(|it| self.gap(it.0) < 0.5 * self.touch()).count(),
                within.count(),
            ) > 0.55
    }

    /// `None` if nothing is near it. `ground` is the height of the model's base.
    pub fn found(&self, ground: f32, is_worn: bool) -> Option<Hold> {
        // A cape or a wall hanging is held along its top, whatever else it brushes.
        let collar = Vec::from_iter(
            self.along(Edge::Top).filter(|(_, at, _)| (at.x / self.chart.size.x - 0.5).abs() < 0.3),
        );
        let is_on_body = |&&&(point, _, gap): &&&(Vec3, Vec2, f32)| {
            gap < f32::MAX && (is_worn || self.spar_near(point).is_none())
        };
        let hangs = self.is_upright()
            && self
                .fused
                .iter()
                .all(|&point| self.inset(Edge::Top, self.chart.flat(point).truncate()) < 0.2);
        let nearest = self.outline.iter().map(|it| it.2).fold(f32::MAX, f32::min);
        let lower = self.outline.iter().filter(|&&(point, at, gap)| {
            gap < self.touch() && self.inset(Edge::Top, at) > 0.3 && self.spar_near(point).is_some()
        });
        let is_stayed = !is_worn && 8 * lower.count() > self.outline.len();
        if hangs && !is_stayed && 2 * collar.iter().filter(is_on_body).count() > collar.len() {
            return Some(self.given(&[Pin::Edge(Edge::Top)]));
        }
        // Only cloth that slopes can be pegged out.
        let is_pitched = !is_worn && nearest < f32::MAX && self.chart.normal().y.abs() > 0.25;
        let is_held = |&&(point, _, gap): &&(Vec3, Vec2, f32)| {
            (gap < f32::MAX && gap < nearest + self.touch())
                || (is_pitched && point.y < ground + self.touch())
        };
        let held = Vec::from_iter(self.outline.iter().filter(is_held));
        let is_whole_edge = |&edge: &Edge| {
            let sideways = |at: Vec2| at.dot(edge.outward().perp());
            let side = Bounds::of(self.along(edge).map(|it| Vec3::X * sideways(it.1)));
            let places = || held.iter().map(|it| (sideways(it.1) - side.center().x) / side.size());
            // Cloth that is tied by its upper corners sags between them.
            let sags = edge == Edge::Top && places().all(|at| at.abs() > 0.38);
            let depth = 0.08 + 2.0 * self.touch() / self.chart.size.dot(edge.outward().abs());
            // A flag's upper corner may brush its pole's knob too.
            let within =
                |depth: f32| held.iter().filter(|it| self.inset(edge, it.1) < depth).count();
            within(depth.max(0.33)) == held.len()
                && 2 * within(depth) > held.len()
                && !sags
                && Bounds::of(places().map(Vec3::splat)).size() > 0.25
        };
        match Edge::ALL.into_iter().find(is_whole_edge) {
            _ if held.is_empty() => None,
            Some(edge) => Some(self.given(&[Pin::Edge(edge)])),
            None => {
                // A tent lies on its ridge pole.
                let lain = self
                    .chart
                    .samples
                    .iter()
                    .map(|it| it.0)
                    .filter(|&point| is_pitched && self.gap(point) < 0.4 * self.touch());
                Some(Hold {
                    points: held.iter().map(|it| it.0).chain(lain).collect(),
                    ..Hold::default()
                })
            }
        }
    }

    /// The free corners of a sail, whose ropes are seldom modelled. `is_named` is whether it is called a sail.
    pub fn clews(&self, hold: &Hold, is_named: bool) -> Vec<Vec3> {
        let (size, cloth) = (self.chart.size, Bounds::of(self.outline.iter().map(|it| it.0)));
        let corners = match hold.edge {
            Some(Edge::Top) => {
                let hull = self.rigid.mesh.faces().flatten().filter(|point| point.y < cloth.min.y);
                let length =
                    Bounds::of(hull.map(|point| Vec3::X * point.dot(self.chart.normal()))).size();
                let foot = cloth.center().with_y(cloth.min.y);
                let is_on_ship = length > 1.2 * size.x && self.spar_near(foot).is_some();
                if is_named || is_on_ship {
                    vec![Vec2::NEG_ONE, Vec2::new(1.0, -1.0)]
                } else {
                    Vec::new()
                }
            }
            // A jib is a triangle on a steep stay or a mast, with its third corner low.
            _ => {
                let ((axes, spread), luff) = (
                    principal_axes(hold.points.iter().map(|&point| (point, 1.0))),
                    Bounds::of(hold.points.iter().copied()),
                );
                let out = |point: &Vec3| (point - luff.center()).reject_from(axes.x_axis).length();
                let clew =
                    self.outline.iter().map(|it| it.0).max_by(|a, b| out(a).total_cmp(&out(b)));
                let is_jib = |clew: &Vec3| {
                    let (is_steep, length) = (
                        spread.y < 0.01 * spread.x && axes.x_axis.y.abs() > 0.5,
                        luff.extent().length(),
                    );
                    let is_triangle = self.chart.area() < 0.68 * length * out(clew);
                    is_steep
                        && is_triangle
                        && clew.y < cloth.min.y + 0.22 * cloth.extent().y
                        && length > 0.6 * out(clew)
                };
                return Vec::from_iter(clew.filter(is_jib));
            }
        };
        corners.into_iter().filter_map(|toward| self.corner(toward)).collect()
    }
}
