//! Pokes, presses and pulls jellies with a mouse, or with a finger that Godot takes for one.

use godot::classes::{InputEvent, InputEventMouse, InputEventMouseButton, Viewport};
use godot::global::MouseButton;
use godot::prelude::*;
use wobble_runtime::deformers::Grip;
use wobble_runtime::glam::Vec3;

use super::Stage;
use crate::convert::vec3;

/// A pointer that went down on a jelly.
pub struct Press {
    subject: InstanceId,
    instance: usize,
    /// In the jelly's space.
    spot: Vec3,
    /// Its origin and its direction.
    ray: [Vec3; 2],
    seconds: f32,
    is_over: bool,
}

impl Stage {
    pub fn point(&mut self, viewport: &Gd<Viewport>, event: &Gd<InputEvent>) {
        let camera =
            viewport.get_camera_3d().filter(|own| own.get_world_3d().as_ref() == Some(&self.space));
        let (Some(camera), Ok(mouse)) = (camera, event.clone().try_cast::<InputEventMouse>())
        else {
            return;
        };
        let ray @ [origin, direction] = [
            camera.project_ray_origin(mouse.get_position()),
            camera.project_ray_normal(mouse.get_position()),
        ]
        .map(vec3);
        let button = mouse
            .try_cast::<InputEventMouseButton>()
            .ok()
            .filter(|own| own.get_button_index() == MouseButton::LEFT);
        if let Some(press) = &mut self.presses {
            (press.ray, press.is_over) = (ray, press.is_over || button.is_some());
        } else if button.is_some_and(|own| own.is_pressed()) {
            let jellies = self.props.iter().filter(|(_, prop)| {
                prop.effects.jelly.as_ref().is_some_and(|own| own.clickable)
                    && prop.subject.is_instance_valid()
                    && prop.subject.is_visible_in_tree()
            });
            let hits = jellies.filter_map(|(&subject, prop)| {
                Some((
                    subject,
                    prop,
                    prop.intersect(&self.world, origin, origin + direction * camera.get_far())?,
                ))
            });
            let Some((subject, prop, hit)) = hits.min_by(|a, b| {
                a.2.position.distance(origin).total_cmp(&b.2.position.distance(origin))
            }) else {
                return;
            };
            _ = self.world.poke(prop.ids[hit.instance], hit.position, Some(direction), 1.0);
            let spot = prop.placing.pose(hit.instance).inverse().transform_point3(hit.position);
            self.presses = Some(Press {
                subject,
                instance: hit.instance,
                spot,
                ray,
                seconds: 0.0,
                is_over: false,
            });
        }
    }

    /// Before each step.
    pub(super) fn hold(&mut self, seconds: f64) {
        let Some(press) = &mut self.presses else { return };
        // A button that comes up over a control sends no event here.
        press.is_over |=
            !godot::classes::Input::singleton().is_mouse_button_pressed(MouseButton::LEFT);
        press.seconds += seconds as f32;
        if let Some((prop, &id)) = self
            .props
            .get(&press.subject)
            .and_then(|prop| Some((prop, prop.ids.get(press.instance)?)))
        {
            let point = prop.placing.pose(press.instance).transform_point3(press.spot);
            let grip = Grip::by_pointer(point, press.ray[0], press.ray[1], press.seconds)
                .filter(|_| !press.is_over);
            _ = self.world.grip(id, grip.as_ref());
        }
        self.presses.take_if(|press| press.is_over);
    }
}
