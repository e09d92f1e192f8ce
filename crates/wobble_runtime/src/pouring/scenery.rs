//! What liquid can meet outside its vessel: obstacles, the floor, other vessels, and the game's own physics.

use glam::{Affine3A, Vec3};
use wobble_core::internal::Bounds;
use wobble_core::internal::rays::{BoxTree, Collider};

use crate::event::PropId;
use crate::liquid::LiquidState;
use crate::props::Props;
use crate::space::axis_lengths;
use crate::surroundings::{ObstacleId, Surroundings};

/// With no floor, liquid is spilled this many metres under the lowest open vessel.
const OUT_OF_REACH: f32 = 1.0;

/// A ray that a game is asked to cast. It is in the world.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RayCast {
    /// Where it starts.
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// In metres. Hits that are farther do not count.
    pub reach: f32,
}

/// The first thing that a [`RayCast`] meets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RayHit {
    /// In metres.
    pub distance: f32,
    /// Of the surface there.
    pub normal: Vec3,
    /// The game's own name for what was hit, which spills on it carry. In Bevy, an entity's bits.
    pub tag: Option<u64>,
}

impl RayHit {
    /// A hit at this distance.
    pub fn new(distance: f32, normal: Vec3) -> Self {
        Self { distance, normal, tag: None }
    }

    crate::builders! {
        /// Sets [`Self::tag`].
        with_tag(tag: u64) = Some(tag);
    }
}

pub(crate) type Caster<'a> = &'a mut dyn FnMut(RayCast) -> Option<RayHit>;

/// One of an obstacle's meshes.
pub(super) type SurfaceId = (ObstacleId, usize);

#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Vessel(PropId, &'a LiquidState),
    Obstacle(SurfaceId),
}

/// What a solid is to one parcel.
#[derive(Clone, Copy)]
pub(super) enum Solidity {
    None,
    /// As its own vessel is, in whose wall it may have started.
    FromOutside,
    Whole,
}

/// A mesh, as it moves through this frame.
pub(super) struct Solid<'a> {
    pub owner: Owner<'a>,
    collider: &'a Collider,
    poses: [Affine3A; 2],
    inverses: [Affine3A; 2],
    /// Round everywhere that it has been.
    pub bounds: Bounds,
}

/// A straight move in the world, and the shares of the frame at which it starts and ends.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub path: [Vec3; 2],
    pub when: [f32; 2],
}

