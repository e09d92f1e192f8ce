//! Writes a program as one of Godot's shaders: a whole one, or within the user's own.

use std::fmt::Write;

use wobble_runtime::Table;
use wobble_runtime::portable::{PROGRAMS, Program};

use super::link::Linker;
use super::source::in_stage;

const VARYINGS: [&str; 5] = ["point", "normal", "x", "y", "z"];
const NUMBERS: &str = "wb_set_constants(wobble_a, wobble_b, wobble_c);\n";
const VIEW: &str = "wb_set_view(wobble_clip(PROJECTION_MATRIX, VIEW_MATRIX), wobble_camera(PROJECTION_MATRIX, INV_PROJECTION_MATRIX, INV_VIEW_MATRIX, VIEWPORT_SIZE), wobble_fog(PROJECTION_MATRIX));\n";
const COLOR: &str = "vec3 wobble_mapped = wobble_decoded(textureLod(wobble_map, UV * wobble_tiling.xy + wobble_tiling.zw, 0.0).rgb);
vec3 wobble_color = wobble_albedo.rgb * wobble_decoded(texture(wobble_map, UV * wobble_tiling.xy + wobble_tiling.zw).rgb) * mix(vec3(1.0), COLOR.rgb, wobble_albedo.a);\n";
const LIGHTS: &str = "vec4 wobble_ambient = wobble_item(wobble_lights, 0);
wb_add_fill(wobble_ambient.rgb, wobble_ambient.rgb);
for (int i = 0; i < int(wobble_ambient.w); i++) { mat3 lamp = wobble_light(i, wb_lit_point); wb_add_lamp(lamp[0], lamp[1]); }\n";

/// All that decides a shader, but for the user's code.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Design {
    pub program: &'static str,
    pub switches: Vec<&'static str>,
    /// The statements that deform its mesh, and the names of the attributes that those read.
    pub deforming: Vec<String>,
    pub attributes: Vec<String>,
    pub is_skinned: bool,
    pub is_instanced: bool,
    /// Whether its mesh is in a vessel's space.
    pub is_nested: bool,
    /// In place of the user's.
    pub cull: Option<&'static str>,
    /// Whether it is drawn only into shadow maps.
    pub is_caster: bool,
}

