// What both stages are given, and the textures as the runtime asks for them.

// A material's own numbers. `Numbers` in `passes.rs` says where each is.
var<private> numbers_a: mat4x4<f32>;
var<private> numbers_b: mat4x4<f32>;
var<private> numbers_c: mat4x4<f32>;

// What a vertex hands to its pixels. Each program has its own use for them.
var<private> v_point: vec4<f32>;
var<private> v_normal: vec4<f32>;
var<private> v_x: vec4<f32>;
var<private> v_y: vec4<f32>;
var<private> v_z: vec4<f32>;
// The address of the prop's record, and the kind of its top.
var<private> v_record: vec4<f32>;

fn set_constants(a: mat4x4<f32>, b: mat4x4<f32>, c: mat4x4<f32>) {
    numbers_a = a;
    numbers_b = b;
    numbers_c = c;
}

fn own_lens() -> LensRecord {
    return unpack_lens_record(0u, array(numbers_a[0], numbers_a[1], numbers_a[2], numbers_a[3], numbers_b[0], numbers_b[1], numbers_b[2], numbers_b[3], numbers_c[0], numbers_c[1]));
}

fn own_fluid() -> Fluid {
    return read_fluid(u32(v_record.x));
}

fn choose_top() {
    WAVY = v_record.y == 1.0;
    THROWN = v_record.y == 2.0;
}

fn texel(address: u32) -> vec4<f32> {
    return table_at(vec2(i32(address & (TABLE_WIDTH - 1u)), i32(address >> TABLE_SHIFT)));
}

fn wall_at(local: vec3<f32>) -> vec4<f32> {
    let stored = field_at(local * numbers_a[0].xyz + numbers_a[1].xyz);
    return vec4(stored.xyz * 2.0 - 1.0, mix(numbers_a[2].x, numbers_a[2].y, stored.w));
}

fn cavity_cell() -> f32 {
    return numbers_a[0].w;
}

fn vessel_origin() -> vec3<f32> {
    return vec3(v_x.w, v_y.w, v_z.w);
}

// From the world's axes to the vessel's, or to a jelly's mesh.
fn vessel_axes() -> mat3x3<f32> {
    return transpose(mat3x3(v_x.xyz, v_y.xyz, v_z.xyz));
}
