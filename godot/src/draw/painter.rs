//! What all the materials of one stage share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::classes::{Camera3D, Material, Shader, World3D};
use godot::prelude::*;
use wobble_runtime::glam::Vec4;
use wobble_runtime::{Table, World};

use super::followed::Followed;
use super::lighting::Lighting;
use super::look::{Look, Shared};
use super::server::Buffer;
use super::shaders::Design;

#[derive(Default)]
pub struct Painter {
    pub(super) looks: HashMap<String, Weak<Look>>,
    /// By the user's code too. They are kept, as compiling one again would stall a frame.
    shaders: HashMap<(Design, String), Gd<Shader>>,
    /// Each with the frames for which no prop has drawn with it.
    materials: HashMap<Option<InstanceId>, (Shared, u32)>,
    records: Vec<Vec4>,
    table: Buffer,
    lighting: Lighting,
    /// Whether any shader does its own lighting.
    is_lit: bool,
}

impl Painter {
    pub fn followed(&mut self, material: Option<&Gd<Material>>) -> Shared {
        let own = self
            .materials
            .entry(material.map(Gd::instance_id))
            .or_insert_with(|| (Rc::new(RefCell::new(Followed::new(material))), 0));
        own.0.clone()
    }

    pub fn follow_materials(&mut self) {
        self.materials.retain(|_, (own, idle)| {
            own.borrow_mut().follow();
            // One whose prop is still being prepared must keep its count of changes.
            *idle = if Rc::strong_count(own) > 1 { 0 } else { *idle + 1 };
            *idle < 600
        });
    }

    pub(super) fn shader(&mut self, design: &Design, source: Option<&Shared>) -> Rid {
        self.is_lit |= design.program().pixel.is_some();
        let given = source.map(|own| own.borrow().code.clone()).unwrap_or_default();
        let shader =
            self.shaders.entry((design.clone(), given)).or_insert_with_key(|(design, given)| {
                let mut shader = Shader::new_gd();
                shader.set_code(&design.code(given));
                shader
            });
        shader.get_rid()
    }

    pub(super) fn textures(&self) -> [(&'static str, Rid); 3] {
        let Lighting { lights, sky, .. } = &self.lighting;
        [
            ("wobble_table", self.table.texture.get_rid()),
            ("wobble_lights", lights.texture.get_rid()),
            ("wobble_sky", sky.get_rid()),
        ]
    }

    /// Sends the records and the lights.
    pub fn follow(
        &mut self,
        world: &World,
        space: &Gd<World3D>,
        camera: Option<&Gd<Camera3D>>,
        lights: &[InstanceId],
    ) {
        let mut has_changed = false;
        self.records.resize(Table::WIDTH * world.table().height(), Vec4::ZERO);
        world.table().take_changed_rows(|row, texels| {
            self.records[row * Table::WIDTH..][..texels.len()].copy_from_slice(texels);
            has_changed = true;
        });
        if has_changed {
            self.table.write(&self.records);
        }
        if self.is_lit {
            self.lighting.follow(space, camera, lights);
        }
    }
}
