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

#ifndef PREPASS_PIPELINE
// Fog and tone mapping for a premultiplied colour. What shows through has had its fog already.
fn finish(pbr: PbrInput, color: vec3<f32>, alpha: f32) -> vec4<f32> {
    var finished = pbr_functions::main_pass_post_lighting_processing(pbr, vec4(color, alpha)).rgb;
#ifdef DISTANCE_FOG
    finished -= pbr_functions::main_pass_post_lighting_processing(pbr, vec4(vec3(0.0), alpha)).rgb * (1.0 - alpha);
#endif
    return vec4(max(finished, vec3(0.0)), alpha);
}
#endif
