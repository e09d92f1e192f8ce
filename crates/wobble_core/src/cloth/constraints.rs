//! What holds a cloth's nodes together and out of solids, and how each kind is met.

use glam::{Vec2, Vec3A};

/// How far a link past a node may shorten. Sharper folds would lose area when they are smoothed.
const SHARPEST_BEND: f32 = 0.065;

/// A plane that a node stays in front of, while it moves from one offset to the other.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub normal: Vec3A,
    pub offsets: [f32; 2],
    pub speed: f32,
    pub node: u16,
    pub particle: u16,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Particle {
    pub velocity: Vec3A,
    pub normal: Vec3A,
    /// The air's velocity here, and the acceleration from all but its drag.
    pub air: Vec3A,
    pub pull: Vec3A,
    /// The shares of its speed through the air that it loses in a step, across the cloth and along it.
    pub drag: Vec2,
    /// Along the cloth, to its pin.
    pub leash: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub ends: [u16; 2],
    pub length_squared: f32,
    /// The share of a correction that each end takes.
    pub shares: [f32; 2],
}

/// A link past a node.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub link: Link,
    /// The square of how far that node stands off the link at rest.
    pub rise_squared: f32,
    /// 1 if that node is free.
    pub share: f32,
}

/// A solid stops cloth and pushes it aside, but does not fling it, as cloth gives way in folds that the grid lacks.
pub(super) fn collide(
    nodes: &mut [Vec3A],
    particles: &mut [Particle],
    contacts: &[Contact],
    share: f32,
    cell: f32,
) {
    for &Contact { normal, offsets: [from, to], speed, node, particle } in contacts {
        let (at, velocity) =
            (&mut nodes[usize::from(node)], &mut particles[usize::from(particle)].velocity);
        let depth = from + (to - from) * share - normal.dot(*at);
        if depth > 0.0 {
            *at += normal * depth.min(0.5 * cell);
            *velocity += normal * (speed.min(0.25 * speed) - velocity.dot(normal)).max(0.0);
        }
    }
}

/// Draws each node toward the line between its neighbours (Kelager, Niebe and Erleben, 2010), and opens sharp folds.
#[inline]
pub(super) fn straighten<'a>(
    nodes: &mut [Vec3A],
    bends: impl Iterator<Item = &'a Bend>,
    stiffness: f32,
    rate: f32,
) {
    for &Bend { link, rise_squared, share } in bends {
        let [from, to] = link.ends.map(usize::from);
        let (middle, offset) = ((from + to) / 2, nodes[to] - nodes[from]);
        let rise = nodes[middle] - nodes[from] - 0.5 * offset;
        let back = rise * (stiffness * strain(rise, rise_squared + 1e-9 * link.length_squared));
        let opening =
            offset * (0.6 * rate * (strain(offset, link.length_squared) + SHARPEST_BEND).min(0.0));
        nodes[middle] -= back * share;
        nodes[from] += (back + opening) * link.shares[0];
        nodes[to] += (back - opening) * link.shares[1];
    }
}

/// Jakobsen's first-order stand-in for `1 − length / offset.length()`, which needs no square root.
#[inline]
fn strain(offset: Vec3A, length_squared: f32) -> f32 {
    1.0 - 2.0 * length_squared / (offset.length_squared() + length_squared)
}

/// `response` turns a link's strain into the share of its length to take up.
#[inline]
pub(super) fn relax<'a>(
    nodes: &mut [Vec3A],
    links: impl IntoIterator<Item = &'a Link>,
    response: impl Fn(f32) -> f32,
) {
    for &Link { ends, length_squared, shares } in links {
        let [from, to] = ends.map(usize::from);
        let offset = nodes[to] - nodes[from];
        let correction = offset * response(strain(offset, length_squared));
        nodes[from] += correction * shares[0];
        nodes[to] -= correction * shares[1];
    }
}
