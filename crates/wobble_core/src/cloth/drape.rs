//! Steps one [`Panel`] by position-based dynamics, in small steps (Macklin and others, 2019) and with
//! long-range attachments (Kim, Chentanez and Müller, 2012). Points are metres in the world's axes.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec4};

use super::bands::Span;
use super::constraints::{Bend, Contact, Link, Particle, collide, relax, straighten};
use super::hoist::Edge;
use super::panel::Panel;
use crate::geometry::{Bounds, Plane, scatter, smoothstep};
use crate::lanes::{Vec3x4, rough_sines};

/// The shortest whole step, in seconds. Cloth that is pulled gently takes steps of up to twice this.
const STEP: f32 = 1.0 / 240.0;
/// The most that a force may move a node in a step, in cells. Time slows for cloth that is pulled harder, which
/// keeps its shape right and its flutter slow enough to see.
const HARDEST_PULL: f32 = 0.008;
/// Acceleration over the square of the air's speed, in 1/m, across the cloth and along it.
const PRESSURE: f32 = 0.75;
const FRICTION: f32 = 0.16;
/// The same from still air and the weave, which damp a slow swing too, in 1/s.
const DAMPING: [f32; 2] = [1.6, 0.7];
/// A flag that flies from a pole is lighter than a cape or a curtain by this much.
const BUNTING: f32 = 3.2;
/// Waves run down cloth at about this share of the wind's speed.
const WAVE_SPEED: f32 = 0.48;
/// A B-spline smooths each node by an eighth of its neighbours.
const SHARPENING: f32 = 0.11;
/// The most that undoing that may stretch a link.
const DRAWN_STRETCH: f32 = 0.033;
/// How far a link across a cell may shorten. Sharper folds would lose area when they are smoothed.
const MOST_GATHER: f32 = 0.06;

/// What pushes cloth about.
#[derive(Clone, Copy, Debug)]
pub struct Weather {
    /// The air's velocity past it, leaving out local sources.
    pub air: Vec3,
    /// In m/s².
    pub gravity: Vec3,
    /// 1 is a light flag.
    pub weight: f32,
    /// 1 is usual.
    pub flutter: f32,
}

impl Weather {
    /// The direction in which a sheet that is held by its top comes to hang.
    pub fn hang(&self) -> Vec3 {
        let drag = self.air.length() * PRESSURE / self.weight + DAMPING[0];
        (self.gravity + self.air * drag).normalize_or_zero()
    }

    /// What is left of it just before a wall with this normal.
    #[must_use]
    pub fn sheltered(self, wall: Vec3) -> Self {
        // Wind along a wall still gets behind the cloth.
        let air = self.air.reject_from_normalized(wall) * 0.4
            + wall * (0.2 * self.air.length() + 0.4 * self.air.dot(wall).max(0.0));
        Self { air: air * (6.0 / (4.5 + air.length())), ..self }
    }
}

/// One cloth's motion.
#[derive(Clone, Default)]
pub struct Drape {
    /// Each node, as the model and its skeleton would have it.
    pub rest: Vec<Vec3A>,
    /// Each node, as the last step left it.
    now: Vec<Vec3A>,
    /// What [`Self::finish`] gives.
    pub offsets: Vec<Vec3A>,
    /// The mean side of a cell.
    pub cell: f32,
    /// The farthest that any of it is from a hold.
    pub length: f32,
    /// These two have one for each of the panel's bunches.
    nodes: Vec<Vec3x4>,
    particles: Vec<Particle>,
    /// Along the threads, and across each cell.
    links: [Vec<Link>; 2],
    bends: Vec<Bend>,
    contacts: Vec<Contact>,
    /// Room for [`Self::finish`] to work in.
    drawn: Vec<Vec3x4>,
    /// Where each pin is at the start of the next step, and is to be at its end.
    anchors: [Vec<Vec3A>; 2],
    /// In radians, of the two waves that the air sheds.
    phases: Vec2,
    /// From 0 in a calm to 1 in a gale.
    gale: f32,
    is_backward: bool,
    /// From 0 in a calm to 1 in a wind that holds a flag out.
    breeze: f32,
}

