//! What the mouse does to the scene: it selects, pokes, moves and turns objects, and orbits the camera.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::egui::{Button, PointerButton, Response, Ui};
use bevy_wobble::tools::Findings;
use bevy_wobble::{DeformedSurfaces, Grip, Jelly, Liquid, Poke};
use serde_json::json;

use super::Studio;
use super::viewport::{Hit, View};
use crate::show::{Held, Show, part_names};
use crate::stage::Focus;

/// Radians for each point of a drag.
const TURN: f32 = 0.008;
const SHAKE_SECONDS: f32 = 1.2;

#[derive(Default)]
pub(super) struct Hands {
    /// The object that is being dragged, and the point that it is held by.
    grip: Option<(Entity, Vec3)>,
    /// The jelly that is being pressed or pulled, and where.
    finger: Option<(Entity, Vec3)>,
    /// The object that is being shaken, from where, and for how long so far.
    shaking: Option<(Entity, Transform, f32)>,
    /// The last click on a jelly, as a scripted poke.
    pub last_poke: Option<serde_json::Value>,
    /// What the next click on an object does, in place of taking hold of it.
    pub pick: Option<Pick>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pick {
    Part,
    Opening,
    Outlet,
    Pin,
    Rigid,
}

impl Hands {
    pub fn pick_button(&mut self, ui: &mut Ui, pick: Pick) {
        let (label, hint) = match pick {
            Pick::Part => ("Pick part", "Then click the part that is to take the effects"),
            Pick::Opening => ("Place opening", "Then click where it is to pour from"),
            Pick::Pin => ("Add pin", "Then click where the cloth is to be held"),
            Pick::Rigid => ("Not cloth", "Then click a part that is to stay still"),
            Pick::Outlet => ("Add outlet", "Then click where the tap or hole is to be"),
        };
        if ui
            .add(Button::new(label).selected(self.pick == Some(pick)))
            .on_hover_text(hint)
            .clicked()
        {
            self.pick = Some(pick).filter(|_| self.pick != Some(pick));
        }
    }

    /// The object that is being dragged or shaken.
    pub fn in_hand(&self, is_dragging: bool) -> Option<Entity> {
        self.grip.filter(|_| is_dragging).map(|grip| grip.0).or(self.shaking.map(|it| it.0))
    }
}

fn held_pose(world: &World, entity: Entity) -> Option<Transform> {
    world.get::<Held>(entity).map(|held| held.0).or(world.get::<Transform>(entity).copied())
}

fn hold(world: &mut World, entity: Entity, pose: Transform) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.insert(Held(pose));
        Show::end_replay(world);
    }
}

/// Where the point of a cloth that was clicked lies in its prop, when nothing moves it.
fn place_at_rest(In(hit): In<Hit>, surfaces: DeformedSurfaces, findings: Findings) -> Option<Vec3> {
    let pairs = surfaces
        .mesh(hit.mesh)?
        .positions
        .into_iter()
        .zip(findings.mask_of(hit.actor, hit.mesh, "flag"));
    pairs
        .min_by(|a, b| a.0.distance(hit.point).total_cmp(&b.0.distance(hit.point)))
        .map(|(_, (rest, _))| rest)
}

/// Where the pointer went down on the picture, in this frame.
pub(super) fn press_position(response: &Response) -> Option<bevy_egui::egui::Pos2> {
    let pressed = response.ctx.input(|input| {
        input.events.iter().find_map(|event| match event {
            bevy_egui::egui::Event::PointerButton { pos, pressed: true, .. } => Some(*pos),
            _ => None,
        })
    });
    pressed.filter(|_| {
        response.is_pointer_button_down_on() || response.clicked() || response.secondary_clicked()
    })
}

