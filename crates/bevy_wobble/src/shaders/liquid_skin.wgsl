// Draws cheap liquid and its glass together, on the vessel's own closed skin.

#import bevy_pbr::{forward_io::Vertex, mesh_bindings::mesh, mesh_functions, view_transformations::position_world_to_clip}
#import wobble::{cavity, cheap, fluid, glazing, glimpse, glimpse::Glimpse, lighting, liquid_record, top}

struct Glaze {
    // The glass's colour, and 0 where no glass is drawn.
    color: vec4<f32>,
    // Its colour in the texture, and 1 if the texture has labels.
    usual: vec4<f32>,
    uv_transform: mat3x3<f32>,
    // 1 if the texture uses the second UVs.
    uv_set: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(3) var<uniform> glaze: Glaze;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var glass_texture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var glass_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4<f32>,
    // From the vessel's origin.
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) origin: vec3<f32>,
    @location(3) @interpolate(flat) instance_and_record: vec2<u32>,
#ifdef VERTEX_UVS_A
    @location(4) uv: vec2<f32>,
#endif
#ifdef VERTEX_COLORS
    @location(5) color: vec3<f32>,
#endif
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let model = mesh_functions::get_world_from_local(in.instance_index);
    var out: Varyings;
    out.origin = cavity::vessel_origin(in.instance_index);
    out.point = (model * vec4(in.position, 0.0)).xyz + (model[3].xyz - out.origin);
    out.position = position_world_to_clip((model * vec4(in.position, 1.0)).xyz);
    out.normal = mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index);
    out.instance_and_record = vec2(in.instance_index, mesh_functions::get_tag(in.instance_index));
#ifdef VERTEX_UVS_A
    var uv = in.uv;
#ifdef VERTEX_UVS_B
    uv = mix(uv, in.uv_b, glaze.uv_set);
#endif
    out.uv = (glaze.uv_transform * vec3(uv, 1.0)).xy;
#endif
#ifdef VERTEX_COLORS
    out.color = in.color.rgb;
#endif
    return out;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let outward = normalize(in.normal);
    let curvature = length(fwidth(outward));
    var color = glaze.color.rgb;
#ifdef VERTEX_COLORS
    // Multisampling may ask for values from just outside a triangle.
    color *= max(in.color, vec3(0.0));
#endif
#ifdef VERTEX_UVS_A
    let texel = textureSampleLevel(glass_texture, glass_sampler, in.uv, 0.0).rgb;
    color *= texel;
    if fluid::is_label(texel, glaze.usual) {
        discard;
    }
#endif
    let instance = in.instance_and_record.x;
    let record = in.instance_and_record.y;
    let liquid = liquid_record::read_fluid(record);
    top::load_top(liquid);
    let sight = glazing::sight_to(in.origin + in.point);
    let normal = cheap::toward_eye(outward, sight);
    let seen = Glimpse(in.origin, in.point, sight, normal, curvature, glazing::pixel_size(in.position.z), color, 2.0 * glaze.color.a);
    let path = cheap::path_in_skin(liquid, seen, cavity::vessel_axes(instance));
    if path.wet.reach + glaze.color.a == 0.0 {
        discard;
    }
    lighting::begin(in.origin + in.point, in.position.xy, mesh[instance].flags);
    return glazing::finish_blended(in.origin + in.point, in.position, glimpse::glimpse_through(seen, liquid, path));
}
