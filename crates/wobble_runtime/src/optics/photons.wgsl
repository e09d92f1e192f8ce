// Sends a beam's rays through its body. `beam.rs` describes `BeamRecord`.

struct Photon {
    // How far from its own place it lands, in rays; how far behind the middle it met the body, in
    // radii; and 1. All are 0 if it missed.
    fate: vec4<f32>,
    // The light that lands there.
    color: vec3<f32>,
    // The light that is scattered on the way, which tints the whole shadow.
    tint: vec3<f32>,
}

// The ray at a place from −1 to 1 across a beam.
fn photon_at(beam: BeamRecord, lens: LensRecord, fluid: Fluid, place: vec2<f32>) -> Photon {
    let body = body_of(lens, transpose(mat3x3(beam.row_x, beam.row_y, beam.row_z)), vec3(0.0));
    let aside = beam.across * place.x + beam.along * place.y;
    let heading = normalize(aside * beam.nearness - beam.toward);
    let passing = beam.middle + aside;
    let start = passing - heading * to_box(lens, body, passing, -heading);
    let path = trace(lens, body, fluid, start, heading, vec3(0.0), 10);
    if !path.is_bent {
        return Photon(vec4(0.0), vec3(0.0), vec3(0.0));
    }

    // A jelly's haze casts an ordinary shadow.
    var stuff = lens;
    stuff.haze = 0.0;
    var passage = Passage(vec3(0.0), vec3(0.0), vec3(path.onward.share + 0.5 * path.stray));
    passage = through_glass(passage, stuff, body, path.near_glass + path.far_glass);
    if HOLLOW && path.wet.reach > 0.0 {
        let in_foam = -height_above(fluid, path.wet.start) < fluid.foam_depth;
        passage.through *= 1.0 - 0.85 * f32(in_foam) * saturate(fluid.foam_depth / (0.045 * fluid.width));
        // A pale colour is read better in a shadow than the nearly black one that a long path gives.
        passage = cross_layers(passage, fluid, Run(path.wet.start, path.wet.heading, 0.6 * path.wet.reach), 0.6 * path.more_wet);
    }
    let exit = path.onward.start - beam.middle;
    let descent = -dot(beam.floor, path.onward.heading);
    let landing = exit + path.onward.heading * (max(dot(beam.floor, exit) - beam.floor_level, 0.0) / max(descent, 0.02));
    let moved = clamp((in_beam(beam, landing).xy - place) * (0.5 * beam.side), vec2(-1e3), vec2(1e3));
    let met = -dot(beam.toward, path.first.start - beam.middle) / beam.radius;
    let brightest = max(max(passage.through.r, passage.through.g), max(passage.through.b, 1e-6));
    let scattered = 0.08 + 0.5 * (1.0 - min(min(passage.through.r, passage.through.g), passage.through.b) / brightest);
    return Photon(vec4(moved, met, 1.0), passage.through * (1.0 - scattered) * f32(descent > 0.02), passage.through * scattered);
}
