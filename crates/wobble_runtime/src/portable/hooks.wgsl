// What each adapter defines in its own language. These stand in for that while naga reads the rest.

// The runtime's switches. Those that are left as variables may differ from instance to instance.
var<private> WAVY: bool;
var<private> THROWN: bool;
var<private> DISTANT: bool;
var<private> MESHED: bool;
var<private> FLAT: bool;
var<private> TURNED: bool;
var<private> GLAZED: bool;
var<private> HOLLOW: bool;
var<private> LINED: bool;
var<private> LABELLED: bool;
var<private> FROSTED: bool;
var<private> HAS_DEPTH: bool;
// The eye is in a refracting body, so its far faces are drawn.
var<private> FROM_EYE: bool;

fn table_at(at: vec2<i32>) -> vec4<f32> {}
// At a place in texels.
fn wall_texel(at: vec2<f32>) -> vec4<f32> {}
fn label_at(uv: vec2<f32>) -> vec4<f32> {}
fn field_at(uvw: vec3<f32>) -> vec4<f32> {}
// At a pixel of the copied picture, in linear colours.
fn backdrop_color(pixel: vec2<f32>) -> vec4<f32> {}
// As the depth buffer has it.
fn copied_depth(pixel: vec2<f32>) -> f32 {}
fn environment(heading: vec3<f32>, roughness: f32) -> vec3<f32> {}
// Both do nothing where the picture is linear.
fn tone_mapped(light: vec3<f32>) -> vec3<f32> {}
fn encoded(color: vec3<f32>) -> vec3<f32> {}
