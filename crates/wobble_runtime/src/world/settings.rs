//! Giving props their effects and their shapes.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::World;
use crate::deform::{DeformRecipe, Deformer, Kind, Layer, Refinement, Stack};
use crate::error::Error;
use crate::event::PropId;
use crate::liquid::{Liquid, LiquidRecipe, LiquidSource, LiquidState, Tier};
use crate::pouring::Nozzle;
use crate::prop::Running;
use crate::props::Entry;
use crate::recipe::{Family, Found, Recipe, Shape};
use crate::table::Table;

/// Settings that a prop can have one of: a [`Liquid`], a [`LiquidSource`], any [`Deformer`], or a [`Refinement`].
pub trait Effect: Sized {
    /// Sets or removes them. Returns whether the prop's recipe or style has changed.
    #[doc(hidden)]
    fn assign(settings: Option<&Self>, world: &mut World, prop: PropId) -> Result<bool, Error>;

    /// For [`World::worked_out`].
    #[doc(hidden)]
    fn worked_out_in(_world: &World, _prop: PropId) -> Option<Self> {
        None
    }

    /// For [`World::warning`].
    #[doc(hidden)]
    fn warning_in(&self, _world: &World) -> Option<String> {
        None
    }
}

fn undescribed(world: &World, name: &str) -> Option<String> {
    (!world.pantry.knows(name)).then(|| format!("the ingredient {name:?} is not described, so it is like water; check its name, or describe it"))
}

impl<D: Deformer> Effect for D {
    fn worked_out_in(world: &World, prop: PropId) -> Option<Self> {
        let (prop, pose) = world.props.posed(prop)?;
        prop.stack()?.worked_out(&prop.deformers, &pose)
    }

    fn assign(settings: Option<&Self>, world: &mut World, prop: PropId) -> Result<bool, Error> {
        let (kind, settings) =
            (world.register::<D>()?, settings.map(|settings| world.share(settings)));
        let deformers = &mut world.props.get_mut(prop).ok_or(Error::NoSuchProp)?.deformers;
        match (deformers.iter().position(|instance| instance.id() == kind.id), settings) {
            (Some(index), Some(settings)) => return Ok(deformers[index].replace_settings(settings)),
            (Some(index), None) => drop(deformers.remove(index)),
            (None, Some(settings)) => deformers.extend((kind.start)(settings)),
            (None, None) => return Ok(false),
        }
        Ok(true)
    }
}

impl Effect for Liquid {
    fn worked_out_in(world: &World, prop: PropId) -> Option<Self> {
        world.props.get(prop)?.liquid().map(LiquidState::worked_out)
    }

    fn assign(settings: Option<&Self>, world: &mut World, prop: PropId) -> Result<bool, Error> {
        let shared = settings.map(|settings| world.share(settings));
        let (id, prop) = (prop, world.props.get_mut(prop).ok_or(Error::NoSuchProp)?);
        let mut hides_others = false;
        if let (Some(state), Some(settings)) = (prop.liquid_mut(), &shared) {
            let hidden = (state.stoppers_to_hide(), state.pours_through_its_cap());
            if state.adopt(settings.clone(), &mut world.pantry) {
                world.unsettled.push(id);
            }
            hides_others = (state.stoppers_to_hide(), state.pours_through_its_cap()) != hidden;
        }
        let needs =
            |liquid: &Liquid| (LiquidRecipe::new(liquid, 1.0), Tier::of(liquid), liquid.vessel);
        Ok(std::mem::replace(&mut prop.liquid, shared).as_deref().map(needs) != settings.map(needs)
            || hides_others)
    }

    fn warning_in(&self, world: &World) -> Option<String> {
        let mut problems = self.contents.iter().filter_map(|(name, share)| match *share >= 0.0 && share.is_finite() {
            true => undescribed(world, name),
            false => Some(format!("the share of {name:?} in its contents is negative or not finite; give 0 or more")),
        });
        let has_both =
            !(self.contents.is_empty() || self.layers.is_empty()) && self.mixture.is_default();
        problems.next().or(has_both.then(|| "its `contents` are used, and not its `layers`; for layers of ingredients, give those `mixes = false`".into()))
    }
}

impl Effect for LiquidSource {
    fn assign(settings: Option<&Self>, world: &mut World, prop: PropId) -> Result<bool, Error> {
        world.props.get(prop).ok_or(Error::NoSuchProp)?;
        let old = world.pouring.nozzles.remove(prop);
        if let Some(settings) = settings {
            let blend = world.pantry.pure(&settings.ingredient);
            world.pouring.nozzles.insert(prop, Nozzle::new(settings.clone(), blend, old));
        }
        Ok(false)
    }

    fn warning_in(&self, world: &World) -> Option<String> {
        undescribed(world, &self.ingredient)
    }
}

impl Effect for Refinement {
    fn assign(settings: Option<&Self>, world: &mut World, prop: PropId) -> Result<bool, Error> {
        let (prop, new) = (
            world.props.get_mut(prop).ok_or(Error::NoSuchProp)?,
            settings.copied().unwrap_or_default(),
        );
        Ok(std::mem::replace(&mut prop.refinement, new) != new)
    }
}

impl World {
    /// Adds a game's own deformer after those that there are. [`Self::set`] does this too.
    pub fn register<D: Deformer>(&mut self) -> Result<Kind, Error> {
        if let Some(kind) = self.kinds.iter().find(|kind| kind.id == TypeId::of::<D>()) {
            return Ok(*kind);
        }
        let is_word = D::NAME.starts_with(|letter: char| letter.is_ascii_lowercase())
            && D::NAME.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_');
        if !is_word || self.kinds.iter().any(|kind| kind.name() == D::NAME) {
            return Err(Error::BadName(D::NAME));
        }
        self.kinds.push(Kind::of::<D>());
        Ok(Kind::of::<D>())
    }

