// A vessel in prepasses and shadow maps: labels are solid, and glass casts a faint shadow.

#import bevy_pbr::{pbr_bindings, pbr_prepass_functions, prepass_io, prepass_io::VertexOutput}
#import wobble::fluid

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> glass: vec4<f32>;

fn cut_out(in: VertexOutput) {
    var texel = vec3(1.0);
#ifdef VERTEX_UVS_A
    var uv = in.uv;
#ifdef VERTEX_UVS_B
#ifdef STANDARD_MATERIAL_BASE_COLOR_UV_B
    uv = in.uv_b;
#endif
#endif
    uv = (pbr_bindings::material.uv_transform * vec3(uv, 1.0)).xy;
    texel = textureSampleLevel(pbr_bindings::base_color_texture, pbr_bindings::base_color_sampler, uv, 0.0).rgb;
#endif
#ifdef WOBBLE_LABELS
    let solid = fluid::is_label(texel, glass);
#else
    let solid = fluid::shades(in.position.xy, fluid::SHADE_OF_GLASS);
#endif
    if !solid {
        discard;
    }
}

#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(in: VertexOutput) -> prepass_io::FragmentOutput {
    cut_out(in);
    var out: prepass_io::FragmentOutput;
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
#ifdef NORMAL_PREPASS
    out.normal = vec4(normalize(in.world_normal) * 0.5 + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = pbr_prepass_functions::calculate_motion_vector(in.world_position, in.previous_world_position);
#endif
    return out;
}
#else
@fragment
fn fragment(in: VertexOutput) {
    cut_out(in);
}
#endif
