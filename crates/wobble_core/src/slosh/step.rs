//! Steps four surfaces at once, one in each lane of a vector. No lane has any effect on another.

use std::f32::consts::TAU;

use glam::{BVec4A, Vec3, Vec3A, Vec4};

use super::oscillator::{Oscillators, Pair, WIDEST_SWING, dot, leanings, tilts_from};
use super::{Modes, Slosh, SloshSettings, Swing};
use crate::lanes::{Vec3x4, approaches};
use crate::motion::Movement;
use crate::spring::SpringSteps;

/// The widest swing is measured from the gravity that was felt over about this many seconds.
const MEMORY: f32 = 0.08;
/// The most that the normal leans from its mean, in radians.
const MOST_LEAN: f32 = 0.4;
/// Share of a change in the vessel's spin that its walls pass to the surface.
const WALL_DRAG: f32 = 0.35;
/// Seconds in which agitation, and a swirl, fall to 1/e.
const CALMING: f32 = 1.2;
const SWIRL_LAG: f32 = 0.7;
/// How much of a wave's circling the liquid under it takes up.
const CIRCLING: f32 = 4.0;
/// A swing is exact for any step, until it breaks.
const BREAKING_STEPS_PER_SECOND: f32 = 240.0;

/// What moves one surface in one step.
#[derive(Clone, Copy, Debug)]
pub struct Drive {
    /// Of the vessel.
    pub movement: Movement,
    /// Of the surface as it lies now.
    pub modes: Modes,
    /// What the artist has set.
    pub settings: SloshSettings,
    /// In seconds.
    pub dt: f32,
}

/// Four surfaces, with what moves them.
#[derive(Clone, Copy)]
struct Four<'a>([(&'a Slosh, &'a Drive); 4]);

impl Four<'_> {
    #[inline(always)]
    fn numbers(self, of: impl Fn(&Slosh, &Drive) -> f32) -> Vec4 {
        let lane = |lane: usize| of(self.0[lane].0, self.0[lane].1);
        Vec4::new(lane(0), lane(1), lane(2), lane(3))
    }

    #[inline(always)]
    fn vectors(self, of: impl Fn(&Slosh, &Drive) -> Vec3) -> Vec3x4 {
        let lane = |lane: usize| of(self.0[lane].0, self.0[lane].1).into();
        Vec3x4::new([lane(0), lane(1), lane(2), lane(3)])
    }
}

/// A change of velocity, split in two. What three frames agree on counts as gravity, and the rest
/// is a jolt. A sudden stop then has one effect at any frame rate.
struct Felt {
    accelerations: [Vec3x4; 2],
    sustained: Vec3x4,
    recent: Vec3x4,
    jolt: Vec3x4,
}

impl Felt {
    #[inline(always)]
    fn of(four: Four) -> Self {
        let elapsed = four.numbers(|_, drive| drive.movement.elapsed);
        let kick = four.vectors(|_, drive| drive.movement.kick * drive.settings.move_gain);
        let (now, is_measured) = (kick * elapsed.recip(), elapsed.cmpgt(Vec4::ZERO));
        let is_first =
            is_measured & four.numbers(|own, _| own.blind_frames.into()).cmpgt(Vec4::ZERO);
        let known = |before: Vec3x4| Vec3x4::select(is_first, now, before);
        let last = known(four.vectors(|own, _| own.accelerations[0]));
        let older = known(four.vectors(|own, _| own.accelerations[1]));
        let before = known(four.vectors(|own, _| own.sustained));
        let recent = known(four.vectors(|own, _| own.recent));

        let agreed = now.dot(last).min(now.dot(older)) / now.dot(now).max(Vec4::splat(1e-20));
        let agreed = agreed.clamp(Vec4::ZERO, Vec4::ONE);
        // What is measured is half a frame old, so its trend is carried on.
        let sustained = (now + (now - last) * (0.5 * agreed)) * agreed;
        let share = (elapsed / (MEMORY + 0.5 * elapsed)).min(Vec4::ONE);
        let measured = |new: Vec3x4, old: Vec3x4| Vec3x4::select(is_measured, new, old);
        Self {
            accelerations: [measured(now, last), measured(last, older)],
            sustained: measured(sustained, before),
            recent: measured(recent + (now - recent) * share, recent),
            // A kick is measured from the middle of one frame to the middle of the next.
            jolt: measured(kick - (before + sustained) * (0.5 * elapsed), Vec3x4::default()),
        }
    }
}

/// The axes of four surfaces, under the gravity that each feels.
#[derive(Clone, Copy)]
struct Axes {
    along: Vec3x4,
    across: Vec3x4,
}

impl Axes {
    #[inline(always)]
    fn new(up: Vec3x4, long: Vec3x4) -> Self {
        let level = long.reject(up);
        let along =
            level.normalize_or_zero().unless(level.dot(level).cmpgt(Vec4::splat(1e-12)), |lane| {
                up.lanes()[lane].any_orthonormal_vector()
            });
        Self { along, across: up.cross(along) }
    }

