//! Keeps a stage for each 3D world that has Wobble's nodes, and steps them all once a frame.
//!
//! Godot calls nodes at any time, even from within a call of Wobble's. So a node only leaves a note, and signals wait
//! until nothing is borrowed.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{Engine, InputEvent, Light3D};
use godot::prelude::*;
use wobble_runtime::{Error, PropId, World};

use crate::model::Shapes;
use crate::settings::SharedKeys;
use crate::stage::{News, Prop, Stage};

#[derive(Default)]
struct Director {
    stages: Vec<Stage>,
    shapes: Shapes,
}

#[derive(Default)]
struct Notes {
    /// The nodes that have come, gone or changed.
    changed: Vec<(InstanceId, SharedKeys)>,
    jumped: Vec<InstanceId>,
    driver: Option<InstanceId>,
    warned: HashSet<String>,
}

thread_local! {
    static DIRECTOR: RefCell<Director> = RefCell::default();
    static NOTES: RefCell<Notes> = RefCell::default();
    static SIGNAL_INSTANCE: Cell<i64> = const { Cell::new(0) };
}

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

pub fn signal_instance() -> i64 {
    SIGNAL_INSTANCE.get()
}

/// For a node that is in the tree.
pub fn note(node: &Gd<Node3D>, keys: &SharedKeys) {
    let has_driver = NOTES.with_borrow_mut(|notes| {
        notes.changed.push((node.instance_id(), keys.clone()));
        notes.driver.is_some_and(InstanceId::lookup_validity)
    });
    if let Some(mut root) =
        node.get_tree_or_null().filter(|_| !has_driver).and_then(|tree| tree.get_root())
    {
        let driver = WobbleDriver::new_alloc();
        NOTES.with_borrow_mut(|notes| notes.driver = Some(driver.instance_id()));
        root.call_deferred("add_child", vslice![driver, false, InternalMode::BACK]);
    }
}

pub fn note_jump(node: InstanceId) {
    NOTES.with_borrow_mut(|notes| notes.jumped.push(node));
}

/// A thousand copies of one bad prop get one warning.
pub fn warn(node: &Gd<Node3D>, problem: &str) {
    if NOTES.with_borrow_mut(|notes| notes.warned.insert(problem.into())) {
        let name = if node.is_inside_tree() {
            node.get_path().to_string()
        } else {
            node.get_class().to_string()
        };
        godot_warn!("Wobble: {name}: {problem}");
    }
}

/// Frees everything, and waits for the threads.
pub fn stop() {
    drop(DIRECTOR.take());
    let driver = NOTES.take().driver.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
    // One that was made as the game ended was never added.
    driver.filter(|own| own.get_parent().is_none()).into_iter().for_each(Gd::free);
}

impl Director {
    fn read_notes(&mut self) {
        let mut seen = HashSet::new();
        for (id, keys) in NOTES
            .with_borrow_mut(|notes| std::mem::take(&mut notes.changed))
            .into_iter()
            .filter(|own| seen.insert(own.0))
        {
            let node =
                Gd::<Node3D>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree());
            let home =
                node.as_ref().and_then(|node| Some((node.get_world_3d()?, ignores_pause(node))));
            let is_home = |stage: &Stage| {
                home.as_ref().is_some_and(|(space, ignores)| {
                    (&stage.space, stage.ignores_pause) == (space, *ignores)
                })
            };
            self.stages
                .iter_mut()
                .filter(|stage| !is_home(stage))
                .for_each(|stage| stage.leave(id));
            let (Some(node), Some((space, ignores_pause))) = (node, home.clone()) else { continue };
            if !self.stages.iter().any(is_home) {
                self.stages.push(Stage::new(space, ignores_pause));
            }
            self.stages
                .iter_mut()
                .filter(|stage| is_home(stage))
                .for_each(|stage| stage.join(&node, &keys));
        }
        self.stages.iter_mut().for_each(Stage::take_settings);
    }
}

/// As for a potion in a pause menu.
fn ignores_pause(node: &Gd<Node3D>) -> bool {
    let lineage =
        std::iter::successors(Some(node.clone().upcast::<Node>()), |own| own.get_parent());
    let mode = lineage.map(|own| own.get_process_mode()).find(|&mode| mode != ProcessMode::INHERIT);
    !is_editor() && matches!(mode, Some(ProcessMode::ALWAYS | ProcessMode::WHEN_PAUSED))
}

/// With the stage that a node is on, if it is in the tree.
pub fn with_stage<T>(node: InstanceId, act: impl FnOnce(&mut Stage) -> T) -> Option<T> {
    DIRECTOR.with(|director| {
        let mut director = director.try_borrow_mut().ok()?;
        director.read_notes();
        director.stages.iter_mut().find(|stage| stage.has(node)).map(act)
    })
}

pub fn with_prop<T>(node: InstanceId, act: impl FnOnce(&mut World, &mut Prop) -> T) -> Option<T> {
    with_stage(node, |stage| stage.prop_of(node).map(|(world, prop)| act(world, prop)))?
}

