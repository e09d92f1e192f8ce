//! Tells the runtime where a prop is, and its drawing what the runtime has made of it.

use godot::classes::Camera3D;
use godot::prelude::*;
use wobble_runtime::deform::Bone;
use wobble_runtime::glam::{Affine3A, Mat4, Vec4};
use wobble_runtime::portable::Seat;
use wobble_runtime::{Placement, World};

use super::Prop;
use crate::convert::{bounds, pose};
use crate::draw::{Painter, Showing};
use crate::model::{Surface, relative_pose};

#[derive(Default)]
pub struct Placing {
    /// The first instance's pose in the world.
    pub first: Affine3A,
    /// Of the multimesh, or else the same.
    base: Option<Affine3A>,
    /// Those of the multimesh's instances, within it.
    pub instances: Vec<Affine3A>,
    buffer: Vec<f32>,
    /// The stoppers that the runtime was last told are off.
    unseated: Option<u64>,
    /// Where the last step of physics left it, and whether physics has moved it since the last frame.
    ticked: Option<(Transform3D, bool)>,
}

impl Placing {
    /// So that it is placed again, though it has not moved.
    pub fn forget(&mut self) {
        (self.base, self.unseated) = (None, None);
    }

    pub fn pose(&self, instance: usize) -> Affine3A {
        self.instances.get(instance).map_or(self.first, |own| self.base.unwrap_or_default() * *own)
    }
}

/// As it is drawn in this frame.
pub fn drawn_pose(node: &Gd<Node3D>) -> Affine3A {
    let is_interpolated = node.is_physics_interpolated_and_enabled();
    pose(if is_interpolated {
        node.clone().get_global_transform_interpolated()
    } else {
        node.get_global_transform()
    })
}

impl Prop {
    pub fn tick(&mut self) {
        if let Some((then, has_moved)) = self
            .placing
            .ticked
            .as_mut()
            .filter(|_| self.subject.is_instance_valid() && self.subject.is_inside_tree())
        {
            *has_moved |= std::mem::replace(then, self.subject.get_global_transform()) != *then;
        }
    }

    pub fn place(&mut self, world: &mut World) {
        let anchor = self.attached.as_ref().and_then(|own| own.drawing.anchor());
        let crowd = self.surfaces.first().filter(|own| own.multimesh.is_some());
        let base = match (anchor, crowd) {
            (_, Some(crowd)) => drawn_pose(&crowd.node.clone().upcast()),
            (Some((holder, offset)), _) => drawn_pose(&holder.node.clone().upcast()) * offset,
            _ => drawn_pose(&self.subject),
        };
        let placing = &mut self.placing;
        // What physics moves goes by whole steps, unless Godot smooths it.
        let is_stepped = placing.ticked.is_some_and(|own| own.1)
            && !self.subject.is_physics_interpolated_and_enabled();
        placing.ticked = Some((self.subject.get_global_transform(), false));
        let mut has_moved = placing.base.replace(base) != Some(base);
        match crowd.and_then(|own| own.instances()) {
            Some((buffer, stride, count))
                if buffer.as_slice() != placing.buffer || count != placing.instances.len() =>
            {
                let each = buffer.as_slice().chunks_exact(stride).take(count).map(|own| {
                    let [x, y, z] = [0, 4, 8].map(|start| Vec4::from_slice(&own[start..]));
                    Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
                });
                (placing.instances, placing.buffer, has_moved) =
                    (each.collect(), buffer.to_vec(), true);
                placing.instances.resize(count, Affine3A::IDENTITY);
            }
            Some(_) => {}
            None => placing.instances.clear(),
        }
        placing.first = base * placing.instances.first().copied().unwrap_or_default();
        let count = if crowd.is_some() { placing.instances.len() } else { 1 };
        has_moved |= count != self.ids.len();
        self.resize(world, count);
        for (instance, &id) in self.ids.iter().enumerate().filter(|_| has_moved) {
            let mut placement = Placement::from(self.placing.pose(instance));
            (placement.is_carried, placement.on_fixed_clock) = (self.is_carried, Some(is_stepped));
            world.place(id, placement);
        }
        self.follow_stoppers(world);
    }

    /// Opens a vessel whose cork the game has taken away, and hides one that the settings have.
    fn follow_stoppers(&mut self, world: &mut World) {
        let attached = self.attached.as_mut().filter(|own| !own.has_other_parts);
        let (Some(attached), Some(&id)) = (attached, self.ids.first()) else { return };
        let (Some(stoppers), Some((wall, _))) = (world.stoppers(id), attached.drawing.anchor())
        else {
            return;
        };
        let stoppers = self
            .surfaces
            .iter()
            .enumerate()
            .take(64)
            .filter(|(part, own)| stoppers.parts >> part & 1 == 1 && own.node != wall.node);
        // Joints move a skinned one, whatever its node does.
        let seat = |own: &Surface, is_rigid: bool| Seat {
            rest: own.rest,
            now: if is_rigid {
                relative_pose(&self.subject, &own.node.clone().upcast())
            } else {
                own.rest
            },
            hidden: (!own.node.is_visible_in_tree()).into(),
        };
        let taken = stoppers.filter(|(_, own)| {
            let is_rigid = own.skin.is_none();
            seat(own, is_rigid).has_left(bounds(own.aabb), &seat(wall, is_rigid))
        });
        let taken = taken.fold(0, |bits, (part, _)| bits | 1 << part);
        // Each call starts its streams again.
        if self.placing.unseated.replace(taken) != Some(taken) {
            world.unseat_stoppers(id, taken);
        }
        if attached.drawing.show_stoppers(world.stoppers(id).unwrap_or_default()) {
            self.note_news();
        }
    }

    pub fn pose_of_bone(&self, bone: Bone) -> Option<Affine3A> {
        let surface = self.surfaces.get(bone.part)?;
        if surface.multimesh.is_some() {
            return Some(surface.rest);
        }
        let joint = surface.skin.as_ref().map(|skin| skin.pose(bone.joint.unwrap_or(0)));
        Some(
            relative_pose(&self.subject, &surface.node.clone().upcast())
                * joint.unwrap_or_default(),
        )
    }

    /// Makes room in its bounds for how far one instance now reaches.
    pub fn cover(&mut self, world: &World, instance: usize) {
        if let Some((attached, cover)) =
            self.attached.as_mut().zip(self.ids.get(instance).and_then(|&id| world.cover(id)))
        {
            attached.drawing.cover(&cover, &self.placing.pose(instance));
        }
    }

    /// `tops` are the instances whose tops are more than a plane in this frame, with their kinds.
    pub fn draw(
        &mut self,
        world: &World,
        painter: &mut Painter,
        cameras: &[Gd<Camera3D>],
        tops: &[(usize, f32)],
    ) {
        if let Some(attached) = &mut self.attached {
            let glow = self
                .ids
                .first()
                .filter(|_| self.effects.liquid.is_some() && self.ids.len() == 1)
                .and_then(|&id| world.liquid(id)?.glow());
            attached.drawing.follow(painter, world.viewers(), cameras, tops, glow);
        }
    }

    /// How the liquid that leaves it is shown.
    pub fn showing(&self) -> Showing {
        let holder =
            self.attached.as_ref().and_then(|own| own.drawing.anchor()).map(|own| &own.0.node);
        Showing {
            is_visible: self.subject.is_visible_in_tree(),
            layers: holder.map_or(1, |node| node.get_layer_mask()),
        }
    }
}
