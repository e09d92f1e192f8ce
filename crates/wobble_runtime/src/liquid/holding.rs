//! What a vessel holds, and how that is kept in step with its settings.
//!
//! Pouring changes the liquid, and the host is told so that its own [`Liquid`] can be cloned or saved. So
//! when settings come in, only what differs from what the host was last told is the game's edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Liquid;
use crate::ingredients::{Blend, Contents, Ingredient, Mixture, Pantry, Portion};
use crate::limits::within;

impl Liquid {
    pub(super) fn limited_fill(&self) -> f32 {
        within(self.fill, 0.0..=1.0).unwrap_or(Self::default().fill)
    }

    /// The keys that every ingredient takes from this vessel.
    pub(super) fn look(&self) -> Ingredient {
        let Self { color, top_color, opacity, glow, fizz, foam, damping, .. } = *self;
        Ingredient {
            color,
            top_color,
            opacity,
            glow,
            fizz,
            foam,
            thickness: damping,
            ..Ingredient::default()
        }
    }

    /// Whether `mixture` says more about what `contents` has, and not about what it had before an edit.
    fn has_mixture(&self) -> bool {
        let named = shares(&self.mixture.portions);
        let agrees = |(own, given): ((&String, &f32), (&String, &f32))| {
            own.0 == given.0 && (own.1 - given.1).abs() < 1e-6
        };
        !named.is_empty()
            && named.len() == self.contents.len()
            && named.iter().zip(&self.contents).all(agrees)
    }

    /// What it says that the vessel holds. There is always some.
    pub(super) fn portions(&self) -> Vec<Portion> {
        let portion = |name: &str, share: f32| Portion {
            name: name.into(),
            share,
            layer: 0,
            look: self.look(),
        };
        if self.has_mixture() {
            self.mixture.portions.clone()
        } else if !self.contents.is_empty() {
            self.contents.iter().map(|(name, &share)| portion(name, share)).collect()
        } else if self.layers.is_empty() {
            vec![portion(self.preset.name(), 1.0)]
        } else {
            let layers = (0..4).zip(&self.layers).map(|(layer, own)| {
                let shared = Ingredient {
                    top_color: self.top_color,
                    thickness: self.damping,
                    ..Ingredient::default()
                };
                let look = Ingredient {
                    color: own.color,
                    opacity: own.opacity,
                    glow: own.glow,
                    ..Ingredient::default()
                };
                let look = look.over(&if own.preset.is_some() { shared } else { self.look() });
                Portion {
                    layer,
                    look,
                    ..portion(own.preset.unwrap_or(self.preset).name(), own.share)
                }
            });
            layers.collect()
        }
    }

    pub(super) fn set_portions(&mut self, portions: Vec<Portion>) {
        (self.contents, self.mixture.portions) = (shares(&portions), portions);
    }
}

fn shares(portions: &[Portion]) -> BTreeMap<String, f32> {
    let mut shares = BTreeMap::new();
    portions
        .iter()
        .for_each(|portion| *shares.entry(portion.name.clone()).or_default() += portion.share);
    shares
}

pub(crate) struct Holding {
    pub contents: Contents,
    /// From 0 where its layers are clear to 1 where they are shaken through each other.
    pub cloud: f32,
    /// What an empty vessel has when it is given a fill, and the settings that said so.
    refill: (Arc<Blend>, Arc<Liquid>),
    told: Told,
}

/// What the host's settings are known to say.
struct Told {
    blend: Arc<Blend>,
    fill: f32,
    cloud: f32,
    has_mixture: bool,
}

/// What pouring has changed in a vessel's settings.
pub struct Update<'a>(pub(crate) &'a mut Holding);

impl Update<'_> {
    /// Writes it into the host's own settings, which the world then expects to be given again.
    pub fn apply(self, liquid: &mut Liquid) {
        let Holding { contents, cloud, refill: (refill, given), told } = self.0;
        (told.fill, told.cloud) = (contents.amount as f32, *cloud);
        (liquid.fill, liquid.litres, liquid.mixture.cloud) = (told.fill, None, told.cloud);
        let now = if contents.amount > 0.0 { &contents.blend } else { &*refill };
        if Arc::ptr_eq(now, &told.blend) && liquid.has_mixture() == told.has_mixture {
            return;
        }
        if now.is_like(refill, 1e-9, true) && !given.has_mixture() {
            (liquid.contents, liquid.mixture.portions) = (given.contents.clone(), Vec::new());
        } else {
            liquid.set_portions(now.portions());
        }
        (told.blend, told.has_mixture) = (now.clone(), liquid.has_mixture());
    }
}

