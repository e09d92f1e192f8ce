//! Keeps a prop's shape and its drawing in step with its settings and its meshes.

use std::collections::HashSet;

use godot::classes::{FileAccess, GeometryInstance3D, Texture2D};
use godot::prelude::*;
use wobble_runtime::portable::{self, Model};
use wobble_runtime::{Painting, Recipe, World, mean_scale};

use super::{Attached, Prop};
use crate::director::is_editor;
use crate::draw::{Drawing, Painter};
use crate::model::{Pixels, Ready, Shapes, Surface, mesh_nodes, relative_pose, surfaces_of};
use crate::scene_file;

impl Prop {
    /// Starts on whatever is new. Until that is ready, it is drawn as it was.
    pub fn bind(
        &mut self,
        world: &mut World,
        shapes: &mut Shapes,
        painter: &mut Painter,
        apart: &HashSet<InstanceId>,
        looks: bool,
    ) {
        let has_new_settings = std::mem::take(&mut self.has_new_settings);
        let has_lost_a_mesh = self
            .surfaces
            .iter()
            .any(|own| !own.node.is_instance_valid() || !own.node.is_inside_tree());
        let mut is_stale = has_new_settings
            || self
                .scale
                .is_some_and(|then| !Recipe::still_fits(then, mean_scale(&self.placing.first)));
        // It is held so that a new material does not wait for the shape to be prepared again.
        let mut old_shape = None;
        if looks || has_new_settings || has_lost_a_mesh {
            let mut lineage =
                std::iter::successors(self.subject.get_parent(), |own| own.get_parent());
            self.is_carried = lineage
                .any(|own| apart.contains(&own.instance_id()) && own.is_class("WobbleCarrier"));
            let mut nodes = Vec::new();
            if self.source.is_none() {
                mesh_nodes(
                    &self.subject.clone().upcast(),
                    &|node| apart.contains(&node),
                    &mut nodes,
                );
            }
            self.follow_edits(&nodes);
            let surfaces = surfaces_of(&self.subject, &nodes, &mut self.rests);
            if has_lost_a_mesh || surfaces != self.surfaces {
                // Godot has given its own mesh back to the instance, or soon will.
                let ended = self.attached.take_if(|own| !own.drawing.keep_to(&surfaces));
                old_shape = ended.map(|own| own.shape);
                self.attached.iter_mut().for_each(|own| own.has_other_parts = true);
                (self.surfaces, self.asked, is_stale) = (surfaces, Default::default(), true);
            }
            is_stale |= self.attached.as_ref().is_some_and(|own| own.drawing.is_outdated());
        }
        let asked = if is_stale && self.source.is_none() {
            self.ask(world, shapes, painter)
        } else {
            Ok(())
        };
        if let Err(problem) = asked.and_then(|()| self.attach(world, painter)) {
            self.detach(world);
            (self.failure, self.pending, self.has_news) = (Some(problem), None, true);
        } else if old_shape.is_some() && self.attached.is_none() {
            self.detach(world);
        }
        self.attached.iter_mut().for_each(|own| own.drawing.show_again(looks));
    }

    /// In the editor, a mesh that has been moved within its model rests where it was left.
    fn follow_edits(&mut self, nodes: &[Gd<GeometryInstance3D>]) {
        if !is_editor() {
            return;
        }
        let poses = nodes.iter().map(|node| relative_pose(&self.subject, &node.clone().upcast()));
        if std::mem::replace(&mut self.edited, poses.collect()) == self.edited {
            self.rests.clear();
        }
    }

