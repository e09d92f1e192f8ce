//! The coarse grid that stands for one cloth. Copies of a model share it.

use glam::{IVec2, Vec2, Vec3};

use super::bands::Bands;
use super::chart::Chart;
use super::find::Fabric;
use super::hoist::Edge;
use crate::geometry::Bounds;
use crate::mesh::principal_axes;

/// Cloth that was modelled taut between its holds is made this much larger, so that it can belly.
const SLACK: f32 = 1.014;

/// Nodes lie in rows, with a border all round that only carries the surface on, for smooth interpolation.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Panel {
    /// Across and up, without the border.
    pub cells: IVec2,
    /// Each node's place in the model.
    pub rest: Vec<Vec3>,
    /// The edge that it flies or hangs from, if it has only that hold.
    pub edge: Option<Edge>,
    /// A point on the axis of the pole that it can slide round.
    pub pole: Option<Vec3>,
    /// Whether it is held on opposite sides.
    pub is_taut: bool,
    pub(super) has_inner_pins: bool,
    pub(super) slack: f32,
    pub(super) pins: Vec<u16>,
    pub(super) bands: Bands,
    /// Each node that is off the cloth, with the two before it in a line, in the order to work them out.
    pub(super) beyond: Vec<[u16; 3]>,
    pub(super) is_held: Vec<bool>,
}

impl Fabric {
    /// Where a point of the model lies on this cloth's grid, in cells.
    pub fn place_on(&self, panel: &Panel, point: Vec3) -> Vec2 {
        place(&self.chart, panel.cells, point)
    }
}

fn place(chart: &Chart, cells: IVec2, point: Vec3) -> Vec2 {
    (chart.flat(point).truncate() / chart.size).clamp(Vec2::ZERO, Vec2::ONE) * cells.as_vec2()
}

/// The nodes of the cell that a place is in, or only those of a line that it is within `snap` of.
fn nodes_at(at: Vec2, snap: f32) -> impl Iterator<Item = IVec2> {
    let (low, high) = ((at + snap).floor().as_ivec2(), (at - snap).ceil().as_ivec2());
    [low, low.with_x(high.x), low.with_y(high.y), high].into_iter()
}

impl Panel {
    /// With about so many `nodes`. `mask` has points of the cloth, each with how freely it moves, from 0 to 1.
    pub fn new(fabric: &Fabric, nodes: f32, mask: &[(Vec3, f32)]) -> Self {
        let chart = &fabric.chart;
        let filled = (chart.area() / chart.size.element_product()).max(0.5);
        let spacing = (chart.size.element_product() * filled / nodes).sqrt();
        let cells =
            (chart.size / spacing - 0.5).as_ivec2().clamp(IVec2::splat(2), IVec2::splat(20));
        let (step, count) = (chart.size / cells.as_vec2(), (cells + 3).element_product() as usize);
        let (rest, pins, bands, beyond) = Default::default();
        let (edge, pole, is_held) = (fabric.hold.edge, fabric.hold.pole, vec![false; count]);
        let mut panel = Self {
            cells,
            rest,
            edge,
            pole,
            is_taut: false,
            has_inner_pins: false,
            slack: 1.0,
            pins,
            bands,
            beyond,
            is_held,
        };

        let mut is_cloth = vec![false; count];
        let on_grid = |point: Vec3| place(chart, cells, point);
        chart
            .samples
            .iter()
            .flat_map(|it| nodes_at(on_grid(it.0), 0.05))
            .for_each(|at| is_cloth[panel.index(at)] = true);
        let ties = fabric.hold.points.iter().flat_map(|&point| nodes_at(on_grid(point), 0.42));
        for at in ties.chain(fabric.seam.iter().flat_map(|&point| nodes_at(on_grid(point), 0.15))) {
            let index = panel.index(at);
            (panel.is_held[index], is_cloth[index]) = (true, true);
        }
        panel.rest = (0..count)
            .map(|index| chart.surface(panel.place(index).as_vec2() * step, spacing))
            .collect();
        panel.pins = (0..count as u16).filter(|&node| panel.is_held[usize::from(node)]).collect();

        let mut freedoms = vec![Vec2::ZERO; count];
        mask.iter().for_each(|&(point, value)| {
            freedoms[panel.index(on_grid(point).round().as_ivec2())] += Vec2::new(value, 1.0)
        });
        let freedom = |node: usize| match freedoms[node] {
            Vec2 { y: 0.0, .. } => 1.0,
            sums => sums.x / sums.y,
        };
        panel.bands = Bands::new(&panel, &is_cloth, step, freedom);
        panel.carry_on(is_cloth);

        let places = Vec::from_iter(
            panel.pins().map(|pin| (panel.place(pin).as_vec2() / cells.as_vec2()).extend(0.0)),
        );
        let axes = principal_axes(places.iter().map(|&at| (at, 1.0))).0;
        let spread = Bounds::of(places.iter().map(|&at| axes.transpose() * at)).extent();
        panel.is_taut = edge.is_none() && spread.y > 0.35;
        let is_inner =
            |pin: usize| panel.place(pin).min(cells - panel.place(pin)).min_element() > 0;
        let has_inner_pins = panel.pins().any(is_inner);
        panel.has_inner_pins = has_inner_pins;
        let is_flat = chart.depth() < 0.06 * chart.size.min_element();
        let is_strung = edge.is_none() && mask.is_empty() && spread.x > 0.7;
        panel.slack = if (panel.is_taut || is_strung) && is_flat { SLACK } else { 1.0 };
        panel
    }

