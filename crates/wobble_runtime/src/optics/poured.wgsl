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

fn wetted(splotch: Splotch, is_puddle: bool) -> Wetted {
    let at = splotch.ripples.xy;
    let sharpness = saturate(1.5 - 0.7 * length(fwidth(at)));
    let warped = at + 0.9 * sin(at.yx * vec2(0.61, 0.83) + 1.0);
    let ripple = sin(vec3(warped.y + 0.4 * warped.x, 1.7 * warped.x, 0.8 * warped.y - 1.1 * warped.x))
        + 0.5 * sin(vec3(2.3 * warped.y - warped.x, 3.1 * warped.x + warped.y, 2.9 * warped.y));
    var normal = normalize(normalize(splotch.normal) + ripple * (splotch.ripples.z * sharpness * 0.6));
    normal = normalize(normal - splotch.sight * max(0.03 + dot(normal, splotch.sight), 0.0));
    let facing = saturate(-dot(normal, splotch.sight));
    let mirrored = fresnel(facing, 1.0 / 1.33);

    // Foam lies in streaks along a stream, and in specks on a puddle.
    let speck = foam_cell(select(vec3(0.6 * at.x, 1.6 * at.y, 0.0), splotch.point * 350.0, is_puddle));
    let grain = mix(0.5, speck.w, sharpness) + 0.22 * ripple.x * f32(!is_puddle) + 0.12 * sin(dot(sin(splotch.point * 70.0), vec3(2.0)));
    let foam = smoothstep(-0.2, 0.45, 1.3 * splotch.glow.w - grain) * saturate(8.0 * splotch.glow.w);
    var passage = coat(Passage(vec3(0.0), splotch.glow.rgb, vec3(1.0 - mirrored)), cream(splotch.color.rgb, 0.35), 0.85 * foam);
    passage = coat(passage, splotch.color.rgb, splotch.color.a);
    passage.through *= pow(splotch.color.rgb, vec3(select(1.25 - 0.4 * facing, 1.0, is_puddle)));

    var lit: Lit;
    lit.point = splotch.point;
    lit.normal = normal;
    lit.sight = splotch.sight;
    lit.softness = select(0.85, 0.2, is_puddle);
    lit.heart = vec3(1e9);
    let turn = length(fwidth(normal));
    lit.first = Glint(reflect(splotch.sight, normal), 0.03, min(1.2 * turn, 0.14), vec3(mirrored + 0.015));
    // A thread is a lens, which shows the room and not what is just behind it, the more so toward its sides.
    let bent = select(0.15 + 0.7 * smoothstep(0.97, 0.55, facing), 0.0, is_puddle);
    let inward = refract(splotch.sight, normal, 1.0 / 1.33);
    lit.second = Glint(normalize(2.0 * inward - splotch.sight), 0.08, min(turn, 0.14), passage.through * bent * 0.75);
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
