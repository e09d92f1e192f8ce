// Each program's pixels. `color` is the user's material's, and `mapped` is its texture's alone.

// A vessel casts its shadow from its far side, so a point just within it is lit.
fn light_vessel() {
    let fluid = own_fluid();
    lit_point = vessel_origin() + v_point.xyz - v_normal.xyz * (0.15 * fluid.width / max(length(v_normal.xyz), 1.0));
}

fn spare_own_lamp() {
    let heart = read_wetting(u32(v_record.x) + FLUID_TEXELS).heart;
    to_own_lamp = normalize(vessel_origin() + heart - lit_point);
}

fn light_jelly() {
    lit_point = v_point.xyz - v_normal.xyz * (0.15 * body_of(own_lens(), vessel_axes(), vessel_origin()).width);
}

fn light_surface() {
    lit_point = v_point.xyz;
}

fn walls_pixel(pixel: vec4<f32>, is_front: bool) {
    let curvature = length(fwidth(v_normal.xyz));
    let fluid = own_fluid();
    load_top(fluid);
    let point = vessel_origin() + v_point.xyz;
    let wall = Glimpse(vessel_origin(), v_point.xyz, sight_to(point), v_normal.xyz, curvature, pixel_at(point), vec3(1.0), 0.0);
    let to_eye = select(distance(point, view_camera[1].xyz), 1e9, is_orthographic());
    let entry = enter_walls(fluid, wall, vessel_axes(), is_front, to_eye, view_camera[1].w);
    blend(finished(wall.origin + entry.point, glimpse_in_walls(fluid, wall, vessel_axes(), entry)));
    out_depth = select(pixel.z, depth_of(wall.origin + entry.point), entry.on_top && (WAVY || THROWN));
}

fn is_on_label(mapped: vec3<f32>) -> bool {
    return is_label(mapped, numbers_c[2]);
}

fn skin_pixel(color: vec3<f32>, mapped: vec3<f32>) {
    let outward = normalize(v_normal.xyz);
    let curvature = length(fwidth(outward));
    let fluid = own_fluid();
    load_top(fluid);
    let point = vessel_origin() + v_point.xyz;
    let sight = sight_to(point);
    let seen = Glimpse(vessel_origin(), v_point.xyz, sight, toward_eye(outward, sight), curvature, pixel_at(point), color, 2.0 * numbers_c[3].x);
    let path = path_in_skin(fluid, seen, vessel_axes());
    if is_on_label(mapped) || path.wet.reach + seen.walls == 0.0 {
        discard;
    }
    blend(finished(point, glimpse_through(seen, fluid, path)));
}

fn glass_pixel(color: vec3<f32>, mapped: vec3<f32>) {
    let point = v_point.xyz;
    let sight = sight_to(point);
    let normal = faceForward(normalize(v_normal.xyz), sight, v_normal.xyz);
    let curvature = length(fwidth(normalize(v_normal.xyz)));
    if is_on_label(mapped) {
        discard;
    }
    blend(finished(point, glimpse_of_glass(Glimpse(point, vec3(0.0), sight, normal, curvature, pixel_at(point), color, 1.0))));
}

fn hull_pixel(pixel: vec4<f32>) {
    let fluid = own_fluid();
    load_top(fluid);
    let lens = own_lens();
    let origin = vessel_origin();
    let sight = sight_to(origin + v_point.xyz);
    let at_eye = view_camera[1].xyz - origin + sight * (view_camera[1].w / dot(sight, view_camera[2].xyz));
    let start = select(v_point.xyz, at_eye, FROM_EYE);
    let skin = select(v_normal.xyz, vec3(0.0), FROM_EYE);
    let body = body_of(lens, vessel_axes(), vec3(0.0));
    let seen = look_through(lens, body, fluid, origin, start, skin, sight, pixel.xy, pixel_at(origin + v_point.xyz));
    let color = color_seen(seen, origin + start, pixel);
    if !GLAZED && all(color == vec4(0.0)) {
        discard;
    }
    blend(color);
    out_depth = select(pixel.z, depth_of(origin + seen.wet_point), seen.is_wet);
}

// Rays enter at its deformed surface, and cross its shape at rest. `color` is only its texture's and its vertices'.
fn jelly_pixel(pixel: vec4<f32>, color: vec3<f32>) {
    var lens = own_lens();
    lens.tint = max(lens.tint * color, vec3(0.002));
    let point = v_point.xyz;
    let body = body_of(lens, vessel_axes(), vessel_origin());
    let seen = look_through(lens, body, Fluid(), point, vec3(0.0), normalize(v_normal.xyz), sight_to(point), pixel.xy, pixel_at(point));
    blend(color_seen(seen, point, pixel));
}

fn core_pixel() {
    blend(finished(v_point.xyz, vec4(v_x.rgb, 1.0)));
}

// Multisampling may ask for values from just outside a triangle.
fn own_splotch() -> Splotch {
    return Splotch(v_point.xyz, v_normal.xyz, saturate(v_x), max(v_y, vec4(0.0)), v_z, sight_to(v_point.xyz));
}

fn stream_pixel(is_inside: bool) {
    let light = finished(v_point.xyz, stream_light(own_splotch()));
    if (v_z.w > 0.0) != is_inside {
        discard;
    }
    blend(select(half_of(light), light, is_inside));
}

fn tint_pixel() {
    multiply(puddle_tint(own_splotch()));
}

fn gloss_pixel() {
    blend(finished(v_point.xyz, vec4(puddle_light(own_splotch()), 0.0)));
}

// The light that comes through cloth, for each unit of its colour. `normal` faces the eye.
var<private> from_behind: vec3<f32>;

fn add_backlight(normal: vec3<f32>, toward: vec3<f32>, irradiance: vec3<f32>) {
    from_behind += irradiance * (saturate(-dot(normal, toward)) / 3.1415927);
}

// The share of its own light that it still scatters back.
fn cloth_keeps() -> f32 {
    return 1.0 - numbers_c[3].y;
}

fn cloth_glow(normal: vec3<f32>) -> vec3<f32> {
    return (from_behind + ambient(-normal)) * numbers_c[3].y;
}

// The rest say whether a pixel of a shadow map is covered.

fn vessel_shades(pixel: vec4<f32>) -> bool {
    return shades(pixel.xy, shade_of_vessel(own_fluid(), v_point.xyz, numbers_c[3].x > 0.0, false));
}

fn glass_shades(pixel: vec4<f32>) -> bool {
    return shades(pixel.xy, SHADE_OF_GLASS);
}

fn jelly_shades(pixel: vec4<f32>) -> bool {
    return shades(pixel.xy, shade_of_jelly(own_lens().haze, false));
}

fn stream_shades(pixel: vec4<f32>) -> bool {
    return shades(pixel.xy, shade_of_stream(v_x));
}
