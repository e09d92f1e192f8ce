//! Things that are in a vessel's liquid. They raise its level, and those that are open fill from it.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use wobble_core::internal::rays::BoxTree;
use wobble_core::internal::{Bounds, Plane};

use super::World;
use crate::event::PropId;
use crate::liquid::LiquidState;
use crate::prop::Prop;

/// A vessel goes into another only if that holds this many times as much, so a crowd of copies costs nothing.
const LARGER: f32 = 1.3;
/// An obstacle of more than this many times a vessel's capacity is its table, or the arm that holds it.
const LARGEST_BODY: f32 = 2.0;
/// In metres: the film that clings to what is drawn out of water.
const FILM: f32 = 8e-5;

#[derive(Default)]
pub(super) struct Immersion {
    /// The volume that each floating thing has taken up since the last step, with its vessel.
    pub floats: Vec<(PropId, f32)>,
    /// The vessels that had anything in them at the last step.
    occupied: Vec<PropId>,
    /// Each vessel that is in another's liquid, with that one, and the most that it has displaced.
    wet: BTreeMap<[PropId; 2], f32>,
}

/// The bodies in one cavity, as points of its space with their volumes and their radii.
#[derive(Default)]
struct Intruders(Vec<(Vec3, f32, f32)>);

impl Intruders {
    /// `pose` puts the `points` of a body, which has this volume in its own space, in the world.
    fn add(&mut self, state: &LiquidState, (points, volume): (&[Vec3], f32), pose: Affine3A) {
        let (to_local, each) = (
            state.pose().inverse() * pose,
            volume * pose.matrix3.determinant().abs() / points.len() as f32,
        );
        let within = points.iter().map(|&point| to_local.transform_point3(point));
        self.0.extend(
            within
                .filter(|&at| state.vessel().field().sample(at).1 < 0.0)
                .map(|at| (at, each, 0.5 * each.cbrt())),
        );
    }

    /// In m³, of the points from `first` on.
    fn under(&self, surface: Plane, first: usize) -> f32 {
        let wet = |&(at, volume, radius): &(Vec3, f32, f32)| {
            volume * (0.5 - 0.5 * surface.height(at) / radius).clamp(0.0, 1.0)
        };
        self.0[first..].iter().map(wet).sum()
    }

    /// The share of the capacity that they take up, once the level has risen by that much. `floats` is in m³.
    fn displaced(&self, state: &LiquidState, floats: f32) -> f32 {
        let share = |surface: Plane| (self.under(surface, 0) + floats) / state.capacity();
        let (mut low, mut high) = (0.0, 1.0);
        let surface =
            |displaced: f32| state.vessel().level(state.surface.normal, state.fill() + displaced);
        for _ in 0..14 {
            let middle = 0.5 * (low + high);
            *(if share(surface(middle)) > middle { &mut low } else { &mut high }) = middle;
        }
        share(surface(low)).min(0.99)
    }
}

fn placed(prop: &Prop) -> Option<&LiquidState> {
    prop.liquid().filter(|state| state.is_placed())
}

fn cavity_bounds(state: &LiquidState) -> Bounds {
    Bounds::of(state.vessel().bounds().corners(state.pose()))
}

