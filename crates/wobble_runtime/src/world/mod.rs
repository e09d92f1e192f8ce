//! The world, which owns every prop. Its methods are filed by what a host is doing.

mod clock;
mod detail;
mod drawing;
mod immersion;
mod liquids;
mod serving;
mod settings;
mod step;
mod surround;
mod turns;

use std::any::Any;
use std::sync::Weak;

use glam::{Affine3A, Vec3};

use crate::deform::{Deformer, Kind};
use crate::deformers::list::built_in;
use crate::deformers::{Grip, Jelly};
use crate::error::Error;
use crate::event::{Event, PropId};
use crate::ingredients::Pantry;
use crate::limits::within;
use crate::liquid::{Buoy, ComputedLiquid, Disturbance, Drift, Stirring, Update, to_local};
use crate::pouring::Pouring;
use crate::prop::{Placement, Prop};
use crate::props::{Entry, Props};
use crate::surroundings::Surroundings;
use crate::table::Table;
use crate::threads::{self, SharedList, Threads};

pub use drawing::Stoppers;
pub use settings::Effect;

/// Live props, and what they feel of the world around them.
///
/// [`add`](Self::add) a prop, [`set`](Self::set) its effects, prepare its [`recipe`](Self::recipe) and
/// [`set_shape`](Self::set_shape). Then in each frame [`place`](Self::place) what moved,
/// [`step`](Self::step), upload the [`table`](Self::table), and [`take_events`](Self::take_events).
pub struct World {
    props: Props,
    /// In the order that they apply.
    kinds: Vec<Kind>,
    /// The last settings of each type that were given. Copies come in runs, and share them.
    recent: Vec<Weak<dyn Any + Send + Sync>>,
    surroundings: Surroundings,
    pouring: Pouring,
    pantry: Pantry,
    immersion: immersion::Immersion,
    table: Table,
    keeps_previous: bool,
    threads: Threads,
    clock: clock::Clock,
    /// Whether a prop has been placed as carried since the last search found none.
    may_have_carried: bool,
    /// Vessels whose fills are changing.
    unsettled: SharedList<PropId>,
    disturbances: SharedList<Disturbance>,
    stirring: Stirring,
    detail: detail::Detail,
    news: News,
}

/// What the host has yet to hear.
#[derive(Default)]
struct News {
    events: Vec<Event>,
    /// How many of them the last step ended with.
    old_events: usize,
    stale: Vec<PropId>,
    new_fills: SharedList<PropId>,
    new_reaches: SharedList<PropId>,
    liquids_moved: std::sync::atomic::AtomicBool,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// An empty world, with the Earth's gravity and a breeze. It steps on the standard library's threads.
    pub fn new() -> Self {
        Self {
            props: Props::default(),
            kinds: built_in(),
            recent: Vec::new(),
            surroundings: Surroundings::default(),
            pouring: Pouring::default(),
            pantry: Pantry::default(),
            immersion: immersion::Immersion::default(),
            table: Table::default(),
            keeps_previous: false,
            threads: threads::scoped,
            clock: clock::Clock::default(),
            may_have_carried: false,
            unsettled: SharedList::default(),
            disturbances: SharedList::default(),
            stirring: Stirring::default(),
            detail: detail::Detail::default(),
            news: News::default(),
        }
    }

    /// Steps on the host's own threads from now on.
    pub fn set_threads(&mut self, threads: Threads) {
        self.threads = threads;
    }

    /// A prop with no effect, at the origin. `tag` is the host's own name for it, which events carry.
    pub fn add(&mut self, tag: u64) -> PropId {
        self.props.insert(Prop { tag, ..Prop::default() })
    }

    /// Liquid that has already left it flies on, and what it still holds counts as [`taken`](Self::taken).
    pub fn remove(&mut self, prop: PropId) {
        self.pouring.nozzles.remove(prop);
        self.pouring.aims.remove(prop);
        if let Some(mut prop) = self.props.remove(prop) {
            self.pouring.taken += prop.liquid().map_or(0.0, |state| state.volume());
            prop.stop(&mut self.table);
        }
    }

    /// Says where a prop is now. One that is not placed stays where it was. A pose that is not finite,
    /// or is scaled to nothing, makes it wait as it was.
    #[inline]
    pub fn place(&mut self, prop: PropId, placement: impl Into<Placement>) {
        let placement = placement.into();
        self.props.place(prop, &placement);
        self.may_have_carried |= placement.is_carried;
    }

    /// Says that a prop's move in this frame is a jump, so that nothing sloshes. A jump too large to
    /// be motion needs no mark.
    pub fn teleport(&mut self, prop: PropId) {
        if let Some(prop) = self.props.woken(prop) {
            prop.motion.iter_mut().for_each(|motion| motion.teleported = true);
        }
    }

