//! The simulation alone, with no renderer: how it scales, sleeps and uses memory.

use std::alloc::System;

use bevy::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::props::{self, Kind};
use crate::rig::{Rig, race};
use crate::table::{self, Target};

const CROWD: u32 = 10_000;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn heap_bytes() -> f64 {
    let stats = HEAP.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

/// A running crowd, and the bytes that it holds.
fn crowd(count: u32, kinds: &[Kind], has_effects: bool, moves: bool) -> (Rig, f64) {
    let before = heap_bytes();
    let mut rig = Rig::server(has_effects);
    for &kind in kinds {
        props::crowd(
            &mut rig,
            count / kinds.len() as u32,
            kind.mesh(),
            has_effects.then_some(kind),
        );
    }
    if moves {
        rig.add_systems(Update, props::circle);
    }
    rig.warm_up();
    (rig, heap_bytes() - before)
}

pub fn scaling() {
    let [(mut many, more), (mut few, less)] =
        [10 * CROWD, CROWD].map(|count| crowd(count, &[Kind::Liquid], true, true));
    let [own, other] = race([&mut many, &mut few], 31);
    table::times(
        "A step of 100,000 moving vessels",
        own.cpu,
        "10,000",
        other.cpu,
        Target::AtMost(11.0),
    );
    let megabytes = |bytes: f64| format!("{:.0} MB", bytes / 1e6);
    table::row(
        "Their memory",
        &megabytes(more),
        &format!("10,000: {}", megabytes(less)),
        more / less,
        Target::AtMost(11.0),
    );
}

/// Wobble's time is what a frame takes beyond the same frame without it.
pub fn sleeping() {
    let kinds = [Kind::Liquid, Kind::Jelly];
    let mut rigs = [(true, false), (false, false), (true, true), (false, true)]
        .map(|(has_effects, moves)| crowd(CROWD, &kinds, has_effects, moves).0);
    (0..120).for_each(|_| _ = rigs[0].frame());
    let [settled, plain_still, moving, plain_moving] =
        race(rigs.each_mut(), 101).map(|timing| timing.cpu);
    let (settled, moving) =
        (settled.saturating_sub(plain_still), moving.saturating_sub(plain_moving));
    table::times(
        "10,000 settled vessels and jellies",
        settled,
        "moving",
        moving,
        Target::AtMost(0.05),
    );
}

pub fn dozing() {
    for kind in [Kind::Wave, Kind::Flag, Kind::Foliage, Kind::LiquidInGlass] {
        let sides = [(true, true), (false, true), (true, false), (false, false)];
        let mut rigs = sides.map(|(has_effect, looks_away)| {
            let mut rig = Rig::culling(has_effect, looks_away);
            props::crowd(&mut rig, CROWD, kind.mesh(), has_effect.then_some(kind));
            rig.add_systems(Update, props::circle);
            rig
        });
        let [away, plain_away, seen, plain_seen] = race(rigs.each_mut(), 101).map(|it| it.cpu);
        let work = format!("10,000 moving {} out of sight", kind.name());
        let (away, seen) = (away.saturating_sub(plain_away), seen.saturating_sub(plain_seen));
        table::times(&work, away, "in sight, 22 pixels", seen, Target::AtMost(0.2));
    }
}

pub fn memory() {
    for kind in [Kind::Wave, Kind::Flag, Kind::Pulse, Kind::Jelly, Kind::Liquid] {
        // Just under a power of two, where Bevy's columns have no room to spare.
        const COUNT: u32 = 16_000;
        let [(mut live, with), (mut plain, without)] =
            [true, false].map(|has_effects| crowd(COUNT, &[kind], has_effects, true));
        let at_once = (with - without) / f64::from(COUNT);
        let each = (grown(COUNT, kind, true) - grown(COUNT, kind, false)) / f64::from(COUNT);
        let [own, other] = [&mut live, &mut plain].map(|rig| {
            let before = HEAP.stats().allocations;
            (0..20).for_each(|_| _ = rig.frame());
            (HEAP.stats().allocations - before) / 20
        });
        let figure = format!(
            "{each:.0} B each, or {at_once:.0} B if spawned at once; its settings are {} B; {} allocations a frame in all",
            kind.settings_bytes(),
            own.saturating_sub(other)
        );
        table::figure(
            &format!("Memory of 16,000 {}", kind.name()),
            &figure,
            "800 B",
            at_once < 800.0,
        );
    }
    churn();
}

/// The bytes of a crowd that arrives a little at a time. One that arrives at once waits in a table
/// of Bevy's until it is prepared, and that table keeps its room for the next.
fn grown(count: u32, kind: Kind, has_effect: bool) -> f64 {
    const BATCH: u32 = 250;
    let before = heap_bytes();
    let mut rig = Rig::server(has_effect);
    let look =
        (Mesh3d(rig.add(kind.mesh())), MeshMaterial3d::<StandardMaterial>(rig.add(Color::WHITE)));
    for _ in 0..count / BATCH {
        props::grid(&mut rig, BATCH, |entity| {
            entity.insert(look.clone());
            has_effect.then(|| kind.give(entity));
        });
        rig.warm_up();
    }
    heap_bytes() - before
}

fn churn() {
    let mut rig = Rig::server(true);
    let material = MeshMaterial3d::<StandardMaterial>(rig.add(Color::WHITE));
    let kinds = [Kind::Wave, Kind::Flag, Kind::Pulse, Kind::Jelly, Kind::LiquidInGlass];
    let meshes = kinds.map(|kind| Mesh3d(rig.add(kind.mesh())));
    let mut alive = std::collections::VecDeque::new();
    let mut run = |frames: u32| {
        for _ in 0..frames {
            for (kind, mesh) in kinds.iter().zip(&meshes) {
                let mut entity = rig.world_mut().spawn((mesh.clone(), material.clone()));
                kind.give(&mut entity);
                alive.push_back(entity.id());
            }
            alive
                .drain(..alive.len().saturating_sub(500))
                .for_each(|old| _ = rig.world_mut().despawn(old));
            rig.frame();
        }
        heap_bytes()
    };
    let settled = run(2000);
    let growth = run(10_000) - settled;
    table::figure(
        "10,000 frames that each spawn and despawn 5 props",
        &format!("{:+.0} kB", growth / 1e3),
        "flat",
        growth < 100_000.0,
    );
}
