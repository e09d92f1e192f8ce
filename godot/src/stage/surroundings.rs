//! Gravity, wind, ingredients, obstacles, and Godot's own collision shapes.

use std::collections::HashMap;

use godot::classes::{CollisionObject3D, PhysicsRayQueryParameters3D, ProjectSettings, World3D};
use godot::prelude::*;
use wobble_runtime::glam::Affine3A;
use wobble_runtime::{
    Bounds, Ingredients, ObstacleId, ObstacleShape, RayCast, RayHit, WindSourceId, World,
};

use super::placing::drawn_pose;
use super::{Member, News, Prop};
use crate::convert::{bounds, pose, vec3, vector3};
use crate::model::{Surface, mesh_nodes, relative_pose, surfaces_of};
use crate::settings::Keys;

#[derive(Default)]
pub struct Surroundings {
    /// The nodes that say what every prop shares.
    shared: HashMap<InstanceId, Member>,
    is_known: bool,
    blowers: HashMap<InstanceId, (Member, WindSourceId)>,
    obstacles: HashMap<InstanceId, Obstacle>,
    collision_mask: u32,
}

struct Obstacle {
    subject: Gd<Node3D>,
    id: ObstacleId,
    /// Each surface is converted once.
    shapes: HashMap<String, ObstacleShape>,
}

impl Surroundings {
    pub fn join(&mut self, world: &mut World, member: Member) {
        match (member.kind, member.subject.clone()) {
            ("WindSource", _) => {
                _ = self
                    .blowers
                    .entry(member.id())
                    .or_insert_with(|| (member, world.add_wind_source()))
            }
            ("Obstacle", Some(subject)) => {
                let tag = subject.instance_id().to_i64() as u64;
                self.obstacles.entry(member.id()).or_insert_with(|| Obstacle {
                    subject,
                    id: world.add_obstacle(tag),
                    shapes: HashMap::new(),
                });
            }
            _ => (self.is_known, _) = (false, self.shared.insert(member.id(), member)),
        }
    }

    pub fn leave(&mut self, world: &mut World, node: InstanceId) {
        self.is_known &= self.shared.remove(&node).is_none();
        self.blowers.remove(&node).into_iter().for_each(|own| world.remove_wind_source(own.1));
        self.obstacles.remove(&node).into_iter().for_each(|own| world.remove_obstacle(own.id));
    }

    pub fn take_settings(&mut self, world: &mut World, news: &mut Vec<News>) {
        if std::mem::replace(&mut self.is_known, true) {
            return;
        }
        let mut members = Vec::from_iter(self.shared.values());
        members.sort_by_key(|own| own.rank);
        let (mut ingredients, mut first) = (Ingredients::default(), HashMap::new());
        for member in members {
            let is_second = member.kind != "Ingredient"
                && first.entry(member.kind).or_insert(member).id() != member.id();
            member.report(
                Vec::from_iter(is_second.then(|| {
                    format!("the scene has a Wobble{} already; remove one of them", member.kind)
                })),
                news,
            );
            if member.kind == "Ingredient" {
                ingredients.0.insert(
                    member.node.get_name().to_string(),
                    member.keys.borrow().read().unwrap_or_default(),
                );
            }
        }
        world.set_ingredients(&ingredients);
        world.set_wind(
            &first.get("Wind").and_then(|own| own.keys.borrow().read().ok()).unwrap_or_default(),
        );
        let keys = first.get("World").map(|own| own.keys.borrow());
        let number = |key| Keys::number("World", keys.as_deref(), key);
        world.set_floor(number("floor").map(|height| height as f32));
        world.set_drying(number("drying").map_or(f32::NAN, |rate| rate as f32 / 1000.0));
        self.collision_mask = number("collision_mask").unwrap_or_default() as u32;
        let setting = |name: &str| {
            ProjectSettings::singleton().get_setting(&format!("physics/3d/default_gravity{name}"))
        };
        if let (Ok(way), Ok(pull)) =
            (setting("_vector").try_to::<Vector3>(), setting("").try_to_relaxed::<f32>())
        {
            // Godot's own default is the Earth's too, though it is rounded.
            world.set_gravity(
                vec3(way) * if pull == 9.8 { wobble_runtime::EARTH_GRAVITY.length() } else { pull },
            );
        }
    }

