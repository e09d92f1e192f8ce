//! A hundred capes, beside a plain cloth that simulates every vertex.

use bevy::camera::{primitives::Aabb, visibility::NoAutoAabb};
use bevy::mesh::VertexAttributeValues::{Float32x3, Uint16x4};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_wobble::{Flag, Refinement, Wind, WobblePlugin};
use wobble_core::internal::mesh::TriMesh;

use crate::props::smooth;
use crate::rig::{Rig, race};
use crate::table::{self, Target};

/// Squares across and down, for 2,000 triangles.
const CELLS: [usize; 2] = [25, 40];
/// Of the picture, in metres. A cape of 1 m is then 100 pixels tall.
const VIEW: f32 = 3.6;
const WIND: Vec3 = Vec3::new(0.0, 0.0, -4.0);
/// A trunk and two legs: each one's joint, its length and its radius.
const LIMBS: [(Vec3, f32, f32); 3] = [
    (Vec3::new(0.0, 0.35, 0.0), 0.35, 0.15),
    (Vec3::new(0.08, -0.1, 0.0), 0.6, 0.06),
    (Vec3::new(-0.08, -0.1, 0.0), 0.6, 0.06),
];

fn cape() -> TriMesh {
    let [columns, rows] = CELLS.map(|count| count as u32);
    let nodes = (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    let place = |(column, row)| {
        Vec3::new(
            0.6 * (column as f32 / columns as f32 - 0.5),
            0.5 - row as f32 / rows as f32,
            -0.17,
        )
    };
    let cells = nodes
        .clone()
        .filter(|&(column, row)| column < columns && row < rows)
        .map(|(column, row)| row * (columns + 1) + column);
    let triangles = cells
        .flat_map(|at| [[at, at + 1, at + columns + 2], [at, at + columns + 2, at + columns + 1]]);
    TriMesh { positions: nodes.map(place).collect(), triangles: triangles.collect() }
}

fn swing(limb: usize, seconds: f32) -> Quat {
    Quat::from_rotation_x([0.0, 0.6, -0.6][limb] * (9.0 * seconds).sin())
}

#[derive(Component)]
struct Limb(usize);

fn run(mut limbs: Query<(&mut Transform, &Limb)>, time: Res<Time>) {
    limbs.iter_mut().for_each(|(mut own, limb)| own.rotation = swing(limb.0, time.elapsed_secs()));
}

/// Runners in a wind, whose capes `dress` makes from each one's root and its cape's entity.
fn runners(mut rig: Rig, mut dress: impl FnMut(&mut World, Entity, Entity)) -> Rig {
    let limbs = LIMBS.iter().zip(0..).map(|(&(joint, length, radius), index)| {
        let mesh = Capsule3d::new(radius, length)
            .mesh()
            .longitudes(8)
            .latitudes(4)
            .build()
            .translated_by(joint - Vec3::Y * 0.5 * length);
        let count = mesh.count_vertices();
        mesh.with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            Uint16x4(vec![[index, 0, 0, 0]; count]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; count])
    });
    let body = limbs
        .reduce(|mut body, limb| (body.merge(&limb).expect("like meshes"), body).1)
        .expect("three limbs");
    let bindposes = rig.add(SkinnedMeshInverseBindposes::from(
        LIMBS.map(|limb| Mat4::from_translation(-limb.0)).to_vec(),
    ));
    let material = StandardMaterial {
        double_sided: true,
        cull_mode: None,
        diffuse_transmission: 0.3,
        ..Color::srgb(0.8, 0.3, 0.2).into()
    };
    let (body, cape, material) = (
        Mesh3d(rig.add(body)),
        Mesh3d(rig.add(smooth(cape()))),
        MeshMaterial3d::<StandardMaterial>(rig.add(material)),
    );
    let world = rig.world_mut();
    for index in 0..100u8 {
        let place = Vec3::new(
            f32::from(index % 20) * 0.3 - 2.85,
            f32::from(index / 20) * 0.6 - 1.15,
            -f32::from(index / 20),
        );
        let root = world
            .spawn((
                Transform::from_translation(place).looking_to(Vec3::NEG_X, Vec3::Y),
                Visibility::Inherited,
            ))
            .id();
        let joints = Vec::from_iter((0..3).map(|limb| {
            world
                .spawn((Limb(limb), Transform::from_translation(LIMBS[limb].0), ChildOf(root)))
                .id()
        }));
        world.spawn((
            body.clone(),
            material.clone(),
            SkinnedMesh { inverse_bindposes: bindposes.clone(), joints },
            ChildOf(root),
        ));
        let cape = world.spawn((cape.clone(), material.clone(), ChildOf(root))).id();
        dress(world, root, cape);
    }
    rig.add_systems(Update, run);
    rig.look(VIEW);
    rig
}

