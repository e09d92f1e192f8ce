// Bevy's lights, as the runtime's `lamps.wgsl` asks for them. Call `begin` first.

#import bevy_pbr::{
    clustered_forward,
    clustered_forward::ClusterableObjectIndexRanges,
    lighting,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{clustered_lights, lights, view},
    mesh_view_types,
    shadows,
}
#ifdef ENVIRONMENT_MAP
#import bevy_pbr::environment_map
#endif
#ifdef IRRADIANCE_VOLUME
#import bevy_pbr::irradiance_volume
#endif
#import wobble::path::Lamp

struct Fragment {
    point: vec3<f32>,
    pixel: vec2<f32>,
    view_z: f32,
    takes_shadows: bool,
    ranges: ClusterableObjectIndexRanges,
}

var<private> shaded: Fragment;

fn begin(point: vec3<f32>, pixel: vec2<f32>, mesh_flags: u32) {
    let view_z = (view.view_from_world * vec4(point, 1.0)).z;
    let cluster = clustered_forward::view_fragment_cluster_index(pixel, view_z, view.clip_from_view[3].w == 1.0);
    let takes_shadows = (mesh_flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u;
    shaded = Fragment(point, pixel, view_z, takes_shadows, clustered_forward::unpack_clusterable_object_index_ranges(cluster));
}

// Directional lights come first, and then the points and spots of the cluster.
fn lamp_count() -> u32 {
    return lights.n_directional_lights + shaded.ranges.first_reflection_probe_index_offset - shaded.ranges.first_point_light_index_offset;
}

fn clustered_id(index: u32) -> u32 {
    return clustered_forward::get_clusterable_object_id(shaded.ranges.first_point_light_index_offset + index - lights.n_directional_lights);
}

fn spot_axis(id: u32) -> vec3<f32> {
    let level = clustered_lights.data[id].light_custom_data.xy;
    let points_down = (clustered_lights.data[id].flags & mesh_view_types::POINT_LIGHT_FLAGS_SPOT_LIGHT_Y_NEGATIVE) != 0u;
    return vec3(level.x, sqrt(saturate(1.0 - dot(level, level))) * select(1.0, -1.0, points_down), level.y);
}

// White that faces along `normal`, with no shine.
fn matt(point: vec3<f32>, normal: vec3<f32>) -> lighting::LightingInput {
    var input: lighting::LightingInput;
    input.layers[0] = lighting::LayerLightingInput(normal, normal, 1.0, 1.0, 1.0);
    input.P = point;
    input.V = normal;
    input.diffuse_color = vec3(1.0);
    input.F_ab = vec2(1.0, 0.0);
    return input;
}

fn lamp_at(index: u32, point: vec3<f32>) -> Lamp {
    let white = view.exposure / 3.1415927;
    if index < lights.n_directional_lights {
        let toward = lights.directional_lights[index].direction_to_light;
#ifdef ATMOSPHERE
        var input = matt(point, toward);
        return Lamp(toward, 1e9, lighting::directional_light(index, &input, true) * view.exposure);
#else
        return Lamp(toward, 1e9, lights.directional_lights[index].color.rgb * white);
#endif
    }
    let light = &clustered_lights.data[clustered_id(index)];
    let offset = (*light).position_radius.xyz - point;
    let toward = normalize(offset);
    var share = lighting::getDistanceAttenuation(dot(offset, offset), (*light).color_inverse_square_range.w);
    if ((*light).flags & mesh_view_types::POINT_LIGHT_FLAGS_SPOT_LIGHT_BIT) != 0u {
        let cone = (*light).light_custom_data;
        let in_cone = saturate(cone.w - dot(spot_axis(clustered_id(index)), toward) * cone.z);
        share *= in_cone * in_cone;
    }
    return Lamp(toward, length(offset), (*light).color_inverse_square_range.rgb * (share * white));
}

fn lamp_reaches(index: u32, point: vec3<f32>, normal: vec3<f32>) -> f32 {
    if !shaded.takes_shadows {
        return 1.0;
    }
    if index < lights.n_directional_lights {
        if (lights.directional_lights[index].flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) == 0u {
            return 1.0;
        }
        return shadows::fetch_directional_shadow(index, vec4(point, 1.0), normal, shaded.view_z, shaded.pixel);
    }
    let id = clustered_id(index);
    let light = &clustered_lights.data[id];
    if ((*light).flags & mesh_view_types::POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) == 0u {
        return 1.0;
    }
    if ((*light).flags & mesh_view_types::POINT_LIGHT_FLAGS_SPOT_LIGHT_BIT) != 0u {
        return shadows::fetch_spot_shadow(id, vec4(point, 1.0), normal, (*light).shadow_map_near_z, shaded.pixel);
    }
    return shadows::fetch_point_shadow(id, vec4(point, 1.0), normal, shaded.pixel);
}

fn ambient(normal: vec3<f32>) -> vec3<f32> {
    var ranges = shaded.ranges;
    var light = vec3(0.0);
#ifdef IRRADIANCE_VOLUME
    light = irradiance_volume::irradiance_volume_light(shaded.point, normal, &ranges);
#else ifdef ENVIRONMENT_MAP
    light = environment_map::compute_radiances(matt(shaded.point, normal).layers[0], &ranges, shaded.point, false).irradiance;
#endif
#ifdef AREA_LIGHT_LUTS
    var input = matt(shaded.point, normal);
    for (var i = 0u; i < lights.n_rect_lights; i++) {
        light += lighting::rect_light(i, &input, true);
    }
#endif
    return (light + lights.ambient_color.rgb) * view.exposure;
}

fn sky(heading: vec3<f32>, roughness: f32) -> vec3<f32> {
    var light = lights.ambient_color.rgb;
#ifdef ENVIRONMENT_MAP
    var ranges = shaded.ranges;
    let input = lighting::LayerLightingInput(heading, heading, 1.0, roughness, roughness * roughness);
    light += environment_map::compute_radiances(input, &ranges, shaded.point, true).radiance;
#endif
    return light * view.exposure;
}
