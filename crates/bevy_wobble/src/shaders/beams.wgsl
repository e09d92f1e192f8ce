// This view's beams and their rays, as the runtime's `caustic.wgsl` asks for them.

#import wobble::optics_records::{BeamRecord, unpack_beam_record}

@group(#{BEAM_BIND_GROUP}) @binding(0) var<storage> beam_texels: array<array<vec4<f32>, 9>>;
@group(#{BEAM_BIND_GROUP}) @binding(1) var beam_sampler: sampler;
@group(#{BEAM_BIND_GROUP}) @binding(2) var fates: texture_2d<f32>;
@group(#{BEAM_BIND_GROUP}) @binding(3) var colors: texture_2d<f32>;
@group(#{BEAM_BIND_GROUP}) @binding(4) var tints: texture_2d<f32>;
@group(#{BEAM_BIND_GROUP}) @binding(5) var landed: texture_2d<f32>;
@group(#{BEAM_BIND_GROUP}) @binding(6) var scene_depth: texture_2d<f32>;

fn beam_at(index: u32) -> BeamRecord {
    return unpack_beam_record(0u, beam_texels[index]);
}

fn photon_fate(at: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(fates, beam_sampler, at / vec2<f32>(textureDimensions(fates)), 0.0);
}

fn photon_color(at: vec2<f32>) -> vec3<f32> {
    return textureLoad(colors, vec2<i32>(at), 0).rgb;
}

fn photon_tint(at: vec2<f32>) -> vec3<f32> {
    return textureSampleLevel(tints, beam_sampler, at / vec2<f32>(textureDimensions(tints)), 0.0).rgb;
}

fn landed_at(at: vec2<f32>) -> vec3<f32> {
    return textureSampleLevel(landed, beam_sampler, at / vec2<f32>(textureDimensions(landed)), 0.0).rgb;
}