impl Design {
    pub fn program(&self) -> &'static Program {
        PROGRAMS.iter().find(|own| own.name == self.program).unwrap_or(&PROGRAMS[0])
    }

    fn has(&self, switch: &str) -> bool {
        self.switches.contains(&switch)
    }

    /// `given` is the user's code, which is kept if the program has no pixels of its own.
    pub fn code(&self, given: &str) -> String {
        if self.program == "nothing" {
            return "shader_type spatial;\nvoid vertex() { VERTEX = vec3(0.0); }".into();
        }
        let switches = [&self.switches[..], &["HAS_DEPTH"]].concat();
        let (mut linker, program) = (Linker::new(&switches), self.program());
        let is_own = program.pixel.is_some();
        let pixel = self.pixel();
        linker.stage(&pixel);
        let varyings =
            Vec::from_iter(VARYINGS.into_iter().filter(|name| linker.has(&format!("wb_v_{name}"))));
        let received = varyings
            .iter()
            .map(|name| format!("wb_v_{name} = wobble_v_{name};\n"))
            .collect::<String>();
        let pixel = linker.stage(&if is_own {
            format!("{{ wb_v_record = vec4(wobble_v_record, 0.0, 0.0);\n{received}{pixel} }}")
        } else {
            pixel
        });
        let vertex =
            linker.stage(&self.vertex(&varyings, !is_own && given.contains("world_vertex_coords")));

        let mut head = format!(
            "\n#define WOBBLE_WIDTH {}\n{}",
            Table::WIDTH,
            include_str!("inputs.gdshaderinc")
        );
        varyings.iter().for_each(|name| _ = writeln!(head, "varying vec4 wobble_v_{name};"));
        head.extend([
            if is_own { "varying flat vec2 wobble_v_record;\n" } else { "" },
            &linker.head,
        ]);
        if is_own {
            // What is drawn only for its shadow has no area in the picture.
            let vertex = if self.is_caster {
                format!("if (IN_SHADOW_PASS) {{\n{vertex}}} else {{ VERTEX = vec3(0.0); }}")
            } else {
                vertex
            };
            return format!(
                "shader_type spatial;\nrender_mode unshaded, fog_disabled, {};{head}void vertex() {{\n{vertex}\n}}\nvoid fragment() {{\n{pixel}\n}}\n",
                self.modes()
            );
        }
        let mut code = given.to_owned();
        if let Some(cull) = self.cull {
            let old = ["cull_back", "cull_front", "cull_disabled"]
                .into_iter()
                .find(|old| code.contains(old));
            match old {
                Some(old) => code = code.replace(old, cull),
                None => head = format!("render_mode {cull};{head}"),
            }
        }
        code = in_stage(&in_stage(&code, "vertex", &vertex), "fragment", &pixel);
        let start = code
            .find("shader_type")
            .and_then(|at| Some(at + code[at..].find(';')? + 1))
            .unwrap_or(0);
        code.insert_str(start, &head);
        code
    }

    fn modes(&self) -> String {
        let cull = match self.program {
            "hull" | "walls" if self.is_caster || self.has("FROM_EYE") => "cull_front",
            "walls" | "glass" => "cull_disabled",
            _ => self.cull.unwrap_or("cull_back"),
        };
        let blend = match self.program {
            _ if self.is_caster => return cull.into(),
            "core" => return cull.into(),
            "tint" => "blend_mul",
            _ => "blend_premul_alpha",
        };
        let depth = match self.program {
            "hull" | "walls" | "jelly" => "depth_draw_always",
            _ if self.has("OVER") => "depth_draw_never, depth_test_disabled",
            _ => "depth_draw_never",
        };
        format!("{cull}, {blend}, {depth}")
    }

    fn vertex(&self, varyings: &[&str], is_in_world: bool) -> String {
        let program = self.program();
        let mut code = String::from("{\n");
        let stride = self.attributes.len();
        for (index, name) in self.attributes.iter().enumerate() {
            _ = writeln!(
                code,
                "vec4 wobble_{name} = wobble_item(wobble_attributes, VERTEX_ID * {stride} + {index});"
            );
        }
        let record = if self.is_instanced {
            "wobble_item(wobble_records, INSTANCE_ID).xy"
        } else {
            "wobble_record"
        };
        code.extend([NUMBERS, if self.program == "hull" { VIEW } else { "" }]);
        _ = match is_in_world {
            true => writeln!(code, "wb_begin_vertex(mat4(1.0), {record});\nwb_nest(MODEL_MATRIX);"),
            false => writeln!(code, "wb_begin_vertex(MODEL_MATRIX, {record});"),
        };
        if self.is_skinned {
            code += "wb_nest(wobble_skin(wobble_joints, wobble_weights));\n";
        } else if self.is_nested {
            code += "wb_nest(wobble_inner);\n";
        }
        code += &self.filled(self.deforming.iter().map(String::as_str));
        let [drawn, casting] = [program.vertex, program.casting.unwrap_or(program.vertex)]
            .map(|own| self.filled(own.iter().copied()));
        code += &match (self.is_caster, program.pixel) {
            (true, _) => casting,
            (false, None) if program.casting.is_some() => {
                format!("if (IN_SHADOW_PASS) {{ {casting} }} else {{ {drawn} }}\n")
            }
            _ => drawn,
        };
        code += "wb_end_vertex();\nVERTEX = wb_out_position;\n";
        if program.pixel.is_none() {
            code += "BINORMAL = cross(wb_out_normal, wb_out_tangent) * sign(dot(cross(NORMAL, TANGENT), BINORMAL));\nNORMAL = wb_out_normal;\nTANGENT = wb_out_tangent;\n";
        } else {
            varyings.iter().for_each(|name| _ = writeln!(code, "wobble_v_{name} = wb_v_{name};"));
            code += "wobble_v_record = wb_v_record.xy;\n";
        }
        code + "}\n"
    }

    fn pixel(&self) -> String {
        let program = self.program();
        let test = if self.is_caster { program.shades } else { program.shows };
        let mut code = self.filled(test.map(|test| format!("if (!{test}) discard")).as_deref());
        if let Some(pixel) = program.pixel.filter(|_| !self.is_caster) {
            code += VIEW;
            code += if self.has("OVER") {
                "if (FRAGCOORD.z < wb_copied_depth(FRAGCOORD.xy)) discard;\n"
            } else {
                ""
            };
            code += if self.has("STIRRED") { "wb_choose_top();\n" } else { "" };
            code.extend(program.light.map(|light| self.filled(light.iter().copied()) + LIGHTS));
            code += &self.filled([pixel]);
            code += if self.program == "core" {
                "ALBEDO = wb_out_color.rgb;\n"
            } else {
                "ALBEDO = wb_out_color.rgb;\nALPHA = wb_out_color.a;\n"
            };
            if (self.program == "walls" && self.has("STIRRED"))
                || (self.program == "hull" && !self.has("GLAZED"))
            {
                code += "DEPTH = wb_out_depth;\n";
            }
        } else if self.has("GLOWS") {
            return "BACKLIGHT = vec3(wobble_c[3].y);\n".into();
        }
        match code.is_empty() {
            true => code,
            false => format!(
                "{{\n{NUMBERS}{}{code}}}\n",
                if code.contains("wobble_mapped") || code.contains("wobble_color") {
                    COLOR
                } else {
                    ""
                }
            ),
        }
    }

    /// Gives each `$name` of the statements its value.
    fn filled<'a>(&self, statements: impl IntoIterator<Item = &'a str>) -> String {
        let value = |name: &str| match name {
            "position" => "VERTEX".into(),
            "normal" | "tangent" => name.to_uppercase(),
            "rest" if self.deforming.is_empty() => "CUSTOM1.xyz".into(),
            "rest" => "VERTEX".into(),
            "restNormal" => "CUSTOM0.xyz".into(),
            "wobble_colors" => "CUSTOM0".into(),
            "wobble_glows" => "CUSTOM1".into(),
            "wobble_ripples" => "CUSTOM2".into(),
            "forward" => "-INV_VIEW_MATRIX[2].xyz".into(),
            "pixel" => "FRAGCOORD".into(),
            "front" => "FRONT_FACING".into(),
            _ => format!("wobble_{}", name.trim_start_matches("wobble_")),
        };
        let each = statements.into_iter().map(|statement| {
            let pieces = statement.split('$').enumerate().map(|(index, piece)| {
                let end = piece.find([',', ')']).filter(|_| index > 0);
                end.map_or(piece.into(), |end| value(&piece[..end]) + &piece[end..])
            });
            pieces.collect::<String>() + ";\n"
        });
        each.collect()
    }
}