/// Does something to one of a node's instances, or warns of why it cannot.
pub fn ask<T>(
    node: InstanceId,
    instance: i64,
    act: impl FnOnce(&mut World, PropId) -> Result<T, Error>,
) -> Option<T> {
    let outcome = with_stage(node, |stage| {
        let outcome = match stage.prop_of(node).filter(|(_, prop)| prop.is_prepared()) {
            Some((world, prop)) => {
                prop.id(instance).and_then(|id| act(world, id).map_err(|error| error.to_string()))
            }
            None => Err("it is not running yet; await its `prepared` first".into()),
        };
        stage.take_updates();
        outcome
    });
    let outcome = outcome
        .unwrap_or(Err("it is not in the scene tree; add it, and await its `prepared`".into()));
    outcome
        .inspect_err(|problem| {
            Gd::try_from_instance_id(node).iter().for_each(|node| warn(node, problem))
        })
        .ok()
}

/// A hidden child of the root, which runs after every other node.
#[derive(GodotClass)]
#[class(init, tool, internal, base = Node)]
struct WobbleDriver {
    /// Every one in the tree, as a shader that does its own lighting is given none.
    lights: Vec<InstanceId>,
    was_paused: bool,
    base: Base<Node>,
}

thread_local! {
    static NEW_LIGHTS: RefCell<Vec<InstanceId>> = RefCell::default();
}

fn notice_light(node: &Gd<Node>) {
    if node.clone().try_cast::<Light3D>().is_ok() {
        NEW_LIGHTS.with_borrow_mut(|lights| lights.push(node.instance_id()));
    }
}

#[godot_api]
impl INode for WobbleDriver {
    fn ready(&mut self) {
        let mut base = self.base_mut();
        base.set_process_mode(ProcessMode::ALWAYS);
        base.set_process_priority(i32::MAX);
        base.set_physics_process_priority(i32::MAX);
        let there = base
            .get_parent()
            .map(|root| root.find_children_ex("*").type_("Light3D").owned(false).done());
        there.unwrap_or_default().iter_shared().for_each(|light| notice_light(&light));
        let notice = Callable::from_linked_fn("notice_light", &base.clone(), |given| {
            given[0].try_to().iter().for_each(notice_light)
        });
        base.get_tree().connect("node_added", &notice);
    }

    fn physics_process(&mut self, seconds: f64) {
        let is_paused = self.base().get_tree().is_paused();
        DIRECTOR.with_borrow_mut(|director| {
            director
                .stages
                .iter_mut()
                .filter(|stage| stage.runs(is_paused))
                .for_each(|stage| stage.tick(seconds));
        });
    }

    fn process(&mut self, seconds: f64) {
        for light in NEW_LIGHTS.take() {
            self.lights.extend((!self.lights.contains(&light)).then_some(light));
        }
        self.lights.retain(|light| light.lookup_validity());
        let tree = self.base().get_tree();
        let is_paused = tree.is_paused();
        let has_switched = std::mem::replace(&mut self.was_paused, is_paused) != is_paused;
        let news = DIRECTOR.with_borrow_mut(|director| {
            // Godot does not say when a node's mode changes to or from one that ignores a pause.
            for stage in director.stages.iter().filter(|_| has_switched) {
                let strays =
                    stage.nodes().filter(|own| ignores_pause(own.0) != stage.ignores_pause);
                strays.for_each(|(node, keys)| note(node, keys));
            }
            director.read_notes();
            let Director { stages, shapes } = director;
            let jumped = NOTES.with_borrow_mut(|notes| std::mem::take(&mut notes.jumped));
            shapes.advance();
            let news = Vec::from_iter(stages.iter_mut().flat_map(|stage| {
                jumped.iter().for_each(|&node| stage.teleport(node));
                stage.follow_scene(&tree);
                stage.step(if stage.runs(is_paused) { seconds } else { 0.0 }, shapes, &self.lights)
            }));
            stages.retain(|stage| !stage.is_over());
            shapes.advance();
            news
        });
        // A handler may add a node, which Godot tells this one of.
        let _released = self.base_mut();
        news.into_iter().for_each(tell);
    }

    fn unhandled_input(&mut self, event: Gd<InputEvent>) {
        let Some(viewport) = self.base().get_viewport().filter(|_| !is_editor()) else { return };
        DIRECTOR.with_borrow_mut(|director| {
            director.stages.iter_mut().for_each(|stage| stage.point(&viewport, &event))
        });
    }

    fn exit_tree(&mut self) {
        drop(DIRECTOR.take());
    }
}

fn tell(news: News) {
    let (News::Signal { node, .. } | News::Problems { node, .. }) = news;
    // An earlier handler may have freed it.
    let Ok(mut node) = Gd::<Node3D>::try_from_instance_id(node) else { return };
    match news {
        News::Signal { name, instance, arguments, .. } => {
            SIGNAL_INSTANCE.set(instance as i64);
            node.update_gizmos();
            node.emit_signal(name, &arguments);
        }
        News::Problems { .. } if is_editor() => node.update_configuration_warnings(),
        News::Problems { problems, .. } => problems.iter().for_each(|problem| warn(&node, problem)),
    }
}
