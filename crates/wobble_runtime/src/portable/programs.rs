//! What each kind of surface runs, as calls that read alike in GLSL and WGSL.
//!
//! The adapter fills in each `$name`. A vertex has `position`, `normal` and `tangent`, `rest` and `restNormal` (as they are
//! stored), `forward` (the way that the camera looks) and Wobble's attributes. A pixel has `pixel`, `front`, `color` and
//! `mapped`. Both have the [`Numbers`](super::Numbers) as `a`, `b` and `c`.

use serde::Serialize;

use super::attribute_name;
use crate::deform::{Attribute, PreparedMesh};
use crate::deformers::list::Effects;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Program {
    pub name: &'static str,
    /// After `wb_begin_vertex`, and after [`Self::deforming`] if its mesh is deformed.
    pub vertex: &'static [&'static str],
    /// In place of `vertex`, in shadow maps.
    pub casting: Option<&'static [&'static str]>,
    /// Sets the point that lights are worked out at.
    pub light: Option<&'static [&'static str]>,
    /// Sets the colour, in place of the material's own shading.
    pub pixel: Option<&'static str>,
    /// Whether a pixel is drawn at all.
    pub shows: Option<&'static str>,
    /// Whether a pixel of a shadow map is.
    pub shades: Option<&'static str>,
}

const STAND: &str = "wb_stand($position, $normal, $tangent)";
const SURFACE: &str = "wb_pass_surface()";
const OWN_SPACE: &str = "wb_own_vessel_vertex($rest, $restNormal)";

const DEFORMED: Program = Program {
    name: "deformed",
    vertex: &[],
    casting: None,
    light: None,
    pixel: None,
    shows: None,
    shades: None,
};
const LIT: Program = Program { light: Some(&["wb_light_surface()"]), ..DEFORMED };
const VESSEL: Program = Program {
    light: Some(&["wb_light_vessel()"]),
    shades: Some("wb_vessel_shades($pixel)"),
    ..DEFORMED
};
const POURED: Program = Program {
    vertex: &[STAND, SURFACE, "wb_stream_vertex($wobble_colors, $wobble_glows, $wobble_ripples)"],
    shades: Some("wb_stream_shades($pixel)"),
    ..LIT
};

pub const PROGRAMS: &[Program] = &[
    DEFORMED,
    Program { name: "cloth", casting: Some(&["wb_draw_back($forward)"]), ..DEFORMED },
    Program {
        name: "core",
        vertex: &[SURFACE, "wb_core_vertex($wobble_pulse_mask)"],
        pixel: Some("wb_core_pixel()"),
        ..DEFORMED
    },
    Program {
        name: "jelly",
        vertex: &[SURFACE, "wb_jelly_vertex($rest)"],
        light: Some(&["wb_light_jelly()"]),
        pixel: Some("wb_jelly_pixel($pixel, $color)"),
        shades: Some("wb_jelly_shades($pixel)"),
        ..DEFORMED
    },
    Program {
        name: "hull",
        vertex: &[OWN_SPACE, "wb_hull_vertex()"],
        casting: Some(&[OWN_SPACE]),
        light: Some(&["wb_light_vessel()", "wb_spare_own_lamp()"]),
        pixel: Some("wb_hull_pixel($pixel)"),
        ..VESSEL
    },
    Program {
        name: "walls",
        vertex: &[OWN_SPACE, "wb_walls_vertex($restNormal)"],
        casting: Some(&[OWN_SPACE]),
        pixel: Some("wb_walls_pixel($pixel, $front)"),
        ..VESSEL
    },
    Program {
        name: "skin",
        vertex: &["wb_vessel_vertex($b, $rest, $restNormal)"],
        pixel: Some("wb_skin_pixel($color, $mapped)"),
        ..VESSEL
    },
    Program {
        name: "glass",
        vertex: &[STAND, SURFACE],
        pixel: Some("wb_glass_pixel($color, $mapped)"),
        shades: Some("wb_glass_shades($pixel)"),
        ..LIT
    },
    Program {
        name: "labels",
        vertex: &[STAND],
        shows: Some("wb_is_on_label($mapped)"),
        ..DEFORMED
    },
    // It draws half of itself, to be drawn both before the vessels and after.
    Program { name: "stream", pixel: Some("wb_stream_pixel(false)"), ..POURED },
    Program { name: "inner_stream", pixel: Some("wb_stream_pixel(true)"), ..POURED },
    // A puddle multiplies the ground by this, and then adds its gloss.
    Program { name: "tint", pixel: Some("wb_tint_pixel()"), ..POURED },
    Program { name: "gloss", pixel: Some("wb_gloss_pixel()"), ..POURED },
];

impl Program {
    /// The statements that deform a mesh.
    pub fn deforming(mesh: &PreparedMesh) -> Vec<String> {
        let has = |wanted: Attribute| mesh.attributes.iter().any(|own| own.0 == wanted);
        let input = |own: Attribute| match has(own) {
            true => format!("$wobble_{}", attribute_name(own)),
            false => "vec4(0.0)".into(),
        };
        let steps =
            Effects::DEFORMERS.iter().filter(|name| has(Attribute::Mask(name))).map(|name| {
                format!(
                    "wb_step_{name}({}, {})",
                    input(Attribute::Outward),
                    Attribute::of_deformer(name).map(input).join(", ")
                )
            });
        ["wb_begin_deformers()", STAND].map(String::from).into_iter().chain(steps).collect()
    }
}
