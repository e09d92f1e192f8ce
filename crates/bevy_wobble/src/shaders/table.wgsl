// The table of records. A record starts at the texel that its meshes' tag names.

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var records: texture_2d<f32>;

const WIDTH: u32 = 2048u;

fn texel(index: u32) -> vec4<f32> {
    return textureLoad(records, vec2(index % WIDTH, index / WIDTH), 0);
}
