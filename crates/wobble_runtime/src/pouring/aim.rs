//! Where a stream is going to land.

use glam::{Affine3A, Vec3};
use wobble_core::internal::Bounds;

use super::flight::{Arrival, Flight};
use super::scenery::Scenery;
use super::stream::{Parcel, Stream};
use super::{Context, Pouring, emit, jets};
use crate::event::PropId;
use crate::prop::Prop;

/// In seconds. A stream that flies for longer is taken to land nowhere.
const LONGEST: f32 = 3.0;
/// Of the first of a pour, over its lip, in m/s.
const TRICKLE: f32 = 0.15;

/// Where what leaves a prop now will land, if nothing moves meanwhile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landing {
    /// In the world.
    pub position: Vec3,
    /// Until it gets there.
    pub seconds: f32,
    /// The tag of the vessel that catches it, if one does.
    pub into: Option<u64>,
    /// The tag of the obstacle that it is spilled on, if it is not on the floor.
    pub on: Option<u64>,
}

impl Pouring {
    /// The heaviest strand that runs from a prop, or else what would come first from a source, a tap or a lip.
    fn next_parcel(
        &self,
        id: PropId,
        (prop, pose): (&Prop, Affine3A),
        gravity: Vec3,
    ) -> Option<Parcel> {
        let own = self.streams.iter().filter(|stream: &&Stream| stream.source.id == id);
        let spouts = own.flat_map(|stream| &stream.strands).filter_map(|strand| strand.spout);
        let would_leave = || {
            let (state, movement) = (prop.liquid()?, prop.movement());
            let tap = state
                .settings
                .outlets
                .iter()
                .find_map(|it| jets::spout(state, it, movement, gravity));
            tap.or_else(|| {
                let (opening, up) = (
                    state.openings().find(|it| it.0 == state.lowest_opening())?.1,
                    state.slosh.up(),
                );
                let lip = opening.rim.iter().min_by(|a, b| {
                    state.surface.height(a.inner).total_cmp(&state.surface.height(b.inner))
                })?;
                let outward = state.weir(state.lowest_opening(), gravity, 1.0, 0.0).outward();
                let away = (outward
                    + (state.linear() * (lip.outer - opening.center)).normalize_or_zero()
                        * outward.dot(up).max(0.0))
                .reject_from_normalized(up);
                let velocity =
                    away.normalize_or_zero() * TRICKLE + emit::carried(state, movement, lip.outer);
                let drop = Parcel::drop(
                    state.pose.transform_point3(lip.outer),
                    velocity,
                    0.0,
                    state.holding.contents.top(),
                );
                Some(Parcel { leaving: 0.12, is_overflow: true, ..drop })
            })
        };
        (spouts.max_by(|a, b| a.volume.total_cmp(&b.volume)))
            .or_else(|| self.nozzles.get(id)?.spout(pose))
            .or_else(would_leave)
    }

    /// Flies a parcel ahead from each prop that is being aimed.
    pub(super) fn aim(&mut self, context: &mut Context) {
        let gravity = context.surroundings.gravity;
        for id in Vec::from_iter(self.aims.keys()) {
            let next = context.props.posed(id).and_then(|prop| self.next_parcel(id, prop, gravity));
            self.aims[id] = next.and_then(|next| {
                let mut parcel = Parcel { time_left: LONGEST, age: 0.0, ..next };
                let path = (0..=12)
                    .map(|step| step as f32 * LONGEST / 12.0)
                    .map(|time| next.position + (next.velocity + gravity * (0.5 * time)) * time);
                let region = Bounds::of(path).grown(0.3);
                let (props, floor) = (&*context.props, self.floor_of(context));
                let mut scenery = Scenery::new(
                    region,
                    Some(props),
                    context.surroundings,
                    floor,
                    &mut context.caster,
                );
                let (near, mut arrivals) = (scenery.near(region), Vec::new());
                // In so long a frame, everything stands where it is now.
                Flight {
                    scenery: &mut scenery,
                    near,
                    source: id,
                    gravity,
                    dt: 1e5,
                    arrivals: &mut arrivals,
                }
                .fly(&mut parcel);
                arrivals.into_iter().find_map(|arrival| {
                    let (parcel, into, on) = match arrival {
                        Arrival::Caught(id, parcel, _) => {
                            (parcel, props.get(id).map(|prop| prop.tag), None)
                        }
                        Arrival::Spilled(parcel, ground, _) => {
                            (parcel, None, ground.tag(context.surroundings))
                        }
                        _ => return None,
                    };
                    Some(Landing { position: parcel.position, seconds: parcel.age, into, on })
                })
            });
        }
    }
}
