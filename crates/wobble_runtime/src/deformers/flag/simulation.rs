//! One prop's cloths while they are near. Points are in the world's axes, measured from the middle of the prop.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use wobble_core::internal::cloth::{Drape, Edge};
use wobble_core::internal::{Bounds, Plane, approach, smoothstep};

use super::flutter::FlagSettings;
use super::grid::{FlagNode, FlagPatch};
use super::rigging::{RiggedCloth, Rigging};
use crate::deform::{Body, Frame};
use crate::record::{Record, append};
use crate::space::mean_scale;

/// Seconds in which it takes over from the formula, or gives way to it.
const FADE: f32 = 0.6;
/// In seconds. Contacts are found this often, and no more of a frame than `LONGEST_FRAME` is simulated.
const CHUNK: f32 = 1.0 / 60.0;
const LONGEST_FRAME: f32 = 0.25;
/// In cells: the gap that nodes keep from solids, so that nothing shows between them.
const MARGIN: f32 = 0.42;
/// In radians a cell, of the ripples and pleats that are finer than the grid.
const RIPPLES: f32 = 2.5;
const PLEATS: f32 = 2.3;

#[derive(Clone)]
pub(super) struct Simulation {
    pub serial: u64,
    /// From 0 to 1, as it takes over from the formula.
    pub nearness: f32,
    drapes: Vec<Drape>,
    /// From the prop's space, at the last step: by itself, and through each bone.
    pose: Affine3A,
    bones: Vec<Affine3A>,
    /// The prop's axes when the cloths were measured, squared so that turning does not change them.
    metric: Mat3A,
    /// Smoothed.
    air: Vec3,
    ripple_phase: f32,
    pleat_phase: f32,
}

fn centered(body: &Body<Rigging>) -> Affine3A {
    Affine3A::from_mat3_translation(body.linear, -(body.linear * body.bounds.center()))
}

/// Good for the small turns of one frame.
fn between(from: &Affine3A, to: &Affine3A, share: f32) -> Affine3A {
    Affine3A {
        matrix3: from.matrix3 + (to.matrix3 - from.matrix3) * share,
        translation: from.translation.lerp(to.translation, share),
    }
}

impl RiggedCloth {
    /// Where the model's own vertices are.
    fn skinned(&self, bone: impl Fn(u16) -> Affine3A) -> impl Iterator<Item = Vec3A> {
        self.panel.rest.iter().zip(&self.skin).map(move |(&node, weights)| {
            let weights = weights.iter().take_while(|(_, weight)| *weight > 0.0);
            weights
                .map(|&(index, weight)| bone(index).transform_point3a(node.into()) * weight)
                .sum()
        })
    }

    /// Where it would be with no forces on it.
    fn posed(&self, bone: impl Fn(u16) -> Affine3A) -> impl Iterator<Item = Vec3A> {
        self.skinned(move |index| bone(if self.anchor.1 { self.anchor.0 } else { index }))
    }
}

impl Simulation {
    /// Starts it settled. `formula` is where a lone flag's points are, from the prop's origin.
    pub fn new(
        body: &Body<Rigging>,
        frame: &Frame,
        settings: FlagSettings,
        formula: Option<&dyn Fn(Vec3) -> Vec3>,
    ) -> Self {
        let (rigging, pose, seed) = (body.shape, centered(body), (body.random(5) * 1e6) as u32);
        let skins = rigging.cloths.iter().flat_map(|cloth| {
            cloth.skin.as_flattened().iter().map(|it| it.0).chain([cloth.anchor.0])
        });
        let count = skins
            .chain(rigging.limbs.iter().map(|limb| limb.bone))
            .max()
            .map_or(0, |last| last + 1);
        let bones = Vec::from_iter((0..count).map(|index| pose * frame.bone(index)));
        let middle = body.linear * body.bounds.center();
        let region = Bounds::of([body.origin + middle])
            .grown(body.size() + rigging.length * body.scale.max_element());
        let air = frame.wind_at(body.origin + middle) - frame.velocity;
        // The formula knows of no obstacle, and could start it inside one.
        let formula =
            formula.filter(|_| frame.surroundings.surfaces_in(region, frame.tag).next().is_none());
        let drape = |(cloth, index): (&RiggedCloth, u32)| {
            let rest = Vec::from_iter(cloth.posed(|index| bones[usize::from(index)]));
            let start = |&node: &Vec3A| {
                formula.map_or(node, |bend| (bend(Vec3::from(node) + middle) - middle).into())
            };
            let start = rest.iter().map(start).collect();
            Drape::new(&cloth.panel, pose.matrix3, rest, start, seed + index)
        };
        let mut own = Self {
            serial: rigging.serial,
            nearness: 0.0,
            drapes: rigging.cloths.iter().zip(0..).map(drape).collect(),
            metric: pose.matrix3.transpose() * pose.matrix3,
            air,
            ripple_phase: 0.0,
            pleat_phase: TAU * body.random(6),
            pose,
            bones,
        };
        let still = Frame { kick: Vec3::ZERO, is_teleported: false, ..*frame };
        for chunk in 0..if air.length() > 2.0 { 40 } else { 80 } {
            own.advance(body, &still, settings, CHUNK, [1.0; 2]);
            own.drapes
                .iter_mut()
                .filter(|_| chunk % 3 == 0 && chunk > 20 && own.air.length() < 2.0)
                .for_each(Drape::calm);
        }
        own
    }