    #[inline(always)]
    fn in_plane(&self, vector: Vec3x4) -> Pair {
        [vector.dot(self.along), vector.dot(self.across)]
    }

    #[inline(always)]
    fn in_world(&self, [along, across]: Pair) -> Vec3x4 {
        self.along * along + self.across * across
    }
}

/// Runs the springs for `dt`, in short steps where a swing `may_break` against its `limit`.
#[inline(always)]
fn swing_on(
    swing: &mut Oscillators,
    (stiffness, weight, damping): (Pair, Vec4, Vec4),
    (limit, may_break): (Option<Oscillators>, BVec4A),
    dt: Vec4,
) {
    let short = |_| (dt * BREAKING_STEPS_PER_SECOND).ceil().min(Vec4::splat(16.0));
    let steps = Vec4::select(may_break, limit.map_or(Vec4::ONE, short), Vec4::ONE);
    for step in 0..steps.max_element() as u32 {
        let goes_on = steps.cmpgt(Vec4::splat(step as f32));
        let span = Vec4::select(goes_on, dt / steps, Vec4::ZERO);
        // As for a pendulum, the pull goes by the sine of the angle. But upside down is no place of rest.
        let pull = weight * (1.0 - dot(swing.tilt, swing.tilt) * (1.0 / 6.5)).max(Vec4::splat(0.4));
        for (axis, stiffness) in stiffness.into_iter().enumerate() {
            let omega = (stiffness * pull).sqrt().max(Vec4::splat(1e-3));
            swing.advance(axis, SpringSteps::new(omega, damping * swing.omega[axis], span));
        }
        limit.iter().for_each(|limit| _ = swing.break_crest(limit, may_break & goes_on));
    }
}

