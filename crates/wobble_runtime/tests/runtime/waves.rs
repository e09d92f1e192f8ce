//! Waves, beside linear theory.

use std::f32::consts::{PI, TAU};

use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::glam::{Affine3A, Quat, Vec2, Vec3};
use wobble_runtime::liquid::{ComputedLiquid, Drift};
use wobble_runtime::{Bounds, Liquid, PropId};

use crate::bar::*;
use crate::rig::*;

fn tank(size: Vec3) -> TriMesh {
    cube().transformed(Affine3A::from_scale(size))
}

fn water(fill: f32, damping: f32) -> Liquid {
    Liquid::water().with_wall(0.0).with_fill(fill).with_damping(damping)
}

/// The top's height in the world, over a point that is near it.
fn top_over(liquid: &ComputedLiquid, mut point: Vec3) -> f32 {
    (0..4).for_each(|_| point.y -= liquid.height_above(point));
    point.y
}

/// The modes of a box, each stepped by Euler's method in tiny steps.
struct Theory {
    length: f64,
    depth: f64,
    damping: f64,
    modes: Vec<[f64; 2]>,
    time: f64,
}

impl Theory {
    fn wavenumber(&self, index: usize) -> f64 {
        (2 * index + 1) as f64 * std::f64::consts::PI / self.length
    }

    fn run_to(&mut self, end: f64, acceleration: impl Fn(f64) -> f64) {
        const STEP: f64 = 1e-4;
        while self.time < end - 0.5 * STEP {
            for index in 0..self.modes.len() {
                let (k, [height, rate]) = (self.wavenumber(index), self.modes[index]);
                let omega = (9.81 * k * (k * self.depth).tanh()).sqrt();
                let share = 4.0 * (-1.0f64).powi(index as i32) / (self.length * k * k);
                let rest = -share * acceleration(self.time + 0.5 * STEP) / 9.81;
                let rate = rate
                    + STEP * (omega * omega * (rest - height) - 2.0 * self.damping * omega * rate);
                self.modes[index] = [height + STEP * rate, rate];
            }
            self.time += STEP;
        }
    }

    fn height(&self, x: f64) -> f64 {
        self.modes
            .iter()
            .enumerate()
            .map(|(at, mode)| mode[0] * (self.wavenumber(at) * x).sin())
            .sum()
    }
}

/// The norm of the error over that of the waves, for the second after a nudge of 1 cm in 0.25 s.
fn nudged(size: Vec3, depth: f32, damping: f32, fps: f32, turn: Quat) -> f64 {
    let mut bar = Bar::new();
    let pose = |time: f32| Affine3A::from_quat(turn) * at(0.01 * eased(time, 0.1, 0.35), 0.0, 0.0);
    let vessel =
        bar.add(&cube(), water(depth / size.y, damping), pose(0.0) * Affine3A::from_scale(size));
    let (length, level) = (size.x.into(), depth - 0.5 * size.y);
    let modes = vec![[0.0; 2]; 80];
    let mut theory =
        Theory { length, depth: depth.into(), damping: damping.into(), modes, time: 0.0 };
    let push = |time: f64| {
        if (0.1..0.35).contains(&time) { 0.96 * (1.0 - 8.0 * (time - 0.1)) } else { 0.0 }
    };
    let (mut error, mut waves) = (0.0, 0.0);
    bar.play(1.35, fps, |bar, next| {
        let time = next - 1.0 / fps;
        theory.run_to(time.into(), push);
        for step in (0..41).filter(|_| time > 0.35) {
            let x = (step as f32 / 40.0 - 0.5) * 0.98 * size.x;
            let found = top_over(
                &bar.liquid(vessel),
                pose(time).transform_point3(Vec3::new(x, level, 0.1 * size.z)),
            );
            error += (f64::from(found - level) - theory.height(x.into())).powi(2);
            waves += theory.height(x.into()).powi(2);
        }
        bar.world.place(vessel, pose(next) * Affine3A::from_scale(size));
    });
    (error / waves).sqrt()
}

