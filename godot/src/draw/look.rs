//! The meshes and textures that draw one shape with one set of the user's materials. Copies of a model share one.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::image::Format;
use godot::classes::mesh::ArrayType;
use godot::classes::{ImageTexture, ImageTexture3D, Texture};
use godot::prelude::*;
use wobble_runtime::deform::Sides;
use wobble_runtime::glam::{Affine3A, Vec2, Vec4};
use wobble_runtime::optics::Picture;
use wobble_runtime::portable::{Coat, DeformedForm, Forms, Pass, Program, VesselForms, main_joint};
use wobble_runtime::{Bounds, Liquid};

use super::followed::Followed;
use super::geometry::{Geometry, Substitute};
use super::server::{Buffer, image};
use super::shaders::Design;
use crate::model::{Pixels, Ready, Surface};

pub type Shared = Rc<RefCell<Followed>>;
type Textures = Vec<(&'static str, Gd<Texture>)>;

pub struct Look {
    pub ready: Rc<Ready>,
    /// Each with the first of its node's surfaces.
    pub meshes: Vec<(usize, Substitute)>,
    pub layers: Vec<Layer>,
    /// For a vessel: the surface that the liquid goes with, and the joint that moves most of that.
    pub holder: Option<(usize, u16)>,
    pub warnings: Vec<String>,
}

/// One surface of a substitute.
pub struct Layer {
    pub mesh: usize,
    pub surface: i32,
    pub part: usize,
    /// With none, it is the part as it was.
    pub pass: Option<(Pass, Design)>,
    pub textures: Textures,
    /// At rest, if it is deformed.
    pub bounds: Option<Bounds>,
}

impl Look {
    pub fn new(
        ready: &Rc<Ready>,
        surfaces: &[Surface],
        names: &[Vec<String>],
        materials: &[Shared],
        liquid: Option<&Liquid>,
    ) -> Result<Self, String> {
        let warnings = Vec::from_iter(ready.model.shape().warning().map(String::from));
        let mut look = Self {
            ready: ready.clone(),
            meshes: Vec::new(),
            layers: Vec::new(),
            holder: None,
            warnings,
        };
        match (&ready.forms, liquid) {
            (Forms::Vessel(forms), Some(liquid)) => {
                look.add_vessel(forms, liquid, surfaces, names, materials)?
            }
            (Forms::Deformed(forms), _) => look.add_deformed(forms, surfaces, materials),
            _ => return Err("its shape is not for its settings; please report this".into()),
        }
        Ok(look)
    }

    /// It goes in the mesh of the surface `host`.
    fn add(
        &mut self,
        surfaces: &[Surface],
        host: usize,
        drawn: Option<(Pass, Design, &Geometry)>,
        textures: Textures,
    ) -> &mut Layer {
        let mesh = self
            .meshes
            .iter()
            .position(|own| surfaces[own.0].node == surfaces[host].node)
            .unwrap_or_else(|| {
                self.meshes.push((host, Substitute::new(&surfaces[host])));
                self.meshes.len() - 1
            });
        let substitute = &mut self.meshes[mesh].1;
        let surface = substitute.surfaces;
        match &drawn {
            Some((.., geometry)) => substitute.add(geometry),
            None => substitute.copy(&surfaces[host]),
        }
        let pass = drawn.map(|(pass, design, _)| {
            let design = Design {
                program: pass.program,
                is_instanced: surfaces[host].multimesh.is_some(),
                ..design
            };
            (Pass { switches: [&pass.switches[..], &design.switches].concat(), ..pass }, design)
        });
        self.layers.push_mut(Layer {
            mesh,
            surface,
            part: pass.as_ref().map_or(host, |own| own.0.part),
            pass,
            textures,
            bounds: None,
        })
    }

    fn add_deformed(
        &mut self,
        forms: &[Option<DeformedForm>],
        surfaces: &[Surface],
        materials: &[Shared],
    ) {
        for (index, surface) in surfaces.iter().enumerate() {
            let Some(DeformedForm { part, passes, walls }) = &forms[index] else {
                if surfaces
                    .iter()
                    .zip(forms)
                    .any(|(other, form)| other.node == surface.node && form.is_some())
                {
                    self.add(surfaces, index, None, Vec::new());
                }
                continue;
            };
            let material = materials[index].borrow();
            self.warnings.extend(
                material.warning().filter(|own| walls.is_none() && !self.warnings.contains(own)),
            );
            for pass in passes {
                let mesh = part.core.as_ref().filter(|_| pass.mesh == "core").unwrap_or(&part.skin);
                let geometry = Geometry::of_prepared(mesh, surface, part.drops_colors);
                let design = Design {
                    switches: Vec::from_iter(
                        (part.translucency > 0.0 && material.is_solid()).then_some("GLOWS"),
                    ),
                    deforming: Program::deforming(mesh),
                    attributes: geometry.attributes.1.clone(),
                    is_skinned: !mesh.skin.is_empty(),
                    cull: match part.sides {
                        // The back of a see-through body would show through its front.
                        Sides::Both if material.is_solid() => Some("cull_disabled"),
                        Sides::One { .. } => Some("cull_back"),
                        _ => None,
                    },
                    ..Design::default()
                };
                let mut textures = vec![(
                    "wobble_attributes",
                    Buffer::of(&geometry.attributes.0).texture.upcast(),
                )];
                textures.extend(walls.as_ref().map(|own| ("wobble_walls", texture(own))));
                self.add(surfaces, index, Some((pass.clone(), design, &geometry)), textures)
                    .bounds = Some(part.bounds);
            }
        }
    }

    fn add_vessel(
        &mut self,
        forms: &VesselForms,
        liquid: &Liquid,
        surfaces: &[Surface],
        names: &[Vec<String>],
        materials: &[Shared],
    ) -> Result<(), String> {
        let maps = Vec::from_iter(materials.iter().map(|own| own.borrow().map()));
        // Parts often share one.
        let firsts = Vec::from_iter(
            maps.iter().map(|map| maps.iter().position(|other| other == map).unwrap_or(0)),
        );
        let pixels = Vec::from_iter(
            maps.iter()
                .enumerate()
                .map(|(index, map)| Pixels::of(map.as_ref().filter(|_| firsts[index] == index)?)),
        );
        let coats = Vec::from_iter(surfaces.iter().zip(materials).zip(names).map(
            |((surface, material), names)| {
                let (material, is_morphed) = (
                    material.borrow(),
                    !surface.mesh.surface_get_blend_shape_arrays(surface.index).is_empty(),
                );
                let mut coat = Coat {
                    color: material.surfacing().color,
                    shows_vertex_colors: material.shows_vertex_colors(),
                    prop_from_mesh: surface.rest,
                    ..Coat::default()
                };
                let facts = &mut coat.facts;
                (facts.names, facts.is_opaque, facts.is_textured) =
                    (names, material.is_solid(), material.map().is_some());
                facts.can_be_replaced = !is_morphed;
                facts.can_carry_liquid = !is_morphed
                    && surface.skin.is_none()
                    && !surface.arrays().vectors(ArrayType::NORMAL).is_empty();
                coat
            },
        ));
        let tilings = Vec::from_iter(
            materials.iter().map(|own| Vec4::from(own.borrow().tiling().to_array())),
        );
        let texel_at = |part: usize, uv: Vec2| {
            let [x, y, across, down] = tilings[part].to_array();
            Some(
                pixels[firsts[part]]
                    .as_ref()?
                    .color_at(uv * Vec2::new(x, y) + Vec2::new(across, down)),
            )
        };
        let plan =
            self.ready.model.plan(liquid, &coats, texel_at).map_err(|error| error.to_string())?;
        let holder = &surfaces[plan.holder];
        let joint = holder
            .skin
            .as_ref()
            .and_then(|skin| main_joint(&holder.arrays().part().skin, skin.count().into()));
        self.holder = Some((plan.holder, joint.unwrap_or(0) as u16));

        let mut textures = Textures::from_iter(
            [("wobble_walls", &forms.walls), ("wobble_labels", &plan.labels)]
                .into_iter()
                .filter_map(|(name, own)| Some((name, texture(own.as_ref()?)))),
        );
        textures.extend(forms.field.as_ref().map(|(size, texels)| {
            let slices = texels
                .chunks_exact(4 * (size.x * size.y) as usize)
                .map(|slice| image(size.truncate(), Format::RGBA8, slice));
            let mut field = ImageTexture3D::new_gd();
            field.create(
                Format::RGBA8,
                size.x as i32,
                size.y as i32,
                size.z as i32,
                false,
                &slices.collect(),
            );
            ("wobble_field", field.upcast())
        }));
        for (index, surface) in surfaces.iter().enumerate() {
            if plan.kept[index] {
                self.add(surfaces, index, None, Vec::new());
            } else if !self.meshes.iter().any(|own| surfaces[own.0].node == surface.node) {
                // It may have no surfaces at all, and so hide the model's own liquid.
                self.meshes.push((index, Substitute::new(surface)));
            }
        }
        for pass in plan.passes {
            let form = forms
                .meshes
                .iter()
                .find(|own| own.0 == pass.mesh)
                .or(forms.meshes.first())
                .filter(|_| pass.mesh != "part");
            let (host, geometry) = match form {
                Some((_, levels)) => (
                    plan.holder,
                    Geometry::of_form(levels, Affine3A::inverse(&holder.rest), forms.width),
                ),
                None => (pass.part, Geometry::of_part(&surfaces[pass.part])),
            };
            let design = Design {
                is_nested: form.is_some(),
                cull: pass.shows_backs.then_some("cull_disabled"),
                ..Design::default()
            };
            self.add(surfaces, host, Some((pass, design, &geometry)), textures.clone());
        }
        Ok(())
    }
}

fn texture(Picture { size, bytes, .. }: &Picture) -> Gd<Texture> {
    let format = if bytes.len() == 8 * size.element_product() as usize {
        Format::RGBAH
    } else {
        Format::RGBA8
    };
    ImageTexture::create_from_image(&image(*size, format, bytes)).unwrap_or_default().upcast()
}
