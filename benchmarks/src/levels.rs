//! Finding a liquid's level, and preparing a vessel to.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_wobble::{EffectStatus, Liquid, Quality};
use parry3d::mass_properties::MassProperties;
use parry3d::math::Vector;
use parry3d::query::SplitResult;
use parry3d::shape::TriMeshFlags;
use wobble_core::internal::mesh::{TriMesh, revolve};
use wobble_core::internal::vessel::{Vessel, VesselHints};

use crate::props;
use crate::rig::Rig;
use crate::table::{self, Target, median};

const TOLERANCE: f32 = 0.005;

fn vessel(mesh: &TriMesh) -> Vessel {
    let hints = VesselHints { is_liquid: false, wall: Some(0.0) };
    Vessel::new(mesh, &TriMesh::default(), hints).expect("a vessel")
}

/// Normals all round the sphere, each with a fill.
fn questions(count: u32) -> Vec<(Vec3, f32)> {
    let question = |index: u32| {
        let (y, angle) =
            (1.0 - 2.0 * (index as f32 + 0.5) / count as f32, 2.399_963 * index as f32);
        let ring = (1.0 - y * y).sqrt();
        (
            Vec3::new(ring * angle.cos(), y, ring * angle.sin()),
            0.05 + 0.9 * (0.414_213 * index as f32).fract(),
        )
    };
    (0..count).map(|index| question(index * 37 % count)).collect()
}

fn each(questions: &[(Vec3, f32)], answer: impl Fn(Vec3, f32) -> f32) -> Duration {
    let start = Instant::now();
    questions.iter().for_each(|&(normal, fill)| _ = black_box(answer(black_box(normal), fill)));
    start.elapsed() / questions.len() as u32
}

pub fn queries() {
    let (coarse, fine) = (props::bottle(17, 2), props::bottle(316, 32));
    let (small, large) = (vessel(&coarse), vessel(&fine));
    let points =
        coarse.positions.iter().map(|point| Vector::from_array(point.to_array())).collect();
    let flags = TriMeshFlags::ORIENTED
        | TriMeshFlags::MERGE_DUPLICATE_VERTICES
        | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    let solid = parry3d::shape::TriMesh::with_flags(points, coarse.triangles.clone(), flags)
        .expect("a closed mesh");
    let (many, few) = (questions(4096), questions(16));
    let level_in =
        |vessel: &Vessel| each(&many, |normal, fill| vessel.level(normal, fill).height(Vec3::ZERO));
    let rounds: Vec<[Duration; 3]> = (0..15)
        .map(|_| {
            [
                level_in(&small),
                level_in(&large),
                each(&few, |normal, fill| bisect(&solid, normal, fill)),
            ]
        })
        .collect();
    let [small, large, parry] =
        [0, 1, 2].map(|column| median(rounds.iter().map(|round| round[column])));
    let work = |mesh: &TriMesh| format!("A level in {} triangles", mesh.triangles.len());
    table::times(&work(&coarse), small, "parry3d, by bisection", parry, Target::Faster(10_000.0));
    table::times(
        &work(&fine),
        large,
        &format!("in {}", coarse.triangles.len()),
        small,
        Target::AtMost(1.5),
    );
}

fn bisect(solid: &parry3d::shape::TriMesh, normal: Vec3, fill: f32) -> f32 {
    let volume = |mesh: &parry3d::shape::TriMesh| {
        MassProperties::from_trimesh(1.0, mesh.vertices(), mesh.indices()).mass()
    };
    let (normal, whole) = (Vector::from_array(normal.to_array()), volume(solid));
    let heights = solid.vertices().iter().map(|point| point.dot(normal));
    let (mut low, mut high) = heights
        .fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
    for _ in 0..24 {
        let level = 0.5 * (low + high);
        let below = match solid.local_split(normal, level, 1e-6) {
            SplitResult::Pair(below, _) => volume(&below) / whole,
            SplitResult::Negative => 1.0,
            SplitResult::Positive => 0.0,
        };
        if (below - fill).abs() <= TOLERANCE {
            return level;
        }
        *(if below < fill { &mut low } else { &mut high }) = level;
    }
    low
}

pub fn preparing() {
    let mug = [[0.0, 0.0], [0.045, 0.0], [0.045, 0.1], [0.04, 0.1], [0.04, 0.01], [0.0, 0.01]];
    for (around, cuts, limit) in
        [(42, 5, Duration::from_millis(100)), (340, 34, Duration::from_secs(3))]
    {
        let mesh = revolve(&props::cut(&mug, cuts), around);
        let timed = |_| {
            let start = Instant::now();
            black_box(vessel(&mesh));
            start.elapsed()
        };
        let (time, bytes) = (median((0..5).map(timed)), vessel(&mesh).bytes());
        let work = format!("The cavity and levels of a mug of {} triangles", mesh.triangles.len());
        let aim = format!("{} ms and 1 MB", limit.as_millis());
        table::figure(
            &work,
            &format!("{}, {} kB kept", table::text(time), bytes / 1000),
            &aim,
            time <= limit && bytes <= 1_000_000,
        );
        let ways = [
            ("cheap", 1.0, Quality::Cheap),
            ("round", 1.0, Quality::Full),
            ("oval", 1.4, Quality::Full),
        ];
        for (name, stretch, quality) in ways {
            let mesh = mesh.transformed(Affine3A::from_scale(Vec3::new(stretch, 1.0, 1.0)));
            let runs = [(); 3].map(|()| until_ready(&mesh, quality));
            let [time, stall] = [0, 1].map(|column| median(runs.map(|run| run[column])));
            let figure = format!("{}; the longest frame {}", table::text(time), table::text(stall));
            let aim = format!("{} ms, and no frame over 16", limit.as_millis());
            let is_met = time <= limit && stall.as_millis() < 16;
            table::figure(
                &format!("From spawning until it is ready, {name}"),
                &figure,
                &aim,
                is_met,
            );
        }
    }
}

/// How long a vessel takes to get its liquid and all that draws it, and the longest frame in that time.
fn until_ready(mesh: &TriMesh, quality: Quality) -> [Duration; 2] {
    let mut rig = Rig::server(true);
    let mesh = Mesh3d(rig.add(props::smooth(mesh.clone())));
    let material = MeshMaterial3d::<StandardMaterial>(rig.add(Color::WHITE));
    rig.warm_up();
    let (start, mut longest) = (Instant::now(), Duration::ZERO);
    let mug = rig.world_mut().spawn((mesh, material, Liquid::default().with_quality(quality))).id();
    while rig.world().get(mug) == Some(&EffectStatus::Preparing) {
        longest = longest.max(rig.frame().cpu);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(rig.world().get(mug), Some(&EffectStatus::Ready));
    [start.elapsed(), longest]
}
