use bevy::camera::RenderTarget;
use bevy::prelude::*;

/// What the stage's camera draws to. With none, no stage is built.
#[derive(Resource, Clone)]
pub struct Screen {
    pub target: RenderTarget,
    pub size: UVec2,
    pub active: bool,
}
