// What the eye sees in one pixel of a refracting body. The adapter defines:
//
//     fn finish(point: vec3<f32>, pixel: vec4<f32>, light: vec3<f32>, through: vec3<f32>) -> vec3<f32>
//
// That is the engine's fog and tone mapping for the light of a point, beside a share `through` of what has had them.

// A pixel's colour is `light`, with the engine's fog and tone mapping, plus `behind`, which has had them.
struct Seen {
    light: vec3<f32>,
    behind: vec3<f32>,
    // The sum of what the copy's colours were multiplied by.
    through: vec3<f32>,
    // How much it hides of the picture under it.
    hides: f32,
    // Where the ray first meets liquid, from the body's origin.
    wet_point: vec3<f32>,
    is_wet: bool,
    // The share of the pixel that is drawn, which all the above are multiplied by. With no glass, only liquid is.
    coverage: f32,
    // Whether the ray's way changes too fast here for one to be enough.
    is_jagged: bool,
}

// How far a ray is followed into the picture, in widths of the body.
const SEARCH: f32 = 40.0;

// The height of the lowest point of a body, from its origin.
fn lowest(lens: LensRecord, body: Body) -> f32 {
    let rows = transpose(body.to_cells);
    let rises = vec3(rows[0].y, rows[1].y, rows[2].y) / vec3(dot(rows[0], rows[0]), dot(rows[1], rows[1]), dot(rows[2], rows[2]));
    return dot(select(lens.high, lens.low, rises > vec3(0.0)) - body.origin_in_cells, rises);
}

// Ends a path at the first thing that stands in the body, if there is one.
fn stop_inside(path: ptr<function, Path>, origin: vec3<f32>, eye: Eye) -> Found {
    var found: Found;
    for (var leg = 0; leg < select(1, 2, HOLLOW); leg++) {
        let is_dry = (leg == 0) == (*path).is_dry_first;
        var run = (*path).wet;
        if is_dry {
            run = (*path).dry;
        }
        if run.reach == 0.0 {
            break;
        }
        // A lined vessel's wall is in the picture, just past the end of the run.
        let is_last = LINED && !is_dry;
        found = find(Run(origin + run.start, run.heading, run.reach * select(0.97, 1.1, is_last)), eye, true, 10.0);
        found.is_hit = found.is_hit || is_last;
        if found.is_hit {
            let reach = run.reach * clamp(found.along, 1e-3, 1.0);
            (*path).onward = Branch(run.start + run.heading * reach, run.heading, (*path).onward.share + (*path).stray);
            (*path).stray = 0.0;
            (*path).more_wet = 0.0;
            (*path).far_glass = 0.0;
            (*path).near_glass = select(reach, (*path).near_glass, HOLLOW);
            if !(*path).on_top || is_dry {
                (*path).onward.share += (*path).second.share;
                (*path).second.share = 0.0;
            }
            (*path).wet.reach = select(reach, select((*path).wet.reach, 0.0, leg == 0), is_dry);
            (*path).dry.reach = select(select((*path).dry.reach, 0.0, leg == 0), reach, is_dry);
            break;
        }
    }
    return found;
}

// Where a ray from a point of the world lands in the picture, and in z how far to believe that rather than the sky.
fn land(start: vec3<f32>, heading: vec3<f32>, eye: Eye, most_steps: f32) -> vec3<f32> {
    let run = Run(start, heading, SEARCH * eye.width);
    var found: Found;
    if HAS_DEPTH {
        found = find(run, eye, false, most_steps);
    } else {
        found = guess(run, eye);
    }
    let turned_away = 1.0 - smoothstep(0.35, 0.85, dot(heading, eye.sight));
    return vec3(found.pixel, 1.0 - turned_away * found.clearance);
}

// What a path's three branches meet.
struct Met {
    // Of the sky.
    light: vec3<f32>,
    // As in `Seen`.
    behind: vec3<f32>,
    through: vec3<f32>,
    // From 0 to 1, how far the onward branch ends in the picture.
    in_picture: f32,
}

// `worth` fades out the picture, for reflections and for the onward branch.
fn surroundings(path: Path, lit: Lit, origin: vec3<f32>, eye: Eye, inside: Found, worth: vec2<f32>) -> Met {
    var seen: Met;
    var landing = vec3(inside.pixel, worth.y);
    for (var i = 0; i < 3; i++) {
        var start = path.first.start;
        var glint = lit.first;
        if i == 1 {
            start = path.second.start;
            glint = lit.second;
        } else if i == 2 {
            start = path.onward.start;
            glint = lit.onward;
        }
        let wanted = select(worth.x, worth.y, i == 2);
        var place = vec3(eye.pixel, 0.0);
        if i == 2 && inside.is_hit {
            place = vec3(inside.pixel, 1.0);
        } else if wanted > 0.0 && any(glint.tint > vec3(0.002)) {
            place = land(origin + start, glint.heading, eye, select(5.0, 16.0, i == 2));
        }
        let trust = place.z * wanted;
        seen.light += sky_in(glint) * (select(1.0, wanted, i == 2) - trust);
        seen.through += glint.tint * trust;
        if i < 2 {
            seen.behind += glint.tint * trust * backdrop_color(place.xy).rgb;
        }
        landing = vec3(place.xy, trust);
    }

    // Where the lens shrinks the picture, a pixel covers a streak of it. A jump to another path is none.
    let steps = mat2x2(dpdx(landing.xy), dpdy(landing.xy));
    let streak = select(steps[0], steps[1], length(steps[1]) > length(steps[0]));
    let pixels_wide = eye.width / eye.pixel_size;
    let kept = saturate(1.0 - 1.2 / max(length(streak), 1e-6)) * f32(length(streak) < 0.25 * pixels_wide);
    // Frost blurs alike at any distance, or a near thing's edge would stay sharp against a far one.
    let radius = 0.9 * lit.onward.spread * pixels_wide;
    // Things that stand before the ray's last stretch must not bleed into what it finds.
    let last = select(path.onward.start, path.first.start, inside.is_hit);
    let nearest = on_screen(clip_of(origin + last - eye.sight * (0.06 * eye.width))).z;
    seen.behind += lit.onward.tint * landing.z * backdrop_near(landing.xy, streak * kept, radius, eye, nearest).rgb;
    seen.in_picture = landing.z;
    return seen;
}

