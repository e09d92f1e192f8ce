// The liquid in shadow maps: its present shape, and paler the clearer it is.

#import bevy_pbr::{mesh_functions, prepass_io::VertexOutput}
#import wobble::{cavity, fluid, liquid_record}

@fragment
#ifdef PREPASS_FRAGMENT
fn fragment(in: VertexOutput) -> bevy_pbr::prepass_io::FragmentOutput {
#else
fn fragment(in: VertexOutput) {
#endif
    let record = mesh_functions::get_tag(in.instance_index);
    let liquid = liquid_record::read_fluid(record);
    let point = in.world_position.xyz - cavity::origin(in.instance_index);
    let layer = liquid_record::read_fluid_layers(record, 0u);
    let darkness = 1.0 - 0.7 * (1.0 - layer.opacity) * dot(layer.color, vec3(0.3, 0.5, 0.2));
    if liquid.layer_count == 0.0 || fluid::height_above(liquid, point) > 0.0 || !fluid::shades(in.position.xy, darkness) {
        discard;
    }
#ifdef PREPASS_FRAGMENT
    var out: bevy_pbr::prepass_io::FragmentOutput;
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
    return out;
#endif
}
