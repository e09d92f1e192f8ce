// The vertex stage of a deformed mesh. Every pass runs this one file, so they all agree.

#import bevy_pbr::{mesh_bindings::mesh, mesh_functions, morph, skinning, view_transformations::position_world_to_clip}
#import wobble::{deform_record, deform_record::SurfacePoint, deform_stack, deform_stack::Inputs, fluid}
#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::Vertex
#else
#import bevy_pbr::forward_io::Vertex
#endif

// Bevy's, at the same locations, but with an invariant position: a compiler may otherwise round the
// deformers one way in the prepass and another in the main pass, which then fails its depth test in specks.
struct VertexOutput {
    @builtin(position) @invariant position: vec4<f32>,
#ifdef PREPASS_PIPELINE
#ifdef VERTEX_UVS_A
    @location(0) uv: vec2<f32>,
#endif
#ifdef VERTEX_UVS_B
    @location(1) uv_b: vec2<f32>,
#endif
#ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
    @location(2) world_normal: vec3<f32>,
#ifdef VERTEX_TANGENTS
    @location(3) world_tangent: vec4<f32>,
#endif
#endif
    @location(4) world_position: vec4<f32>,
#ifdef MOTION_VECTOR_PREPASS
    @location(5) previous_world_position: vec4<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(6) unclipped_depth: f32,
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    @location(7) @interpolate(flat) instance_index: u32,
#endif
#ifdef VERTEX_COLORS
    @location(8) color: vec4<f32>,
#endif
#ifdef VISIBILITY_RANGE_DITHER
    @location(9) @interpolate(flat) visibility_range_dither: i32,
#endif
#else
    @location(0) world_position: vec4<f32>,
    @location(1) world_normal: vec3<f32>,
#ifdef VERTEX_UVS_A
    @location(2) uv: vec2<f32>,
#endif
#ifdef VERTEX_UVS_B
    @location(3) uv_b: vec2<f32>,
#endif
#ifdef VERTEX_TANGENTS
    @location(4) world_tangent: vec4<f32>,
#endif
#ifdef VERTEX_COLORS
    @location(5) color: vec4<f32>,
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    @location(6) @interpolate(flat) instance_index: u32,
#endif
#ifdef VISIBILITY_RANGE_DITHER
    @location(7) @interpolate(flat) visibility_range_dither: i32,
#endif
#ifdef WOBBLE_TRACED
    // The rows of the matrix from the world's axes to the mesh's, with the vertex's place at rest in w.
    @location(8) to_mesh_x: vec4<f32>,
    @location(9) to_mesh_y: vec4<f32>,
    @location(10) to_mesh_z: vec4<f32>,
#endif
#endif
}

// A vertex in the mesh's space, after morphs.
struct Local {
    position: vec3<f32>,
    normal: vec3<f32>,
    tangent: vec3<f32>,
}

fn morphed(vertex: Vertex, last_frame: bool) -> Local {
    var local = Local(vertex.position, vec3(0.0, 1.0, 0.0), vec3(0.0));
#ifdef VERTEX_NORMALS
    local.normal = vertex.normal;
#endif
#ifdef VERTEX_TANGENTS
    local.tangent = vertex.tangent.xyz;
#endif
#ifdef MORPH_TARGETS
    let instance = vertex.instance_index;
    let index = vertex.index - mesh[instance].first_vertex_index;
    for (var i = 0u; i < morph::layer_count(instance); i++) {
        var weight = morph::weight_at(i, instance);
#ifdef HAS_PREVIOUS_MORPH
#ifdef MOTION_VECTOR_PREPASS
        if last_frame {
            weight = morph::prev_weight_at(i, instance);
        }
#endif
#endif
        if weight != 0.0 {
            local.position += weight * morph::morph_position(index, i, instance);
            local.normal += weight * morph::morph_normal(index, i, instance);
            local.tangent += weight * morph::morph_tangent(index, i, instance);
        }
    }
#endif
    return local;
}

// The deformed vertex in the world. Its `du` is the mesh's tangent, if the mesh has one.
fn deformed(record: u32, model: mat4x4<f32>, local: Local, baked: Inputs) -> SurfacePoint {
    let axes = deform_record::mesh_axes(mat3x3(model[0].xyz, model[1].xyz, model[2].xyz));
    // The origins cancel first, which keeps precision far from the world's.
    let origin = deform_record::read_prop_header(record).origin;
    let rest = deform_record::point_at_rest(axes, model[3].xyz - origin, local.position, local.normal, local.tangent);
    let point = deform_stack::apply(record, axes, rest, baked);
    return SurfacePoint(origin + point.position, point.du, point.dv);
}

@vertex
fn vertex(in: Vertex, baked: Inputs) -> VertexOutput {
    let instance = in.instance_index;
    let record = mesh_functions::get_tag(instance);
    let world_from_mesh = mesh_functions::get_world_from_local(instance);
    var model = world_from_mesh;
#ifdef SKINNED
    model = skinning::skin_model(in.joint_indices, in.joint_weights, instance);
#endif
    let point = deformed(record, model, morphed(in, false), baked);

    var out: VertexOutput;
    out.world_position = vec4(point.position, 1.0);
    out.position = position_world_to_clip(point.position);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef VERTEX_NORMALS
    out.world_normal = normalize(cross(point.du, point.dv));
#endif
#ifdef VERTEX_TANGENTS
    let handedness = in.tangent.w * mesh_functions::sign_determinant_model_3x3m(mesh[instance].flags);
    out.world_tangent = vec4(normalize(point.du), handedness);
#endif
#ifdef VERTEX_UVS_A
    out.uv = in.uv;
#endif
#ifdef VERTEX_UVS_B
    out.uv_b = in.uv_b;
#endif
#ifdef VERTEX_COLORS
    out.color = in.color;
#ifdef WOBBLE_CORE
    let pulse = deform_record::read_pulse_record(deform_record::pulse_address(record));
    let core = deform_record::pulse_core(pulse, baked.pulse_mask.w);
    out.color = vec4(fluid::incandescent(core.rgb, core.a), 1.0);
#endif
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = instance;
#endif
#ifdef VISIBILITY_RANGE_DITHER
    out.visibility_range_dither = mesh_functions::get_visibility_range_dither_level(instance, world_from_mesh[3]);
#endif

#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    var last_model = mesh_functions::get_previous_world_from_local(instance);
#ifdef SKINNED
    last_model = model;
#ifdef HAS_PREVIOUS_SKIN
    last_model = skinning::skin_prev_model(in.joint_indices, in.joint_weights, instance);
#endif
#endif
    let previous = u32(deform_record::read_prop_header(record).previous);
    let last = deformed(previous, last_model, morphed(in, true), baked);
    out.previous_world_position = vec4(last.position, 1.0);
#endif
#else ifdef WOBBLE_TRACED
    let volume = dot(model[0].xyz, cross(model[1].xyz, model[2].xyz));
    out.to_mesh_x = vec4(cross(model[1].xyz, model[2].xyz) / volume, in.position.x);
    out.to_mesh_y = vec4(cross(model[2].xyz, model[0].xyz) / volume, in.position.y);
    out.to_mesh_z = vec4(cross(model[0].xyz, model[1].xyz) / volume, in.position.z);
#endif
    return out;
}
