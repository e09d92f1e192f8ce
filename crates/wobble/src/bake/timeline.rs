//! The moments at which each object is sampled, and what a bake has to leave out.

use std::collections::HashMap;
use std::rc::Rc;

use bevy::prelude::*;
use bevy_wobble::Pouring;
use wobble_runtime::deform::Timing;

use crate::error::Outcome;
use crate::limits::check_steps;
use crate::scene::{Attach, Object, Scene};

const MOST_FRAMES: f64 = 600.0;
/// Frames to a cycle, so that blending between them adds little error.
const FRAMES_PER_CYCLE: f64 = 72.0;
/// A quick cycle is not repeated past this many keys, unless the object's own keys need the time.
const MOST_REPEATED_KEYS: f64 = 20_000.0;

/// When one object is sampled, and how its clip plays that.
pub(super) struct Plan {
    /// In the scene's time. The first is the start of the clip.
    pub moments: Vec<f64>,
    /// How often the clip plays them.
    repeats: usize,
    pub length: f64,
    /// Whether it has periods, but no length that they all fit.
    cannot_loop: bool,
}

impl Plan {
    /// The time of each of the clip's keys, and the moment that it shows.
    pub fn keys(&self) -> Vec<(f64, usize)> {
        let (start, span) = (self.moments[0], self.length / self.repeats as f64);
        let lap = |lap: usize| {
            let moments = self.moments.iter().enumerate().skip(usize::from(lap > 0));
            moments.map(move |(moment, time)| (lap as f64 * span + time - start, moment))
        };
        (0..self.repeats).flat_map(lap).collect()
    }
}

/// What decides an object's plan.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Motion {
    /// The bits of each period.
    periods: Vec<u32>,
    /// Whether it depends on what came before.
    is_simulated: bool,
    has_keys: bool,
    /// Whether one cycle may differ from the next.
    varies: bool,
}

impl Motion {
    fn of(object: &Object, is_rescaled: bool) -> Self {
        let timings = || object.effects.deformers().map(|deformer| deformer.timing);
        let period =
            |timing| if let Timing::Periodic(it) = timing { Some(it.to_bits()) } else { None };
        Self {
            periods: timings().filter_map(period).collect(),
            is_simulated: object.effects.liquid.is_some()
                || object.on_first_poke.is_some()
                || timings().any(|timing| timing == Timing::Simulated),
            has_keys: !object.key.is_empty(),
            varies: object.deforms() && (is_rescaled || object.animation.is_some()),
        }
    }

    fn periods(&self) -> impl Iterator<Item = f64> {
        self.periods.iter().map(|&bits| f32::from_bits(bits).into())
    }

    /// The shortest time in which every period fits a whole number of times.
    fn cycle(&self) -> Option<f64> {
        let longest = self.periods().reduce(f64::max)?;
        let fits = |length: &f64| {
            self.periods().all(|period| (length / period - (length / period).round()).abs() < 1e-4)
        };
        (1..=60).map(|count| longest * f64::from(count)).find(fits)
    }

    /// Until `on_grid`, the scene must be stepped by its own frames: steps of another length would
    /// start pokes and sloshes at other moments than a render does.
    fn plan(&self, scene: &Scene, on_grid: f64) -> Plan {
        let cycle = self.cycle();
        let is_scripted = self.has_keys || self.is_simulated || self.varies;
        let cycles = cycle.map(|cycle| scene.duration / cycle);
        let mut cycles = cycles
            .map_or(1.0, |it| if is_scripted { (it - 1e-4).ceil() } else { it.round() })
            .max(1.0);
        let rate = self.periods().map(|period| FRAMES_PER_CYCLE / period).fold(scene.fps, f64::max);
        let evenly = |start: f64, span: f64| -> Vec<f64> {
            let frames = (span * rate).round().min(MOST_FRAMES);
            (0..=frames as u32)
                .map(|frame| start + span * f64::from(frame) / frames.max(1.0))
                .collect()
        };
        let cannot_loop = cycle.is_none() && !self.periods.is_empty();
        if let Some(cycle) = cycle.filter(|_| !self.is_simulated && !self.varies) {
            let moments = evenly((on_grid / cycle).ceil() * cycle, cycle);
            if !self.has_keys {
                cycles = cycles.min((MOST_REPEATED_KEYS / moments.len() as f64).ceil());
            }
            return Plan { moments, repeats: cycles as usize, length: cycle * cycles, cannot_loop };
        }
        let length = cycle.map_or(scene.duration, |cycle| cycle * cycles);
        let moments = if !(self.is_simulated || self.varies || cannot_loop) {
            vec![0.0]
        } else if on_grid > 0.0 {
            let step = (length * scene.fps / MOST_FRAMES).ceil().max(1.0) / scene.fps;
            let frames = (0..).map(|frame: u32| f64::from(frame) * step);
            frames.take_while(|time| *time < length - 1e-4).chain([length]).collect()
        } else {
            evenly(0.0, length)
        };
        Plan { moments, repeats: 1, length, cannot_loop }
    }
}

