#import bevy_pbr::{forward_io::{Vertex, VertexOutput}, mesh_functions, view_transformations}

// x is the phase.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> wave: vec4<f32>;

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    let angle = 40.0 * in.position.x - wave.x;
    let height = 0.018 * in.uv.x;
    let position = in.position + vec3(0.0, 0.0, height * sin(angle));
    let normal = vec3(-40.0 * height * cos(angle), 0.0, 1.0);
    let world_from_local = mesh_functions::get_world_from_local(in.instance_index);
    var out: VertexOutput;
    out.world_position = mesh_functions::mesh_position_local_to_world(world_from_local, vec4(position, 1.0));
    out.position = view_transformations::position_world_to_clip(out.world_position.xyz);
    out.world_normal = mesh_functions::mesh_normal_local_to_world(normal, in.instance_index);
    out.uv = in.uv;
    out.instance_index = in.instance_index;
    return out;
}
