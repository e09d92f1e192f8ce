// A vessel's own material as glass, or, with WOBBLE_LABELS, the parts of it that stay as they are.

#import bevy_pbr::{
    forward_io::VertexOutput,
    pbr_bindings,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions,
}
#import wobble::glazing

// The glass's colour in the texture, and 1 if the texture has labels.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> glass: vec4<f32>;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var pbr = pbr_input_from_standard_material(in, is_front);
    let color = pbr.material.base_color.rgb;
    var texel = vec3(1.0);
#ifdef VERTEX_UVS_A
    let uv = (pbr_bindings::material.uv_transform * vec3(in.uv, 1.0)).xy;
    texel = textureSample(pbr_bindings::base_color_texture, pbr_bindings::base_color_sampler, uv).rgb;
#endif
    let curvature = length(fwidth(pbr.N));
    let label = glazing::is_label(texel, glass);

#ifdef WOBBLE_LABELS
    if !label {
        discard;
    }
    return glazing::finish(pbr, pbr_functions::apply_pbr_lighting(pbr).rgb, 1.0);
#else
    if label {
        discard;
    }
    let toward_eye = select(-1.0, 1.0, dot(pbr.N, pbr.V) > 0.0);
    pbr.N *= toward_eye;
    pbr.world_normal *= toward_eye;
    let facing = saturate(dot(pbr.N, pbr.V));
    // A slanting ray crosses more glass, which shows as a rim as wide as the wall is thick.
    let rim = 1.0 - smoothstep(0.18, 0.5, facing);
    let brightest = max(max(color.r, color.g), max(color.b, 0.02));
    let strength = 1.0 - min(min(color.r, color.g), color.b) / brightest;
    let stain = (0.006 + 0.12 * strength) * (1.0 + 2.0 * rim) + 0.11 * rim;
    let mirror = 0.03 + 0.8 * pow(1.0 - facing, 5.0);

    pbr.material.base_color = vec4(color / sqrt(brightest) * stain * (0.2 + 0.55 * strength), 1.0);
    pbr.material.metallic = 0.0;
    // Where the normal turns fast across a pixel, a sharp reflection would sparkle.
    pbr.material.perceptual_roughness = min(0.09 + 0.9 * curvature, 0.4);
    pbr.material.reflectance = vec3(select(0.3, 0.5, is_front));
    pbr.material.emissive = vec4(0.0);
    pbr.diffuse_occlusion = vec3(1.0);
    pbr.specular_occlusion = 1.0;
    let glints = glazing::tamed(pbr_functions::apply_pbr_lighting(pbr).rgb);
    return glazing::finish(pbr, glints, 1.0 - (1.0 - stain) * (1.0 - mirror));
#endif
}
