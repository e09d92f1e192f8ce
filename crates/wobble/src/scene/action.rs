//! Things that a scene does to an object's liquid or wind at a set time.

use bevy_wobble::WindSource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Object;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Action {
    /// In seconds.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "s"))]
    pub time: f64,
    /// What happens then.
    #[serde(rename = "do")]
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// Its cork comes out, as with `open = true`.
    #[default]
    Uncork,
    /// It is shut, as with `open = false`.
    Cork,
    /// Its outlets and its source run, and its wind starts. Wind that is turned on first is off until then.
    TurnOn,
    /// They stop.
    TurnOff,
    /// It breaks: it vanishes, and lets go of all that it holds.
    Burst,
}

impl Object {
    /// Whether its wind blows before any action.
    pub fn blows_at_first(&self) -> bool {
        let switches =
            self.action.iter().filter(|it| matches!(it.deed, Deed::TurnOn | Deed::TurnOff));
        switches
            .min_by(|a, b| a.time.total_cmp(&b.time))
            .is_none_or(|first| first.deed == Deed::TurnOff)
    }

    /// The file's direction is in the model's space, which is turned within its object.
    pub fn in_own_space(&self, wind: &WindSource) -> WindSource {
        let mut wind = wind.clone();
        wind.direction = wind.direction.map(|way| self.model_fix().rotation * way);
        wind
    }
}
