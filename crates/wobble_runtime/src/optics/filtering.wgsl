// What a body does to the light along a traced path: its glass, film, liquid and label, in that order.
// The adapter defines:
//
//     fn label_at(uv: vec2<f32>) -> vec4<f32>    the painted wrap
//     const LABELLED: bool    there is one

struct Filtered {
    passage: Passage,
    // How what scatters is lit, with its points measured from the body's origin.
    lit: Lit,
    // Whether the path ends on a film or a ring of foam.
    is_smeared: bool,
}

fn label_behind(lens: LensRecord, body: Body, point: vec3<f32>) -> vec4<f32> {
    let cells = in_cells(body, point);
    let height = (cells.y - lens.low.y) / (lens.high.y - lens.low.y);
    return label_at(vec2(atan2(cells.z, cells.x) / 6.2831853 + 0.5, height)) * f32(height > 0.02 && height < 0.98);
}

// How far a unit direction turns across a pixel.
fn turning(heading: vec3<f32>) -> f32 {
    return max(length(dpdx(heading)), length(dpdy(heading)));
}

// The smears at the start and the end of the run over the liquid, where those are walls.
fn smears_on(fluid: Fluid, wetting: Wetting, path: Path, is_stopped: bool, pixel: f32, detail: f32) -> array<Smear, 2> {
    var smears: array<Smear, 2>;
    let is_near_wall = path.is_dry_first && path.near_glass > 0.0;
    let is_far_wall = !(path.is_dry_first && path.on_top) && (LINED || !is_stopped);
    for (var end = 0; end < 2; end++) {
        let smear = smear_at(wetting, path.dry.start + path.dry.heading * (path.dry.reach * f32(end)), fluid.width, pixel);
        let shown = f32(select(is_near_wall, is_far_wall, end == 1)) * detail;
        let faded = Smear(smear.thickness * shown, smear.tilt * shown, smear.foam * shown);
        if end == 0 {
            smears[0] = faded;
        } else {
            smears[1] = faded;
        }
    }
    return smears;
}

// `surface` has the point, the normal and the sight where the path starts. It `is_stopped` if it ends on something in the body.
fn filter_light(
    lens: LensRecord,
    body: Body,
    fluid: Fluid,
    path: Path,
    surface: Lit,
    is_stopped: bool,
    pixel: f32,
    detail: f32,
) -> Filtered {
    var lit = surface;
    let entering = 1.0 - path.first.share;
    var passage = Passage(vec3(0.0), vec3(0.0), vec3(entering));
    if GLAZED {
        passage = coat(passage, sqrt(lens.tint), select(0.0, min(0.6 * lens.blur, 0.25), FROSTED && HOLLOW));
        passage = through_glass(passage, lens, body, path.near_glass);
    }
    var smears: array<Smear, 2>;
    var first_share = path.first.share;
    var second_tint = passage.through * (path.second.share / entering);
    if HOLLOW {
        // The meniscus turns light aside, and shows as a line even when it is too thin for a ray to find.
        let off_line = path.nearest_top / max(0.007 * body.width, 0.7 * pixel);
        passage.through *= 1.0 - 0.3 * detail * saturate(1.0 - 0.4 * off_line * off_line);

        let wetting = read_wetting(fluid.address + FLUID_TEXELS);
        lit.heart = wetting.heart;
        var top_layer: FluidLayer;
        if (GLAZED || LINED) && wetting.any_wet * detail * path.dry.reach > 0.0 {
            top_layer = read_fluid_layers(fluid.address, u32(max(fluid.layer_count, 1.0)) - 1u);
            smears = smears_on(fluid, wetting, path, is_stopped, pixel, detail);
            passage = smeared(passage, smears[0], top_layer);
        }
        if path.wet.reach > 0.0 {
            let soaked = soak(passage, fluid, path, lit.sight, pixel, detail);
            let left = soaked.passage.through / max(passage.through, vec3(1e-6));
            second_tint *= select(vec3(soaked.gloss), left * left, path.second_is_past_liquid);
            first_share *= select(1.0, soaked.gloss, path.near_glass == 0.0);
            passage = soaked.passage;
            lit.point = path.wet.start;
            lit.normal = soaked.normal;
            lit.softness = soaked.softness;
            lit.backlit = soaked.backlit;
        }
        passage = smeared(passage, smears[1], top_layer);
    } else {
        let thin = path.near_glass * saturate(-dot(lit.sight, lit.normal)) / body.width;
        lit.backlit = lens.haze * pow(max(lens.tint, vec3(0.0)), vec3(0.5 + thin)) * exp(-2.0 * thin);
    }
    if GLAZED && HOLLOW {
        passage = through_glass(passage, lens, body, path.far_glass);
        // No glass is flawless. This dims its rim and its base, which outlines it even before a plain background.
        passage.through *= 1.0 - 0.25 * smoothstep(1.5, 4.5, (path.near_glass + path.far_glass) / (lens.depth * body.cell));
    }
    if LABELLED && !is_stopped {
        // The print shows faintly through the paper.
        let label = label_behind(lens, body, path.onward.start);
        passage = coat(passage, 0.25 + 0.45 * label.rgb / max(label.a, 1e-3), label.a);
    }

    let blur = select(0.0, lens.blur, FROSTED);
    let first = normalize(path.first.heading + 0.3 * smears[0].tilt + lit.sight * 1e-9);
    let onward = normalize(path.onward.heading + 0.12 * (smears[0].tilt + smears[1].tilt));
    // Half of the reflections that were not followed are taken to go on, and half to see the room.
    let stray = passage.through * (0.5 * path.stray / entering);
    lit.first = Glint(first, 2.0 * blur, turning(first), vec3(first_share));
    lit.second = Glint(path.second.heading + lit.sight * 1e-9, 2.0 * blur, turning(path.second.heading), second_tint);
    lit.onward = Glint(onward, blur, 2.0 * turning(onward), passage.through * (path.onward.share / entering) + stray);
    lit.stray = stray;
    return Filtered(passage, lit, smears[1].thickness + smears[1].foam > 0.02);
}
