//! A node with effects under it, and their settings.

mod binding;

use std::collections::HashMap;
use std::rc::Rc;

use godot::prelude::*;
use serde_json::{Value, json};
use wobble_runtime::glam::Affine3A;
use wobble_runtime::liquid::Update;
use wobble_runtime::{Effects, Liquid, LiquidSource, PropId, World, portable};

use super::placing::Placing;
use super::{Member, News};
use crate::director::is_editor;
use crate::draw::Drawing;
use crate::model::{Ready, Shape, Surface};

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
    /// Where the editor had its meshes when it last looked.
    edited: Vec<Affine3A>,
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
    /// Whether the prop's surfaces are no longer those that it was made for.
    pub has_other_parts: bool,
    /// It is kept so that other props find it.
    shape: Rc<Shape>,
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
            edited: Vec::new(),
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

    pub(super) fn note_news(&mut self) {
        self.has_news = true;
    }
}
