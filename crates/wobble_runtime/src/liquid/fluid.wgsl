// The look of liquid, in plain WGSL: its surface, its colour along a ray, bubbles and foam.
//
// Points are in metres and the world's axes, measured from the vessel's origin. `record.rs` describes
// the fields of `Fluid` and `FluidLayer`.

// What a ray has met so far.
struct Passage {
    // The colour that light from outside is scattered back in.
    albedo: vec3<f32>,
    glow: vec3<f32>,
    // What is still seen of the things behind.
    through: vec3<f32>,
}

fn random(cell: vec3<f32>) -> vec3<f32> {
    let at = bitcast<vec3<u32>>(vec3<i32>(cell));
    var bits = vec3((at.x * 73856093u) ^ (at.y * 19349663u) ^ (at.z * 83492791u)) + vec3(1u, 2u, 3u) * 2654435769u;
    bits = (bits ^ (bits >> vec3(15u))) * 2246822507u;
    bits = (bits ^ (bits >> vec3(13u))) * 3266489909u;
    return vec3<f32>(bits >> vec3(8u)) / 16777216.0;
}

// A point's place on the surface, in radii from its middle.
fn on_surface(fluid: Fluid, point: vec3<f32>) -> vec2<f32> {
    let offset = (point - fluid.middle) / fluid.radius;
    return vec2(dot(offset, fluid.across), dot(offset, cross(fluid.normal, fluid.across)));
}

// The surface's slope in xyz, and its height above the mean in w. Waves and dip average to nothing.
fn relief(fluid: Fluid, point: vec3<f32>) -> vec4<f32> {
    if fluid.wave_height == 0.0 && fluid.dip == 0.0 {
        return vec4(0.0);
    }
    let at = on_surface(fluid, point);
    let kx = vec4(3.9, -4.1, -2.3, 11.7);
    let ky = vec4(1.4, 4.9, -8.8, -6.9);
    let heights = vec4(0.5, 0.32, 0.2, 0.1) * fluid.wave_height;
    let angles = kx * at.x + ky * at.y - vec4(4.0, 5.0, 6.0, 7.0) * fluid.wave_phase + vec4(0.0, 1.7, 4.1, 2.9);
    let slopes = heights * cos(angles);
    let out_from_middle = min(dot(at, at), 2.0);
    let slope = vec2(dot(slopes, kx), dot(slopes, ky)) + 2.0 * fluid.dip * at;
    return vec4(
        (fluid.across * slope.x + cross(fluid.normal, fluid.across) * slope.y) / fluid.radius,
        dot(heights, sin(angles)) + fluid.dip * (out_from_middle - 0.5),
    );
}

fn height_above(fluid: Fluid, point: vec3<f32>) -> f32 {
    return dot(fluid.normal, point) - fluid.level - relief(fluid, point).w;
}

// Adds `widths` of the vessel's width in one layer.
fn pass_through(so_far: Passage, layer: FluidLayer, widths: f32) -> Passage {
    let density = log2(max(layer.color, vec3(0.002)));
    let unscattered = pow(max(1.0 - layer.opacity, 1e-9), widths);
    // Light that is scattered has crossed less liquid than light that goes right through.
    let scattered_color = exp2(density * mix(min(0.35 + 0.65 * widths, 1.2), 1.0, layer.opacity));
    return Passage(
        so_far.albedo + so_far.through * (1.0 - unscattered) * scattered_color,
        so_far.glow + so_far.through * layer.glow * (1.0 - exp(-1.6 * widths)),
        so_far.through * unscattered * exp2(density * widths),
    );
}

// How strongly a run through the liquid glows, about 1: most toward its heart, in drifting wisps.
fn shimmer(fluid: Fluid, start: vec3<f32>, ray: vec3<f32>, run: f32) -> f32 {
    let side = cross(fluid.normal, fluid.across);
    let axes = mat3x3(fluid.across, side, fluid.normal) * (1.0 / fluid.width);
    // Whole turns of the bubbles' rise, which wraps at 32.
    let drift = fluid.risen * 0.19634954 * vec3(4.0, -5.0, 6.0);
    var sum = 0.0;
    for (var i = 0.5; i < 4.0; i += 1.0) {
        let at = (start + ray * (run * i / 4.0) - fluid.middle) * axes;
        let warped = at * 9.0 + 1.3 * sin(at.yzx * 11.0 + drift);
        let wisp = saturate(1.0 - abs(dot(sin(warped + drift.zxy), cos(warped.zxy))));
        let heart = (at - vec3(0.0, 0.0, -0.2)) * vec3(1.0, 1.0, 0.9);
        sum += (0.12 + 1.9 * exp(-14.0 * dot(heart, heart))) * (0.3 + 2.2 * wisp * wisp * wisp);
    }
    return sum / 4.0;
}

// Light pales as it brightens, as a flame does.
fn incandescent(color: vec3<f32>, heat: f32) -> vec3<f32> {
    let palest = sqrt(color * max(max(color.r, color.g), color.b));
    return mix(color, palest, saturate(0.6 * heat - 0.3)) * heat;
}