// Whether the path changes so fast from pixel to pixel, and so visibly, that one ray is too few.
fn is_uneven(path: Path, color: vec3<f32>, eye: Eye) -> bool {
    let pixels_wide = eye.width / eye.pixel_size;
    let lengths = vec3(path.wet.reach, path.near_glass, path.far_glass) / eye.width;
    let jump = length(fwidthFine(path.onward.heading)) + length(fwidthFine(lengths));
    let contrast = length(fwidthFine(sqrt(min(color, vec3(2.0)))));
    let is_edge = jump > 0.03 + 4.0 / pixels_wide && contrast > 0.04;
    return pixels_wide > 45.0 && (is_edge || 1.2 * eye.pixel_size > path.nearest_top);
}

// `origin` is the body's, in the world. `start` and `skin` are as `trace` takes them.
fn look_through(
    lens: LensRecord,
    body: Body,
    fluid: Fluid,
    origin: vec3<f32>,
    start: vec3<f32>,
    skin: vec3<f32>,
    sight: vec3<f32>,
    pixel: vec2<f32>,
    pixel_size: f32,
) -> Seen {
    let eye = Eye(sight, pixel, pixel_size, body.width, origin.y + lowest(lens, body));
    let pixels_wide = body.width / pixel_size;
    // A small body is blended over the picture, and needs no copy of it. See `FEW_PIXELS`.
    let refraction = smoothstep(12.0, 22.0, pixels_wide);
    let detail = smoothstep(12.0, 40.0, pixels_wide);
    var path = trace(lens, body, fluid, start, sight, skin, select(6, 10, pixels_wide > 40.0));
    // With no depth, the wall of a lined vessel is taken to be straight behind the pixel.
    var inside = Found(pixel, LINED && !HAS_DEPTH, 1.0, 0.0);
    if HAS_DEPTH && refraction > 0.0 {
        inside = stop_inside(&path, origin, eye);
    }

    var surface: Lit;
    surface.point = start;
    surface.normal = select(normalize(skin), -sight, dot(skin, skin) == 0.0);
    surface.sight = sight;
    surface.softness = 0.8;
    surface.width = body.width;
    surface.heart = vec3(FAR_OFF);
    let filtered = filter_light(lens, body, fluid, path, surface, inside.is_hit, pixel_size, detail);
    var lit = filtered.lit;
    lit.point += origin;
    lit.heart += origin;

    // Reflections of the picture are a detail, and a rough surface's are too blurred to be worth it.
    let around = surroundings(path, lit, origin, eye, inside, vec2(detail * saturate(1.0 - 6.0 * lit.first.spread), refraction));
    // Blending dims all colours alike, so scattered light makes up the rest of the tint, as if a mid grey were behind.
    let through = lit.onward.tint;
    let clear = min(min(through.r, through.g), through.b);
    lit.albedo = filtered.passage.albedo + (through - clear) * mix(0.45, 0.1, refraction);
    lit.onward.tint *= f32(path.is_bent) * (refraction - around.in_picture);
    let light = lamplight(lit) + tamed(around.light) + filtered.passage.glow;
    // Where nothing was drawn in a clear picture, clear glass leaves it so.
    let hides = 1.0 - clear * (1.0 - refraction * backdrop_color(pixel).a);

    let is_wet = path.wet.reach > 0.0;
    var coverage = 1.0;
    if !GLAZED {
        let under = saturate((0.008 * fluid.width - height_above(fluid, path.wet.start)) / pixel_size);
        coverage = select(f32(is_wet || filtered.is_smeared), under, is_wet && !path.on_top && dot(sight, fluid.normal) > -0.02);
    }
    return Seen(
        light * coverage,
        around.behind * coverage,
        around.through * coverage,
        hides * coverage,
        path.wet.start,
        is_wet,
        coverage,
        is_uneven(path, (light + around.behind) * coverage, eye),
    );
}

// As a premultiplied colour. Fog and tone mapping are for the part of the pixel that is drawn.
fn color_seen(seen: Seen, point: vec3<f32>, pixel: vec4<f32>) -> vec4<f32> {
    let whole = 1.0 / max(seen.coverage, 1e-4);
    let light = finish(point, pixel, seen.light * whole, (seen.through + seen.coverage - seen.hides) * whole);
    return vec4(max(light * seen.coverage + seen.behind, vec3(0.0)), seen.hides);
}
