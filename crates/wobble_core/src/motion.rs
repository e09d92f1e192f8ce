//! Works out how an object moves from where it is each frame.

use glam::{Affine3, Affine3A, Mat3, Vec3};

/// A gain of speed above this many times √(g·size), in one frame, is a jump and not motion.
const JUMP: f32 = 10.0;
/// The same for turning, in radians a second.
const JUMP_SPIN: f32 = 60.0;
/// In metres: rounding that is finer than this does no harm.
const JITTER: f32 = 5e-4;
const EARTH_GRAVITY: f32 = 9.81;

/// How an object moved in one frame, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Movement {
    /// In metres a second.
    pub velocity: Vec3,
    /// The change of velocity since the last frame. Zero on spawning and over a teleport.
    pub kick: Vec3,
    /// The axis of turning, as long as its rate in radians a second.
    pub spin: Vec3,
    /// The change of spin since the last frame.
    pub twist: Vec3,
    /// The seconds over which `kick` was measured, or 0 if this frame measured nothing.
    pub elapsed: f32,
}

/// One frame's knowledge of an object.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// From the object's space to the world.
    pub pose: Affine3A,
    /// Seconds since the last sighting, on the clock that moves the object.
    pub elapsed: f32,
    /// The velocity, if the game knows it.
    pub velocity: Option<Vec3>,
    /// Whether the game says that it jumped here.
    pub teleported: bool,
}

/// Remembers an object's last pose and speed.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    pose: Option<Affine3>,
    velocity: Vec3,
    spin: Vec3,
    speed_known: bool,
    /// The speed of what looked like a jump in the last frame. If it goes on, it was a launch.
    suspect_speed: f32,
}

impl Tracker {
    /// Whether it has seen the object at a standstill, so that seeing it there again would tell nothing.
    pub fn is_still(&self) -> bool {
        self.speed_known && [self.velocity, self.spin] == [Vec3::ZERO; 2]
    }

    /// The movement of the object's point `center`. `size` is the object's, in the world.
    pub fn follow(&mut self, seen: Sighting, center: Vec3, size: f32) -> Movement {
        let coasting = Movement { velocity: self.velocity, spin: self.spin, ..Movement::default() };
        let Some(before) = self.pose.replace(seen.pose.into()).map(Affine3A::from) else {
            return coasting;
        };
        if seen.teleported {
            (self.speed_known, self.suspect_speed) = (false, 0.0);
        }
        if seen.teleported || seen.elapsed <= 0.0 {
            return coasting;
        }
        // Differences first: far from the origin, the sums would round the motion away.
        let travel = Vec3::from(seen.pose.translation - before.translation)
            + (seen.pose.matrix3 - before.matrix3) * center;
        // Far out, positions are so coarse that a steady speed seems to jitter.
        let coarseness = seen.pose.translation.abs().max_element() * 2.0 * f32::EPSILON;
        let is_jitter = coarseness > JITTER
            && travel != Vec3::ZERO
            && travel.distance(self.velocity * seen.elapsed) < coarseness;
        let measured = if is_jitter { self.velocity } else { travel / seen.elapsed };
        let velocity = seen.velocity.unwrap_or(measured);
        let turn = if seen.pose.matrix3 == before.matrix3 {
            Vec3::ZERO
        } else {
            rotation_vector((seen.pose.matrix3 * before.matrix3.inverse()).into())
        };
        let spin = turn / seen.elapsed;
        let (kick, twist) = (velocity - self.velocity, spin - self.spin);

        // A jump can only look faster than what came before, so a stop or a bounce is always felt.
        let (speed, suspect) = (velocity.length(), std::mem::take(&mut self.suspect_speed));
        let is_launch = (speed - suspect).abs() < 0.2 * suspect;
        let jumped = seen.velocity.is_none()
            && !is_launch
            && speed - self.velocity.length()
                > (JUMP * (EARTH_GRAVITY * size).sqrt()).max(size / seen.elapsed);
        let flipped = twist.length() > JUMP_SPIN.max(1.0 / seen.elapsed);
        if !(velocity.is_finite() && spin.is_finite()) || (self.speed_known && (jumped || flipped))
        {
            self.speed_known = false;
            self.suspect_speed = if jumped && !flipped { speed } else { 0.0 };
            return coasting;
        }
        (self.velocity, self.spin) = (velocity, spin);
        // A first speed that is itself a jump must not be braked from on the next frame.
        let trusted = std::mem::replace(&mut self.speed_known, !(jumped || flipped)) || is_launch;
        let [kick, twist] = if trusted { [kick, twist] } else { [Vec3::ZERO; 2] };
        let elapsed = if trusted || speed == 0.0 { seen.elapsed } else { 0.0 };
        Movement { velocity, kick, spin, twist, elapsed }
    }
}

fn rotation_vector(turn: Mat3) -> Vec3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = turn;
    let (axis, twice_sine) = Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x).normalize_and_length();
    axis * twice_sine.atan2(x.x + y.y + z.z - 1.0)
}