    fn ask(
        &mut self,
        world: &mut World,
        shapes: &mut Shapes,
        painter: &mut Painter,
    ) -> Result<(), String> {
        let old = std::mem::take(&mut self.asked);
        let first = self.surfaces.first().ok_or("its parent has no meshes; put it under a MeshInstance3D, or under a model that has some")?;
        if self.surfaces.iter().any(|own| own.multimesh.is_some())
            && self.surfaces.iter().any(|own| own.node != first.node)
        {
            return Err("its parent has a multimesh among other meshes; put it under that MultiMeshInstance3D".into());
        }
        self.place(world);
        let Some(&id) = self.ids.first() else {
            // A multimesh with no instances has no scale yet.
            self.has_new_settings = true;
            return Ok(());
        };
        let recipe = portable::recipe_at(world, id, &self.placing.first)
            .map_err(|error| error.to_string())?;
        self.scale = recipe.depends_on_scale().then(|| mean_scale(&self.placing.first));
        self.warnings
            .extend(recipe.warning().map(String::from).filter(|own| !self.warnings.contains(own)));
        let names = Vec::from_iter(self.surfaces.iter().map(|own| own.names(&self.subject)));
        let key = recipe
            .key(&Vec::from_iter(names.iter().map(Vec::as_slice)))
            .map_err(|error| error.to_string())?;
        let coats =
            Vec::from_iter(self.surfaces.iter().map(|own| painter.followed(own.material.as_ref())));
        let clear = Vec::from_iter(
            coats.iter().map(|own| self.effects.jelly.is_some() && own.borrow().is_clear()),
        );
        let key = format!(
            "{key}{clear:?}{:?}",
            Vec::from_iter(self.surfaces.iter().map(Surface::signature))
        );
        self.asked = (
            key.clone(),
            format!(
                "{}{:?}",
                recipe.style(),
                Vec::from_iter(coats.iter().map(|own| own.borrow().style()))
            ),
        );
        if self.asked != old {
            let shape = shapes.get(key, || {
                let (recipe, parts) = (
                    self.with_masks(recipe)?,
                    Vec::from_iter(self.surfaces.iter().map(|own| own.part(&self.subject))),
                );
                Ok(Box::new(move || {
                    let (model, forms) = Model::prepare(&recipe, &parts, |part| clear[part])
                        .map_err(|error| error.to_string())?;
                    Ok(Ready { model, forms })
                }))
            })?;
            (self.pending, self.failure, self.is_announced) = (Some(shape), None, false);
        }
        Ok(())
    }

    fn with_masks(&self, mut recipe: Recipe) -> Result<Recipe, String> {
        let texture = |name: &str| -> Option<Gd<Texture2D>> {
            self.members.iter().find_map(|own| own.keys.borrow().textures.get(name).cloned())
        };
        for mask in recipe.masks_mut() {
            mask.load_pictures(&mut |name| {
                let pixels = texture(name).and_then(|own| Pixels::of(&own));
                pixels
                    .map(Pixels::into_picture)
                    .ok_or("its mask's texture has no pixels to read; use an imported picture")
            })?;
            mask.load_paintings(&mut |path| {
                FileAccess::file_exists(path)
                    .then_some(())
                    .ok_or_else(|| format!("there is no painting {path}; check its path"))?;
                let painting = scene_file::text(FileAccess::get_file_as_bytes(path).as_slice())
                    .and_then(|text| text.parse::<Painting>().map_err(|error| error.to_string()));
                painting.map_err(|problem| format!("{path}: {problem}"))
            })?;
        }
        Ok(recipe)
    }

    fn attach(&mut self, world: &mut World, painter: &mut Painter) -> Result<(), String> {
        let Some((ready, shape)) =
            self.pending.as_ref().and_then(|shape| Some((shape.get()?.clone(), shape.clone())))
        else {
            return Ok(());
        };
        let ready = ready?;
        // It is kept until the new one has been made, which may share its meshes.
        let mut old = self.attached.take();
        old.iter_mut().for_each(|own| own.drawing.restore());
        let names = Vec::from_iter(self.surfaces.iter().map(|own| own.names(&self.subject)));
        let mut drawing = Drawing::new(
            painter,
            format!("{:?}", self.asked),
            &ready,
            &self.surfaces,
            &names,
            self.effects.liquid.as_ref(),
        )?;
        for (index, &id) in self.ids.iter().enumerate() {
            drawing.set_address(
                index,
                world.set_shape(id, &ready.model.shape()).map_err(|error| error.to_string())?,
            );
        }
        (self.attached, self.pending, self.has_news) =
            (Some(Attached { ready, drawing, shape, has_other_parts: false }), None, true);
        self.placing.forget();
        Ok(())
    }

    fn detach(&mut self, world: &mut World) {
        self.attached = None;
        self.ids.iter().for_each(|&id| world.clear_shape(id));
    }
}
