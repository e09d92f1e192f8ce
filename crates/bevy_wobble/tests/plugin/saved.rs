use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::prelude::*;
use bevy_wobble::*;

use crate::game::*;

const SCENE: &str = "[[object]]\nname = 'ball'\nshape = 'sphere'\n\
    pulse = { amplitude = 0.1, phase = 0.5, mask = { painted = 'top #1.paint.toml' } }";

fn until(game: &mut Game, done: impl Fn(&Game) -> bool) {
    let start = std::time::Instant::now();
    while !done(game) {
        assert!(start.elapsed().as_secs() < 60, "it never happened");
        game.frame(0.0);
    }
    game.prepare();
}

#[test]
fn saved_effects_bring_their_masks_follow_their_file_and_leave_with_their_component() {
    let files = Dir::default();
    let mut painting = Painting::default();
    painting.dab(Vec3::Y * 0.5, 0.3, 0.5, 1.0);
    files.insert_asset_text("props/top #1.paint.toml".as_ref(), &painting.to_string());
    files.insert_asset_text("props/ball.wobble.toml".as_ref(), SCENE);
    let root = files.clone();
    let mut app = App::new();
    app.register_asset_source(
        AssetSourceId::Default,
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() })),
    );
    let mut game = Game::in_app(app);
    let server = game.world().resource::<AssetServer>().clone();

    let ball =
        game.prop(Sphere::new(0.5), SavedEffects::new(server.load("props/ball.wobble.toml")));
    until(&mut game, |game| game.world().get::<Pulse>(ball).is_some());
    let bounds = wobble_core::internal::Bounds::of(game.surface(ball).positions);
    assert_near(bounds.max.y, 0.6, 0.005);
    assert_near(bounds.min.y, -0.5, 0.005);

    files.insert_asset_text("props/ball.wobble.toml".as_ref(), "[[object]]\njelly = {}");
    server.reload("props/ball.wobble.toml");
    until(&mut game, |game| game.world().get::<Jelly>(ball).is_some());
    assert!(game.world().get::<Pulse>(ball).is_none());

    game.world_mut().entity_mut(ball).insert(Wave::default()).remove::<SavedEffects>();
    game.prepare();
    assert!(game.world().get::<Jelly>(ball).is_none() && game.world().get::<Wave>(ball).is_some());
}

#[test]
fn a_painting_of_format_1_opens_whole_and_a_newer_one_is_refused() {
    let painting: Painting =
        "version = 1\ndabs = [[0, 1, 0, 0.5, 0, 1], [0, 1, 0, 0.1, 0, 0]]".parse().unwrap();
    assert_eq!([1.0, 1.3, 2.0].map(|y| painting.over(Vec3::Y * y, 0.25)), [0.0, 1.0, 0.25]);
    assert_eq!(painting.to_string().parse(), Ok(painting));
    assert!(
        "version = 2\nstrokes = []"
            .parse::<Painting>()
            .unwrap_err()
            .to_string()
            .contains("update Wobble")
    );
}
