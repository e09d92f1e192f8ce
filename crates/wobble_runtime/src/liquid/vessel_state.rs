//! What changes in a vessel as a game is played, as one small value.

use super::{Liquid, Outlet};
use crate::ingredients::Mixture;
use crate::prelude::*;

/// What a vessel holds, and which of its ways out are open. It suits any serde format, and reflection.
/// Slosh is left out, as it follows from the vessel's motion.
///
/// ```
/// # use wobble_runtime::Liquid;
/// let (on_server, mut on_client) = (Liquid::wine().with_fill(0.3), Liquid::water());
/// on_client.set_state(on_server.state());
/// assert_eq!((on_client.fill, on_client.contents["wine"]), (0.3, 1.0));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
#[serde(default)]
pub struct VesselState {
    fill: f32,
    litres: Option<f32>,
    open: Option<bool>,
    lid: Option<bool>,
    mixture: Mixture,
    outlets: Vec<Outlet>,
}

impl Liquid {
    /// Its state, as of the last step.
    pub fn state(&self) -> VesselState {
        let Self { fill, litres, open, lid, .. } = *self;
        let mixture = Mixture { portions: self.portions(), cloud: self.mixture.cloud };
        VesselState { fill, litres, open, lid, mixture, outlets: self.outlets.clone() }
    }

    /// Takes on a state, and keeps its other settings. The vessel need not be running yet.
    pub fn set_state(&mut self, state: VesselState) {
        let VesselState { fill, litres, open, lid, mixture, outlets } = state;
        (self.fill, self.litres, self.open, self.lid, self.outlets) =
            (fill, litres, open, lid, outlets);
        self.mixture.cloud = mixture.cloud;
        self.set_portions(mixture.portions);
    }
}
