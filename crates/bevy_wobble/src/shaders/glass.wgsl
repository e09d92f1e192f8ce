// A vessel's own material as glass, or, with WOBBLE_LABELS, the parts of it that stay as they are.

#import bevy_pbr::{
    forward_io::VertexOutput,
    pbr_bindings,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions,
}
#import wobble::{fluid, glazing, glimpse, glimpse::Glimpse, lighting}

// The glass's colour in the texture, and 1 if the texture has labels.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> glass: vec4<f32>;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var pbr = pbr_input_from_standard_material(in, is_front);
    let color = pbr.material.base_color.rgb;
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
    let curvature = length(fwidth(pbr.N));
    let label = fluid::is_label(texel, glass);

#ifdef WOBBLE_LABELS
    if !label {
        discard;
    }
    return pbr_functions::main_pass_post_lighting_processing(pbr, vec4(pbr_functions::apply_pbr_lighting(pbr).rgb, 1.0));
#else
    if label {
        discard;
    }
    let point = in.world_position.xyz;
    let normal = pbr.N * select(-1.0, 1.0, dot(pbr.N, pbr.V) > 0.0);
    lighting::begin(point, in.position.xy, pbr.flags);
    var seen = Glimpse(point, vec3(0.0), -pbr.V, normal, curvature, glazing::pixel_size(in.position.z), color, 1.0);
#ifdef WOBBLE_THICK
#ifdef WOBBLE_DISTANT
    seen.walls = 2.0;
#endif
#endif
    return glazing::finish_blended(point, in.position, glimpse::glimpse_of_glass(seen));
#endif
}