// How bright the bubbles along a ray are. Each column of a grid holds one string of them, and the
// ray steps from column to column, so none is cut off. `blur` is a pixel's width in metres.
fn bubbles(fluid: Fluid, start: vec3<f32>, ray: vec3<f32>, reach: f32, blur: f32, murk: f32) -> f32 {
    let cell = fluid.width / 9.0;
    let side = normalize(cross(fluid.rise, fluid.across));
    let axes = mat3x3(cross(side, fluid.rise), side, fluid.rise);
    let origin = (start - fluid.middle) * axes / cell;
    let heading = ray * axes;
    let onward = select(vec2(-1.0), vec2(1.0), heading.xy >= vec2(0.0));
    let stride = 1.0 / max(abs(heading.xy), vec2(1e-5));
    var column = floor(origin.xy);
    var exits = abs(column + max(onward, vec2(0.0)) - origin.xy) * stride;
    var light = 0.0;
    for (var i = 0; i < 9; i++) {
        let chain = random(vec3(column, 0.0));
        let axis = column + 0.3 + 0.4 * chain.xy;
        let nearest = dot(axis - origin.xy, heading.xy) / max(dot(heading.xy, heading.xy), 1e-4);
        // Whole multiples of the rise, and a pattern 32 cells long, let the rise wrap unseen.
        let risen = fluid.risen * floor(2.0 + 3.0 * chain.z) + 7.0 * chain.x;
        let row = floor(origin.z + heading.z * nearest - risen);
        let bubble = random(vec3(column, 1.0 + row - 32.0 * floor(row / 32.0)));
        let height = row + 0.25 + 0.5 * bubble.y + risen;
        let offset = vec3(axis + 0.08 * sin(height * vec2(1.7, 2.3) + 9.0 * chain.xy), height) - origin;
        let along = dot(offset, heading);
        if bubble.x < fluid.bubble_share && along > 0.0 && along * cell < reach && height < 0.0 {
            let radius = 0.05 + 0.13 * bubble.z * bubble.z;
            let miss = length(offset - heading * along) / radius;
            let soft = blur / (cell * radius);
            let disc = saturate((1.0 - miss) / soft + 0.5) * min(1.0 / soft, 1.0);
            light += disc * (0.25 + 0.75 * min(miss * miss, 1.0)) * exp(-murk * along / 9.0);
        }
        if min(exits.x, exits.y) * cell > reach {
            break;
        }
        let crossed = select(vec2(0.0, 1.0), vec2(1.0, 0.0), exits.x < exits.y);
        column += onward * crossed;
        exits += stride * crossed;
    }
    return saturate(light);
}

// From 0 in the middle of a foam bubble to 1 between bubbles.
fn foam_cells(point: vec3<f32>) -> f32 {
    let first = floor(point - 0.5);
    var nearest = 1.0;
    for (var i = 0u; i < 8u; i++) {
        let cell = first + vec3<f32>(vec3(i & 1u, (i >> 1u) & 1u, i >> 2u));
        nearest = min(nearest, distance(point, cell + 0.2 + 0.6 * random(cell)) / 0.8);
    }
    return nearest;
}

// Whether a pixel of a shadow map is among the share `darkness` that a translucent thing covers.
fn shades(pixel: vec2<f32>, darkness: f32) -> bool {
    let at = vec2<u32>(pixel);
    return (f32((at.x + 2u * at.y) % 5u) + 0.5) / 5.0 < darkness;
}

// Whether a colour of a vessel's texture is a label, a cork or a hoop, and not its glass.
// `glass.w` is 0 for a vessel that has no such parts. `glass.rs` has the same test.
fn is_label(color: vec3<f32>, glass: vec4<f32>) -> bool {
    let own = sqrt(color) + 0.03;
    let usual = sqrt(glass.rgb) + 0.03;
    let brightness = length(own) / length(usual);
    return glass.w > 0.0 && (distance(normalize(own), normalize(usual)) > 0.16 || brightness > 1.9 || brightness < 0.45);
}

// Rolls off glints that are far brighter than white, as thin ones would break into dots.
fn tamed(color: vec3<f32>) -> vec3<f32> {
    let brightest = max(max(color.r, color.g), max(color.b, 1.0));
    return color * (2.0 - 1.0 / brightest) / brightest;
}

// Schlick's share of light that is mirrored, from 0 head on to 1 edge on.
fn grazing(facing: f32) -> f32 {
    let slant = 1.0 - saturate(facing);
    return slant * slant * slant * slant * slant;
}

// One wall of glass of this colour, seen at an angle whose cosine is `facing`: the colour that it
// scatters, and how much it hides.
fn veil(color: vec3<f32>, facing: f32) -> vec4<f32> {
    // A slanting ray crosses more glass, which shows as a rim as wide as the wall is thick.
    let rim = 1.0 - smoothstep(0.18, 0.5, facing);
    let brightest = max(max(color.r, color.g), max(color.b, 0.02));
    let strength = 1.0 - min(min(color.r, color.g), color.b) / brightest;
    let stain = (0.006 + 0.12 * strength) * (1.0 + 2.0 * rim) + 0.11 * rim;
    let mirror = 0.03 + 0.8 * grazing(facing);
    return vec4(color / sqrt(brightest) * stain * (0.2 + 0.55 * strength), 1.0 - (1.0 - stain) * (1.0 - mirror));
}
