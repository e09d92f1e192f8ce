//! Finds every way that liquid is leaving a prop in this frame, and gives each its stream.

use glam::Vec3;
use wobble_core::internal::motion::Movement;

use super::emit::Moment;
use super::stream::{Parcel, Port, Source};
use super::{Context, Pouring, clock};
use crate::event::{Event, PropId};
use crate::ingredients::Contents;
use crate::limits::within;
use crate::liquid::LiquidState;
use crate::surroundings::Surroundings;

/// With more parcels than this in the air, new ones are fewer and larger.
const PARCELS: usize = 6000;
/// In metres: the colour of what a source pours is that of a glass of it.
const GLASS: f32 = 0.07;

impl Pouring {
    fn moment(&self, surroundings: &Surroundings, dt: f32) -> Moment {
        let count: usize = self.streams.iter().map(|stream| stream.parcels().count()).sum();
        let coarseness = (count as f32 / PARCELS as f32).max(1.0).powi(4);
        Moment { gravity: surroundings.gravity, dt, seconds: clock(surroundings), coarseness }
    }

    /// Whether a stream is joined to this prop.
    pub fn runs_from(&self, id: PropId) -> bool {
        self.streams.iter().any(|stream| stream.source.id == id && stream.running() > 0)
    }

    fn outside_of(&mut self, (id, tag): (PropId, u64), state: &LiquidState) -> usize {
        self.stream_of(
            Source { id, port: Port::Outside, tag, width: state.width() },
            &mut self.by_source(),
        )
    }

    pub fn burst(
        &mut self,
        prop: (PropId, u64),
        state: &mut LiquidState,
        movement: Movement,
        surroundings: &Surroundings,
    ) {
        let (moment, stream) = (self.moment(surroundings, 0.0), self.outside_of(prop, state));
        self.streams[stream].burst(state, movement, moment);
    }

    /// Puts a film on a vessel's outside, to drip from it.
    pub fn wet(&mut self, prop: (PropId, u64), state: &LiquidState, film: &Contents) {
        let stream = self.outside_of(prop, state);
        let place = Parcel::drop(state.pose.translation, Vec3::ZERO, 0.0, film.blend.whole);
        self.streams[stream].hang(film, place, 0.0);
    }

    pub(super) fn emit(&mut self, context: &mut Context) {
        let moment = self.moment(context.surroundings, context.dt);
        let (mut known, mut is_running) = (self.by_source(), vec![false; self.streams.len()]);
        let mut start = |pouring: &mut Self, source: Source| {
            let index = pouring.stream_of(source, &mut known);
            is_running.get_mut(index).into_iter().for_each(|it| *it = true);
            index
        };
        for &id in context.unsettled.iter() {
            let Some((tag, movement, Some(state))) = context
                .props
                .get_mut(id)
                .map(|prop| (prop.tag, prop.movement(), prop.liquid_mut()))
            else {
                continue;
            };
            let (settings, width) = (state.settings.clone(), state.width());
            let source = |port: Port| Source { id, port, tag, width };
            let mut ejections = std::mem::take(&mut state.ejections);
            let (mut lost, mut overflows) = (0.0, false);
            for opening in Vec::from_iter(state.openings().map(|(index, _)| index)) {
                state.find_surface();
                let ejections = std::mem::take(&mut ejections);
                if ejections.iter().any(|it| it.share > 0.0)
                    || state.runs_over(opening, moment.gravity, moment.dt)
                {
                    let stream = start(self, source(Port::Opening(opening)));
                    lost += ejections
                        .map(|it| self.streams[stream].throw(it, state, movement, moment))
                        .iter()
                        .sum::<f64>();
                    state.find_surface();
                    let is_upright = state
                        .weir(opening, moment.gravity, 1.0, moment.dt)
                        .outward()
                        .dot(state.slosh.up())
                        > 0.8;
                    let has_too_much = state.level() > 1.0
                        || (is_upright && (state.flows.into > 0.0 || state.displaced > 0.0));
                    let volume = self.streams[stream].run_over(state, opening, movement, moment);
                    (lost, overflows) =
                        (lost + volume, overflows || (volume > 0.0 && has_too_much));
                }
            }
            for (index, outlet) in
                settings.outlets.iter().enumerate().filter(|(_, outlet)| outlet.open)
            {
                state.find_surface();
                if state.jet(outlet, moment.gravity).is_some() {
                    let stream = start(self, source(Port::Outlet(index)));
                    lost += self.streams[stream].drain(state, outlet, movement, moment);
                }
            }
            let sip = within(settings.sip, 0.0..=1e9).unwrap_or(0.0) / 1000.0 * moment.dt;
            self.taken += state.take(sip.into(), 1.0).amount;
            state.flows.lose(lost, moment.dt);
            if overflows {
                let [filled, began] = state.milestones.overflow(state.level(), moment.dt);
                context.events.extend(filled.then_some(Event::Filled { tag }));
                context.events.extend(began.then_some(Event::Overflowed { tag }));
            }
        }
        let mut nozzles = std::mem::take(&mut self.nozzles);
        for (id, nozzle, (prop, pose)) in nozzles
            .iter_mut()
            .filter_map(|(id, nozzle)| Some((id, nozzle, context.props.posed(id)?)))
        {
            nozzle.follow(pose, moment.dt);
            if let Some(spout) = nozzle.spout(pose).filter(|_| nozzle.rate() > 0.0) {
                let stream =
                    start(self, Source { id, port: Port::Nozzle, tag: prop.tag, width: GLASS });
                self.added += self.streams[stream].gush(nozzle, spout, moment);
            }
        }
        self.nozzles = nozzles;
        for (stream, _) in
            self.streams.iter_mut().zip(is_running).filter(|(_, is_running)| !is_running)
        {
            let wet =
                context.props.get(stream.source.id).filter(|_| stream.source.port == Port::Outside);
            match wet.and_then(|prop| Some((prop.liquid()?, prop.movement()))) {
                Some((state, movement)) => stream.drip(state, movement, moment),
                None => stream.stop(moment.dt),
            }
        }
    }
}
