// Draws liquid from its cavity's walls. Below the surface, a front face is the liquid's side, and a
// back face that shows is seen through the top. The meshed top is a grid in the same mesh.

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_functions,
    mesh_view_bindings::view,
    pbr_functions,
    pbr_types,
    transmission::fetch_transmissive_background_non_rough,
    view_transformations::{ndc_to_uv, position_world_to_clip, position_world_to_ndc},
}
#import wobble::{fluid, fluid::{Fluid, Passage}, glazing, liquid_record}

struct FieldMap {
    // From the vessel's space to the field's texture coordinates. `scale.w` is one cell.
    scale: vec4<f32>,
    offset: vec4<f32>,
    // The distances that 0 and 1 stand for.
    range: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> field_map: FieldMap;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var field_texture: texture_3d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var field_sampler: sampler;

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    // On the grid, z is 2 and xy runs from -1 to 1.
    @location(1) normal: vec3<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) instance_index: u32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let model = mesh_functions::get_world_from_local(in.instance_index);
    let liquid = liquid_record::read(mesh_functions::get_tag(in.instance_index));
    var out: Varyings;
    out.instance_index = in.instance_index;
    out.point = (model * vec4(in.position, 0.0)).xyz;
    out.normal = mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index);
    if in.normal.z > 1.5 {
        let along = liquid.across.xyz * in.normal.x + cross(liquid.across.xyz, liquid.plane.xyz) * in.normal.y;
        out.normal = vec3(0.0);
        out.point = liquid.middle.xyz + along * liquid.rise.w;
        out.point -= liquid.plane.xyz * fluid::height_above(liquid, out.point);
    }
    out.position = position_world_to_clip(model[3].xyz + out.point);
    if liquid.froth.z == 0.0 {
        out.position = vec4(0.0, 0.0, -1.0, 1.0);
    }
    return out;
}

// The wall's outward direction in the vessel's space, and its distance in cells.
fn wall_at(local: vec3<f32>) -> vec4<f32> {
    let uvw = local * field_map.scale.xyz + field_map.offset.xyz;
    let stored = textureSampleLevel(field_texture, field_sampler, uvw, 0.0);
    return vec4(stored.xyz * 2.0 - 1.0, mix(field_map.range.x, field_map.range.y, stored.w));
}

// How far a ray from inside runs before it meets the wall, up to `limit`, in metres.
fn run_to_wall(start: vec3<f32>, ray: vec3<f32>, limit: f32) -> f32 {
    let metres_per_cell = field_map.scale.w / length(ray);
    // Each is a distance along the ray, and the wall's distance there.
    var inside = vec2(0.0, -0.3);
    var beyond = inside;
    for (var i = 0; i < 12; i++) {
        beyond.x = min(inside.x + max(-inside.y * 1.4, 1.0 + 0.5 * f32(i)) * metres_per_cell, limit);
        beyond.y = wall_at(start + ray * beyond.x).w;
        if beyond.y > 0.0 || beyond.x >= limit {
            break;
        }
        inside = beyond;
    }
    if beyond.y <= 0.0 {
        return beyond.x;
    }
    for (var i = 0; i < 2; i++) {
        let guess = mix(inside.x, beyond.x, inside.y / (inside.y - beyond.y));
        let probe = vec2(guess, wall_at(start + ray * guess).w);
        if probe.y > 0.0 {
            beyond = probe;
        } else {
            inside = probe;
        }
    }
    return mix(inside.x, beyond.x, inside.y / (inside.y - beyond.y));
}

