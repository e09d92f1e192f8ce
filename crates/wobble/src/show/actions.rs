//! Plays what a scene does to its liquids and its sources of wind, and takes them back to the start when it loops.

use bevy::prelude::*;
use bevy_wobble::{Liquid, LiquidSource, Liquids, WindSource};

use super::{Actor, Show};
use crate::scene::{Deed, is_between};

pub(super) fn play(
    show: Res<Show>,
    mut actors: Query<(
        Entity,
        &Actor,
        &mut Visibility,
        Option<&mut Liquid>,
        Option<&mut LiquidSource>,
    )>,
    mut liquids: Liquids,
    mut commands: Commands,
) {
    for (entity, actor, mut visibility, mut liquid, mut source) in &mut actors {
        let object = &show.scene.object[actor.object];
        if let (true, Some(source), Some(authored)) = (show.has_looped, &mut source, &object.source)
        {
            source.open = authored.open;
        }
        if let (true, Some(liquid), Some(authored)) =
            (show.has_looped, &mut liquid, &object.effects.liquid)
        {
            (liquid.fill, liquid.litres, liquid.open) =
                (authored.fill, authored.litres, authored.open);
            (liquid.contents, liquid.mixture) = (authored.contents.clone(), default());
            liquid
                .outlets
                .iter_mut()
                .zip(&authored.outlets)
                .for_each(|(own, authored)| own.open = authored.open);
            visibility.set_if_neq(Visibility::Inherited);
        }
        let mut blow = |is_on: bool| {
            let mut own = commands.entity(entity);
            own.remove::<WindSource>();
            object
                .wind
                .iter()
                .filter(|_| is_on)
                .for_each(|wind| _ = own.insert(object.in_own_space(wind)));
        };
        if show.has_looped && object.wind.is_some() {
            blow(object.blows_at_first());
        }
        for action in
            object.action.iter().filter(|it| is_between(it.time, show.span.0, show.span.1))
        {
            let is_on = matches!(action.deed, Deed::Uncork | Deed::TurnOn);
            match action.deed {
                Deed::Uncork | Deed::Cork => liquid.iter_mut().for_each(|it| it.open = Some(is_on)),
                Deed::TurnOn | Deed::TurnOff => {
                    liquid.iter_mut().flat_map(|it| &mut it.outlets).for_each(|it| it.open = is_on);
                    source.iter_mut().for_each(|it| it.open = is_on);
                    blow(is_on);
                }
                Deed::Burst => {
                    // It has warned of an object with no liquid.
                    let _ = liquids.burst(entity);
                    *visibility = Visibility::Hidden;
                }
            }
        }
    }
}
