use bevy_color::{Color, ColorToComponents, LinearRgba};

use super::Contents;

/// How much there is of each ingredient, in litres.
///
/// ```
/// # use wobble_runtime::Amounts;
/// fn is_grog(drink: &Amounts) -> bool {
///     drink.litres() > 0.2 && (drink.share_of("rum") - 0.25).abs() < 0.05
/// }
/// ```
#[derive(Clone, Default)]
pub struct Amounts(pub(crate) Option<Contents>);

impl Amounts {
    /// Of them all.
    pub fn litres(&self) -> f32 {
        (self.volume() * 1000.0) as f32
    }

    pub(crate) fn volume(&self) -> f64 {
        self.0.as_ref().map_or(0.0, |contents| contents.amount)
    }

    /// Of one of them.
    pub fn litres_of(&self, ingredient: &str) -> f32 {
        self.iter().find(|(name, _)| *name == ingredient).map_or(0.0, |(_, litres)| litres)
    }

    /// That one's share of the whole, from 0 to 1.
    pub fn share_of(&self, ingredient: &str) -> f32 {
        self.litres_of(ingredient) / self.litres().max(f32::MIN_POSITIVE)
    }

    /// Each name that there is any of, in alphabetical order, with its litres.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.0.iter().filter(|contents| contents.amount > 0.0).flat_map(|contents| {
            let shares = contents.blend.shares().into_iter();
            shares.map(|(name, share)| (name, (share * contents.amount * 1000.0) as f32))
        })
    }

    /// In kilograms.
    pub fn mass(&self) -> f32 {
        self.0
            .as_ref()
            .map_or(0.0, |contents| contents.amount as f32 * contents.blend.whole.density)
    }

    /// Of them all, stirred together.
    pub fn color(&self) -> Color {
        self.0.as_ref().map_or(Color::NONE, |it| LinearRgba::from_vec3(it.blend.whole.color).into())
    }
}

impl PartialEq for Amounts {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl std::fmt::Debug for Amounts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

impl From<Contents> for Amounts {
    fn from(contents: Contents) -> Self {
        Self(Some(contents))
    }
}