// Adds a straight run through the layers, nearest first. Only the share `slant` of it counts.
fn cross_layers(
    so_far: Passage,
    record: u32,
    liquid: Fluid,
    start: vec3<f32>,
    ray: vec3<f32>,
    run: f32,
    slant: f32,
) -> Passage {
    let count = u32(liquid.froth.z);
    let height = dot(liquid.plane.xyz, start) - fluid::relief(liquid, start).w * 0.5;
    let climb = dot(liquid.plane.xyz, ray);
    var passage = so_far;
    var done = 0.0;
    for (var i = 0u; i < count; i++) {
        let layer = select(count - 1u - i, i, climb > 0.0);
        var end = run;
        if i + 1u < count {
            let boundary = liquid_record::layer_glow_and_top(record, select(layer - 1u, layer, climb > 0.0)).w;
            end = clamp((boundary - height) / select(min(climb, -1e-5), max(climb, 1e-5), climb > 0.0), done, run);
        }
        let glow = liquid_record::layer_glow_and_top(record, layer).rgb;
        let widths = (end - done) * slant / liquid.motion.w;
        passage = fluid::pass_through(passage, liquid_record::layer_tint(record, layer), glow, widths);
        done = end;
    }
    return passage;
}

// The layer that a point is in.
fn tint_at(record: u32, liquid: Fluid, point: vec3<f32>) -> vec4<f32> {
    var layer = 0u;
    while layer + 1u < u32(liquid.froth.z)
        && dot(liquid.plane.xyz, point) > liquid_record::layer_glow_and_top(record, layer).w {
        layer++;
    }
    return liquid_record::layer_tint(record, layer);
}

#ifdef WOBBLE_REFRACTS
// What was drawn where the world point `behind` falls, or straight behind the pixel if that is hidden.
fn backdrop(behind: vec3<f32>, pixel: vec3<f32>) -> vec3<f32> {
    let size = vec2<f32>(textureDimensions(bevy_pbr::mesh_view_bindings::view_transmission_texture));
    let uv = clamp(ndc_to_uv(position_world_to_ndc(behind).xy), vec2(0.002), vec2(0.998));
    let bent = fetch_transmissive_background_non_rough((uv * view.viewport.zw + view.viewport.xy) / size, pixel);
    if bent.a > 0.0 {
        return bent.rgb;
    }
    return fetch_transmissive_background_non_rough(pixel.xy / size, pixel).rgb;
}
#endif

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    // Only the point is differentiated: some drivers read no record for pixels just off a triangle.
    let across_pixel = mat2x3(dpdx(in.point), dpdy(in.point));
    let pixel_width = max(length(across_pixel[1]), 1e-9);
    let record = mesh_functions::get_tag(in.instance_index);
    let liquid = liquid_record::read(record);
    let up = liquid.plane.xyz;
    let width = liquid.motion.w;
    let origin = mesh_functions::get_world_from_local(in.instance_index)[3].xyz;
    let inverse = mesh_functions::get_local_from_world(in.instance_index);
    let to_local = mat3x3(inverse[0].xyz, inverse[1].xyz, inverse[2].xyz);
    let orthographic = view.clip_from_view[3].w == 1.0;
    let sight = -pbr_functions::calculate_view(vec4(origin + in.point, 1.0), orthographic);

    // Where the eye's ray enters the liquid.
    let on_grid = all(in.normal == vec3(0.0));
    var entry = in.point;
    var normal = -sight;
    var on_top = on_grid;
    var depth = -fluid::height_above(liquid, entry);
    // With multisampling, this smooths the waterline, which `discard` alone would leave jagged.
    let depth_of_pixel = dot(abs(up * across_pixel), vec2(1.0));
    let coverage = select(saturate(depth / max(depth_of_pixel, 1e-9)), 1.0, on_grid);

    if on_grid {
        if wall_at(to_local * entry).w > 0.0 {
            discard;
        }
    } else if depth < 0.0 {
        discard;
    } else if front_facing == (liquid.froth.w > 0.0) {
        normal = normalize(in.normal);
    } else {
        let lens = view.world_position - origin + sight * view.clip_from_view[3].z;
        if !orthographic && fluid::height_above(liquid, lens) < 0.0 && wall_at(to_local * lens).w < 0.0 {
            entry = lens;
            // Bevy's lighting gives NaN where rounding takes a normal's dot with the view past 1.
            normal = normalize(normal + 0.02 * up);
            depth = width;
        } else {
            let descent = max(-dot(sight, up), 1e-4);
            entry -= sight * (depth / descent);
            entry += sight * (fluid::height_above(liquid, entry) / max(descent, 0.35));
            on_top = true;
            // A front face covers this pixel. Blending must not count both; depth sorts out the rest.
            let outside = wall_at(to_local * entry).w;
#ifdef WOBBLE_REFRACTS
            let covered = outside > 1.5;
#else ifdef WOBBLE_MESHED
            let covered = outside > 0.3 || outside < -0.3;
#else
            let covered = outside > 0.3;
#endif
            if covered {
                discard;
            }
        }
    }

    var pbr = pbr_types::pbr_input_new();
    pbr.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.flags = mesh[in.instance_index].flags;
    pbr.frag_coord = in.position;
    pbr.world_position = vec4(origin + entry, 1.0);
    pbr.is_orthographic = orthographic;
    pbr.V = -sight;
    let tint = tint_at(record, liquid, entry);

