//! The core against formulas and exact clips.

mod cloth;
mod mesh;
mod openings;
mod pour;
mod shapes;
mod slosh;
mod vessel;
mod walls;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn assert_within(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not within {share} of {expected}");
}
