// Draws cheap liquid from its cavity's walls. Below the surface, a front face is the liquid's side, and a
// back face that shows is seen through the top. The meshed top is a grid in the same mesh, while it is a plane.

#import bevy_pbr::{
    mesh_functions,
    mesh_view_bindings::view,
    view_transformations::position_world_to_clip,
}
#import wobble::{cavity, fluid, glazing, glimpse, glimpse::Glimpse, lighting, liquid_record, soak, top, vessel_io, vessel_io::Varyings}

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
        cavity::to_local(in.instance_index),
        (model * vec4(in.position, 0.0)).xyz,
        mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index),
    );
    if in.normal.z > 1.5 {
        let along = liquid.across * in.normal.x + cross(liquid.across, liquid.normal) * in.normal.y;
        out.normal = vec3(0.0);
        out.point = liquid.middle + along * liquid.top_radius;
        out.point -= liquid.normal * fluid::height_above_plane(liquid, out.point);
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
    let up = liquid.normal;
    let width = liquid.width;
    let origin = vec3(in.x.w, in.y.w, in.z.w);
    let to_local = transpose(mat3x3(in.x.xyz, in.y.xyz, in.z.xyz));
    let sight = glazing::sight_to(origin + in.point);

    // Where the eye's ray enters the liquid.
    let on_grid = all(in.normal == vec3(0.0));
    var entry = in.point;
    var normal = -sight;
    var on_top = on_grid;
    let depth = -top::height_above(liquid, entry);
    let is_near_wall = front_facing == (liquid.handedness > 0.0);

    if on_grid {
        if cavity::wall_at(to_local * entry).w > 0.0 {
            discard;
        }
    } else if STIRRED && !is_near_wall {
        // The far wall finds where its ray came into the cavity, and looks for the top from there.
        let to_eye = select(distance(origin + entry, view.world_position), 1e9, glazing::is_orthographic());
        let chord = cavity::run_to_wall(to_local * entry, to_local * -sight, to_eye);
        entry -= sight * chord;
        on_top = top::height_above(liquid, entry) > 0.0;
        let run = select(0.0, top::run_to_top(liquid, entry, sight, chord), on_top);
        entry += sight * run;
        if select((chord < to_eye), run >= chord, on_top) {
            discard;
        }
    } else if depth < 0.0 {
        discard;
    } else if is_near_wall {
        normal = normalize(in.normal);
    } else {
        let lens = view.world_position - origin + sight * view.clip_from_view[3].z;
        if !glazing::is_orthographic() && top::height_above(liquid, lens) < 0.0 && cavity::wall_at(to_local * lens).w < 0.0 {
            entry = lens;
        } else {
            let descent = max(-dot(sight, up), 1e-4);
            entry -= sight * (depth / descent);
            on_top = true;
            // A front face covers this pixel. Blending must not count both.
            let outside = cavity::wall_at(to_local * entry).w;
#ifdef WOBBLE_MESHED
            let covered = outside > 0.3 || outside < -0.3;
#else
            let covered = outside > 0.3;
#endif
            if covered {
                discard;
            }
        }
    }

#ifdef WOBBLE_FLAT
    let layer = soak::layer_at(liquid, entry);
    let light = vec4(select(layer.color, liquid.top_color, on_top), 1.0) * layer.opacity;
#else
    let pixel = glazing::pixel_size(in.position.z);
    let detail = glimpse::nearness(liquid, pixel);
    var shore = vec4(0.0, 0.0, 0.0, -1e9);
    if on_top {
        shore = cavity::shore_at(entry, to_local);
    }
    var path = glimpse::dip_in(liquid, entry, normal, on_top, shore, sight);
    var reach = 0.8 * width;
    if detail > 0.0 {
        reach = mix(reach, cavity::run_to_wall(to_local * entry, to_local * path.wet.heading, path.wet.reach), detail);
    }
    path.wet.reach = max(reach, 1e-4 * width);
    lighting::begin(origin + in.point, in.position.xy, in.record_flags_and_range.y);
    let light = glimpse::glimpse_through(Glimpse(origin, entry, sight, path.wet_normal, curvature, pixel, vec3(1.0), 0.0), liquid, path);
#endif
    var out: Output;
    out.color = glazing::finish_blended(origin + entry, in.position, light);
#ifdef WOBBLE_STIRRED
    let clip = position_world_to_clip(origin + entry);
    out.depth = select(in.position.z, saturate(clip.z / clip.w), on_top);
#endif
    return out;
}
