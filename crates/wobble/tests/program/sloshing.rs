//! The frequency of a slosh, counted in a trace, beside published and computed ones.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;

use bevy::math::Vec2;

use crate::desk::*;
use crate::glb::volume_below;
use crate::public_models::{models, table};

fn turned(profile: &[Vec2]) -> wobble_core::internal::mesh::TriMesh {
    wobble_core::internal::mesh::revolve(profile, 64)
}

#[test]
#[ignore = "needs the public models"]
fn every_reference_vessel_sloshes_at_its_frequency() {
    const L: f32 = 0.1;
    for row in table(&models().join("../reference/slosh.tsv")) {
        let given: f32 = row["condition"].split('=').nth(1).unwrap().parse().unwrap();
        let outline = |corners: &[[f32; 2]]| {
            turned(&corners.iter().map(|&corner| Vec2::from(corner) * L).collect::<Vec<_>>())
        };
        let (mesh, depth, tolerance) = match row["shape"].split(',').next().unwrap() {
            "cylinder" => (outline(&[[0.0, 0.0], [1.0, 0.0], [1.0, 3.0], [0.0, 3.0]]), given, 0.03),
            "box" => {
                let mut mesh = wobble_core::internal::mesh::revolve(
                    &[Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
                    4,
                );
                let square = |point: &bevy::math::Vec3| {
                    bevy::math::Vec3::new(
                        0.5 * (point.x + point.z),
                        point.y,
                        0.3 * (point.z - point.x),
                    ) * L
                };
                mesh.positions = mesh.positions.iter().map(square).collect();
                (mesh, given, 0.03)
            }
            "sphere" => {
                let ring = |row: u8| {
                    (Vec2::from_angle(PI * (f32::from(row) / 40.0 - 0.5)) + Vec2::Y).max(Vec2::ZERO)
                        * L
                };
                (turned(&(0..=40).map(ring).collect::<Vec<_>>()), given, 0.08)
            }
            "cone" => {
                let depth = 1.0 / given.to_radians().tan();
                (outline(&[[0.0, 0.0], [1.5, 1.5 * depth], [0.0, 1.5 * depth]]), depth, 0.08)
            }
            _ => (
                outline(&[
                    [0.0, 0.0],
                    [1.0, 0.0],
                    [1.0 - 2.0 * 20f32.to_radians().tan(), 2.0],
                    [0.0, 2.0],
                ]),
                given,
                0.08,
            ),
        };
        let below =
            |height: f32| volume_below(&mesh, bevy::math::Vec3::Y, bevy::math::Vec3::Y * height);
        let fill = below(depth * L) / below(100.0 * L);
        let mut obj = String::new();
        mesh.positions
            .iter()
            .for_each(|point| writeln!(obj, "v {} {} {}", point.x, point.y, point.z).unwrap());
        mesh.triangles
            .iter()
            .for_each(|[a, b, c]| writeln!(obj, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());

        let lines = Desk::new().write("vessel.obj", obj).trace(format!(
            "duration = 3\nfps = 120\n[[object]]\nmodel = 'vessel.obj'\nliquid = {{ fill = {fill}, wall = 0, damping = 0.01 }}\n\
             key = [{{ time = 0.05 }}, {{ time = 0.2, position = [0.002, 0, 0], ease = true }}]"
        ));
        let tilts: Vec<f32> = lines[36..]
            .iter()
            .map(|line| vector(&line["objects"]["vessel"]["liquid"]["normal"]).x)
            .collect();
        let crossings: Vec<f32> = (0..)
            .zip(tilts.windows(2))
            .filter(|(_, pair)| (pair[0] < 0.0) != (pair[1] < 0.0))
            .map(|(frame, pair): (u16, _)| {
                (f32::from(frame) + pair[0] / (pair[0] - pair[1])) / 120.0
            })
            .collect();
        let found = 0.5 * (crossings.len() - 1) as f32 / (crossings.last().unwrap() - crossings[0]);
        let expected = (row["lambda"].parse::<f32>().unwrap() * 9.81 / L).sqrt() / TAU;
        println!(
            "{} {}: {:+.1}%",
            row["shape"],
            row["condition"],
            100.0 * (found / expected - 1.0)
        );
        assert_near(found / expected, 1.0, tolerance);
    }
}
