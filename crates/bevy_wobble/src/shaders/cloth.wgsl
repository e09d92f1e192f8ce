// Solid cloth, lit by Bevy, with the light that comes through it. Bevy's own diffuse transmission costs a second
// whole pass over the lamps.

#import bevy_pbr::{decal::clustered::apply_decals, forward_io::VertexOutput, pbr_fragment, pbr_functions}
#import wobble::{glazing, lighting, matt}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
#ifdef VISIBILITY_RANGE_DITHER
    pbr_functions::visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    var surface = pbr_fragment::pbr_input_from_standard_material(in, is_front);
    surface.material.base_color = pbr_functions::alpha_discard(surface.material, surface.material.base_color);
    apply_decals(&surface);

    let cloth = surface.material;
    let far_side = in.world_position.xyz - surface.world_normal * cloth.thickness;
    lighting::begin(far_side, in.position.xy, surface.flags);
    let passed = cloth.base_color.rgb * ((1.0 - cloth.metallic) * cloth.diffuse_transmission);
    let glow = passed * matt::matt_white(far_side, -surface.N, glazing::pixel_size(in.position.z));
    let color = pbr_functions::apply_pbr_lighting(surface) + vec4(glow, 0.0);
    return pbr_functions::main_pass_post_lighting_processing(surface, color);
}
