// Cloth in the wind. `record.rs` is the Rust twin, and describes the record's fields. Points in the
// cloth's own axes are measured out from the pinned edge, along it, and through the cloth.

// Two slanting waves that grow toward the free edge. The cloth draws in by what they take up.
fn flag_flutter(cloth: vec3<f32>, flag: FlagRecord, mask: f32) -> vec3<f32> {
    let wavenumber = flag.wavenumber;
    let along = cloth.x / flag.fly_length;
    let slope = flag.flutter_slope * mask * along / sqrt(along + 0.08);
    let first = wavenumber * (cloth.x - 0.4 * cloth.y) - flag.first_phase;
    let second = wavenumber * 1.7 * (cloth.x + 0.5 * cloth.y) - flag.second_phase;
    let across = slope / wavenumber * (sin(first) + 0.26 * sin(second) + 1.26 * flag.wall);
    let flatness = 1.0 / (1.0 + flag.fold_angle * flag.fold_angle * mask * mask);
    let taken = slope * slope * flatness * (0.18 * cloth.x + 0.14 * sin(2.0 * first) / wavenumber);
    let shear = 0.38 * slope / wavenumber * cos(first);
    return vec3(cloth.x - taken, cloth.y + shear, cloth.z + across);
}

fn flag_pleat(bessel: vec4<f32>, at: f32) -> vec2<f32> {
    return vec2(bessel.z * sin(2.0 * at), -2.0 * (bessel.y * cos(at) + bessel.w / 3.0 * cos(3.0 * at)));
}

// Gathers the cloth into a pleated cone round its upper corner.
fn flag_hang(cloth: vec3<f32>, flag: FlagRecord, mask: f32, thickness: f32) -> vec3<f32> {
    let from_far_end = flag.fold_angle < 0.0;
    let down = select(cloth.y, flag.pin_length - cloth.y, from_far_end);
    let angle = abs(flag.fold_angle) * mask;
    let q = angle * angle * 0.25;
    let bessel = vec4(
        1.0 - q * (1.0 - q / 4.0 * (1.0 - q / 9.0)),
        angle * 0.5 * (1.0 - q / 2.0 * (1.0 - q / 6.0)),
        q / 2.0 * (1.0 - q / 3.0 * (1.0 - q / 8.0)),
        angle * q / 12.0 * (1.0 - q / 4.0),
    );
    let around = atan2(cloth.x, down);
    let at = flag.fold_count * around + flag.fold_phase;
    let gathered = vec2(bessel.x * around, 0.0) + (flag_pleat(bessel, at) - flag_pleat(bessel, flag.fold_phase)) / flag.fold_count;

    let s = sin(gathered);
    let c = cos(gathered);
    let lean = angle * sin(at) * smoothstep(0.0, 0.15 * flag.fly_length, cloth.x);
    let hung = vec3(s.x * c.y, c.x * c.y, s.y) * length(vec2(cloth.x, down))
        + vec3(-c.x * sin(lean), s.x * sin(lean), cos(lean)) * thickness;
    return vec3(hung.x, select(hung.y, flag.pin_length - hung.y, from_far_end), hung.z + cloth.z - thickness);
}

// Turns the cloth about its pinned edge, along an arc.
fn flag_swing(hung: vec3<f32>, flag: FlagRecord, mask: f32, from_pin: f32) -> vec3<f32> {
    let root = flag.root_swing * mask;
    let half_arc = 0.5 * flag.tip_swing * mask * hung.x / flag.fly_length;
    let chord = hung.x * (1.0 - half_arc * half_arc / 6.0);
    let turned = vec2(-sin(root + 2.0 * half_arc), cos(root + 2.0 * half_arc));
    let normal = mix(vec2(0.0, 1.0), turned, smoothstep(0.0, 0.08 * flag.fly_length, from_pin));
    let swung = vec2(cos(root + half_arc), sin(root + half_arc)) * chord + normal * hung.z;
    return vec3(swung.x, hung.y, swung.y);
}

fn flag_bend_point(flag: FlagRecord, probe: Probe, thickness: f32) -> vec3<f32> {
    let point = probe.position;
    let mask = probe.mask;
    let axes = mat3x3(flag.fly, flag.pin, flag.side);
    let cloth = (point - flag.corner) * axes;
    if cloth.x <= 0.0 || mask <= 0.0 {
        return point;
    }
    let hung = flag_hang(flag_flutter(cloth, flag, mask), flag, mask, thickness * flag.fly_length);
    return flag.corner + axes * flag_swing(hung, flag, mask, cloth.x);
}

fn flag_far(flag: FlagRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let give = vertex.baked[0].w;
    if flag.fly_length <= 0.0 {
        let surge = 1.0 + 0.2 * sin(flag.first_phase - flag.wavenumber * give);
        return SurfacePoint(point.position + flag.drift * (give * surge * vertex.mask), point.du, point.dv);
    }
    let at = probes(point, vertex, flag.fly_length * 1e-3);
    return warped(
        at,
        flag_bend_point(flag, at.here, give),
        flag_bend_point(flag, at.along_u, give),
        flag_bend_point(flag, at.along_v, give),
    );
}

fn flag_apply(flag: FlagRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let far = flag_far(flag, point, vertex);
    if flag.grid <= 0.0 || vertex.mask <= 0.0 {
        return far;
    }
    let near = flag_follow(flag, point, vertex.numbers);
    let share = near.nearness * saturate(20.0 * vertex.mask);
    return SurfacePoint(
        far.position + (near.point.position - far.position) * share,
        mix(far.du, near.point.du, share),
        mix(far.dv, near.point.dv, share),
    );
}
