//! One prop's materials, which follow its records, the user's materials and the cameras.

mod instances;

use std::rc::Rc;

use godot::classes::Camera3D;
use godot::prelude::*;
use wobble_runtime::deform::Viewer;
use wobble_runtime::glam::{Affine3A, Vec3, Vec4};
use wobble_runtime::liquid::Glow;
use wobble_runtime::optics::Surfacing;
use wobble_runtime::portable::{Forms, is_distant, is_near_eye};
use wobble_runtime::{Liquid, Stoppers, mean_scale};

use super::lamp::Lamp;
use super::look::{Layer, Look, Shared};
use super::paint::Paint;
use super::painter::Painter;
use super::server::Buffer;
use super::shaders::Design;
use crate::convert::{bounds, pose, transform, vec3};
use crate::model::{Ready, Surface};
use instances::send_morphs;

pub struct Drawing {
    look: Rc<Look>,
    surfaces: Vec<Surface>,
    /// The user's, each with the form that it had and the revision that was last taken up.
    materials: Vec<(Shared, u64, Option<u64>)>,
    /// For each layer that has a pass.
    paints: Vec<Option<Paint>>,
    /// For a stopper that has been taken off.
    unseen: Option<Paint>,
    stoppers: Stoppers,
    frost: Option<f32>,
    is_frosted: Vec<bool>,
    is_distant: bool,
    /// For each instance, the address of its record and the kind of its top.
    records: Vec<Vec4>,
    sent: Vec<Vec4>,
    buffer: Option<Buffer>,
    /// For each of its meshes that is skinned and deformed.
    bones: Vec<Option<Buffer>>,
    inner: Option<Affine3A>,
    /// How far it may move beyond its bounds, in metres.
    margin: f32,
    detail_bias: f32,
    lamp: Option<Lamp>,
    /// For each of its meshes, whether the user's instance has that now.
    is_shown: Vec<bool>,
    /// Whether any of the user's nodes overrides a material.
    is_overridden: bool,
}

impl Drawing {
    /// Props whose `key` is the same have the same shape and materials.
    pub fn new(
        painter: &mut Painter,
        key: String,
        ready: &Rc<Ready>,
        surfaces: &[Surface],
        names: &[Vec<String>],
        liquid: Option<&Liquid>,
    ) -> Result<Self, String> {
        let materials =
            Vec::from_iter(surfaces.iter().map(|own| painter.followed(own.material.as_ref())));
        // A multimesh takes its materials from its mesh, and so cannot share that.
        let key = Some(key).filter(|_| surfaces.iter().all(|own| own.multimesh.is_none()));
        let look = match key.as_ref().and_then(|key| painter.looks.get(key)?.upgrade()) {
            Some(look) => look,
            None => Rc::new(Look::new(ready, surfaces, names, &materials, liquid)?),
        };
        painter.looks.retain(|_, own| own.strong_count() > 0);
        painter.looks.extend(key.clone().map(|key| (key, Rc::downgrade(&look))));

        let is_glass = |layer: &Layer| {
            layer
                .pass
                .as_ref()
                .map_or(!materials[layer.part].borrow().is_solid(), |own| own.0.program == "glass")
        };
        let buffer = key.is_none().then(Buffer::default);
        let bones = Vec::from_iter(look.meshes.iter().map(|own| {
            (surfaces[own.0].skin.is_some() && look.holder.is_none()).then(Buffer::default)
        }));
        let paints = look.layers.iter().map(|layer| {
            let (pass, design) = layer.pass.as_ref()?;
            // Liquid is drawn before any glass that is round it.
            let priority = -i32::from(
                ["hull", "walls"].contains(&pass.program) && look.layers.iter().any(is_glass),
            );
            let switches =
                [&pass.switches[..], if pass.program == "hull" { &["STIRRED"] } else { &[] }]
                    .concat();
            let paint = Paint::new(
                painter,
                Design { switches, ..design.clone() },
                Some(&materials[layer.part]),
                priority,
            );
            layer
                .textures
                .iter()
                .for_each(|(name, texture)| paint.set_texture(name, Some(texture)));
            paint.set_texture("wobble_records", buffer.as_ref().map(|own| &own.texture));
            paint.set_numbers(&pass.numbers);
            paint.set_texture("wobble_bones", bones[layer.mesh].as_ref().map(|own| &own.texture));
            Some(paint)
        });
        let mut own = Self {
            paints: paints.collect(),
            unseen: look.holder.map(|_| {
                Paint::new(painter, Design { program: "nothing", ..Design::default() }, None, 0)
            }),
            is_frosted: vec![false; look.layers.len()],
            is_shown: vec![true; look.meshes.len()],
            look,
            surfaces: surfaces.to_vec(),
            materials: materials
                .into_iter()
                .map(|own| (own.clone(), own.borrow().form, None))
                .collect(),
            stoppers: Stoppers::default(),
            frost: liquid.and_then(|own| own.frost),
            is_distant: false,
            records: Vec::new(),
            sent: Vec::new(),
            buffer,
            bones,
            inner: None,
            margin: 0.0,
            detail_bias: 1.0,
            lamp: None,
            is_overridden: false,
        };
        own.show();
        Ok(own)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.look.warnings.iter().cloned().chain(self.stoppers.warning.map(String::from))
    }