impl Studio {
    pub(super) fn handle(&mut self, response: &Response, view: &View, world: &mut World) {
        let (primary, shift) =
            response.ctx.input(|input| (input.pointer.primary_pressed(), input.modifiers.shift));
        if let Some(at) = press_position(response) {
            self.hands.grip = None;
            view.hit(world, at).into_iter().for_each(|hit| self.press(hit, primary, world));
        }
        if self.hold_jelly(response, view, world) {
            return;
        }
        // Two fingers zoom, and must not also turn anything.
        let is_dragged = response.dragged() && response.ctx.multi_touch().is_none();
        let (Some(at), true) = (response.interact_pointer_pos(), is_dragged) else {
            return;
        };
        let delta = Vec2::new(response.drag_delta().x, response.drag_delta().y);
        let Some((entity, grasp)) = &mut self.hands.grip else {
            return move_camera(
                world,
                view,
                delta,
                shift || !response.dragged_by(PointerButton::Primary),
            );
        };
        let Some(mut pose) = held_pose(world, *entity) else {
            return;
        };
        if response.dragged_by(PointerButton::Primary) && !shift {
            let plane = InfinitePlane3d::new(view.pose.forward());
            let moved = view
                .ray(at)
                .and_then(|ray| ray.plane_intersection_point(*grasp, plane))
                .unwrap_or(*grasp);
            pose.translation += moved - std::mem::replace(grasp, moved);
        } else {
            let turn = (view.pose.forward() * delta.x + view.pose.right() * delta.y) * TURN;
            pose.rotate_around(*grasp, Quat::from_scaled_axis(turn));
        }
        hold(world, *entity, pose);
        // With time stopped it would never catch up with the hand.
        if self.playback.paused && !self.recording.is_armed {
            world.entity_mut(*entity).insert(pose);
        }
    }

    /// With Ctrl, the pointer presses and pulls a jelly in place of moving it. Returns whether it does.
    fn hold_jelly(&mut self, response: &Response, view: &View, world: &mut World) -> bool {
        let is_held = response.is_pointer_button_down_on()
            && response.ctx.input(|input| input.modifiers.command);
        let jelly = self.hands.grip.filter(|&(entity, _)| world.get::<Jelly>(entity).is_some());
        let Some((entity, point)) = self.hands.finger.or(jelly.filter(|_| is_held)) else {
            return false;
        };
        let ray = response.interact_pointer_pos().and_then(|at| view.ray(at)).filter(|_| is_held);
        let grip =
            ray.and_then(|ray| Grip::by_pointer(point, ray.origin, *ray.direction, f32::INFINITY));
        (self.hands.finger, self.hands.grip) = (grip.map(|_| (entity, point)), None);
        match (world.get_entity_mut(entity), grip) {
            (Ok(mut jelly), Some(grip)) => _ = jelly.insert(grip),
            (Ok(mut jelly), None) => _ = jelly.remove::<Grip>(),
            _ => {}
        }
        true
    }

    fn press(&mut self, hit: Hit, primary: bool, world: &mut World) {
        self.selected = hit.object;
        if let Some(pick) = self.hands.pick.take() {
            return self.pick(pick, hit, world);
        }
        if primary && world.get::<Jelly>(hit.actor).is_some_and(|jelly| jelly.clickable) {
            Show::end_replay(world);
            world.trigger(Poke::new(hit.actor, hit.point).with_direction(*hit.ray.direction));
            let show = world.resource::<Show>();
            let time = (show.time() % show.scene.duration.max(0.01) * 100.0).round() / 100.0;
            self.hands.last_poke =
                Some(json!({ "time": time, "from": hit.ray.origin, "toward": hit.point }));
        }
        let lineage = std::iter::successors(Some(hit.actor), |&entity| {
            world.get::<ChildOf>(entity).map(ChildOf::parent)
        });
        let root = lineage.last().map(|root| world.entity(root));
        let movable = root.filter(|root| {
            self.recording.is_armed || root.contains::<Liquid>() || root.contains::<Jelly>()
        });
        self.hands.grip = movable.map(|root| (root.id(), hit.point));
    }

