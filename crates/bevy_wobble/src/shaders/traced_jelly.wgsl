// Draws a refracting jelly, after `deform_vertex.wgsl`. Rays enter at its deformed surface, and cross its shape at rest.

#import bevy_pbr::mesh_bindings::mesh
#import wobble::{fluid::Fluid, lens, trace, traced_pixel}

// The rows of the matrix for its UVs, and in the first one's w, 1 if its texture uses the second set.
@group(#{MATERIAL_BIND_GROUP}) @binding(7) var<uniform> uv_rows: array<vec4<f32>, 2>;

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    @location(1) world_normal: vec3<f32>,
#ifdef VERTEX_UVS_A
    @location(2) uv: vec2<f32>,
#endif
#ifdef VERTEX_UVS_B
    @location(3) uv_b: vec2<f32>,
#endif
#ifdef VERTEX_COLORS
    @location(5) color: vec4<f32>,
#endif
    @location(6) @interpolate(flat) instance_index: u32,
#ifdef VISIBILITY_RANGE_DITHER
    @location(7) @interpolate(flat) visibility_range_dither: i32,
#endif
    @location(8) to_mesh_x: vec4<f32>,
    @location(9) to_mesh_y: vec4<f32>,
    @location(10) to_mesh_z: vec4<f32>,
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    var own = lens::own_lens();
#ifdef VERTEX_UVS_A
    var uv = vec3(in.uv, 1.0);
#ifdef VERTEX_UVS_B
    uv = mix(uv, vec3(in.uv_b, 1.0), uv_rows[0].w);
#endif
    own.tint *= textureSample(lens::picture, lens::picture_sampler, vec2(dot(uv_rows[0].xyz, uv), dot(uv_rows[1].xyz, uv))).rgb;
#endif
#ifdef VERTEX_COLORS
    own.tint *= in.color.rgb;
#endif
    own.tint = max(own.tint, vec3(0.002));
    let point = in.world_position.xyz;
    let to_mesh = transpose(mat3x3(in.to_mesh_x.xyz, in.to_mesh_y.xyz, in.to_mesh_z.xyz));
    let body = trace::body_of(own, to_mesh, vec3(in.to_mesh_x.w, in.to_mesh_y.w, in.to_mesh_z.w));
    let entry = traced_pixel::Entry(point, vec3(0.0), mat2x3(dpdx(point), dpdy(point)), normalize(in.world_normal));
    let shaded = traced_pixel::shade(own, body, Fluid(), entry, in.position, mesh[in.instance_index].flags);
#ifdef VISIBILITY_RANGE_DITHER
    bevy_pbr::pbr_functions::visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    return shaded.color;
}
