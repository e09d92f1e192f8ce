//! The tavern's liquids and its rules.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::prelude::*;
use bevy_wobble::*;

use super::hands::Hands;
use super::room::{self, Barrel, Bottle, Lid, Tankard};

pub struct Order {
    pub words: &'static str,
    shares: &'static [(&'static str, f32)],
    is_shaken: bool,
}

const ORDERS: [Order; 3] = [
    Order { words: "A tankard of ale, please.", shares: &[("ale", 1.0)], is_shaken: false },
    Order { words: "Broth, and plenty of it.", shares: &[("broth", 1.0)], is_shaken: false },
    Order {
        words: "Three parts ale to one of rum. Shaken.",
        shares: &[("ale", 0.75), ("rum", 0.25)],
        is_shaken: true,
    },
];

#[derive(Message, Clone, Copy, PartialEq)]
pub enum Deed {
    Serve,
    Wipe,
    Save,
    Load,
}

#[derive(Resource, Default)]
pub struct Tavern {
    pub coins: u32,
    pub served: usize,
    pub news: String,
    /// Seconds for which this drink has been shaken.
    shaken: f32,
    pub file: PathBuf,
}

impl Tavern {
    pub fn order(&self) -> &Order {
        &ORDERS[self.served % ORDERS.len()]
    }
}

pub fn plugin(app: &mut App) {
    let ingredients = Ingredients::default()
        .with("ale", Ingredient::default().with_preset(LiquidPreset::Beer).with_foam(0.35))
        .with("rum", Ingredient::new(Srgba::rgb_u8(0x8c, 0x30, 0x08)).with_density(950.0))
        .with(
            "broth",
            Ingredient::new(Srgba::rgb_u8(0x58, 0x90, 0x28)).with_opacity(0.9).with_thickness(0.3),
        );
    app.insert_resource(ingredients)
        .insert_resource(Tavern {
            file: std::env::temp_dir().join("wobble-tavern.json"),
            ..default()
        })
        .add_message::<Deed>()
        .add_systems(Update, (work, gossip, smash, act).chain());
}

/// What each vessel starts with.
pub fn liquid_of(vessel: &str) -> Liquid {
    let tap = Outlet::new(room::SPIGOT, 0.014).with_direction(Vec3::NEG_Y).with_open(false);
    match vessel {
        "barrel" => Liquid::of("ale").with_fill(0.9).with_outlet(tap).with_vessel(VesselLook::Keep),
        "cauldron" => Liquid::of("broth").with_fill(0.7).with_vessel(VesselLook::Keep),
        "ladle" => Liquid::water().with_fill(0.0).with_vessel(VesselLook::Keep),
        "bottle" => Liquid::of("rum").with_fill(0.7).with_open(true),
        _ => Liquid::water().with_fill(0.0),
    }
}

fn work(
    hands: Res<Hands>,
    mut barrel: Single<&mut Liquid, With<Barrel>>,
    mut lid: Single<&mut Visibility, With<Lid>>,
    tankard: Single<&ComputedLiquid, With<Tankard>>,
    (mut tavern, time): (ResMut<Tavern>, Res<Time>),
) {
    barrel.outlets[0].open = hands.draws_ale;
    // Hiding a lid is enough to open its vessel. It stays on until the drink has settled.
    let is_on = hands.shakes || (**lid != Visibility::Hidden && tankard.slosh() > 0.1);
    lid.set_if_neq(if is_on { Visibility::Inherited } else { Visibility::Hidden });
    tavern.shaken += time.delta_secs() * f32::from(tankard.shaking().is_ongoing);
}

fn gossip(
    mut spills: MessageReader<Spilled>,
    (mut overflows, mut emptied): (MessageReader<Overflowed>, MessageReader<Emptied>),
    names: Query<&Name, Without<Tankard>>,
    mut tavern: ResMut<Tavern>,
) {
    let spilled = spills
        .read()
        .filter_map(|spill| names.get(spill.on?).ok())
        .map(|on| format!("You spill on the {on}."));
    let full = overflows.read().map(|_| "It runs over!".into());
    let dry = emptied
        .read()
        .filter_map(|it| names.get(it.vessel).ok())
        .map(|name| format!("The {name} is empty."));
    if let Some(news) = spilled.chain(full).chain(dry).last() {
        tavern.news = news;
    }
}

fn smash(
    bottle: Single<(Entity, &Transform), With<Bottle>>,
    mut liquids: Liquids,
    mut commands: Commands,
) -> Result {
    if bottle.1.translation.y < 0.05 {
        liquids.burst(bottle.0)?;
        commands.entity(bottle.0).despawn();
    }
    Ok(())
}

/// From 0 to 10, for the right shares in a tankard that is at least four fifths full.
fn score(order: &Order, drink: &Amounts, fill: f32, shaken: f32) -> u32 {
    let right: f32 =
        order.shares.iter().map(|&(name, share)| drink.share_of(name).min(share)).sum();
    let manner = if (shaken > 1.0) == order.is_shaken { 1.0 } else { 0.5 };
    (10.0 * right.powi(2) * (fill / 0.8).min(1.0) * manner).round() as u32
}

/// Coins, drinks served, seconds shaken, and each vessel that is left.
type Save = (u32, usize, f32, BTreeMap<String, VesselState>);

fn act(
    mut deeds: MessageReader<Deed>,
    tankard: Single<(Entity, &ComputedLiquid), With<Tankard>>,
    mut vessels: Query<(Entity, &Name, &mut Liquid)>,
    (mut tavern, mut hands): (ResMut<Tavern>, ResMut<Hands>),
    mut liquids: Liquids,
    mut commands: Commands,
) {
    for deed in deeds.read() {
        let mut attempt = || -> Result<String> {
            Ok(match deed {
                Deed::Serve => {
                    let drink = liquids.take(tankard.0, f32::INFINITY)?;
                    let coins = score(tavern.order(), &drink, tankard.1.fill(), tavern.shaken);
                    (tavern.coins, tavern.served, tavern.shaken) =
                        (tavern.coins + coins, tavern.served + 1, 0.0);
                    format!("The guest pays {coins} of 10.")
                }
                Deed::Wipe => format!(
                    "You wipe up {:.0} mL.",
                    1000.0 * liquids.wipe(Vec3::X * hands.place, 0.35).litres()
                ),
                Deed::Save => {
                    let states =
                        vessels.iter().map(|(_, name, liquid)| (name.to_string(), liquid.state()));
                    let save: Save = (tavern.coins, tavern.served, tavern.shaken, states.collect());
                    std::fs::write(&tavern.file, serde_json::to_string(&save)?)?;
                    "Saved.".into()
                }
                Deed::Load => {
                    let mut states;
                    (tavern.coins, tavern.served, tavern.shaken, states) =
                        serde_json::from_slice::<Save>(&std::fs::read(&tavern.file)?)?;
                    for (entity, name, mut liquid) in &mut vessels {
                        match states.remove(name.as_str()) {
                            Some(state) => liquid.set_state(state),
                            None => commands.entity(entity).despawn(),
                        }
                    }
                    if let Some(state) = states.remove("bottle") {
                        let mut liquid = liquid_of("bottle");
                        liquid.set_state(state);
                        commands.run_system_cached_with(room::spawn_bottle, liquid);
                        hands.has_thrown = false;
                    }
                    "Loaded.".into()
                }
            })
        };
        tavern.news = attempt().unwrap_or_else(|error| {
            format!("That failed: {}", error.to_string().lines().next().unwrap_or_default())
        });
    }
}
