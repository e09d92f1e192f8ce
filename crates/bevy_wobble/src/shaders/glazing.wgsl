// The lighting that glass and liquid share.

#import bevy_pbr::{pbr_functions, pbr_types::PbrInput}
#import wobble::fluid

// The light that glass sends back. `curvature` is how far its normal turns across a pixel.
fn glints(surface: PbrInput, scattered: vec3<f32>, curvature: f32, reflectance: f32) -> vec3<f32> {
    var pbr = surface;
    pbr.material.base_color = vec4(scattered, 1.0);
    pbr.material.metallic = 0.0;
    // Where the normal turns fast, a sharp reflection would sparkle.
    pbr.material.perceptual_roughness = min(0.09 + 0.9 * curvature, 0.4);
    pbr.material.reflectance = vec3(reflectance);
    pbr.material.emissive = vec4(0.0);
    pbr.diffuse_occlusion = vec3(1.0);
    pbr.specular_occlusion = 1.0;
    return fluid::tamed(pbr_functions::apply_pbr_lighting(pbr).rgb);
}

// Fog and tone mapping for a premultiplied colour. What shows through has had its fog already.
fn finish(pbr: PbrInput, color: vec3<f32>, alpha: f32) -> vec4<f32> {
    var finished = pbr_functions::main_pass_post_lighting_processing(pbr, vec4(color, alpha)).rgb;
#ifdef DISTANCE_FOG
    finished -= pbr_functions::main_pass_post_lighting_processing(pbr, vec4(vec3(0.0), alpha)).rgb * (1.0 - alpha);
#endif
    return vec4(max(finished, vec3(0.0)), alpha);
}
