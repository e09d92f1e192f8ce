//! Gives the user's instances Wobble's meshes, and gives them their own back.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, MeshInstance3D};
use godot::prelude::*;
use wobble_runtime::deform::Cover;
use wobble_runtime::glam::Affine3A;
use wobble_runtime::{Stoppers, axis_lengths};

use super::Drawing;
use crate::draw::geometry::Substitute;
use crate::draw::server::server;
use crate::model::Surface;

impl Drawing {
    /// Each mesh that is shown, with the first of the surfaces that it stands for.
    pub(super) fn shown(&self) -> impl Iterator<Item = (&Surface, &Substitute)> {
        let each = self.look.meshes.iter().zip(&self.is_shown).filter(|own| *own.1);
        each.map(|((first, substitute), _)| (&self.surfaces[*first], substitute))
    }

    pub(super) fn show(&mut self) {
        let mut server = server();
        for (Surface { node, multimesh, .. }, substitute) in self.shown() {
            match multimesh {
                Some(multimesh) => {
                    server.multimesh_set_mesh(multimesh.get_rid(), substitute.mesh.get_rid())
                }
                None => server.instance_set_base(node.get_instance(), substitute.mesh.get_rid()),
            }
            server.instance_geometry_set_material_override(node.get_instance(), Rid::Invalid);
        }
        self.dress();
    }

    /// Godot takes an instance back when a script assigns it a material, even the one that it had; and so does another
    /// node that shared its multimesh, as that leaves. Those with no override wait until the prop `looks` them over.
    pub fn show_again(&mut self, looks: bool) {
        if !looks && !self.is_overridden {
            return;
        }
        let (mut server, mut is_overridden) = (server(), false);
        for (Surface { node, multimesh, mesh, .. }, substitute) in self.shown() {
            if let Some(own) = multimesh.as_ref().map(|own| own.get_rid())
                && server.multimesh_get_mesh(own) == mesh.get_rid()
            {
                server.multimesh_set_mesh(own, substitute.mesh.get_rid());
            }
            if node.get_material_override().is_some() {
                is_overridden = true;
                server.instance_geometry_set_material_override(node.get_instance(), Rid::Invalid);
            }
            is_overridden |= node.clone().try_cast::<MeshInstance3D>().is_ok_and(|own| {
                (0..own.get_surface_override_material_count())
                    .any(|index| own.get_surface_override_material(index).is_some())
            });
        }
        self.is_overridden = is_overridden;
        if self.buffer.is_none() {
            self.dress();
        }
    }

    fn dress(&self) {
        for (layer, paint) in
            self.look.layers.iter().zip(&self.paints).filter(|own| self.is_shown[own.0.mesh])
        {
            let (first, substitute) = &self.look.meshes[layer.mesh];
            let is_hidden = self.stoppers.hidden.unbounded_shr(layer.part as u32) & 1 == 1;
            let own = self
                .unseen
                .as_ref()
                .filter(|_| is_hidden)
                .or(paint.as_ref())
                .map(|own| own.material.0);
            let material = own
                .or_else(|| Some(self.surfaces[layer.part].material.as_ref()?.get_rid()))
                .unwrap_or(Rid::Invalid);
            match &self.surfaces[*first] {
                Surface { multimesh: Some(_), .. } => server().mesh_surface_set_material(
                    substitute.mesh.get_rid(),
                    layer.surface,
                    material,
                ),
                Surface { node, .. } => server().instance_set_surface_override_material(
                    node.get_instance(),
                    layer.surface,
                    material,
                ),
            }
        }
    }

    /// Gives back the meshes that are no longer among a prop's surfaces, as a cork that has been freed is not.
    /// Returns whether it is a vessel that can go on with the rest.
    pub fn keep_to(&mut self, now: &[Surface]) -> bool {
        let id = |own: &Surface| own.node.instance_id_unchecked();
        let gone = self
            .surfaces
            .iter()
            .filter(|old| !now.iter().any(|new| id(new) == id(old) && new == *old));
        let gone = Vec::from_iter(gone.map(id));
        self.restore_those(|own| gone.contains(&id(own)));
        self.look.holder.is_some_and(|(holder, _)| !gone.contains(&id(&self.surfaces[holder])))
    }

