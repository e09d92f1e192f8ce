// Draws cheap liquid and its glass together, on one side of the vessel's own closed skin. That is
// the near side, or the far one of a mirrored or inside-out model.

#import bevy_pbr::{forward_io::Vertex, mesh_bindings::mesh, mesh_functions, view_transformations::position_world_to_clip}
#import wobble::{cavity, fluid, fluid::{Fluid, Passage}, glazing, liquid_light, liquid_light::Entry, liquid_record}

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
    color *= in.color;
#endif
#ifdef VERTEX_UVS_A
    let texel = textureSample(glass_texture, glass_sampler, in.uv).rgb;
    color *= texel;
    if fluid::is_label(texel, glaze.usual) {
        discard;
    }
#endif
    let instance = in.instance_and_record.x;
    let record = in.instance_and_record.y;
    let liquid = liquid_record::read_fluid(record);
    let up = liquid.normal;
    var seen = liquid_light::seen_at(mesh[instance].flags, in.position, in.origin + in.point);
    let sight = -seen.V;
    let normal = select(outward, reflect(outward, sight), dot(outward, sight) > 0.0);
    let descent = max(-dot(sight, up), 1e-5);
    let glass = fluid::veil(color, saturate(dot(normal, seen.V))) * glaze.color.a;

    var light = vec4(0.0);
    if liquid_light::is_far(liquid, in.position) {
        // The vessel is taken to be round.
        let chord = 0.1 + 0.9 * dot(normal, seen.V);
        let depth = liquid.level - dot(up, in.point);
        let widths = max(chord - max(-depth, 0.0) / (descent * liquid.width), 0.0) * sign(liquid.layer_count);
        if widths + glass.a == 0.0 {
            discard;
        }
        let entry = Entry(in.point, normal, max(depth, 0.0), depth < 0.0 && widths > 0.0);
        let front = Passage(glass.rgb, vec3(0.0), vec3(1.0 - glass.a));
        light = liquid_light::from_afar(seen, liquid, entry, widths, front);
        return glazing::finish(seen, light.rgb, light.a);
    }

    let to_local = cavity::to_local(instance);
    let side = into_cavity(in.point, sight, to_local);
    var entry = Entry(side.xyz, normal, -fluid::height_above(liquid, side.xyz), false);
    var is_wet = side.w * liquid.layer_count > 0.0;
    if is_wet && entry.depth < 0.0 {
        let to_top = -entry.depth / descent;
        is_wet = cavity::run_to_wall(to_local * side.xyz, to_local * sight, to_top) >= to_top;
        entry.point += sight * to_top;
        entry.point += sight * (fluid::height_above(liquid, entry.point) / max(descent, 0.35));
        entry = Entry(entry.point, normal, 0.0, true);
    }
    if is_wet {
        var inside = seen;
        inside.world_position = vec4(in.origin + entry.point, 1.0);
        light = liquid_light::from_near(inside, liquid, entry, to_local);
    }
    if glaze.color.a > 0.0 {
        seen.N = normal;
        seen.world_normal = normal;
        light = vec4(glazing::glints(seen, glass.rgb, curvature, 0.5), glass.a) + light * (1.0 - glass.a);
    }
    return glazing::finish(seen, light.rgb, light.a);
}
