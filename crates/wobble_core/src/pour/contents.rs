use glam::Vec3;
use smallvec::{SmallVec, smallvec};

/// What a liquid looks like. Colours are linear.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Substance {
    /// What white looks like through the width of the vessel.
    pub color: Vec3,
    /// The colour of the top.
    pub top_color: Vec3,
    /// The light that it gives off.
    pub glow: Vec3,
    /// From 0 for clear to 1 for solid.
    pub opacity: f32,
    /// How steadily bubbles rise in it, from 0 to 1.
    pub fizz: f32,
    /// How readily it foams, from 0 to 1.
    pub foam: f32,
    /// How thick it is, as the damping ratio of its slosh.
    pub thickness: f32,
}

impl Substance {
    /// A mixture that is `share` of `other`.
    pub fn mixed(self, other: Self, share: f32) -> Self {
        let mix = |own: f32, other: f32| own + (other - own) * share;
        Self {
            color: self.color.lerp(other.color, share),
            top_color: self.top_color.lerp(other.top_color, share),
            glow: self.glow.lerp(other.glow, share),
            opacity: mix(self.opacity, other.opacity),
            fizz: mix(self.fizz, other.fizz),
            foam: mix(self.foam, other.foam),
            thickness: mix(self.thickness, other.thickness),
        }
    }
}

/// The layers in a vessel, from the bottom up. Amounts are shares of its capacity.
#[derive(Clone, Debug)]
pub struct Contents {
    layers: SmallVec<[(Substance, f64); 1]>,
}

impl Contents {
    /// The most layers that are kept apart.
    pub const MAX_LAYERS: usize = 4;

    /// `fill` shared among `layers` in proportion to their weights.
    pub fn new(layers: impl IntoIterator<Item = (Substance, f32)>, fill: f64) -> Self {
        let mut layers: SmallVec<[(Substance, f64); 1]> =
            (layers.into_iter().take(Self::MAX_LAYERS))
                .map(|(substance, weight)| (substance, f64::from(weight.max(0.0))))
                .collect();
        let first = layers.first().map(|layer| layer.0).unwrap_or_default();
        layers.retain(|layer| layer.1 > 0.0);
        if layers.is_empty() {
            layers.push((first, 1.0));
        }
        let mut contents = Self { layers };
        contents.set_fill(fill);
        contents
    }

    /// Each layer and its amount. There is always one, though it may be empty.
    pub fn layers(&self) -> &[(Substance, f64)] {
        &self.layers
    }

    /// The uppermost layer.
    #[inline]
    pub fn top(&self) -> Substance {
        self.layers[self.layers.len() - 1].0
    }

    /// The sum of the layers.
    #[inline]
    pub fn fill(&self) -> f64 {
        self.layers.iter().map(|layer| layer.1).sum()
    }

    /// Scales every layer so that they sum to `fill`.
    pub fn set_fill(&mut self, fill: f64) {
        let (old, count) = (self.fill(), self.layers.len() as f64);
        for (_, amount) in &mut self.layers {
            *amount = fill * if old > 0.0 { *amount / old } else { 1.0 / count };
        }
    }

    /// Gives every layer this thickness.
    pub fn set_thickness(&mut self, thickness: f32) {
        self.layers.iter_mut().for_each(|layer| layer.0.thickness = thickness);
    }

    /// Mixes `amount` into the top layer, by volume.
    pub fn add(&mut self, substance: Substance, amount: f64) {
        if let Some((top, held)) = self.layers.last_mut().filter(|_| amount > 0.0) {
            *held += amount;
            *top = top.mixed(substance, (amount / *held) as f32);
        }
    }

    /// Takes up to `amount` from the top down, and returns the mixture and how much it got.
    pub fn take(&mut self, amount: f64) -> (Substance, f64) {
        let mut taken = Self { layers: smallvec![(self.top(), 0.0)] };
        let mut wanted = amount;
        for (substance, held) in self.layers.iter_mut().rev() {
            let part = wanted.min(*held);
            taken.add(*substance, part);
            *held -= part;
            wanted -= part;
        }
        let left = self.layers.iter().rposition(|layer| layer.1 > 0.0).unwrap_or(0);
        self.layers.truncate(left + 1);
        taken.layers[0]
    }
}
