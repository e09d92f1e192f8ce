//! What the mouse does: it moves and turns vessels and jellies, and orbits the camera.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;
use bevy_wobble::{Jelly, Liquid};

use crate::show::{Actor, Held};
use crate::stage::Focus;

/// Radians for each pixel of a drag.
const TURN: f32 = 0.008;
/// A held object trails the pointer by this many seconds, as a mouse moves in jerks that no hand makes.
const LAG: f32 = 0.07;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Grip>()
        .add_observer(take_hold)
        .add_observer(drag)
        .add_systems(Update, (follow_hand, zoom));
}

/// The object that the last press was on, and the point that was pressed.
#[derive(Resource, Default)]
struct Grip(Option<(Entity, Vec3)>);

/// Where the user has put an object.
#[derive(Component)]
struct Hand(Transform);

fn take_hold(
    press: On<Pointer<Press>>,
    movable: Query<(), (With<Actor>, Without<ChildOf>, Or<(With<Liquid>, With<Jelly>)>)>,
    parents: Query<&ChildOf>,
    mut grip: ResMut<Grip>,
) {
    if press.entity == press.original_event_target() {
        let root = parents.root_ancestor(press.entity);
        grip.0 = movable.contains(root).then_some(root).zip(press.hit.position);
    }
}

fn drag(
    drag: On<Pointer<Drag>>,
    mut grip: ResMut<Grip>,
    keys: Res<ButtonInput<KeyCode>>,
    egui: Res<EguiWantsInput>,
    camera: Single<(&Camera, &GlobalTransform, &mut Transform, &Focus)>,
    mut objects: Query<(&Transform, Option<&mut Hand>), Without<Focus>>,
    mut commands: Commands,
) {
    if drag.entity != drag.original_event_target() || egui.is_using_pointer() {
        return;
    }
    let (camera, view, mut orbit, focus) = camera.into_inner();
    let Some((entity, grasp)) = &mut grip.0 else {
        let pitch = orbit.back().y.clamp(-1.0, 1.0).asin();
        let raised = (pitch + drag.delta.y * TURN).clamp(-0.1, 1.5) - pitch;
        let turn = Quat::from_rotation_y(-drag.delta.x * TURN)
            * Quat::from_axis_angle(*orbit.right(), -raised);
        return orbit.rotate_around(focus.0, turn);
    };
    let Ok((transform, hand)) = objects.get_mut(*entity) else {
        return;
    };
    let mut wanted = hand.as_ref().map_or(*transform, |hand| hand.0);
    if drag.button == PointerButton::Primary
        && !keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight])
    {
        let ray = camera.viewport_to_world(view, drag.pointer_location.position).ok();
        let moved = ray
            .and_then(|ray| {
                ray.plane_intersection_point(*grasp, InfinitePlane3d::new(view.forward()))
            })
            .unwrap_or(*grasp);
        wanted.translation += moved - std::mem::replace(grasp, moved);
    } else {
        wanted.rotate_around(
            *grasp,
            Quat::from_scaled_axis(
                (view.forward() * drag.delta.x + view.right() * drag.delta.y) * TURN,
            ),
        );
    }
    match hand {
        Some(mut hand) => hand.0 = wanted,
        None => _ = commands.entity(*entity).insert((Hand(wanted), Held)),
    }
}

fn follow_hand(mut held: Query<(&mut Transform, &Hand)>, time: Res<Time>) {
    for (mut transform, hand) in &mut held {
        transform.translation.smooth_nudge(&hand.0.translation, 1.0 / LAG, time.delta_secs());
        transform.rotation.smooth_nudge(&hand.0.rotation, 1.0 / LAG, time.delta_secs());
    }
}

fn zoom(
    scroll: Res<AccumulatedMouseScroll>,
    camera: Single<(&mut Transform, &mut Projection, &Focus)>,
) {
    let lines = scroll.delta.y / if scroll.unit == MouseScrollUnit::Line { 1.0 } else { 40.0 };
    if lines != 0.0 {
        let (mut transform, mut projection, focus) = camera.into_inner();
        let factor = 0.9f32.powf(lines.clamp(-5.0, 5.0));
        match &mut *projection {
            Projection::Orthographic(orthographic) => orthographic.scale *= factor,
            _ => transform.translation = focus.0.lerp(transform.translation, factor),
        }
    }
}
