// The top of a liquid: a plane, with waves or without, or the shape of liquid that is thrown about.
// `top.rs` describes `TopRecord`. The adapter calls `load_top` first, and defines:
//
//     const WAVY: bool
//     const THROWN: bool

var<private> top: TopRecord;

fn load_top(fluid: Fluid) {
    if WAVY || THROWN {
        top = read_top_record(u32(fluid.top_address));
    }
}

// The grid's nodes round a point, blended.
fn top_grid_at(point: vec3<f32>) -> vec4<f32> {
    let wanted = vec3(dot(top.row_x, point) + top.offset_x, dot(top.row_y, point) + top.offset_y, dot(top.row_z, point) + top.offset_z);
    let at = clamp(wanted, vec3(0.0), max(top.nodes - 1.001, vec3(0.0)));
    let part = fract(at);
    let row = u32(top.nodes.x);
    let first = top.address + TOP_TEXELS + u32(dot(floor(at), vec3(1.0, top.nodes.x, top.nodes.x * top.nodes.y)));
    var sum = mix(mix(texel(first), texel(first + 1u), part.x), mix(texel(first + row), texel(first + row + 1u), part.x), part.y);
    if THROWN {
        let next = first + row * u32(top.nodes.y);
        sum = mix(sum, mix(mix(texel(next), texel(next + 1u), part.x), mix(texel(next + row), texel(next + row + 1u), part.x), part.y), part.z);
    }
    return sum;
}

// The way out of the liquid in xyz, and in w how far a point is above it, short of the meniscus.
fn surface_at(fluid: Fluid, point: vec3<f32>) -> vec4<f32> {
    if THROWN {
        return top_grid_at(point) + vec4(fluid.normal * 1e-6, 0.0);
    }
    let plane = vec4(fluid.normal, height_above_plane(fluid, point));
    if WAVY {
        return plane - top_grid_at(point);
    }
    return plane;
}

fn height_above(fluid: Fluid, point: vec3<f32>) -> f32 {
    return surface_at(fluid, point).w;
}

// The same with the meniscus that climbs the wall. `shore` is that wall's outward direction, and how
// far the point is beyond it.
fn top_at(fluid: Fluid, point: vec3<f32>, shore: vec4<f32>) -> vec4<f32> {
    let fall_off = 0.014 * fluid.width;
    let climb = select(0.55, 0.0, THROWN) * exp(min(shore.w, 0.0) / fall_off);
    return surface_at(fluid, point) - vec4(shore.xyz - fluid.normal * dot(shore.xyz, fluid.normal), fall_off) * climb;
}

// How far a ray can go from a point at this height without passing through a wave unawares.
fn clear_of_top(fluid: Fluid, height: f32, ray: vec3<f32>) -> f32 {
    if WAVY || THROWN {
        return max(abs(height) / select(abs(dot(ray, fluid.normal)) + 0.45, 1.0, THROWN), top.stride);
    }
    return 1e9;
}

// How far along a ray it first crosses a top that is more than a plane, or `limit` if it does not.
fn run_to_top(fluid: Fluid, start: vec3<f32>, ray: vec3<f32>, limit: f32) -> f32 {
    // Each is a distance along the ray, and the height there.
    var before = vec2(0.0, height_above(fluid, start));
    var after = before;
    for (var i = 0; i < 32 && after.x < limit && before.y * after.y > 0.0; i++) {
        before = after;
        after.x = min(before.x + clear_of_top(fluid, before.y, ray), limit);
        after.y = height_above(fluid, start + ray * after.x);
    }
    if before.y * after.y > 0.0 {
        return limit;
    }
    var guess = before.x;
    for (var i = 0; i < 3; i++) {
        guess = mix(before.x, after.x, before.y / select(before.y - after.y, 1.0, before.y == after.y));
        let probe = vec2(guess, height_above(fluid, start + ray * guess));
        let is_before = probe.y * before.y > 0.0;
        after = select(probe, after, is_before);
        before = select(before, probe, is_before);
    }
    return guess;
}

// From the surface's axes, which turn with the swirl, to the world's.
fn swirling(fluid: Fluid) -> mat3x3<f32> {
    return mat3x3(fluid.across, cross(fluid.normal, fluid.across), fluid.normal);
}

// The slope of the rings that spread from an impact.
fn rings_of(fluid: Fluid, impact: ImpactRecord, point: vec3<f32>) -> vec3<f32> {
    let offset = point - impact.center - fluid.normal * dot(point - impact.center, fluid.normal);
    let reach = length(offset) + 1e-6;
    let wavelength = max(impact.radius, 0.004) * 1.3;
    let speed = 0.15 + sqrt(1.56 * wavelength);
    // They have a front, and once the impact is over, a calm spreads behind them.
    let band = smoothstep(0.0, wavelength, speed * impact.age + impact.radius - reach)
        * smoothstep(-wavelength, 2.0 * wavelength, reach - 0.6 * speed * impact.idle);
    let uneven = dot(sin(offset * (2.2 / reach) + impact.age * vec3(7.0, 0.0, -9.0)), vec3(0.7));
    let phase = 6.2832 * (reach - 0.45 * speed * impact.age) / wavelength + uneven;
    let fading = exp(-reach / (9.0 * wavelength)) * inverseSqrt(1.0 + reach / impact.radius);
    return offset * (0.55 * impact.strength * band * fading * cos(phase) / reach);
}

// A normal of the top, with the chop and the rings that are too small to change its shape.
fn rippled(fluid: Fluid, point: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let at = (point - fluid.middle) * swirling(fluid) * (select(1.0, 2.2, THROWN) / fluid.radius);
    let ways = mat4x4(vec4(3.9, 1.4, 2.0, 0.0), vec4(-4.1, 4.9, -3.1, 0.0), vec4(-2.3, -8.8, 5.2, 0.0), vec4(11.7, -6.9, -7.7, 0.0));
    let phases = vec4(at, 0.0) * ways - vec4(4.0, 5.0, 6.0, 7.0) * fluid.wave_phase + vec4(0.0, 1.7, 4.1, 2.9);
    var slope = swirling(fluid) * (ways * (vec4(0.11, 0.07, 0.045, 0.022) * cos(phases))).xyz * fluid.chop;
    if WAVY {
        for (var i = 0u; i < 3u; i++) {
            let impact = impact_at(i);
            if impact.strength == 0.0 {
                break;
            }
            slope += rings_of(fluid, impact, point);
        }
    }
    // Foam stills them.
    slope /= 1.0 + 40.0 * fluid.foam_depth / fluid.width;
    return normalize(normal - (slope - normal * dot(slope, normal)) * sign(dot(normal, fluid.normal) + 1e-6));
}

// One of the three. After the first that has no strength, none has.
fn impact_at(index: u32) -> ImpactRecord {
    return read_top_record_impacts(top.address, index);
}

// From 0 to 1, how much air is beaten into thrown liquid.
fn churn() -> f32 {
    return top.churn;
}
