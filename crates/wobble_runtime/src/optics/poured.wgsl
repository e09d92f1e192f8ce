// Streams, drops and puddles, which are blended over what is behind them. They are lit as liquid in a vessel is.

// A pixel of a `PouredMesh`, whose fields these are. Points are in the world.
struct Splotch {
    point: vec3<f32>,
    normal: vec3<f32>,
    color: vec4<f32>,
    glow: vec4<f32>,
    ripples: vec4<f32>,
    sight: vec3<f32>,
}

// What it does to the light from behind, and how it is lit itself.
struct Wetted {
    passage: Passage,
    lit: Lit,
}

// Three smooth patterns, from −1 to 1. They fade out where they are too fine to see.
fn mottling(at: vec2<f32>) -> vec3<f32> {
    let cell = vec3(floor(at), 0.0);
    let part = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let near = mix(random(cell), random(cell + vec3(1.0, 0.0, 0.0)), part.x);
    let far = mix(random(cell + vec3(0.0, 1.0, 0.0)), random(cell + vec3(1.0, 1.0, 0.0)), part.x);
    return (2.0 * mix(near, far, part.y) - 1.0) * saturate(1.6 - 1.2 * length(fwidth(at)));
}

fn wetted(splotch: Splotch, is_puddle: bool) -> Wetted {
    let at = splotch.ripples.xy * 2.0;
    let sharpness = saturate(1.5 - 0.7 * length(fwidth(at)));
    let coarse = mottling(at * vec2(0.35, 0.6) + f32(is_puddle) * 0.3 * sin(splotch.ripples.w + at.yx));
    let fine = mottling(at * vec2(1.3, 1.7) + coarse.xy);
    let ripple = 1.1 * coarse + 1.3 * fine;
    // Only the slope of a ring toward the eye shows.
    let reach = length(at);
    let rings = splotch.sight * (2.0 * cos(3.0 * reach - splotch.ripples.w + ripple.x)) * (exp(-0.22 * reach) * sharpness) + ripple * exp(-0.04 * reach);
    var normal = normalize(normalize(splotch.normal) + select(ripple, rings, is_puddle) * splotch.ripples.z);
    // No ground is quite flat, and a puddle's shine shows it.
    let swell = sin(splotch.point.zyx * 53.0 + 2.5 * sin(splotch.point * 31.0 + 1.0)) + 0.5 * sin(splotch.point.zyx * 127.0 + 2.0 * sin(splotch.point * 83.0));
    normal = normalize(normal + swell * select(0.0, 0.035, is_puddle));
    normal = normalize(normal - splotch.sight * max(0.03 + dot(normal, splotch.sight), 0.0));
    let facing = saturate(-dot(normal, splotch.sight));
    let mirrored = fresnel(facing, 1.0 / 1.33);

    var passage = Passage(vec3(0.0), splotch.glow.rgb, vec3(1.0 - mirrored));
    if is_puddle {
        // Foam lies on a puddle in rafts of bubbles.
        let cell = foam_cell(splotch.point * 330.0);
        let rafts = dot(sin(splotch.point * 61.0 + 2.0 * sin(splotch.point.yzx * 37.0)), sin(splotch.point.zxy * 47.0 + 1.0));
        let amount = saturate(2.2 * splotch.glow.w - 0.55 + 0.3 * rafts) * saturate(10.0 * splotch.glow.w);
        let radius = 0.25 + 0.45 * fract(13.0 * cell.w);
        let bubble = bubble_seen(cell.xyz / radius, normal, 330.0 * length(fwidth(splotch.point)) / radius) * step(cell.w, 2.0 * amount);
        passage = coat(passage, cream(splotch.color.rgb, 0.3), saturate(0.7 * amount * amount + 0.7 * bubble.x));
    } else {
        // It lies along a stream in fine streaks.
        let streaks = 0.5 + 0.6 * mottling(at * vec2(0.22, 2.3) + 0.4 * coarse.zx).x + 0.45 * fine.z + 0.3 * coarse.z;
        let cover = splotch.glow.w * 0.3 + smoothstep(0.0, 0.7, streaks + 1.2 * splotch.glow.w - 1.0) * saturate(5.0 * splotch.glow.w);
        passage = coat(passage, cream(splotch.color.rgb, 0.4), min(cover, 0.9));
    }
    passage = coat(passage, splotch.color.rgb, splotch.color.a);
    passage.through *= pow(splotch.color.rgb, vec3(select(1.25 - 0.4 * facing, 1.0, is_puddle)));

    var lit: Lit;
    lit.point = splotch.point;
    lit.normal = normal;
    lit.sight = splotch.sight;
    lit.softness = select(0.85, 0.2, is_puddle);
    lit.heart = vec3(1e9);
    let turn = length(fwidth(normal));
    lit.first = Glint(reflect(splotch.sight, normal), select(0.16, 0.07, is_puddle), min(0.5 * turn, 0.08), vec3(select(mirrored + 0.06, min(1.8 * mirrored + 0.02, 1.0), is_puddle)));
    // A thread is a lens, which shows the room and not what is just behind it, the more so toward its sides.
    let bent = select(0.9 - 0.8 * smoothstep(0.5, 0.95, facing), 0.0, is_puddle);
    let inward = refract(splotch.sight, normal, 1.0 / 1.33);
    lit.second = Glint(normalize(2.0 * inward - splotch.sight), 0.1, min(0.5 * turn, 0.08), passage.through * bent * (0.25 + 0.75 * facing));
    lit.onward.heading = splotch.sight;
    lit.backlit = select(0.35, 0.0, is_puddle) * min(4.0 * splotch.color.a, 1.0) * splotch.color.rgb * (1.0 - splotch.color.a);
    passage.through *= 1.0 - bent;
    return Wetted(passage, lit);
}

// A premultiplied colour.
fn stream_light(splotch: Splotch) -> vec4<f32> {
    let own = wetted(splotch, false);
    return blended(own.lit, own.passage);
}

// The colour that gives `whole` when it is blended twice. Outside a vessel a stream is drawn once before
// the vessels and once after, so that it shows both behind glass and in front of it.
fn half_of(whole: vec4<f32>) -> vec4<f32> {
    return whole / (1.0 + sqrt(saturate(1.0 - whole.a)));
}

// What a puddle multiplies the ground by. Wet ground is darker, as light is trapped under the liquid.
fn puddle_tint(splotch: Splotch) -> vec3<f32> {
    return 0.72 * wetted(splotch, true).passage.through;
}

// What it then adds.
fn puddle_light(splotch: Splotch) -> vec3<f32> {
    let own = wetted(splotch, true);
    return blended(own.lit, Passage(own.passage.albedo, own.passage.glow, vec3(0.0))).rgb;
}

// The share of a shadow map's pixels that a stream of this colour covers.
fn shade_of_stream(color: vec4<f32>) -> f32 {
    return 1.0 - 0.6 * (1.0 - color.a) * dot(color.rgb, vec3(0.3, 0.5, 0.2));
}