    /// Whether one of the user's materials now needs another shader.
    pub fn is_outdated(&self) -> bool {
        self.materials.iter().any(|(own, form, _)| own.borrow().form != *form)
    }

    /// For a vessel: the surface that it goes with, and the way from its space to that one's node.
    pub fn anchor(&self) -> Option<(&Surface, Affine3A)> {
        let (holder, joint) = self.look.holder?;
        let holder = &self.surfaces[holder];
        Some((
            holder,
            holder.skin.as_ref().map(|skin| skin.pose(joint)).unwrap_or_default()
                * holder.rest.inverse(),
        ))
    }

    pub fn set_address(&mut self, instance: usize, address: u32) {
        self.records.resize(self.records.len().max(instance + 1), Vec4::ZERO);
        self.records[instance].x = address as f32;
    }

    /// After each step.
    pub fn follow(
        &mut self,
        painter: &mut Painter,
        viewers: &[Viewer],
        cameras: &[Gd<Camera3D>],
        tops: &[(usize, f32)],
        glow: Option<Glow>,
    ) {
        self.send_records(tops);
        self.follow_materials();
        for (surface, substitute) in self.shown().filter(|own| own.1.morphs > 0) {
            surface
                .node
                .clone()
                .try_cast()
                .iter()
                .for_each(|node| send_morphs(node, substitute.morphs));
        }
        for ((first, _), buffer) in self.look.meshes.iter().zip(&mut self.bones) {
            if let (Some(skin), Some(buffer)) = (&self.surfaces[*first].skin, buffer) {
                let axes =
                    (0..skin.count()).flat_map(|joint| skin.pose(joint).matrix3.to_cols_array_2d());
                buffer.write(&Vec::from_iter(axes.map(|axis| Vec3::from(axis).extend(0.0))));
            }
        }
        self.keep_shadows_fine(cameras);
        let (mut is_from_eye, mut is_lit) = (false, false);
        if let (Some((holder, inner)), Forms::Vessel(forms)) =
            (self.anchor(), &self.look.ready.forms)
        {
            let (node, aabb) = (holder.node.clone(), holder.node.get_aabb());
            let to_world = pose(node.get_global_transform());
            let sphere = (vec3(aabb.center()), 0.5 * aabb.size.length());
            let width = forms.width * mean_scale(&inner);
            self.is_distant =
                is_distant(viewers, (width, &to_world, sphere), None, self.is_distant);
            is_from_eye = self.buffer.is_none()
                && cameras.iter().any(|camera| is_cut_by(camera, aabb, &to_world));
            is_lit = forms.walls.is_some() && node.is_visible_in_tree();
            if self.inner.replace(inner) != Some(inner) {
                self.paints
                    .iter()
                    .flatten()
                    .for_each(|paint| paint.set("wobble_inner", &transform(inner).to_variant()));
            }
            if let Some(space) = node.get_world_3d().filter(|_| is_lit && glow.is_some()) {
                self.lamp.get_or_insert_with(|| Lamp::new(space.get_scenario()));
            }
        }
        match glow.filter(|_| is_lit) {
            Some(glow) => self.lamp.iter().for_each(|lamp| lamp.follow(&glow)),
            None => self.lamp = None,
        }
        for ((layer, paint), &is_frosted) in
            self.look.layers.iter().zip(&mut self.paints).zip(&self.is_frosted)
        {
            let (Some((pass, _)), Some(paint)) = (&layer.pass, paint) else { continue };
            let more: &[_] = match pass.program {
                // Waves have no shader of their own, which would stall the game to compile as they start.
                "hull" => &[("STIRRED", true), ("FROSTED", is_frosted), ("FROM_EYE", is_from_eye)],
                "jelly" => &[("FROSTED", is_frosted)],
                "walls" | "skin" => &[
                    ("STIRRED", !tops.is_empty()),
                    ("DISTANT", self.is_distant && tops.is_empty()),
                ],
                _ => continue,
            };
            paint.switch(
                painter,
                pass.switches
                    .iter()
                    .copied()
                    .chain(more.iter().filter(|own| own.1).map(|own| own.0))
                    .collect(),
            );
        }
    }

