//! One of Wobble's materials.

use godot::classes::Texture;
use godot::prelude::*;
use wobble_runtime::portable::Numbers;

use super::look::Shared;
use super::painter::Painter;
use super::server::{Owned, server};
use super::shaders::Design;
use crate::convert::projection;

pub struct Paint {
    pub material: Owned,
    design: Design,
    /// The user's, if it runs their code; and the revision of that which it has.
    source: Option<(Shared, Option<u64>)>,
    /// Its next pass: what casts its shadow, or what stands for the user's next.
    pub next: Option<Box<Paint>>,
}

impl Paint {
    pub fn new(
        painter: &mut Painter,
        design: Design,
        source: Option<&Shared>,
        priority: i32,
    ) -> Self {
        let program = design.program();
        let source = source.filter(|_| program.pixel.is_none());
        let next = match source {
            Some(source) => {
                let next = source
                    .borrow()
                    .material
                    .get_next_pass()
                    .map(|next| painter.followed(Some(&next)));
                next.map(|next| {
                    Self::new(painter, Design { cull: None, ..design.clone() }, Some(&next), 0)
                })
            }
            None => (program.shades.is_some()
                && !design.is_caster
                && !program.vertex.iter().any(|own| own.contains("stream")))
            .then(|| Self::caster(painter, design.clone())),
        };
        let mut own = Self {
            material: Owned(server().material_create()),
            design,
            source: source.map(|own| (own.clone(), None)),
            next: None,
        };
        own.compile(painter);
        server().material_set_render_priority(
            own.material.0,
            source.map_or(priority, |own| own.borrow().material.get_render_priority()),
        );
        painter
            .textures()
            .into_iter()
            .for_each(|(name, texture)| own.set(name, &texture.to_variant()));
        own.then(next)
    }

    /// Godot casts no shadow from what is blended.
    pub fn caster(painter: &mut Painter, design: Design) -> Self {
        Self::new(painter, Design { is_caster: true, switches: Vec::new(), ..design }, None, 0)
    }

    pub fn then(mut self, next: Option<Self>) -> Self {
        next.iter()
            .for_each(|next| server().material_set_next_pass(self.material.0, next.material.0));
        self.next = next.map(Box::new);
        self
    }

    fn compile(&mut self, painter: &mut Painter) {
        server().material_set_shader(
            self.material.0,
            painter.shader(&self.design, self.source.as_ref().map(|own| &own.0)),
        );
    }

    pub fn switch(&mut self, painter: &mut Painter, switches: Vec<&'static str>) {
        if self.design.switches != switches {
            self.design.switches = switches;
            self.compile(painter);
        }
    }

    /// For it, and for its next passes.
    pub fn set(&self, name: &str, value: &Variant) {
        server().material_set_param(self.material.0, name, value);
        self.next.iter().for_each(|next| next.set(name, value));
    }

    pub fn set_texture(&self, name: &str, texture: Option<&Gd<impl Inherits<Texture>>>) {
        self.set(
            name,
            &texture
                .map(|own| own.upcast_ref::<Texture>().get_rid().to_variant())
                .unwrap_or_default(),
        );
    }

    pub fn set_numbers(&self, numbers: &Numbers) {
        ["wobble_a", "wobble_b", "wobble_c"]
            .iter()
            .zip(numbers.0.chunks(4))
            .for_each(|(name, own)| self.set(name, &projection(own).to_variant()));
    }

    /// Takes up any change to the user's values.
    pub fn follow(&mut self) {
        if let Some((source, revision)) = &mut self.source {
            let source = source.borrow();
            if revision.replace(source.revision) != Some(source.revision) {
                source.uniforms.iter().for_each(|(name, _, value)| {
                    server().material_set_param(self.material.0, name, value)
                });
            }
        }
        self.next.iter_mut().for_each(|next| next.follow());
    }
}
