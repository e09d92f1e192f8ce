// Follows a ray through a body's walls and its liquid's top, by Snell's and Fresnel's laws. The adapter defines:
//
//     fn wall_texel(at: vec2<f32>) -> vec4<f32>    the lens's walls, sampled linearly, at a place in texels
//     const TURNED: bool    the fields are one slice
//     const GLAZED: bool    there is glass, or jelly
//     const HOLLOW: bool    there is a cavity
//     const LINED: bool     the cavity's wall lets no light through

// What a ray can be in.
const IN_AIR: u32 = 0u;
const IN_GLASS: u32 = 1u;
const OVER_LIQUID: u32 = 2u;
const IN_LIQUID: u32 = 3u;

// Farther than any wall.
const FAR_OFF: f32 = 1e9;

// A hull is drawn this share of its width farther off than its glass, so that a label which lies on that is in front.
const HULL_SETBACK: f32 = 0.003;

// A lens, where it stands.
struct Body {
    // From the world's axes to the fields' space, and where the body's origin is in that.
    to_cells: mat3x3<f32>,
    origin_in_cells: vec3<f32>,
    // In metres.
    cell: f32,
    width: f32,
}

// `origin` is in the mesh's space, and is what points are measured from.
fn body_of(lens: LensRecord, to_mesh: mat3x3<f32>, origin: vec3<f32>) -> Body {
    let cells_from_mesh = transpose(mat3x3(lens.row_x, lens.row_y, lens.row_z));
    let to_cells = cells_from_mesh * to_mesh;
    let rows = transpose(to_cells);
    let cells = inverseSqrt(vec3(dot(rows[0], rows[0]), dot(rows[1], rows[1]), dot(rows[2], rows[2])));
    let sides = (lens.high - lens.low) * cells;
    return Body(
        to_cells,
        cells_from_mesh * origin + vec3(lens.offset_x, lens.offset_y, lens.offset_z),
        0.5 * (cells.x + cells.z),
        0.5 * (sides.x + sides.y + sides.z - max(max(sides.x, sides.y), sides.z)),
    );
}

fn in_cells(body: Body, point: vec3<f32>) -> vec3<f32> {
    return body.to_cells * point + body.origin_in_cells;
}

// A wall's normal and distance in the fields' space. Its field starts at `row` of the texture.
fn wall_in_cells(lens: LensRecord, cells: vec3<f32>, row: f32) -> vec4<f32> {
    let radius = length(cells.xz);
    let wanted = select(cells, vec3(radius, cells.y, 0.0), TURNED) - lens.corner;
    let at = clamp(wanted, vec3(0.0), lens.nodes - 1.0);
    let in_slice = at.xy + vec2(0.5, row + 0.5);
    var wall: vec4<f32>;
    if TURNED {
        let stored = wall_texel(in_slice);
        let outward = cells.xz * (stored.x / max(radius, 1e-6));
        wall = vec4(outward.x, stored.y, outward.y, stored.w);
    } else {
        let slices = min(floor(at.z), lens.nodes.z - 2.0) + vec2(0.0, 1.0);
        let rows = floor((slices + 0.5) / lens.columns);
        let columns = slices - rows * lens.columns;
        wall = mix(
            wall_texel(in_slice + vec2(columns.x, rows.x) * lens.nodes.xy),
            wall_texel(in_slice + vec2(columns.y, rows.y) * lens.nodes.xy),
            at.z - slices.x,
        );
    }
    return vec4(wall.xyz, wall.w + distance(at, wanted));
}

// The same as a unit normal and metres in the world.
fn wall_in_world(body: Body, wall: vec4<f32>) -> vec4<f32> {
    let normal = wall.xyz + vec3(0.0, 1e-4, 0.0);
    let slope = normal * body.to_cells;
    return vec4(slope, wall.w * length(normal)) * inverseSqrt(dot(slope, slope));
}

