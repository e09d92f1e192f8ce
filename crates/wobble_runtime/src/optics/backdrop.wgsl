// Finds what a ray meets in a copy of the picture so far. The adapter defines:
//
//     fn clip_of(point: vec3<f32>) -> vec4<f32>    in the world; over w, z is 0 far off and grows toward the eye
//     fn viewport() -> vec4<f32>                   its corner and its size, in pixels
//     fn backdrop_color(pixel: vec2<f32>) -> vec4<f32>
//     fn backdrop_depth(pixel: vec2<f32>) -> f32
//     const HAS_DEPTH: bool
//     const FROSTED: bool
//
// Here, points are in the world.

// The viewer, as one pixel of a body knows it.
struct Eye {
    sight: vec3<f32>,
    pixel: vec2<f32>,
    // In metres.
    pixel_size: f32,
    // Of the body.
    width: f32,
    // The height of the body's lowest point.
    floor: f32,
}

struct Found {
    pixel: vec2<f32>,
    is_hit: bool,
    // How far along the run it is, from 0 to 1.
    along: f32,
    // From 0 to 1, how far the ray was from anything when it was lost.
    clearance: f32,
}

// A pixel's place, and its depth.
fn on_screen(clip: vec4<f32>) -> vec3<f32> {
    let at = clip.xyz / clip.w;
    return vec3(viewport().xy + (at.xy * vec2(0.5, -0.5) + 0.5) * viewport().zw, at.z);
}

// A pixel inside the viewport's edge, so that no filter reaches another view's picture.
fn in_view(pixel: vec2<f32>) -> vec2<f32> {
    return clamp(pixel, viewport().xy + 0.5, viewport().xy + viewport().zw - 0.5);
}

// With no depth to read, the body is taken to stand on a floor, some way before a wall.
fn guess(run: Run, eye: Eye) -> Found {
    let to_floor = max(run.start.y - eye.floor, 0.0) / max(-run.heading.y, 1e-4);
    let level_sight = normalize(vec3(eye.sight.x, 0.3 * eye.sight.y, eye.sight.z));
    let to_wall = 3.0 * eye.width / max(dot(run.heading, level_sight), 0.5);
    let clip = clip_of(run.start + run.heading * min(min(to_floor, to_wall), run.reach));
    let pixel = on_screen(vec4(clip.xyz, max(clip.w, 1e-6))).xy;
    return Found(in_view(pixel), false, 1.0, select(1.0, 0.0, to_floor < to_wall));
}

