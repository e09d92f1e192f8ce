//! Things that a scene does to an object's liquid at a set time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// Its outlets and its source run.
    TurnOn,
    /// They stop.
    TurnOff,
    /// It breaks: it vanishes, and lets go of all that it holds.
    Burst,
}
