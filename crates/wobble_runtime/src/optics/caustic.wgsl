// Gathers a beam's rays where they land, and lays that light on the picture. The adapter defines:
//
//     fn photon_fate(at: vec2<f32>) -> vec4<f32>     a `Photon`'s, sampled linearly, at a place in texels
//     fn photon_color(at: vec2<f32>) -> vec3<f32>
//     fn photon_tint(at: vec2<f32>) -> vec3<f32>
//     fn landed_at(at: vec2<f32>) -> vec3<f32>       the sum of the splats, likewise

// A corner of the triangle that spreads one ray's light.
struct Splat {
    // In texels of the texture that they land in, where a beam has twice the room that it has rays.
    place: vec2<f32>,
    // The light falls to nothing at 1 from its middle.
    from_middle: vec2<f32>,
    color: vec3<f32>,
}

fn corner_of(beam: BeamRecord) -> vec2<f32> {
    return vec2(beam.column, beam.row);
}

// How far apart a ray and its neighbour along `axis` land. The nearer side is on the same path as it is.
fn spacing(beam: BeamRecord, ray: vec2<f32>, moved: vec2<f32>, axis: vec2<f32>) -> vec2<f32> {
    let after = axis + photon_fate(corner_of(beam) + min(ray + axis, vec2(beam.side - 0.5))).xy - moved;
    let before = axis + moved - photon_fate(corner_of(beam) + max(ray - axis, vec2(0.5))).xy;
    let nearer = select(after, before, length(before) < length(after));
    return nearer * min(3.5 / max(length(nearer), 1e-6), 1.0);
}

// Each ray has three vertices. Its light is spread as far as its neighbours land, so that it is smooth
// where they part and sharp where they meet.
fn splat_of(beam: BeamRecord, vertex: u32) -> Splat {
    let side = u32(beam.side);
    let ray = vec2<f32>(vec2(vertex / 3u % side, vertex / 3u / side)) + 0.5;
    let moved = photon_fate(corner_of(beam) + ray).xy;
    let color = photon_color(corner_of(beam) + ray);
    let right = 1.5 * spacing(beam, ray, moved, vec2(1.0, 0.0));
    let down = 1.5 * spacing(beam, ray, moved, vec2(0.0, 1.0));
    // The Cholesky factor of that spread, with a least blur.
    let wide = sqrt(right.x * right.x + down.x * down.x + 2.2);
    let skew = (right.x * right.y + down.x * down.y) / wide;
    let tall = sqrt(right.y * right.y + down.y * down.y + 2.2 - skew * skew);

    let middle = ray + moved + 0.5 * beam.side;
    let room = min(middle, 2.0 * beam.side - middle) - vec2(wide, length(vec2(skew, tall)));
    let shown = saturate(min(room.x, room.y) / (0.25 * beam.side));
    let angle = 2.0943951 * f32(vertex % 3u);
    let from_middle = vec2(cos(angle), sin(angle)) * select(0.0, 2.0, any(color * shown > vec3(0.002)));
    return Splat(
        2.0 * corner_of(beam) + middle + vec2(wide * from_middle.x, skew * from_middle.x + tall * from_middle.y),
        from_middle,
        color * (shown * 0.9549297 / (wide * tall)),
    );
}

fn splat_light(from_middle: vec2<f32>, color: vec3<f32>) -> vec3<f32> {
    let left = saturate(1.0 - dot(from_middle, from_middle));
    return color * left * left;
}

// A corner of the box that a beam's shadow can fall in, in the world. `corner` is 0 or 1 each way.
fn shadow_corner(beam: BeamRecord, corner: vec3<f32>) -> vec3<f32> {
    let behind = mix(-beam.radius, beam.reach, corner.z);
    let aside = (beam.across * (2.0 * corner.x - 1.0) + beam.along * (2.0 * corner.y - 1.0)) * beam.spread;
    return beam.origin + beam.middle + aside * max(1.0 + behind * beam.nearness, 0.0) - beam.toward * behind;
}

// What the light of a beam's lamp is multiplied by at a point of the world.
fn passed_to(beam: BeamRecord, point: vec3<f32>) -> vec3<f32> {
    let at = in_beam(beam, point - beam.origin - beam.middle);
    let ray = (at.xy + 1.0) * (0.5 * beam.side);
    var fate = vec4(0.0);
    var tint = vec3(0.0);
    for (var i = 0u; i < 4u; i++) {
        let near = ray + 1.3 * vec2<f32>(vec2(i & 1u, i >> 1u)) - 0.65;
        let inside = clamp(near, vec2(0.5), vec2(beam.side - 0.5));
        let beyond = saturate(distance(near, inside));
        fate += 0.25 * (1.0 - beyond) * photon_fate(corner_of(beam) + inside);
        tint += 0.25 * (1.0 - beyond) * photon_tint(corner_of(beam) + inside);
    }
    let landed = landed_at(2.0 * corner_of(beam) + clamp(ray + 0.5 * beam.side, vec2(0.5), vec2(2.0 * beam.side - 0.5)));
    // What lies on the lit side, as a label does, is not in the shadow.
    let met = (fate.z - 0.02) / (fate.w + 0.02);
    let shown = smoothstep(0.03, 0.09, at.z / beam.radius - met) * (1.0 - smoothstep(0.6, 1.0, at.z / beam.reach));
    // A focus is rolled off, as a real lamp has a size.
    let light = landed / (1.0 + 0.16 * max(landed - 1.0, vec3(0.0)));
    let inside = saturate((beam.spread - max(abs(at.x), abs(at.y))) / 0.25);
    return 1.0 + (light + tint - fate.w) * shown * inside;
}

// What the picture is multiplied by there, where it shows a surface with this normal.
fn shadow_on(beam: BeamRecord, point: vec3<f32>, normal: vec3<f32>, passed: vec3<f32>) -> vec3<f32> {
    let toward = normalize(beam.toward + (beam.origin + beam.middle - point) * beam.nearness);
    let share = share_from(toward, point, normal, select(1e9, 0.0, beam.side > 32.0));
    // Some of the light from all round comes through the body too, and takes its hue.
    let hue = (passed + 0.15) / (max(max(passed.r, passed.g), passed.b) + 0.15);
    return max(1.0 + share * (passed - 1.0), vec3(0.0)) * mix(vec3(1.0), hue, 0.7 * share);
}