impl Holding {
    pub fn new(settings: &Arc<Liquid>, pantry: &mut Pantry) -> Self {
        let (blend, fill) = (pantry.blend(settings.portions()), settings.limited_fill());
        let cloud = cloud_of(&settings.mixture);
        Self {
            contents: Contents::new(&blend, fill.into()),
            cloud,
            refill: (blend.clone(), settings.clone()),
            told: Told { blend, fill, cloud, has_mixture: settings.has_mixture() },
        }
    }

    /// An empty vessel gets the ingredients that it was given again.
    pub fn set_fill(&mut self, fill: f32) {
        if self.contents.amount <= 0.0 {
            (self.contents.blend, self.cloud) = (self.refill.0.clone(), 0.0);
        }
        self.contents.amount = fill.into();
    }

    /// Follows the game's edits from `old` to `new`. Returns whether the host has to be told of the result.
    pub fn adopt(&mut self, old: &Liquid, new: &Arc<Liquid>, pantry: &mut Pantry) -> bool {
        let fill = new.limited_fill();
        if std::mem::replace(&mut self.told.fill, fill) != fill {
            self.set_fill(fill);
        }
        let (given, has_mixture) = (pantry.blend(new.portions()), new.has_mixture());
        let is_as_told = has_mixture == self.told.has_mixture
            && given.is_like(&self.told.blend, 1e-6, has_mixture);
        let is_untouched = !has_mixture && Arc::ptr_eq(&self.contents.blend, &self.refill.0);
        if new.layers != old.layers && has_mixture && is_as_told {
            let (contents, mixture) = Default::default();
            self.start_again(&Arc::new(Liquid { contents, mixture, ..(**new).clone() }), pantry);
            (self.told.blend, self.told.has_mixture) = (given, true);
            return true;
        }
        if !is_as_told || is_untouched || new.layers != old.layers {
            let cloud = self.cloud;
            self.start_again(new, pantry);
            self.cloud = if is_as_told { cloud } else { self.cloud };
            return self.contents.amount <= 0.0 && has_mixture;
        }
        if std::mem::replace(&mut self.told.cloud, new.mixture.cloud) != new.mixture.cloud {
            self.cloud = cloud_of(&new.mixture);
        }
        let looks = [old.look(), new.look()];
        let has_new_look = looks[0] != looks[1] || old.preset != new.preset;
        if has_new_look {
            let is_own =
                |name: &str| self.refill.1.contents.is_empty() && name == old.preset.name();
            let edit = |name: &str, look: &Ingredient| {
                (
                    if is_own(name) { new.preset.name() } else { name }.into(),
                    look.edited(&looks[0], &looks[1]),
                )
            };
            (self.contents.blend, self.refill.0) =
                (pantry.edited(&self.contents.blend, edit), pantry.edited(&self.refill.0, edit));
            self.told.blend = given;
        }
        has_new_look || (self.contents.amount <= 0.0 && has_mixture)
    }

    fn start_again(&mut self, settings: &Arc<Liquid>, pantry: &mut Pantry) {
        let amount = self.contents.amount;
        *self = Self::new(settings, pantry);
        self.contents.amount = amount;
    }

    /// Follows a change to the ingredients' descriptions.
    pub fn describe_again(&mut self, pantry: &Pantry) {
        let again = |blend: &Blend| pantry.edited(blend, |name, look| (name.into(), look.clone()));
        let [held, told] = [&self.contents.blend, &self.told.blend]
            .map(|blend| (!Arc::ptr_eq(blend, &self.refill.0)).then(|| again(blend)));
        self.refill.0 = again(&self.refill.0);
        [self.contents.blend, self.told.blend] =
            [held, told].map(|own| own.unwrap_or(self.refill.0.clone()));
    }
}

fn cloud_of(mixture: &Mixture) -> f32 {
    within(mixture.cloud, 0.0..=1.0).unwrap_or(0.0)
}
