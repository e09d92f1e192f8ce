//! Liquid that leaves the bottom of its vessel, taken as one body. This decides how much flies out,
//! so that volumes do not hang on the chaos of [`Thrown`](crate::thrown::Thrown).

use glam::Vec3;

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
            true => Ejection { share: out / room.depth, speed: momentum / out, aside },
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
