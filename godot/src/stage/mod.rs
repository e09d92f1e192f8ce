//! The props of one 3D world, and one frame of them.

mod carrier;
mod events;
mod placing;
mod pointer;
mod prop;
mod rays;
mod surroundings;

use std::collections::{HashMap, HashSet};

use godot::classes::{Camera3D, EditorInterface, SceneTree, Viewport, World3D};
use godot::prelude::*;
use wobble_runtime::deform::Viewer;
use wobble_runtime::{World, portable};

pub use events::News;
pub use prop::Prop;

use crate::convert::{matrix, vec3};
use crate::director::is_editor;
use crate::draw::{Painter, Streams};
use crate::model::Shapes;
use crate::settings::SharedKeys;
use carrier::Carrier;
use surroundings::Surroundings;

/// With more props than this, each is looked over for new meshes and materials in only some frames.
const LOOKS_IN_A_FRAME: usize = 64;

/// One of Wobble's nodes.
#[derive(Clone)]
pub struct Member {
    node: Gd<Node3D>,
    keys: SharedKeys,
    kind: &'static str,
    /// What it acts on: its parent, or for a source itself.
    subject: Option<Gd<Node3D>>,
    /// In the order that they joined.
    rank: u64,
}

impl Member {
    fn id(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    fn subject_id(&self) -> Option<InstanceId> {
        self.subject.as_ref().map(Gd::instance_id_unchecked)
    }

    fn is_effect(&self) -> bool {
        self.kind.starts_with("Liquid")
            || wobble_runtime::Effects::DEFORMERS
                .iter()
                .any(|key| key.eq_ignore_ascii_case(self.kind))
    }
}

pub struct Stage {
    pub space: Gd<World3D>,
    pub ignores_pause: bool,
    pub world: World,
    members: HashMap<InstanceId, Member>,
    /// By their subjects.
    props: HashMap<InstanceId, Prop>,
    /// Their subjects, by the serials in their tags.
    subjects: HashMap<u32, InstanceId>,
    /// The subjects whose effects have come, gone or changed.
    stale: HashSet<InstanceId>,
    surroundings: Surroundings,
    carriers: HashMap<InstanceId, Carrier>,
    presses: Option<pointer::Press>,
    viewports: HashSet<InstanceId>,
    /// Puddles outlast their vessels, but not the scene that those were in.
    scene: Option<InstanceId>,
    painter: Painter,
    streams: Streams,
    news: Vec<News>,
    joins: u64,
    frames: usize,
}

impl Stage {
    pub fn new(space: Gd<World3D>, ignores_pause: bool) -> Self {
        Self {
            space,
            ignores_pause,
            world: World::new(),
            members: HashMap::new(),
            props: HashMap::new(),
            subjects: HashMap::new(),
            stale: HashSet::new(),
            surroundings: Surroundings::default(),
            carriers: HashMap::new(),
            presses: None,
            viewports: HashSet::new(),
            scene: None,
            painter: Painter::default(),
            streams: Streams::default(),
            news: Vec::new(),
            joins: 0,
            frames: 0,
        }
    }

    pub fn has(&self, node: InstanceId) -> bool {
        self.members.contains_key(&node)
    }

    pub fn is_over(&self) -> bool {
        self.members.is_empty() && (is_editor() || self.world.poured().next().is_none())
    }

    pub fn follow_scene(&mut self, tree: &Gd<SceneTree>) {
        let now = tree.get_current_scene().map(|own| own.instance_id());
        if std::mem::replace(&mut self.scene, now).is_some_and(|old| Some(old) != now) {
            self.world.rewind();
        }
    }

    /// Those of its nodes that are in the tree.
    pub fn nodes(&self) -> impl Iterator<Item = (&Gd<Node3D>, &SharedKeys)> {
        let all = self.members.values().map(|own| (&own.node, &own.keys));
        all.filter(|(node, _)| node.is_instance_valid() && node.is_inside_tree())
    }

    /// Its props have one clock, which stops when none of them can process.
    pub fn runs(&self, is_paused: bool) -> bool {
        (self.ignores_pause || !is_paused)
            && (is_editor()
                || self.members.is_empty()
                || self.nodes().any(|own| own.0.can_process()))
    }

