//! What a finger, obstacles and bones do to one jelly.

use std::f32::consts::TAU;

use glam::Affine3A;
use wobble_core::internal::motion::{Sighting, Tracker};
use wobble_core::internal::{Bounds, Plane, SpringStep, smoothstep};

use super::flesh::{Flesh, MOST_LOBES};
use super::jiggle::JellySettings;
use super::squeeze::{JellyContact, JellyLag, JellySqueeze, MOST_CONTACTS};
use crate::deform::{Body, Frame};
use crate::prelude::*;
use crate::surroundings::Surface;

/// As shares of a jelly's size: the usual depth of a press, the deepest, and the longest pull.
const PRESS: f32 = 0.17;
const DEEPEST: f32 = 0.3;
const LONGEST: f32 = 0.65;

/// A finger on a [`Jelly`](super::Jelly), for as long as it is there. The body bulges to keep its volume, and springs back when it is let go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[non_exhaustive]
pub struct Grip {
    /// Where it takes hold, in the world. It then goes with the jelly.
    pub point: Vec3,
    /// How far it moves that spot, in the world. Default: it presses toward the middle.
    pub pull: Option<Vec3>,
}

impl Grip {
    /// Presses on a point.
    pub fn new(point: Vec3) -> Self {
        Self { point, pull: None }
    }

    /// For a pointer that went down on `point` so many seconds ago, and is now on a ray with a unit `direction`. A
    /// drag pulls, a hold presses, and a click is no grip.
    pub fn by_pointer(point: Vec3, origin: Vec3, direction: Vec3, seconds: f32) -> Option<Self> {
        let pull = (origin - point).reject_from_normalized(direction);
        let is_dragged = pull.length() > 0.008 * point.distance(origin);
        (is_dragged || seconds > 0.2).then_some(Self { point, pull: is_dragged.then_some(pull) })
    }

    builders! {
        /// Sets [`Self::pull`].
        with_pull(pull: Vec3) = Some(pull);
    }
}

#[derive(Clone, Debug, Default)]
struct Spring {
    offset: Vec3,
    rate: Vec3,
}

