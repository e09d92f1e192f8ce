//! A node with effects under it: keeps its shape and its drawing in step with their settings and its meshes.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use godot::classes::{FileAccess, Texture2D};
use godot::prelude::*;
use serde_json::{Value, json};
use wobble_runtime::glam::Affine3A;
use wobble_runtime::liquid::Update;
use wobble_runtime::portable::{self, Model};
use wobble_runtime::{Effects, Liquid, LiquidSource, Painting, PropId, Recipe, World, mean_scale};

use super::placing::Placing;
use super::{Member, News};
use crate::director::is_editor;
use crate::draw::{Drawing, Painter};
use crate::model::{Pixels, Ready, Shape, Shapes, Surface, mesh_nodes, surfaces_of};
use crate::scene_file;

/// In the editor, a vessel that has been still for so many seconds holds what its settings say again.
const REFILL_DELAY: f64 = 2.0;

/// A tag as its prop's serial and its instance.
pub fn split(tag: u64) -> (u32, usize) {
    ((tag >> 32) as u32, tag as u32 as usize)
}

pub struct Prop {
    pub subject: Gd<Node3D>,
    pub serial: u32,
    pub members: Vec<Member>,
    /// One for each instance.
    pub ids: Vec<PropId>,
    pub effects: Effects,
    pub is_carried: bool,
    pub(super) placing: Placing,
    pub(super) surfaces: Vec<Surface>,
    pub(super) attached: Option<Attached>,
    source: Option<LiquidSource>,
    is_refined: bool,
    rests: HashMap<InstanceId, Affine3A>,
    has_new_settings: bool,
    /// The shape's key and its style, as they were last asked for.
    asked: (String, String),
    /// The scale that its shape is for, if that matters.
    scale: Option<f32>,
    pending: Option<Rc<Shape>>,
    /// What stops it, and what it runs in spite of.
    failure: Option<String>,
    warnings: Vec<String>,
    is_announced: bool,
    has_news: bool,
    refill_in: Option<f64>,
}

/// What is being drawn.
pub struct Attached {
    pub ready: Rc<Ready>,
    pub drawing: Drawing,
    /// It is kept so that other props find it.
    _shape: Rc<Shape>,
}

impl Prop {
    pub fn new(subject: Gd<Node3D>, serial: u32) -> Self {
        Self {
            subject,
            serial,
            members: Vec::new(),
            ids: Vec::new(),
            effects: Effects::default(),
            is_carried: false,
            placing: Placing::default(),
            surfaces: Vec::new(),
            attached: None,
            source: None,
            is_refined: true,
            rests: HashMap::new(),
            has_new_settings: true,
            asked: Default::default(),
            scale: None,
            pending: None,
            failure: None,
            warnings: Vec::new(),
            is_announced: false,
            has_news: false,
            refill_in: None,
        }
    }

    pub fn add_member(&mut self, member: Member) {
        self.members.push(member);
        self.is_announced = false;
    }

    pub fn id(&self, instance: i64) -> Result<PropId, String> {
        let id = usize::try_from(instance).ok().and_then(|index| self.ids.get(index));
        id.copied().ok_or_else(|| {
            format!("it has no instance {instance}; its count is {}", self.ids.len())
        })
    }

    pub fn is_prepared(&self) -> bool {
        self.attached.is_some() || self.source.is_some()
    }

    /// The first node of its kind counts.
    fn is_second(&self, member: &Member) -> bool {
        self.members.iter().any(|other| other.kind == member.kind && other.rank < member.rank)
    }