    /// Returns whether it is still sound, and still shows.
    pub fn step(&mut self, body: &Body<Rigging>, frame: &Frame, settings: FlagSettings) -> bool {
        let (rigging, pose, dt) = (body.shape, centered(body), frame.dt.min(LONGEST_FRAME));
        self.nearness = (self.nearness + frame.dt / if frame.is_detailed { FADE } else { -FADE })
            .clamp(0.0, 1.0);
        let metric = pose.matrix3.transpose() * pose.matrix3;
        let is_rescaled =
            !metric.abs_diff_eq(self.metric, 0.005 * body.scale.min_element().powi(2));
        self.metric = if is_rescaled { metric } else { self.metric };
        let mut has_jumped = frame.is_teleported || dt == 0.0;
        for (cloth, drape) in rigging.cloths.iter().zip(&mut self.drapes) {
            let change = pose
                * frame.bone(cloth.anchor.0)
                * self.bones[usize::from(cloth.anchor.0)].inverse();
            let moved = cloth
                .panel
                .pins()
                .map(|pin| change.transform_point3a(drape.rest[pin]).distance(drape.rest[pin]));
            has_jumped |= moved.fold(0.0, f32::max) > drape.length * (0.3 + 12.0 * dt);
            if is_rescaled {
                drape.measure(&cloth.panel, pose.matrix3);
            }
        }
        if has_jumped {
            for (cloth, drape) in rigging.cloths.iter().zip(&mut self.drapes) {
                drape.carry(
                    pose * frame.bone(cloth.anchor.0)
                        * self.bones[usize::from(cloth.anchor.0)].inverse(),
                );
            }
            self.pose = pose;
            (0..).zip(&mut self.bones).for_each(|(index, bone)| *bone = pose * frame.bone(index));
        }
        let chunks = (dt / CHUNK - 0.2).ceil().max(1.0);
        for chunk in (0..chunks as u32).filter(|_| dt > 0.0) {
            self.drapes.iter_mut().for_each(|drape| drape.kick(frame.kick / chunks));
            self.advance(
                body,
                frame,
                settings,
                dt / chunks,
                [chunk as f32 / chunks, (chunk + 1) as f32 / chunks],
            );
        }
        rigging
            .cloths
            .iter()
            .zip(&mut self.drapes)
            .for_each(|(cloth, drape)| drape.finish(&cloth.panel));

        self.air = self.air.lerp(
            frame.wind_at(body.origin - Vec3::from(pose.translation)) - frame.velocity,
            approach(frame.dt, 0.3),
        );
        let hertz = (0.3 * self.air.length() * RIPPLES / (TAU * self.drapes[0].cell)).min(9.0);
        self.ripple_phase = (self.ripple_phase + TAU * hertz * dt) % TAU;
        let is_sound =
            self.drapes.iter().all(|drape| drape.offsets.iter().sum::<Vec3A>().is_finite());
        is_sound
            && (self.air.length() + self.ripple_phase).is_finite()
            && (frame.is_detailed || self.nearness > 0.0)
    }

