// Single looks at Bevy's shadow maps, as the runtime's `matt.wgsl` asks for them. Bevy's own functions take nine.

#import bevy_pbr::{mesh_view_bindings::{clustered_lights, lights}, mesh_view_types, shadow_sampling, shadows}
#import bevy_render::maths::orthonormalize
#import wobble::lighting::{clustered_id, shaded, spot_axis}

fn lamp_grain(index: u32, point: vec3<f32>) -> f32 {
    if !shaded.takes_shadows {
        return 0.0;
    }
    if index < lights.n_directional_lights {
        let sun = &lights.directional_lights[index];
        let cascade = shadows::get_cascade_index(index, shaded.view_z);
        let has_map = ((*sun).flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
        return select(0.0, (*sun).cascades[cascade].texel_size, has_map && cascade < (*sun).num_cascades);
    }
    let light = &clustered_lights.data[clustered_id(index)];
    let has_map = ((*light).flags & mesh_view_types::POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
    // The bias is about a texel for each metre from the lamp, unless a game has taken it away.
    let spread = max((*light).shadow_normal_bias, 1e-3);
    return select(0.0, 0.5 * spread * distance(point, (*light).position_radius.xyz), has_map);
}

fn lamp_tap(index: u32, point: vec3<f32>, normal: vec3<f32>, grain: f32) -> f32 {
    if grain == 0.0 {
        return 1.0;
    }
    // A place in a flat map, with its depth; `w` is 0 outside the map.
    var place: vec4<f32>;
    var layer: i32;
    if index < lights.n_directional_lights {
        let sun = &lights.directional_lights[index];
        let cascade = shadows::get_cascade_index(index, shaded.view_z);
        let lifted = point + normal * ((*sun).shadow_normal_bias * grain) + (*sun).direction_to_light * (*sun).shadow_depth_bias;
        place = shadows::world_to_directional_light_local(index, cascade, vec4(lifted, 1.0));
        layer = i32((*sun).depth_texture_base_index + cascade);
    } else {
        let id = clustered_id(index);
        let light = &clustered_lights.data[id];
        let direct = point - (*light).position_radius.xyz;
        let ray = direct + normal * (2.0 * grain) - normalize(direct) * (*light).shadow_depth_bias;
        if ((*light).flags & mesh_view_types::POINT_LIGHT_FLAGS_SPOT_LIGHT_BIT) == 0u {
            let projection = (*light).light_custom_data;
            let clip = projection.zw - projection.xy * max(abs(ray.x), max(abs(ray.y), abs(ray.z)));
            return shadow_sampling::sample_shadow_cubemap_hardware(vec3(ray.xy, -ray.z), clip.x / clip.y, id);
        }
        let seen = ray * orthonormalize(-spot_axis(id));
        let uv = 0.5 + vec2(-0.5, 0.5) * seen.xy / ((*light).spot_light_tan_angle * seen.z);
        place = vec4(uv, -(*light).shadow_map_near_z / seen.z, f32(seen.z < 0.0));
        layer = i32(id) + lights.spot_light_shadowmap_offset;
    }
    return select(1.0, shadow_sampling::sample_shadow_map_hardware(place.xy, place.z, layer), place.w > 0.0);
}