impl Drape {
    /// `linear` is from the model to the world's axes. `rest` and `start` have a place for each node.
    pub fn new(
        panel: &Panel,
        linear: Mat3A,
        rest: Vec<Vec3A>,
        start: Vec<Vec3A>,
        seed: u32,
    ) -> Self {
        let (particles, anchors) = (
            vec![Particle::default(); panel.bands.bunches.len()],
            [(); 2].map(|()| panel.pins().map(|pin| rest[pin]).collect()),
        );
        let phases = Vec2::new(scatter(seed), scatter(!seed)) * TAU;
        let mut drape = Self { rest, now: start, particles, anchors, phases, ..Self::default() };
        drape.measure(panel, linear);
        let bunches = &panel.bands.bunches;
        let flat = Vec::from_iter(bunches.iter().map(|it| Vec3x4::gather(&drape.rest, it.nodes)));
        // Cloth that is exactly flat could never buckle.
        for ((bunch, particle), &here) in bunches.iter().zip(&drape.particles).zip(&flat) {
            let wave = |node: u16| (1.7 * panel.place(node.into()).x as f32 + phases.x).sin();
            let depth = 0.03 * particle.leash.min(Vec4::splat(drape.cell));
            let crinkle = bunch.normals(here, &flat) * (depth * Vec4::from(bunch.nodes.map(wave)));
            drape.nodes.push(Vec3x4::gather(&drape.now, bunch.nodes) + crinkle);
        }
        drape
    }

    /// Takes its lengths from the model at this scale.
    pub fn measure(&mut self, panel: &Panel, linear: Mat3A) {
        let gap = |a: Vec3, b: Vec3| (linear * Vec3A::from(a - b)).length() * panel.slack;
        let at = |node: u16| panel.rest[usize::from(node)];
        let is_free = |node: u16| f32::from(!panel.is_held[usize::from(node)]);
        let each = |span: &Span, absent: f32, value: &dyn Fn([u16; 2]) -> f32| {
            Vec4::from(span.ends.map(|ends| ends.map_or(absent, value)))
        };
        let link = |span: &Span| Link {
            from: span.from,
            to: span.to,
            length_squared: each(span, 1.0, &|[from, to]| gap(at(from), at(to)).powi(2)),
            shares: [0, 1].map(|end| {
                each(span, 0.0, &|ends| is_free(ends[end]) / (is_free(ends[0]) + is_free(ends[1])))
            }),
        };
        let bend = |span: &Span| {
            let rise = |[from, to]: [u16; 2]| gap(at(from.midpoint(to)), at(from).midpoint(at(to)));
            Bend {
                link: link(span),
                middle: span.middle,
                rise_squared: each(span, 0.0, &rise).powf(2.0) + 1e-9 * link(span).length_squared,
                share: each(span, 0.0, &|[from, to]| is_free(from.midpoint(to))),
            }
        };
        let spans = &panel.bands.spans;
        self.links = [0, 1].map(|family| spans[family].iter().map(link).collect());
        self.bends = spans[2].iter().map(bend).collect();
        let threads = || spans[0].iter().flat_map(|span| span.ends).flatten();
        let total: f32 = threads().map(|[from, to]| gap(at(from), at(to))).sum();
        self.cell = (total / threads().count().max(1) as f32).max(1e-9);
        for (bunch, particle) in panel.bands.bunches.iter().zip(&mut self.particles) {
            let leash = |lane: usize| {
                let ends = [panel.pins[usize::from(bunch.pins[lane])], bunch.nodes[lane]];
                let [from, to] = ends.map(|node| panel.place(node.into()).as_vec2());
                let steps = (to - from).abs().max_element() * bunch.free[lane];
                let at = |step: u32| {
                    panel.between(from.lerp(to, step as f32 / steps), |node| panel.rest[node])
                };
                (0..steps as u32).map(|step| gap(at(step), at(step + 1))).sum()
            };
            particle.leash = Vec4::from([0, 1, 2, 3].map(leash));
        }
        self.length =
            self.particles.iter().map(|it| it.leash.max_element()).fold(self.cell, f32::max);
    }

