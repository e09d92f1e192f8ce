// What a vessel's vertices pass on to its pixels, whether it is cheap or refracts.

#import bevy_pbr::{mesh_bindings::mesh, mesh_functions}
#import wobble::{fluid, fluid::Fluid, table::texel}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    // The rest is the same all over a vessel, and is cheaper to pass on than to fetch for each pixel.
    @location(2) @interpolate(flat) record_flags_and_range: vec3<u32>,
    // The rows of the matrix from the world's axes to the vessel's space, with its origin in w.
    @location(3) @interpolate(flat) x: vec4<f32>,
    @location(4) @interpolate(flat) y: vec4<f32>,
    @location(5) @interpolate(flat) z: vec4<f32>,
    // The texels that `fluid::unpack_fluid` takes.
    @location(6) @interpolate(flat) first_texel: vec4<f32>,
    @location(7) @interpolate(flat) second_texel: vec4<f32>,
    @location(8) @interpolate(flat) third_texel: vec4<f32>,
    @location(9) @interpolate(flat) fourth_texel: vec4<f32>,
    @location(10) @interpolate(flat) fifth_texel: vec4<f32>,
    @location(11) @interpolate(flat) sixth_texel: vec4<f32>,
    @location(12) @interpolate(flat) seventh_texel: vec4<f32>,
}

// With no `position` yet. `point` is from the vessel's origin, in the world's axes.
fn varyings_of(instance: u32, to_mesh: mat3x3<f32>, point: vec3<f32>, normal: vec3<f32>) -> Varyings {
    let origin = mesh_functions::get_world_from_local(instance)[3];
    let record = mesh_functions::get_tag(instance);
    let rows = transpose(to_mesh);
    var dither = 0;
#ifdef VISIBILITY_RANGE_DITHER
    dither = mesh_functions::get_visibility_range_dither_level(instance, origin);
#endif
    return Varyings(
        vec4(0.0),
        point,
        normal,
        vec3(record, mesh[instance].flags, bitcast<u32>(dither)),
        vec4(rows[0], origin.x), vec4(rows[1], origin.y), vec4(rows[2], origin.z),
        texel(record), texel(record + 1u), texel(record + 2u), texel(record + 3u),
        texel(record + 4u), texel(record + 5u), texel(record + 6u),
    );
}

fn fluid_in(in: Varyings) -> Fluid {
    return fluid::unpack_fluid(
        in.record_flags_and_range.x,
        array(in.first_texel, in.second_texel, in.third_texel, in.fourth_texel, in.fifth_texel, in.sixth_texel, in.seventh_texel),
    );
}
