// A travelling sine. `record.rs` is the Rust twin, and describes the record's fields.

fn wave_apply(sine: WaveRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let angle = dot(sine.wave_vector, vertex.rest.position) - sine.phase;
    return displace(point, vertex, sine.crest, sin(angle), sine.wave_vector * cos(angle));
}
