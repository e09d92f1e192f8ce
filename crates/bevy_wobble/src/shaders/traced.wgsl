// Draws a refracting vessel on its hull.

#import bevy_pbr::{mesh_functions, view_transformations}
#import wobble::{glazing, lens, screen, top, trace, traced_pixel, vessel_io, vessel_io::Varyings}

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let model = mesh_functions::get_world_from_local(in.instance_index);
    let inverse = mesh_functions::get_local_from_world(in.instance_index);
    let to_mesh = mat3x3(inverse[0].xyz, inverse[1].xyz, inverse[2].xyz);
    let point = (model * vec4(in.position, 0.0)).xyz;
    let back = glazing::sight_to(model[3].xyz + point) * (trace::HULL_SETBACK * trace::body_of(lens::own_lens(), to_mesh, vec3(0.0)).width);
    var out = vessel_io::varyings_of(in.instance_index, to_mesh, point, normalize(in.normal * to_mesh) * length(in.normal));
    out.position = screen::clip_of(model[3].xyz + point + back);
    return out;
}

struct Output {
    @location(0) color: vec4<f32>,
#ifdef WOBBLE_DEPTH_OF_LIQUID
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(in: Varyings) -> Output {
    let liquid = vessel_io::fluid_in(in);
    top::load_top(liquid);
    let origin = vec3(in.x.w, in.y.w, in.z.w);
    let own = lens::own_lens();
    let body = trace::body_of(own, transpose(mat3x3(in.x.xyz, in.y.xyz, in.z.xyz)), vec3(0.0));
#ifdef WOBBLE_FROM_EYE
    let at_eye = view_transformations::frag_coord_to_ndc(vec4(in.position.xy, 1.0, 1.0));
    let start = view_transformations::position_ndc_to_world(at_eye) - origin;
    let skin = vec3(0.0);
#else
    let start = in.point;
    let skin = in.normal;
#endif
    let entry = traced_pixel::Entry(origin, start, mat2x3(dpdx(start), dpdy(start)), skin);
    let shaded = traced_pixel::shade(own, body, liquid, entry, in.position, in.record_flags_and_range.y);

    var out: Output;
    out.color = shaded.color;
#ifdef WOBBLE_DEPTH_OF_LIQUID
    let clip = screen::clip_of(shaded.wet_point.xyz);
    out.depth = select(in.position.z, min(clip.z / clip.w, 1.0), shaded.wet_point.w > 0.0);
#endif
#ifdef WOBBLE_BARE
    if all(out.color == vec4(0.0)) {
        discard;
    }
#endif
#ifdef VISIBILITY_RANGE_DITHER
    bevy_pbr::pbr_functions::visibility_range_dither(in.position, bitcast<i32>(in.record_flags_and_range.z));
#endif
    return out;
}