impl World {
    pub(super) fn immerse(&mut self) {
        let has_moved = self.any_liquid_changed()
            || self
                .surroundings
                .obstacles
                .values()
                .flat_map(|it| &it.surfaces)
                .any(|it| it.poses[0] != it.poses[1] || it.is_new);
        let Immersion { floats, occupied, wet } = &mut self.immersion;
        if !has_moved && floats.is_empty() && occupied.is_empty() {
            return;
        }
        let (floats, mut was_wet) = (std::mem::take(floats), std::mem::take(wet));
        let mut displaced = BTreeMap::from_iter(
            occupied
                .drain(..)
                .chain(floats.iter().map(|it| it.0))
                .map(|id| (id, Intruders::default())),
        );
        for [inner, _] in was_wet.keys() {
            self.props
                .get_mut(*inner)
                .and_then(Prop::liquid_mut)
                .into_iter()
                .for_each(|it| it.is_dipped = false);
        }
        self.find_intruders(&mut displaced);
        for (id, intruders) in displaced {
            let Some(state) = self.props.get_mut(id).and_then(Prop::liquid_mut) else {
                continue;
            };
            let floats: f32 = floats.iter().filter(|it| it.0 == id).map(|it| it.1).sum();
            let now = if state.fill() > 0.0 { intruders.displaced(state, floats) } else { 0.0 };
            if (now - state.displaced).abs() > 2e-5 || (now == 0.0 && state.displaced > 0.0) {
                state.displaced = now;
                state.find_surface();
                self.unsettled.push(id);
            }
            self.immersion.occupied.extend((now > 0.0).then_some(id));
        }
        for (pair, most) in &mut self.immersion.wet {
            *most = most.max(was_wet.remove(pair).unwrap_or(0.0));
        }
        Vec::from_iter(self.immersion.wet.keys().copied())
            .into_iter()
            .for_each(|pair| _ = self.dip(pair));
        was_wet
            .into_iter()
            .for_each(|(pair, displaced)| _ = self.come_up_dripping(pair, displaced));
    }

    /// Gathers the obstacles and the vessels that are in each cavity, and notes the vessels that are wet.
    fn find_intruders(&mut self, found: &mut BTreeMap<PropId, Intruders>) {
        if !self.props.paces().iter().any(|pace| pace.is_open) {
            return;
        }
        let vessels =
            || self.props.iter().filter_map(|(id, prop)| Some((id, prop.tag, placed(prop)?)));
        let is_basin = |state: &LiquidState| state.is_open() && state.fill() > 0.0;
        let (smallest, largest) =
            vessels().fold((f32::MAX, 0.0f32), |(smallest, largest), (.., state)| {
                (
                    smallest.min(state.capacity()),
                    if is_basin(state) { largest.max(state.capacity()) } else { largest },
                )
            });
        let obstacles = self.surroundings.obstacles.values().filter(|_| largest > 0.0);
        let bodies = obstacles.flat_map(|it| {
            it.surfaces.iter().map(|surface| (it.tag, &surface.shape.0, surface.poses[1]))
        });
        // A long spoon fills little of its box.
        let bodies = Vec::from_iter(bodies.filter(|(_, shape, pose)| {
            shape.bounds().extent().element_product() * pose.matrix3.determinant().abs()
                < 20.0 * largest
        }));
        let least = if bodies.is_empty() { LARGER * smallest } else { 0.0 };
        if largest <= least {
            return;
        }
        let basins = Vec::from_iter(
            vessels().filter(|(.., state)| is_basin(state) && state.capacity() > least),
        );
        let tree = BoxTree::new(basins.iter().map(|(.., state)| cavity_bounds(state)));
        for (tag, shape, pose) in bodies {
            for (id, own, state) in
                tree.touching(Bounds::of(shape.bounds().corners(pose))).map(|at| basins[at])
            {
                let bulk = shape.bulk();
                if tag != own
                    && bulk.volume * pose.matrix3.determinant().abs()
                        < LARGEST_BODY * state.capacity()
                {
                    found.entry(id).or_default().add(state, (&bulk.points, bulk.volume), pose);
                }
            }
        }
        for (inner, _, body) in vessels().filter(|(.., state)| LARGER * state.capacity() < largest)
        {
            let near = tree.touching(cavity_bounds(body)).map(|at| basins[at]);
            for (id, _, state) in
                near.filter(|(.., state)| LARGER * body.capacity() < state.capacity())
            {
                let intruders = found.entry(id).or_default();
                let first = intruders.0.len();
                body.vessel().bulks().for_each(|bulk| intruders.add(state, bulk, body.pose()));
                let displaced = intruders.under(state.surface, first);
                self.immersion.wet.extend((displaced > 0.0).then_some(([inner, id], displaced)));
            }
        }
    }

