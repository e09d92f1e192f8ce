//! An amount of a blend, which can be added to and drawn from.

use std::sync::Arc;

use wobble_core::internal::pour::Substance;

use super::blend::{Blend, Part};

/// In a vessel the amount is a share of its capacity. Anywhere else it is in m³.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub blend: Arc<Blend>,
    pub amount: f64,
}

impl Contents {
    pub fn new(blend: &Arc<Blend>, amount: f64) -> Self {
        Self { blend: blend.clone(), amount }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { amount: self.amount * factor, ..self }
    }

    /// The uppermost layer.
    #[inline]
    pub fn top(&self) -> Substance {
        self.blend.drawn[self.blend.drawn.len() - 1].0
    }

    fn parts(&self) -> impl Iterator<Item = Part> + '_ {
        self.blend.parts.iter().map(|part| part.scaled(self.amount))
    }

    /// What mixes joins the top layer.
    pub fn add(&mut self, other: &Self) {
        if other.amount <= 0.0 {
            return;
        }
        if self.amount <= 0.0 {
            self.blend = other.blend.clone();
        } else if !self.blend.is_like(&other.blend, 0.0, true) {
            let top = self.blend.parts.iter().map(|part| part.layer).max().unwrap_or(0);
            let added = other
                .parts()
                .map(|part| Part { layer: if part.kind.mixes { top } else { 0 }, ..part });
            self.blend = Blend::of(self.parts().chain(added));
        }
        self.amount += other.amount;
    }

    /// Adds to a sum that may not have started.
    pub fn add_to(&self, sum: &mut Option<Self>) {
        sum.get_or_insert_with(|| Self::new(&self.blend, 0.0)).add(self);
    }

    /// Takes up to `amount` from the layer that has `height` of the whole under it, and then from the
    /// nearest. `cloud` is the share of it that is shaken through the rest.
    pub fn take(&mut self, amount: f64, height: f64, cloud: f32) -> Self {
        let amount = amount.clamp(0.0, self.amount);
        if amount == 0.0 || (self.blend.drawn.len() == 1 && self.blend.parts[0].layer == 0) {
            self.amount -= amount;
            return Self::new(&self.blend, amount);
        }
        // The slice that leaves, in shares of the whole.
        let (share, cloud) = (amount / self.amount, f64::from(cloud));
        let low = height.clamp(0.0, 1.0 - share);
        let (mut leaving, mut floor) = (Vec::new(), 0.0);
        for layer in self.blend.layers() {
            let depth: f64 = layer.iter().map(|part| part.amount).sum();
            let within = ((low + share).min(floor + depth) - low.max(floor)).max(0.0);
            leaving.extend(layer.iter().map(|_| (1.0 - cloud) * within / depth + cloud * share));
            floor += depth;
        }
        self.split(&leaving)
    }

    /// Takes up to `amount` of one ingredient, wherever it is.
    pub fn take_named(&mut self, name: &str, amount: f64) -> Self {
        let held = self.amount * self.blend.shares().get(name).unwrap_or(&0.0);
        let share = if held > 0.0 { (amount / held).min(1.0) } else { 0.0 };
        let leaving = Vec::from_iter(
            self.blend.parts.iter().map(|it| share * f64::from(it.kind.name == name)),
        );
        self.split(&leaving)
    }

    /// Takes a share of each part.
    fn split(&mut self, leaving: &[f64]) -> Self {
        let gather = |share: fn(f64) -> f64, keeps_layers: bool| {
            let parts = self.parts().zip(leaving).map(|(part, &leaving)| Part {
                layer: if keeps_layers { part.layer } else { 0 },
                ..part.scaled(share(leaving.min(1.0)))
            });
            let parts = Vec::from_iter(parts);
            Self { amount: parts.iter().map(|part| part.amount).sum(), blend: Blend::of(parts) }
        };
        let (taken, mut left) = (gather(|share| share, false), gather(|share| 1.0 - share, true));
        if left.amount < 1e-12 * self.amount {
            left.amount = 0.0;
        }
        *self = left;
        taken
    }
}
