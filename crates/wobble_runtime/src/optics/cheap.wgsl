// Cheap liquid, on its cavity's walls or on the vessel's own closed skin. The adapter defines:
//
//     const MESHED: bool    a plane top is a grid in the same mesh as the walls
//     const FLAT: bool      it is two unlit colours

// Where a vertex of that grid lies. `place` runs from −1 to 1.
fn on_meshed_top(fluid: Fluid, place: vec2<f32>) -> vec3<f32> {
    let point = fluid.middle + (fluid.across * place.x + cross(fluid.across, fluid.normal) * place.y) * fluid.top_radius;
    return point - fluid.normal * height_above_plane(fluid, point);
}

// Where the eye's ray enters the liquid.
struct Entrance {
    point: vec3<f32>,
    normal: vec3<f32>,
    on_top: bool,
}

// For a pixel of the walls, or of the grid, whose normal is zero. Below the surface, a near wall is the liquid's side,
// and a far one that shows is seen through the top. A pixel with no liquid is discarded. `to_eye` is 1e9 with
// no perspective, and `near` is the distance from the eye to its near plane.
fn enter_walls(fluid: Fluid, wall: Glimpse, to_local: mat3x3<f32>, is_near_wall: bool, to_eye: f32, near: f32) -> Entrance {
    let sight = wall.sight;
    var entry = Entrance(wall.point, -sight, all(wall.normal == vec3(0.0)));
    let depth = -height_above(fluid, wall.point);
    var is_dry = false;
    if entry.on_top {
        is_dry = wall_at(to_local * wall.point).w > 0.0;
    } else if (WAVY || THROWN) && !is_near_wall {
        // The far wall finds where its ray came into the cavity, and looks for the top from there.
        let chord = run_to_wall(to_local * wall.point, to_local * -sight, to_eye);
        entry.point -= sight * chord;
        entry.on_top = height_above(fluid, entry.point) > 0.0;
        let run = select(0.0, run_to_top(fluid, entry.point, sight, chord), entry.on_top);
        entry.point += sight * run;
        is_dry = select((chord < to_eye), run >= chord, entry.on_top);
    } else if depth < 0.0 {
        is_dry = true;
    } else if is_near_wall {
        entry.normal = normalize(wall.normal);
    } else {
        entry.point -= sight * (to_eye - near);
        if to_eye >= 1e9 || height_above(fluid, entry.point) >= 0.0 || wall_at(to_local * entry.point).w >= 0.0 {
            entry.point = wall.point - sight * (depth / max(-dot(sight, fluid.normal), 1e-4));
            entry.on_top = true;
            // A near wall or the grid covers this pixel. Blending must not count both.
            let outside = wall_at(to_local * entry.point).w;
            is_dry = outside > 0.3 || (MESHED && outside < -0.3);
        }
    }
    if is_dry {
        discard;
    }
    return entry;
}

// The premultiplied colour of that pixel.
fn glimpse_in_walls(fluid: Fluid, wall: Glimpse, to_local: mat3x3<f32>, entry: Entrance) -> vec4<f32> {
    if FLAT {
        let layer = layer_at(fluid, entry.point);
        return vec4(select(layer.color, fluid.top_color, entry.on_top), 1.0) * layer.opacity;
    }
    var path = path_from(fluid, entry, to_local, wall, 0.8 * fluid.width);
    path.wet.reach = max(path.wet.reach, 1e-4 * fluid.width);
    var seen = wall;
    seen.point = entry.point;
    seen.normal = path.wet_normal;
    return glimpse_through(seen, fluid, path);
}

// The path that goes on from an entrance. From afar, it is taken to run for `usual_reach`.
fn path_from(fluid: Fluid, entry: Entrance, to_local: mat3x3<f32>, seen: Glimpse, usual_reach: f32) -> Path {
    var shore = vec4(0.0, 0.0, 0.0, -1e9);
    if entry.on_top {
        shore = shore_at(entry.point, to_local);
    }
    var path = dip_in(fluid, entry.point, entry.normal, entry.on_top, shore, seen.sight);
    let detail = nearness(fluid, seen.pixel);
    var reach = usual_reach;
    if detail > 0.0 {
        reach = mix(reach, run_to_wall(to_local * entry.point, to_local * path.wet.heading, path.wet.reach), detail);
    }
    path.wet.reach = reach;
    return path;
}

// A skin is drawn on one side: the near one, or the far one of a mirrored or inside-out model.
fn toward_eye(outward: vec3<f32>, sight: vec3<f32>) -> vec3<f32> {
    return select(outward, reflect(outward, sight), dot(outward, sight) > 0.0);
}

// The path behind a pixel of the skin, for `glimpse_through`.
fn path_in_skin(fluid: Fluid, skin: Glimpse, to_local: mat3x3<f32>) -> Path {
    let sight = skin.sight;
    let detail = nearness(fluid, skin.pixel);
    // From afar, the vessel is taken to be round, and to have no wall.
    let chord = (0.1 - 0.9 * dot(skin.normal, sight)) * fluid.width;
    var side = vec4(skin.point, 1.0);
    if detail > 0.0 {
        let found = into_cavity(skin.point, sight, to_local);
        side = mix(side, vec4(select(skin.point, found.xyz, found.w > 0.0), found.w), detail);
    }
    var to_top = max(height_above(fluid, side.xyz), 0.0) / max(-dot(sight, fluid.normal), 1e-5);
    let on_top = to_top > 0.0;
    if WAVY || THROWN {
        let across = run_to_wall(to_local * side.xyz, to_local * sight, 1e9);
        let found = run_to_top(fluid, side.xyz, sight, across);
        to_top = select(0.0, select(1e9, found, found < across), on_top);
    }
    let entry = Entrance(side.xyz + sight * min(to_top, 8.0 * fluid.width), skin.normal, on_top);
    var path = path_from(fluid, entry, to_local, skin, max(chord - to_top, 0.0));
    let is_wet = !on_top || (path.shore > 0.0 && to_top < 8.0 * fluid.width);
    path.wet.reach *= f32(is_wet) * side.w * sign(fluid.layer_count);
    return path;
}