// The three surfaces that a ray can cross, each as its gradient and how far a point is beyond it.
struct Boundaries {
    outer: vec4<f32>,
    inner: vec4<f32>,
    top: vec4<f32>,
}

fn boundaries_at(lens: LensRecord, body: Body, fluid: Fluid, point: vec3<f32>) -> Boundaries {
    let cells = in_cells(body, point);
    var here = Boundaries(vec4(0.0), vec4(0.0, 0.0, 0.0, FAR_OFF), vec4(0.0, 0.0, 0.0, FAR_OFF));
    if HOLLOW {
        here.inner = wall_in_world(body, wall_in_cells(lens, cells, lens.inner_row));
        here.top = select(here.top, top_at(fluid, point, here.inner), fluid.layer_count > 0.0);
    }
    if GLAZED {
        here.outer = wall_in_world(body, wall_in_cells(lens, cells, 0.0));
    } else {
        // The liquid's own side is then the outer surface.
        let lid = wall_in_world(body, vec4(0.0, 1.0, 0.0, cells.y - lens.brim));
        here.outer = select(here.inner, lid, lid.w > here.inner.w);
    }
    return here;
}

fn in_cavity(here: Boundaries) -> u32 {
    return select(OVER_LIQUID, IN_LIQUID, here.top.w < 0.0);
}

// What lies just inside the outer surface.
fn within(here: Boundaries) -> u32 {
    return select(in_cavity(here), IN_GLASS, GLAZED && here.inner.w > 0.0);
}

fn index_of(lens: LensRecord, fluid: Fluid, medium: u32) -> f32 {
    return select(select(1.0, fluid.refractive_index, medium == IN_LIQUID), lens.index, medium == IN_GLASS);
}

// For the outer wall, the inner one and the top: 1 if a medium lies within it, −1 if beyond, and 0 if it does not end there.
fn sides_of(medium: u32) -> vec3<f32> {
    let in_vessel = f32(medium != IN_AIR);
    let is_held = f32(medium >= OVER_LIQUID);
    return vec3(
        2.0 * in_vessel - 1.0,
        f32(GLAZED && HOLLOW) * (2.0 * is_held - in_vessel),
        2.0 * f32(medium == IN_LIQUID) - is_held,
    );
}

// The metres to the far side of the box round the body.
fn to_box(lens: LensRecord, body: Body, point: vec3<f32>, heading: vec3<f32>) -> f32 {
    let ray = body.to_cells * heading;
    let gaps = abs(select(lens.low - 1.0, lens.high + 1.0, ray > vec3(0.0)) - in_cells(body, point)) / max(abs(ray), vec3(1e-9));
    return min(min(gaps.x, gaps.y), gaps.z);
}

// Where a medium ends along a ray.
struct Crossing {
    reach: f32,
    there: Boundaries,
    // 1 for the surface that ends it, in the order of `sides_of`. All 0 if the ray gets away.
    which: vec3<f32>,
}

