// Reads an object's deformers from the table and applies them. A record is the object's origin and
// then each effect that the object has. The origin's w is where last frame's record starts.

#import wobble::deform
#import wobble::{fluid::incandescent, table::texel}

const MAX_RIPPLES: u32 = 12u;

// What a vertex carries, in the world's axes.
struct Handles {
    outward: vec3<f32>,
    thickness: f32,
    to_plate: vec3<f32>,
    wave: vec4<f32>,
    flag: vec4<f32>,
    pulse: vec4<f32>,
    jelly: vec4<f32>,
}

// Where the wave, pulse, flag and jelly start in a record.
fn starts(record: u32) -> vec4<u32> {
    var at = vec4(record + 1u);
#ifdef WOBBLE_WAVE
    at += vec4(0u, 2u, 2u, 2u);
#endif
#ifdef WOBBLE_PULSE
    at += vec4(0u, 0u, 2u, 2u);
#endif
#ifdef WOBBLE_FLAG
    at += vec4(0u, 0u, 0u, 6u);
#endif
    return at;
}

fn origin(record: u32) -> vec3<f32> {
    return texel(record).xyz;
}

fn previous(record: u32) -> u32 {
    return u32(texel(record).w);
}

// Where the pulse is in its beat, from 0 to 1.
fn beat(record: u32) -> f32 {
#ifdef WOBBLE_PULSE
    return texel(starts(record).y).w;
#else
    return 0.0;
#endif
}

// The light of a shell's core, hottest at the top of a beat where the mask is full.
fn core_light(record: u32, mask: f32) -> vec3<f32> {
    let at = starts(record).y;
    return incandescent(texel(at + 1u).rgb * 0.7, (0.15 + 1.25 * texel(at).w) * (0.2 + 0.8 * mask));
}

// `rest` is measured from the record's origin, and so is the result.
fn apply(record: u32, rest: deform::Spot, handles: Handles) -> deform::Spot {
    let at = starts(record);
    var spot = rest;
#ifdef WOBBLE_PULSE
    let shape = texel(at.y);
    spot = deform::swell(spot, rest, shape, handles.outward, handles.pulse);
#ifdef WOBBLE_PLATES
    spot.position += deform::shell_offset(shape, handles.outward, handles.to_plate, handles.pulse.w);
#endif
#endif
#ifdef WOBBLE_JELLY
    let jelly = deform::Jelly(texel(at.w), texel(at.w + 1u), texel(at.w + 2u), texel(at.w + 3u));
    var rings = vec4(0.0);
    for (var i = 0u; i < min(u32(jelly.sway.w), MAX_RIPPLES); i++) {
        rings += deform::ring(rest.position, texel(at.w + 7u + i), jelly) * texel(at.w + 4u + i / 4u)[i % 4u];
    }
    spot = deform::ripple(spot, rest, jelly, rings, handles.outward, handles.jelly);
#endif
#ifdef WOBBLE_WAVE
    spot = deform::wave(spot, rest, texel(at.x), texel(at.x + 1u), handles.wave);
#endif
#ifdef WOBBLE_JELLY
    spot = deform::sway(spot, rest, jelly, handles.jelly);
#endif
#ifdef WOBBLE_FLAG
    let flag = deform::Flag(
        texel(at.z), texel(at.z + 1u), texel(at.z + 2u), texel(at.z + 3u), texel(at.z + 4u), texel(at.z + 5u),
    );
    spot = deform::bend(spot, rest, flag, handles.flag, handles.thickness);
#endif
    return spot;
}
