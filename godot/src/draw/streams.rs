//! Draws streams, drops and puddles.

use std::collections::HashMap;

use godot::classes::mesh::ArrayType;
use godot::prelude::*;
use wobble_runtime::{PouredMesh, World};

use super::geometry::Geometry;
use super::paint::Paint;
use super::painter::Painter;
use super::server::{Owned, server};
use super::shaders::Design;
use crate::convert::vector3;

/// Each is a program and its priority, where vessels have 0 or −1.
const PUDDLE: &[(&str, i32)] = &[("tint", -4), ("gloss", -3)];
const STREAM: &[(&str, i32)] = &[("stream", -2), ("stream", 1), ("inner_stream", 1)];

/// How a vessel is shown.
#[derive(Clone, Copy)]
pub struct Showing {
    pub is_visible: bool,
    pub layers: u32,
}

#[derive(Default)]
pub struct Streams {
    drawn: HashMap<u64, Drawn>,
    /// For streams, and for puddles.
    paints: [Option<Paint>; 2],
}

struct Drawn {
    instance: Owned,
    mesh: Owned,
    revision: Option<u64>,
}

impl Streams {
    /// `source_of` is given the tag of a vessel, which may be gone.
    pub fn follow(
        &mut self,
        world: &World,
        painter: &mut Painter,
        scenario: Rid,
        source_of: impl Fn(u64) -> Option<Showing>,
    ) {
        let (mut ended, mut server) = (std::mem::take(&mut self.drawn), server());
        for poured in world.poured() {
            let source = source_of(poured.source());
            let mut drawn = ended.remove(&poured.serial()).unwrap_or_else(|| {
                let mesh = Owned(server.mesh_create());
                let instance = Owned(server.instance_create2(mesh.0, scenario));
                server.instance_set_layer_mask(instance.0, source.map_or(1, |own| own.layers));
                let paint = self.paints[usize::from(poured.is_puddle())]
                    .get_or_insert_with(|| paint(painter, poured.is_puddle()));
                server.instance_geometry_set_material_override(instance.0, paint.material.0);
                Drawn { instance, mesh, revision: None }
            });
            if drawn.revision.replace(poured.revision()) != Some(poured.revision()) {
                drawn.reshape(poured.mesh());
            }
            server.instance_set_visible(
                drawn.instance.0,
                !poured.hides_with_source() || source.is_none_or(|own| own.is_visible),
            );
            self.drawn.insert(poured.serial(), drawn);
        }
    }
}

fn paint(painter: &mut Painter, is_puddle: bool) -> Paint {
    // Godot copies the picture before any stream is in it. So one in a glass is drawn over that, where nothing solid is before it.
    let design = |program, priority: i32| Design {
        program,
        switches: Vec::from_iter((priority > 0).then_some("OVER")),
        ..Design::default()
    };
    let caster = (!is_puddle).then(|| Paint::caster(painter, design("stream", 0)));
    let (&(program, priority), rest) =
        if is_puddle { (&PUDDLE[0], &PUDDLE[1..]) } else { (&STREAM[0], &STREAM[1..]) };
    let next = rest.iter().fold(caster, |next, &(program, priority)| {
        Some(Paint::new(painter, design(program, priority), None, priority).then(next))
    });
    Paint::new(painter, design(program, priority), None, priority).then(next)
}

impl Drawn {
    fn reshape(&self, mesh: PouredMesh) {
        let mut geometry = Geometry::default();
        geometry.arrays.set_vectors(ArrayType::VERTEX, mesh.positions);
        geometry.arrays.set_vectors(ArrayType::NORMAL, mesh.normals);
        geometry.arrays.set_triangles(mesh.indices.as_chunks().0);
        [mesh.colors, mesh.glows, mesh.ripples]
            .into_iter()
            .zip(0..)
            .for_each(|(values, slot)| geometry.set_custom(slot, values));
        server().mesh_clear(self.mesh.0);
        geometry.add_to(self.mesh.0, &VarArray::new());
        server().instance_set_transform(
            self.instance.0,
            Transform3D::IDENTITY.translated(vector3(mesh.origin)),
        );
    }
}
