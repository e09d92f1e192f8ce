// Ripples, and the sway of the whole body. `record.rs` is the Rust twin, and describes the record's
// fields. A field is a gradient in xyz and a value in w.

// A smooth step from 0 at 0 to 1 at `width`, and its slope.
fn jelly_ramp(x: f32, width: f32) -> vec2<f32> {
    let t = saturate(x / width);
    return vec2(t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t) / width);
}

// The field of one ripple of unit height.
fn jelly_ring(jelly: JellyRecord, point: vec3<f32>, front: RippleFront) -> vec4<f32> {
    let wavelength = jelly.wavelength;
    let fall_off = jelly.fall_off;
    let offset = (point - front.center) / wavelength;
    // Rounded at the centre, where a cone would have no normal.
    let rounded = sqrt(dot(offset, offset) + 0.04);
    let behind = front.radius / wavelength - (rounded - 0.2);
    let sine = sin(TAU * behind);
    let onset = select(jelly_ramp(behind, 0.3), vec2(1.0, 0.0), jelly.whole_body > 0.5);
    let spreading = 0.8 + rounded;
    let size = exp(-fall_off * max(behind, 0.0)) / sqrt(spreading);
    let slope = TAU * cos(TAU * behind) * onset.x + sine * (onset.y + onset.x * (0.5 / spreading - fall_off));
    return vec4(offset * (size * slope / (rounded * wavelength)), -sine * onset.x * size);
}

// From 0 at a planted base to 1 well above it, and the slope of that.
fn jelly_freedom(jelly: JellyRecord, point: vec3<f32>) -> vec2<f32> {
    let free = jelly_ramp(dot(point - jelly.base, jelly.up), max(jelly.planted_height, 1e-20));
    return select(vec2(1.0, 0.0), free, jelly.planted_height > 0.0);
}

// Moves a point by `rings`, the sum of the ripples' fields, which dies out toward a planted base.
fn jelly_ripple(jelly: JellyRecord, point: SurfacePoint, vertex: DeformVertex, rings: vec4<f32>) -> SurfacePoint {
    let free = jelly_freedom(jelly, vertex.rest.position);
    let field = rings * free.x + vec4(jelly.up * (free.y * rings.w), 0.0);
    return displace(point, vertex, vertex.outward, field.w, field.xyz);
}

// Leaves a field as it is up to `knee`, and never lets it pass one and a half times that.
fn jelly_saturate(field: vec4<f32>, knee: f32) -> vec4<f32> {
    let over = max(abs(field.w) - knee, 0.0);
    let easing = 1.0 / (1.0 + 2.0 * over / max(knee, 1e-20));
    return vec4(field.xyz * (easing * easing), field.w - sign(field.w) * over * (1.0 - easing));
}

// Slices slide sideways, and widen as they thin, so that each keeps its volume.
fn jelly_sway_point(jelly: JellyRecord, probe: Probe) -> vec3<f32> {
    let offset = probe.position - jelly.base;
    let height = dot(offset, jelly.up);
    let level = saturate(height / jelly.height);
    let rise = jelly_ramp(level, 1.0);
    let widening = 1.0 / sqrt(1.0 + jelly.stretch * rise.y) - 1.0;
    let moved = (offset - jelly.up * height) * widening
        + jelly.up * (jelly.stretch * jelly.height * rise.x)
        + jelly.lean * (level * level * (2.0 - level));
    return probe.position + moved * probe.mask;
}

fn jelly_sway(jelly: JellyRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let at = probes(point, vertex, jelly.height * 2e-3);
    return warped(at, jelly_sway_point(jelly, at.here), jelly_sway_point(jelly, at.along_u), jelly_sway_point(jelly, at.along_v));
}

fn jelly_apply(jelly: JellyRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    // Rings spread through the body as if it were straight.
    let straight = vertex.rest.position + select(vertex.baked[0].xyz, vec3(0.0), jelly.has_lobes > 0.5);
    var rings = vec4(0.0);
    // The bound keeps a record that is not a jelly's from hanging the GPU.
    for (var i = 0u; i < min(u32(jelly.ripple_count), 12u); i++) {
        let front = read_jelly_record_fronts(jelly.address, i);
        rings += jelly_ring(jelly, straight, front) * read_jelly_record_heights(jelly.address, i);
    }
    let axis = vertex.baked[1].xyz / max(length(vertex.baked[1].xyz), 1e-20);
    let along = axis * dot(axis, rings.xyz);
    let slope = along + (rings.xyz - along) * cos(vertex.baked[1].w) + cross(axis, rings.xyz) * sin(vertex.baked[1].w);
    let swayed = jelly_sway(jelly, jelly_ripple(jelly, point, vertex, jelly_saturate(vec4(slope, rings.w), jelly.knee)), vertex);
    if jelly.annex <= 0.0 {
        return swayed;
    }
    return jelly_squeeze(jelly, swayed, vertex);
}