/// Position-based cloth in its wearer's space, with the same forces and small steps.
#[derive(Component, Clone)]
struct PlainCloth {
    now: Vec<Vec3A>,
    before: Vec<Vec3A>,
    normals: Vec<Vec3A>,
    /// Their ends, their lengths and their stiffness.
    links: Vec<(usize, usize, f32, f32)>,
    substeps: u32,
}

impl PlainCloth {
    const STRIDE: usize = CELLS[0] + 1;

    fn new(substeps: u32) -> Self {
        let now = Vec::from_iter(cape().positions.into_iter().map(Vec3A::from));
        let steps: [(usize, isize, f32); 6] =
            [(0, 2, 0.03), (2, 0, 0.03), (1, 1, 1.0), (1, -1, 1.0), (0, 1, 1.0), (1, 0, 1.0)];
        let mut links = Vec::new();
        // Links that follow each other share no vertex, so that none waits for the last.
        for ((down, across, stiffness), turn) in
            steps.into_iter().flat_map(|step| (0..3).map(move |turn| (step, turn)))
        {
            for from in (turn..now.len()).step_by(3) {
                let column = (from % Self::STRIDE)
                    .checked_add_signed(across)
                    .filter(|&column| column < Self::STRIDE);
                let to = column.map(|column| (from / Self::STRIDE + down) * Self::STRIDE + column);
                links.extend(
                    to.filter(|to| (Self::STRIDE..now.len()).contains(to))
                        .map(|to| (from, to, now[from].distance(now[to]), stiffness)),
                );
            }
        }
        Self { before: now.clone(), normals: vec![Vec3A::NEG_Z; now.len()], now, links, substeps }
    }

    fn step(&mut self, seconds: f32, dt: f32) {
        let Self { now, before, normals, links, substeps } = self;
        let span = dt / *substeps as f32;
        let limbs = [0, 1, 2].map(|limb| {
            (
                Vec3A::from(LIMBS[limb].0),
                swing(limb, seconds) * Vec3A::NEG_Y,
                LIMBS[limb].1,
                LIMBS[limb].2 + 0.01,
            )
        });
        for _ in 0..*substeps {
            for ((now, before), &normal) in
                now.iter_mut().zip(&mut *before).zip(&*normals).skip(Self::STRIDE)
            {
                let travel = *now - std::mem::replace(before, *now);
                let slip = Vec3A::from(WIND) - travel / span;
                let pull = Vec3A::NEG_Y * 9.81
                    + (normal * (0.75 * slip.dot(normal)) + slip * 0.16) * slip.length();
                *now += travel + pull * (span * span);
            }
            for &(from, to, length, stiffness) in links.iter() {
                let offset = now[to] - now[from];
                let correction = offset * (stiffness * (1.0 - length / offset.length()));
                let share = if from < Self::STRIDE { 0.0 } else { 0.5 };
                now[from] += correction * share;
                now[to] -= correction * (1.0 - share);
            }
        }
        for (at, (joint, down, length, radius)) in
            (Self::STRIDE..now.len()).flat_map(|at| limbs.map(|limb| (at, limb)))
        {
            let core = joint + down * (now[at] - joint).dot(down).clamp(0.0, length);
            if now[at].distance_squared(core) < radius * radius {
                let push = core + (now[at] - core).normalize_or_zero() * radius - now[at];
                (now[at], before[at]) = (now[at] + push, before[at] + push);
            }
        }
        for (at, normal) in normals.iter_mut().enumerate() {
            let (left, up) = (
                at - usize::from(at % Self::STRIDE > 0),
                at.checked_sub(Self::STRIDE).unwrap_or(at),
            );
            let (right, down) = (
                at + usize::from(at % Self::STRIDE < CELLS[0]),
                if at + Self::STRIDE < now.len() { at + Self::STRIDE } else { at },
            );
            *normal = (now[right] - now[left]).cross(now[down] - now[up]).normalize_or_zero();
        }
    }

