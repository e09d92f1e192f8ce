// A game's own shader, written against the first release. It names all that `wobble::deform` had.

#import bevy_pbr::{forward_io::{Vertex, VertexOutput}, mesh_functions, view_transformations::position_world_to_clip}
#import wobble::{deform, deform::{Flag, Jelly, Spot}, deform_record}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> zero: vec4<f32>;

// Zero, in a way that no compiler can see.
fn the_rest(rest: Spot) -> vec3<f32> {
    let full = vec4(0.0, 0.0, 0.0, 1.0);
    let jelly = Jelly(full, vec4(0.0, 1.0, 0.0, 0.0), zero, vec4(1.0, 0.0, 0.0, 0.0));
    let flag = Flag(vec4(-2.0, 2.0, 0.0, 4.0), vec4(0.0, -1.0, 0.0, 4.0), vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0), vec4(0.0, 10.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0));
    let cloth = vec3(1.0, 1.0, 0.0);
    var spot = deform::swell(rest, rest, zero, rest.du, full);
    spot = deform::displaced(spot, rest, rest.dv, deform::product(zero, full));
    spot = deform::ripple(spot, rest, jelly, deform::ring(rest.position, full, jelly) * zero.x, rest.du, full);
    spot = deform::bend(deform::sway(spot, rest, jelly, full), rest, flag, full, 0.0);
    let point = deform::bend_point(deform::sway_point(spot.position, jelly, 1.0), flag, 1.0, 0.0);
    return point - rest.position + deform::shell_offset(zero, rest.du, rest.dv, 1.0)
        + deform::swing(deform::hang(deform::flutter(cloth, flag, 1.0), flag, 1.0, 0.0), flag, 1.0, 1.0) - cloth
        + vec3(deform::pleat(zero, 1.0) + deform::ramp(zero.x, 1.0), 0.0);
}

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    let rest = Spot(in.position, vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0));
    let travel = vec4(deform::TAU, 0.0, 0.0, 0.0);
    let spot = deform::wave(rest, rest, travel, vec4(0.0, 0.2, 0.0, 0.0), vec4(0.0, 0.0, 0.0, 1.0));
    var out: VertexOutput;
    out.position = position_world_to_clip(spot.position + the_rest(rest));
    out.instance_index = in.instance_index;
    return out;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let beat = deform_record::beat(mesh_functions::get_tag(in.instance_index));
    return vec4(1.0 - beat, 0.0, beat, 1.0);
}
