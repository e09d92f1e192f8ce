// What glass and liquid share.

#import bevy_pbr::{pbr_functions, pbr_types::PbrInput}

// Whether a colour of a vessel's texture is a label, a cork or a hoop, and not its glass.
// `glass.w` is 0 for a vessel that has no such parts. `liquid/glass.rs` has the same test.
fn is_label(color: vec3<f32>, glass: vec4<f32>) -> bool {
    let own = sqrt(color) + 0.03;
    let usual = sqrt(glass.rgb) + 0.03;
    let brightness = length(own) / length(usual);
    return glass.w > 0.0 && (distance(normalize(own), normalize(usual)) > 0.16 || brightness > 1.9 || brightness < 0.45);
}

// Rolls off glints that are far brighter than white, as thin ones would break into dots.
fn tamed(color: vec3<f32>) -> vec3<f32> {
    let brightest = max(max(color.r, color.g), max(color.b, 1.0));
    return color * (2.0 - 1.0 / brightest) / brightest;
}

// Schlick's share of light that is mirrored, from 0 head on to 1 edge on.
fn grazing(facing: f32) -> f32 {
    let slant = 1.0 - saturate(facing);
    return slant * slant * slant * slant * slant;
}

// One wall of glass of this colour, seen at an angle whose cosine is `facing`: the colour that it
// scatters, and how much it hides.
fn veil(color: vec3<f32>, facing: f32) -> vec4<f32> {
    // A slanting ray crosses more glass, which shows as a rim as wide as the wall is thick.
    let rim = 1.0 - smoothstep(0.18, 0.5, facing);
    let brightest = max(max(color.r, color.g), max(color.b, 0.02));
    let strength = 1.0 - min(min(color.r, color.g), color.b) / brightest;
    let stain = (0.006 + 0.12 * strength) * (1.0 + 2.0 * rim) + 0.11 * rim;
    let mirror = 0.03 + 0.8 * grazing(facing);
    return vec4(color / sqrt(brightest) * stain * (0.2 + 0.55 * strength), 1.0 - (1.0 - stain) * (1.0 - mirror));
}

#ifndef PREPASS_PIPELINE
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
    return tamed(pbr_functions::apply_pbr_lighting(pbr).rgb);
}
// Fog and tone mapping for a premultiplied colour. What shows through has had its fog already.
fn finish(pbr: PbrInput, color: vec3<f32>, alpha: f32) -> vec4<f32> {
    var finished = pbr_functions::main_pass_post_lighting_processing(pbr, vec4(color, alpha)).rgb;
#ifdef DISTANCE_FOG
    finished -= pbr_functions::main_pass_post_lighting_processing(pbr, vec4(vec3(0.0), alpha)).rgb * (1.0 - alpha);
#endif
    return vec4(max(finished, vec3(0.0)), alpha);
}
#endif
