// A vessel's cavity, as the runtime's `shore.wgsl` asks for it, and where that lies.

#import bevy_pbr::mesh_functions

struct CavityMap {
    // From the vessel's space to the field's texture coordinates. `scale.w` is one cell.
    scale: vec4<f32>,
    offset: vec4<f32>,
    // The distances that 0 and 1 stand for.
    range: vec4<f32>,
    // Where the mesh that is drawn lies in the vessel.
    vessel_from_mesh: mat3x3<f32>,
    origin_in_mesh: vec3<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> field_map: CavityMap;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var field_texture: texture_3d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var field_sampler: sampler;

// The vessel's origin in the world.
fn vessel_origin(instance: u32) -> vec3<f32> {
    return (mesh_functions::get_world_from_local(instance) * vec4(field_map.origin_in_mesh, 1.0)).xyz;
}

// From the world's axes to the vessel's space.
fn vessel_axes(instance: u32) -> mat3x3<f32> {
    let inverse = mesh_functions::get_local_from_world(instance);
    return field_map.vessel_from_mesh * mat3x3(inverse[0].xyz, inverse[1].xyz, inverse[2].xyz);
}

// One cell of the field, in the vessel's space.
fn cavity_cell() -> f32 {
    return field_map.scale.w;
}

// The wall's outward direction in the vessel's space, and its distance in cells.
fn wall_at(local: vec3<f32>) -> vec4<f32> {
    let uvw = local * field_map.scale.xyz + field_map.offset.xyz;
    let stored = textureSampleLevel(field_texture, field_sampler, uvw, 0.0);
    return vec4(stored.xyz * 2.0 - 1.0, mix(field_map.range.x, field_map.range.y, stored.w));
}