    fn pick(&mut self, pick: Pick, hit: Hit, world: &mut World) {
        let (Some(object), Some(pose)) =
            (self.document.scene.object.get(hit.object), world.get::<GlobalTransform>(hit.actor))
        else {
            return;
        };
        let point = (*pose * object.model_fix()).affine().inverse().transform_point3(hit.point);
        let size = world.resource::<Show>().size_of(hit.object) * pose.scale().abs().max_element();
        let (key, value) = match (pick, &object.effects.liquid) {
            (Pick::Part, _) => ("part".into(), json!(self.distinct_name(world, hit))),
            (Pick::Pin | Pick::Rigid, _) => {
                let Some(flag) = &object.effects.flag else {
                    return;
                };
                let to_model = object.model_fix().compute_affine().inverse();
                match pick {
                    Pick::Pin => {
                        let at_rest =
                            world.run_system_cached_with(place_at_rest, hit).ok().flatten();
                        let point = at_rest.map_or(point, |at| to_model.transform_point3(at));
                        ("flag/pin_points".into(), json!([&flag.pin_points[..], &[point]].concat()))
                    }
                    _ => (
                        "flag/rigid".into(),
                        json!(Vec::from_iter(
                            flag.rigid.iter().cloned().chain(self.distinct_name(world, hit))
                        )),
                    ),
                }
            }
            (_, None) => return,
            (Pick::Opening, _) => ("liquid/opening".into(), json!(point)),
            (Pick::Outlet, Some(liquid)) => {
                let diameter = (0.03 * size * 1e4).round().max(1.0) / 1e4;
                (
                    format!("liquid/outlet/{}", liquid.outlets.len()),
                    json!({ "position": point, "diameter": diameter }),
                )
            }
        };
        self.set(&format!("/object/{}/{key}", hit.object), value);
    }

    /// The name of the clicked mesh that takes in the fewest others.
    fn distinct_name(&self, world: &World, hit: Hit) -> Option<String> {
        let all = super::inspector::all_part_names(world, hit.actor);
        part_names(world, hit.mesh)
            .into_iter()
            .min_by_key(|name| all.iter().filter(|other| *other == name).count())
    }

    pub(super) fn zoom(&self, response: &Response, view: &View, world: &mut World) {
        let (scroll, pinch) = response.ctx.input(|it| (it.smooth_scroll_delta.y, it.zoom_delta()));
        let factor = 0.9f32.powf((scroll / 40.0).clamp(-5.0, 5.0)) / pinch;
        let mut cameras = world.query::<(&mut Transform, &mut Projection, &Focus)>();
        if let (true, Ok((mut place, mut projection, focus))) =
            (response.contains_pointer() && factor != 1.0, cameras.get_mut(world, view.entity))
        {
            match &mut *projection {
                Projection::Orthographic(orthographic) => orthographic.scale *= factor,
                _ => place.translation = focus.0.lerp(place.translation, factor),
            }
        }
    }

    pub(super) fn shake(&mut self, world: &mut World) {
        let actor = self.selected_actor(world).filter(|_| self.hands.shaking.is_none());
        let started = actor.and_then(|actor| Some((actor, held_pose(world, actor)?, 0.0)));
        self.hands.shaking = started.or(self.hands.shaking);
    }

    pub(super) fn keep_shaking(&mut self, world: &mut World) {
        let Some((actor, rest, seconds)) = self.hands.shaking.take() else {
            return;
        };
        let share = ((seconds + world.resource::<Time>().delta_secs()) / SHAKE_SECONDS).min(1.0);
        let size = world.resource::<Show>().size_of(self.selected) * rest.scale.abs().max_element();
        let swing = (share * 4.0 * TAU).sin() * (share * 0.5 * TAU).sin();
        let offset = Vec3::new(0.3 * swing, 0.15 * swing.abs(), 0.0) * size;
        hold(world, actor, rest.with_translation(rest.translation + offset));
        self.hands.shaking = (share < 1.0).then_some((actor, rest, share * SHAKE_SECONDS));
    }
}

fn move_camera(world: &mut World, view: &View, delta: Vec2, pans: bool) {
    let Ok((mut place, mut focus)) =
        world.query::<(&mut Transform, &mut Focus)>().get_mut(world, view.entity)
    else {
        return;
    };
    if pans {
        let shift = (place.up() * delta.y - place.right() * delta.x)
            * 8e-4
            * place.translation.distance(focus.0);
        place.translation += shift;
        focus.0 += shift;
    } else {
        let pitch = place.back().y.clamp(-1.0, 1.0).asin();
        let raised = (pitch + delta.y * TURN).clamp(-0.1, 1.5) - pitch;
        let turn =
            Quat::from_rotation_y(-delta.x * TURN) * Quat::from_axis_angle(*place.right(), -raised);
        place.rotate_around(focus.0, turn);
    }
}
