// Bevy's view, as the runtime's `backdrop.wgsl` asks for it.

#import bevy_pbr::mesh_view_bindings::view

fn clip_of(point: vec3<f32>) -> vec4<f32> {
    return view.clip_from_world * vec4(point, 1.0);
}

fn viewport() -> vec4<f32> {
    return view.main_pass_viewport;
}
