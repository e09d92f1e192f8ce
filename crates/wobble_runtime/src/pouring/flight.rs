//! Where parcels land.

use bevy_color::{ColorToComponents, LinearRgba};
use glam::Vec3;
use wobble_core::internal::pour::{MouthGrid, Parcel};

use super::{Pouring, Unsettled};
use crate::event::{Event, PropId};
use crate::liquid::{LiquidState, to_local};
use crate::prop::Props;
use crate::space::{axis_lengths, mean_scale};

/// Seconds after which a parcel counts as spilled wherever it is, as without gravity.
const LONGEST_FLIGHT: f32 = 10.0;
/// With no floor, liquid is spilled this many metres under the lowest open vessel.
const OUT_OF_REACH: f32 = 1.0;

impl Pouring {
    /// Flies each parcel for the time that it has left in this frame.
    pub(super) fn fly(
        &mut self,
        props: &mut Props,
        unsettled: &mut Vec<Unsettled>,
        events: &mut Vec<Event>,
        gravity: Vec3,
    ) {
        let up = (-gravity).normalize_or(Vec3::Y);
        let mut lowest = f32::MAX;
        let mouths: Vec<(PropId, Vec3, f32)> = (props.iter())
            .filter_map(|(id, prop)| {
                let state = prop.liquid().filter(|state| state.is_open() && state.is_placed())?;
                let opening = state.vessel().opening()?;
                let center = state.pose.transform_point3(opening.center);
                lowest = lowest.min(
                    center.dot(up) - state.vessel().bounds().size() * mean_scale(&state.pose()),
                );
                Some((id, center, opening.radius * axis_lengths(&state.pose()).max_element()))
            })
            .collect();
        let grid = MouthGrid::new(&mouths);
        let lowest = if mouths.is_empty() { f32::MIN } else { lowest };
        let floor = self.floor.unwrap_or(lowest - OUT_OF_REACH);

        for stream in &mut self.streams {
            let mut spill: Option<Parcel> = None;
            for drop in stream.drops.iter_mut().filter(|drop| drop.time_left > 0.0) {
                let from = drop.parcel.position;
                drop.age += drop.time_left;
                drop.parcel.fly(gravity, std::mem::take(&mut drop.time_left));
                let path = [from, drop.parcel.position];

                let vessel = |id: PropId| props.get(id)?.liquid();
                let catches = |&id: &PropId| {
                    id != stream.source && vessel(id).is_some_and(|state| catches(state, path))
                };
                drop.caught_by = drop
                    .caught_by
                    .filter(|&id| vessel(id).is_some())
                    .or_else(|| grid.near(path).find(catches));
                if let Some((id, state)) =
                    drop.caught_by.and_then(|id| Some((id, props.get_mut(id)?.liquid_mut()?)))
                {
                    receive(state, &mut drop.parcel, from);
                    unsettled.push((id, None));
                } else if path[1].dot(up) < floor || drop.age > LONGEST_FLIGHT {
                    let [start, end] = path.map(|point| point.dot(up) - floor);
                    let share = if start > 0.0 && end < 0.0 { start / (start - end) } else { 1.0 };
                    drop.parcel.position = from.lerp(path[1], share);
                    let volume = std::mem::take(&mut drop.parcel.volume);
                    self.spilled += volume;
                    spill = Some(Parcel {
                        volume: volume + spill.map_or(0.0, |earlier| earlier.volume),
                        ..drop.parcel
                    });
                }
            }
            events.extend(spill.map(|spill| Event::Spilled {
                tag: stream.tag,
                position: spill.position,
                volume: spill.volume as f32,
                color: LinearRgba::from_vec3(spill.substance.color).into(),
            }));
        }
    }
}

/// Whether a path in the world goes in through the mouth, or ends inside.
fn catches(state: &LiquidState, [from, to]: [Vec3; 2]) -> bool {
    let path = [state.last_pose.inverse().transform_point3(from), to_local(&state.pose(), to)];
    state.vessel().opening().is_some_and(|opening| opening.is_entered(path))
        || state.vessel().field().sample(path[1]).1 < 0.0
}

/// Takes in a parcel that has reached the surface or the wall, and leaves it where it landed.
fn receive(state: &mut LiquidState, parcel: &mut Parcel, from: Vec3) {
    let at = to_local(&state.pose(), parcel.position);
    let (start, end) =
        (state.surface.height(to_local(&state.pose(), from)), state.surface.height(at));
    if end > 0.0 && state.vessel().field().sample(at).1 < state.vessel().field().cell() * 0.5 {
        return;
    }
    if end < 0.0 {
        parcel.position = from.lerp(parcel.position, (start / (start - end)).clamp(0.0, 1.0));
    }
    let share = std::mem::take(&mut parcel.volume) / f64::from(state.capacity());
    state.contents.add(parcel.substance, share);

    state.slosh.stir(4.0 * share as f32);
}
