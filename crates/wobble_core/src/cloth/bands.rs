//! A panel's grid, laid out for vector instructions. Its rows are cut into four bands, one for each lane, so
//! the neighbours of four nodes that are stepped together are together too.

use glam::{IVec2, Vec4};

use super::panel::Panel;
use crate::lanes::Vec3x4;

/// Stands in where a lane has no cloth. It is a corner of the border, which is worked out from the rest.
const NO_NODE: u16 = 0;

/// Where the neighbours of four nodes are.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Place {
    bunch: u16,
    /// 1 if each is in the next band, and −1 if in the one before.
    shift: i8,
}

impl Place {
    #[inline(always)]
    pub fn get(self, nodes: &[Vec3x4]) -> Vec3x4 {
        let own = nodes[usize::from(self.bunch)];
        match self.shift {
            0 => own,
            1 => own.next(),
            _ => own.previous(),
        }
    }

    /// Not for the band before.
    #[inline(always)]
    pub fn push(self, nodes: &mut [Vec3x4], by: Vec3x4) {
        nodes[usize::from(self.bunch)] += if self.shift == 0 { by } else { by.previous() };
    }
}

/// Four nodes, at the same place in each band.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bunch {
    pub nodes: [u16; 4],
    /// 1 for each that is cloth and is not held, and otherwise 0.
    pub free: Vec4,
    /// To their left and right, and under and over them, with 1 for each that is cloth.
    pub around: [(Place, Vec4); 4],
    /// The nearest of the panel's pins, by its place among them.
    pub pins: [u16; 4],
    /// From a mask: the share of its reach that each may move by.
    pub freedom: Vec4,
}

/// Four links, from the nodes of one bunch.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Span {
    pub from: u16,
    /// The node that a link passes, if it passes one.
    pub middle: Place,
    pub to: Place,
    /// The nodes at the ends of each link that there is.
    pub ends: [Option<[u16; 2]>; 4],
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bands {
    pub bunches: Vec<Bunch>,
    /// Along the threads, across each cell, and past a node. Neighbours in each list share no node.
    pub spans: [Vec<Span>; 3],
}

impl Bands {
    /// `freedom` is a node's, from a mask. `step` is the size of a cell.
    pub fn new(
        panel: &Panel,
        is_cloth: &[bool],
        step: glam::Vec2,
        freedom: impl Fn(usize) -> f32,
    ) -> Self {
        // With fewer rows, a link past a node would come back to its own bunch.
        let size = IVec2::new(panel.cells.x + 1, (panel.cells.y / 4 + 1).max(3));
        let homes = || (0..size.element_product()).map(|at| IVec2::new(at % size.x, at / size.x));
        let place = |at: IVec2| Place {
            bunch: (at.y.rem_euclid(size.y) * size.x + at.x.clamp(0, size.x - 1)) as u16,
            shift: at.y.div_euclid(size.y) as i8,
        };
        let cloth_at = |at: IVec2| {
            let nodes = [0, 1, 2, 3].map(|band| panel.index(at + IVec2::Y * band * size.y));
            nodes.map(|node| is_cloth[node].then_some(node))
        };
        let ones = |lanes: [bool; 4]| Vec4::from(lanes.map(f32::from));

        let bunch = |home: IVec2| {
            let nodes = cloth_at(home);
            let nearest_pin = |node: usize| {
                let gap = |pin: usize| (panel.place(pin) - panel.place(node)).as_vec2() * step;
                panel.pins().zip(0..).min_by_key(|(pin, _)| gap(*pin).length().to_bits())
            };
            Bunch {
                nodes: nodes.map(|node| node.map_or(NO_NODE, |node| node as u16)),
                free: ones(nodes.map(|node| node.is_some_and(|node| !panel.is_held[node]))),
                around: [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|way| {
                    (place(home + way), ones(cloth_at(home + way).map(|it| it.is_some())))
                }),
                pins: nodes.map(|node| node.and_then(nearest_pin).map_or(0, |(_, index)| index)),
                freedom: nodes.map(|node| node.map_or(1.0, &freedom)).into(),
            }
        };
        let span = |home: IVec2, step: IVec2| {
            let [from, middle, to] = [home, home + step / 2, home + step].map(cloth_at);
            let ends = [0, 1, 2, 3].map(|lane| {
                let ends = middle[lane].and(Some([from[lane]?, to[lane]?]))?;
                ends.iter().any(|&end| !panel.is_held[end]).then(|| ends.map(|end| end as u16))
            });
            let [from, middle, to] = [home, home + step / 2, home + step].map(place);
            ends.iter().any(Option::is_some).then_some(Span { from: from.bunch, middle, to, ends })
        };
        let family = |steps: [IVec2; 2]| {
            let spans = steps.into_iter().flat_map(|step| {
                let (axis, mut homes) = (usize::from(step.y != 0), Vec::from_iter(homes()));
                homes.sort_by_key(|home| home[axis] % (step[axis] + 1));
                homes.into_iter().filter_map(move |home| span(home, step))
            });
            spans.collect()
        };
        let steps =
            [[IVec2::X, IVec2::Y], [IVec2::ONE, IVec2::new(-1, 1)], [IVec2::X * 2, IVec2::Y * 2]];
        // Cloth that nothing holds stays where it is.
        match panel.pins().next() {
            Some(_) => Self { bunches: homes().map(bunch).collect(), spans: steps.map(family) },
            None => Self::default(),
        }
    }
}

impl Bunch {
    /// The cloth's normal at each node, where they are `here`.
    #[inline]
    pub fn normals(&self, here: Vec3x4, nodes: &[Vec3x4]) -> Vec3x4 {
        let toward = |side: usize| (self.around[side].0.get(nodes) - here) * self.around[side].1;
        (toward(1) - toward(0)).cross(toward(3) - toward(2)).normalize_or_zero()
    }
}
