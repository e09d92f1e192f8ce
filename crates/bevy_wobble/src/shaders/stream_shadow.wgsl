// A stream in shadow maps: paler the clearer it is.

#import bevy_pbr::prepass_io::VertexOutput
#import wobble::{fluid, poured}

@fragment
#ifdef PREPASS_FRAGMENT
fn fragment(in: VertexOutput) -> bevy_pbr::prepass_io::FragmentOutput {
#else
fn fragment(in: VertexOutput) {
#endif
    if !fluid::shades(in.position.xy, poured::shade_of_stream(in.color)) {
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
