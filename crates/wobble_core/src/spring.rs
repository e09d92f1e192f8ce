//! A damped oscillator stepped in closed form, so that no time step can upset it.

use std::ops::{Add, Mul};

use glam::Vec4;

use crate::lanes::approaches;

/// The exact map of `x'' + 2·decay·x' + ω²·x = 0` over one step.
#[derive(Clone, Copy)]
pub struct SpringStep([f32; 4]);

impl SpringStep {
    /// `omega` is in radians a second, and `decay` is the damping ratio times that.
    #[inline]
    pub fn new(omega: f32, decay: f32, dt: f32) -> Self {
        let discriminant = omega * omega - decay * decay;
        let (root, turn_squared) = (discriminant.abs().sqrt(), discriminant * dt * dt);
        let (even, odd) = if turn_squared.abs() < 0.5 {
            let (fade, (cos, sinc)) = ((-decay * dt).exp(), cos_and_sinc(turn_squared));
            (fade * cos, fade * sinc * dt)
        } else if discriminant > 0.0 {
            let fade = (-decay * dt).exp();
            let (sin, cos) = (root * dt).sin_cos();
            (fade * cos, fade * sin / root)
        } else {
            let (slow, fast) = (((root - decay) * dt).exp(), ((-root - decay) * dt).exp());
            ((slow + fast) * 0.5, (slow - fast) * 0.5 / root)
        };
        Self([even + decay * odd, odd, -omega * omega * odd, even - decay * odd])
    }

    /// The position and rate after the step, for a spring that rests at `rest`.
    pub fn apply<T>(self, position: T, rate: T, rest: T) -> (T, T)
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        let [xx, xv, vx, vv] = self.0;
        let stretch = position + rest * -1.0;
        (rest + stretch * xx + rate * xv, stretch * vx + rate * vv)
    }
}

/// Four [`SpringStep`]s side by side, for springs that rest at 0.
#[derive(Clone, Copy)]
pub(crate) struct SpringSteps([Vec4; 4]);

impl SpringSteps {
    #[inline]
    pub fn new(omega: Vec4, decay: Vec4, dt: Vec4) -> Self {
        let turn_squared = (omega * omega - decay * decay) * dt * dt;
        let (fade, (cos, sinc)) = (1.0 - approaches(decay * dt), cos_and_sinc(turn_squared));
        let (even, odd) = (fade * cos, fade * sinc * dt);
        let mut map = [even + decay * odd, odd, -omega * omega * odd, even - decay * odd];
        let are_long = turn_squared.abs().cmpge(Vec4::splat(0.5));
        for lane in (0..4).filter(|&lane| are_long.any() && are_long.test(lane)) {
            let own = SpringStep::new(omega[lane], decay[lane], dt[lane]).0;
            map.iter_mut().zip(own).for_each(|(all, own)| all[lane] = own);
        }
        Self(map)
    }

    #[inline]
    pub fn apply(self, position: Vec4, rate: Vec4) -> (Vec4, Vec4) {
        let [xx, xv, vx, vv] = self.0;
        (position * xx + rate * xv, position * vx + rate * vv)
    }
}

/// cos x and sin(x)/x, from an x² of up to a half, by series that need no root and no division. A
/// negative x² gives cosh and sinh.
#[inline]
pub(crate) fn cos_and_sinc<T>(square: T) -> (T, T)
where
    T: Copy + Add<Output = T> + Add<f32, Output = T> + Mul<Output = T> + Mul<f32, Output = T>,
{
    let series = |[a, b, c, d]: [f32; 4]| {
        (square * -a + 1.0) + square * square * ((square * -c + b) + square * square * d)
    };
    (
        series([1.0 / 2.0, 1.0 / 24.0, 1.0 / 720.0, 1.0 / 40_320.0]),
        series([1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0, 1.0 / 362_880.0]),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_are_the_functions_to_rounding() {
        for x in [1e-3f32, 0.3, 0.707] {
            let ((cos, sinc), (cosh, sinhc)) = (cos_and_sinc(x * x), cos_and_sinc(-x * x));
            let errors = [cos - x.cos(), sinc - x.sin() / x, cosh - x.cosh(), sinhc - x.sinh() / x];
            assert!(errors.iter().all(|error| error.abs() < 3e-7), "{x}: {errors:?}");
        }
    }

    #[test]
    fn four_springs_side_by_side_step_as_each_does_alone() {
        let (omega, decay) = (Vec4::new(0.1, 9.0, 20.0, 300.0), Vec4::new(0.0, 30.0, 2.0, 12.0));
        for dt in [0.0, 0.004, 0.03, 0.5] {
            let springs = SpringSteps::new(omega, decay, Vec4::splat(dt));
            let (positions, rates) = springs.apply(Vec4::ONE, Vec4::splat(-2.0));
            for lane in 0..4 {
                let alone = SpringStep::new(omega[lane], decay[lane], dt).apply(1.0, -2.0, 0.0);
                assert!((positions[lane] - alone.0).abs() < 1e-6, "lane {lane} in {dt} s");
                assert!((rates[lane] - alone.1).abs() < 1e-5, "lane {lane} in {dt} s");
            }
        }
    }

    #[test]
    fn one_long_step_equals_many_euler_steps() {
        for damping in [0.0, 0.1, 1.0, 3.0] {
            let (omega, decay) = (9.0, 9.0 * damping);
            let (mut x, mut v) = (1.0f64, -2.0f64);
            for _ in 0..400_000 {
                v += (-omega * omega * (x - 0.25) - 2.0 * decay * v) * 1e-6;
                x += v * 1e-6;
            }
            let stepped = SpringStep::new(omega as f32, decay as f32, 0.4).apply(1.0, -2.0, 0.25);
            assert!((stepped.0 - x as f32).abs() < 1e-3, "damping {damping}");
            assert!((stepped.1 - v as f32).abs() < 1e-3, "damping {damping}");
        }
    }
}
