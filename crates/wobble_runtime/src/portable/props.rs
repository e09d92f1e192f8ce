//! The calls that both adapters make on a [`World`].

use glam::Affine3A;

use crate::deform::{Refinement, Viewer};
use crate::deformers::list::Effects;
use crate::error::Error;
use crate::event::PropId;
use crate::liquid::{Liquid, LiquidSource, TopShader};
use crate::recipe::Recipe;
use crate::space::{axis_lengths, mean_scale};
use crate::world::{Effect, World};

/// Gives a prop these effects, and takes away the rest. `liquid` stands in for their own.
pub fn give(
    world: &mut World,
    prop: PropId,
    effects: &Effects,
    liquid: Option<&Liquid>,
    source: Option<&LiquidSource>,
    is_refined: bool,
) -> Result<(), Error> {
    fn assign<E: Effect>(world: &mut World, prop: PropId, own: Option<&E>) -> Result<(), Error> {
        match own {
            Some(settings) => world.set(prop, settings),
            None => world.unset::<E>(prop),
        }
    }
    assign(world, prop, liquid)?;
    assign(world, prop, source)?;
    each_deformer!(D => assign::<D>(world, prop, effects.get())?);
    world.set(prop, &if is_refined { Refinement::default() } else { Refinement::OFF })
}

/// For a prop that stands at `pose`.
pub fn recipe_at(world: &World, prop: PropId, pose: &Affine3A) -> Result<Recipe, Error> {
    Ok(world.recipe(prop, mean_scale(pose))?.stretched(axis_lengths(pose)))
}

/// Writes the tops that are large enough to see. `drawn` hears of each one's tag, and of its kind for `wb_begin_vertex`.
pub fn draw_tops(world: &mut World, mut drawn: impl FnMut(u64, f32)) {
    let viewers = world.viewers().to_vec();
    world.draw_tops(
        |top| {
            let pixels =
                Viewer::pixels_per_unit(&viewers, &Affine3A::IDENTITY, (top.center, top.radius));
            viewers.is_empty() || top.detail * pixels > 1.0
        },
        |top| drawn(top.tag, if top.shader == TopShader::Thrown { 2.0 } else { 1.0 }),
    );
}
