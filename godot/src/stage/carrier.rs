//! Moves a `WobbleCarrier`, so that its children float on a liquid or ride a deformed surface.

use std::collections::HashMap;

use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use wobble_runtime::glam::{Affine3A, Vec3};
use wobble_runtime::liquid::{Buoy, Drift};
use wobble_runtime::portable::{Foothold, float_radius};
use wobble_runtime::{ObstacleShape, World, axis_lengths};

use super::placing::drawn_pose;
use super::rays::attribute;
use super::{Member, News, Prop};
use crate::convert::{bounds, pose, transform};
use crate::model::{mesh_nodes, surfaces_of};
use crate::settings::Keys;

pub struct Carrier {
    member: Member,
    drift: Drift,
    /// The meshes of its load, and those as one solid, if it has a density.
    load: Option<(Vec<(InstanceId, Aabb)>, ObstacleShape)>,
    /// With its place among the deformed surfaces.
    foothold: Option<(usize, Foothold)>,
    /// What that was found for: where the rider stands, and how many vertices there are.
    stance: (Vec3, usize),
}

impl Carrier {
    pub fn new(mut member: Member) -> Self {
        // It is moved in every frame, from poses that are smooth already.
        member.node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        Self { member, drift: Drift::default(), load: None, foothold: None, stance: (Vec3::NAN, 0) }
    }

    pub fn depth(&self) -> usize {
        self.member.node.get_path().get_name_count()
    }

    /// Only the carrier is moved, so its children's transforms stay the game's.
    pub fn follow(
        &mut self,
        world: &mut World,
        props: &HashMap<InstanceId, Prop>,
        news: &mut Vec<News>,
    ) {
        let first = self
            .member
            .node
            .get_children()
            .iter_shared()
            .find_map(|own| own.try_cast::<Node3D>().ok());
        let prop = self.member.subject_id().and_then(|subject| props.get(&subject));
        let problem = match (&first, prop) {
            (_, None) => Some(
                "its parent has no effect to carry anything by; add one, such as a WobbleLiquid",
            ),
            (None, _) => Some(
                "it carries its children, and has none; put the floating or riding model under it",
            ),
            (_, Some(prop)) => (!prop.placing.instances.is_empty())
                .then_some("a multimesh cannot carry anything; use a MeshInstance3D"),
        };
        self.member.report(Vec::from_iter(problem.map(String::from)), news);
        let Some((first, prop)) = first.zip(prop).filter(|_| problem.is_none()) else { return };
        let stance = pose(first.get_transform());
        let carried = if prop.effects.liquid.is_some() {
            self.float(world, prop, &first, stance)
        } else {
            self.ride(world, prop, stance)
        };
        match carried.map(|own| own * stance.inverse()).filter(Affine3A::is_finite) {
            Some(own) => self.member.node.set_global_transform(transform(own)),
            None => self.member.node.set_identity(),
        }
    }

    fn float(
        &mut self,
        world: &mut World,
        prop: &Prop,
        first: &Gd<Node3D>,
        stance: Affine3A,
    ) -> Option<Affine3A> {
        let density = Keys::number("Carrier", Some(&self.member.keys.borrow()), "density");
        let mut nodes = Vec::new();
        mesh_nodes(&first.clone().upcast(), &|_| false, &mut nodes);
        let surfaces = surfaces_of(first, &nodes, &mut HashMap::new());
        let reaches = surfaces.iter().map(|own| {
            float_radius(bounds(own.aabb), axis_lengths(&drawn_pose(&own.node.clone().upcast())))
        });
        let buoy = density.map(|density| {
            let meshes =
                Vec::from_iter(surfaces.iter().map(|own| (own.mesh.instance_id(), own.aabb)));
            self.load.take_if(|own| own.0 != meshes);
            let parts = || Vec::from_iter(surfaces.iter().map(|own| own.part(first)));
            let (_, solid) =
                self.load.get_or_insert_with(|| (meshes, ObstacleShape::joined(&parts())));
            Buoy::new(solid.clone(), density as f32)
        });
        world.float(
            *prop.ids.first()?,
            &mut self.drift,
            &stance,
            reaches.fold(0.0, f32::max),
            buoy.as_ref(),
        )
    }

    fn ride(&mut self, world: &mut World, prop: &Prop, stance: Affine3A) -> Option<Affine3A> {
        let (id, pose) = (*prop.ids.first()?, prop.placing.first);
        let key = (
            Vec3::from(stance.translation),
            prop.deformed().map(|own| own.1.positions.len()).sum(),
        );
        if std::mem::replace(&mut self.stance, key) != key {
            let each = prop.deformed().enumerate().filter_map(|(surface, (own, mesh))| {
                let models = (0..).map(prop.skinning(own, mesh, 0));
                Some((
                    surface,
                    Foothold::nearest(&pose, key.0, mesh.positions.iter().copied().zip(models))?,
                ))
            });
            self.foothold = each.min_by(|a, b| a.1.gap.total_cmp(&b.1.gap));
        }
        let (surface, foothold @ Foothold { vertex, .. }) = self.foothold?;
        let (surface, mesh) = prop.deformed().nth(surface)?;
        let model = prop.skinning(surface, mesh, 0)(vertex);
        world.keep_awake(id);
        let deformation = world.deformation(id, Some(&pose))?;
        Some(deformation.of_mesh(|wanted| attribute(mesh, wanted)).carry(
            vertex,
            &model,
            *mesh.normals.get(vertex)?,
            &foothold.at_rest(&model, &stance),
        ))
    }
}

impl Drop for Carrier {
    fn drop(&mut self) {
        if self.member.node.is_instance_valid() {
            self.member.node.set_identity();
        }
    }
}
