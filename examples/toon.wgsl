#import bevy_pbr::{forward_io::VertexOutput, mesh_functions::get_tag}
#import wobble::deform_record

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> color: vec4<f32>;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    // The normal is that of the deformed surface, so the bands follow each ripple.
    let light = dot(normalize(in.world_normal), normalize(vec3(-1.0, 2.0, 1.5)));
    let band = 0.3 + 0.35 * step(0.1, light) + 0.35 * step(0.7, light);
    let beat = deform_record::beat(get_tag(in.instance_index));
    return vec4(mix(color.rgb, vec3(1.0, 0.2, 0.3), beat) * band, 1.0);
}