// Newton's method on whichever surface comes first, kept between the last points on either side.
fn march(lens: LensRecord, body: Body, fluid: Fluid, start: vec3<f32>, ray: vec3<f32>, medium: u32, here: Boundaries) -> Crossing {
    let sides = sides_of(medium);
    let tolerance = 0.002 * body.width;
    let limit = select(FAR_OFF, to_box(lens, body, start, ray), medium == IN_AIR);
    var found = Crossing(0.0, here, vec3(0.0));
    var bracket = vec2(0.0, FAR_OFF);
    for (var i = 0; i < select(select(12, 24, WAVY), 36, THROWN); i++) {
        let there = found.there;
        let beyond = sides * vec3(there.outer.w, there.inner.w, there.top.w);
        let slopes = sides * vec3(dot(there.outer.xyz, ray), dot(there.inner.xyz, ray), dot(there.top.xyz, ray));
        let gaps = select(vec3(FAR_OFF), -beyond / max(slopes, vec3(1e-3)), slopes > vec3(1e-3));
        let gap = min(min(gaps.x, gaps.y), gaps.z);
        let is_first = vec3<f32>(gaps == vec3(gap));
        found.which = select(found.which, is_first * vec3(1.0 - is_first.y, 1.0, (1.0 - is_first.x) * (1.0 - is_first.y)), gap < FAR_OFF);
        if (abs(gap) < tolerance && i > 0) || bracket.y - bracket.x < tolerance {
            found.reach = max(found.reach + clamp(gap, -tolerance, tolerance), 0.0);
            break;
        }
        let is_past = i > 0 && (gap < 0.0 || max(max(beyond.x, beyond.y), beyond.z) > 4.0 * tolerance);
        bracket = select(vec2(found.reach, bracket.y), vec2(bracket.x, found.reach), is_past);
        let stride = min(body.width * (0.4 + 0.1 * f32(i)), select(FAR_OFF, clear_of_top(fluid, there.top.w, ray), sides.z != 0.0));
        let next = found.reach + min(select(gap, max(gap, 0.1 * tolerance), i == 0), stride);
        found.reach = select(0.5 * (bracket.x + bracket.y), next, next > bracket.x && next < bracket.y);
        if found.reach > limit {
            found.which = vec3(0.0);
            break;
        }
        found.there = boundaries_at(lens, body, fluid, start + ray * found.reach);
    }
    return found;
}

// Keeps the two brightest reflections. The two sides of a thin wall mirror as one.
fn note_reflection(path: ptr<function, Path>, mirrored: Branch, is_first: bool, is_top: bool) {
    if is_first || (*path).first.share == 0.0 {
        (*path).first = mirrored;
    } else if (*path).dry.reach + (*path).wet.reach == 0.0 && dot(mirrored.heading, (*path).first.heading) > 0.9 {
        (*path).first.share += mirrored.share;
    } else if dot(mirrored.heading, (*path).second.heading) > 0.97 {
        (*path).second.share += mirrored.share;
    } else if (*path).second.share == 0.0 || (mirrored.share > select(3.0, 0.3, is_top) * (*path).second.share && !(*path).on_top) {
        (*path).stray += (*path).second.share;
        (*path).second = mirrored;
        (*path).second_is_past_liquid = (*path).wet.reach > 0.0;
    } else {
        (*path).stray += mirrored.share;
    }
}

