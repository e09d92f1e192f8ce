// A twist about an axis. `record.rs` is the Rust twin, and describes the record's fields.

// Rodrigues' formula, for a unit axis.
fn twist_turn(vector: vec3<f32>, axis: vec3<f32>, sine: f32, cosine: f32) -> vec3<f32> {
    let onward = cross(axis, vector);
    return vector + onward * sine + cross(axis, onward) * (1.0 - cosine);
}

fn twist_apply(twist: TwistRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let whole = dot(twist.angle_slope, vertex.rest.position - twist.start);
    let sine = sin(whole * vertex.mask);
    let cosine = cos(whole * vertex.mask);
    let arm = twist_turn(point.position - twist.start, twist.axis, sine, cosine);
    // A neighbour is turned a little farther, which shears the tangents.
    let slope = twist.angle_slope * vertex.mask + vertex.mask_slope * whole;
    let onward = cross(twist.axis, arm);
    return SurfacePoint(
        twist.start + arm,
        twist_turn(point.du, twist.axis, sine, cosine) + onward * dot(slope, vertex.rest.du),
        twist_turn(point.dv, twist.axis, sine, cosine) + onward * dot(slope, vertex.rest.dv),
    );
}
