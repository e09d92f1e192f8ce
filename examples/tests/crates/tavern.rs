//! The `tavern` example's rounds, with no renderer.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_wobble::{Amounts, ComputedLiquid, EffectStatus, Pouring, WobblePlugin};

#[allow(dead_code)]
#[path = "../../tavern.rs"]
mod example;

use example::hands::Hands;
use example::room::{LADLE, RUM, TAP};
use example::rounds::{Deed, Tavern};

struct Player(App);

impl Player {
    fn new(file: &str) -> Self {
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            AssetPlugin::default(),
            TransformPlugin,
            WobblePlugin,
            example::game,
        ));
        app.world_mut().resource_mut::<Tavern>().file =
            std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
        let mut player = Self(app);
        player.prepare();
        player
    }

    fn prepare(&mut self) {
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        let (start, mut statuses) = (Instant::now(), self.0.world_mut().query::<&EffectStatus>());
        (0..2).for_each(|_| self.0.update());
        while statuses.iter(self.0.world()).any(|status| *status != EffectStatus::Ready) {
            assert!(start.elapsed().as_secs() < 60, "a vessel was never ready");
            self.0.update();
        }
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            1.0 / 60.0,
        )));
    }

    fn total(&mut self) -> f64 {
        let world = self.0.world_mut();
        let held: f64 =
            world.query::<&ComputedLiquid>().iter(world).map(|it| f64::from(it.volume())).sum();
        let pouring = world.resource::<Pouring>();
        held + pouring.in_flight() + pouring.spilled() + pouring.taken() - pouring.added()
    }

    fn hands(&mut self) -> Mut<'_, Hands> {
        self.0.world_mut().resource_mut()
    }

    /// No frame may lose any liquid.
    fn wait(&mut self, seconds: f32) {
        let total = self.total();
        for _ in 0..(seconds * 60.0) as u32 {
            self.0.update();
            assert!((self.total() / total - 1.0).abs() < 1e-5);
        }
    }

    fn holds(&mut self, vessel: &str) -> Amounts {
        let world = self.0.world_mut();
        let mut vessels = world.query::<(&Name, &ComputedLiquid)>();
        vessels
            .iter(world)
            .find(|(name, _)| name.as_str() == vessel)
            .map(|it| it.1.contents())
            .unwrap_or_default()
    }

    fn go(&mut self, place: f32) {
        self.hands().place = place;
        self.wait(2.0);
    }

    /// Holds a key until the tankard has so many litres.
    fn fill(&mut self, litres: f32, key: fn(&mut Hands) -> &mut bool) {
        *key(&mut self.hands()) = true;
        assert!(
            (0..200).any(|_| (self.wait(0.05), self.holds("tankard").litres() > litres).1),
            "it never filled"
        );
        *key(&mut self.hands()) = false;
        self.wait(1.5);
    }

    fn act(&mut self, deed: Deed) -> u32 {
        self.0.world_mut().write_message(deed);
        self.prepare();
        self.0.world().resource::<Tavern>().coins
    }

    fn puddled(&self) -> f64 {
        self.0.world().resource::<Pouring>().puddled()
    }
}

#[test]
fn three_right_drinks_earn_full_pay_and_a_wrong_one_none() {
    let mut player = Player::new("unsaved.json");
    player.go(TAP);
    player.fill(0.43, |hands| &mut hands.draws_ale);
    assert_eq!(player.act(Deed::Serve), 10);

    player.go(LADLE);
    for _ in 0..3 {
        player.hands().ladling = Some(0.0);
        player.wait(6.5);
    }
    let broth = player.holds("tankard");
    assert_eq!(player.act(Deed::Serve), 20, "{broth:?}, {} spilled", player.puddled());

    player.go(TAP);
    player.fill(0.32, |hands| &mut hands.draws_ale);
    player.go(RUM);
    player.fill(0.43, |hands| &mut hands.pours_rum);
    let before = player.holds("tankard");
    player.hands().shakes = true;
    player.wait(2.0);
    player.hands().shakes = false;
    player.wait(3.0);
    assert_eq!(player.holds("tankard"), before);
    assert!(player.act(Deed::Serve) >= 29, "{before:?}");

    let coins = player.act(Deed::Wipe);
    player.fill(0.1, |hands| &mut hands.pours_rum);
    assert_eq!(player.act(Deed::Serve), coins);
}

#[test]
fn a_smashed_bottle_is_wiped_up_and_a_saved_game_has_it_back() {
    let mut player = Player::new("tavern.json");
    player.go(TAP);
    player.fill(0.1, |hands| &mut hands.draws_ale);
    player.go(RUM);
    player.fill(0.2, |hands| &mut hands.pours_rum);
    let saved = ["tankard", "bottle", "barrel"].map(|vessel| player.holds(vessel));
    player.act(Deed::Save);

    player.go(0.0);
    player.hands().has_thrown = true;
    player.wait(2.0);
    assert!(
        player.holds("bottle").litres() == 0.0
            && player.puddled() > 0.8e-3 * f64::from(saved[1].litres())
    );
    for place in [0.2, 0.6, 0.5, 0.6] {
        player.hands().place = place;
        player.act(Deed::Wipe);
    }
    assert!(player.puddled() < 0.3e-3 * f64::from(saved[1].litres()), "{}", player.puddled());
    player.act(Deed::Serve);

    for mut player in [player, Player::new("tavern.json")] {
        assert_eq!(player.act(Deed::Load), 0);
        for (vessel, saved) in ["tankard", "bottle", "barrel"].into_iter().zip(&saved) {
            let now = player.holds(vessel);
            assert!(
                saved
                    .iter()
                    .all(|(name, litres)| (now.litres_of(name) / litres - 1.0).abs() < 1e-4),
                "{now:?} {saved:?}"
            );
        }
    }
}
