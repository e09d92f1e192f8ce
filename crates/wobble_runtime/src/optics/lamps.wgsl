// Lights what scatters and what glints, in one pass over the lamps. The adapter defines:
//
//     fn lamp_count() -> u32
//     fn lamp_at(index: u32, point: vec3<f32>) -> Lamp
//     fn lamp_reaches(index: u32, point: vec3<f32>, normal: vec3<f32>) -> f32    0 in its shadow
//     fn ambient(normal: vec3<f32>) -> vec3<f32>    what white looks like with no lamp
//     fn sky(heading: vec3<f32>, roughness: f32) -> vec3<f32>
//
// Here, points are in the world.

// A ray that may meet a lamp.
struct Glint {
    heading: vec3<f32>,
    // In radians.
    spread: f32,
    // How far it turns across a pixel.
    turn: f32,
    tint: vec3<f32>,
}

struct Lit {
    point: vec3<f32>,
    normal: vec3<f32>,
    sight: vec3<f32>,
    albedo: vec3<f32>,
    // From 0 for a matt surface to 1 for a haze, which is as bright on its far side.
    softness: f32,
    // The colour of light that scatters on toward the eye from behind.
    backlit: vec3<f32>,
    // The share that is mirrored in no direction that is known.
    stray: vec3<f32>,
    // Of the body.
    width: f32,
    // Where its own glow's lamp is.
    heart: vec3<f32>,
    first: Glint,
    second: Glint,
    onward: Glint,
}

// The least angle that a lamp is taken to fill. A point would be lost between pixels.
const LAMP_SPREAD: f32 = 0.03;

fn glint_of(glint: Glint, toward: vec3<f32>) -> vec3<f32> {
    let area = glint.spread * glint.spread + 0.5 * glint.turn * glint.turn + LAMP_SPREAD * LAMP_SPREAD;
    // A glint that is much thinner than a pixel would only be caught here and there, as sparks.
    let shown = 1.0 - smoothstep(0.06, 0.3, glint.turn);
    return glint.tint * (shown * exp(2.0 * (dot(glint.heading, toward) - 1.0) / area) / area);
}

// What a glint sees of the surroundings.
fn sky_in(glint: Glint) -> vec3<f32> {
    return glint.tint * sky(glint.heading, min(sqrt(0.5 * glint.spread + 1.2 * glint.turn), 1.0));
}

// What is scattered, with the lamps' glints.
fn lamplight(lit: Lit) -> vec3<f32> {
    var light = ambient(lit.normal) * (lit.albedo + lit.stray + 0.35 * lit.backlit);
    var glints = vec3(0.0);
    for (var index = 0u; index < lamp_count(); index++) {
        let lamp = lamp_at(index, lit.point);
        let facing = dot(lit.normal, lamp.toward);
        // Light comes through the body to its far side, so the shadow that counts is where it goes in.
        let way_in = lit.point + lamp.toward * (1.2 * lit.width * lit.softness * saturate(0.6 - 1.5 * facing));
        let is_own = distance(lit.point + lamp.toward * lamp.distance, lit.heart) < 0.03 * lit.width;
        let color = lamp.color * select(lamp_reaches(index, way_in, lit.normal), 0.0, is_own);
        let wrapped = mix(saturate(facing), 0.45 + 0.4 * facing, lit.softness);
        let forward = saturate(0.3 + 0.7 * dot(lit.sight, lamp.toward));
        light += color * (lit.albedo * wrapped + lit.backlit * (2.5 * forward * forward));
        glints += color * (glint_of(lit.first, lamp.toward) + glint_of(lit.second, lamp.toward) + glint_of(lit.onward, lamp.toward));
    }
    return light + tamed(glints);
}