// Steps along the run's line on the screen until it is behind what was drawn there, and then closes in.
// Planes are straight in pixels and depth, so the secant through two samples of one is exact.
// A run that `is_short` lies in the body, and ends only where it really touches something.
fn find(run: Run, eye: Eye, is_short: bool, most_steps: f32) -> Found {
    let start_clip = clip_of(run.start);
    var end_clip = clip_of(end_of(run));
    let kept = min(0.9 * start_clip.w / max(start_clip.w - end_clip.w, 1e-9), 1.0);
    end_clip = mix(start_clip, end_clip, kept);
    let start = on_screen(start_clip);
    let whole = on_screen(end_clip) - start;
    let room = select(start.xy - viewport().xy, viewport().xy + viewport().zw - start.xy, whole.xy > vec2(0.0));
    let shares = max(room, vec2(0.0)) / max(abs(whole.xy), vec2(1e-6));
    let shown = min(min(shares.x, shares.y), 1.0);
    let line = whole * shown;
    let pixels = length(line.xy);
    let steps = clamp(ceil(pixels * eye.pixel_size / (select(0.08, 0.03, is_short) * eye.width)), 1.0, most_steps);
    // What is nearer than the ray's start by more than this only hides it.
    let slack = on_screen(clip_of(run.start - eye.sight * (0.06 * eye.width))).z - start.z;

    var found = Found(eye.pixel, false, 1.0, 0.0);
    var taken = 0.0;
    var marched = select(0.0, 1.0, pixels < 1.0);
    var at = marched;
    // The last place along the line that was before the picture, and the last sample while closing in.
    var before = 0.0;
    var last = vec2(0.0);
    var tries = 0;
    for (var i = 0.0; i < most_steps + 7.0; i += 1.0) {
        let ray = start + line * at;
        let surface = backdrop_depth(in_view(ray.xy));
        let behind = surface - ray.z;
        let is_hidden = surface > select(start.z + slack, ray.z + 12.0 * slack, line.z > 0.0);
        // What lies straight behind the start is tried too, as a thin thing there is easily stepped over.
        let is_ahead = marched == 0.0 && surface > start.z + line.z;
        if !is_hidden && surface > 0.0 && (behind > 0.0 || tries > 0 || is_ahead) {
            // First to where the ray is as deep as this sample, which finds thin things, and then by secants.
            let slope = select((behind - last.y) / (at - last.x), -line.z, tries == 0);
            let wanted = at - behind / select(slope, 1e-12, abs(slope) < 1e-12);
            let next = clamp(wanted, before, select(marched, 1.0, marched == 0.0));
            let moved = abs(select(wanted, max(wanted, 0.0), before == 0.0 && behind > 0.0) - at) * pixels;
            if moved < select(0.5, 2.5, tries > 0) && (wanted <= 1.0 || behind > 0.0) && (abs(behind) < 0.6 * slack || !is_short || pixels < 10.0) {
                found = Found((start + line * next).xy, true, next, 0.0);
                break;
            }
            if tries < 3 && (is_ahead || marched > 0.0) {
                last = vec2(at, behind);
                at = select(next, 0.5 * (before + marched), abs(next - at) * pixels < 0.25);
                tries++;
                continue;
            }
        } else if is_hidden && tries > 0 && marched > 0.0 && !is_short {
            // The very place is behind something else, so the nearest that shows must do.
            found = Found((start + line * last.x).xy, true, at, 0.0);
            break;
        } else if !is_hidden && tries == 0 {
            found.pixel = ray.xy;
            found.clearance = select(smoothstep(3.0, 30.0, -behind / slack), 1.0, surface == 0.0);
        }
        before = select(marched, before, is_hidden);
        if marched >= 1.0 {
            break;
        }
        // Most of what a ray meets is near the body, so the first steps are the shortest.
        taken += 1.0;
        marched = taken / steps * mix(0.3, 1.0, taken / steps);
        at = marched;
        tries = 0;
    }
    // From a share of the line on the screen to one of the run.
    let share = found.along * shown;
    found.along = kept * share * start_clip.w / mix(end_clip.w, start_clip.w, share);
    found.pixel = in_view(found.pixel);
    return found;
}

// The mean colour over a streak that is `smear` long, or with `FROSTED` over a disc of this radius.
// What is nearer than the depth `nearest` is left out.
fn backdrop_near(pixel: vec2<f32>, smear: vec2<f32>, radius: f32, eye: Eye, nearest: f32) -> vec4<f32> {
    if !FROSTED {
        var away = vec2(0.0);
        if HAS_DEPTH {
            let reach = 0.3 * abs(smear) + 1.0;
            for (var i = 0u; i < 4u; i++) {
                let corner = 2.0 * vec2<f32>(vec2(i & 1u, i >> 1u)) - 1.0;
                away -= corner * f32(backdrop_depth(in_view(pixel + corner * reach)) > nearest);
            }
        }
        let aside = select(0.28 * smear, vec2(0.0), any(away != vec2(0.0)));
        return 0.5 * (backdrop_color(in_view(pixel + sign(away) - aside)) + backdrop_color(in_view(pixel + sign(away) + aside)));
    }
    // Each pixel turns the spiral of samples by an angle of its own, which reads as the grain of the frost.
    let turn = 6.2832 * fract(52.9829 * fract(dot(eye.pixel, vec2(0.06711, 0.00584))));
    var sum = 1e-3 * backdrop_color(pixel);
    var weight = 1e-3;
    for (var i = 0.5; i < 24.0; i += 1.0) {
        let angle = turn + 2.39996 * i;
        let at = in_view(pixel + vec2(cos(angle), sin(angle)) * radius * sqrt(-log(1.0 - i / 24.0)));
        let shows = f32(!HAS_DEPTH || backdrop_depth(at) < nearest);
        sum += backdrop_color(at) * shows;
        weight += shows;
    }
    return sum / weight;
}