    pub fn restore(&mut self) {
        self.restore_those(|_| true);
    }

    /// Gives each instance what its node says that it has now.
    fn restore_those(&mut self, is_chosen: impl Fn(&Surface) -> bool) {
        let (mut server, rid) =
            (server(), |own: Option<Gd<Resource>>| own.map_or(Rid::Invalid, |own| own.get_rid()));
        for ((first, _), is_shown) in self.look.meshes.iter().zip(&mut self.is_shown) {
            let surface @ Surface { node, multimesh, .. } = &self.surfaces[*first];
            if !is_chosen(surface) || !std::mem::take(is_shown) {
                continue;
            }
            multimesh.iter().for_each(|own| {
                server.multimesh_set_mesh(own.get_rid(), rid(own.get_mesh().map(Gd::upcast)))
            });
            if !node.is_instance_valid() {
                continue;
            }
            let instance = node.get_instance();
            if let Ok(single) = node.clone().try_cast::<MeshInstance3D>() {
                server.instance_set_base(instance, rid(single.get_mesh().map(Gd::upcast)));
                for index in 0..single.get_surface_override_material_count() {
                    server.instance_set_surface_override_material(
                        instance,
                        index,
                        rid(single.get_surface_override_material(index).map(Gd::upcast)),
                    );
                }
                send_morphs(&single, single.get_blend_shape_count());
            }
            server.instance_geometry_set_material_override(
                instance,
                rid(node.get_material_override().map(Gd::upcast)),
            );
            server.instance_set_extra_visibility_margin(instance, node.get_extra_cull_margin());
            server.instance_geometry_set_lod_bias(instance, node.get_lod_bias());
        }
    }

    /// Returns whether they have changed.
    pub fn show_stoppers(&mut self, stoppers: Stoppers) -> bool {
        let has_changed =
            (stoppers.hidden, stoppers.warning) != (self.stoppers.hidden, self.stoppers.warning);
        self.stoppers = stoppers;
        has_changed.then(|| self.dress()).is_some()
    }

    /// Makes room for how far an instance at `pose` reaches.
    pub fn cover(&mut self, cover: &Cover, pose: &Affine3A) {
        let reaches = self.look.layers.iter().filter_map(|layer| {
            let (at_rest, model) = (layer.bounds?, *pose * self.surfaces[layer.part].rest);
            let grown = cover.grow(at_rest, &model)?;
            Some(
                ((at_rest.min - grown.min).max(grown.max - at_rest.max) * axis_lengths(&model))
                    .max_element(),
            )
        });
        let margin = reaches.fold(if self.buffer.is_some() { self.margin } else { 0.0 }, f32::max);
        if std::mem::replace(&mut self.margin, margin) == margin {
            return;
        }
        for node in self.shown().map(|own| &own.0.node) {
            // Godot takes it in the node's own space.
            let scale = axis_lengths(&crate::convert::pose(node.get_global_transform()))
                .min_element()
                .max(1e-6);
            server().instance_set_extra_visibility_margin(
                node.get_instance(),
                node.get_extra_cull_margin() + margin / scale,
            );
        }
    }

    /// Godot coarsens a shadow by its distance even from a camera with no perspective, and the surface then shades itself.
    pub(super) fn keep_shadows_fine(&mut self, cameras: &[Gd<Camera3D>]) {
        let flat = cameras.iter().filter(|own| own.get_projection() == ProjectionType::ORTHOGONAL);
        let distances = flat.filter_map(|own| {
            let place = self.shown().next()?.0.node.get_global_position();
            Some(own.get_global_position().distance_to(place))
        });
        let bias = distances.fold(1.0, f32::max).ceil();
        if std::mem::replace(&mut self.detail_bias, bias) != bias {
            for node in self.shown().map(|own| &own.0.node) {
                server().instance_geometry_set_lod_bias(
                    node.get_instance(),
                    node.get_lod_bias() * bias,
                );
            }
        }
    }
}

pub fn send_morphs(node: &Gd<MeshInstance3D>, count: i32) {
    (0..count).for_each(|index| {
        server().instance_set_blend_shape_weight(
            node.get_instance(),
            index,
            node.get_blend_shape_value(index),
        )
    });
}