    /// `shares` are how much of the frame is done before this, and after.
    fn advance(
        &mut self,
        body: &Body<Rigging>,
        frame: &Frame,
        settings: FlagSettings,
        dt: f32,
        shares: [f32; 2],
    ) {
        let (rigging, end, around) = (body.shape, centered(body), frame.surroundings);
        let center = body.origin - Vec3::from(end.translation);
        let toward = |from: &Affine3A, to: Affine3A| {
            if shares[1] < 1.0 {
                between(from, &to, (shares[1] - shares[0]) / (1.0 - shares[0]))
            } else {
                to
            }
        };
        let poses = [self.pose, toward(&self.pose, end)];
        let bones = smallvec::SmallVec::<[Affine3A; 32]>::from_iter(
            (0..).zip(&self.bones).map(|(index, bone)| toward(bone, end * frame.bone(index))),
        );
        let gust = |point: Vec3| around.blown_at(center + point);

        for (index, (cloth, drape)) in rigging.cloths.iter().zip(&mut self.drapes).enumerate() {
            let (panel, anchor, cell) =
                (&cloth.panel, bones[usize::from(cloth.anchor.0)], drape.cell);
            let pole = panel.pole.map(|point| {
                let ends = [panel.pins().next(), panel.pins().last()]
                    .map(|pin| panel.rest[pin.unwrap_or(0)]);
                (
                    anchor.transform_point3a(point.into()),
                    anchor.transform_vector3a((ends[1] - ends[0]).into()).normalize_or(Vec3A::Y),
                )
            });
            drape.pose(panel, cloth.posed(|index| bones[usize::from(index)]), pole);

            let (margin, region) =
                ((MARGIN + 0.5 * cloth.thickness) * cell, drape.bounds().grown(2.0 * cell));
            let scale = mean_scale(&anchor);
            for limb in &rigging.limbs {
                let poses = [self.bones[usize::from(limb.bone)], bones[usize::from(limb.bone)]]
                    .map(|bone| bone * limb.solid.pose);
                let tangent = |point: Vec3, reach: f32| {
                    Some(limb.solid.tangent(point)).filter(|plane| plane.height(point) < reach)
                };
                let sphere = Bounds::of([poses[1].translation.into()])
                    .grown(scale * limb.solid.bounds().max.length());
                if sphere.touches(&region) {
                    // Cloth that was modelled close to the body may stay that close.
                    drape.avoid(panel, (poses, limb.solid.bounds(), dt), tangent, |node| {
                        (0.7 * margin).min(scale * limb.gaps[index][node])
                    });
                }
            }
            if let Some((rigid, to_prop)) = &rigging.frame {
                let keeps = |node: usize| margin.min(cell * cloth.gaps[node].max(0.05));
                drape.avoid(
                    panel,
                    (poses.map(|pose| pose * *to_prop), rigid.bounds(), dt),
                    |point, reach| rigid.tangent(point, reach, false),
                    keeps,
                );
            }
            if let Some(wall) = cloth.wall {
                let everywhere = Bounds::default().grown(f32::MAX / 8.0);
                drape.avoid(
                    panel,
                    ([anchor; 2], everywhere, dt),
                    |point, reach| Some(wall).filter(|it| it.height(point) < reach),
                    |_| 0.04 * cell,
                );
            }
            for surface in around.surfaces_in(
                Bounds { min: region.min + center, max: region.max + center },
                frame.tag,
            ) {
                // The middle of the prop has moved in this frame too.
                let from_middle = |share: f32| {
                    let pose = between(&surface.poses[0], &surface.poses[1], share);
                    Affine3A {
                        translation: pose.translation
                            - Vec3A::from(center - frame.velocity * (frame.dt * (1.0 - share))),
                        ..pose
                    }
                };
                let solid = &surface.shape.0;
                drape.avoid(
                    panel,
                    (shares.map(from_middle), solid.bounds(), dt),
                    |point, reach| solid.tangent(point, reach, true),
                    |_| margin,
                );
            }

            let air = around.gusting_at(center + region.center()) - frame.velocity;
            let weather = settings.weather(air, frame.gravity());
            let weather = (cloth.wall)
                .map_or(weather, |wall| weather.sheltered(in_world(wall, &anchor).normal));
            drape.step(panel, weather, (!around.blowers.is_empty()).then_some(&gust), dt);
        }
        self.pose = poses[1];
        self.bones.copy_from_slice(&bones);
    }

