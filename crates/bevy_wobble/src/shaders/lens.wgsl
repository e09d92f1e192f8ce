// What a refracting body's material binds, as the runtime's modules ask for it.

#import wobble::optics_records::{LensRecord, unpack_lens_record}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> lens_texels: array<vec4<f32>, 10>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var walls: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var linear_sampler: sampler;
// A vessel's painted wrap, or a jelly's colour texture.
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var picture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var picture_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var copied_color: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var copied_depth: texture_2d<f32>;

const TURNED: bool = #{WOBBLE_TURNED};
const GLAZED: bool = #{WOBBLE_GLAZED};
const HOLLOW: bool = #{WOBBLE_HOLLOW};
const LINED: bool = #{WOBBLE_LINED};
const LABELLED: bool = #{WOBBLE_LABELLED};
const FROSTED: bool = #{WOBBLE_FROSTED};
const HAS_DEPTH: bool = #{WOBBLE_HAS_DEPTH};

fn own_lens() -> LensRecord {
    return unpack_lens_record(0u, lens_texels);
}

fn wall_texel(at: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(walls, linear_sampler, at / vec2<f32>(textureDimensions(walls)), 0.0);
}

fn label_at(uv: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(picture, picture_sampler, uv, 0.0);
}

fn backdrop_color(pixel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(copied_color, linear_sampler, pixel / vec2<f32>(textureDimensions(copied_color)), 0.0);
}

fn backdrop_depth(pixel: vec2<f32>) -> f32 {
    return textureLoad(copied_depth, vec2<i32>(pixel), 0).r;
}