    /// Lets liquid through any lip of one vessel that is under the other's surface, until the two are level.
    fn dip(&mut self, ids: [PropId; 2]) -> Option<()> {
        let (gravity, dt) = (self.surroundings.gravity, self.clock.dt);
        let [inner, outer] = self.props.get_disjoint_mut(ids)?.map(Prop::liquid_mut);
        let (inner, outer) = (inner?, outer?);
        let outer_from_inner = outer.pose().inverse() * inner.pose();
        let outside = Plane {
            normal: outer_from_inner.matrix3.transpose() * outer.surface.normal,
            offset: -outer.surface.height(outer_from_inner.translation.into()),
        };
        let (mut rate, mut level, mut depth) =
            (0.0, inner.vessel().fill_below(outside).min(1.0), None);
        for (index, opening) in inner.openings() {
            let weir = inner.weir(index, gravity, 1.0, dt);
            let lip = outer_from_inner.transform_point3(weir.lowest_point());
            if outer.surface.height(lip) < 0.0 && outer.vessel().field().sample(lip).1 < 0.0 {
                (rate, depth) = (rate + weir.flow_against(outside), Some(outer.share_under(lip)));
                // Air that is higher than all of the only mouth cannot get out.
                if weir.outward().dot(weir.up) < 0.0 && !weir.is_vented {
                    let highest = opening
                        .rim
                        .iter()
                        .map(|it| outside.normal.dot(it.inner))
                        .fold(f32::MIN, f32::max);
                    level = level.min(
                        inner
                            .vessel()
                            .fill_below(Plane { offset: highest, ..outside })
                            .max(inner.level()),
                    );
                }
            }
        }
        let (depth, room) = (depth?, inner.room_up_to(level));
        inner.is_dipped = true;
        let thickness = outer.holding.contents.blend.whole.thickness.max(1.0);
        let volume = room.abs().min(f64::from(rate.max(0.1 * inner.capacity()) / thickness * dt));
        if room.abs() < 1e-4 * f64::from(inner.capacity()) || dt <= 0.0 {
            return None;
        }
        let ([into, from], moved) = match room > 0.0 {
            true => (ids, outer.take(volume, depth)),
            false => ([ids[1], ids[0]], inner.take(volume, 1.0)),
        };
        let (gaining, losing) = if room > 0.0 { (inner, outer) } else { (outer, inner) };
        gaining.flows.gain(moved.amount, 0.0, dt);
        losing.flows.lose(moved.amount, dt);
        self.unsettled.push(from);
        self.receive(from, into, &moved).ok()
    }

    /// Moves a film from the outer vessel onto the outside of the inner one, which had displaced so much.
    fn come_up_dripping(&mut self, ids: [PropId; 2], displaced: f32) -> Option<()> {
        let [inner, outer] = self.props.get_disjoint_mut(ids)?;
        let (tag, inner, outer) =
            (inner.tag, inner.liquid()?, outer.liquid_mut().filter(|it| it.is_open())?);
        // It was the liquid that left, if the vessel is still down in the cavity.
        let lowest =
            inner.vessel().outside().farthest(inner.linear().transpose() * -inner.slosh.up());
        let has_come_up = inner.pose.transform_point3(lowest).dot(inner.slosh.up())
            > inner.last_pose.transform_point3(lowest).dot(inner.slosh.up());
        let film = FILM
            * 4.0
            * displaced.powf(2.0 / 3.0)
            * (1.0 + 2.0 * outer.holding.contents.top().thickness);
        let film =
            outer.take(f64::from(film).min(0.02 * outer.volume()) * f64::from(has_come_up), 1.0);
        self.unsettled.push(ids[1]);
        (film.amount > 0.0).then(|| self.pouring.wet((ids[0], tag), inner, &film))
    }
}