    /// Whether it is held by one upright edge, as a flag is.
    pub(super) fn flies(&self) -> bool {
        matches!(self.edge, Some(Edge::Left | Edge::Right))
    }

    /// Nodes in a row, with the border.
    pub fn stride(&self) -> usize {
        self.cells.x as usize + 3
    }

    pub(super) fn index(&self, at: IVec2) -> usize {
        let at = at.clamp(IVec2::NEG_ONE, self.cells + 1) + 1;
        at.y as usize * self.stride() + at.x as usize
    }

    pub(super) fn place(&self, index: usize) -> IVec2 {
        IVec2::new((index % self.stride()) as i32, (index / self.stride()) as i32) - 1
    }

    /// Interpolates between the nodes' values, at a place in cells.
    pub fn between<T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>>(
        &self,
        at: Vec2,
        value: impl Fn(usize) -> T,
    ) -> T {
        let (cell, share) = (self.index(at.floor().as_ivec2()), at - at.floor());
        let row = |first: usize| value(first) * (1.0 - share.x) + value(first + 1) * share.x;
        row(cell) * (1.0 - share.y) + row(cell + self.stride()) * share.y
    }

    /// Whether a place, in cells, is on a held stretch of the grid's edge.
    pub fn holds(&self, at: Vec2) -> bool {
        at.min(self.cells.as_vec2() - at).min_element() < 0.002
            && nodes_at(at, 0.002).all(|node| self.is_held[self.index(node)])
    }

    /// The nodes that are held.
    pub fn pins(&self) -> impl Iterator<Item = usize> {
        self.pins.iter().map(|&pin| pin.into())
    }

    /// Those of its cells that are cloth, at rest.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let is_cloth = |node: &usize| self.beyond.iter().all(|line| usize::from(line[0]) != *node);
        let stride = self.stride();
        let faces = (0..self.rest.len() - stride - 1).flat_map(move |at| {
            [[at, at + 1, at + stride + 1], [at, at + stride + 1, at + stride]]
        });
        faces
            .filter(move |face| face.iter().all(is_cloth))
            .map(|face| face.map(|node| self.rest[node]))
    }

    /// For each node, how far it is from the nearest hold.
    pub fn leashes(&self) -> Vec<f32> {
        let leash =
            |at: &Vec3| self.pins().map(|pin| self.rest[pin].distance(*at)).reduce(f32::min);
        self.rest.iter().map(|at| leash(at).unwrap_or(0.0)).collect()
    }

    fn carry_on(&mut self, mut is_known: Vec<bool>) {
        for may_copy in [false, false, false, true].into_iter().chain([true; 40]) {
            let found = (0..is_known.len()).filter(|&index| !is_known[index]).filter_map(|index| {
                let lines = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y]
                    .map(|way| [1, 2].map(|steps| self.index(self.place(index) + way * steps)));
                let whole = lines.into_iter().find(|line| is_known[line[0]] && is_known[line[1]]);
                let single = || {
                    lines
                        .into_iter()
                        .find(|line| may_copy && is_known[line[0]])
                        .map(|line| [line[0]; 2])
                };
                whole.or_else(single).map(|[near, far]| [index, near, far].map(|node| node as u16))
            });
            let found: Vec<[u16; 3]> = found.collect();
            found.iter().for_each(|line| is_known[usize::from(line[0])] = true);
            self.beyond.extend(found);
        }
    }
}