/// One for each object. Those that move alike share it.
pub(super) fn plans(scene: &Scene, still: Option<f64>) -> Outcome<Vec<Rc<Plan>>> {
    if let Some(time) = still {
        check_steps(time, scene.fps, "lower --time or `fps`")?;
        let plan = Plan { moments: vec![time], repeats: 1, length: 0.0, cannot_loop: false };
        return Ok(std::iter::repeat_n(Rc::new(plan), scene.object.len()).collect());
    }
    let mut keys = scene.object.iter().flat_map(|object| &object.key);
    let is_rescaled = keys.any(|key| key.scale.is_some());
    let named: HashMap<&str, &Object> =
        scene.object.iter().map(|it| (it.name.as_str(), it)).collect();
    let with_carriers = |object: &Object| {
        let carrier = |it: &&Object| {
            named.get(it.parent.as_deref().filter(|_| it.attach != Attach::Fixed)?).copied()
        };
        let mut motion = Motion::of(object, is_rescaled);
        let carriers = std::iter::successors(carrier(&object), carrier);
        for other in carriers.map(|carrier| Motion::of(carrier, is_rescaled)) {
            motion.periods.extend(other.periods);
            motion.is_simulated |= other.is_simulated;
            // What is carried has its keys in the poses that are sampled.
            motion.varies |= other.varies || motion.has_keys;
        }
        motion.periods.sort_unstable();
        motion.periods.dedup();
        motion
    };
    let motions: Vec<Motion> = scene.object.iter().map(with_carriers).collect();
    let simulated = motions.iter().filter(|motion| motion.is_simulated);
    let on_grid =
        simulated.map(|motion| motion.plan(scene, 1.0).length.max(1e-9)).fold(0.0, f64::max);

    let mut known: HashMap<Motion, Rc<Plan>> = HashMap::new();
    let plan = |motion: Motion| {
        let plan =
            known.entry(motion).or_insert_with_key(|it| it.plan(scene, on_grid).into()).clone();
        let fix = "a loop takes a whole period, so lower any long `period`, or `duration` or `fps`";
        check_steps(plan.moments.last().copied().unwrap_or(0.0), scene.fps, fix)?;
        let keys = (plan.repeats * plan.moments.len()) as f64;
        check_steps(plan.length, (keys / plan.length.max(1e-9)).floor(), "lower `duration`")
            .map(|()| plan)
    };
    motions.into_iter().map(plan).collect()
}

/// `world` has played the scene through.
pub(super) fn omissions(
    scene: &Scene,
    world: &World,
    plans: &[Rc<Plan>],
    is_still: bool,
    has_poured: bool,
) -> Vec<String> {
    let any = |has: fn(&Object) -> bool| scene.object.iter().any(has);
    let pouring = world.resource::<Pouring>();
    let poured = pouring.in_flight() + pouring.puddled() > 0.0 || (!is_still && has_poured);
    let deformers = scene.object.iter().flat_map(|object| object.effects.deformers());
    let notes = deformers.filter(|_| !is_still).filter_map(|deformer| deformer.not_baked);
    let others = [
        (
            any(|object| object.effects.liquid.is_some()),
            "ripples, bubbles, foam, films, layers and changes of colour in liquid, and its caustics, frost and the light that it throws, which need Wobble's shaders",
        ),
        (
            !is_still && any(|object| object.effects.liquid.is_some()),
            "waves on liquid, and its shape while it is thrown about, which a still bake keeps",
        ),
        (
            !is_still && any(|object| !object.action.is_empty()),
            "corks that come out and vessels that burst, which stay as they were; their liquid's level is kept",
        ),
        (poured, "streams of poured liquid, with their drops and puddles"),
        (
            plans.iter().any(|plan| plan.cannot_loop),
            "a loop of an object whose periods have no short common multiple; round them",
        ),
    ];
    let others = others.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    notes.chain(others).map(str::to_owned).collect()
}
