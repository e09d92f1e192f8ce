//! Effects that the studio saved, on a game's own entities.

mod file;

use std::any::TypeId;

use bevy::prelude::*;
use wobble_runtime::deform::Refinement;
use wobble_runtime::{Ingredients, Liquid, LiquidSource, SavedObject, builders, each_deformer};

use crate::prop::require;
use crate::schedule::WobbleSystems;
use crate::surroundings::Obstacle;
use crate::warnings::Warnings;
pub use file::EffectFile;

pub(crate) fn plugin(app: &mut App) {
    require::<SavedEffects, Given>(app);
    app.init_asset::<EffectFile>()
        .register_asset_loader(file::Loader)
        .add_observer(take_back)
        .add_systems(PostUpdate, apply.before(WobbleSystems::Bind));
}

/// Gives this entity the effects of one object of a scene file, with their masks, and adds the file's ingredients to the game's. It follows the
/// file when that is reloaded, and takes the effects away when it is removed.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::SavedEffects;
/// fn spawn_monster(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         WorldAssetRoot(assets.load("monster.glb#Scene0")),
///         SavedEffects::new(assets.load("monster.wobble.toml")),
///     ));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct SavedEffects {
    /// The scene file.
    pub file: Handle<EffectFile>,
    /// The object's name. Default: the first that has an effect.
    pub object: Option<String>,
}

impl SavedEffects {
    /// The effects of the file's first object that has any.
    pub fn new(file: Handle<EffectFile>) -> Self {
        Self { file, object: None }
    }

    builders! {
        /// Sets [`Self::object`].
        of_object(object: impl Into<String>) = Some(object.into());
    }
}

/// Which components the file has put on the entity, so that the game's own are left alone.
#[derive(Component, Clone, Default)]
struct Given(Vec<TypeId>);

fn apply(
    wearers: Query<(Entity, Ref<SavedEffects>, &Given, Option<&Name>)>,
    files: Res<Assets<EffectFile>>,
    mut events: MessageReader<AssetEvent<EffectFile>>,
    (mut warnings, mut ingredients): (ResMut<Warnings>, ResMut<Ingredients>),
    mut commands: Commands,
) {
    let loaded: Vec<AssetId<EffectFile>> = (events.read())
        .filter_map(|event| match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(id),
            _ => None,
        })
        .collect();
    for (entity, saved, given, name) in &wearers {
        let due = saved.is_changed() || loaded.contains(&saved.file.id());
        match files
            .get(&saved.file)
            .filter(|_| due)
            .inspect(|file| ingredients.0.extend(file.0.ingredients.0.clone()))
            .map(|file| file.0.object(saved.object.as_deref()))
        {
            Some(Ok(object)) => give(&mut commands.entity(entity), object, given),
            Some(Err(problem)) => warnings.say(entity, name, &problem.to_string()),
            None => {}
        }
    }
}

fn give(entity: &mut EntityCommands, object: &SavedObject, Given(had): &Given) {
    fn set<C: Component + Clone>(
        entity: &mut EntityCommands,
        had: &[TypeId],
        now: Option<&C>,
    ) -> Option<TypeId> {
        match now {
            Some(component) => _ = entity.try_insert(component.clone()),
            None if had.contains(&TypeId::of::<C>()) => _ = entity.try_remove::<C>(),
            None => {}
        }
        now.map(|_| TypeId::of::<C>())
    }
    let mut given = Vec::from_iter(set::<Liquid>(entity, had, object.effects.get()));
    given.extend(set(entity, had, (object.refine == Some(false)).then_some(&Refinement::OFF)));
    given.extend(set(entity, had, object.obstacle.then(Obstacle::default).as_ref()));
    given.extend(set::<LiquidSource>(entity, had, object.source.as_ref()));
    given.extend(set(entity, had, object.wind.as_ref()));
    each_deformer!(D => given.extend(set::<D>(entity, had, object.effects.get())));
    entity.try_insert(Given(given));
}

fn take_back(removed: On<Remove, SavedEffects>, given: Query<&Given>, mut commands: Commands) {
    if let Ok(given) = given.get(removed.entity) {
        give(&mut commands.entity(removed.entity), &SavedObject::default(), given);
    }
}
