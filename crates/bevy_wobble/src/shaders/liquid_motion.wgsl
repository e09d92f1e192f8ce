// The motion vectors of liquid, which goes with its vessel.

#import bevy_pbr::{mesh_functions, mesh_view_bindings::view, prepass_bindings::previous_view_uniforms}
#import wobble::{fluid, liquid_record}
#ifndef WOBBLE_TRACED
#import wobble::cavity
#endif

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) clip: vec4<f32>,
    @location(1) last_clip: vec4<f32>,
    // From the vessel's origin.
    @location(2) point: vec3<f32>,
    @location(3) @interpolate(flat) record: u32,
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) position: vec3<f32>) -> Varyings {
    let model = mesh_functions::get_world_from_local(instance);
    let now = model * vec4(position, 1.0);
    let last = mesh_functions::get_previous_world_from_local(instance) * vec4(position, 1.0);
#ifdef WOBBLE_TRACED
    let origin = model[3].xyz;
#else
    let origin = cavity::vessel_origin(instance);
#endif
    return Varyings(
        view.clip_from_world * now,
        view.unjittered_clip_from_world * now,
        previous_view_uniforms.clip_from_world * last,
        now.xyz - origin,
        mesh_functions::get_tag(instance),
    );
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec2<f32> {
    // What shows through empty glass is mostly the background, which keeps its own motion.
    let liquid = liquid_record::read_fluid(in.record);
    if liquid.layer_count == 0.0 || fluid::height_above_plane(liquid, in.point) > 0.0 {
        discard;
    }
    return (in.clip.xy / in.clip.w - in.last_clip.xy / in.last_clip.w) * vec2(0.5, -0.5);
}