#[test]
fn l22_nudged_tanks_follow_linear_wave_theory() {
    for length in [0.1, 0.4, 1.2, 4.0] {
        for (ratio, breadth, damping, fps) in [
            (2.0, 0.3, 0.02, 60.0),
            (4.0, 1.0, 0.0, 120.0),
            (7.0, 2.0, 0.1, 60.0),
            (10.0, 0.25, 0.01, 30.0),
        ] {
            let size = Vec3::new(length, 2.5 * length / ratio, breadth * length);
            let error = nudged(size, length / ratio, damping, fps, Quat::from_rotation_y(ratio));
            println!("{length} m, {ratio} times its depth, at {fps} fps: {:.0}%", 100.0 * error);
            assert!(error < 0.25);
        }
    }
}

/// Bessel's function, by its integral.
fn bessel(order: f32, x: f32) -> f32 {
    (0..64)
        .map(|step| (step as f32 + 0.5) * PI / 64.0)
        .map(|t| (order * t - x * t.sin()).cos())
        .sum::<f32>()
        / 64.0
}

/// The frequency and the damping ratio of one mode of a drum, after a splash by its wall.
fn ringing(order: f32, root: f32, damping: f32) -> (f32, f32) {
    let mut bar = Bar::new();
    let drum = turned(&[[0.0, 0.0], [0.2, 0.0], [0.2, 0.4], [0.0, 0.4]], 64);
    let vessel = bar.add(&drum, water(0.5, damping), at(0.0, 0.0, 0.0));
    bar.world.splash(vessel, Vec3::new(0.195, 0.2, 0.0), 0.3).unwrap();
    bar.wait(0.2);
    let mut amounts = Vec::new();
    bar.play(5.0, 120.0, |bar, _| {
        let liquid = bar.liquid(vessel);
        let part = |index: u32| {
            let (radius, angle) =
                (((index / 16) as f32 + 0.5) / 16.0, (index % 16) as f32 * TAU / 16.0);
            let place = Vec2::from_angle(angle) * 0.2 * radius;
            liquid.height_above(Vec3::new(place.x, 0.2, place.y))
                * bessel(order, root * radius)
                * (order * angle).cos()
                * radius
        };
        amounts.push((0..256).map(part).sum::<f32>());
    });
    let crests: Vec<usize> = (1..amounts.len() - 1)
        .filter(|&at| amounts[at] > amounts[at - 1].max(amounts[at + 1]))
        .collect();
    let (first, last, cycles) = (crests[0], crests[crests.len() - 1], (crests.len() - 1) as f32);
    // The loudness of all but the last two cycles, beside that of all but the first two.
    let loudness =
        |from: usize, to: usize| amounts[from..to].iter().map(|it| it * it).sum::<f32>().sqrt();
    let fall = loudness(first, crests[crests.len() - 3]) / loudness(crests[2], last);
    (120.0 * cycles / (last - first) as f32, fall.ln() / (2.0 * TAU))
}

#[test]
fn a_round_vessel_s_modes_have_bessel_s_frequencies_and_the_given_damping() {
    // The zeros of the derivative of J, from Abramowitz and Stegun's table 9.5.
    for (order, root) in
        [(2.0, 3.0542), (0.0, 3.8317), (3.0, 4.2012), (1.0, 5.3314), (0.0, 7.0156), (1.0, 8.5363)]
    {
        let (frequency, damping) = ringing(order, root, 0.02);
        let expected = (G * root / 0.2 * f32::tanh(root)).sqrt() / TAU;
        println!(
            "{order}, {root}: {:+.1}%, damping {damping:.4}",
            100.0 * (frequency / expected - 1.0)
        );
        assert_within(frequency, expected, 0.02);
        assert_within(damping, 0.02, 0.15);
    }
}

