// A vessel's cavity, as a field of distances to its wall.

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
fn origin(instance: u32) -> vec3<f32> {
    return (mesh_functions::get_world_from_local(instance) * vec4(field_map.origin_in_mesh, 1.0)).xyz;
}

// From the world's axes to the vessel's space.
fn to_local(instance: u32) -> mat3x3<f32> {
    let inverse = mesh_functions::get_local_from_world(instance);
    return field_map.vessel_from_mesh * mat3x3(inverse[0].xyz, inverse[1].xyz, inverse[2].xyz);
}

// One cell of the field, in the vessel's space.
fn cell() -> f32 {
    return field_map.scale.w;
}

// The wall's outward direction in the vessel's space, and its distance in cells.
fn wall_at(local: vec3<f32>) -> vec4<f32> {
    let uvw = local * field_map.scale.xyz + field_map.offset.xyz;
    let stored = textureSampleLevel(field_texture, field_sampler, uvw, 0.0);
    return vec4(stored.xyz * 2.0 - 1.0, mix(field_map.range.x, field_map.range.y, stored.w));
}

// The wall's unit direction and how far a point is beyond it, in the world's axes and in metres.
fn shore_at(point: vec3<f32>, to_local: mat3x3<f32>) -> vec4<f32> {
    let wall = wall_at(to_local * point);
    let slope = wall.xyz * to_local + vec3(0.0, 1e-9, 0.0);
    return vec4(normalize(slope), min(wall.w * cell() * length(wall.xyz) / length(slope), select(-1e9, 1e9, wall.w > -4.0)));
}

// How far a ray from inside runs before it meets the wall, up to `limit`, in metres.
fn run_to_wall(start: vec3<f32>, ray: vec3<f32>, limit: f32) -> f32 {
    let metres_per_cell = field_map.scale.w / length(ray);
    // Each is a distance along the ray, and the wall's distance there.
    var inside = vec2(0.0, -0.3);
    var beyond = inside;
    for (var i = 0; i < 12; i++) {
        beyond.x = min(inside.x + max(-inside.y * 1.4, 1.0 + 0.5 * f32(i)) * metres_per_cell, limit);
        beyond.y = wall_at(start + ray * beyond.x).w;
        if beyond.y > 0.0 || beyond.x >= limit {
            break;
        }
        inside = beyond;
    }
    if beyond.y <= 0.0 {
        return beyond.x;
    }
    for (var i = 0; i < 2; i++) {
        let guess = mix(inside.x, beyond.x, inside.y / (inside.y - beyond.y));
        let probe = vec2(guess, wall_at(start + ray * guess).w);
        if probe.y > 0.0 {
            beyond = probe;
        } else {
            inside = probe;
        }
    }
    return mix(inside.x, beyond.x, inside.y / (inside.y - beyond.y));
}