#ifdef WOBBLE_FLAT
    return glazing::finish(pbr, select(tint.rgb, liquid.top.rgb, on_top) * tint.a, tint.a);
#else
    // The meniscus climbs the wall: it tips the top's rim inward, and shows from the side as a line.
    let lip = max(width * 0.022, pixel_width * 1.2);
    var meniscus = 1.0 - smoothstep(0.3 * lip, lip, depth);
    if on_top {
        let wall = wall_at(to_local * entry);
        let outward = wall.xyz * to_local;
        let gap = -wall.w * field_map.scale.w * length(wall.xyz) / max(length(outward), 1e-9);
        meniscus = select(0.0, 1.0 - smoothstep(0.0, 2.0 * lip, gap), wall.w > -4.0);
        normal = up - fluid::relief(liquid, entry).xyz - normalize(outward + up * 1e-9) * (0.55 * meniscus * meniscus);
        normal = normalize(normal) * select(1.0, -1.0, on_grid && dot(sight, up) > 0.0);
        depth = 0.0;
    }
    normal = normalize(normal - sight * max(0.03 + dot(normal, sight), 0.0));

    var passage = Passage(vec3(0.0), vec3(0.0), vec3(1.0));
    let film = select(0.45 * meniscus, mix(0.06 + 0.3 * meniscus, 1.0, tint.a * sqrt(tint.a)), on_top);
    passage.albedo = liquid.top.rgb * film;
    passage.through = vec3(1.0 - film);

    var foam = 0.0;
    if depth < liquid.froth.y * 1.3 {
        let grain = fluid::foam_cells((entry - liquid.middle.xyz) * (26.0 / width));
        let patches = fluid::foam_cells((entry - liquid.middle.xyz) * (5.0 / width));
        let cover = liquid.froth.y / (0.05 * width) + 0.6 * meniscus - 0.75 * patches - 0.3 * grain;
        let band = 1.0 - smoothstep(0.75, 1.0, depth / liquid.froth.y - 0.3 * (grain - 0.5));
        foam = select(band, smoothstep(0.0, 0.2, cover), on_top) * smoothstep(0.004, 0.03, liquid.froth.y / width);
        let detail = saturate(width / (40.0 * pixel_width));
        let cream = mix(vec3(0.92), sqrt(tint.rgb), 0.16 + 0.3 * saturate(depth / liquid.froth.y));
        passage.albedo = mix(passage.albedo, cream * (1.0 - 0.3 * detail * (1.0 - smoothstep(0.1, 0.6, grain))), foam);
        passage.through *= 1.0 - foam;
    }

    var ray = refract(sight, normal, 1.0 / liquid.top.w);
    // Refraction sends every ray through the thick of a round vessel, which would colour it evenly.
    let slant = select(mix(dot(sight, normal) / dot(ray, normal), 1.0, 0.12 + 0.88 * tint.a * tint.a), 1.0, on_top);
    var start = entry;
    var run = 0.0;
    var exit_normal = up;
    // A ray that meets the top from below is usually mirrored back into the liquid.
    for (var leg = 0; leg < 2; leg++) {
        let climb = dot(ray, up);
        let to_top = select(1e9, max(liquid.plane.w - dot(up, start), 0.0) / climb, climb > 1e-4);
        run = run_to_wall(to_local * start, to_local * ray, to_top);
        if leg == 0 && liquid.froth.x > 0.0 {
            let glint = fluid::bubbles(liquid, start, ray, run, pixel_width, 0.8 + 9.0 * tint.a * tint.a);
            passage.albedo += passage.through * glint * mix(vec3(1.0), sqrt(tint.rgb), 0.55);
            passage.glow += passage.through * glint * liquid_record::layer_glow_and_top(record, 0u).rgb;
            passage.through *= 1.0 - 0.7 * glint;
        }
        let dark = Passage(passage.albedo, vec3(0.0), passage.through);
        var crossed = cross_layers(dark, record, liquid, start, ray, run, slant);
        if any(crossed.glow > vec3(0.0)) {
            crossed.glow = fluid::incandescent(crossed.glow, fluid::shimmer(liquid, start, ray, run));
        }
        passage = Passage(crossed.albedo, passage.glow + crossed.glow, crossed.through);

        start += ray * run;
        if run < to_top {
            exit_normal = normalize(wall_at(to_local * start).xyz * to_local + ray * 1e-9);
            break;
        }
        let under_foam = saturate(liquid.froth.y / (0.05 * width));
        passage.albedo += passage.through * under_foam * 0.6;
        passage.through *= 1.0 - under_foam;
        exit_normal = normalize(up - fluid::relief(liquid, start).xyz);
        if dot(ray, exit_normal) > 0.66 {
            break;
        }
        ray = reflect(ray, exit_normal);
    }

    let grazing = pow(1.0 - saturate(-dot(sight, normal)), 5.0);
    passage.through *= 0.98 - 0.9 * grazing;
    pbr.material.base_color = vec4(passage.albedo, 1.0);
    pbr.material.perceptual_roughness = mix(0.09, 0.6, foam);
    pbr.material.reflectance = vec3(select(0.2, 0.55, on_top));
    pbr.world_normal = normal;
    pbr.N = normal;
    var color = glazing::tamed(pbr_functions::apply_pbr_lighting(pbr).rgb) + passage.glow;

    // The liquid is a lens: light that enters on one side gathers on the other, in the liquid's
    // colour. It is shadowed where it enters, at the top.
    let seen = min(min(passage.through.r, passage.through.g), passage.through.b);
    let stain = passage.through - seen;
    pbr.material.base_color = vec4(stain + 0.06 * seen, 1.0);
    pbr.material.reflectance = vec3(0.0);
    pbr.world_position = vec4(origin + liquid.middle.xyz + up * (0.05 * width), 1.0);
    pbr.world_normal = up;
    pbr.N = normalize(reflect(-normal, sight) + 0.6 * sight);
    let gathered = pbr_functions::apply_pbr_lighting(pbr).rgb;

#ifdef WOBBLE_REFRACTS
    // Past the critical angle, the ray leaves along the wall, and the wall is darker for it.
    let along_wall = (ray - exit_normal * dot(ray, exit_normal)) * liquid.top.w;
    let escape = 1.0 - dot(along_wall, along_wall);
    let leaving = normalize(along_wall + exit_normal * sqrt(max(escape, 0.04)));
    let behind = origin + start + normalize(mix(ray, leaving, 0.6)) * width * 0.7;
    color += passage.through * backdrop(behind, in.position.xyz) * mix(0.6, 1.0, smoothstep(-0.3, 0.25, escape));
    pbr.world_position = vec4(origin + entry, 1.0);
    return vec4(glazing::finish(pbr, color + 0.36 * gathered, 1.0).rgb, coverage);
#else
    // Blending dims all colours alike, so gathered light makes up the rest of the tint.
    pbr.world_position = vec4(origin + entry, 1.0);
    return glazing::finish(pbr, color + 0.9 * gathered, 1.0 - seen);
#endif
#endif
}
