// What liquid does to the light along a path.

struct Soaked {
    passage: Passage,
    // For `Lit`.
    normal: vec3<f32>,
    softness: f32,
    backlit: vec3<f32>,
    // The share of the top's shine that foam leaves.
    gloss: f32,
}

// The layer that a point is in.
fn layer_at(fluid: Fluid, point: vec3<f32>) -> FluidLayer {
    var index = 0u;
    var layer: FluidLayer;
    loop {
        layer = read_fluid_layers(fluid.address, index);
        index++;
        if index >= u32(fluid.layer_count) || dot(fluid.normal, point) <= layer.level {
            break;
        }
    }
    return layer;
}

// Adds a run through the layers, nearest first, and `more` metres of the one that it ends in.
fn cross_layers(so_far: Passage, fluid: Fluid, run: Run, more: f32) -> Passage {
    let count = u32(fluid.layer_count);
    let height = dot(fluid.normal, run.start);
    let climb = dot(fluid.normal, run.heading);
    let rises = climb > 0.0;
    var passage = so_far;
    var done = 0.0;
    for (var i = 0u; i < count && done < run.reach; i++) {
        let index = select(count - 1u - i, i, rises);
        let layer = read_fluid_layers(fluid.address, index);
        let boundary = select(read_fluid_layers(fluid.address, max(index, 1u) - 1u).level, layer.level, rises);
        let to_boundary = (boundary - height) / select(min(climb, -1e-5), max(climb, 1e-5), rises);
        let end = select(run.reach, clamp(to_boundary, done, run.reach), i + 1u < count);
        passage = pass_through(passage, layer, (end - done + select(0.0, more, end >= run.reach)) / fluid.width);
        done = end;
    }
    return passage;
}

// Lays something that hides the share `cover` behind what has been met.
fn coat(so_far: Passage, color: vec3<f32>, cover: f32) -> Passage {
    return Passage(so_far.albedo + so_far.through * color * cover, so_far.glow, so_far.through * (1.0 - cover));
}

// Adds a path's liquid to `front`. `detail` fades out what is too small to see.
fn soak(front: Passage, fluid: Fluid, path: Path, sight: vec3<f32>, pixel: f32, detail: f32) -> Soaked {
    let layer = layer_at(fluid, path.wet.start);
    let depth = select(-height_above(fluid, path.wet.start), 0.0, path.on_top);
    var passage = front;

    var foam = Foam(0.0, cream(layer.color, 0.3), vec3(0.0));
    if depth < fluid.foam_depth + 0.04 * fluid.width && fluid.foam_depth > 0.0 {
        foam.cover = select(0.0, saturate(fluid.foam_depth / (0.045 * fluid.width)), depth < fluid.foam_depth);
        if detail > 0.0 {
            let near = foam_at(fluid, path, depth, layer.color, pixel);
            foam = Foam(mix(foam.cover, near.cover, detail), near.color, near.bump);
        }
        passage = coat(passage, foam.color, foam.cover);
    }
    passage = coat(passage, fluid.top_color, select(0.0, layer.opacity * sqrt(layer.opacity), path.on_top));

    if fluid.bubble_share * detail > 0.0 {
        let rising = bubbles(fluid, path.wet, pixel, 0.8 + 30.0 * layer.opacity * layer.opacity);
        let stuck = clinging(fluid, path.wet.start, path.wet_normal, pixel) * f32(!path.on_top);
        var dragged = vec2(0.0);
        if WAVY {
            dragged = plume(fluid, path.wet, pixel);
        } else if THROWN {
            dragged = churned(fluid, path.wet, pixel);
        }
        let seen = ((rising + dragged) * (1.0 - layer.opacity * layer.opacity) + stuck) * detail;
        passage.albedo += passage.through * seen.x * mix(vec3(0.9), sqrt(layer.color), 0.7);
        passage.glow += passage.through * seen.x * layer.glow;
        passage.through *= saturate(1.0 - seen.y);
    }

    let crossed = cross_layers(Passage(passage.albedo, vec3(0.0), passage.through), fluid, path.wet, path.more_wet);
    var glow = crossed.glow;
    if detail > 0.0 && any(glow > vec3(0.0)) {
        glow = incandescent(glow, mix(1.0, shimmer(fluid, path.wet.start, path.wet.heading, path.wet.reach), detail));
    }
    passage = Passage(crossed.albedo, passage.glow + glow, crossed.through);

    // A ray that climbs meets the foam from below.
    let under_foam = fluid.foam_depth + height_above(fluid, end_of(path.wet));
    let ceiling = smoothstep(0.0, 0.02 * fluid.width, under_foam) * smoothstep(0.01, 0.05, fluid.foam_depth / fluid.width);
    passage = coat(passage, 0.8 * cream(layer.color, 0.6), ceiling);

    // Where little liquid lies behind, at its edges, light scatters through it, and the blue is lost first.
    let facing = saturate(-dot(sight, path.wet_normal));
    let thin = min(path.wet.reach * facing, 0.15 * fluid.width + 2.5 * depth + select(0.0, 6.0 * path.shore, path.on_top)) / fluid.width;
    let scatters = min(3.0 * layer.opacity, 1.0) * (1.0 - foam.cover);
    let backlit = scatters * pow(max(layer.color, vec3(0.0)), vec3(0.6 + thin)) * exp(-thin * layer.opacity * vec3(3.0, 4.0, 5.8) - thin);
    return Soaked(
        passage,
        normalize(path.wet_normal + foam.bump * foam.cover),
        mix(select(1.0 - 0.45 * layer.opacity, 1.0 - 0.9 * layer.opacity, path.on_top), 0.45, foam.cover),
        front.through * backlit * 0.6,
        1.0 - foam.cover,
    );
}

// The share of a shadow map's pixels that a vessel covers at a point of its wall.
fn shade_of_vessel(fluid: Fluid, point: vec3<f32>, has_glass: bool, has_caustic: bool) -> f32 {
    let liquid = shade_of_liquid(fluid, read_fluid_layers(fluid.address, 0u), has_caustic);
    return max(f32(height_above_plane(fluid, point) < 0.0) * liquid, select(0.0, SHADE_OF_GLASS, has_glass && !has_caustic));
}
