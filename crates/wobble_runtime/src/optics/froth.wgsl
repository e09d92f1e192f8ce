// Bubbles and foam. `pixel` is a pixel's width in metres.

// A bubble as a ray sees it: how bright it is, and how much it hides. It is a diverging lens, so its
// edge is dark, and the light from above gathers in a spot. `offset` is from its middle, in radii.
fn bubble_seen(offset: vec3<f32>, up: vec3<f32>, soft: f32) -> vec2<f32> {
    let miss = length(offset);
    let disc = saturate((1.0 - miss) / soft + 0.5) * min(1.0 / soft, 1.0);
    let rim = mix(smoothstep(0.35, 0.9, miss), 0.6, saturate(soft));
    let spot = mix(smoothstep(0.25, 0.8, abs(dot(offset, up) - 0.15)), 0.75, saturate(soft));
    return disc * vec2(rim * (0.25 + 1.1 * spot), 0.15 + 0.75 * rim);
}

// The bubbles along a run. Each column of a grid holds one string of them, which starts where the
// column meets the wall. The ray steps from column to column, so none is cut off.
fn bubbles(fluid: Fluid, run: Run, pixel: f32, murk: f32) -> vec2<f32> {
    let cell = fluid.width / 9.0;
    let side = normalize(cross(fluid.rise, fluid.across));
    let axes = mat3x3(cross(side, fluid.rise), side, fluid.rise);
    let origin = (run.start - fluid.middle) * axes / cell;
    let heading = run.heading * axes;
    let onward = select(vec2(-1.0), vec2(1.0), heading.xy >= vec2(0.0));
    let stride = 1.0 / max(abs(heading.xy), vec2(1e-5));
    var column = floor(origin.xy);
    var exits = abs(column + max(onward, vec2(0.0)) - origin.xy) * stride;
    var seen = vec2(0.0);
    for (var i = 0; i < 9; i++) {
        let chain = random(vec3(column, 0.0));
        let axis = column + 0.3 + 0.4 * chain.xy;
        let nearest = dot(axis - origin.xy, heading.xy) / max(dot(heading.xy, heading.xy), 1e-4);
        // Whole multiples of the rise, and a pattern 32 cells long, let the rise wrap unseen.
        let risen = fluid.risen * floor(2.0 + 3.0 * chain.z) + 7.0 * chain.x;
        let row = floor(origin.z + heading.z * nearest - risen);
        let bubble = random(vec3(column, 1.0 + row - 32.0 * floor(row / 32.0)));
        let height = row + 0.25 + 0.5 * bubble.y + risen;
        let sway = abs(fract(0.3 * height + chain.xy) - 0.5);
        let offset = vec3(axis + 0.3 * sway - 0.075, height) - origin;
        let along = dot(offset, heading);
        // Some strings are busy and some are not, and a bubble grows as it rises.
        let is_there = bubble.x < fluid.bubble_share * (0.3 + 2.0 * chain.y * chain.y);
        if is_there && along > 0.0 && along * cell < run.reach && (height < 0.0 || THROWN) {
            let radius = (0.06 + 0.12 * bubble.z * bubble.z) * (0.5 + 0.6 / (1.0 + 0.15 * abs(height)));
            let across = (heading * along - offset) / radius;
            seen += bubble_seen(across, vec3(0.0, 0.0, 1.0), pixel / (cell * radius)) / (1.0 + murk * along / 6.0);
        }
        if min(exits.x, exits.y) * cell > run.reach || fluid.bubble_share == 0.0 {
            break;
        }
        let crossed = select(vec2(0.0, 1.0), vec2(1.0, 0.0), exits.x < exits.y);
        column += onward * crossed;
        exits += stride * crossed;
    }
    return min(seen, vec2(1.3, 0.95));
}

// The bubbles that cling to the wall at a point. Each swells, and then lets go.
fn clinging(fluid: Fluid, point: vec3<f32>, normal: vec3<f32>, pixel: f32) -> vec2<f32> {
    let cell = fluid.width / 15.0;
    let seed = random(floor(point / cell));
    let offset = fract(point / cell) - 0.3 - 0.4 * seed;
    let radius = 0.06 + 0.14 * fract(fluid.risen * 0.125 + 17.0 * seed.y);
    let is_there = fract(31.0 * seed.x) < 0.8 * fluid.bubble_share && abs(dot(offset, normal)) < 0.25;
    let across = (offset - normal * dot(offset, normal)) / radius;
    return select(vec2(0.0), bubble_seen(across, fluid.rise, pixel / (cell * radius)), is_there);
}

// The bubble that the share `density` of a grid's cells have. `at` and `pixel` are in cells.
fn bubble_in_cloud(fluid: Fluid, at: vec3<f32>, heading: vec3<f32>, density: f32, pixel: f32) -> vec2<f32> {
    let seed = random(floor(at));
    let radius = 0.16 + 0.2 * seed.x * seed.x;
    let miss = fract(at) - 0.35 - 0.3 * seed;
    let bubble = bubble_seen((miss - heading * dot(miss, heading)) / radius, fluid.rise, pixel / radius);
    return bubble * f32(fract(29.0 * seed.y) < 1.2 * density) + 0.09 * density;
}

