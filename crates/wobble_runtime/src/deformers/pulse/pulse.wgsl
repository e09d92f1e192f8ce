// A swelling, perhaps under a cracked shell. `record.rs` is the Rust twin, and describes the record's fields.

// How far a point of a shell moves, beyond the swell.
fn pulse_shell_offset(pulse: PulseRecord, outward: vec3<f32>, to_plate: vec3<f32>, mask: f32) -> vec3<f32> {
    return outward * pulse.lift + to_plate * (pulse.crack * mask);
}

fn pulse_apply(pulse: PulseRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    // Both are zero on a core, and where there is no shell.
    let to_plate = vertex.baked[0].xyz;
    let on_shell = vertex.baked[0].w;
    var moved = displace(point, vertex, vertex.outward, pulse.swell, vec3(0.0));
    moved.position += pulse_shell_offset(pulse, vertex.outward * on_shell, to_plate, vertex.mask);
    return moved;
}

// The colour of a shell's core, and its heat: greatest at the top of a beat, where the mask is full.
fn pulse_core(pulse: PulseRecord, mask: f32) -> vec4<f32> {
    return vec4(pulse.glow * 0.7, (0.15 + 1.25 * pulse.beat) * (0.2 + 0.8 * mask));
}