    /// Dents a jelly at a point of the world. The push is toward its middle unless `direction` is
    /// given, and `strength` is a multiple of its amplitude. It need not have its shape yet.
    /// Returns the event, which is also queued, or `None` if a number was not finite.
    pub fn poke(
        &mut self,
        prop: PropId,
        point: Vec3,
        direction: Option<Vec3>,
        strength: f32,
    ) -> Result<Option<Event>, Error> {
        let (own, pose) = self.props.posed(prop).ok_or(Error::NoSuchProp)?;
        let tag = own.tag;
        let middle = own.stack().map_or(Vec3::ZERO, |stack| stack.shape.bounds.center());
        let jiggle = self.state_mut::<Jelly>(prop).ok_or(Error::NoEffect)?;
        let center = to_local(&pose, point);
        let event = within(strength, -10.0..=10.0).filter(|_| center.is_finite()).map(|strength| {
            let push =
                direction.map_or(middle - center, |direction| pose.matrix3.inverse() * direction);
            let first = jiggle.poke(center, push, strength);
            Event::Poked { tag, point, strength, first }
        });
        self.news.events.extend(event.clone());
        Ok(event)
    }

    /// Holds a jelly with a finger, or with `None` lets go.
    pub fn grip(&mut self, prop: PropId, grip: Option<&Grip>) -> Result<(), Error> {
        let (_, pose) = self.props.posed(prop).ok_or(Error::NoSuchProp)?;
        self.state_mut::<Jelly>(prop)
            .ok_or(Error::NoEffect)?
            .grip(grip.map(|grip| (grip, to_local(&pose, grip.point))));
        Ok(())
    }

    /// The state of one of a prop's deformers, for a game that drives its own. The prop wakes.
    pub fn state_mut<D: Deformer>(&mut self, prop: PropId) -> Option<&mut D::State> {
        self.props.woken(prop)?.deformers.iter_mut().find_map(|instance| instance.state_mut::<D>())
    }

    /// What has happened since this was last called. Events that are left are dropped after one more step.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> {
        self.news.old_events = 0;
        self.news.events.drain(..)
    }

    /// What a prop's liquid was doing at the last step.
    pub fn liquid(&self, prop: PropId) -> Option<ComputedLiquid> {
        self.props.get(prop)?.liquid().map(ComputedLiquid::of)
    }

    /// Whether any liquid changed in the last step.
    pub fn any_liquid_changed(&self) -> bool {
        self.news.liquids_moved.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// Brings a copy of [`Self::liquid`] up to date, and returns whether it changed in the last step.
    #[inline]
    pub fn refresh_liquid(&self, prop: PropId, copy: &mut ComputedLiquid) -> bool {
        let changed = self.props.stepped_in(prop, self.clock.frame);
        changed.and_then(Prop::liquid).map(|state| copy.follow(state)).is_some()
    }

    /// Gives the tag of each vessel whose fill or mixture changed in the last step, with an update for the
    /// host's own settings. A host that applies none can go on giving its first ones, and the vessel keeps what it holds.
    pub fn take_updates(&mut self, mut each: impl FnMut(u64, Update)) {
        for id in self.news.new_fills.items().drain(..) {
            if let Some((tag, Some(state))) =
                self.props.get_mut(id).map(|prop| (prop.tag, prop.liquid_mut()))
            {
                each(tag, Update(&mut state.holding));
            }
        }
    }

    /// Moves a thing that floats in a vessel on by the last step, and gives its pose in the world.
    /// `own` is where it starts, in the vessel's space, and it stays `radius` metres from the walls.
    /// With a `buoy` it lies as deep as its weight says, and raises the level. With none, its origin is its waterline.
    pub fn float(
        &mut self,
        vessel: PropId,
        drift: &mut Drift,
        own: &Affine3A,
        radius: f32,
        buoy: Option<&Buoy>,
    ) -> Option<Affine3A> {
        let (entry, gravity) = (self.props.entry(vessel)?, self.surroundings.gravity);
        let (carried_to, was_dry) =
            (entry.pace.is_carried.then_some(entry.pose()), drift.displaced() == 0.0);
        let Entry { pace, prop, .. } = entry;
        pace.may_doze = false;
        let state = prop.liquid_mut()?;
        let pose = drift.step(state, own, (radius, buoy), gravity, self.clock.dt);
        let from_last_step = state.pose().inverse() * pose;
        if drift.displaced() > 0.0 {
            self.immersion.floats.push((vessel, drift.displaced()));
            if was_dry && drift.falling() > 0.05 {
                state.splash(pose.translation.into(), radius, radius * drift.falling().min(1.0));
                pace.wake();
            }
        }
        // A carried vessel has been moved on since its last step.
        Some(carried_to.map_or(pose, |now| now * from_last_step))
    }

    /// Whether a prop was last placed as riding or floating on another.
    pub fn is_carried(&self, prop: PropId) -> bool {
        self.props.pace(prop).is_some_and(|pace| pace.is_carried)
    }

    /// Sets the wind's clock back to 0 and forgets what was poured, so that new props play as in a new world.
    pub fn rewind(&mut self) {
        self.surroundings.rewind();
        self.pouring.rewind();
        self.stirring = Stirring::default();
    }

    /// A prop's settings of one type, with the values that were left to Wobble filled in as they are now.
    pub fn worked_out<E: Effect>(&self, prop: PropId) -> Option<E> {
        E::worked_out_in(self, prop)
    }
}
