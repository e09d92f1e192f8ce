// Draws cheap liquid and its glass together, on one side of the vessel's own closed skin. That is
// the near side, or the far one of a mirrored or inside-out model.

#import bevy_pbr::{forward_io::Vertex, mesh_bindings::mesh, mesh_functions, view_transformations::position_world_to_clip}
#import wobble::{cavity, fluid, glazing, glimpse, glimpse::Glimpse, lighting, liquid_record, top}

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
    out.origin = cavity::origin(in.instance_index);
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

// Where the line of sight through a point of the skin enters the cavity. `w` is 0 if it passes
// through the wall alone.
fn into_cavity(point: vec3<f32>, sight: vec3<f32>, to_local: mat3x3<f32>) -> vec4<f32> {
    let start = to_local * point;
    let on_skin = cavity::wall_at(start);
    let lean = dot(normalize(on_skin.xyz * to_local + sight * 1e-9), sight);
    let inward = sight * select(1.0, -1.0, lean > 0.0);
    let ray = to_local * inward;
    let metres_per_cell = cavity::cell() / length(ray);
    var run = 0.0;
    var gap = max(on_skin.w, 0.0);
    for (var i = 0; i < 5; i++) {
        let stride = (gap / max(abs(lean), 0.3) + 0.4) * metres_per_cell;
        let next = cavity::wall_at(start + ray * (run + stride)).w;
        if next < 0.0 {
            run += stride * gap / (gap - next);
            if lean > 0.0 {
                run += cavity::run_to_wall(start + ray * run, ray, 1e9);
            }
            return vec4(point + inward * run, 1.0);
        }
        run += stride;
        gap = next;
    }
    return vec4(0.0);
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
    let up = liquid.normal;
    let sight = glazing::sight_to(in.origin + in.point);
    let normal = select(outward, reflect(outward, sight), dot(outward, sight) > 0.0);
    let descent = max(-dot(sight, up), 1e-5);
    let pixel = glazing::pixel_size(in.position.z);
    let detail = glimpse::nearness(liquid, pixel);
    let to_local = cavity::to_local(instance);

    // From afar, the vessel is taken to be round, and to have no wall.
    let chord = (0.1 - 0.9 * dot(normal, sight)) * liquid.width;
    var side = vec4(in.point, 1.0);
    if detail > 0.0 {
        let found = into_cavity(in.point, sight, to_local);
        side = mix(side, vec4(select(in.point, found.xyz, found.w > 0.0), found.w), detail);
    }
    var to_top = max(top::height_above(liquid, side.xyz), 0.0) / descent;
    let on_top = to_top > 0.0;
#ifdef WOBBLE_STIRRED
    let across = cavity::run_to_wall(to_local * side.xyz, to_local * sight, 1e9);
    let found = top::run_to_top(liquid, side.xyz, sight, across);
    to_top = select(0.0, select(1e9, found, found < across), on_top);
#endif
    var entry = side.xyz + sight * min(to_top, 8.0 * liquid.width);
    var reach = max(chord - to_top, 0.0);
    var shore = vec4(0.0, 0.0, 0.0, -1e9);
    if on_top {
        shore = cavity::shore_at(entry, to_local);
    }
    var path = glimpse::dip_in(liquid, entry, normal, on_top, shore, sight);
    if detail > 0.0 {
        reach = mix(reach, cavity::run_to_wall(to_local * entry, to_local * path.wet.heading, path.wet.reach), detail);
    }
    let is_wet = !on_top || (shore.w < 0.0 && to_top < 8.0 * liquid.width);
    path.wet.reach = f32(is_wet) * reach * side.w * sign(liquid.layer_count);
    if path.wet.reach + glaze.color.a == 0.0 {
        discard;
    }
    lighting::begin(in.origin + in.point, in.position.xy, mesh[instance].flags);
    let seen = Glimpse(in.origin, in.point, sight, normal, curvature, pixel, color, 2.0 * glaze.color.a);
    return glazing::finish_blended(in.origin + in.point, in.position, glimpse::glimpse_through(seen, liquid, path));
}