// The clouds of bubbles that are beaten into thrown liquid.
fn churned(fluid: Fluid, run: Run, pixel: f32) -> vec2<f32> {
    let cell = fluid.width / 42.0;
    let drift = fluid.risen * 0.19634954;
    var seen = vec2(0.0);
    for (var i = 0.5; i < 5.0 && 2.5 * cell * i < run.reach; i += 1.0) {
        let at = (run.start + run.heading * (2.5 * cell * i)) / cell;
        let clouds = dot(sin(0.23 * at + 2.0 * sin(0.15 * at.yzx + 30.0 * drift)), sin(0.19 * at.zxy - 23.0 * drift));
        let density = smoothstep(-0.3, 1.1, clouds) * fluid.bubble_share * 0.65 * churn();
        seen += bubble_in_cloud(fluid, at * (1.1 - 0.11 * i) + 14.0 * sin(vec3(9.0, 11.0, 8.0) * drift + i), run.heading, density, pixel / cell) + 0.06 * density;
    }
    return min(seen, vec2(1.2, 0.9));
}

// The cloud of bubbles that a stream drags down with it.
fn plume(fluid: Fluid, run: Run, pixel: f32) -> vec2<f32> {
    let impact = impact_at(0u);
    let strength = impact.strength * saturate(1.0 - 2.5 * impact.idle) * saturate(6.0 * impact.age);
    let depth = min(9.0 * impact.radius * strength, 0.9 * fluid.width) + 1e-6;
    let middle = impact.center - fluid.rise * (0.4 * depth);
    let cell = 0.45 * impact.radius + 1e-6;
    let nearest = clamp(dot(middle - run.start, run.heading), 0.0, run.reach);
    var seen = vec2(0.0);
    for (var i = -2.5; i < 3.0 && strength > 0.0; i += 1.0) {
        let along = nearest + 1.7 * cell * i;
        let offset = run.start + run.heading * along - middle;
        let below = -dot(offset, fluid.rise);
        let aside = length(offset + fluid.rise * below) / (impact.radius * (1.3 + 1.2 * saturate(0.4 + below / depth)) + 1e-6);
        let density = exp(-aside * aside - 5.0 * below * below / (depth * depth)) * f32(along > 0.0 && along < run.reach);
        // Those in the middle go down, and those round them come back up.
        let at = offset / cell + fluid.rise * (impact.age * select(-14.0, 30.0, abs(i) < 1.0));
        seen += bubble_in_cloud(fluid, at + 9.0 * floor(i), run.heading, density, pixel / cell);
    }
    return min(seen * saturate(4.0 * strength), vec2(1.2, 0.9));
}

// The nearest cell of foam: the point's offset from its middle, and in w a number of its own from 0 to 1.
fn foam_cell(point: vec3<f32>) -> vec4<f32> {
    let first = floor(point - 0.5);
    var nearest = vec4(9.0);
    for (var i = 0u; i < 8u; i++) {
        let cell = first + vec3<f32>(vec3(i & 1u, (i >> 1u) & 1u, i >> 2u));
        let seed = random(cell);
        let offset = point - cell - 0.15 - 0.7 * seed;
        nearest = select(nearest, vec4(offset, fract(37.0 * seed.x)), dot(offset, offset) < dot(nearest.xyz, nearest.xyz));
    }
    return nearest;
}

struct Foam {
    // How much of what is behind it hides.
    cover: f32,
    color: vec3<f32>,
    // What its cells add to the normal.
    bump: vec3<f32>,
}

fn cream(color: vec3<f32>, wetness: f32) -> vec3<f32> {
    return mix(vec3(0.95), sqrt(color), 0.14 + 0.5 * wetness);
}

// The foam where a ray enters the liquid. Thin foam lies in rafts, and along the wall.
fn foam_at(fluid: Fluid, path: Path, depth: f32, color: vec3<f32>, pixel: f32) -> Foam {
    let head = fluid.foam_depth / fluid.width;
    let at = (path.wet.start - fluid.middle) * swirling(fluid) / fluid.width;
    let cell = foam_cell(at * 42.0);
    let detail = saturate(fluid.width / (60.0 * pixel) - 0.3);
    let out_from_middle = length(cell.xyz);
    let lumps = dot(sin(at * 15.0 + 2.0 * sin(at.yzx * 9.0)), sin(at.zxy * 12.0 + 1.0));

    let by_wall = exp(-path.shore / (0.05 * fluid.width));
    let raft = head / 0.045 + saturate(head / 0.008) * (1.3 * by_wall + 0.25 * lumps) - 0.35 - 0.5 * cell.w * detail;
    let sunk = depth / max(fluid.foam_depth, 1e-9);
    let band = (1.0 - sunk) * head * 42.0 + detail * (0.6 * cell.w - out_from_middle) + 0.12 * lumps;
    let cover = select(smoothstep(-0.3, 0.3, band), smoothstep(0.0, 0.15, raft), path.on_top) * smoothstep(0.001, 0.006, head) * min(0.45 + head / 0.06, 1.0);

    // Large cells are windows on the liquid, and there are more of them where the foam is wet or thin.
    let wetness = select(saturate(sunk) * saturate(sunk), 1.0 - saturate(raft), path.on_top);
    let radius = 0.12 + 0.5 * cell.w * mix(cell.w * cell.w, 1.0, wetness);
    let window = detail * (1.0 - smoothstep(0.6, 1.1, out_from_middle / radius));
    return Foam(
        cover * (1.0 - window * (0.12 + 0.6 * wetness)),
        cream(color, 0.6 * wetness + 0.35 * window) * (1.0 - 0.16 * detail * smoothstep(0.45, 0.9, out_from_middle)),
        swirling(fluid) * (cell.xyz * (detail * (0.22 + 0.8 * window)) + 0.07 * sin(at.yxz * 21.0 + lumps)),
    );
}