    pub fn place(&mut self, world: &mut World, props: &HashMap<InstanceId, Prop>) {
        for (member, id) in self.blowers.values_mut() {
            if member.node.is_visible_in_tree() {
                world.place_wind_source(
                    *id,
                    &drawn_pose(&member.node),
                    &member.keys.borrow().read().unwrap_or_default(),
                );
            } else {
                // So a blast starts again when it is shown.
                let fresh = world.add_wind_source();
                world.remove_wind_source(std::mem::replace(id, fresh));
            }
        }
        // A vessel stops streams by itself, and would be stopped shut by its own mesh.
        let stops_itself = |node| {
            props.get(&node).is_some_and(|own: &Prop| {
                own.effects.liquid.is_some() || own.effects.flag.is_some()
            })
        };
        for Obstacle { subject, id, shapes } in self.obstacles.values_mut() {
            let (mut nodes, own_pose) = (Vec::new(), drawn_pose(subject));
            mesh_nodes(&subject.clone().upcast(), &stops_itself, &mut nodes);
            let (mut placed, mut corners, mut old) =
                (Vec::new(), Vec::new(), std::mem::take(shapes));
            for surface in surfaces_of(subject, &nodes, &mut HashMap::new()) {
                let node = surface.node.clone().upcast();
                let (node_pose, within) = (drawn_pose(&node), relative_pose(subject, &node));
                let rest = surface.skin.as_ref().map(|own| own.rest()).unwrap_or_default();
                let multimesh = surface.multimesh.iter().flat_map(|own| {
                    (0..own.get_instance_count())
                        .map(|index| pose(own.get_instance_transform(index)))
                });
                let key = Surface { rest: Affine3A::IDENTITY, ..surface.clone() }.signature();
                let shape = shapes.entry(key.clone()).or_insert_with(|| {
                    old.remove(&key).unwrap_or_else(|| ObstacleShape::new(&surface.arrays().part()))
                });
                for inner in multimesh.chain(surface.multimesh.is_none().then_some(rest)) {
                    corners.extend(bounds(surface.aabb).corners(within * inner));
                    placed.extend(
                        (!stops_itself(subject.instance_id()))
                            .then(|| (shape.clone(), node_pose * inner)),
                    );
                }
            }
            world.place_obstacle(*id, &own_pose, Bounds::of(corners));
            world.place_obstacle_surfaces(*id, placed);
        }
    }

    /// What finds Godot's collision shapes, but for those of the vessels themselves.
    pub fn ray_caster(
        &self,
        space: &Gd<World3D>,
        props: &HashMap<InstanceId, Prop>,
    ) -> Option<impl FnMut(RayCast) -> Option<RayHit> + use<>> {
        let is_threaded = ProjectSettings::singleton()
            .get_setting("physics/3d/run_on_separate_thread")
            .booleanize();
        let mut state = (self.collision_mask != 0 && !is_threaded)
            .then(|| space.get_direct_space_state())
            .flatten()?;
        let vessels = Vec::from_iter(
            props
                .values()
                .filter(|own| own.effects.liquid.is_some())
                .map(|own| own.subject.clone()),
        );
        let (mask, mut query) = (self.collision_mask, None);
        Some(move |ray: RayCast| {
            let query = query.get_or_insert_with(|| {
                let mut query = PhysicsRayQueryParameters3D::new_gd();
                query.set_collision_mask(mask);
                query.set_exclude(&vessels.iter().flat_map(bodies_of).collect());
                query
            });
            query.set_from(vector3(ray.origin));
            query.set_to(vector3(ray.origin + ray.direction * ray.reach));
            let found = state.intersect_ray(&*query);
            let [position, normal] = [found.get("position")?, found.get("normal")?]
                .map(|own| vec3(own.try_to().unwrap_or_default()));
            let mut hit = RayHit::new(position.distance(ray.origin), normal);
            hit.tag = found
                .get("collider_id")
                .and_then(|own| own.try_to::<i64>().ok())
                .map(|id| id as u64);
            Some(hit)
        })
    }
}

/// A vessel's own: any in its model, and the body that it is a part of, unless that is the scenery or a character.
fn bodies_of(vessel: &Gd<Node3D>) -> Vec<Rid> {
    let lineage =
        std::iter::successors(Some(vessel.clone().upcast::<Node>()), |own| own.get_parent())
            .enumerate();
    let outer =
        lineage.filter(|(steps, own)| *steps <= 1 || own.is_class("RigidBody3D")).map(|own| own.1);
    let inner = vessel.find_children_ex("*").type_("CollisionObject3D").owned(false).done();
    outer
        .chain(inner.iter_shared())
        .filter_map(|own| own.try_cast::<CollisionObject3D>().ok())
        .map(|own| own.get_rid())
        .collect()
}
