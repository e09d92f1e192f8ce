// `wobble::deform`: wave, pulse, jelly and flag for a game's own vertex shader. Games rely on these
// names and layouts. Each wraps the runtime's WGSL, which `deform/shader.rs` adds to this.
//
// Points are in metres and the world's axes, measured from the object's origin. A field or a mask
// is a gradient in xyz and a value in w.

// A point of a surface and two tangents, whose cross product is its normal.
struct Spot {
    position: vec3<f32>,
    du: vec3<f32>,
    dv: vec3<f32>,
}

// `jelly_named` and `flag_named` say what each number is.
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

// This module binds no table, and nothing in it that a game calls reads one.
fn texel(address: u32) -> vec4<f32> {
    return vec4(0.0);
}

fn jelly_named(packed: Jelly) -> JellyRecord {
    var jelly: JellyRecord;
    jelly.base = packed.base.xyz;
    jelly.height = packed.base.w;
    jelly.up = packed.up.xyz;
    jelly.stretch = packed.up.w;
    jelly.lean = packed.sway.xyz;
    jelly.wavelength = packed.rings.x;
    jelly.fall_off = packed.rings.y;
    jelly.whole_body = packed.rings.z;
    jelly.planted_height = packed.rings.w;
    return jelly;
}

fn flag_named(packed: Flag) -> FlagRecord {
    var flag: FlagRecord;
    flag.corner = packed.corner.xyz;
    flag.fly_length = packed.corner.w;
    flag.pin = packed.pin.xyz;
    flag.pin_length = packed.pin.w;
    flag.fly = packed.fly.xyz;
    flag.root_swing = packed.fly.w;
    flag.side = packed.side.xyz;
    flag.tip_swing = packed.side.w;
    flag.fold_angle = packed.folds.x;
    flag.fold_count = packed.folds.y;
    flag.fold_phase = packed.folds.z;
    flag.wall = packed.folds.w;
    flag.flutter_slope = packed.flutter.x;
    flag.wavenumber = packed.flutter.y;
    flag.first_phase = packed.flutter.z;
    flag.second_phase = packed.flutter.w;
    return flag;
}

fn as_point(spot: Spot) -> SurfacePoint {
    return SurfacePoint(spot.position, spot.du, spot.dv);
}

fn as_spot(point: SurfacePoint) -> Spot {
    return Spot(point.position, point.du, point.dv);
}

fn as_vertex(rest: Spot, outward: vec3<f32>, mask: vec4<f32>) -> DeformVertex {
    return DeformVertex(as_point(rest), outward, mask.w, mask.xyz, array(vec4(0.0), vec4(0.0)), vec4(0.0));
}

fn product(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.xyz * b.w + b.xyz * a.w, a.w * b.w);
}

fn displaced(spot: Spot, rest: Spot, direction: vec3<f32>, field: vec4<f32>) -> Spot {
    return as_spot(displace(as_point(spot), as_vertex(rest, direction, field), direction, 1.0, vec3(0.0)));
}

// `travel` is the wave vector and the phase, and `offset` the displacement at a crest.
fn wave(spot: Spot, rest: Spot, travel: vec4<f32>, offset: vec4<f32>, mask: vec4<f32>) -> Spot {
    var sine: WaveRecord;
    sine.wave_vector = travel.xyz;
    sine.phase = travel.w;
    sine.crest = offset.xyz;
    return as_spot(wave_apply(sine, as_point(spot), as_vertex(rest, vec3(0.0), mask)));
}

// `shape` is the swell and the shell's lift in metres, how far plates shrink, and the beat.
fn swell(spot: Spot, rest: Spot, shape: vec4<f32>, outward: vec3<f32>, mask: vec4<f32>) -> Spot {
    return displaced(spot, rest, outward, mask * shape.x);
}

// How far a point of a shell moves, beyond the swell.
fn shell_offset(shape: vec4<f32>, outward: vec3<f32>, to_plate: vec3<f32>, mask: f32) -> vec3<f32> {
    var pulse: PulseRecord;
    pulse.lift = shape.y;
    pulse.crack = shape.z;
    return pulse_shell_offset(pulse, outward, to_plate, mask);
}

// A smooth step from 0 at 0 to 1 at `width`, and its slope.
fn ramp(x: f32, width: f32) -> vec2<f32> {
    return jelly_ramp(x, width);
}

// The field of one ripple of unit height. `front` is its centre and its radius.
fn ring(point: vec3<f32>, front: vec4<f32>, jelly: Jelly) -> vec4<f32> {
    return jelly_ring(jelly_named(jelly), point, RippleFront(0u, front.xyz, front.w));
}

// Moves a spot by `rings`, the sum of the ripples' fields.
fn ripple(spot: Spot, rest: Spot, jelly: Jelly, rings: vec4<f32>, outward: vec3<f32>, mask: vec4<f32>) -> Spot {
    return as_spot(jelly_ripple(jelly_named(jelly), as_point(spot), as_vertex(rest, outward, mask), rings));
}

fn sway_point(point: vec3<f32>, jelly: Jelly, mask: f32) -> vec3<f32> {
    return jelly_sway_point(jelly_named(jelly), Probe(point, mask));
}

fn sway(spot: Spot, rest: Spot, jelly: Jelly, mask: vec4<f32>) -> Spot {
    return as_spot(jelly_sway(jelly_named(jelly), as_point(spot), as_vertex(rest, vec3(0.0), mask)));
}

fn flutter(cloth: vec3<f32>, flag: Flag, mask: f32) -> vec3<f32> {
    return flag_flutter(cloth, flag_named(flag), mask);
}

fn pleat(bessel: vec4<f32>, at: f32) -> vec2<f32> {
    return flag_pleat(bessel, at);
}

fn hang(cloth: vec3<f32>, flag: Flag, mask: f32, thickness: f32) -> vec3<f32> {
    return flag_hang(cloth, flag_named(flag), mask, thickness);
}

fn swing(hung: vec3<f32>, flag: Flag, mask: f32, from_pin: f32) -> vec3<f32> {
    return flag_swing(hung, flag_named(flag), mask, from_pin);
}

fn bend_point(point: vec3<f32>, flag: Flag, mask: f32, thickness: f32) -> vec3<f32> {
    return flag_bend_point(flag_named(flag), Probe(point, mask), thickness);
}

fn bend(spot: Spot, rest: Spot, flag: Flag, mask: vec4<f32>, thickness: f32) -> Spot {
    var vertex = as_vertex(rest, vec3(0.0), mask);
    vertex.baked[0].w = thickness;
    return as_spot(flag_apply(flag_named(flag), as_point(spot), vertex));
}

