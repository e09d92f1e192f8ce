// Refracting liquid, glass and jelly in shadow maps: their present shape, and paler the clearer they are.

#import bevy_pbr::{mesh_functions, prepass_io::VertexOutput}
#import wobble::{fluid, lens, liquid_record, soak}

fn darkness(in: VertexOutput, is_front: bool) -> f32 {
#ifdef WOBBLE_OUTWARD
    return fluid::shade_of_jelly(lens::own_lens().haze, lens::HAS_DEPTH && #{WOBBLE_CAUSTIC});
#else
    let record = mesh_functions::get_tag(in.instance_index);
    let liquid = liquid_record::read_fluid(record);
    let point = in.world_position.xyz - mesh_functions::get_world_from_local(in.instance_index)[3].xyz;
    // Only the side away from the light, or the glass would shade its own liquid.
    let is_far = is_front != (liquid.handedness > 0.0);
    return f32(is_far) * soak::shade_of_vessel(liquid, point, lens::GLAZED, lens::HAS_DEPTH);
#endif
}

@fragment
#ifdef PREPASS_FRAGMENT
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> bevy_pbr::prepass_io::FragmentOutput {
#else
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) {
#endif
    if !fluid::shades(in.position.xy, darkness(in, is_front)) {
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
