// Wobble declares `MeltRecord` from the Rust struct, and calls `melt_apply` for each vertex in every pass.

fn melt_point(melt: MeltRecord, probe: Probe) -> vec3<f32> {
    let rise = dot(probe.position - melt.base, melt.up);
    let outward = probe.position - melt.base - melt.up * rise;
    let low = 1.0 - rise / melt.height;
    let lobes = 1.0 + 0.2 * sin(dot(outward, vec3(14.0 / melt.height)));
    return probe.position + (outward * (melt.spread * low * low * lobes) - melt.up * (rise * melt.slump)) * probe.mask;
}

fn melt_apply(melt: MeltRecord, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {
    let at = probes(point, vertex, melt.height * 1e-3);
    return warped(at, melt_point(melt, at.here), melt_point(melt, at.along_u), melt_point(melt, at.along_v));
}
