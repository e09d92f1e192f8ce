//! A liquid of each preset, and how its thickness sloshes.

use wobble_core::internal::slosh::SloshSettings;

use super::{Liquid, LiquidPreset};
use crate::limits::within;
use crate::prelude::default;

macro_rules! constructors {
    ($($method:ident => $preset:ident),+) => {$(
        #[doc = concat!("Half full of [`LiquidPreset::", stringify!($preset), "`].")]
        pub fn $method() -> Self {
            Self { preset: LiquidPreset::$preset, ..default() }
        }
    )+};
}

impl Liquid {
    constructors!(classic => Classic, water => Water, wine => Wine, beer => Beer, milk => Milk, honey => Honey, potion => Potion);

    /// For liquid of this thickness.
    pub(crate) fn slosh_settings(&self, thickness: f32) -> SloshSettings {
        SloshSettings {
            frequency: within(self.frequency, 0.01..=50.0),
            damping: within(self.damping, 0.0..=10.0).unwrap_or(thickness),
            move_gain: within(self.move_gain, 0.0..=100.0).unwrap_or(1.0),
            turn_gain: within(self.turn_gain, 0.0..=100.0).unwrap_or(1.0),
            lean: within(self.lean, 0.0..=100.0).unwrap_or(0.0),
        }
    }
}