impl Move {
    /// At the end of the frame.
    pub fn now(from: Vec3, to: Vec3) -> Self {
        Self { path: [from, to], when: [1.0; 2] }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.path[0].min(self.path[1]), max: self.path[0].max(self.path[1]) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ground {
    /// The outside of a vessel, on which nothing is spilled.
    Vessel,
    Obstacle(SurfaceId),
    /// The floor, or something of the game's with its tag.
    Fixed(Option<u64>),
    /// Where liquid is given up, if there is no floor.
    Void,
}

impl Ground {
    pub fn tag(self, surroundings: &Surroundings) -> Option<u64> {
        match self {
            Self::Obstacle((id, _)) => surroundings.obstacles.get(id).map(|obstacle| obstacle.tag),
            Self::Fixed(tag) => tag,
            Self::Vessel | Self::Void => None,
        }
    }
}

/// Where liquid that lands on nothing else ends, as a height against gravity.
#[derive(Clone, Copy)]
pub(super) enum Floor {
    At(f32),
    /// Out of reach of every vessel that can pour or be filled, and of this height, which is the lowest source's.
    None(Option<f32>),
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// Of the move.
    pub share: f32,
    pub normal: Vec3,
    /// How far that point of the surface moves in the whole frame.
    pub travel: Vec3,
    pub ground: Ground,
}

impl<'a> Solid<'a> {
    fn new(owner: Owner<'a>, collider: &'a Collider, poses: [Affine3A; 2]) -> Self {
        let bounds = Bounds::of(poses.iter().flat_map(|&pose| collider.bounds().corners(pose)));
        Self {
            owner,
            collider,
            poses,
            inverses: poses.map(|pose| pose.inverse()),
            bounds: bounds.grown(1e-3),
        }
    }

    pub fn to_local(&self, point: Vec3, when: f32) -> Vec3 {
        let [then, now] = self.inverses.map(|inverse| inverse.transform_point3(point));
        then.lerp(now, when)
    }

    pub fn local_path(&self, step: Move) -> [Vec3; 2] {
        [0, 1].map(|end| self.to_local(step.path[end], step.when[end]))
    }

    /// A normal of its own space as a unit vector in the world, and the metres that a length along it is.
    pub fn normal_in_world(&self, normal: Vec3) -> (Vec3, f32) {
        let (unit, stretch) =
            (self.inverses[1].matrix3.transpose() * normal).normalize_and_length();
        (unit, normal.length() / stretch)
    }

    pub fn travel(&self, local: Vec3) -> Vec3 {
        self.poses[1].transform_point3(local) - self.poses[0].transform_point3(local)
    }

    fn cast(&self, step: Move, solidity: Solidity) -> Option<Hit> {
        let path = self.local_path(step);
        let (share, normal) = match solidity {
            Solidity::None => None,
            Solidity::FromOutside => self.collider.cast_from_outside(path),
            Solidity::Whole => self.collider.cast(path),
        }?;
        let point = path[0].lerp(path[1], share);
        let ground = match self.owner {
            Owner::Obstacle(id) => Ground::Obstacle(id),
            Owner::Vessel(_, state) => {
                // A vessel that is told to be open takes no notice of its own cap.
                let slack = 0.01 * state.vessel().bounds().size();
                if state
                    .openings()
                    .any(|(_, mouth)| mouth.plane.height(point) > -slack && mouth.contains(point))
                {
                    return None;
                }
                Ground::Vessel
            }
        };
        Some(Hit {
            share,
            normal: self.normal_in_world(normal).0,
            travel: self.travel(point),
            ground,
        })
    }
}

/// All that is near any loose liquid in this frame.
pub(super) struct Scenery<'a, 'c> {
    solids: Vec<Solid<'a>>,
    tree: BoxTree,
    pub up: Vec3,
    floor: (f32, Ground),
    caster: &'a mut Option<Caster<'c>>,
}

impl<'a, 'c> Scenery<'a, 'c> {
    /// Vessels are left out unless `props` are given.
    pub fn new(
        region: Bounds,
        props: Option<&'a Props>,
        surroundings: &'a Surroundings,
        floor: Floor,
        caster: &'a mut Option<Caster<'c>>,
    ) -> Self {
        let up = (-surroundings.gravity).normalize_or(Vec3::Y);
        let (mut solids, mut lowest) =
            (Vec::new(), if let Floor::None(lowest) = floor { lowest } else { None });
        for (id, prop) in props.into_iter().flat_map(Props::iter) {
            let Some(state) = prop.liquid().filter(|state| state.is_placed()) else {
                continue;
            };
            let (outside, poses) =
                (state.vessel().outside(), [state.last_pose.into(), state.pose()]);
            let [from, to] = poses.map(|pose| pose.transform_point3(outside.bounds().center()));
            let radius = 0.5 * (outside.bounds().extent() * axis_lengths(&poses[1])).length();
            if state.is_open() || !state.settings.outlets.is_empty() {
                lowest = Some(lowest.unwrap_or(f32::MAX).min(to.dot(up) - radius));
            }
            if Move::now(from, to).bounds().grown(radius).touches(&region) {
                solids.push(Solid::new(Owner::Vessel(id, state), outside, poses));
            }
        }
        for (id, obstacle) in &surroundings.obstacles {
            let own = obstacle.surfaces.iter().enumerate();
            let own =
                own.map(|(at, it)| Solid::new(Owner::Obstacle((id, at)), &it.shape.0, it.poses));
            solids.extend(own.filter(|solid| solid.bounds.touches(&region)));
        }
        solids.retain(|solid| {
            solid.bounds.extent().max_element() < 1e9 && solid.inverses[1].is_finite()
        });
        let void = lowest.map_or(f32::MIN, |lowest| lowest - OUT_OF_REACH);
        let floor = match floor {
            Floor::At(height) => (height, Ground::Fixed(None)),
            Floor::None(_) => (void, Ground::Void),
        };
        Self {
            tree: BoxTree::new(solids.iter().map(|solid| solid.bounds)),
            solids,
            up,
            floor,
            caster,
        }
    }

    /// The solids that touch `bounds`, in a set order.
    pub fn near(&self, bounds: Bounds) -> Vec<usize> {
        let mut near: Vec<usize> = self.tree.touching(bounds).collect();
        near.sort_unstable();
        near
    }

    pub fn solid(&self, index: usize) -> &Solid<'a> {
        &self.solids[index]
    }

    /// Whether there is only the floor.
    pub fn is_bare(&self, near: &[usize]) -> bool {
        near.is_empty() && self.caster.is_none()
    }

    /// The first of the `near` solids that a move meets.
    pub fn cast_at_solids(
        &self,
        step: Move,
        near: &[usize],
        solidity: impl Fn(Owner) -> Solidity,
    ) -> Option<Hit> {
        let solids = near.iter().map(|&index| &self.solids[index]);
        let touched = solids.filter(|solid| solid.bounds.touches(&step.bounds()));
        touched
            .filter_map(|solid| solid.cast(step, solidity(solid.owner)))
            .min_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// The same with the floor, and with whatever the game finds.
    pub fn cast(
        &mut self,
        step: Move,
        near: &[usize],
        solidity: impl Fn(Owner) -> Solidity,
    ) -> Option<Hit> {
        let fixed = |share: f32, normal: Vec3, ground: Ground| Hit {
            share,
            normal,
            travel: Vec3::ZERO,
            ground,
        };
        let [start, end] = step.path.map(|point| point.dot(self.up) - self.floor.0);
        let floor = (end < 0.0).then(|| {
            fixed((start / (start - end).max(1e-20)).clamp(0.0, 1.0), self.up, self.floor.1)
        });
        let (direction, reach) = (step.path[1] - step.path[0]).normalize_and_length();
        let ray = RayCast { origin: step.path[0], direction, reach };
        let answer = self.caster.as_mut().filter(|_| reach > 0.0).and_then(|caster| caster(ray));
        let game = answer.filter(|hit| (0.0..=reach).contains(&hit.distance)).map(|hit| {
            let normal = hit.normal.normalize_or(-direction);
            fixed(
                hit.distance / reach,
                normal * -normal.dot(direction).signum(),
                Ground::Fixed(hit.tag),
            )
        });
        let all = [self.cast_at_solids(step, near, solidity), game, floor];
        all.into_iter().flatten().min_by(|a, b| a.share.total_cmp(&b.share))
    }
}
