// Draws cheap liquid on its cavity's walls, and on the grid of a meshed top while that is a plane.

#import bevy_pbr::{
    mesh_functions,
    mesh_view_bindings::view,
    view_transformations::position_world_to_clip,
}
#import wobble::{cavity, cheap, glazing, glimpse::Glimpse, lighting, liquid_record, top, vessel_io, vessel_io::Varyings}

#ifdef WOBBLE_STIRRED
const STIRRED: bool = true;
#else
const STIRRED: bool = false;
#endif

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    // On the grid, z is 2 and xy runs from -1 to 1.
    @location(1) normal: vec3<f32>,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let model = mesh_functions::get_world_from_local(in.instance_index);
    let record = mesh_functions::get_tag(in.instance_index);
    let liquid = liquid_record::read_fluid(record);
    var out = vessel_io::varyings_of(
        in.instance_index,
        cavity::vessel_axes(in.instance_index),
        (model * vec4(in.position, 0.0)).xyz,
        mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index),
    );
    if in.normal.z > 1.5 {
        out.normal = vec3(0.0);
        out.point = cheap::on_meshed_top(liquid, in.normal.xy);
    }
    out.position = position_world_to_clip(model[3].xyz + out.point);
    if liquid.layer_count == 0.0 || (STIRRED && in.normal.z > 1.5) {
        out.position = vec4(0.0, 0.0, -1.0, 1.0);
    }
    return out;
}

struct Output {
    @location(0) color: vec4<f32>,
#ifdef WOBBLE_STIRRED
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> Output {
    // Derivatives are taken before any pixel is discarded.
    let curvature = length(fwidth(in.normal));
    let liquid = vessel_io::fluid_in(in);
    top::load_top(liquid);
    let origin = vec3(in.x.w, in.y.w, in.z.w);
    let to_local = transpose(mat3x3(in.x.xyz, in.y.xyz, in.z.xyz));
    let point = origin + in.point;
    let pixel = glazing::pixel_size(in.position.z);
    let wall = Glimpse(origin, in.point, glazing::sight_to(point), in.normal, curvature, pixel, vec3(1.0), 0.0);
    let to_eye = select(distance(point, view.world_position), 1e9, glazing::is_orthographic());
    let is_near_wall = front_facing == (liquid.handedness > 0.0);
    let entry = cheap::enter_walls(liquid, wall, to_local, is_near_wall, to_eye, view.clip_from_view[3].z);
#ifndef WOBBLE_FLAT
    lighting::begin(point, in.position.xy, in.record_flags_and_range.y);
#endif
    var out: Output;
    out.color = glazing::finish_blended(origin + entry.point, in.position, cheap::glimpse_in_walls(liquid, wall, to_local, entry));
#ifdef WOBBLE_STIRRED
    let clip = position_world_to_clip(origin + entry.point);
    out.depth = select(in.position.z, saturate(clip.z / clip.w), entry.on_top);
#endif
    return out;
}
