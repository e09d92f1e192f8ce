// A point of a mesh, carried by its cloth's grid. `grid.rs` is the Rust twin, and describes the records.

struct FlagFollowed {
    point: SurfacePoint,
    nearness: f32,
}

// The weights of three nodes in a quadratic B-spline, and their slopes, at an offset from the middle one.
fn flag_spline(offset: f32) -> mat3x3<f32> {
    let before = 0.5 - offset;
    let after = 0.5 + offset;
    return mat3x3(vec3(0.5 * before * before, 0.75 - offset * offset, 0.5 * after * after), vec3(-before, -2.0 * offset, after), vec3(0.0));
}

fn flag_follow(flag: FlagRecord, point: SurfacePoint, numbers: vec4<f32>) -> FlagFollowed {
    let annex = u32(max(flag.grid - 1.0, 0.0));
    let cloth = read_flag_patch(annex + 4u * u32(numbers.z));
    let place = clamp(numbers.xy, vec2(0.0), vec2(cloth.columns, cloth.rows));
    let middle = floor(place + 0.5);
    let across = flag_spline(place.x - middle.x);
    let up = flag_spline(place.y - middle.y);
    // Each holds a value, and its slopes across and up.
    var rest: mat3x3<f32>;
    var now: mat3x3<f32>;
    var heights = vec2(0.0);
    // A software rasteriser runs both sides of a branch, but leaves a loop that has nothing to do.
    for (var i = 0u; i < select(0u, 9u, flag.grid > 0.0); i++) {
        let row = i / 3u;
        let column = i % 3u;
        let index = (u32(middle.y) + row) * (u32(cloth.columns) + 3u) + u32(middle.x) + column;
        let node = read_flag_node(annex + u32(cloth.first) + 2u * index);
        let weights = vec3(across[0][column] * up[0][row], across[1][column] * up[0][row], across[0][column] * up[1][row]);
        rest += mat3x3(node.rest * weights.x, node.rest * weights.y, node.rest * weights.z);
        now += mat3x3(node.now * weights.x, node.now * weights.y, node.now * weights.z);
        heights += vec2(node.ripple, node.pleat) * weights.x;
    }
    let facing = cross(rest[1], rest[2]);
    let area = max(length(facing), 1e-20);
    let rest_normal = facing / area;
    let normal = normalize(cross(now[1], now[2]) / area + rest_normal * 1e-9);
    let angles = vec2(dot(cloth.ripples, vec3(place, 1.0)), dot(cloth.pleats, vec3(place, 1.0)));
    let height = dot(heights, sin(angles));
    let slope = mat3x3(cloth.ripples, cloth.pleats, vec3(0.0)) * vec3(heights * cos(angles), 0.0);
    let to_grid = transpose(mat3x3(cross(rest[2], rest_normal) / area, cross(rest_normal, rest[1]) / area, rest_normal));
    let turn = mat3x3(now[1] + normal * slope.x, now[2] + normal * slope.y, normal) * to_grid;

    var moved = now[0] + normal * height + turn * (point.position - rest[0]);
    moved += cloth.wall * max(cloth.wall_offset - dot(cloth.wall, moved), 0.0);
    let position = point.position + (moved - point.position) * saturate(2.0 * fract(numbers.z));
    return FlagFollowed(SurfacePoint(position, turn * point.du, turn * point.dv), cloth.nearness);
}
