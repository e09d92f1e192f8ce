// Bevy's fog and tone mapping, as the runtime's `sight.wgsl` asks for them.

#import bevy_pbr::{pbr_functions, pbr_types}

fn finish(point: vec3<f32>, pixel: vec4<f32>, light: vec3<f32>, through: vec3<f32>) -> vec3<f32> {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.frag_coord = pixel;
    pbr.world_position = vec4(point, 1.0);
    var finished = pbr_functions::main_pass_post_lighting_processing(pbr, vec4(light, 1.0)).rgb;
#ifdef DISTANCE_FOG
    finished -= pbr_functions::main_pass_post_lighting_processing(pbr, vec4(0.0, 0.0, 0.0, 1.0)).rgb * through;
#endif
    return finished;
}