    /// Moves it with no push on it, as over a teleport.
    pub fn carry(&mut self, by: Affine3A) {
        let anchors = self.anchors.iter_mut().flatten();
        self.now
            .iter_mut()
            .chain(&mut self.rest)
            .chain(anchors)
            .for_each(|at| *at = by.transform_point3a(*at));
        self.nodes.iter_mut().for_each(|at| *at = at.transformed(&by));
        for it in &mut self.particles {
            (it.velocity, it.rest) = (it.velocity.turned(&by.matrix3), it.rest.transformed(&by));
        }
    }

    /// Changes the velocity of the frame that it is measured in.
    pub fn kick(&mut self, kick: Vec3) {
        self.particles.iter_mut().for_each(|it| it.velocity -= Vec3x4::splat(kick));
    }

    /// Round its nodes.
    pub fn bounds(&self) -> Bounds {
        let (min, max) = self
            .now
            .iter()
            .fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        Bounds { min: min.into(), max: max.into() }
    }

    /// Keeps it out of a solid for the next step of `dt` seconds, in which that moves between `poses`. `bounds` and
    /// `tangent`, which gives the plane that is nearest a point if that is within a distance, are in the
    /// solid's own space. `margin` is the gap that each node keeps.
    pub fn avoid(
        &mut self,
        panel: &Panel,
        (poses, bounds, dt): ([Affine3A; 2], Bounds, f32),
        tangent: impl Fn(Vec3, f32) -> Option<Plane>,
        margin: impl Fn(usize) -> f32,
    ) {
        let (to_own, slopes) = (poses[0].inverse(), poses[1].matrix3.inverse().transpose());
        let per_metre = [slopes.x_axis, slopes.y_axis, slopes.z_axis].map(Vec3A::length);
        let (per_metre, widest) =
            (Vec3A::from(per_metre), per_metre.into_iter().fold(0.0, f32::max));
        let (middle, half) = (Vec3x4::splat(bounds.center()), Vec3x4::splat(0.5 * bounds.extent()));
        let all = panel.bands.bunches.iter().zip(&self.particles).zip(&self.nodes);
        for (index, ((bunch, particle), &from)) in all.enumerate() {
            let own = from.transformed(&to_own);
            let closing = own.transformed(&poses[1]) - from - particle.velocity * dt;
            let margins = Vec4::from(bunch.nodes.map(|node| margin(node.into())));
            let reach = margins + 0.3 * self.cell + closing.length();
            let beyond = (own - middle).map(Vec4::abs) - half - Vec3x4::splat(per_metre) * reach;
            let outside = beyond.x.max(beyond.y).max(beyond.z);
            let near = (outside.cmple(Vec4::ZERO) & bunch.free.cmpgt(Vec4::ZERO)).bitmask();
            if near == 0 {
                continue;
            }
            let (mut normals, mut points) = ([Vec3A::ZERO; 4], own.lanes());
            for lane in (0..4).filter(|lane| near >> lane & 1 == 1) {
                if let Some(plane) = tangent(points[lane].into(), reach[lane] * widest) {
                    points[lane] = plane.project(points[lane].into()).into();
                    normals[lane] = plane.normal.into();
                }
            }
            if normals != [Vec3A::ZERO; 4] {
                let normal = Vec3x4::new(normals).turned(&slopes).normalize_or_zero();
                let (point, margins) = (Vec3x4::new(points), margins * normal.dot(normal));
                let offsets = poses.map(|pose| normal.dot(point.transformed(&pose)) + margins);
                let speed = (offsets[1] - offsets[0]) / dt;
                self.contacts.push(Contact { normal, offsets, speed, bunch: index });
            }
        }
    }

    /// Says where the model has each node at the end of the next step. `pole` is a point on its axis and that axis.
    pub fn pose(
        &mut self,
        panel: &Panel,
        rest: impl Iterator<Item = Vec3A>,
        pole: Option<(Vec3A, Vec3A)>,
    ) {
        self.rest.iter_mut().zip(rest).for_each(|(own, at)| *own = at);
        self.anchors.swap(0, 1);
        for (anchor, pin) in self.anchors[1].iter_mut().zip(panel.pins()) {
            let mut place = self.rest[pin];
            if let Some(((point, axis), edge)) = pole.zip(panel.edge) {
                let next = pin.wrapping_add_signed(-edge.outward().x as isize);
                let [from, to] = [self.rest[next], self.now[next]]
                    .map(|at| (at - point).reject_from_normalized(axis));
                let angle = from.cross(to).dot(axis).atan2(from.dot(to));
                // It stays put until a wind would wrap it round the pole.
                let swivel = angle * smoothstep(1.25, 2.2, angle.abs()) * self.breeze;
                if swivel != 0.0 {
                    place = point + Mat3A::from_axis_angle(axis.into(), swivel) * (place - point);
                }
            }
            *anchor = place;
        }
    }