    /// Whether 99 in 100 of its threads stretch by under 5%, as Wobble's do.
    fn holds_its_length(mut self) -> bool {
        let (mut threads, mut stretched) = (0, 0);
        for frame in 0..180 {
            self.step(frame as f32 / 60.0, 1.0 / 60.0);
            for &(from, to, length, _) in self.links.iter().filter(|link| link.3 == 1.0) {
                threads += 1;
                stretched += usize::from(
                    !(..1.05 * length).contains(&self.now[from].distance(self.now[to])),
                );
            }
        }
        100 * stretched < threads
    }
}

fn simulate(
    mut cloths: Query<(&mut PlainCloth, &Mesh3d)>,
    mut meshes: ResMut<Assets<Mesh>>,
    time: Res<Time>,
) {
    cloths
        .par_iter_mut()
        .for_each(|(mut cloth, _)| cloth.step(time.elapsed_secs(), time.delta_secs().max(1e-3)));
    for (cloth, mesh) in &cloths {
        let mut mesh = meshes.get_mut(mesh).expect("a cape's mesh");
        for ((_, values), new) in mesh.attributes_mut().zip([&cloth.now, &cloth.normals]) {
            if let Float32x3(values) = values {
                values.iter_mut().zip(new).for_each(|(own, new)| *own = new.to_array());
            }
        }
    }
}

pub fn hundred() {
    let substeps =
        (1..64).find(|&count| PlainCloth::new(count).holds_its_length()).expect("enough substeps");
    let mut plain = runners(Rig::drawing(), |world, _, entity| {
        let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(smooth(cape())));
        world.entity_mut(entity).insert((
            PlainCloth::new(substeps),
            mesh,
            Aabb::from_min_max(Vec3::splat(-1.3), Vec3::splat(1.3)),
            NoAutoAabb,
        ));
    });
    plain.add_systems(Update, simulate);
    let mut live = runners(Rig::drawing_with(WobblePlugin), |world, root, _| {
        _ = world.entity_mut(root).insert((Flag::default(), Refinement::OFF))
    });
    live.insert_resource(Wind::new(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2) * WIND));
    let mut rigid = runners(Rig::drawing(), |_, _, _| {});

    // Simulations start a few at a time, and fade in.
    live.warm_up();
    (0..70).for_each(|_| _ = live.frame());
    let [own, other, bare] = race([&mut live, &mut plain, &mut rigid], 31);
    let beside = format!("every vertex, in {substeps} substeps");
    let added = [own, other].map(|timing| timing.cpu.saturating_sub(bare.cpu));
    table::times(
        "100 capes of 2,000 triangles, 100 pixels tall: CPU over rigid ones",
        added[0],
        &beside,
        added[1],
        Target::Faster(10.0),
    );
    table::times("100 capes: all the CPU", own.cpu, &beside, other.cpu, Target::None);
    table::times("100 capes: frame", own.frame, &beside, other.frame, Target::None);
}