    pub fn take_settings(&mut self, world: &mut World) {
        let (mut table, mut is_refined, mut source) = (json!({}), true, None);
        for member in self.members.iter().filter(|own| !self.is_second(own)) {
            let keys = member.keys.borrow();
            is_refined &= keys.table["refine"] != false;
            match member.kind {
                "LiquidSource" => source = keys.read().ok(),
                kind => table[kind.to_lowercase()] = keys.read::<Value>().unwrap_or_default(),
            }
        }
        (self.has_new_settings, self.has_news, self.is_refined, self.source) =
            (true, true, is_refined, source);
        match serde_json::from_value(table) {
            Ok(effects) => (self.effects, self.warnings) = (effects, Vec::new()),
            Err(error) => self.warnings = vec![format!("its last change is left out: {error}")],
        }
        self.warnings.extend(self.effects.liquid.as_ref().and_then(|own| world.warning(own)));
        self.warnings.extend(self.source.as_ref().and_then(|own| world.warning(own)));
        self.ids.iter().for_each(|&id| self.equip(world, id));
        if self.surfaces.is_empty() {
            self.resize(world, 1);
        }
    }

    fn equip(&self, world: &mut World, id: PropId) {
        // Its only error is for an id that is stale.
        _ = portable::give(
            world,
            id,
            &self.effects,
            self.effects.liquid.as_ref(),
            self.source.as_ref(),
            self.is_refined,
        );
    }

    /// One of the runtime's props for each instance.
    pub fn resize(&mut self, world: &mut World, count: usize) {
        self.ids.drain(count.min(self.ids.len())..).for_each(|id| world.remove(id));
        for index in self.ids.len()..count {
            let id = world.add(u64::from(self.serial) << 32 | index as u64);
            self.equip(world, id);
            self.ids.push(id);
            if let Some(Attached { ready, drawing, .. }) = &mut self.attached {
                drawing.set_address(
                    index,
                    world.set_shape(id, &ready.model.shape()).unwrap_or_default(),
                );
            }
        }
    }

    /// Keeps what pouring has changed. The editor's nodes are left as they are, so that the scene is not.
    pub fn update(&mut self, update: Update) {
        let Some(liquid) = self.effects.liquid.as_mut().filter(|_| self.ids.len() == 1) else {
            return;
        };
        update.apply(liquid);
        if is_editor() {
            self.refill_in = Some(REFILL_DELAY);
        } else if let Some(member) = self.members.iter().find(|own| own.kind == "Liquid") {
            let now = json!(liquid as &Liquid);
            ["fill", "litres", "contents", "mixture"]
                .into_iter()
                .for_each(|key| member.keys.borrow_mut().update(key, &now[key]));
        }
    }

    pub fn refill(&mut self, world: &mut World, seconds: f64) {
        self.refill_in = self.refill_in.map(|left| left - seconds);
        if self.refill_in.take_if(|left| *left < 0.0).is_some() {
            self.take_settings(world);
        }
    }

    /// Tells its nodes of their problems, and that it has started.
    pub fn announce(&mut self, news: &mut Vec<News>) {
        if !std::mem::take(&mut self.has_news) {
            return;
        }
        let has_started = self.is_prepared()
            && self.pending.is_none()
            && !std::mem::replace(&mut self.is_announced, true);
        for member in &self.members {
            let drawn = self.attached.iter().flat_map(|own| own.drawing.warnings());
            let problems = match self.is_second(member) {
                true => vec![format!(
                    "its parent has a Wobble{} already; remove one of them",
                    member.kind
                )],
                false => self.failure.iter().chain(&self.warnings).cloned().chain(drawn).collect(),
            };
            member.report(problems, news);
            news.extend(has_started.then(|| News::signal(member.id(), "prepared", 0, Vec::new())));
        }
    }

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
            let surfaces = surfaces_of(&self.subject, &nodes, &mut self.rests);
            if has_lost_a_mesh || surfaces != self.surfaces {
                // Godot has given its own mesh back to the instance, or soon will.
                self.detach(world);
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
            (Some(Attached { ready, drawing, _shape: shape }), None, true);
        self.placing.forget();
        Ok(())
    }

    fn detach(&mut self, world: &mut World) {
        self.attached = None;
        self.ids.iter().for_each(|&id| world.clear_shape(id));
    }

    pub(super) fn note_news(&mut self) {
        self.has_news = true;
    }
}
