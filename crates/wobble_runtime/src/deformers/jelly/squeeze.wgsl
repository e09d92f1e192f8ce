// How a finger, obstacles and bones move a jelly's points. `squeeze.rs` is the Rust twin, and describes the records.

fn jelly_height(contact: JellyContact, point: vec3<f32>) -> f32 {
    let offset = point - contact.point;
    let over = dot(offset, contact.normal);
    return over - contact.sink + contact.curvature * (dot(offset, offset) - over * over);
}

fn jelly_flatten(contact: JellyContact, point: vec3<f32>) -> vec3<f32> {
    let offset = point - contact.point;
    let aside = offset - contact.normal * dot(offset, contact.normal);
    let widened = point + aside * (contact.bulge * (1.0 - smoothstep(0.0, contact.reach, jelly_height(contact, point))));
    let height = jelly_height(contact, widened);
    let fillet = contact.depth + 1e-6 * contact.reach;
    let within = max(fillet - abs(height), 0.0);
    let rounded = max(height, 0.0) + within * within / (4.0 * fillet);
    let share = 1.0 - smoothstep(0.0, contact.reach, height);
    return widened + contact.normal * (0.98 * (rounded - height) + 0.02 * contact.depth * share - contact.sink);
}

// The flow of a vortex ring, which has no divergence and so keeps the volume.
fn jelly_flow(squeeze: JellySqueeze, offset: vec3<f32>) -> vec3<f32> {
    let step = squeeze.pull / 8.0;
    let at = offset / squeeze.radius;
    return (step * (1.0 - dot(at, at)) + at * dot(at, step)) * exp(-dot(at, at));
}

fn jelly_squeeze_point(jelly: JellyRecord, squeeze: JellySqueeze, probe: Probe, lag: vec3<f32>) -> vec3<f32> {
    // The counts are 0 where there is no annex, as a software rasteriser runs both sides of a branch.
    let has_annex = jelly.annex > 0.0;
    var pulled = probe.position;
    for (var i = 0u; i < select(0u, 8u, has_annex && any(squeeze.pull != vec3(0.0))); i++) {
        let offset = pulled - squeeze.spot - squeeze.pull * (f32(i) / 8.0);
        pulled += jelly_flow(squeeze, offset + 0.5 * (jelly_flow(squeeze, offset) - squeeze.pull / 8.0));
    }
    var moved = probe.position + ((pulled - probe.position) * jelly_freedom(jelly, probe.position).x + lag) * probe.mask;
    for (var i = 0u; i < select(0u, min(u32(squeeze.contact_count), 3u), has_annex); i++) {
        moved += (jelly_flatten(read_jelly_squeeze_contacts(squeeze.address, i), moved) - moved) * probe.mask;
    }
    return moved;
}

fn jelly_squeeze(jelly: JellyRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let squeeze = read_jelly_squeeze(u32(max(jelly.annex - 1.0, 0.0)));
    var lag = vec3(0.0);
    for (var i = 0u; i < select(0u, 4u, jelly.has_lobes > 0.5); i++) {
        lag += read_jelly_squeeze_lags(squeeze.address, i).offset * vertex.numbers[i];
    }
    let at = probes(point, vertex, jelly.height * 2e-3);
    var moved = mat3x3(at.here.position, at.along_u.position, at.along_v.position);
    // Godot's optimiser cannot index a value that is not a variable.
    var masks = vec3(at.here.mask, at.along_u.mask, at.along_v.mask);
    for (var i = 0u; i < select(0u, 3u, jelly.annex > 0.0); i++) {
        moved[i] = jelly_squeeze_point(jelly, squeeze, Probe(moved[i], masks[i]), lag);
    }
    return warped(at, moved[0], moved[1], moved[2]);
}