    pub fn is_prepared(&mut self, node: InstanceId) -> bool {
        !self.members[&node].is_effect()
            || self.prop_of(node).is_some_and(|(_, prop)| prop.is_prepared())
    }

    /// Of an effect's node.
    pub fn prop_of(&mut self, node: InstanceId) -> Option<(&mut World, &mut Prop)> {
        Some((&mut self.world, self.props.get_mut(&self.members.get(&node)?.subject_id()?)?))
    }

    /// For a node that is new here, or has changed.
    pub fn join(&mut self, node: &Gd<Node3D>, keys: &SharedKeys) {
        let (id, kind) = (node.instance_id(), keys.borrow().kind);
        let subject = if kind.ends_with("Source") {
            Some(node.clone())
        } else {
            node.get_parent().and_then(|own| own.try_cast().ok())
        };
        if self
            .members
            .get(&id)
            .is_some_and(|old| old.subject_id() != subject.as_ref().map(Gd::instance_id))
        {
            self.leave(id);
        }
        let is_new = !self.has(id);
        self.joins += 1;
        let member = self
            .members
            .entry(id)
            .or_insert(Member {
                node: node.clone(),
                keys: keys.clone(),
                kind,
                subject,
                rank: self.joins,
            })
            .clone();
        self.viewports.extend(node.get_viewport().map(|own| own.instance_id()));
        if member.subject.is_none()
            && (member.is_effect() || ["Obstacle", "Carrier"].contains(&kind))
        {
            member.report(
                vec![
                    "it acts on its parent; put it under the model's MeshInstance3D or Node3D"
                        .into(),
                ],
                &mut self.news,
            );
        } else if member.is_effect() {
            let Some(subject) = member.subject.clone() else { return };
            let (key, serial) = (subject.instance_id(), self.joins as u32);
            let prop = self.props.entry(key).or_insert_with(|| Prop::new(subject, serial));
            self.subjects.insert(prop.serial, key);
            self.stale.insert(key);
            if is_new {
                prop.add_member(member);
            }
        } else {
            member.report(Vec::new(), &mut self.news);
            self.news.extend(is_new.then(|| News::signal(id, "prepared", 0, Vec::new())));
            match kind {
                "Carrier" => _ = self.carriers.entry(id).or_insert_with(|| Carrier::new(member)),
                _ => self.surroundings.join(&mut self.world, member),
            }
        }
    }

    pub fn leave(&mut self, node: InstanceId) {
        let Some(member) = self.members.remove(&node) else { return };
        self.carriers.remove(&node);
        self.surroundings.leave(&mut self.world, node);
        if let Some((subject, prop)) =
            member.subject_id().and_then(|subject| Some((subject, self.props.get_mut(&subject)?)))
        {
            prop.members.retain(|own| own.id() != node);
            self.stale.insert(subject);
        }
    }

    /// Gives the runtime what has changed.
    pub fn take_settings(&mut self) {
        self.surroundings.take_settings(&mut self.world, &mut self.news);
        for subject in self.stale.drain() {
            let Some(prop) = self.props.get_mut(&subject) else { continue };
            if prop.members.is_empty() {
                prop.resize(&mut self.world, 0);
                self.subjects.remove(&prop.serial);
                self.props.remove(&subject);
            } else {
                prop.take_settings(&mut self.world);
            }
        }
    }

    pub fn teleport(&mut self, node: InstanceId) {
        if let Some((world, prop)) = self.prop_of(node) {
            prop.ids.iter().for_each(|&id| world.teleport(id));
        }
    }

    /// After one of the physics engine's steps.
    pub fn tick(&mut self, seconds: f64) {
        self.world.advance_fixed_clock(seconds);
        self.props.values_mut().for_each(Prop::tick);
    }

