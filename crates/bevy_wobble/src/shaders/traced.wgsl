// Draws a refracting vessel on its hull.

#import bevy_pbr::{mesh_bindings::mesh, mesh_functions, view_transformations}
#import wobble::{fluid, glazing, lens, screen, table::texel, trace, traced_pixel}

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    // The rest is the same all over a vessel, and is cheaper to pass on than to fetch for each pixel.
    @location(2) @interpolate(flat) record_flags_and_range: vec3<u32>,
    // The rows of the matrix from the world's axes to the vessel's space, with its origin in w.
    @location(3) @interpolate(flat) x: vec4<f32>,
    @location(4) @interpolate(flat) y: vec4<f32>,
    @location(5) @interpolate(flat) z: vec4<f32>,
    // The texels that `fluid::unpack_fluid` takes.
    @location(6) @interpolate(flat) first_texel: vec4<f32>,
    @location(7) @interpolate(flat) second_texel: vec4<f32>,
    @location(8) @interpolate(flat) third_texel: vec4<f32>,
    @location(9) @interpolate(flat) fourth_texel: vec4<f32>,
    @location(10) @interpolate(flat) fifth_texel: vec4<f32>,
    @location(11) @interpolate(flat) sixth_texel: vec4<f32>,
    @location(12) @interpolate(flat) seventh_texel: vec4<f32>,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let model = mesh_functions::get_world_from_local(in.instance_index);
    let record = mesh_functions::get_tag(in.instance_index);
    let inverse = mesh_functions::get_local_from_world(in.instance_index);
    let to_mesh = mat3x3(inverse[0].xyz, inverse[1].xyz, inverse[2].xyz);
    let rows = transpose(to_mesh);
    let point = (model * vec4(in.position, 0.0)).xyz;
    // A little farther than the glass, so that a label which lies on it is in front.
    let back = glazing::sight_to(model[3].xyz + point) * (0.003 * trace::body_of(lens::own_lens(), to_mesh, vec3(0.0)).width);
    var dither = 0;
#ifdef VISIBILITY_RANGE_DITHER
    dither = mesh_functions::get_visibility_range_dither_level(in.instance_index, model[3]);
#endif
    return Varyings(
        screen::clip_of(model[3].xyz + point + back),
        point,
        normalize(in.normal * to_mesh) * length(in.normal),
        vec3(record, mesh[in.instance_index].flags, bitcast<u32>(dither)),
        vec4(rows[0], model[3].x), vec4(rows[1], model[3].y), vec4(rows[2], model[3].z),
        texel(record), texel(record + 1u), texel(record + 2u), texel(record + 3u),
        texel(record + 4u), texel(record + 5u), texel(record + 6u),
    );
}

struct Output {
    @location(0) color: vec4<f32>,
#ifdef WOBBLE_DEPTH_OF_LIQUID
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(in: Varyings) -> Output {
    let liquid = fluid::unpack_fluid(
        in.record_flags_and_range.x,
        array(in.first_texel, in.second_texel, in.third_texel, in.fourth_texel, in.fifth_texel, in.sixth_texel, in.seventh_texel),
    );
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
