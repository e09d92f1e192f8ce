//! Chooses the space in a model that is meant to hold liquid.

use glam::Vec3;

use super::links::{SAME_SURFACE, VoxelLinks};
use super::pools::{End, Pools};
use crate::geometry::Bounds;

/// A basin or an inner chamber is the cavity if it has this share of the volume that the model
/// shuts in. Less is a dent, such as a barrel's sunken lid.
const WORTH_FILLING: f32 = 0.2;
/// A basin that opens to a side or downward must be larger, to be believed.
const WORTH_TURNING: f32 = 0.6;
/// A hollow in the top of a solid stands for its mouth if it is this deep for its width.
const DEEP_RECESS: f32 = 0.3;
/// The least share of the lattice that counts as holding anything.
const SMALLEST: f32 = 0.001;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The inside of one closed skin.
    Skin,
    /// A closed chamber behind a wall of its own.
    Chamber,
    /// Open, and holding water when this direction is up.
    Basin(Vec3),
    /// One skin whose mouth is only a recess, as a jug's often is.
    Recessed,
}

pub(super) struct Hollow {
    pub kind: Kind,
    pub nodes: Vec<usize>,
    /// Where it is open, if it is upright.
    pub ends: Vec<End>,
    /// Whether its top is several pools, which may reach to different heights.
    pub is_branched: bool,
}

impl Hollow {
    fn new(kind: Kind, nodes: Vec<usize>) -> Self {
        Self { kind, nodes, ends: Vec::new(), is_branched: false }
    }

    fn upright(links: &VoxelLinks, spill: &[Option<(u8, u8)>], mut nodes: Vec<usize>) -> Self {
        let pools = Pools::new(links, |node| spill[node].is_some());
        let tops = pools.tops(&nodes);
        let is_branched = tops.len() > 1;
        let ends = match is_branched {
            true => pools.follow(&mut nodes, tops, 1.0),
            false => vec![End { nodes: tops.concat(), side: 1.0 }],
        };
        Self { kind: Kind::Basin(Vec3::Y), nodes, ends, is_branched }
    }
}

/// With `solid`, the model is the liquid itself, so only its inside counts.
pub(super) fn find(links: &VoxelLinks, solid: bool) -> Option<Hollow> {
    let spill = links.spill_layers(Vec3::Y);
    let shut_in = |node: usize| spill[node].is_none() && !links.sealed[node];
    let skin = largest(links.groups(true, shut_in));
    let smallest = links.lattice.len() as f32 * SMALLEST;
    let enough =
        |nodes: &[usize], share: f32| nodes.len() as f32 >= smallest.max(skin.len() as f32 * share);

    if !solid {
        let (basin, chamber) = (basin(links, &spill), chamber(links, &spill, shut_in));
        if basin.len() >= chamber.len() && enough(&basin, WORTH_FILLING) {
            return Some(Hollow::upright(links, &spill, basin));
        }
        if enough(&chamber, WORTH_FILLING) {
            return Some(Hollow::new(Kind::Chamber, chamber));
        }
        if is_mouth(links, &basin, &skin) {
            let Hollow { nodes, ends, .. } = Hollow::upright(links, &spill, basin);
            return Some(Hollow { ends, ..Hollow::new(Kind::Recessed, [nodes, skin].concat()) });
        }
        // A model that fills much of its box has no room for a basin of that size.
        if skin.len() * 3 < links.lattice.len() {
            for up in [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y] {
                let nodes = self::basin(links, &links.spill_layers(up));
                if enough(&nodes, WORTH_TURNING) && nodes.len() * 12 > links.lattice.len() {
                    return Some(Hollow::new(Kind::Basin(up), nodes));
                }
            }
            let funnel = Pools::new(links, |node| spill[node].is_some()).funnel();
            if let Some((nodes, ends)) = funnel.filter(|(nodes, _)| enough(nodes, 1.0)) {
                return Some(Hollow { ends, ..Hollow::new(Kind::Basin(Vec3::Y), nodes) });
            }
        }
    }
    enough(&skin, 0.0).then_some(Hollow::new(Kind::Skin, skin))
}

/// Whether a basin is a deep recess in the top of a solid.
fn is_mouth(links: &VoxelLinks, basin: &[usize], solid: &[usize]) -> bool {
    let [recess, whole] =
        [basin, solid].map(|nodes| Bounds::of(nodes.iter().map(|&node| links.lattice.point(node))));
    let (depth, cell) = (recess.extent().y + links.lattice.cell, links.lattice.cell);
    let width = (basin.len() as f32 * cell.powi(3) / depth).sqrt();
    basin.len() > 20
        && solid.len() > basin.len()
        && depth > DEEP_RECESS * width
        && width > 0.12 * whole.extent().x.min(whole.extent().z)
        && recess.max.y > whole.max.y - 0.2 * whole.extent().y
}

fn largest(groups: Vec<Vec<usize>>) -> Vec<usize> {
    groups.into_iter().max_by_key(Vec::len).unwrap_or_default()
}

fn basin(links: &VoxelLinks, spill: &[Option<(u8, u8)>]) -> Vec<usize> {
    largest(links.groups(false, |node| spill[node].is_some_and(|(layer, level)| level > layer)))
}

/// The largest shut-in space that has more than a single surface between it and the outside.
fn chamber(
    links: &VoxelLinks,
    spill: &[Option<(u8, u8)>],
    shut_in: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let rooms = links.groups(false, shut_in);
    let mut room_of = vec![None; spill.len()];
    for (room, nodes) in (0u32..).zip(&rooms) {
        nodes.iter().for_each(|&node| room_of[node] = Some(room));
    }
    let mut walls = vec![(0, 0); rooms.len()];
    for (link, next) in links.cut_links() {
        let single = link[link.len() - 1].along - link[0].along < SAME_SURFACE;
        for (here, there) in [(link[0].node, next), (next, link[0].node)] {
            if let Some(room) = room_of[here] {
                let (all, exposed) = &mut walls[room as usize];
                *all += 1;
                *exposed += usize::from(single && spill[there].is_some());
            }
        }
    }
    let sheltered = |room: u32| walls[room as usize].1 * 20 < walls[room as usize].0;
    // A wall is thinner than what it holds. Where a solid hoop cuts across a body, the rest of that body is not.
    let bulk = |room: u32| rooms[room as usize].len() as f32 / walls[room as usize].0 as f32;
    let mut against_body = vec![0; rooms.len()];
    for (link, next) in links.cut_links() {
        if let (Some(a), Some(b)) = (room_of[link[0].node], room_of[next]) {
            for (room, other) in [(a, b), (b, a)] {
                against_body[room as usize] +=
                    usize::from(!sheltered(other) && bulk(other) > 0.8 * bulk(room));
            }
        }
    }
    let is_chamber =
        |room: u32| sheltered(room) && against_body[room as usize] * 8 < walls[room as usize].0;
    largest(links.groups(true, |node| room_of[node].is_some_and(is_chamber)))
}
