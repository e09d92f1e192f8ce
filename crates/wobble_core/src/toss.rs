//! Liquid that leaves the bottom of its vessel, taken as one body. This decides how much flies out,
//! so that volumes do not hang on the chaos of [`Thrown`](crate::thrown::Thrown).

use glam::Vec3;

use crate::geometry::{approach, smoothstep};
use crate::slosh::Swing;

/// Suction and surface tension hold liquid down as this share of gravity would.
const CLING: f32 = 0.25;
/// The share of a sideways wrench that drives liquid up the wall.
const RUN_UP: f32 = 0.45;
const STEPS_PER_SECOND: f32 = 1000.0;

/// What lies over a liquid's surface. Lengths are metres.
#[derive(Clone, Copy, Debug)]
pub struct Headroom {
    /// The empty volume over the surface's area.
    pub height: f32,
    /// The liquid's volume over that area.
    pub depth: f32,
    /// From the surface's middle to its side.
    pub radius: f32,
    /// The mouth's area over that area, as a vector that points out.
    pub mouth: Vec3,
}

/// How far a liquid has lifted along its surface's normal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toss {
    lift: f32,
    speed: f32,
    /// The speed that it has toward the wall that it ran up.
    aside: Vec3,
    /// The way that it lifts: the normal that it left with.
    heading: Vec3,
}

/// What a step threw out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ejection {
    /// A share of what the vessel held.
    pub share: f32,
    /// Its mean speed along the normal, relative to the vessel.
    pub speed: f32,
    /// Its velocity across that.
    pub aside: Vec3,
    /// Whether it left by the rim, and not by the whole mouth.
    pub is_overflow: bool,
}

impl Toss {
    /// In metres.
    pub fn lift(&self) -> f32 {
        self.lift
    }

    /// Whether it is on the bottom, and `swing` leaves it there.
    #[inline]
    pub fn stays_down(&self, swing: &Swing, gravity: Vec3) -> bool {
        self.lift == 0.0 && {
            let is_gentle =
                (swing.push + gravity).length_squared() <= 0.25 * gravity.length_squared();
            is_gentle || pull(swing, gravity) >= RUN_UP * wrench(swing, gravity)
        }
    }

    /// `drag` is the share of its speed that thick liquid loses in a second.
    pub fn step(
        &mut self,
        swing: &Swing,
        gravity: Vec3,
        room: Headroom,
        drag: f32,
        dt: f32,
    ) -> Ejection {
        let (drive, mut pull) = (RUN_UP * wrench(swing, gravity), pull(swing, gravity));
        let way = -swing.push.reject_from_normalized(swing.normal).normalize_or_zero();
        self.aside = self.aside / (1.0 + 5.0 * dt) + way * (drive * dt);
        // As much of the push as was a jolt comes at the start.
        let sudden = (swing.jolt.length() / (swing.surprise.length() * dt).max(1e-9)).min(1.0);
        let lifting =
            drive + if pull < 0.0 { (1.0 + CLING) * gravity.length() - pull } else { 0.0 };
        self.speed += lifting * sudden * dt;
        pull += lifting * sudden - drive;
        self.heading = if self.lift > 0.0 { self.heading } else { swing.normal };
        let (openness, aside) = (room.mouth.dot(self.heading).clamp(0.0, 1.0), self.aside);
        let steps = (dt * STEPS_PER_SECOND).ceil().clamp(1.0, 200.0);
        let (span, mut out, mut momentum) = (dt / steps, 0.0, 0.0);
        for step in 0..steps as u32 {
            self.speed = (self.speed - pull * span) / (1.0 + drag * span);
            self.lift += self.speed * span;
            // What meets the shoulder or the lid stops the rest.
            let (past, left) = ((self.lift - room.height - out).max(0.0), room.depth - out);
            let leaving = (past * openness).min(left);
            // Relative to the vessel as that will be at the end of the step.
            momentum += leaving * (self.speed - pull.min(0.0) * (dt - span * step as f32));
            out += leaving;
            self.lift -= past - leaving;
            self.speed *= (-(past - leaving) / (0.2 * left).max(1e-9)).exp();
            if !(self.lift > 0.0 && self.speed.is_finite()) {
                *self = Self::default();
            }
        }
        match out > 0.0 {
            true => Ejection {
                share: out / room.depth,
                speed: momentum / out,
                aside,
                is_overflow: false,
            },
            false => Ejection::default(),
        }
    }
}

/// Waves that break over the rim of a vessel that is shaken to and fro. They carry liquid off until there is
/// room for the height that they reach, which hangs on the motion and not on the frame rate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Breakers {
    /// The recent peaks of the vessel's speed to the side, and of how wild its push is, from 0 to 1.
    speed: f32,
    wildness: f32,
}

impl Breakers {
    /// Whether there are none, and `swing` starts none.
    #[inline]
    pub fn stay_calm(&self, swing: &Swing, gravity: Vec3) -> bool {
        self.wildness == 0.0 && swing.surprise.length_squared() <= 0.25 * gravity.length_squared()
    }

    /// `drag` is as for [`Toss::step`].
    pub fn step(
        &mut self,
        swing: &Swing,
        gravity: Vec3,
        room: Headroom,
        drag: f32,
        dt: f32,
    ) -> Ejection {
        let (axis, openness) = room.mouth.normalize_and_length();
        let (weight, fading) =
            (swing.push.dot(axis).max(gravity.length()).max(1.0), 1.0 - approach(dt, 0.25));
        let [push, surprise, surge] =
            [swing.push, swing.surprise, swing.surge].map(|it| it.reject_from_normalized(axis));
        let wild =
            smoothstep(0.55, 1.0, push.length().min(surprise.length()) * swing.lasting / weight);
        self.wildness = (self.wildness * fading - 0.5 * dt).max(wild).max(0.0);
        self.speed = (self.speed * fading).max(surge.length()) * f32::from(self.wildness > 0.0);
        // The wall pushes a wave up as a piston does, and the crest then flies on.
        let wave = (2.0 * self.speed * (room.depth / weight).sqrt()).min(room.radius);
        let over = (wave + self.speed * self.speed / (2.0 * weight) - room.height).max(0.0);
        let pace = self.wildness * openness.min(1.0) / (1.0 + 0.02 * drag * drag);
        let out = over.min(room.depth) * approach(dt * pace, 0.15);
        match out > 0.0 {
            true => Ejection {
                share: out / room.depth,
                speed: (weight * over).sqrt(),
                aside: surge * -0.6,
                is_overflow: true,
            },
            false => Ejection::default(),
        }
    }
}

/// What holds liquid to the bottom. A surface that merely lags behind a sideways push does not lift.
fn pull(swing: &Swing, gravity: Vec3) -> f32 {
    let up = (-gravity).normalize_or(swing.normal);
    swing.push.dot(swing.normal).max(swing.push.dot(up)) + CLING * gravity.length()
}

/// The sideways push that the liquid has had no time to settle against.
fn wrench(swing: &Swing, gravity: Vec3) -> f32 {
    let up = (-gravity).normalize_or(swing.normal);
    let [push, surprise] =
        [swing.push, swing.surprise].map(|it| it.reject_from_normalized(up).length());
    push.min(surprise)
}
