// The camera and its fog, for the pixels of glass and liquid.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions}
#import wobble::finishing::finish

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// The way that the eye looks at a point of the world.
fn sight_to(point: vec3<f32>) -> vec3<f32> {
    return -pbr_functions::calculate_view(vec4(point, 1.0), is_orthographic());
}

// In metres, at a depth from 0 to 1.
fn pixel_size(depth: f32) -> f32 {
    // A fragment's own w is the reciprocal of this on DirectX 12.
    let nearness = view.view_from_clip[2].w * depth + view.view_from_clip[3].w;
    return 2.0 / (nearness * abs(view.clip_from_view[1][1]) * view.viewport.w);
}

// Fog and tone mapping for a premultiplied colour.
fn finish_blended(point: vec3<f32>, pixel: vec4<f32>, color: vec4<f32>) -> vec4<f32> {
    return vec4(max(finish(point, pixel, color.rgb, vec3(1.0 - color.a)), vec3(0.0)), color.a);
}
