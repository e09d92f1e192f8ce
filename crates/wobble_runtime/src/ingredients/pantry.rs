//! Turns names into liquid.

use std::sync::Arc;

use super::LiquidPreset;
use super::blend::{Blend, Kind, Part};
use super::{Ingredient, Ingredients, Portion};
use crate::limits::within;

#[derive(Default)]
pub(crate) struct Pantry {
    described: Ingredients,
    /// Copies come in runs, and share a blend.
    last: Option<(Vec<Portion>, Arc<Blend>)>,
}

impl Pantry {
    /// Returns whether they differ from those that it had.
    pub fn describe(&mut self, ingredients: &Ingredients) -> bool {
        let is_new = self.described != *ingredients;
        if is_new {
            *self = Self { described: ingredients.clone(), last: None };
        }
        is_new
    }

    pub fn knows(&self, name: &str) -> bool {
        self.described.0.contains_key(name) || LiquidPreset::named(name).is_some()
    }

    fn kind(&self, name: &str, look: Ingredient) -> Arc<Kind> {
        let whole = look.over(self.described.0.get(name).unwrap_or(&Ingredient::default()));
        let preset = whole.preset.or(LiquidPreset::named(name)).unwrap_or(LiquidPreset::Water);
        let (substance, mixes) = (preset.substance(&whole), whole.mixes.unwrap_or(true));
        // A look that is not finite would not be equal to itself, and so never merge.
        let is_sound = look == look.clone();
        Arc::new(Kind {
            name: name.into(),
            look: if is_sound { look } else { Ingredient::default() },
            substance,
            mixes,
        })
    }

    /// Of one ingredient.
    pub fn pure(&mut self, name: &str) -> Arc<Blend> {
        self.blend(vec![Portion { name: name.into(), ..Portion::default() }])
    }

    /// There must be some portions.
    pub fn blend(&mut self, portions: Vec<Portion>) -> Arc<Blend> {
        let last = self.last.take().filter(|(last, _)| *last == portions).unwrap_or_else(|| {
            let blend = Blend::of(portions.iter().map(|portion| Part {
                kind: self.kind(&portion.name, portion.look.clone()),
                layer: portion.layer,
                amount: within(portion.share, 0.0..=1e9).unwrap_or(1.0).into(),
            }));
            (portions, blend)
        });
        self.last.insert(last).1.clone()
    }

    /// The same amounts, with each name and look as `edit` makes them and as they are described now.
    pub fn edited(
        &self,
        blend: &Blend,
        edit: impl Fn(&str, &Ingredient) -> (String, Ingredient),
    ) -> Arc<Blend> {
        Blend::of(blend.parts.iter().map(|part| {
            let (name, look) = edit(&part.kind.name, &part.kind.look);
            Part { kind: self.kind(&name, look), ..part.clone() }
        }))
    }
}