impl Spring {
    /// Returns whether it is still moving, in a body of this size.
    fn step(&mut self, (hertz, damping): (f32, f32), rest: Vec3, size: f32, dt: f32) -> bool {
        let omega = TAU * hertz;
        (self.offset, self.rate) =
            SpringStep::new(omega, damping * omega, dt).apply(self.offset, self.rate, rest);
        let swing = self.offset.length() + self.rate.length() / omega;
        let is_moving = swing.is_finite() && swing > 1e-4 * size;
        let kept = if is_moving { (size / swing).min(1.0) } else { 0.0 };
        (self.offset, self.rate) =
            if is_moving { (self.offset * kept, self.rate * kept) } else { Default::default() };
        is_moving
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Handling {
    grip: Option<Grip>,
    /// Where it was last gripped, in its own space.
    spot: Vec3,
    pull: Spring,
    contacts: [Option<JellyContact>; MOST_CONTACTS],
    lobes: [(Tracker, Spring); MOST_LOBES],
    is_moving: bool,
}

impl Handling {
    pub fn grip(&mut self, grip: Option<(&Grip, Vec3)>) {
        let grip = grip.filter(|(grip, spot)| {
            (spot + grip.pull.unwrap_or_default()).length_squared().is_finite()
        });
        if let Some((_, spot)) =
            grip.filter(|(new, _)| self.grip.is_none_or(|old| old.point != new.point))
        {
            self.spot = spot;
        }
        self.grip = grip.map(|it| *it.0);
    }

    pub fn is_at_rest(&self) -> bool {
        !self.is_moving && self.grip.is_none()
    }

    /// Whether it has nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.is_at_rest() && self.contacts.iter().all(Option::is_none)
    }

    /// `squash` is how far a landing has lowered its top, and `sway` how far else it has moved, in metres.
    pub fn step(
        &mut self,
        body: &Body<Flesh>,
        frame: &Frame,
        settings: &JellySettings,
        (squash, sway): (f32, f32),
    ) {
        let (size, dt) = (body.size(), frame.dt);
        let inward = (body.linear * (body.bounds.center() - self.spot)).normalize_or_zero();
        let depth =
            (body.linear * (body.bounds.center() - self.spot)).length().min(0.5 * size) * 2.0;
        let wanted = self.grip.map_or(Vec3::ZERO, |grip| {
            let (way, length) = grip.pull.unwrap_or(inward * PRESS * depth).normalize_and_length();
            let most = LONGEST * size
                + (DEEPEST * depth - LONGEST * size) * smoothstep(0.0, 0.7, way.dot(inward));
            if length > 0.0 {
                way * super::record::saturate(length, 0.7 * most).0
            } else {
                Vec3::ZERO
            }
        });
        let feel = if self.grip.is_some() {
            (5.0, 0.9)
        } else {
            (1.4 * settings.frequency, 0.08 + settings.damping)
        };
        self.is_moving = self.pull.step(feel, wanted, size, dt);

        let center = body.linear * body.bounds.center();
        for (lobe, (tracker, spring)) in
            body.shape.lobes.iter().zip(&mut self.lobes).filter(|_| dt > 0.0)
        {
            let (pose, own) = (
                Affine3A::from_mat3_translation(body.linear, -center) * frame.bone(lobe.bone),
                lobe_size(body, lobe.bounds),
            );
            let seen =
                Sighting { pose, elapsed: dt, velocity: None, teleported: frame.is_teleported };
            let kick = frame.kick + tracker.follow(seen, lobe.bounds.center(), size).kick;
            let hertz = settings.frequency * (size / own).sqrt().sqrt();
            let rest = -kick / dt * settings.sway / (TAU * hertz).powi(2);
            self.is_moving |=
                spring.step((hertz, 0.08 + settings.damping), rest, own, dt) || !tracker.is_still();
        }

        self.contacts = Default::default();
        let region = Bounds::of([body.origin + center]).grown(0.5 * body.extent().length() + sway);
        for surface in frame
            .surroundings
            .surfaces_in(region, frame.tag)
            .filter(|_| body.shape.lobes.is_empty())
        {
            let mut found = touch(body, surface, squash, sway);
            for known in &mut self.contacts {
                if found.is_some_and(|found| known.is_none_or(|known| found.bulge > known.bulge)) {
                    std::mem::swap(known, &mut found);
                }
            }
        }
    }

    pub fn reach(&self, body: &Body<Flesh>) -> f32 {
        let lag = self.lobes.iter().map(|(_, spring)| spring.offset.length()).fold(0.0, f32::max);
        let contacts = self
            .contacts
            .iter()
            .flatten()
            .map(|it| it.bulge * body.extent().length() + it.depth + it.sink);
        self.pull.offset.length() + lag + contacts.sum::<f32>()
    }

    pub fn record(&self, body: &Body<Flesh>) -> JellySqueeze {
        let lag = |lobe: usize| {
            let most =
                body.shape.lobes.get(lobe).map_or(0.0, |own| 0.22 * lobe_size(body, own.bounds));
            let (way, length) = self.lobes[lobe].1.offset.normalize_and_length();
            JellyLag {
                offset: if length * most > 0.0 {
                    way * most * (length / most).tanh()
                } else {
                    Vec3::ZERO
                },
            }
        };
        JellySqueeze {
            spot: body.linear * self.spot,
            radius: (0.24 * body.size()).max(1.05 * self.pull.offset.length()),
            pull: self.pull.offset,
            contact_count: self.contacts.iter().flatten().count() as f32,
            contacts: self.contacts.map(Option::unwrap_or_default),
            lags: std::array::from_fn(lag),
        }
    }
}

fn lobe_size(body: &Body<Flesh>, bounds: Bounds) -> f32 {
    (bounds.extent() * body.scale).max_element().max(0.01 * body.size())
}

/// Takes the obstacle as a paraboloid where it is nearest to the jelly's middle.
fn touch(body: &Body<Flesh>, surface: &Surface, squash: f32, sway: f32) -> Option<JellyContact> {
    let (size, center, solid) = (body.size(), body.linear * body.bounds.center(), &surface.shape.0);
    let pose = Affine3A {
        translation: surface.poses[1].translation - glam::Vec3A::from(body.origin),
        ..surface.poses[1]
    };
    let to_own = pose.inverse();
    let (from, slopes) = (to_own.transform_point3(center), to_own.matrix3.transpose());
    let reach =
        (0.5 * body.extent().length() + sway) * crate::space::axis_lengths(&to_own).max_element();
    let own = solid.tangent(from, reach, true).filter(|plane| plane.height(from) > 0.0)?;
    let plane = Plane::through(
        pose.transform_point3(own.project(from)),
        (slopes * own.normal).try_normalize()?,
    );
    let (normal, point) = (
        plane.normal,
        if own.normal.abs().max_element() > 0.999 {
            plane.project(center)
        } else {
            pose.transform_point3(own.project(from))
        },
    );

    // How fast it falls away to the sides. An edge is flat along itself, and the flattest way is the safe one.
    let (first, second) = normal.any_orthonormal_pair();
    let fall = |aside: Vec3| {
        let probe = point + aside * (0.25 * size);
        solid
            .nearest(to_own.transform_point3(probe), f32::MAX)
            .map_or(0.0, |(_, at)| pose.transform_point3(at).distance(probe))
    };
    let gap = [first, second, -first, -second].map(fall).into_iter().fold(0.24 * size, f32::min);
    let curvature = (gap / (0.0625 * size * size - gap * gap)).min(8.0 / size);
    let upness = normal.dot(body.linear.y_axis / body.scale.y);
    let mut contact = JellyContact { point, curvature, normal, ..JellyContact::default() };
    let heights = || body.shape.hull.iter().map(|&at| contact.height(body.linear * at));
    let extent = heights().fold(0.0, f32::max);
    // A small thing may press between the hull's points.
    let along =
        body.shape.hull.iter().map(|&at| plane.height(body.linear * at)).fold(f32::MAX, f32::min);
    let lowest = if curvature * size > 0.5 { along } else { heights().fold(f32::MAX, f32::min) };
    contact.sink = 0.5 * squash * f32::from(upness > 0.7) * smoothstep(0.04 * size, 0.0, lowest);
    contact.depth = (contact.sink - lowest).max(0.0);
    (contact.sink - lowest > if upness > 0.7 { 0.002 * size } else { 0.002 * size - sway })
        .then_some(())?;

    // The volume is Σ (1 + bulge · g)² over what is left, which is to be what it was.
    contact.reach = (3.0 * contact.depth + 0.3 * size).min(extent.min(size).max(0.1 * size));
    let (mut left, mut first, mut second) = (0.0, 0.0, 1e-9);
    for height in body.shape.bulk.points.iter().map(|&at| contact.height(body.linear * at)) {
        let (counts, share) =
            (smoothstep(-0.03 * size, 0.03 * size, height), contact.share(height));
        // What the softened count would lose with no pressing at all is not lost.
        let counts =
            (counts + 1.0 - smoothstep(-0.03 * size, 0.03 * size, height + contact.depth)).min(1.0);
        (left, first, second) =
            (left + counts, first + counts * share, second + counts * share * share);
    }
    let lost = body.shape.bulk.points.len() as f32 - left;
    contact.bulge = (((first * first + second * lost).sqrt() - first) / second).clamp(0.0, 0.8);
    Some(contact)
}
