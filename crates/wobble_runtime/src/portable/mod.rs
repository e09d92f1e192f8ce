//! What Wobble's own adapters share: the geometry of following a game's nodes; and for an engine that has no WGSL of its own
//! to join, whole shaders and which of those draw a prop. It is for those adapters alone, and may change in any release.
#![allow(missing_docs)]

mod following;
mod model;
mod passes;
mod programs;
mod props;

use std::fmt::Write;

pub use following::{Foothold, Seat, float_radius, is_distant, is_near_eye, main_joint};
pub use model::{DeformedForm, Forms, Levels, Model, VesselForms};
pub use passes::{Coat, Numbers, Pass, VesselPlan};
pub use programs::{PROGRAMS, Program};
pub use props::{draw_tops, give, recipe_at};

use crate::deform::{self, Attribute};
use crate::table::Table;
use crate::world::World;
use crate::{liquid, optics};

/// All instances of a mesh have one level of detail, so a near one must not give them more triangles than this in all.
pub const MOST_INSTANCED_TRIANGLES: usize = 500_000;

/// The shaders' source. It has only square matrices, as Godot has no others.
pub struct Wgsl {
    /// The code that every engine has.
    pub common: String,
    /// What [`PROGRAMS`] call.
    pub steps: String,
    /// What the adapter defines, with empty bodies.
    pub hooks: &'static str,
}

pub fn wgsl() -> Wgsl {
    let mut common = [deform::wgsl::shared(), liquid::wgsl(), liquid::wgsl_readers()].concat();
    let is_caustic = |name: &str| ["photons", "caustic"].contains(&name);
    common.extend(optics::wgsl().into_iter().filter(|own| !is_caustic(own.0)).map(|own| own.1));
    let mut steps = String::from(concat!(
        include_str!("inputs.wgsl"),
        include_str!("view.wgsl"),
        include_str!("lighting.wgsl"),
        include_str!("vertex.wgsl"),
        include_str!("fragment.wgsl"),
    ));
    let constants = [
        ("TABLE_WIDTH", Table::WIDTH),
        ("TABLE_SHIFT", Table::WIDTH.ilog2() as usize),
        ("HEADER_TEXELS", deform::wgsl::HEADER_TEXELS),
    ];
    for (name, value) in constants {
        _ = writeln!(steps, "const {name}: u32 = {value}u;");
    }
    for kind in World::new().deformers() {
        let (name, texels) = (kind.name(), kind.texels());
        common += &kind.wgsl();
        _ = writeln!(
            steps,
            "fn step_{name}(outward: vec4<f32>, mask: vec4<f32>, a: vec4<f32>, b: vec4<f32>) {{
                let vertex = deform_vertex(own_axes, at_rest, outward, mask, array(a, b));
                as_drawn = {name}_at(next_record, as_drawn, vertex);
                next_record += {texels}u;
            }}"
        );
    }
    Wgsl { common, steps, hooks: include_str!("hooks.wgsl") }
}

/// What a program calls it, after `wobble_`.
pub fn attribute_name(attribute: Attribute) -> String {
    match attribute {
        Attribute::Outward => "outward".into(),
        Attribute::Mask(name) => format!("{name}_mask"),
        Attribute::Baked(name, index) => format!("{name}_{index}"),
    }
}
