// The steps of a vertex stage. It starts with `begin_vertex`, and `end_vertex` hands the result back to the engine.

// From the space that the engine gives the vertex in, and takes it back in, to the world.
var<private> outer_axes: MeshAxes;
// From the mesh's own space, which may be within a skin or an instance.
var<private> own_model: mat4x4<f32>;
var<private> own_axes: MeshAxes;
// The points are measured from this, in the world.
var<private> own_origin: vec3<f32>;
var<private> outer_offset: vec3<f32>;
var<private> at_rest: SurfacePoint;
var<private> as_drawn: SurfacePoint;
var<private> next_record: u32;

var<private> out_position: vec3<f32>;
var<private> out_normal: vec3<f32>;
var<private> out_tangent: vec3<f32>;

fn axes_of(model: mat4x4<f32>) -> MeshAxes {
    return mesh_axes(mat3x3(model[0].xyz, model[1].xyz, model[2].xyz));
}

fn begin_vertex(model: mat4x4<f32>, record: vec2<f32>) {
    v_record = vec4(record, 0.0, 0.0);
    outer_axes = axes_of(model);
    own_model = model;
    own_axes = outer_axes;
    own_origin = model[3].xyz;
}

fn nest(inner: mat4x4<f32>) {
    own_model *= inner;
    own_axes = axes_of(own_model);
}

fn measure_from(origin: vec3<f32>) {
    outer_offset += own_origin - origin;
    own_origin = origin;
}

fn stand(position: vec3<f32>, normal: vec3<f32>, tangent: vec3<f32>) {
    at_rest = point_at_rest(outer_axes, outer_offset, position, normal, tangent);
    as_drawn = at_rest;
}

// Each deformer's `step_*` follows, which `wgsl` in `mod.rs` writes.
fn begin_deformers() {
    measure_from(read_prop_header(u32(v_record.x)).origin);
    next_record = u32(v_record.x) + HEADER_TEXELS;
}

// Cloth is lit from both sides, so it casts its shadow from a little behind itself.
fn draw_back(forward: vec3<f32>) {
    as_drawn.position += forward * (numbers_c[3].z * length(own_model[0].xyz));
}

fn end_vertex() {
    out_position = (as_drawn.position - outer_offset) * outer_axes.slopes;
    out_normal = normalize(cross(as_drawn.du, as_drawn.dv) * outer_axes.vectors);
    out_tangent = normalize(as_drawn.du * outer_axes.slopes);
}

fn pass_surface() {
    v_point = vec4(own_origin + as_drawn.position, 0.0);
    v_normal = vec4(normalize(cross(as_drawn.du, as_drawn.dv)), 0.0);
}

fn pass_axes(slopes: mat3x3<f32>, more: vec3<f32>) {
    v_x = vec4(slopes[0], more.x);
    v_y = vec4(slopes[1], more.y);
    v_z = vec4(slopes[2], more.z);
}

// A pulse is the first deformer of all.
fn core_vertex(mask: vec4<f32>) {
    let core = pulse_core(read_pulse_record(u32(v_record.x) + HEADER_TEXELS), mask.w);
    v_x = vec4(incandescent(core.rgb, core.a), 1.0);
}

fn jelly_vertex(position: vec3<f32>) {
    pass_axes(own_axes.slopes, position);
}

// For a mesh of a vessel, whose space lies in the mesh's as `vessel` says. The normal keeps its length, which is a mark.
fn vessel_vertex(vessel: mat4x4<f32>, position: vec3<f32>, normal: vec3<f32>) {
    let model = own_model * vessel;
    measure_from(model[3].xyz);
    pass_axes(axes_of(model).slopes, own_origin);
    stand(vec3(0.0), vec3(0.0, 1.0, 0.0), vec3(0.0));
    as_drawn.position = own_axes.vectors * (position - vessel[3].xyz);
    v_point = vec4(as_drawn.position, 0.0);
    v_normal = vec4(normalize(own_axes.slopes * normal) * length(normal), 0.0);
}

fn own_vessel_vertex(position: vec3<f32>, normal: vec3<f32>) {
    vessel_vertex(mat4x4(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0), position, normal);
}

fn walls_vertex(normal: vec3<f32>) {
    let fluid = own_fluid();
    let on_grid = normal.z > 1.5;
    if on_grid {
        v_point = vec4(on_meshed_top(fluid, normal.xy), 0.0);
        v_normal = vec4(0.0);
    }
    let is_hidden = fluid.layer_count == 0.0 || (on_grid && v_record.y > 0.0);
    as_drawn.position = select(v_point.xyz, vec3(0.0), is_hidden);
}

fn hull_vertex() {
    as_drawn.position += sight_to(own_origin + as_drawn.position) * (HULL_SETBACK * own_fluid().width);
}

fn stream_vertex(color: vec4<f32>, glow: vec4<f32>, ripples: vec4<f32>) {
    v_x = color;
    v_y = glow;
    v_z = ripples;
}