    /// Every deformer that this world knows, in the order that they apply.
    pub fn deformers(&self) -> &[Kind] {
        &self.kinds
    }

    fn share<T: Any + Clone + PartialEq + Send + Sync>(&mut self, settings: &T) -> Arc<T> {
        self.recent.retain(|known| known.strong_count() > 0);
        let mut known = self.recent.iter().enumerate();
        match known.find_map(|(index, known)| Some((index, known.upgrade()?.downcast::<T>().ok()?)))
        {
            Some((_, last)) if *last == *settings => return last,
            Some((index, _)) => drop(self.recent.swap_remove(index)),
            None => {}
        }
        let shared = Arc::new(settings.clone());
        self.recent.push(Arc::downgrade(&shared) as _);
        shared
    }

    /// Gives a prop an effect, or changes its settings, which is cheap enough for every frame. If the
    /// prop now needs another shape, [`Self::take_stale`] says so; until then it keeps the one it has.
    pub fn set<E: Effect>(&mut self, prop: PropId, settings: &E) -> Result<(), Error> {
        self.assign(prop, Some(settings))
    }

    /// Something that the user should hear about settings, though they can be used.
    pub fn warning<E: Effect>(&self, settings: &E) -> Option<String> {
        settings.warning_in(self)
    }

    /// Takes an effect away.
    pub fn unset<E: Effect>(&mut self, prop: PropId) -> Result<(), Error> {
        self.assign::<E>(prop, None)
    }

    fn assign<E: Effect>(&mut self, prop: PropId, settings: Option<&E>) -> Result<(), Error> {
        let is_stale = E::assign(settings, self, prop)?;
        self.touch(prop, is_stale)
    }

    /// Wakes a prop that has been changed.
    pub(super) fn touch(&mut self, prop: PropId, is_stale: bool) -> Result<(), Error> {
        let own = self.props.woken(prop).ok_or(Error::NoSuchProp)?;
        if is_stale && !std::mem::replace(&mut own.is_stale, true) {
            self.news.stale.push(prop);
        }
        Ok(())
    }

    /// Gives the tag of each prop whose recipe or style has changed since this was last called.
    pub fn take_stale(&mut self, mut each: impl FnMut(u64)) {
        for id in std::mem::take(&mut self.news.stale) {
            if let Some(prop) = self.props.get_mut(id) {
                prop.is_stale = false;
                each(prop.tag);
            }
        }
    }

    /// What a prop's settings ask of its shape. `scale` is the [`mean_scale`](crate::mean_scale) of its pose.
    pub fn recipe(&self, prop: PropId, scale: f32) -> Result<Recipe, Error> {
        let prop = self.props.get(prop).ok_or(Error::NoSuchProp)?;
        let layers = self.kinds.iter().filter_map(|&kind| {
            let settings =
                prop.deformers.iter().find(|instance| instance.id() == kind.id)?.settings();
            Some(Layer { kind, mask: settings.given_mask().cloned(), settings })
        });
        let family = match &prop.liquid {
            Some(liquid) => Family::Liquid(liquid.clone()),
            None if prop.deformers.is_empty() => return Err(Error::NoEffect),
            None => Family::Deform(DeformRecipe {
                layers: layers.collect(),
                budget: prop.refinement.budget,
                proportions: glam::Vec3::ONE,
            }),
        };
        Ok(Recipe {
            family,
            scale: if scale.is_normal() { scale.abs() } else { 1.0 },
            leaves_out_deformers: prop.liquid.is_some() && !prop.deformers.is_empty(),
        })
    }

    /// Starts a prop's effects on a prepared shape, or moves them to it with their state. Returns the
    /// address of its record in the table, which its meshes hand to their shaders.
    pub fn set_shape(&mut self, prop: PropId, shape: &Shape) -> Result<u32, Error> {
        let Entry { id: &id, prop, pace, .. } = self.props.entry(prop).ok_or(Error::NoSuchProp)?;
        let table = &mut self.table;
        let (address, feels_motion) = match (&shape.0, &mut prop.running) {
            (Found::Vessel(shape), Running::Liquid(state)) => {
                state.reshape(shape.clone(), table).ok_or(Error::TableFull)?;
                (state.slot.address(), true)
            }
            (Found::Vessel(shape), _) => {
                let settings = prop.liquid.clone().ok_or(Error::NoEffect)?;
                prop.stop(table);
                let state = LiquidState::new(
                    settings,
                    shape.clone(),
                    (table, &mut self.pantry),
                    self.surroundings.gravity,
                );
                let state = state.ok_or(Error::TableFull)?;
                let address = state.slot.address();
                prop.running = Running::Liquid(state.into());
                (address, true)
            }
            (Found::Deformed(shape), _) => {
                prop.stop(table);
                let mut stack = Stack::new(shape.clone(), table).ok_or(Error::TableFull)?;
                stack.keep_previous(self.keeps_previous, table);
                let address = stack.slot.address();
                prop.running = Running::Deformed(stack);
                if shape.bones.iter().any(|(bone, _)| bone.joint.is_some()) {
                    self.detail.skinned.insert(id);
                }
                (address, shape.feels_motion())
            }
        };
        prop.motion = feels_motion.then(|| prop.motion.take().unwrap_or_default());
        pace.row = (address as usize / Table::WIDTH) as u8;
        pace.wake();
        Ok(address)
    }

    /// Stops a prop's effects until it is given a shape again.
    pub fn clear_shape(&mut self, prop: PropId) {
        if let Some(prop) = self.props.get_mut(prop) {
            prop.stop(&mut self.table);
            prop.motion = None;
        }
    }
}
