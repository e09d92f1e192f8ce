// Cheap glass and liquid, which are blended over what is behind them and bend nothing. The adapter defines:
//
//     const DISTANT: bool    whether it is under `DISTANT_WIDTH`, so that detail can be compiled out

// What is known of a pixel, short of the liquid in it.
struct Glimpse {
    // Of the vessel, in the world.
    origin: vec3<f32>,
    // From that origin.
    point: vec3<f32>,
    sight: vec3<f32>,
    // Toward the eye.
    normal: vec3<f32>,
    // How far the normal turns across the pixel.
    curvature: f32,
    // In metres.
    pixel: f32,
    // The glass's colour, and how many of its walls are drawn here: 0, 1 or 2.
    glass: vec3<f32>,
    walls: f32,
}

// 0 for a vessel that is too small to show its walls' shape or its bubbles, and 1 for one that shows it all.
fn nearness(fluid: Fluid, pixel: f32) -> f32 {
    return select(smoothstep(DISTANT_WIDTH, 1.7 * DISTANT_WIDTH, fluid.width / pixel), 0.0, DISTANT);
}

// Adds one wall of glass, seen at an angle whose cosine is `facing`. `soft` is how fast that changes.
fn veil(so_far: Passage, color: vec3<f32>, facing: f32, soft: f32) -> Passage {
    let hue = (color + 0.01) / (max(max(color.r, color.g), color.b) + 0.01);
    // A slanting ray crosses more glass, and the one that misses the cavity stays in the wall.
    let rim = 1.0 - smoothstep(0.32 - soft, 0.4 + soft, facing);
    let tint = pow(max(hue, vec3(0.12)), vec3(0.1 + 0.12 * (1.0 - facing) + 0.3 * rim));
    let dull = 0.01 + 0.1 * (1.0 - facing) * (1.0 - facing) + 0.26 * rim;
    return Passage(so_far.albedo + so_far.through * hue * dull * 0.12, so_far.glow, so_far.through * tint * (1.0 - dull));
}

// A path that enters the liquid at `point`. Its run is left to be measured, and is at most as far as the top.
fn dip_in(fluid: Fluid, point: vec3<f32>, side: vec3<f32>, on_top: bool, shore: vec4<f32>, sight: vec3<f32>) -> Path {
    var normal = side;
    if on_top {
        normal = rippled(fluid, point, normalize(top_at(fluid, point, shore).xyz));
        normal *= select(1.0, -1.0, dot(sight, fluid.normal) > 0.0 && !(WAVY || THROWN));
    }
    normal = normalize(normal - sight * max(0.03 + dot(normal, sight), 0.0));
    let heading = refract(sight, normal, 1.0 / fluid.refractive_index);
    let climb = dot(heading, fluid.normal);
    var to_top = select(1e9, max(fluid.level - dot(fluid.normal, point), 1e-3 * fluid.width) / climb, climb > 1e-4);
    if WAVY || THROWN {
        let under = 0.01 * fluid.width;
        to_top = under + run_to_top(fluid, point + (heading - normal) * under, heading, select(3.0, 1.5, THROWN) * fluid.width);
    }
    var path: Path;
    path.wet = Run(point, heading, to_top);
    path.wet_normal = normal;
    path.on_top = on_top;
    path.shore = max(-shore.w, 0.0);
    return path;
}

// The share of light that the first surface mirrors.
fn first_shine(seen: Glimpse) -> f32 {
    let facing = max(-dot(seen.normal, seen.sight), 0.05 + seen.curvature);
    return min(select(select(0.6, 1.5, seen.walls > 0.0), 1.0, seen.walls > 1.0) * fresnel(facing, 1.0 / 1.5), 0.8);
}

// How the first surface is lit, if it mirrors this share.
fn first_lit(seen: Glimpse, mirrored: f32) -> Lit {
    var lit: Lit;
    lit.point = seen.origin + seen.point;
    lit.normal = seen.normal;
    lit.sight = seen.sight;
    lit.softness = 1.0;
    lit.heart = vec3(1e9);
    lit.first = Glint(reflect(seen.sight, seen.normal), 0.0, 1.2 * seen.curvature, vec3(mirrored));
    lit.second.heading = seen.sight;
    return lit;
}

