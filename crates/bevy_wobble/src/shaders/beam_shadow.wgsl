// Multiplies the picture by a beam's shadow, on the near faces of the box that it falls in.

#import bevy_pbr::{mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT, view_transformations}
#import wobble::{beams, caustic, glazing, lighting, screen}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) beam: u32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Varyings {
    let beam = beams::beam_at(index);
    var is_cut = false;
    for (var i = 0u; i < 8u; i++) {
        let clip = screen::clip_of(caustic::shadow_corner(beam, vec3<f32>(vec3(i & 1u, (i >> 1u) & 1u, i >> 2u))));
        is_cut = is_cut || clip.z > clip.w;
    }
    // A cube as one strip of 14 vertices: a bit of each mask for each.
    var corner = vec3<f32>((vec3(0x287au, 0x02afu, 0x31e3u) >> vec3(vertex)) & vec3(1u));
    // Where the near plane cuts the box, it is turned inside out, and passes the depth test everywhere.
    corner.x = select(corner.x, 1.0 - corner.x, is_cut);
    let clip = screen::clip_of(caustic::shadow_corner(beam, corner));
    return Varyings(vec4(clip.xy, select(clip.z, clip.w, is_cut), clip.w), index);
}

fn drawn_at(pixel: vec2<f32>) -> vec3<f32> {
    let depth = max(textureLoad(beams::scene_depth, vec2<i32>(pixel), 0).r, 1e-9);
    let uv = (pixel - screen::viewport().xy) / screen::viewport().zw;
    return view_transformations::position_ndc_to_world(vec3(view_transformations::uv_to_ndc(uv), depth));
}

// The shorter step to a neighbour, which is on the same surface.
fn tangent(pixel: vec2<f32>, point: vec3<f32>, step: vec2<f32>) -> vec3<f32> {
    let after = drawn_at(pixel + step) - point;
    let before = point - drawn_at(pixel - step);
    return normalize(select(after, before, length(before) < length(after)));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let beam = beams::beam_at(in.beam);
    let point = drawn_at(in.position.xy);
    let passed = caustic::passed_to(beam, point);
    if !any(abs(passed - 1.0) > vec3(0.004)) {
        discard;
    }
    let across = cross(tangent(in.position.xy, point, vec2(1.0, 0.0)), tangent(in.position.xy, point, vec2(0.0, 1.0)));
    let normal = normalize(across) * -sign(dot(across, glazing::sight_to(point)));
    lighting::begin(point, in.position.xy, MESH_FLAGS_SHADOW_RECEIVER_BIT);
    // The blend doubles this, so that a picture which stops at white can be brightened too.
    return vec4(0.5 * caustic::shadow_on(beam, point, normal, passed), 1.0);
}