// `skin` is the normal where the ray meets the body at `start`, twice as long on the mouth, or zero
// if the ray starts somewhere else. It is followed over at most `most` surfaces.
fn trace(lens: LensRecord, body: Body, fluid: Fluid, start: vec3<f32>, heading: vec3<f32>, skin: vec3<f32>, most: i32) -> Path {
    var point = start;
    var ray = heading;
    var here = boundaries_at(lens, body, fluid, point);
    var medium = IN_AIR;
    var next = select(within(here), IN_AIR, here.outer.w > 0.0);
    var normal = -heading;
    var path: Path;
    var share = 1.0;
    if dot(skin, skin) == 0.0 {
        medium = next;
    } else if GLAZED && !TURNED && here.outer.w > 0.55 * body.cell {
        // Glass that is too thin for the field mirrors and tints, but bends nothing.
        let facing = max(abs(dot(normalize(skin), heading)), 0.1);
        path.first = Branch(point, reflect(heading, normalize(skin)), min(2.0 * fresnel(facing, 1.0 / lens.index), 0.9));
        path.near_glass = 0.5 * min(lens.depth, 2.0) * body.cell / facing;
        share -= path.first.share;
    } else {
        // A smooth field lies a little off a coarse mesh.
        let shift = -here.outer.xyz * clamp(here.outer.w, -0.05 * body.width, 0.05 * body.width);
        point += shift;
        here = Boundaries(vec4(here.outer.xyz, 0.0), here.inner + vec4(0.0, 0.0, 0.0, dot(here.inner.xyz, shift)), here.top);
        next = select(in_cavity(here), IN_GLASS, GLAZED && dot(skin, skin) < 2.0);
        normal = normalize(skin) * select(1.0, -1.0, dot(skin, heading) > 0.3);
    }

    path.nearest_top = FAR_OFF;
    // A reflection off a far wall is taken to come out as it would with no glass in the way.
    var unglazed = heading;
    for (var crossed = 0; crossed < most; crossed++) {
        path.nearest_top = min(path.nearest_top, max(abs(here.top.w), abs(here.inner.w)));
        let is_blocked = LINED && next == IN_AIR && medium != IN_AIR;
        let ratio = select(index_of(lens, fluid, medium) / index_of(lens, fluid, next), 1.0, is_blocked);
        normal = normalize(normal - ray * max(0.02 + dot(normal, ray), 0.0));
        let facing = -dot(normal, ray);
        let beyond = 1.0 - ratio * ratio * (1.0 - facing * facing);
        if beyond < 0.0 {
            ray = reflect(ray, normal);
        } else {
            let is_top = next == IN_LIQUID && medium != IN_GLASS && (THROWN || dot(normal, fluid.normal) > 0.4) && here.top.w > -0.02 * body.width;
            if ratio != 1.0 {
                let mirrored = share * fresnel(facing, ratio);
                note_reflection(&path, Branch(point, reflect(unglazed, normal), mirrored), crossed == 0, is_top);
                share -= mirrored;
                path.is_bent = true;
            }
            if next == IN_LIQUID && path.wet.reach == 0.0 {
                path.wet_normal = normal;
                path.on_top = is_top;
                path.shore = max(-here.inner.w, 0.0);
            }
            ray = ratio * ray + (ratio * facing - sqrt(beyond)) * normal;
            medium = next;
        }
        unglazed = select(ray, unglazed, medium == IN_GLASS && HOLLOW);
        path.onward = Branch(point, ray, share);
        if is_blocked {
            break;
        }

        let crossing = march(lens, body, fluid, point, ray, medium, here);
        if all(crossing.which == vec3(0.0)) {
            break;
        }
        let run = Run(point, ray, max(crossing.reach, 1e-6 * body.width));
        if medium == IN_LIQUID && path.wet.reach == 0.0 {
            path.wet = run;
        } else if medium == IN_LIQUID {
            path.more_wet += run.reach;
        } else if medium == select(IN_GLASS, OVER_LIQUID, HOLLOW) && path.dry.reach == 0.0 {
            path.dry = run;
            path.is_dry_first = path.wet.reach == 0.0;
        }
        if medium == IN_GLASS {
            path.near_glass += select(0.0, run.reach, path.wet.reach == 0.0);
            path.far_glass += select(run.reach, 0.0, path.wet.reach == 0.0);
        }

        point = end_of(run);
        here = crossing.there;
        let sides = crossing.which * sides_of(medium);
        normal = -normalize(sides.x * here.outer.xyz + sides.y * here.inner.xyz + sides.z * here.top.xyz);
        if sides.x != 0.0 {
            next = select(IN_AIR, within(here), medium == IN_AIR);
        } else if sides.y != 0.0 {
            next = select(IN_GLASS, in_cavity(here), medium == IN_GLASS);
        } else {
            normal = rippled(fluid, point, normal);
            next = select(IN_LIQUID, OVER_LIQUID, medium == IN_LIQUID);
        }
    }
    return path;
}

// Adds `metres` of the glass, or of the jelly.
fn through_glass(so_far: Passage, lens: LensRecord, body: Body, metres: f32) -> Passage {
    let stuff = FluidLayer(0u, lens.tint, lens.haze, lens.radiance, 0.0);
    let passage = pass_through(so_far, stuff, metres / (lens.depth * body.cell));
    return Passage(passage.albedo, passage.glow, passage.through * exp(-lens.absorption * metres));
}
