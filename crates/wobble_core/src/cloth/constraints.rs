//! What holds a cloth's nodes together and out of solids, and how each kind is met, four at a time.

use glam::Vec4;

use super::bands::Place;
use crate::lanes::Vec3x4;

/// How far a link past a node may shorten. Sharper folds would lose area when they are smoothed.
const SHARPEST_BEND: f32 = 0.065;

/// Planes that a bunch's nodes stay in front of, while they move from one offset to the other. A
/// lane that has none is all zeros.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub normal: Vec3x4,
    pub offsets: [Vec4; 2],
    pub speed: Vec4,
    pub bunch: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Particle {
    pub velocity: Vec3x4,
    pub normal: Vec3x4,
    /// The air's velocity here, and the acceleration from all but its drag.
    pub air: Vec3x4,
    pub pull: Vec3x4,
    /// Where its pin is at the start of this step, and at the end.
    pub pin: [Vec3x4; 2],
    pub rest: Vec3x4,
    /// The shares of its speed through the air that it loses in a step, across the cloth and along it.
    pub drag: [Vec4; 2],
    /// Along the cloth, to its pin.
    pub leash: Vec4,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: u16,
    pub to: Place,
    pub length_squared: Vec4,
    /// The share of a correction that each end takes.
    pub shares: [Vec4; 2],
}

/// A link past a node.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub link: Link,
    pub middle: Place,
    /// The square of how far that node stands off the link at rest.
    pub rise_squared: Vec4,
    /// 1 if that node is free.
    pub share: Vec4,
}

/// A solid stops cloth and pushes it aside, but does not fling it, as cloth gives way in folds that the grid lacks.
pub(super) fn collide(
    nodes: &mut [Vec3x4],
    particles: &mut [Particle],
    contacts: &[Contact],
    share: f32,
    cell: f32,
) {
    for &Contact { normal, offsets: [from, to], speed, bunch } in contacts {
        let (at, velocity) = (&mut nodes[bunch], &mut particles[bunch].velocity);
        let depth = from + (to - from) * share - normal.dot(*at);
        let stop = (speed.min(0.25 * speed) - velocity.dot(normal)).max(Vec4::ZERO);
        *at += normal * depth.clamp(Vec4::ZERO, Vec4::splat(0.5 * cell));
        *velocity += normal * Vec4::select(depth.cmpgt(Vec4::ZERO), stop, Vec4::ZERO);
    }
}

/// Draws each node toward the line between its neighbours (Kelager, Niebe and Erleben, 2010), and opens sharp folds.
#[inline]
pub(super) fn straighten<'a>(
    nodes: &mut [Vec3x4],
    bends: impl Iterator<Item = &'a Bend>,
    stiffness: f32,
    rate: f32,
) {
    for Bend { link, middle, rise_squared, share } in bends {
        let from = nodes[usize::from(link.from)];
        let offset = link.to.get(nodes) - from;
        let rise = middle.get(nodes) - from - offset * 0.5;
        let back = rise * (stiffness * strain(rise, *rise_squared));
        let folded = (strain(offset, link.length_squared) + SHARPEST_BEND).min(Vec4::ZERO);
        let opening = offset * (0.6 * rate * folded);
        nodes[usize::from(link.from)] = from + (back + opening) * link.shares[0];
        middle.push(nodes, back * -*share);
        link.to.push(nodes, (back - opening) * link.shares[1]);
    }
}

/// Jakobsen's first-order stand-in for `1 − length / offset.length()`, which needs no square root.
#[inline]
fn strain(offset: Vec3x4, length_squared: Vec4) -> Vec4 {
    let squared = offset.dot(offset);
    (squared - length_squared) / (squared + length_squared)
}

/// `response` turns a link's strain into the share of its length to take up.
#[inline]
pub(super) fn relax<'a>(
    nodes: &mut [Vec3x4],
    links: impl IntoIterator<Item = &'a Link>,
    response: impl Fn(Vec4) -> Vec4,
) {
    for link in links {
        let from = nodes[usize::from(link.from)];
        let offset = link.to.get(nodes) - from;
        let correction = response(strain(offset, link.length_squared));
        nodes[usize::from(link.from)] = from + offset * (correction * link.shares[0]);
        link.to.push(nodes, offset * (correction * -link.shares[1]));
    }
}
