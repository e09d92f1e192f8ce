//! Keeps Wobble's own passes to the part of the picture that Bevy's main passes draw.

use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::TrackedRenderPass;

pub(crate) fn set_viewport(world: &World, view: Entity, pass: &mut TrackedRenderPass) {
    let own = world.get::<ExtractedCamera>(view).and_then(|camera| camera.viewport.as_ref());
    let resolution = world.get::<MainPassResolutionOverride>(view);
    if let Some(viewport) = Viewport::from_viewport_and_override(own, resolution) {
        pass.set_camera_viewport(&viewport);
    }
}
