//! The Bevy app that every command runs.

use std::sync::atomic::{AtomicBool, Ordering};

use bevy::app::PluginGroupBuilder;
use bevy::asset::{AssetMetaCheck, UnapprovedPathMode};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy_wobble::WobblePlugin;

use crate::error::{Outcome, failure};

/// Problems with assets and effects are reported as failures, so their own logs would say them twice.
const LOG_FILTER: &str = "wgpu=error,bevy_render=error,bevy_render::extract_resource=off,bevy_asset=off,bevy_wobble=error,bevy_wobble::warnings=warn,bevy_winit=error,\
    bevy_pbr=error,bevy_core_pipeline=error,bevy_gltf=error,bevy_egui=error,winit=error";

pub fn base_plugins() -> PluginGroupBuilder {
    let plugins = DefaultPlugins
        .set(LogPlugin { level: Level::WARN, filter: LOG_FILTER.into(), ..default() })
        .set(AssetPlugin {
            // Models are named by absolute paths.
            unapproved_path_mode: UnapprovedPathMode::Allow,
            meta_check: AssetMetaCheck::Never,
            watch_for_changes_override: Some(false),
            ..default()
        })
        .add_before::<AssetPlugin>(crate::models::plugin)
        .add(WobblePlugin)
        .add(crate::show::plugin);
    #[cfg(not(target_family = "wasm"))]
    let plugins = plugins.disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
    // A process has one logger, and may have many apps.
    static HAS_LOGGER: AtomicBool = AtomicBool::new(false);
    if HAS_LOGGER.swap(true, Ordering::Relaxed) { plugins.disable::<LogPlugin>() } else { plugins }
}

/// Bevy would panic where there is no adapter, so ask first.
pub fn require_adapter() -> Outcome {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    bevy::tasks::block_on(instance.request_adapter(&default())).map(drop).map_err(|_| {
        failure!(
            "no graphics driver was found. Install your GPU's Vulkan driver; on Debian or Ubuntu, \
             `apt install mesa-vulkan-drivers` draws even without a GPU. `trace`, `inspect` and `bake` need none"
        )
    })
}
