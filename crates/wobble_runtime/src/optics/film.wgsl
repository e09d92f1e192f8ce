// The film and the ring of foam that liquid leaves on a wall. `film.rs` describes `Wetting`.

struct Smear {
    // From 0 for dry to about 1 in a leg.
    thickness: f32,
    // What it adds to the wall's normal.
    tilt: vec3<f32>,
    foam: f32,
}

// Round the vessel.
const LEGS: f32 = 27.0;

fn smear_at(wetting: Wetting, point: vec3<f32>, width: f32, pixel: f32) -> Smear {
    let offset = point - wetting.center;
    let turns = fract(atan2(dot(offset, cross(wetting.axis, wetting.east)), dot(offset, wetting.east)) / 6.2831853);
    let sector = u32(turns * 8.0) % 8u;
    let next = (sector + 1u) % 8u;
    let between = fract(turns * 8.0);
    let sheet = mix(read_wetting_sheets(wetting.address, sector), read_wetting_sheets(wetting.address, next), between);
    let mark = mix(read_wetting_marks(wetting.address, sector), read_wetting_marks(wetting.address, next), between);
    let height = dot(wetting.axis, point);

    // The film gathers at its upper edge, and runs from there in legs, with an arch between each two.
    let seed = random(vec3(floor(turns * LEGS), 0.0, 0.0));
    let wander = 0.08 * sin(height / width * 14.0 + 6.0 * seed.z);
    let aside = 2.0 * (fract(turns * LEGS) - 0.35 - 0.3 * seed.x + wander);
    let from_edge = 2.0 * fract(turns * LEGS) - 1.0;
    let soft = max(0.012 * width, pixel);
    let fresh = smoothstep(0.0, 0.08 * width, mark - sheet);
    let arch = mix(sheet, mark, 0.8) - fresh * 0.05 * width * (1.0 - from_edge * from_edge);
    let under_arch = saturate((arch - height) / soft);
    let bead = (height - mix(sheet, arch, 0.15 + 0.7 * seed.y)) / (0.03 * width);
    let girth = 0.2 + 0.16 * seed.y + 0.2 * exp(-bead * bead);
    let leg = saturate(1.0 - aside * aside / (girth * girth)) * under_arch * fresh * saturate(0.03 * width / pixel);
    let lip = under_arch * exp(-(arch - height) * under_arch / (1.5 * soft));
    let in_sheet = saturate((sheet - height) / (0.08 * width));
    let around = normalize(cross(wetting.axis, offset) + wetting.east * 1e-9);

    let lace = random(floor(point * (70.0 / width))).x;
    let below_ring = (wetting.ring_height - height) / width + 0.012 + 0.012 * sin(turns * 44.0 + 2.0 * sin(turns * 25.133));
    let ring = smoothstep(0.0, 0.008, below_ring) * (1.0 - smoothstep(0.0, 0.03 + 0.05 * seed.y * (1.0 - aside * aside), below_ring - 0.02 * lace));
    return Smear(
        max(max(leg, 0.8 * lip), max(0.7 * in_sheet, 0.15 * under_arch)),
        (around * (aside / girth) * sqrt(leg) * (1.0 - in_sheet) + wetting.axis * lip) * 0.5,
        ring * wetting.ring * (0.55 + 0.4 * lace),
    );
}

// Adds a smear of this layer to what a ray has met.
fn smeared(so_far: Passage, smear: Smear, layer: FluidLayer) -> Passage {
    let thin = FluidLayer(0u, layer.color, min(layer.opacity, 0.9999), layer.glow, 0.0);
    var passage = pass_through(coat(so_far, cream(layer.color, 0.2), smear.foam), thin, 0.09 * smear.thickness);
    // A slope of the film turns light aside, which outlines even water.
    passage.through *= 1.0 - 0.5 * min(dot(smear.tilt, smear.tilt), 0.5);
    return passage;
}