fn shoved_trough(bar: &mut Bar, mut each: impl FnMut(&mut Bar, PropId, f32, f32)) {
    let vessel = bar.add(&tank(Vec3::new(1.2, 0.5, 0.3)), water(0.25, 0.05), at(0.0, 0.0, 0.0));
    bar.play(3.0, 60.0, |bar, next| {
        let time = next - 1.0 / 60.0;
        each(bar, vessel, time, 0.4 * eased(time, 0.1, 0.6));
        bar.world.place(vessel, at(0.4 * eased(next, 0.1, 0.6), 0.0, 0.0));
    });
}

#[test]
fn l22_a_wave_runs_along_a_trough_climbs_its_end_and_keeps_the_volume() {
    let (mut crests, mut climb) = (Vec::new(), 0.0f32);
    shoved_trough(&mut Bar::new(), |bar, vessel, time, shift| {
        let liquid = bar.liquid(vessel);
        let depth = |step: usize| {
            top_over(&liquid, Vec3::new(shift + 0.02 * step as f32 - 0.59, -0.1, 0.0)) + 0.25
        };
        let depths: Vec<f32> = (0..60).map(|step| depth(step).clamp(0.0, 0.5)).collect();
        assert_within(depths.iter().sum::<f32>() / 60.0, 0.125, 0.02);
        assert!(
            depths.iter().filter(|&&depth| depth < 0.005).count() < 10,
            "the floor is bare at {time}: {depths:.2?}"
        );
        crests.push((0..60).max_by(|&a, &b| depths[a].total_cmp(&depths[b])).unwrap());
        climb = climb.max(depths[59]);
    });
    // It starts at the back, and crosses at about the speed of shallow water, √(g·h) = 1.1 m/s.
    assert!(crests[24] < 15 && (15..40).contains(&crests[50]) && crests[84] > 45, "{crests:?}");
    assert!(climb > 0.25, "{climb}");
}

#[test]
fn a_still_mesh_and_a_float_lie_on_the_waves() {
    let (mut drift, mut tallest) = (Drift::default(), 0.0f32);
    shoved_trough(&mut Bar::new(), |bar, vessel, time, _| {
        let (liquid, float) = (
            bar.liquid(vessel),
            bar.world.float(vessel, &mut drift, &at(0.3, 0.0, 0.0), 0.03, None),
        );
        let place = Vec3::from(float.unwrap().translation);
        assert!(liquid.height_above(place).abs() < 4e-3, "{place} {time}");
        tallest = tallest.max((place - liquid.surface_point()).dot(liquid.surface_normal()).abs());
        if (time * 60.0).round() as u32 % 30 == 20 {
            let still = liquid.still(liquid.pose());
            let mesh = TriMesh { positions: still.positions, triangles: still.triangles };
            assert_within(mesh.solid().volume, liquid.volume(), 0.025);
            assert!(
                mesh.solid().centroid.distance(liquid.center_of_mass()) < 0.015,
                "{} {}",
                mesh.solid().centroid,
                liquid.center_of_mass()
            );
            assert!(mesh.positions.iter().all(|&point| liquid.height_above(point) < 2e-3));
        }
    });
    assert!(tallest > 0.02);
}

