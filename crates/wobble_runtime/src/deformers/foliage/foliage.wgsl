// Plants that bend from their roots. `record.rs` is the Rust twin, and describes the record's fields,
// and what a rod, an offset, a bend and a leaf's code are.

// The bend that an obstacle gives a stem: aside, and onward too where it treads right on it.
fn foliage_push_at(push: FoliagePush, root: vec3<f32>, up: vec3<f32>) -> vec3<f32> {
    let offset = root - push.center - up * dot(root - push.center, up);
    let trail = length(push.wake);
    let behind = saturate(dot(offset, push.wake) / (trail * trail + 0.01 * push.range * push.range));
    let aside = (offset - push.wake * behind) / push.range;
    let nearness = 1.0 - smoothstep(0.15, 1.0, length(aside));
    let fading = 1.0 - behind * smoothstep(0.0, 2.0 * push.range, trail);
    let way = aside - push.wake * (0.2 / (trail + 0.3 * push.range));
    return way * (push.strength * nearness * fading * inverseSqrt(dot(way, way) + 0.01));
}

// How much harder than on average the wind blows at a point.
fn foliage_gust_at(plant: FoliageRecord, root: vec3<f32>) -> f32 {
    let along = dot(root, plant.downwind);
    let across = dot(root, cross(plant.up, plant.downwind));
    let phases = plant.gust_phases + TAU / vec3(4.2, 11.3, 7.0) * vec3(along, along + 0.6 * across, across);
    let front = 0.5 + 0.5 * sin(phases.x + 0.7 * sin(phases.z));
    let swell = sin(phases.y);
    return (2.0 * front * front - 0.75) * (0.85 + 0.35 * swell) + 0.35 * swell;
}

fn foliage_bend_at(plant: FoliageRecord, root: vec3<f32>) -> vec3<f32> {
    let gust = max(plant.gust_depth * foliage_gust_at(plant, root), -0.9);
    // In the plant's own axes, so that a stem keeps its character as the prop turns.
    let character = dot(root, plant.across * 37.0 - plant.forward * 23.0) / plant.height;
    let nod = plant.blown * sin(plant.nod_phase + character);
    let shake = cross(plant.up, plant.blown) * sin(plant.shake_phase + 1.7 * character);
    var bend = plant.lean + plant.blown * (gust + 0.15 * sin(1.3 * character)) + (nod * 0.16 + shake * 0.12) * (1.0 + gust);
    for (var i = 0u; i < min(u32(plant.push_count), 3u); i++) {
        bend += foliage_push_at(read_foliage_record_pushes(plant.address, i), root, plant.up);
    }
    return bend;
}

// sin φ / φ, (1 − cos φ) / φ² and (φ − sin φ) / φ³ for a rotation vector, as series that need no division.
fn foliage_terms(turn: vec3<f32>) -> vec3<f32> {
    let q = dot(turn, turn);
    let last = (1.0 - q / 20.0 * (1.0 - q / 42.0)) / 6.0;
    return vec3(1.0 - q * last, 0.5 * (1.0 - q / 12.0 * (1.0 - q / 30.0 * (1.0 - q / 56.0))), last);
}

// How far the end of an arm moves: with the first two terms if it is rigid, or the last two if it bends.
fn foliage_swing(turn: vec3<f32>, terms: vec2<f32>, arm: vec3<f32>) -> vec3<f32> {
    let onward = cross(turn, arm);
    return onward * terms.x + cross(turn, onward) * terms.y;
}

fn foliage_apply(plant: FoliageRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let rod = vertex.baked[0].xyz;
    let along_stem = vertex.baked[0].w;
    let offset = vertex.baked[1].xyz;
    let leaf_code = floor(vertex.baked[1].w);
    let along_leaf = fract(vertex.baked[1].w);

    let bend = foliage_bend_at(plant, vertex.rest.position - rod - offset);
    let whole = cross(plant.up, bend) * (plant.most_bend * along_stem * inverseSqrt(1.0 + dot(bend, bend)));
    let turn = whole * vertex.mask;
    let terms = foliage_terms(turn);
    let flap_phases = plant.flutter_phases + fract(vec3(0.382, 0.653, 0.843) * leaf_code) * TAU;
    let flap = sin(flap_phases) * vec3(0.8, 0.45, 0.8) * (plant.flutter * vertex.mask);
    let digits = floor(leaf_code * vec3(1.0, 0.125, 0.015625)) % 8.0;
    let heading = mat3x3(plant.across, plant.up, plant.forward) * normalize(digits - 3.0);
    // What earlier deformers did, and the flutter, are carried along like a leaf on the stem.
    let fluttered = point.position + foliage_swing(flap, vec2(1.0, 0.5), heading) * (along_leaf * plant.height);
    let carried = offset + fluttered - vertex.rest.position;

    // Where the mask rises, a neighbour is bent farther.
    let farther = cross(whole, rod * 0.5 + carried);
    let tilt = flap * min(along_leaf * 14.0, 2.0);
    let du = point.du + cross(tilt, point.du) + farther * dot(vertex.mask_slope, vertex.rest.du);
    let dv = point.dv + cross(tilt, point.dv) + farther * dot(vertex.mask_slope, vertex.rest.dv);
    return SurfacePoint(
        fluttered + foliage_swing(turn, terms.yz, rod) + foliage_swing(turn, terms.xy, carried),
        du + foliage_swing(turn, terms.xy, du),
        dv + foliage_swing(turn, terms.xy, dv),
    );
}
