// Light on a matt surface, with few looks at the shadow maps. The adapter defines what `lamps.wgsl` asks for, and:
//
//     fn lamp_grain(index: u32, point: vec3<f32>) -> f32    the metres to a texel of its shadow map, or 0 if it has none
//     fn lamp_tap(index: u32, point: vec3<f32>, normal: vec3<f32>, grain: f32) -> f32    one look at that map

// What a lamp adds to white. Its shadow is blurred only if that has texels of over `finest` metres.
fn matt_light(index: u32, lamp: Lamp, point: vec3<f32>, normal: vec3<f32>, finest: f32) -> vec3<f32> {
    let facing = saturate(dot(normal, lamp.toward));
    let grain = lamp_grain(index, point);
    let taps = select(1.0, 5.0, grain > finest && facing > 0.0);
    let askew = select(vec3(0.38, 0.92, 0.0), vec3(0.92, 0.0, 0.38), abs(normal.y) > 0.7);
    var aside = normalize(cross(normal, askew)) * grain;
    var reaching = 0.0;
    var tap = 0.0;
    loop {
        reaching += lamp_tap(index, point + aside * min(tap, 1.0), normal, grain);
        aside = cross(normal, aside);
        continuing {
            tap += 1.0;
            break if tap >= taps;
        }
    }
    return lamp.color * (facing * reaching / taps);
}

// What white looks like there. On the far side of thin cloth, that is the light that comes through.
fn matt_white(point: vec3<f32>, normal: vec3<f32>, finest: f32) -> vec3<f32> {
    var light = ambient(normal);
    for (var index = 0u; index < lamp_count(); index++) {
        light += matt_light(index, lamp_at(index, point), point, normal, finest);
    }
    return light;
}

// The share of that which comes from the lamp in the direction `toward`.
fn share_from(toward: vec3<f32>, point: vec3<f32>, normal: vec3<f32>, finest: f32) -> vec3<f32> {
    var total = ambient(normal) + 1e-6;
    var own = vec3(0.0);
    for (var index = 0u; index < lamp_count(); index++) {
        let lamp = lamp_at(index, point);
        let light = matt_light(index, lamp, point, normal, finest);
        total += light;
        own += select(vec3(0.0), light, dot(lamp.toward, toward) > 0.9995);
    }
    return own / total;
}