#[test]
fn waves_work_in_a_ring_and_in_a_wedge() {
    let ring = turned(&[[0.1, 0.0], [0.3, 0.0], [0.3, 0.3], [0.1, 0.3], [0.1, 0.0]], 48).welded();
    let wedge = turned(&[[0.0, 0.0], [0.5, 0.0], [0.5, 0.3], [0.0, 0.3]], 3).welded();
    for model in [ring, wedge] {
        let mut bar = Bar::new();
        let vessel = bar.add(&model, water(0.4, 0.03), at(0.0, 0.0, 0.0));
        bar.carry(vessel, 0.5, 60.0, |time| at(0.03 * eased(time, 0.05, 0.3), 0.0, 0.0));
        let liquid = bar.liquid(vessel);
        let points = (0..4000).map(|at| wobble_core::internal::spread_evenly(at) - 0.5);
        let wet = points
            .map(|at| Vec3::new(at.x + 0.03, 0.05, at.z))
            .filter(|&at| liquid.depth_at(at).is_some());
        let plane = |at: Vec3| (at - liquid.surface_point()).dot(liquid.surface_normal());
        let waves: Vec<f32> = wet.map(|at| plane(at) - liquid.height_above(at)).collect();
        let mean = waves.iter().sum::<f32>() / waves.len() as f32;
        let typical =
            (waves.iter().map(|wave| wave * wave).sum::<f32>() / waves.len() as f32).sqrt();
        assert!(
            (0.001..0.03).contains(&typical) && mean.abs() < 0.15 * typical,
            "{mean} of {typical}"
        );
    }
}

#[test]
fn a_spun_glass_has_a_paraboloid_and_a_swirled_one_a_hollow() {
    let mut bar = Bar::new();
    let [spun, swirled] =
        [0.0, 1.0].map(|x| bar.add(&cup(), Liquid::water().with_fill(0.4), at(x, 0.0, 0.0)));
    let circle = |time: f32| Vec2::from_angle(16.0 * time) * 0.006 * eased(time, 0.0, 1.0);
    bar.play(5.0, 60.0, |bar, time| {
        bar.world.place(spun, Affine3A::from_rotation_y(10.0 * time));
        bar.world.place(swirled, at(1.0 + circle(time).x, 0.0, circle(time).y));
    });
    let hollow = |vessel: PropId| {
        let liquid = bar.liquid(vessel);
        let middle = liquid.pose().transform_point3(Vec3::Y * 0.046);
        let round = [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z]
            .map(|way| top_over(&liquid, middle + way * 0.03));
        round.iter().sum::<f32>() / 4.0 - top_over(&liquid, middle)
    };
    assert_within(hollow(spun), (10.0f32 * 0.03).powi(2) / (2.0 * G), 0.1);
    assert!(hollow(swirled) > 0.001, "{}", hollow(swirled));
}

#[test]
fn rings_spread_from_where_an_obstacle_comes_down() {
    let mut bar = Bar::new();
    let vessel = bar.add(&tank(Vec3::new(1.0, 0.4, 1.0)), water(0.5, 0.02), at(0.0, 0.0, 0.0));
    let (stone, bounds) =
        (bar.world.add_obstacle(u64::MAX), Bounds::of([Vec3::splat(-0.05), Vec3::splat(0.05)]));
    let mut arrivals = [None; 3];
    bar.play(1.5, 60.0, |bar, time| {
        bar.world.place_obstacle(stone, &at(0.1, (0.25 - time).max(-0.1), 0.0), bounds);
        for (arrival, z) in arrivals.iter_mut().zip([0.0, 0.25, 0.45]) {
            let is_moved = bar.liquid(vessel).height_above(Vec3::new(0.1, 0.0, z)).abs() > 6e-4;
            *arrival = arrival.or(is_moved.then_some(time));
        }
    });
    let [middle, near, far] = arrivals.map(Option::unwrap);
    assert!((0.2..0.28).contains(&middle) && near > middle && far > near + 0.05, "{arrivals:?}");
}

#[test]
fn a_wave_spills_over_a_lip_that_the_plane_does_not_reach() {
    let mut bar = Bar::new();
    let tub = bar.add(
        &cup(),
        Liquid::water().with_fill(0.985),
        Affine3A::from_scale(Vec3::new(8.0, 4.0, 8.0)),
    );
    bar.world.splash(tub, Vec3::new(0.22, 0.39, 0.0), 4.0).unwrap();
    bar.play(2.0, 60.0, |bar, _| assert!(bar.liquid(tub).slosh() < 1e-3));
    assert!(bar.world.spilled() > 1e-6 && bar.liquid(tub).fill() > 0.9, "{}", bar.world.spilled());
}
