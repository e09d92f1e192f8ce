// Draws one pass of a stream or a puddle.

#import bevy_pbr::{mesh_bindings::mesh, mesh_functions, view_transformations::position_world_to_clip}
#import wobble::{glazing, lighting, poured, poured::Splotch}

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) glow: vec4<f32>,
    @location(4) ripples: vec4<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(3) glow: vec4<f32>,
    @location(4) ripples: vec4<f32>,
    @location(5) @interpolate(flat) flags: u32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let point = mesh_functions::get_world_from_local(in.instance_index)[3].xyz + in.position;
    return Varyings(position_world_to_clip(point), point, in.normal, in.color, in.glow, in.ripples, mesh[in.instance_index].flags);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    // Multisampling may ask for values from just outside a triangle.
    let splotch = Splotch(in.point, in.normal, saturate(in.color), max(in.glow, vec4(0.0)), in.ripples, glazing::sight_to(in.point));
    lighting::begin(in.point, in.position.xy, in.flags);
#ifdef WOBBLE_TINT
    return vec4(poured::puddle_tint(splotch), 1.0);
#else ifdef WOBBLE_GLOSS
    return glazing::finish_blended(in.point, in.position, vec4(poured::puddle_light(splotch), 0.0));
#else
    let light = glazing::finish_blended(in.point, in.position, poured::stream_light(splotch));
#ifdef WOBBLE_INSIDE
    if in.ripples.w <= 0.0 {
        discard;
    }
    return light;
#else
    return poured::half_of(light) * f32(in.ripples.w <= 0.0);
#endif
#endif
}
