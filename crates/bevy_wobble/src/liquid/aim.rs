//! Where a stream is going to land.

use bevy::prelude::*;

use crate::runtime::{Link, Runtime};

/// Put this on a vessel or a source, and each step works out where its stream lands. If none runs, it is
/// where the first of one would: from its tap, or else from its lowest lip.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim(Option<Landing>);

impl Aim {
    /// `None` if it cannot pour, or its stream would fly for over three seconds.
    pub fn landing(&self) -> Option<Landing> {
        self.0
    }
}

/// Where liquid that leaves now will land, if nothing moves meanwhile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landing {
    /// In the world.
    pub position: Vec3,
    /// Until it gets there.
    pub seconds: f32,
    /// The vessel that catches it, if one does.
    pub into: Option<Entity>,
    /// What it is spilled on, as in [`Spilled::on`](crate::Spilled::on).
    pub on: Option<Entity>,
}

pub(super) fn ask(
    mut runtime: ResMut<Runtime>,
    mut ended: RemovedComponents<Aim>,
    (links, aimed): (Query<&Link>, Query<&Link, With<Aim>>),
) {
    links.iter_many(ended.read()).for_each(|link| runtime.set_aiming(**link, false));
    aimed.iter().for_each(|link| runtime.set_aiming(**link, true));
}

pub(super) fn report(runtime: Res<Runtime>, mut aims: Query<(&Link, &mut Aim)>) {
    for (link, mut aim) in &mut aims {
        aim.set_if_neq(Aim(runtime.landing(**link).map(|own| {
            let [into, on] = [own.into, own.on].map(|tag| tag.and_then(Entity::try_from_bits));
            Landing { position: own.position, seconds: own.seconds, into, on }
        })));
    }
}