    /// Advances by `dt` seconds, of which a sixtieth suits. `gust` gives what local sources add to the air at a point.
    pub fn step(
        &mut self,
        panel: &Panel,
        weather: Weather,
        gust: Option<&dyn Fn(Vec3) -> Vec3>,
        dt: f32,
    ) {
        let (mut fastest, bunches) = (Vec4::ZERO, &panel.bands.bunches);
        for ((bunch, particle), at) in bunches.iter().zip(&mut self.particles).zip(&self.nodes) {
            particle.air = Vec3x4::splat(weather.air);
            if let Some(gust) = gust {
                particle.air += Vec3x4::new(at.lanes().map(|at| gust(at.into()).into()));
            }
            fastest = fastest.max(particle.air.dot(particle.air) * bunch.free);
            particle.rest = Vec3x4::gather(&self.rest, bunch.nodes);
            let pin = |end: usize| Vec3x4::gather(&self.anchors[end], bunch.pins);
            particle.pin = [pin(0), pin(1)];
        }
        let fastest = fastest.max_element();
        let lightness = if panel.flies() {
            BUNTING
        } else if panel.is_taut {
            2.0
        } else {
            1.0
        } / weather.weight;
        let hardest = weather.gravity.length() + 0.5 * PRESSURE * lightness * fastest;
        let load = hardest / weather.gravity.length().max(1.0);
        self.gale = smoothstep(1.5, 5.0, load);
        let most = HARDEST_PULL
            * self.cell
            * match panel.edge {
                // Tethers carry most of the load on cloth that hangs.
                Some(Edge::Top) => 1.9 - 0.9 * smoothstep(1.5, 2.8, load),
                Some(_) => 1.0,
                None => 0.6,
            };
        self.breeze = smoothstep(0.5, 4.0, fastest);
        let usual = (most / hardest).sqrt().min(2.0 * STEP);
        let steps = (dt / usual.max(STEP) - 0.01).ceil().max(1.0);
        let span = dt / steps * (usual / STEP).min(1.0);
        for step in 0..steps as u32 {
            if step % 2 == 0 {
                self.blow(panel, weather, lightness, span, (steps - step as f32).min(2.0));
            }
            self.substep(panel, span, usual, (step + 1) as f32 / steps);
        }
        self.tighten();
        self.contacts.clear();
        bunches.iter().zip(&self.nodes).for_each(|(it, at)| at.scatter(&mut self.now, it.nodes));
    }

    /// Takes up what stretch is left.
    fn tighten(&mut self) {
        for links in [1, 0, 1, 0].map(|family| &self.links[family]) {
            relax(&mut self.nodes, links, |error| error.max(Vec4::ZERO));
        }
        collide(&mut self.nodes, &mut self.particles, &self.contacts, 1.0, self.cell);
    }

