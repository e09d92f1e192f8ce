// More rays for a pixel where one would leave a jagged edge. An adapter may do without them.

// The mean of `count` samples, given that of those before the last.
fn with_sample(before: Seen, last: Seen, count: f32) -> Seen {
    let share = 1.0 / count;
    return Seen(
        mix(before.light, last.light, share),
        mix(before.behind, last.behind, share),
        mix(before.through, last.through, share),
        mix(before.hides, last.hides, share),
        select(last.wet_point, before.wet_point, before.is_wet),
        before.is_wet || last.is_wet,
        mix(before.coverage, last.coverage, share),
        last.is_jagged,
    );
}

// Whether to send another ray after `count` of them. The four pixels that share derivatives all agree.
fn needs_sample(last: Seen, count: f32) -> bool {
    let in_row = max(f32(last.is_jagged), abs(dpdxFine(f32(last.is_jagged))));
    return select((count < 4.0), max(in_row, abs(dpdyFine(in_row))) > 0.0, count == 1.0);
}

// Where that ray goes, in pixels from the middle.
fn sample_offset(count: f32) -> vec2<f32> {
    let angle = 0.3 + 2.0943951 * count;
    return 0.5 * vec2(cos(angle), sin(angle));
}
