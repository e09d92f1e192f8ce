// The look of liquid, in plain WGSL: its colour along a ray, and its shadow.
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

// With no waves. `height_above` in `top.wgsl` has those.
fn height_above_plane(fluid: Fluid, point: vec3<f32>) -> f32 {
    return dot(fluid.normal, point) - fluid.level;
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

// The share of a shadow map's pixels that glass covers.
const SHADE_OF_GLASS: f32 = 0.2;

// The same for liquid. Where a caustic is drawn, that is the shadow of all but solid liquid.
fn shade_of_liquid(fluid: Fluid, layer: FluidLayer, has_caustic: bool) -> f32 {
    let grey = 1.0 - 0.7 * (1.0 - layer.opacity) * dot(layer.color, vec3(0.3, 0.5, 0.2));
    return select(grey, f32(layer.opacity > 0.85), has_caustic) * f32(fluid.layer_count > 0.0);
}

// A jelly's caustic is that of its shape at rest, so some ordinary shadow has to show it move.
fn shade_of_jelly(haze: f32, has_caustic: bool) -> f32 {
    return mix(select(0.7, 0.2, has_caustic), 1.0, haze);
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

// Fresnel's share of unpolarised light that a surface mirrors. `facing` is the cosine of the angle
// that the light comes at, and `ratio` is the index of refraction that it leaves over the one it meets.
fn fresnel(facing: f32, ratio: f32) -> f32 {
    let beyond = sqrt(max(1.0 - ratio * ratio * (1.0 - facing * facing), 0.0));
    let amplitudes = vec2(ratio * facing - beyond, facing - ratio * beyond) / vec2(ratio * facing + beyond, facing + ratio * beyond);
    return 0.5 * dot(amplitudes, amplitudes);
}