    /// Works out the forces for the next so many steps.
    fn blow(&mut self, panel: &Panel, weather: Weather, lightness: f32, span: f32, steps: f32) {
        let (downwind, speed) = Vec3A::from(weather.air).normalize_and_length();
        let (downwind, wavenumber) = (
            if speed > 0.0 { downwind } else { Vec3A::ZERO },
            TAU * (1.0 + 0.9 * speed / (speed + 10.0)) / self.length.max(5.0 * self.cell),
        );
        let wavenumber = wavenumber.min(1.15 / self.cell);
        self.phases = (self.phases
            + Vec2::new(1.0, 0.63) * (WAVE_SPEED * speed * wavenumber * span * steps))
            % TAU;
        let down = Vec3x4::splat(weather.gravity.normalize_or(Vec3::Y));
        let slant =
            downwind.cross(Vec3A::new(0.3, 0.8, 0.52)) + downwind.any_orthogonal_vector() * 0.2;
        let (downwind, slant) = (Vec3x4::splat(downwind), Vec3x4::splat(slant));
        let shed = (0.62 + 0.3 * smoothstep(6.0, 12.0, speed))
            * (weather.flutter * PRESSURE * lightness * speed * speed);
        let hoist = 3.0 * weather.gravity.length() * (1.0 - self.breeze) / self.cell;
        let all = panel.bands.bunches.iter().zip(&mut self.particles).zip(&self.nodes);
        for ((bunch, particle), &at) in all {
            let normal = bunch.normals(at, &self.nodes);
            let passing = lightness * (particle.air - particle.velocity).length();
            let drag = |rate: Vec4| rate * span / (1.0 + rate * span);
            particle.drag =
                [drag(PRESSURE * passing + DAMPING[0]), drag(FRICTION * passing + DAMPING[1])];
            // Air that runs along cloth sheds vortices, whose pressure travels down it.
            let (along, aside) = (wavenumber * at.dot(downwind), wavenumber * at.dot(slant));
            let (across, facing) = (particle.rest.y * wavenumber, normal.dot(downwind));
            let wave = rough_sines(along + 0.35 * across - self.phases.x)
                + 0.6 * rough_sines(0.7 * along - 0.45 * (across + aside) - self.phases.y);
            let edge_on = (1.0 - 1.6 * facing * facing).max(Vec4::splat(0.06));
            particle.pull = Vec3x4::splat(weather.gravity) + normal * (shed * edge_on * wave);
            particle.normal = normal;
            // A hoist is stiff enough that a flag in a calm keeps to its own side of the pole.
            if panel.flies() {
                let (is_hoist, back) =
                    (particle.leash.cmplt(Vec4::splat(1.5 * self.cell)), particle.rest - at);
                particle.pull += (back - down * back.dot(down))
                    * Vec4::select(is_hoist, Vec4::splat(hoist), Vec4::ZERO);
            }
        }
    }

    /// `usual` is the length of a whole step, and `share` how much of the frame is done after this one.
    fn substep(&mut self, panel: &Panel, span: f32, usual: f32, share: f32) {
        let (cell, fastest) = (self.cell, Vec4::splat(0.5 * self.cell / usual));
        let Self { nodes: now, particles, links, bends, .. } = self;
        let bunches = &panel.bands.bunches;
        let pin = |&Particle { pin: [from, to], .. }: &Particle| to + (from - to) * (1.0 - share);
        for ((bunch, particle), at) in bunches.iter().zip(&mut *particles).zip(&mut *now) {
            let Particle { normal, drag, .. } = *particle;
            let velocity = particle.velocity + particle.pull * span;
            let slip = particle.air - velocity;
            let velocity =
                velocity + slip * drag[1] + normal * (slip.dot(normal) * (drag[0] - drag[1]));
            let velocity = velocity.map(|own| own.clamp(-fastest, fastest));
            *at = (*at + velocity * span) * bunch.free + pin(particle) * (1.0 - bunch.free);
            // What the constraints move it by is added below. A very short step would make a jolt of that.
            particle.velocity = velocity - *at * usual.recip();
        }
        let [threads, diagonals] = links;
        // A shorter step corrects less, so that it is as stiff at any frame rate.
        let rate = (span / usual).min(1.0);
        // A gale would put kinks in it that are too sharp for the grid.
        let stiffness = (0.012 + 0.02 * self.gale) * (usual / STEP).max(1.0).powi(2);
        // Woven cloth gathers on the bias, but gives very little.
        let shear = |error: Vec4| {
            rate * (error.max(4.0 * stiffness * error)
                + 0.6 * (error + MOST_GATHER).min(Vec4::ZERO))
        };
        // Tension between holds is many times the load.
        let rounds = 0..if panel.edge.is_none() { 5 } else { 1 };
        // Constraints that are always met in one order push it round, a little in each step.
        self.is_backward = !self.is_backward;
        if self.is_backward {
            rounds.for_each(|_| relax(now, threads.iter().rev(), |error| error * rate));
            relax(now, diagonals.iter().rev(), shear);
            straighten(now, bends.iter().rev(), stiffness * rate, rate);
        } else {
            straighten(now, bends.iter(), stiffness * rate, rate);
            relax(now, diagonals.iter(), shear);
            rounds.for_each(|_| relax(now, threads.iter(), |error| error * rate));
        }
        for ((bunch, particle), at) in bunches.iter().zip(&mut *particles).zip(&mut *now) {
            let (pin, Particle { rest, leash, .. }) = (pin(particle), *particle);
            *at = pin + (*at - pin).clamp_length_max(leash);
            let is_masked = bunch.freedom.cmplt(Vec4::splat(0.99)) & bunch.free.cmpgt(Vec4::ZERO);
            if is_masked.any() {
                let reach = Vec4::select(is_masked, 2.0 * leash * bunch.freedom, Vec4::INFINITY);
                *at = rest + (*at - rest).clamp_length_max(reach);
            }
            particle.velocity += *at * usual.recip();
        }
        collide(now, particles, &self.contacts, share, cell);
    }

