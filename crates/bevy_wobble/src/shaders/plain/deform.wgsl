// Wave, pulse, jelly and flag, in plain WGSL. `wobble_core::deform` is the Rust twin, and says what
// each number of a record means.
//
// Points are in metres and the world's axes, measured from the object's origin. A field or a mask
// is a gradient in xyz and a value in w.

const TAU: f32 = 6.283185307;

// A point of a surface and two tangents, whose cross product is its normal.
struct Spot {
    position: vec3<f32>,
    du: vec3<f32>,
    dv: vec3<f32>,
}

struct Jelly {
    base: vec4<f32>,
    up: vec4<f32>,
    sway: vec4<f32>,
    rings: vec4<f32>,
}

struct Flag {
    corner: vec4<f32>,
    pin: vec4<f32>,
    fly: vec4<f32>,
    side: vec4<f32>,
    folds: vec4<f32>,
    flutter: vec4<f32>,
}

fn product(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.xyz * b.w + b.xyz * a.w, a.w * b.w);
}

fn displaced(spot: Spot, rest: Spot, direction: vec3<f32>, field: vec4<f32>) -> Spot {
    return Spot(
        spot.position + direction * field.w,
        spot.du + direction * dot(field.xyz, rest.du),
        spot.dv + direction * dot(field.xyz, rest.dv),
    );
}

fn wave(spot: Spot, rest: Spot, travel: vec4<f32>, offset: vec4<f32>, mask: vec4<f32>) -> Spot {
    let angle = dot(travel.xyz, rest.position) - travel.w;
    return displaced(spot, rest, offset.xyz, product(vec4(travel.xyz * cos(angle), sin(angle)), mask));
}

fn swell(spot: Spot, rest: Spot, shape: vec4<f32>, outward: vec3<f32>, mask: vec4<f32>) -> Spot {
    return displaced(spot, rest, outward, mask * shape.x);
}

// How far a point of a shell moves, beyond the swell.
fn shell_offset(shape: vec4<f32>, outward: vec3<f32>, to_plate: vec3<f32>, mask: f32) -> vec3<f32> {
    return outward * shape.y + to_plate * (shape.z * mask);
}

// A smooth step from 0 at 0 to 1 at `width`, and its slope.
fn ramp(x: f32, width: f32) -> vec2<f32> {
    let t = saturate(x / width);
    return vec2(t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t) / width);
}

// The field of one ripple of unit height.
fn ring(point: vec3<f32>, front: vec4<f32>, jelly: Jelly) -> vec4<f32> {
    let wavelength = jelly.rings.x;
    let fall_off = jelly.rings.y;
    let offset = (point - front.xyz) / wavelength;
    let rounded = sqrt(dot(offset, offset) + 0.04);
    let behind = front.w / wavelength - (rounded - 0.2);
    let sine = sin(TAU * behind);
    let onset = select(ramp(behind, 0.3), vec2(1.0, 0.0), jelly.rings.z > 0.5);
    let spreading = 0.8 + rounded;
    let size = exp(-fall_off * max(behind, 0.0)) / sqrt(spreading);
    let slope = TAU * cos(TAU * behind) * onset.x + sine * (onset.y + onset.x * (0.5 / spreading - fall_off));
    return vec4(offset * (size * slope / (rounded * wavelength)), -sine * onset.x * size);
}

// Moves a spot by `rings`, the sum of the ripples' fields.
fn ripple(spot: Spot, rest: Spot, jelly: Jelly, rings: vec4<f32>, outward: vec3<f32>, mask: vec4<f32>) -> Spot {
    var field = rings;
    if jelly.rings.w > 0.0 {
        let free = ramp(dot(rest.position - jelly.base.xyz, jelly.up.xyz), jelly.rings.w);
        field = product(field, vec4(jelly.up.xyz * free.y, free.x));
    }
    return displaced(spot, rest, outward, product(field, mask));
}

fn sway_point(point: vec3<f32>, jelly: Jelly, mask: f32) -> vec3<f32> {
    let offset = point - jelly.base.xyz;
    let height = dot(offset, jelly.up.xyz);
    let level = saturate(height / jelly.base.w);
    let rise = ramp(level, 1.0);
    let widening = 1.0 / sqrt(1.0 + jelly.up.w * rise.y) - 1.0;
    let moved = (offset - jelly.up.xyz * height) * widening
        + jelly.up.xyz * (jelly.up.w * jelly.base.w * rise.x)
        + jelly.sway.xyz * (level * level * (2.0 - level));
    return point + moved * mask;
}

fn sway(spot: Spot, rest: Spot, jelly: Jelly, mask: vec4<f32>) -> Spot {
    let h = jelly.base.w * 2e-3;
    let position = sway_point(spot.position, jelly, mask.w);
    return Spot(
        position,
        (sway_point(spot.position + spot.du * h, jelly, mask.w + dot(mask.xyz, rest.du) * h) - position) / h,
        (sway_point(spot.position + spot.dv * h, jelly, mask.w + dot(mask.xyz, rest.dv) * h) - position) / h,
    );
}

