// What a ray has been through. Points are in metres and the world's axes, from the body's origin.

// A straight stretch.
struct Run {
    start: vec3<f32>,
    heading: vec3<f32>,
    reach: f32,
}

// A ray that leaves the body, with its share of the light.
struct Branch {
    start: vec3<f32>,
    heading: vec3<f32>,
    share: f32,
}

struct Path {
    // The ray that goes right through.
    onward: Branch,
    // What the first wall mirrors, and the brightest reflection after that.
    first: Branch,
    second: Branch,
    second_is_past_liquid: bool,
    // The share that all other reflections take.
    stray: f32,
    // The metres of glass before the liquid, and after it.
    near_glass: f32,
    far_glass: f32,
    // The first stretch over the liquid, or through a solid, and the first in the liquid.
    dry: Run,
    wet: Run,
    is_dry_first: bool,
    // Where the liquid is entered: its normal, whether that is the top, and the distance to the wall.
    wet_normal: vec3<f32>,
    on_top: bool,
    shore: f32,
    // The metres of liquid after that stretch.
    more_wet: f32,
    // How near to the waterline it crosses the inner wall.
    nearest_top: f32,
    // Whether it met anything but air.
    is_bent: bool,
}

// A light, as a point sees it.
struct Lamp {
    toward: vec3<f32>,
    // Very large for the sun.
    distance: f32,
    // What white that faces it looks like.
    color: vec3<f32>,
}

fn end_of(run: Run) -> vec3<f32> {
    return run.start + run.heading * run.reach;
}

// Where a point lies across a beam, from −1 to 1, and in z how far behind its middle. The point is measured from that middle.
fn in_beam(beam: BeamRecord, point: vec3<f32>) -> vec3<f32> {
    let behind = -dot(beam.toward, point);
    let place = vec2(dot(point, beam.across) / dot(beam.across, beam.across), dot(point, beam.along) / dot(beam.along, beam.along));
    return vec3(place / max(1.0 + behind * beam.nearness, 1e-3), behind);
}