    pub fn texels(&self) -> usize {
        let nodes: usize = self.drapes.iter().map(|drape| drape.rest.len()).sum();
        self.drapes.len() * FlagPatch::LAYOUT.texels() + nodes * FlagNode::LAYOUT.texels()
    }

    /// A patch for each cloth, and then all their nodes.
    pub fn write(&self, body: &Body<Rigging>, settings: FlagSettings, texels: &mut Vec<Vec4>) {
        // The prop may have been moved since its step.
        let (start, to_origin) =
            (texels.len(), Affine3A::from_mat3(body.linear) * self.pose.inverse());
        let cloths = || body.shape.cloths.iter().zip(&self.drapes);
        let mut first = self.drapes.len() * FlagPatch::LAYOUT.texels();
        for (cloth, drape) in cloths() {
            let anchor = to_origin * self.bones[usize::from(cloth.anchor.0)];
            let wall = cloth
                .wall
                .map_or(Plane { normal: Vec3::ZERO, offset: 0.0 }, |wall| in_world(wall, &anchor));
            let (ripples, pleats) = match cloth.panel.edge {
                Some(Edge::Left) => (Vec2::new(0.95, 0.3), Vec2::new(0.8, 0.6)),
                Some(Edge::Right) => (Vec2::new(-0.95, 0.3), Vec2::new(-0.8, 0.6)),
                Some(Edge::Top) => (Vec2::new(0.3, -0.95), Vec2::X),
                Some(Edge::Bottom) => (Vec2::new(0.3, 0.95), Vec2::X),
                None => (Vec2::new(0.95, 0.3), Vec2::new(0.98, 0.2)),
            };
            let patch = FlagPatch {
                first: first as f32,
                columns: cloth.panel.cells.x as f32,
                rows: cloth.panel.cells.y as f32,
                nearness: smoothstep(0.0, 1.0, self.nearness),
                ripples: (ripples * RIPPLES).extend(-self.ripple_phase),
                wall_offset: wall.offset,
                pleats: (pleats * PLEATS).extend(self.pleat_phase),
                wall: wall.normal,
            };
            append(&patch, texels);
            first += drape.rest.len() * FlagNode::LAYOUT.texels();
        }
        let (downwind, speed) = (self.air.normalize_or_zero(), self.air.length());
        let blown = smoothstep(1.0, 6.0, speed / settings.weight.sqrt());
        for (cloth, drape) in cloths() {
            let first = texels.len();
            let skinned = cloth.skinned(|index| self.bones[usize::from(index)]);
            for ((rest, posed), offset) in skinned.zip(&drape.rest).zip(&drape.offsets) {
                let [rest, now] =
                    [rest, posed + offset].map(|point| to_origin.transform_point3a(point).into());
                append(&FlagNode { rest, pleat: 0.0, now, ripple: 0.0 }, texels);
            }
            let pleat = drape.cell / PLEATS
                * 0.21
                * (1.0 - blown)
                * if cloth.panel.is_taut { 0.6 } else { 1.0 };
            let ripple = drape.cell / RIPPLES
                * settings.flutter.min(1.3)
                * (0.08 * blown + 0.11 * smoothstep(5.0, 18.0, speed));
            for (nodes, leash, facing) in drape.loose(&cloth.panel, downwind) {
                let edge_on = (1.0 - 1.5 * facing * facing).max(Vec4::splat(0.12));
                let rising_to = |end: f32| {
                    let share = (leash / drape.length - 0.1) / (end - 0.1);
                    let share = share.clamp(Vec4::ZERO, Vec4::ONE);
                    share * share * (3.0 - 2.0 * share)
                };
                let pleats = (pleat * rising_to(0.6)).to_array();
                let ripples = (ripple * edge_on * rising_to(0.9)).to_array();
                for (lane, node) in nodes.into_iter().enumerate() {
                    let own = &mut texels[first + 2 * usize::from(node)..];
                    (own[0].w, own[1].w) = (pleats[lane], ripples[lane]);
                }
            }
        }
        debug_assert_eq!(texels.len() - start, self.texels());
    }
}

fn in_world(plane: Plane, pose: &Affine3A) -> Plane {
    let normal = (pose.matrix3.inverse().transpose() * plane.normal).normalize_or_zero();
    Plane::through(pose.transform_point3(plane.normal * plane.offset), normal)
}