fn flutter(cloth: vec3<f32>, flag: Flag, mask: f32) -> vec3<f32> {
    let wavenumber = flag.flutter.y;
    let along = cloth.x / flag.corner.w;
    let slope = flag.flutter.x * mask * along / sqrt(along + 0.08);
    let first = wavenumber * (cloth.x - 0.4 * cloth.y) - flag.flutter.z;
    let second = wavenumber * 1.7 * (cloth.x + 0.5 * cloth.y) - flag.flutter.w;
    let across = slope / wavenumber * (sin(first) + 0.26 * sin(second) + 1.26 * flag.folds.w);
    let flatness = 1.0 / (1.0 + flag.folds.x * flag.folds.x * mask * mask);
    let taken = slope * slope * flatness * (0.18 * cloth.x + 0.14 * sin(2.0 * first) / wavenumber);
    let shear = 0.38 * slope / wavenumber * cos(first);
    return vec3(cloth.x - taken, cloth.y + shear, cloth.z + across);
}

fn pleat(bessel: vec4<f32>, at: f32) -> vec2<f32> {
    return vec2(bessel.z * sin(2.0 * at), -2.0 * (bessel.y * cos(at) + bessel.w / 3.0 * cos(3.0 * at)));
}

fn hang(cloth: vec3<f32>, flag: Flag, mask: f32, thickness: f32) -> vec3<f32> {
    let from_far_end = flag.folds.x < 0.0;
    let down = select(cloth.y, flag.pin.w - cloth.y, from_far_end);
    let angle = abs(flag.folds.x) * mask;
    let q = angle * angle * 0.25;
    let bessel = vec4(
        1.0 - q * (1.0 - q / 4.0 * (1.0 - q / 9.0)),
        angle * 0.5 * (1.0 - q / 2.0 * (1.0 - q / 6.0)),
        q / 2.0 * (1.0 - q / 3.0 * (1.0 - q / 8.0)),
        angle * q / 12.0 * (1.0 - q / 4.0),
    );
    let around = atan2(cloth.x, down);
    let at = flag.folds.y * around + flag.folds.z;
    let gathered = vec2(bessel.x * around, 0.0) + (pleat(bessel, at) - pleat(bessel, flag.folds.z)) / flag.folds.y;

    let s = sin(gathered);
    let c = cos(gathered);
    let lean = angle * sin(at) * smoothstep(0.0, 0.15 * flag.corner.w, cloth.x);
    let hung = vec3(s.x * c.y, c.x * c.y, s.y) * length(vec2(cloth.x, down))
        + vec3(-c.x * sin(lean), s.x * sin(lean), cos(lean)) * thickness;
    return vec3(hung.x, select(hung.y, flag.pin.w - hung.y, from_far_end), hung.z + cloth.z - thickness);
}

fn swing(hung: vec3<f32>, flag: Flag, mask: f32, from_pin: f32) -> vec3<f32> {
    let root = flag.fly.w * mask;
    let half_arc = 0.5 * flag.side.w * mask * hung.x / flag.corner.w;
    let chord = hung.x * (1.0 - half_arc * half_arc / 6.0);
    let turned = vec2(-sin(root + 2.0 * half_arc), cos(root + 2.0 * half_arc));
    let normal = mix(vec2(0.0, 1.0), turned, smoothstep(0.0, 0.08 * flag.corner.w, from_pin));
    let swung = vec2(cos(root + half_arc), sin(root + half_arc)) * chord + normal * hung.z;
    return vec3(swung.x, hung.y, swung.y);
}

fn bend_point(point: vec3<f32>, flag: Flag, mask: f32, thickness: f32) -> vec3<f32> {
    let axes = mat3x3(flag.fly.xyz, flag.pin.xyz, flag.side.xyz);
    let cloth = (point - flag.corner.xyz) * axes;
    if cloth.x <= 0.0 || mask <= 0.0 {
        return point;
    }
    let hung = hang(flutter(cloth, flag, mask), flag, mask, thickness * flag.corner.w);
    return flag.corner.xyz + axes * swing(hung, flag, mask, cloth.x);
}

fn bend(spot: Spot, rest: Spot, flag: Flag, mask: vec4<f32>, thickness: f32) -> Spot {
    let h = flag.corner.w * 1e-3;
    let position = bend_point(spot.position, flag, mask.w, thickness);
    return Spot(
        position,
        (bend_point(spot.position + spot.du * h, flag, mask.w + dot(mask.xyz, rest.du) * h, thickness) - position) / h,
        (bend_point(spot.position + spot.dv * h, flag, mask.w + dot(mask.xyz, rest.dv) * h, thickness) - position) / h,
    );
}
