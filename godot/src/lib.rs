//! Wobble's effects as Godot nodes.
//!
//! A node only holds its settings, and says when they change. Once a frame `director` hands those to a `stage`, which has
//! the runtime's world, and `draw` puts Wobble's meshes in place of the user's in the `RenderingServer`.

mod convert;
mod director;
mod draw;
mod gizmos;
mod loader;
mod model;
mod nodes;
mod scene_file;
mod settings;
mod stage;

use godot::prelude::*;

struct Wobble;

// SAFETY: Godot loads it once, and it keeps no object past `on_stage_deinit`.
#[gdextension]
unsafe impl ExtensionLibrary for Wobble {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Scene => {
                nodes::KINDS.iter().copied().for_each(settings::register_properties);
                loader::register();
            }
            InitStage::Editor => nodes::KINDS.iter().copied().for_each(settings::register_help),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        director::stop();
        if stage == InitStage::Scene {
            loader::unregister();
        }
    }
}