    /// Gives each node's offset from its rest, such that a quadratic B-spline through those meets the nodes.
    /// Call it after the last step of a frame.
    pub fn finish(&mut self, panel: &Panel) {
        for line in &panel.beyond {
            let [node, near, far] = line.map(usize::from);
            self.now[node] = self.rest[node] + 2.0 * (self.now[near] - self.rest[near])
                - (self.now[far] - self.rest[far]);
        }
        let Self { now, rest, offsets, links, drawn, .. } = self;
        let stride = panel.stride();
        offsets.resize(now.len(), Vec3A::ZERO);
        let moved = |node: usize| now[node] - rest[node];
        for (node, offset) in offsets.iter_mut().enumerate().take(now.len() - stride).skip(stride) {
            let around =
                moved(node - 1) + moved(node + 1) + moved(node - stride) + moved(node + stride);
            *offset = moved(node) * (1.0 + 4.0 * SHARPENING) - around * SHARPENING;
        }
        let carry_on = |offsets: &mut [Vec3A]| {
            for line in &panel.beyond {
                let [node, near, far] = line.map(usize::from);
                offsets[node] = 2.0 * offsets[near] - offsets[far];
            }
        };
        let bunches = || panel.bands.bunches.iter().zip(&self.particles);
        drawn.clear();
        drawn.extend(bunches().map(|(it, own)| Vec3x4::gather(offsets, it.nodes) + own.rest));
        // A B-spline stretches no more than the net of its nodes does.
        for links in [1, 0, 0].map(|family| &links[family]) {
            relax(drawn, links, |error| (error - DRAWN_STRETCH).max(Vec4::ZERO));
        }
        for ((bunch, particle), &at) in bunches().zip(&*drawn) {
            (at - particle.rest).scatter(offsets, bunch.nodes);
        }
        carry_on(offsets);
        // Held nodes have to be met exactly. Those on the grid's edge already are.
        for _ in 0..if panel.has_inner_pins { 4 } else { 0 } {
            for pin in panel.pins() {
                let row =
                    |at: usize| 0.75 * offsets[at] + 0.125 * (offsets[at - 1] + offsets[at + 1]);
                let met = 0.75 * row(pin) + 0.125 * (row(pin - stride) + row(pin + stride));
                offsets[pin] += moved(pin) - met;
            }
            carry_on(offsets);
        }
    }

    /// Takes away most of its speed, so that it comes to rest sooner.
    pub fn calm(&mut self) {
        self.particles.iter_mut().for_each(|it| it.velocity = it.velocity * 0.85);
    }

    /// Four nodes at a time, with how far each may move from a hold, and the cosine between the cloth's normal
    /// there and `way`.
    pub fn loose<'a>(
        &'a self,
        panel: &'a Panel,
        way: Vec3,
    ) -> impl Iterator<Item = ([u16; 4], Vec4, Vec4)> + 'a {
        (panel.bands.bunches.iter().zip(&self.particles)).map(move |(bunch, it)| {
            (bunch.nodes, it.leash * bunch.freedom, it.normal.dot(Vec3x4::splat(way)))
        })
    }
}
