// Adds up the light of a beam's rays where they land.

#import wobble::{beams, caustic}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) from_middle: vec2<f32>,
    @location(1) @interpolate(flat) color: vec3<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Varyings {
    let splat = caustic::splat_of(beams::beam_at(index), vertex);
    let at = splat.place / f32(#{ATLAS});
    return Varyings(vec4(at.x - 1.0, 1.0 - at.y, 0.0, 1.0), splat.from_middle, splat.color);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    return vec4(caustic::splat_light(in.from_middle, in.color), 0.0);
}
