// Reads a liquid from the table. Two texels follow it for each layer, from the bottom up: colour
// and opacity, then glow and the offset of the layer's top.

#import wobble::{fluid::Fluid, table::texel}

fn read(record: u32) -> Fluid {
    return Fluid(
        texel(record),
        texel(record + 1u),
        texel(record + 2u),
        texel(record + 3u),
        texel(record + 4u),
        texel(record + 5u),
        texel(record + 6u),
    );
}

fn layer_tint(record: u32, layer: u32) -> vec4<f32> {
    return texel(record + 7u + 2u * layer);
}

fn layer_glow_and_top(record: u32, layer: u32) -> vec4<f32> {
    return texel(record + 8u + 2u * layer);
}