    fn send_records(&mut self, tops: &[(usize, f32)]) {
        self.records.iter_mut().for_each(|own| own.y = 0.0);
        tops.iter().for_each(|&(instance, kind)| {
            self.records.get_mut(instance).into_iter().for_each(|own| own.y = kind)
        });
        if self.records == self.sent {
            return;
        }
        self.sent.clone_from(&self.records);
        match (&mut self.buffer, self.records.first()) {
            (Some(buffer), _) => buffer.write(&self.records),
            (None, Some(own)) => self.paints.iter().flatten().for_each(|paint| {
                paint.set("wobble_record", &Vector2::new(own.x, own.y).to_variant())
            }),
            _ => {}
        }
    }

    fn follow_materials(&mut self) {
        for ((layer, paint), is_frosted) in
            self.look.layers.iter().zip(&mut self.paints).zip(&mut self.is_frosted)
        {
            let (Some((pass, design)), Some(paint)) = (&layer.pass, paint) else { continue };
            paint.follow();
            let (material, _, revision) = &self.materials[layer.part];
            let material = material.borrow();
            if *revision == Some(material.revision)
                || (design.program().pixel.is_none() && design.program().shows.is_none())
            {
                continue;
            }
            let mut surface = pass.stain.map_or(Surfacing::default(), |_| material.surfacing());
            surface.color = pass.stain.map_or(Vec3::ONE, |stain| surface.color * stain);
            let refracts = ["hull", "jelly"].contains(&pass.program);
            if refracts {
                let numbers;
                (numbers, *is_frosted) =
                    self.look.ready.model.glaze(pass.part, pass.numbers, &surface, self.frost);
                paint.set_numbers(&numbers);
            }
            // A lens has the material's colour in it already.
            let color = if refracts { Vec3::ONE } else { surface.color };
            paint.set(
                "wobble_albedo",
                &Vector4::from_array(color.extend(material.shows_vertex_colors().into()).into())
                    .to_variant(),
            );
            paint.set_texture("wobble_map", pass.stain.and(material.map()).as_ref());
            paint.set("wobble_tiling", &material.tiling().to_variant());
        }
        self.materials
            .iter_mut()
            .for_each(|(own, _, revision)| *revision = Some(own.borrow().revision));
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.restore();
    }
}

/// Whether a camera's near plane may cut the faces of a box that are toward it.
fn is_cut_by(camera: &Gd<Camera3D>, aabb: Aabb, to_world: &Affine3A) -> bool {
    let (eye, projection) = (vec3(camera.get_global_position()), camera.get_camera_projection());
    let reach = camera.get_near()
        * Vec3::new(1.0 / projection.cols[0].x, 1.0 / projection.cols[1].y, 1.0).length();
    !projection.is_orthogonal() && is_near_eye(bounds(aabb), to_world, eye, reach)
}
