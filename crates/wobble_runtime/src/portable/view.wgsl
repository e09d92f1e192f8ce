// The camera, its fog and its picture.

// With depth as the runtime has it, and with Y the way that pixels are counted.
var<private> view_clip: mat4x4<f32>;
// The viewport; the eye, and its near plane or else −1 with no perspective; the way that it looks, and a pixel's size.
var<private> view_camera: mat4x4<f32>;
// The fog's colour; its near, its far, and its density if that goes by the square of the distance, or if it does not;
// the factor and the offset from the depth buffer to the runtime's depth,
// and the step in Y to the pixel above.
var<private> view_fog: mat4x4<f32>;

var<private> out_color: vec4<f32>;
var<private> out_depth: f32;

// Blending in an encoded picture is made right for this grey behind.
const USUAL_GREY: f32 = 0.12;

fn set_view(clip: mat4x4<f32>, camera: mat4x4<f32>, fog: mat4x4<f32>) {
    view_clip = clip;
    view_camera = camera;
    view_fog = fog;
}

fn clip_of(point: vec3<f32>) -> vec4<f32> {
    return view_clip * vec4(point, 1.0);
}

fn viewport() -> vec4<f32> {
    return view_camera[0];
}

fn is_orthographic() -> bool {
    return view_camera[1].w < 0.0;
}

fn sight_to(point: vec3<f32>) -> vec3<f32> {
    return select(normalize(point - view_camera[1].xyz), view_camera[2].xyz, is_orthographic());
}

fn distance_ahead(point: vec3<f32>) -> f32 {
    return dot(point - view_camera[1].xyz, view_camera[2].xyz);
}

// In metres.
fn pixel_at(point: vec3<f32>) -> f32 {
    return view_camera[2].w * select(distance_ahead(point), 1.0, is_orthographic());
}

// It is read half a pixel up, where a floor is farther off, so that the floor does not show in stripes through a body's base.
fn backdrop_depth(pixel: vec2<f32>) -> f32 {
    return copied_depth(in_view(pixel + vec2(0.0, 0.5 * view_fog[2].z))) * view_fog[2].x + view_fog[2].y;
}

// For the depth buffer.
fn depth_of(point: vec3<f32>) -> f32 {
    let clip = clip_of(point);
    return saturate((clip.z / clip.w - view_fog[2].y) / view_fog[2].x);
}

fn finish(point: vec3<f32>, pixel: vec4<f32>, light: vec3<f32>, through: vec3<f32>) -> vec3<f32> {
    let ahead = distance_ahead(point);
    let thickness = ahead * view_fog[1].z;
    let share = max(smoothstep(view_fog[1].x, view_fog[1].y, ahead), 1.0 - exp(-thickness * thickness - ahead * view_fog[1].w));
    return tone_mapped(light) * (1.0 - share) + view_fog[0].rgb * share * (1.0 - through);
}

fn finished(point: vec3<f32>, color: vec4<f32>) -> vec4<f32> {
    return vec4(max(finish(point, vec4(0.0), color.rgb, vec3(1.0 - color.a)), vec3(0.0)), color.a);
}

// Draws a premultiplied colour.
fn blend(color: vec4<f32>) {
    let left = vec3(USUAL_GREY * saturate(1.0 - color.a));
    let shown = encoded(left);
    out_color = vec4(encoded(color.rgb + left) - shown, 1.0 - shown.x / encoded(vec3(USUAL_GREY)).x);
}

fn multiply(tint: vec3<f32>) {
    out_color = vec4(encoded(tint * USUAL_GREY) / encoded(vec3(USUAL_GREY)), 1.0);
}
