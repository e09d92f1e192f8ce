// One pixel of a refracting body, with more rays where one would leave a jagged edge.

#import wobble::{fluid::Fluid, glazing, lens, lighting, optics_records::LensRecord, samples, sight, trace::Body}

// Where the eye's ray meets the body, as `trace` takes that, and how that moves from pixel to pixel.
struct Entry {
    origin: vec3<f32>,
    start: vec3<f32>,
    start_steps: mat2x3<f32>,
    skin: vec3<f32>,
}

struct Shaded {
    // Premultiplied.
    color: vec4<f32>,
    // In the world, and 1 if there is liquid.
    wet_point: vec4<f32>,
}

fn shade(own: LensRecord, body: Body, liquid: Fluid, entry: Entry, position: vec4<f32>, mesh_flags: u32) -> Shaded {
    let point = entry.origin + entry.start;
    let skin_steps = mat2x3(dpdx(entry.skin), dpdy(entry.skin));
    lighting::begin(point, position.xy, mesh_flags);
    var sum: sight::Seen;
    var offset = vec2(0.0);
    var count = 1.0;
#ifdef WOBBLE_SMOOTHED
    // All four pixels that share derivatives go round together.
    loop {
#endif
        let start = entry.start + entry.start_steps * offset;
        let seen = sight::look_through(
            own, body, liquid, entry.origin, start, entry.skin + skin_steps * offset,
            glazing::sight_to(entry.origin + start), position.xy + offset, glazing::pixel_size(position.z),
        );
        sum = samples::with_sample(sum, seen, count);
#ifdef WOBBLE_SMOOTHED
        if !samples::needs_sample(seen, count) {
            break;
        }
        offset = samples::sample_offset(count);
        count += 1.0;
    }
#endif
    return Shaded(sight::color_seen(sum, point, position), vec4(entry.origin + sum.wet_point, f32(sum.is_wet)));
}
