//! Steps one [`Panel`] by position-based dynamics, in small steps (Macklin and others, 2019) and with
//! long-range attachments (Kim, Chentanez and Müller, 2012). Points are metres in the world's axes.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A};

use super::constraints::{Bend, Contact, Link, Particle, collide, relax, straighten};
use super::hoist::Edge;
use super::panel::Panel;
use crate::geometry::{Bounds, Plane, rough_sine, scatter, smoothstep};

/// The shortest whole step, in seconds. Cloth that is pulled gently takes steps of up to twice this.
const STEP: f32 = 1.0 / 240.0;
/// The most that a force may move a node in a step, in cells. Time slows for cloth that is pulled harder, which
/// keeps its shape right and its flutter slow enough to see.
const HARDEST_PULL: f32 = 0.008;
/// Acceleration over the square of the air's speed, in 1/m, across the cloth and along it.
const PRESSURE: f32 = 0.75;
const FRICTION: f32 = 0.16;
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
        (self.gravity + self.air * (self.air.length() * PRESSURE / self.weight)).normalize_or_zero()
    }
}

/// One cloth's motion.
#[derive(Clone, Default)]
pub struct Drape {
    /// Each node, as the model and its skeleton would have it.
    pub rest: Vec<Vec3A>,
    /// Each node, as it is.
    pub now: Vec<Vec3A>,
    /// What [`Self::finish`] gives.
    pub offsets: Vec<Vec3A>,
    /// The mean side of a cell.
    pub cell: f32,
    /// The farthest that any of it is from a hold.
    pub length: f32,
    /// One for each free node.
    particles: Vec<Particle>,
    /// Along the threads, and across each cell.
    links: [Vec<Link>; 2],
    bends: Vec<Bend>,
    contacts: Vec<Contact>,
    /// Where each pin is to be at the end of the next step, and was at its start.
    anchors: Vec<[Vec3A; 2]>,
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
            vec![Particle::default(); panel.free.len()],
            panel.pins().map(|pin| [rest[pin]; 2]).collect(),
        );
        let phases = Vec2::new(scatter(seed), scatter(!seed)) * TAU;
        let mut drape = Self { rest, now: start, particles, anchors, phases, ..Self::default() };
        drape.measure(panel, linear);
        // Cloth that is exactly flat could never buckle.
        for (free, particle) in panel.free.iter().zip(&drape.particles) {
            let (node, at) = (usize::from(free.node), panel.place(free.node.into()).as_vec2());
            let crinkle = 0.03 * drape.cell.min(particle.leash) * (1.7 * at.x + phases.x).sin();
            drape.now[node] += normal(&drape.rest, free.around) * crinkle;
        }
        drape
    }

    /// Takes its lengths from the model at this scale.
    pub fn measure(&mut self, panel: &Panel, linear: Mat3A) {
        let gap = |a: Vec3, b: Vec3| (linear * Vec3A::from(a - b)).length() * panel.slack;
        let is_free = |node: u16| f32::from(panel.pins.binary_search(&node).is_err());
        let link = |&ends: &[u16; 2]| Link {
            ends,
            length_squared: gap(panel.rest[usize::from(ends[0])], panel.rest[usize::from(ends[1])])
                .powi(2),
            shares: ends.map(|end| is_free(end) / (is_free(ends[0]) + is_free(ends[1]))),
        };
        let bend = |ends: &[u16; 2]| {
            let [from, middle, to] = [ends[0], ends[0].midpoint(ends[1]), ends[1]];
            let at = |node: u16| panel.rest[usize::from(node)];
            Bend {
                link: link(ends),
                rise_squared: gap(at(middle), at(from).midpoint(at(to))).powi(2),
                share: is_free(middle),
            }
        };
        self.links = [0, 1].map(|family| panel.links[family].iter().map(link).collect());
        self.bends = panel.links[2].iter().map(bend).collect();
        let threads = self.links[0].iter().map(|link| link.length_squared.sqrt());
        self.cell = (threads.sum::<f32>() / self.links[0].len().max(1) as f32).max(1e-9);
        for (free, particle) in panel.free.iter().zip(&mut self.particles) {
            let [from, to] = [free.pin, free.node].map(|node| panel.place(node.into()).as_vec2());
            let steps = (to - from).abs().max_element();
            let at = |step: u32| {
                panel.between(from.lerp(to, step as f32 / steps), |node| panel.rest[node])
            };
            particle.leash = (0..steps as u32).map(|step| gap(at(step), at(step + 1))).sum();
        }
        self.length =
            self.particles.iter().map(|particle| particle.leash).fold(self.cell, f32::max);
    }

    /// Moves it with no push on it, as over a teleport.
    pub fn carry(&mut self, by: Affine3A) {
        let anchors = self.anchors.iter_mut().flatten();
        self.now
            .iter_mut()
            .chain(&mut self.rest)
            .chain(anchors)
            .for_each(|at| *at = by.transform_point3a(*at));
        self.particles.iter_mut().for_each(|it| it.velocity = by.matrix3 * it.velocity);
    }

    /// Changes the velocity of the frame that it is measured in.
    pub fn kick(&mut self, kick: Vec3) {
        self.particles.iter_mut().for_each(|it| it.velocity -= Vec3A::from(kick));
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
        let (middle, half) = (Vec3A::from(bounds.center()), 0.5 * Vec3A::from(bounds.extent()));
        for ((free, particle), index) in panel.free.iter().zip(&self.particles).zip(0..) {
            let (node, from) = (usize::from(free.node), self.now[usize::from(free.node)]);
            let own = to_own.transform_point3a(from);
            let closing = poses[1].transform_point3a(own) - from - particle.velocity * dt;
            let reach = margin(node) + 0.3 * self.cell + closing.length();
            if ((own - middle).abs() - half).cmpgt(per_metre * reach).any() {
                continue;
            }
            if let Some(plane) = tangent(own.into(), reach * widest) {
                let (point, normal) = (
                    plane.project(own.into()),
                    (slopes * Vec3A::from(plane.normal)).normalize_or_zero(),
                );
                let offsets = poses
                    .map(|pose| normal.dot(pose.transform_point3a(point.into())) + margin(node));
                let speed = (offsets[1] - offsets[0]) / dt;
                self.contacts.push(Contact {
                    normal,
                    offsets,
                    speed,
                    node: free.node,
                    particle: index,
                });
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
        for (anchor, pin) in self.anchors.iter_mut().zip(panel.pins()) {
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
            *anchor = [anchor[1], place];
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
        let mut fastest = 0.0f32;
        for (free, particle) in panel.free.iter().zip(&mut self.particles) {
            particle.air = (weather.air
                + gust.map_or(Vec3::ZERO, |gust| gust(self.now[usize::from(free.node)].into())))
            .into();
            fastest = fastest.max(particle.air.length_squared());
        }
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
        self.tighten((240.0 * dt).min(1.0));
        self.contacts.clear();
    }

    /// Takes up what stretch is left.
    fn tighten(&mut self, rate: f32) {
        for _ in 0..2 {
            relax(&mut self.now, &self.links[1], |error| rate * error.max(0.0));
            relax(&mut self.now, &self.links[0], |error| rate * error.max(0.0));
        }
        collide(&mut self.now, &mut self.particles, &self.contacts, 1.0, self.cell);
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
        let down = Vec3A::from(weather.gravity.normalize_or(Vec3::Y));
        let slant =
            downwind.cross(Vec3A::new(0.3, 0.8, 0.52)) + downwind.any_orthogonal_vector() * 0.2;
        for (free, particle) in panel.free.iter().zip(&mut self.particles) {
            let (at, normal) = (self.now[usize::from(free.node)], normal(&self.now, free.around));
            let passing = (particle.air - particle.velocity).length();
            // Still air and the weave damp a slow swing too.
            let rates = (Vec2::new(PRESSURE, FRICTION) * (lightness * passing)
                + Vec2::new(1.6, 0.7))
                * span;
            // Air that runs along cloth sheds vortices, whose pressure travels down it.
            let (along, aside) = (wavenumber * at.dot(downwind), wavenumber * at.dot(slant));
            let across = self.rest[usize::from(free.node)].y * wavenumber;
            let wave = rough_sine(along + 0.35 * across - self.phases.x)
                + 0.6 * rough_sine(0.7 * along - 0.45 * (across + aside) - self.phases.y);
            let edge_on = (1.0 - 1.6 * normal.dot(downwind).powi(2)).max(0.06);
            let shed = (0.62 + 0.3 * smoothstep(6.0, 12.0, speed))
                * weather.flutter
                * PRESSURE
                * lightness
                * speed
                * speed
                * edge_on;
            particle.pull = Vec3A::from(weather.gravity) + normal * (shed * wave);
            // A hoist is stiff enough that a flag in a calm keeps to its own side of the pole.
            if panel.flies() && particle.leash < 1.5 * self.cell {
                let aside = (self.rest[usize::from(free.node)] - at).reject_from_normalized(down)
                    / self.cell;
                particle.pull += aside * (3.0 * weather.gravity.length() * (1.0 - self.breeze));
            }
            (particle.normal, particle.drag) = (normal, rates / (1.0 + rates));
        }
    }

    /// `usual` is the length of a whole step, and `share` how much of the frame is done after this one.
    fn substep(&mut self, panel: &Panel, span: f32, usual: f32, share: f32) {
        let Self { now, rest, particles, links, bends, .. } = self;
        let fastest = 0.5 * self.cell / usual;
        for (&[from, to], pin) in self.anchors.iter().zip(panel.pins()) {
            now[pin] = to + (from - to) * (1.0 - share);
        }
        for (free, particle) in panel.free.iter().zip(particles.iter_mut()) {
            let Particle { normal, drag, .. } = *particle;
            let velocity = particle.velocity + particle.pull * span;
            let slip = particle.air - velocity;
            let velocity =
                velocity + slip * drag.y + normal * (slip.dot(normal) * (drag.x - drag.y));
            let velocity = velocity.clamp(Vec3A::splat(-fastest), Vec3A::splat(fastest));
            let at = &mut now[usize::from(free.node)];
            *at += velocity * span;
            // What the constraints move it by is added below. A very short step would make a jolt of that.
            particle.velocity = velocity - *at / usual;
        }
        let [threads, diagonals] = links;
        // A shorter step corrects less, so that it is as stiff at any frame rate.
        let rate = (span / usual).min(1.0);
        // A gale would put kinks in it that are too sharp for the grid.
        let stiffness = (0.012 + 0.02 * self.gale) * (usual / STEP).max(1.0).powi(2);
        // Woven cloth gathers on the bias, but gives very little.
        let shear = |error: f32| {
            rate * (error.max(4.0 * stiffness * error) + 0.6 * (error + MOST_GATHER).min(0.0))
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
        for (free, particle) in panel.free.iter().zip(particles.iter()) {
            let (node, pin) = (usize::from(free.node), now[usize::from(free.pin)]);
            now[node] = pin + (now[node] - pin).clamp_length_max(particle.leash);
            if free.freedom < 0.99 {
                now[node] = rest[node]
                    + (now[node] - rest[node])
                        .clamp_length_max(2.0 * particle.leash * free.freedom);
            }
        }
        for (free, particle) in panel.free.iter().zip(particles.iter_mut()) {
            particle.velocity += now[usize::from(free.node)] / usual;
        }
        collide(now, particles, &self.contacts, share, self.cell);
    }

    /// Gives each node's offset from its rest, such that a quadratic B-spline through those meets the nodes.
    /// Call it after the last step of a frame.
    pub fn finish(&mut self, panel: &Panel) {
        for line in &panel.beyond {
            let [node, near, far] = line.map(usize::from);
            self.now[node] = self.rest[node] + 2.0 * (self.now[near] - self.rest[near])
                - (self.now[far] - self.rest[far]);
        }
        let (stride, Self { now, rest, offsets, links, .. }) = (panel.stride(), self);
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
        offsets.iter_mut().zip(&*rest).for_each(|(offset, rest)| *offset += rest);
        // A B-spline stretches no more than the net of its nodes does.
        for links in [1, 0, 0].map(|family| &links[family]) {
            relax(offsets, links, |error| (error - DRAWN_STRETCH).max(0.0));
        }
        offsets.iter_mut().zip(&*rest).for_each(|(offset, rest)| *offset -= rest);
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
        self.particles.iter_mut().for_each(|it| it.velocity *= 0.85);
    }

    /// Each free node, with how far it is from a hold and the cloth's normal there.
    pub fn loose<'a>(&'a self, panel: &'a Panel) -> impl Iterator<Item = (usize, f32, Vec3A)> + 'a {
        panel
            .free
            .iter()
            .zip(&self.particles)
            .map(|(free, it)| (free.node.into(), it.leash * free.freedom, it.normal))
    }
}

fn normal(nodes: &[Vec3A], around: [u16; 4]) -> Vec3A {
    let [left, right, under, over] = around.map(|node| nodes[usize::from(node)]);
    (right - left).cross(over - under).normalize_or_zero()
}
