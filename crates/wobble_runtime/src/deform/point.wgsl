// What every deformer's WGSL can use. `point.rs` is the Rust twin.
//
// Points are in metres and the world's axes, measured from the prop's origin.

const TAU: f32 = 6.283185307;

// A point of a surface and two tangents, whose cross product is its normal.
struct SurfacePoint {
    position: vec3<f32>,
    du: vec3<f32>,
    dv: vec3<f32>,
}

// What one deformer knows of a vertex.
struct DeformVertex {
    // After morphs and skinning, and before any deformer.
    rest: SurfacePoint,
    outward: vec3<f32>,
    mask: f32,
    mask_slope: vec3<f32>,
    baked: array<vec4<f32>, 2>,
    numbers: vec4<f32>,
}

// How a mesh lies in the world at one vertex.
struct MeshAxes {
    // Turns offsets.
    vectors: mat3x3<f32>,
    // Turns normals and gradients.
    slopes: mat3x3<f32>,
}

fn mesh_axes(axes: mat3x3<f32>) -> MeshAxes {
    let cofactors = mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return MeshAxes(axes, cofactors * (1.0 / dot(axes[0], cofactors[0])));
}

// A vertex before any deformer. `offset` is from the prop's origin to the mesh's, and the rest is in the mesh's space.
// Its `du` is the tangent, unless that is zero.
fn point_at_rest(axes: MeshAxes, offset: vec3<f32>, position: vec3<f32>, normal: vec3<f32>, tangent: vec3<f32>) -> SurfacePoint {
    let facing = normalize(axes.slopes * normal);
    var du = cross(cross(facing, axes.vectors * tangent), facing);
    if dot(du, du) < 1e-24 {
        du = cross(facing, select(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), abs(facing.x) > 0.7));
    }
    du = normalize(du);
    return SurfacePoint(axes.vectors * position + offset, du, cross(facing, du));
}

// Takes a vertex's attributes as the mesh stores them. A mask is its gradient and then its value.
fn deform_vertex(
    axes: MeshAxes,
    rest: SurfacePoint,
    outward: vec4<f32>,
    mask: vec4<f32>,
    baked: array<vec4<f32>, 2>,
) -> DeformVertex {
    let turned = array(vec4(axes.vectors * baked[0].xyz, baked[0].w), vec4(axes.vectors * baked[1].xyz, baked[1].w));
    return DeformVertex(rest, normalize(axes.slopes * outward.xyz), mask.w, axes.slopes * mask.xyz, turned, baked[0]);
}

// Moves along `direction` by `height` times the mask. `slope` is the height's gradient over the
// surface at rest, which turns the normal.
fn displace(point: SurfacePoint, vertex: DeformVertex, direction: vec3<f32>, height: f32, slope: vec3<f32>) -> SurfacePoint {
    let masked_slope = slope * vertex.mask + vertex.mask_slope * height;
    return SurfacePoint(
        point.position + direction * (height * vertex.mask),
        point.du + direction * dot(masked_slope, vertex.rest.du),
        point.dv + direction * dot(masked_slope, vertex.rest.dv),
    );
}

// To move a point by any function of its position and mask, put its three `probes` through the
// function and give the results to `warped`. That is Rust's `SurfacePoint::warp`.
struct Probe {
    position: vec3<f32>,
    mask: f32,
}

struct Probes {
    here: Probe,
    along_u: Probe,
    along_v: Probe,
    spacing: f32,
}

fn probes(point: SurfacePoint, vertex: DeformVertex, spacing: f32) -> Probes {
    return Probes(
        Probe(point.position, vertex.mask),
        Probe(point.position + point.du * spacing, vertex.mask + dot(vertex.mask_slope, vertex.rest.du) * spacing),
        Probe(point.position + point.dv * spacing, vertex.mask + dot(vertex.mask_slope, vertex.rest.dv) * spacing),
        spacing,
    );
}

fn warped(at: Probes, here: vec3<f32>, along_u: vec3<f32>, along_v: vec3<f32>) -> SurfacePoint {
    return SurfacePoint(here, (along_u - here) / at.spacing, (along_v - here) / at.spacing);
}