/// Advances each surface that has a drive, and says what it did.
pub fn step_together(
    mut surfaces: [Option<&mut Slosh>; 4],
    drives: &[Option<Drive>; 4],
    gravity: Vec3,
) -> [Swing; 4] {
    let mut swings = [Swing::default(); 4];
    let lane = |lane: usize| surfaces[lane].as_deref().zip(drives[lane].as_ref());
    let Some(first) = (0..4).find_map(lane) else {
        return swings;
    };
    let lane = |index: usize| lane(index).unwrap_or(first);
    let four = Four([lane(0), lane(1), lane(2), lane(3)]);
    let usual = gravity.length().max(0.1);
    let stiffness = [0, 1].map(|axis| {
        four.numbers(|_, Drive { settings, modes, .. }| {
            settings.frequency.map_or(modes.stiffness[axis], |hertz| (TAU * hertz).powi(2) / usual)
        })
    });
    let (dt, elapsed) = (four.numbers(|_, it| it.dt), four.numbers(|_, it| it.movement.elapsed));
    let (normal, up) = (four.vectors(|own, _| own.normal), four.vectors(|own, _| own.up));
    let (felt, turn_gain) = (Felt::of(four), four.numbers(|_, it| it.settings.turn_gain));
    let lean = four.vectors(|_, it| it.movement.velocity * (it.settings.lean * usual)).reject(up);
    let held = lean - Vec3x4::splat(gravity);
    let (steady, recent) = (felt.sustained + held, felt.recent + held);
    let (weight, usual) = (steady.dot(steady).sqrt(), Vec4::splat(usual));
    // In free fall there is no way up, and the last one stands.
    let up = Vec3x4::select(weight.cmpgt(1e-3 * usual), steady.map(|it| it / weight), up);
    let axes = Axes::new(up, four.vectors(|_, it| it.modes.axis));

    // Frames cut the corners of a motion, which would make a quick swing too weak.
    let cut = usual * elapsed * elapsed * (1.0 / 24.0);
    let gain = stiffness.map(|own| own * (1.0 + own * cut).min(Vec4::splat(1.1)));
    let [along, across] = axes.in_plane(felt.jolt);
    let shove =
        axes.in_world([gain[0] * along, gain[1] * across]) + up * (gain[0] * felt.jolt.dot(up));
    let turning = four.vectors(|own, _| own.turning)
        + normal.cross(shove)
        + four.vectors(|_, it| it.movement.twist) * (WALL_DRAG * turn_gain);
    let omega_under =
        |weight: Vec4| stiffness.map(|own| (own * weight).sqrt().max(Vec4::splat(1e-3)));
    let mut swing = Oscillators {
        tilt: axes.in_plane(tilts_from(up, normal)),
        rate: axes.in_plane(turning.cross(up)),
        omega: omega_under(weight.max(usual)),
    };
    // Which part of a push is a jolt hangs on the frame rate, so where a swing breaks must not hang on that.
    let widest = swing.amplitude() + (recent - steady).dot(recent - steady).sqrt() / weight;
    let may_break = widest.cmpgt(Vec4::splat(0.8 * WIDEST_SWING));
    let limit = may_break.any().then(|| {
        let has_way = recent.dot(recent).cmpgt(Vec4::splat(1e-30));
        let way = Vec3x4::select(has_way, recent.normalize_or_zero(), up);
        Oscillators {
            tilt: axes.in_plane(tilts_from(up, way)),
            rate: [Vec4::ZERO; 2],
            omega: omega_under(recent.length().clamp(usual, weight.max(usual))),
        }
    });
    let lost = limit.map_or(Vec4::ZERO, |it| swing.break_crest(&it, may_break) / stiffness[0]);
    let before = swing;
    let damping = four.numbers(|_, it| it.settings.damping);
    swing_on(&mut swing, (stiffness, weight, damping), (limit, may_break), dt);

    let (tilt, rate) = (axes.in_world(swing.tilt), axes.in_world(swing.rate));
    let (leaned, amplitude) =
        (leanings(up, tilt), swing.amplitude().min(Vec4::splat(WIDEST_SWING)));
    let behind = four.vectors(|own, _| own.mean_normal) - leaned;
    let behind = behind * (4.0 / (4.0 + dt * swing.omega[0]));
    let mean = (leaned + behind.clamp_length_max(Vec4::splat(MOST_LEAN))).normalize_or_zero();

    let circling = (swing.tilt[0] * swing.rate[1] - swing.tilt[1] * swing.rate[0])
        * (CIRCLING * (0.5 / tilt.length()).min(Vec4::ONE));
    let whirl = four.vectors(|_, it| it.movement.spin).dot(leaned) * turn_gain + circling;
    let swirl = four.numbers(|own, _| own.swirl);
    let swirl = swirl + (whirl - swirl) * approaches(dt * (1.0 / SWIRL_LAG));
    let churn = 1.2 * (felt.jolt.length() / (usual * dt) - 0.4).max(Vec4::ZERO)
        + 3.0 * (amplitude - 0.25).max(Vec4::ZERO);
    let (settle, agitation) = (churn + 1.0 / CALMING, four.numbers(|own, _| own.agitation));
    let agitation = agitation + (churn / settle - agitation) * approaches(dt * settle);

    let turning = up.cross(rate);
    let sum = mean + turning + felt.recent;
    let is_sound = (sum.x + sum.y + sum.z + swirl + agitation).is_finite_mask();
    let [normals, means, turnings, ups] =
        [leaned.lanes(), mean.lanes(), turning.lanes(), up.lanes()];
    let (nows, lasts) = (felt.accelerations[0].lanes(), felt.accelerations[1].lanes());
    let (sustained, recents, jolts) =
        (felt.sustained.lanes(), felt.recent.lanes(), felt.jolt.lanes());
    let tilts = [axes.in_world(before.tilt).lanes(), tilt.lanes()];
    let rates = [axes.in_world(before.rate).lanes(), rate.lanes()];
    let (pushes, none) = ((felt.accelerations[0] + held).lanes(), Vec3A::ZERO);
    for (lane, swing) in swings.iter_mut().enumerate() {
        let drive = drives[lane].as_ref().filter(|drive| drive.dt > 0.0);
        let (Some(own), Some(drive)) = (&mut surfaces[lane], drive) else {
            continue;
        };
        if !is_sound.test(lane) {
            **own = Slosh::at_rest(gravity);
            continue;
        }
        let earlier =
            own.accelerations[0].length_squared().max(own.accelerations[1].length_squared());
        let excess = if lost[lane] > 0.0 { jolts[lane].clamp_length_max(lost[lane]) } else { none };
        *swing = Swing {
            tilts: [tilts[0][lane].into(), tilts[1][lane].into()],
            rates: [rates[0][lane].into(), rates[1][lane].into()],
            jolt: jolts[lane].into(),
            excess: excess.into(),
            lasting: (4.0 * earlier / nows[lane].length_squared()).min(1.0).sqrt(),
            surge: (recents[lane] * MEMORY).into(),
            surprise: Vec3::from(nows[lane]) - own.recent,
            normal: own.normal,
            push: pushes[lane].into(),
        };
        **own = Slosh {
            normal: normals[lane].into(),
            mean_normal: means[lane].into(),
            turning: turnings[lane].into(),
            accelerations: [nows[lane].into(), lasts[lane].into()],
            sustained: sustained[lane].into(),
            recent: recents[lane].into(),
            up: ups[lane].into(),
            weight: weight[lane],
            swing: amplitude[lane],
            agitation: agitation[lane],
            swirl: swirl[lane],
            blind_frames: match drive.movement.elapsed > 0.0 {
                true => 0,
                false => own.blind_frames.saturating_sub(1),
            },
        };
    }
    swings
}
