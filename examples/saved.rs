//! Gives a game's own entity the effects that the studio saved. Save again, and the game follows.
//!
//!     ./dev example saved FOLDER MODEL.gltf SCENE.wobble.toml

mod stage;

use bevy::prelude::*;
use bevy_wobble::{SavedEffects, WobblePlugin};

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, model, scene] = <[String; 3]>::try_from(arguments).map_err(
        |_| "give an asset folder, and the paths of a glTF model and a scene file in it",
    )?;
    let assets = AssetPlugin {
        file_path: std::path::absolute(folder)?.display().to_string(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), WobblePlugin, stage::plugin))
        .add_systems(Startup, move |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn((
                WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(model.clone()))),
                Transform::from_xyz(0.0, 0.7, 0.0).with_scale(Vec3::splat(0.7)),
                SavedEffects::new(assets.load(scene.clone())),
            ));
        })
        .run();
    Ok(())
}
