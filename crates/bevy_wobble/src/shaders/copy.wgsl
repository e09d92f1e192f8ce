// Copies the picture so far, and its depth, for refracting bodies to read.

@group(0) @binding(0) var color: texture_2d<f32>;
#ifdef MULTISAMPLED
@group(0) @binding(1) var depth: texture_depth_multisampled_2d;
#else ifdef DEPTH
@group(0) @binding(1) var depth: texture_depth_2d;
#endif

struct Output {
    @location(0) color: vec4<f32>,
#ifdef DEPTH
    @location(1) depth: f32,
#endif
}

@fragment
fn fragment(@builtin(position) pixel: vec4<f32>) -> Output {
    var out: Output;
    // The sun's disc can be brighter than a 16-bit float.
    out.color = min(textureLoad(color, vec2<i32>(pixel.xy), 0), vec4(6e4));
#ifdef DEPTH
    out.depth = textureLoad(depth, vec2<i32>(pixel.xy), 0);
#endif
#ifdef MULTISAMPLED
    // A pixel on an edge has some of the nearer thing's colour, and so counts as that.
    out.depth = max(out.depth, textureLoad(depth, vec2<i32>(pixel.xy), i32(textureNumSamples(depth)) - 1));
#endif
    return out;
}
