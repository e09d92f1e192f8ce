//! Joins the runtime's plain WGSL into Bevy's shader modules, with each deformer behind its definition.

use std::fmt::Write;

use bevy::prelude::*;
use wobble_runtime::deform::{Attribute, Kind, wgsl};

use crate::attributes::{note_deformer, shader_def};
use crate::runtime::Runtime;
use crate::shaders::add_module;

/// Makes the modules again, for the deformers that the runtime has now.
pub(super) fn load(world: &mut World) {
    let kinds = world.resource::<Runtime>().deformers().to_vec();
    kinds.iter().for_each(|kind| note_deformer(kind.name()));
    add_module(world, "deform_record", &records(&kinds));
    add_module(world, "deform_stack", &stack(&kinds));
}

/// `wobble::deform`, which games import into vertex shaders of their own.
pub(super) fn load_released(world: &mut World) {
    let wrapped = (world.resource::<Runtime>().deformers().iter())
        .filter(|kind| ["wave", "flag", "pulse", "jelly"].contains(&kind.name()));
    let source = [include_str!("../shaders/deform.wgsl").into(), wgsl::shared()].into_iter();
    let source: String = source.chain(wrapped.map(Kind::wgsl)).collect();
    add_module(world, "deform", &source);
}

/// Each deformer's code, and `<name>_address(record)`, which skips the deformers before it.
fn records(kinds: &[Kind]) -> String {
    let (mut source, mut skips) =
        (include_str!("../shaders/deform_record.wgsl").to_owned() + &wgsl::shared(), String::new());
    for kind in kinds {
        let (name, def, header) =
            (kind.name(), shader_def(Attribute::Mask(kind.name())), wgsl::HEADER_TEXELS);
        let _ = write!(
            source,
            "#ifdef {def}\n{}fn {name}_address(record: u32) -> u32 {{\n    var at = record + {header}u;\n{skips}    return at;\n}}\n#endif\n",
            kind.wgsl()
        );
        let _ = write!(skips, "#ifdef {def}\n    at += {}u;\n#endif\n", kind.texels());
    }
    source
}

/// The vertex inputs, and `apply`, which runs the deformers in order.
fn stack(kinds: &[Kind]) -> String {
    let (mut inputs, mut steps) = (String::new(), String::new());
    for kind in kinds {
        let name = kind.name();
        let [mask, first, second] = Attribute::of_deformer(name).map(shader_def);
        for (def, field) in [(&mask, "mask"), (&first, "first"), (&second, "second")] {
            let _ = write!(
                inputs,
                "#ifdef {def}\n    @location(#{{{def}_AT}}) {name}_{field}: vec4<f32>,\n#endif\n"
            );
        }
        let _ = write!(
            steps,
            "#ifdef {mask}\n    baked = array(vec4(0.0), vec4(0.0));\n\
            #ifdef {first}\n    baked[0] = in.{name}_first;\n#endif\n\
            #ifdef {second}\n    baked[1] = in.{name}_second;\n#endif\n    \
            point = deform_record::{name}_at(\n        deform_record::{name}_address(record),\n        point,\n        \
            deform_record::deform_vertex(axes, rest, in.outward, in.{name}_mask, baked),\n    );\n#endif\n"
        );
    }
    format!(
        "#import wobble::{{deform_record, deform_record::{{MeshAxes, SurfacePoint}}}}\n\
        struct Inputs {{\n    @location(#{{WOBBLE_OUTWARD_AT}}) outward: vec4<f32>,\n{inputs}}}\n\
        fn apply(record: u32, axes: MeshAxes, rest: SurfacePoint, in: Inputs) -> SurfacePoint {{\n    \
        var point = rest;\n    var baked: array<vec4<f32>, 2>;\n{steps}    return point;\n}}\n"
    )
}
