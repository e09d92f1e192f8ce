// The engine's lights, as `lamps.wgsl` asks for them. The adapter works them out at `lit_point`, with any shadows,
// and hands each to `add_lamp`.

const MOST_LAMPS: u32 = 6u;

var<private> lit_point: vec3<f32>;
var<private> all_lamps: array<Lamp, MOST_LAMPS>;
var<private> lamps_added: u32;
// The way to the lamp of the liquid's own glow, which must not light it.
var<private> to_own_lamp: vec3<f32>;
// From ambient and hemisphere lights.
var<private> fill_above: vec3<f32>;
var<private> fill_below: vec3<f32>;

fn add_lamp(toward: vec3<f32>, irradiance: vec3<f32>) {
    let lamp = Lamp(toward, 1e9, irradiance / 3.1415927);
    if all(irradiance <= vec3(0.0)) || dot(toward, to_own_lamp) > 0.999 {
        return;
    }
    // When there is no more room, it takes the place of one that is dimmer.
    var place = lamps_added;
    var dimmest = lamp.color.g;
    for (var i = 0u; i < select(0u, MOST_LAMPS, lamps_added == MOST_LAMPS); i++) {
        place = select(place, i, all_lamps[i].color.g < dimmest);
        dimmest = min(dimmest, all_lamps[i].color.g);
    }
    if place < MOST_LAMPS {
        all_lamps[place] = lamp;
    }
    lamps_added = min(lamps_added + 1u, MOST_LAMPS);
}

fn add_fill(above: vec3<f32>, below: vec3<f32>) {
    fill_above += above;
    fill_below += below;
}

fn lamp_count() -> u32 {
    return lamps_added;
}

fn lamp_at(index: u32, point: vec3<f32>) -> Lamp {
    return all_lamps[index];
}

fn lamp_reaches(index: u32, point: vec3<f32>, normal: vec3<f32>) -> f32 {
    return 1.0;
}

fn lamp_grain(index: u32, point: vec3<f32>) -> f32 {
    return 0.0;
}

fn lamp_tap(index: u32, point: vec3<f32>, normal: vec3<f32>, grain: f32) -> f32 {
    return 1.0;
}

fn ambient(normal: vec3<f32>) -> vec3<f32> {
    return sky(normal, 1.0);
}

fn sky(heading: vec3<f32>, roughness: f32) -> vec3<f32> {
    let upness = saturate(0.5 + 0.5 * heading.y / max(roughness, 0.1));
    return mix(fill_below, fill_above, upness) + environment(heading, roughness);
}