// A premultiplied colour. Blending dims all colours alike, so light that is scattered makes up the rest of the tint.
fn blended(surface: Lit, passage: Passage) -> vec4<f32> {
    let clear = min(min(passage.through.r, passage.through.g), passage.through.b);
    var lit = surface;
    lit.albedo = passage.albedo + 0.7 * (passage.through - clear);
    return vec4(lamplight(lit) + tamed(sky_in(lit.first) + sky_in(lit.second)) + passage.glow, 1.0 - clear);
}

// One surface of a mesh of glass, or both of a thick wall's, as `walls` says.
fn glimpse_of_glass(seen: Glimpse) -> vec4<f32> {
    var face = seen;
    face.walls = 1.0;
    let mirrored = first_shine(face);
    let front = Passage(vec3(0.0), vec3(0.0), vec3(1.0 - mirrored));
    let one = 0.85 * blended(first_lit(seen, mirrored), veil(front, seen.glass, saturate(-dot(seen.normal, seen.sight)), seen.curvature));
    return one * (1.0 + (seen.walls - 1.0) * (1.0 - one.a));
}

// The path's run has no length where there is no liquid.
fn glimpse_through(seen: Glimpse, fluid: Fluid, way: Path) -> vec4<f32> {
    let facing = saturate(-dot(seen.normal, seen.sight));
    let is_wet = way.wet.reach > 0.0;
    let mirrored = first_shine(seen) * f32(seen.walls > 0.0 || !way.on_top);
    var passage = Passage(vec3(0.0), vec3(0.0), vec3(1.0 - mirrored));
    // A ray that reaches the liquid is not in the rim.
    let through_wall = max(facing, 0.45 * f32(is_wet));
    if seen.walls > 0.0 {
        passage = veil(passage, seen.glass, through_wall, seen.curvature);
    }
    var lit = first_lit(seen, mirrored);
    if is_wet {
        let detail = nearness(fluid, seen.pixel);
        // Refraction sends every ray through the thick of a round vessel, which would colour it evenly.
        var path = way;
        let slant = dot(seen.sight, way.wet_normal) / dot(way.wet.heading, way.wet_normal);
        path.wet.reach *= select(mix(slant, 1.0, 0.15), 1.0, way.on_top);
        // The meniscus shows as a line, from the side and round the top.
        let to_line = select(-height_above(fluid, way.wet.start), way.shore, way.on_top);
        let waterline = 1.0 - smoothstep(0.3, 1.0, to_line / max(0.022 * fluid.width, 1.2 * seen.pixel));
        passage = coat(passage, 0.6 * fluid.top_color, 0.35 * waterline * smoothstep(8.0, 28.0, fluid.width / seen.pixel));
        let on_liquid = passage.through;
        let soaked = soak(passage, fluid, path, seen.sight, seen.pixel, detail);
        passage = soaked.passage;
        lit.point = seen.origin + way.wet.start;
        lit.width = fluid.width;
        lit.normal = soaked.normal;
        lit.softness = soaked.softness;
        lit.backlit = soaked.backlit;
        if way.on_top {
            let share = soaked.gloss * fresnel(-dot(way.wet_normal, seen.sight), 1.0 / fluid.refractive_index);
            lit.second = Glint(reflect(seen.sight, way.wet_normal), 0.02, 0.0, on_liquid * (0.02 + share));
            passage.through *= 0.96 - 0.9 * share;
        }
    }
    if seen.walls > 1.0 {
        // The far wall of a round vessel is the near one's mirror image, and hollow.
        let far_normal = -2.0 * facing * seen.sight - seen.normal;
        if !(is_wet && way.on_top) {
            lit.second = Glint(reflect(seen.sight, far_normal), 0.0, 1.8 * seen.curvature, passage.through * min(mirrored, 0.08));
        }
        passage = veil(passage, seen.glass, through_wall, seen.curvature);
        passage.through *= 1.0 - min(mirrored, 0.08);
    }
    return blended(lit, passage);
}
