// Finds a cavity's wall in its field of distances, which `CavityField` describes. The adapter defines:
//
//     fn wall_at(local: vec3<f32>) -> vec4<f32>    the wall's outward direction, and its distance in cells
//     fn cavity_cell() -> f32    one of those, in the vessel's space
//
// `to_local` goes from the world's axes to that space.

// The wall's unit direction and how far a point is beyond it, in the world's axes and in metres.
fn shore_at(point: vec3<f32>, to_local: mat3x3<f32>) -> vec4<f32> {
    let wall = wall_at(to_local * point);
    let slope = wall.xyz * to_local + vec3(0.0, 1e-9, 0.0);
    return vec4(normalize(slope), min(wall.w * cavity_cell() * length(wall.xyz) / length(slope), select(-1e9, 1e9, wall.w > -4.0)));
}

// How far a ray from inside runs before it meets the wall, up to `limit`, in metres.
fn run_to_wall(start: vec3<f32>, ray: vec3<f32>, limit: f32) -> f32 {
    let metres_per_cell = cavity_cell() / length(ray);
    // Each is a distance along the ray, and the wall's distance there.
    var inside = vec2(0.0, -0.3);
    var beyond = inside;
    for (var i = 0; i < 12; i++) {
        beyond.x = min(inside.x + max(-inside.y * 1.4, 1.0 + 0.5 * f32(i)) * metres_per_cell, limit);
        beyond.y = wall_at(start + ray * beyond.x).w;
        if beyond.y > 0.0 || beyond.x >= limit {
            break;
        }
        inside = beyond;
    }
    if beyond.y <= 0.0 {
        return beyond.x;
    }
    for (var i = 0; i < 2; i++) {
        let guess = mix(inside.x, beyond.x, inside.y / (inside.y - beyond.y));
        let probe = vec2(guess, wall_at(start + ray * guess).w);
        if probe.y > 0.0 {
            beyond = probe;
        } else {
            inside = probe;
        }
    }
    return mix(inside.x, beyond.x, inside.y / (inside.y - beyond.y));
}

// Where the line of sight through a point of the skin enters the cavity. `w` is 0 if it passes
// through the wall alone.
fn into_cavity(point: vec3<f32>, sight: vec3<f32>, to_local: mat3x3<f32>) -> vec4<f32> {
    let start = to_local * point;
    let on_skin = wall_at(start);
    let lean = dot(normalize(on_skin.xyz * to_local + sight * 1e-9), sight);
    let inward = sight * select(1.0, -1.0, lean > 0.0);
    let ray = to_local * inward;
    let metres_per_cell = cavity_cell() / length(ray);
    var run = 0.0;
    var gap = max(on_skin.w, 0.0);
    for (var i = 0; i < 5; i++) {
        let stride = (gap / max(abs(lean), 0.3) + 0.4) * metres_per_cell;
        let next = wall_at(start + ray * (run + stride)).w;
        if next < 0.0 {
            run += stride * gap / (gap - next);
            if lean > 0.0 {
                run += run_to_wall(start + ray * run, ray, 1e9);
            }
            return vec4(point + inward * run, 1.0);
        }
        run += stride;
        gap = next;
    }
    return vec4(0.0);
}