    fn cameras(&mut self) -> Vec<Gd<Camera3D>> {
        self.viewports.retain(|own| own.lookup_validity());
        let viewports =
            self.viewports.iter().filter_map(|&id| Gd::<Viewport>::try_from_instance_id(id).ok());
        let cameras = match is_editor() {
            true => Vec::from_iter(
                EditorInterface::singleton()
                    .get_editor_viewport_3d()
                    .and_then(|own| own.get_camera_3d()),
            ),
            false => viewports
                .filter(|own| own.is_inside_tree())
                .filter_map(|own| own.get_camera_3d())
                .collect(),
        };
        self.world.set_viewers(cameras.iter().map(|camera| {
            let height = camera.get_viewport().map_or(0.0, |own| {
                own.get_visible_rect().size.y * own.get_final_transform().scale().y
            });
            Viewer::new(
                vec3(camera.get_global_position()),
                &matrix(camera.get_camera_projection()),
                height,
            )
        }));
        cameras
    }

    pub fn step(&mut self, seconds: f64, shapes: &mut Shapes, lights: &[InstanceId]) -> Vec<News> {
        let cameras = self.cameras();
        self.frames += 1;
        self.painter.follow_materials();
        let apart = HashSet::<InstanceId>::from_iter(
            self.props.keys().chain(self.carriers.keys()).copied(),
        );
        let stride = self.props.len().div_ceil(LOOKS_IN_A_FRAME).clamp(1, 16);
        for prop in self.props.values_mut() {
            let is_its_turn = (self.frames + prop.serial as usize).is_multiple_of(stride);
            prop.bind(&mut self.world, shapes, &mut self.painter, &apart, is_its_turn);
            prop.place(&mut self.world);
            prop.refill(&mut self.world, seconds);
        }
        self.surroundings.place(&mut self.world, &self.props);
        self.hold(seconds);

        let (props, subjects) = (&self.props, &self.subjects);
        self.world.pose_bones(|tag, bone| {
            props.get(subjects.get(&prop::split(tag).0)?)?.pose_of_bone(bone)
        });
        match self.surroundings.ray_caster(&self.space, &self.props) {
            Some(cast) => self.world.step_with(seconds, cast),
            None => self.world.step(seconds),
        }
        self.carry();
        self.world.step_carried();
        self.take_updates();
        self.props.values_mut().for_each(|prop| prop.announce(&mut self.news));
        self.take_events();
        self.draw(&cameras, lights);
        std::mem::take(&mut self.news)
    }

    /// Writes what pouring has changed into the nodes' keys.
    pub fn take_updates(&mut self) {
        let (props, subjects) = (&mut self.props, &self.subjects);
        self.world.take_updates(|tag, update| {
            if let Some(prop) =
                subjects.get(&prop::split(tag).0).and_then(|subject| props.get_mut(subject))
            {
                prop.update(update);
            }
        });
    }

    fn carry(&mut self) {
        let mut carriers = Vec::from_iter(self.carriers.values_mut());
        carriers.sort_by_cached_key(|carrier| carrier.depth());
        for carrier in carriers {
            carrier.follow(&mut self.world, &self.props, &mut self.news);
            self.props
                .values_mut()
                .filter(|prop| prop.is_carried)
                .for_each(|prop| prop.place(&mut self.world));
        }
    }

    fn draw(&mut self, cameras: &[Gd<Camera3D>], lights: &[InstanceId]) {
        let (mut covers, mut tops) = (Vec::new(), HashMap::<u32, Vec<(usize, f32)>>::new());
        self.world.take_new_covers(|tag| covers.push(prop::split(tag)));
        portable::draw_tops(&mut self.world, |tag, kind| {
            let (serial, instance) = prop::split(tag);
            tops.entry(serial).or_default().push((instance, kind));
        });
        for (serial, instance) in covers {
            if let Some(prop) =
                self.subjects.get(&serial).and_then(|subject| self.props.get_mut(subject))
            {
                prop.cover(&self.world, instance);
            }
        }
        for prop in self.props.values_mut() {
            prop.draw(
                &self.world,
                &mut self.painter,
                cameras,
                tops.get(&prop.serial).map_or(&[], Vec::as_slice),
            );
        }
        let source_of =
            |tag: u64| self.props.get(self.subjects.get(&prop::split(tag).0)?).map(Prop::showing);
        self.streams.follow(&self.world, &mut self.painter, self.space.get_scenario(), source_of);
        self.painter.follow(&self.world, &self.space, cameras.first(), lights);
    }
}
