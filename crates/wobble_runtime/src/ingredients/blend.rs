//! Ingredients in fixed proportions, settled into layers.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_color::{ColorToComponents, LinearRgba};
use smallvec::SmallVec;
use wobble_core::internal::pour::Substance;

use super::{Ingredient, Portion};

pub(crate) const MOST_DRAWN_LAYERS: usize = 4;
/// Past this many looks of one ingredient, as from a bottle whose colour is animated, two become one.
const MOST_LOOKS: usize = 8;
/// A smaller share is what rounding left behind.
const DUST: f64 = 1e-12;

/// An ingredient with one look.
#[derive(Debug)]
pub(super) struct Kind {
    pub name: String,
    pub look: Ingredient,
    pub substance: Substance,
    pub mixes: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub kind: Arc<Kind>,
    /// Parts that mix still stay apart if their vessel's `layers` put them so.
    pub layer: u8,
    pub amount: f64,
}

impl Part {
    fn is_like(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.kind, &other.kind);
        self.layer == other.layer
            && (Arc::ptr_eq(own, theirs) || (own.name == theirs.name && own.look == theirs.look))
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self { amount: self.amount * factor, ..self.clone() }
    }

    /// One part in place of two of the same name.
    fn merged(&self, other: &Self) -> Self {
        let (own, color) = (substance_of(&[self.clone(), other.clone()]), |rgb| {
            Some(LinearRgba::from_vec3(rgb).into())
        });
        let look = Ingredient {
            color: color(own.color),
            top_color: color(own.top_color),
            opacity: Some(own.opacity),
            glow: Some(own.glow.max_element() / own.color.max_element().max(1e-9)),
            fizz: Some(own.fizz),
            foam: Some(own.foam),
            thickness: Some(own.thickness),
            ..self.kind.look.clone()
        };
        let kind =
            Kind { name: self.kind.name.clone(), look, substance: own, mixes: self.kind.mixes };
        Self { kind: kind.into(), layer: self.layer, amount: self.amount + other.amount }
    }
}

fn substance_of(parts: &[Part]) -> Substance {
    Substance::mixture(parts.iter().map(|part| (part.kind.substance, part.amount as f32)))
}

fn total(parts: &[Part]) -> f64 {
    parts.iter().map(|part| part.amount).sum()
}

/// It never changes, so vessels, streams and events share it.
#[derive(Debug)]
pub(crate) struct Blend {
    /// From the bottom up. There is always one, and their amounts sum to 1.
    pub(super) parts: Vec<Part>,
    /// The look and the share of each layer, from the bottom up.
    pub drawn: SmallVec<[(Substance, f64); 1]>,
    /// Of all of it, stirred together.
    pub whole: Substance,
    /// Whether some of it does not mix with the rest.
    pub separates: bool,
}

impl Blend {
    /// There must be some parts. If none has an amount, it is all of the first.
    pub(super) fn of(given: impl IntoIterator<Item = Part>) -> Arc<Self> {
        let mut parts: Vec<Part> = Vec::new();
        for part in given {
            let is_namesake = |it: &Part| it.layer == part.layer && it.kind.name == part.kind.name;
            let is_crowded = parts.iter().filter(|it| is_namesake(it)).count() >= MOST_LOOKS;
            let unlike =
                |it: &&mut Part| it.kind.substance.color.distance(part.kind.substance.color);
            if let Some(known) = parts.iter_mut().find(|known| known.is_like(&part)) {
                known.amount += part.amount;
            } else if is_crowded {
                let namesakes = parts.iter_mut().filter(|it| is_namesake(it));
                namesakes
                    .min_by(|a, b| unlike(a).total_cmp(&unlike(b)))
                    .into_iter()
                    .for_each(|it| *it = it.merged(&part));
            } else {
                parts.push(part);
            }
        }
        if total(&parts) <= 0.0 {
            parts[0].amount = 1.0;
        }
        let sum = total(&parts);
        parts.retain(|part| part.amount > DUST * sum);
        let sum = total(&parts);
        parts.iter_mut().for_each(|part| part.amount /= sum);

        let mixing = Vec::from_iter(parts.iter().filter(|part| part.kind.mixes).cloned());
        let mean = substance_of(&mixing).density;
        let place = |part: &Part| {
            if part.kind.mixes {
                (mean, None)
            } else {
                (part.kind.substance.density, Some(part.kind.name.clone()))
            }
        };
        parts.sort_by(|a, b| {
            let (own, theirs) = (place(a), place(b));
            theirs.0.total_cmp(&own.0).then(own.1.cmp(&theirs.1)).then(a.layer.cmp(&b.layer))
        });
        let mut drawn: SmallVec<[(Substance, f64); 1]> =
            layers(&parts).map(|it| (substance_of(it), total(it))).collect();
        let separates = drawn.len() > 1 && mixing.len() < parts.len();
        while drawn.len() > MOST_DRAWN_LAYERS {
            let pair = |at: &usize| drawn[*at].1 + drawn[at + 1].1;
            let at = (0..drawn.len() - 1).min_by(|a, b| pair(a).total_cmp(&pair(b))).unwrap_or(0);
            drawn[at] = (
                Substance::mixture(drawn[at..=at + 1].iter().map(|it| (it.0, it.1 as f32))),
                pair(&at),
            );
            drawn.remove(at + 1);
        }
        Arc::new(Self { whole: substance_of(&parts), parts, drawn, separates })
    }

    /// The parts of each layer, from the bottom up.
    pub(super) fn layers(&self) -> impl Iterator<Item = &[Part]> {
        layers(&self.parts)
    }

    /// The share of each name.
    pub fn shares(&self) -> BTreeMap<&str, f64> {
        let mut shares = BTreeMap::new();
        self.parts
            .iter()
            .for_each(|part| *shares.entry(part.kind.name.as_str()).or_default() += part.amount);
        shares
    }

    pub fn portions(&self) -> Vec<Portion> {
        let portion = |part: &Part| Portion {
            name: part.kind.name.clone(),
            share: part.amount as f32,
            layer: part.layer,
            look: part.kind.look.clone(),
        };
        self.parts.iter().map(portion).collect()
    }

    /// Whether it has the same names in the same shares, to within `slack`. `looks` says whether those count.
    pub fn is_like(&self, other: &Self, slack: f64, looks: bool) -> bool {
        let same = |(own, theirs): (&Part, &Part)| {
            (own.amount - theirs.amount).abs() <= slack
                && if looks { own.is_like(theirs) } else { own.kind.name == theirs.kind.name }
        };
        std::ptr::eq(self, other)
            || (self.parts.len() == other.parts.len()
                && self.parts.iter().zip(&other.parts).all(same))
    }
}

fn layers(parts: &[Part]) -> impl Iterator<Item = &[Part]> {
    parts.chunk_by(|a, b| match (a.kind.mixes, b.kind.mixes) {
        (true, true) => a.layer == b.layer,
        (false, false) => a.kind.name == b.kind.name,
        _ => false,
    })
}
