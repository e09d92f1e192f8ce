// Cheap liquid in shadow maps: what is under its plane, and paler the clearer it is.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}
#import wobble::{cavity, fluid, liquid_record}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    // The height above the plane, the darkness, and the depth before it was clamped.
    @location(0) values: vec3<f32>,
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) position: vec3<f32>) -> Varyings {
    let model = mesh_functions::get_world_from_local(instance);
    let record = mesh_functions::get_tag(instance);
    let liquid = liquid_record::read_fluid(record);
    let point = (model * vec4(position, 0.0)).xyz + (model[3].xyz - cavity::vessel_origin(instance));
    let darkness = fluid::shade_of_liquid(liquid, liquid_record::read_fluid_layers(record, 0u), false);
    var out: Varyings;
    out.position = position_world_to_clip((model * vec4(position, 1.0)).xyz);
    out.values = vec3(fluid::height_above_plane(liquid, point), darkness, out.position.z);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.position.z = min(out.position.z, 1.0);
#endif
    return out;
}

@fragment
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
fn fragment(in: Varyings) -> @builtin(frag_depth) f32 {
#else
fn fragment(in: Varyings) {
#endif
    if in.values.x >= 0.0 || !fluid::shades(in.position.xy, in.values.y) {
        discard;
    }
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    return in.values.z;
#endif
}
