// The light that comes back along a ray which enters liquid. Colours are premultiplied, and still
// need `glazing::finish`.

#import bevy_pbr::{
    mesh_view_bindings::{view, view_transmission_sampler, view_transmission_texture},
    pbr_functions,
    pbr_types,
    pbr_types::PbrInput,
    view_transformations::{ndc_to_uv, position_world_to_ndc},
}
#import wobble::{cavity, fluid, fluid::{Fluid, FluidLayer, Passage}, glazing, liquid_record}

// A vessel that is fewer pixels wide than this gets `from_afar`.
const FEW_PIXELS: f32 = 12.0;

// Where the eye's ray enters the liquid, measured from the vessel's origin.
struct Entry {
    point: vec3<f32>,
    // Of the side; the top has its own.
    normal: vec3<f32>,
    depth: f32,
    on_top: bool,
}

// What lighting needs to know of a pixel, short of its normal and colour.
fn seen_at(mesh_flags: u32, pixel: vec4<f32>, world_position: vec3<f32>) -> PbrInput {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.flags = mesh_flags;
    pbr.frag_coord = pixel;
    pbr.world_position = vec4(world_position, 1.0);
    pbr.is_orthographic = view.clip_from_view[3].w == 1.0;
    pbr.V = pbr_functions::calculate_view(pbr.world_position, pbr.is_orthographic);
    return pbr;
}

// In metres, at the depth of a fragment's position.
fn pixel_size(pixel: vec4<f32>) -> f32 {
    // The position's own w is the reciprocal of this on DirectX 12.
    let nearness = view.view_from_clip[2].w * pixel.z + view.view_from_clip[3].w;
    return 2.0 / (nearness * abs(view.clip_from_view[1][1]) * view.viewport.w);
}

fn is_far(liquid: Fluid, pixel: vec4<f32>) -> bool {
    return liquid.width < FEW_PIXELS * pixel_size(pixel);
}

// Adds a straight run through the layers, nearest first. Only the share `slant` of it counts.
fn cross_layers(
    so_far: Passage,
    liquid: Fluid,
    start: vec3<f32>,
    ray: vec3<f32>,
    run: f32,
    slant: f32,
) -> Passage {
    let count = u32(liquid.layer_count);
    let height = dot(liquid.normal, start) - fluid::relief(liquid, start).w * 0.5;
    let climb = dot(liquid.normal, ray);
    var passage = so_far;
    var done = 0.0;
    for (var i = 0u; i < count; i++) {
        let index = select(count - 1u - i, i, climb > 0.0);
        var end = run;
        if i + 1u < count {
            let boundary = liquid_record::read_fluid_layers(liquid.address, select(index - 1u, index, climb > 0.0)).level;
            end = clamp((boundary - height) / select(min(climb, -1e-5), max(climb, 1e-5), climb > 0.0), done, run);
        }
        let widths = (end - done) * slant / liquid.width;
        passage = fluid::pass_through(passage, liquid_record::read_fluid_layers(liquid.address, index), widths);
        done = end;
    }
    return passage;
}

// The layer that a point is in.
fn layer_at(liquid: Fluid, point: vec3<f32>) -> FluidLayer {
    var index = 0u;
    while index + 1u < u32(liquid.layer_count)
        && dot(liquid.normal, point) > liquid_record::read_fluid_layers(liquid.address, index).level {
        index++;
    }
    return liquid_record::read_fluid_layers(liquid.address, index);
}

// How much of the top's own colour lies over what is under it.
fn film_of_top(opacity: f32, meniscus: f32) -> f32 {
    return mix(0.06 + 0.3 * meniscus, 1.0, opacity * sqrt(opacity));
}

// `front` and then `widths` of liquid, lit once, with no detail that so few pixels could show.
fn from_afar(seen: PbrInput, liquid: Fluid, entry: Entry, widths: f32, front: Passage) -> vec4<f32> {
    let layer = layer_at(liquid, entry.point);
    let foam = select(0.0, saturate(liquid.foam_depth / (0.05 * liquid.width)), entry.depth < liquid.foam_depth);
    let film = max(select(0.0, film_of_top(layer.opacity, 0.0), entry.on_top), foam) * sign(widths);
    var passage = front;
    passage.albedo += passage.through * film * mix(liquid.top_color, 0.66 + 0.2 * sqrt(layer.color), foam);
    passage.through *= 1.0 - film;
    passage = fluid::pass_through(passage, layer, widths);

    let clear = min(min(passage.through.r, passage.through.g), passage.through.b);
    var pbr = seen;
    pbr.material.base_color = vec4(passage.albedo + 0.9 * (passage.through - clear), 1.0);
    pbr.material.perceptual_roughness = 0.3;
    pbr.material.reflectance = vec3(select(0.4, 0.12, widths > 0.0));
    pbr.world_normal = select(entry.normal, liquid.normal, entry.on_top);
    // Light from above comes through to the underside, and more so the clearer the liquid is.
    pbr.N = normalize(pbr.world_normal + (seen.V * 0.3 + liquid.normal * (1.2 - 0.8 * layer.opacity)) * sign(widths));
    return vec4(pbr_functions::apply_pbr_lighting(pbr).rgb + passage.glow, 1.0 - clear);
}

#ifdef WOBBLE_REFRACTS
// What was drawn where the world point `behind` falls, or straight behind the pixel if that is hidden.
fn backdrop(behind: vec3<f32>, pixel: vec3<f32>) -> vec3<f32> {
    let uv = ndc_to_uv(position_world_to_ndc(behind).xy);
    // A pixel inside the viewport's edge, so that no filter reaches another view's picture.
    var at = view.viewport.xy + clamp(uv * view.viewport.zw, vec2(1.0), view.viewport.zw - 1.0);
#ifdef DEPTH_PREPASS
#ifndef WEBGL2
    if bevy_pbr::prepass_utils::prepass_depth(vec4(at, 0.0, 0.0), 0u) > pixel.z {
        at = pixel.xy;
    }
#endif
#endif
    let size = vec2<f32>(textureDimensions(view_transmission_texture));
    var color = textureSampleLevel(view_transmission_texture, view_transmission_sampler, at / size, 0.0);
#ifdef TONEMAP_IN_SHADER
    color = bevy_core_pipeline::tonemapping::approximate_inverse_tone_mapping(color, view.color_grading);
#endif
    return color.rgb;
}
#endif

fn from_near(seen: PbrInput, liquid: Fluid, way_in: Entry, to_local: mat3x3<f32>) -> vec4<f32> {
    let pixel_width = pixel_size(seen.frag_coord);
    let entry = way_in.point;
    let on_top = way_in.on_top;
    let origin = seen.world_position.xyz - entry;
    let sight = -seen.V;
    let up = liquid.normal;
    let width = liquid.width;
    let layer = layer_at(liquid, entry);
    let lowest_glow = liquid_record::read_fluid_layers(liquid.address, 0u).glow;
    var normal = way_in.normal;
    var depth = way_in.depth;
    var pbr = seen;

    // The meniscus climbs the wall: it tips the top's rim inward, and shows from the side as a line.
    let lip = max(width * 0.022, pixel_width * 1.2);
    var meniscus = 1.0 - smoothstep(0.3 * lip, lip, depth);
    if on_top {
        let wall = cavity::wall_at(to_local * entry);
        let outward = wall.xyz * to_local;
        let gap = -wall.w * cavity::cell() * length(wall.xyz) / max(length(outward), 1e-9);
        meniscus = select(0.0, 1.0 - smoothstep(0.0, 2.0 * lip, gap), wall.w > -4.0);
        normal = up - fluid::relief(liquid, entry).xyz - normalize(outward + up * 1e-9) * (0.55 * meniscus * meniscus);
        normal = normalize(normal) * select(1.0, -1.0, dot(sight, up) > 0.0);
        depth = 0.0;
    }
    normal = normalize(normal - sight * max(0.03 + dot(normal, sight), 0.0));

    var passage = Passage(vec3(0.0), vec3(0.0), vec3(1.0));
    let film = select(0.45 * meniscus, film_of_top(layer.opacity, meniscus), on_top);
    passage.albedo = liquid.top_color * film;
    passage.through = vec3(1.0 - film);

    var foam = 0.0;
    if depth < liquid.foam_depth * 1.3 {
        let grain = fluid::foam_cells((entry - liquid.middle) * (26.0 / width));
        let patches = fluid::foam_cells((entry - liquid.middle) * (5.0 / width));
        let cover = liquid.foam_depth / (0.05 * width) + 0.6 * meniscus - 0.75 * patches - 0.3 * grain;
        let band = 1.0 - smoothstep(0.75, 1.0, depth / liquid.foam_depth - 0.3 * (grain - 0.5));
        foam = select(band, smoothstep(0.0, 0.2, cover), on_top) * smoothstep(0.004, 0.03, liquid.foam_depth / width);
        let detail = saturate(width / (40.0 * pixel_width));
        let cream = mix(vec3(0.92), sqrt(layer.color), 0.16 + 0.3 * saturate(depth / liquid.foam_depth));
        passage.albedo = mix(passage.albedo, cream * (1.0 - 0.3 * detail * (1.0 - smoothstep(0.1, 0.6, grain))), foam);
        passage.through *= 1.0 - foam;
    }

    var ray = refract(sight, normal, 1.0 / liquid.refractive_index);
    // Refraction sends every ray through the thick of a round vessel, which would colour it evenly.
    let slant = select(mix(dot(sight, normal) / dot(ray, normal), 1.0, 0.12 + 0.88 * layer.opacity * layer.opacity), 1.0, on_top);
    var start = entry;
    var run = 0.0;
    var exit_normal = up;
    // A ray that meets the top from below is usually mirrored back into the liquid.
    for (var leg = 0; leg < 2; leg++) {
        let climb = dot(ray, up);
        let to_top = select(1e9, max(liquid.level - dot(up, start), 0.0) / climb, climb > 1e-4);
        run = cavity::run_to_wall(to_local * start, to_local * ray, to_top);
        if leg == 0 && liquid.bubble_share > 0.0 {
            let glint = fluid::bubbles(liquid, start, ray, run, pixel_width, 0.8 + 9.0 * layer.opacity * layer.opacity);
            passage.albedo += passage.through * glint * mix(vec3(1.0), sqrt(layer.color), 0.55);
            passage.glow += passage.through * glint * lowest_glow;
            passage.through *= 1.0 - 0.7 * glint;
        }
        let dark = Passage(passage.albedo, vec3(0.0), passage.through);
        var crossed: Passage;
        if liquid.layer_count > 1.0 {
            crossed = cross_layers(dark, liquid, start, ray, run, slant);
        } else {
            crossed = fluid::pass_through(dark, layer, run * slant / width);
        }
        if any(crossed.glow > vec3(0.0)) {
            crossed.glow = fluid::incandescent(crossed.glow, fluid::shimmer(liquid, start, ray, run));
        }
        passage = Passage(crossed.albedo, passage.glow + crossed.glow, crossed.through);

        start += ray * run;
        if run < to_top {
            exit_normal = normalize(cavity::wall_at(to_local * start).xyz * to_local + ray * 1e-9);
            break;
        }
        let under_foam = saturate(liquid.foam_depth / (0.05 * width));
        passage.albedo += passage.through * under_foam * 0.6;
        passage.through *= 1.0 - under_foam;
        exit_normal = normalize(up - fluid::relief(liquid, start).xyz);
        if dot(ray, exit_normal) > 0.66 {
            break;
        }
        ray = reflect(ray, exit_normal);
    }

    passage.through *= 0.98 - 0.9 * fluid::grazing(-dot(sight, normal));
    pbr.material.base_color = vec4(passage.albedo, 1.0);
    pbr.material.perceptual_roughness = mix(0.09, 0.6, foam);
    pbr.material.reflectance = vec3(select(0.2, 0.55, on_top));
    pbr.world_normal = normal;
    pbr.N = normal;
    var color = fluid::tamed(pbr_functions::apply_pbr_lighting(pbr).rgb) + passage.glow;

    // The liquid is a lens: light that enters on one side gathers on the other, in the liquid's
    // colour. It is shadowed where it enters, at the top.
    let clear = min(min(passage.through.r, passage.through.g), passage.through.b);
    let stain = passage.through - clear;
    pbr.material.base_color = vec4(stain + 0.06 * clear, 1.0);
    pbr.material.reflectance = vec3(0.0);
    pbr.world_position = vec4(origin + liquid.middle + up * (0.05 * width), 1.0);
    pbr.world_normal = up;
    pbr.N = normalize(reflect(-normal, sight) + 0.6 * sight);
    let gathered = pbr_functions::apply_pbr_lighting(pbr).rgb;

#ifdef WOBBLE_REFRACTS
    // Past the critical angle, the ray leaves along the wall, and the wall is darker for it.
    let along_wall = (ray - exit_normal * dot(ray, exit_normal)) * liquid.refractive_index;
    let escape = 1.0 - dot(along_wall, along_wall);
    let leaving = normalize(along_wall + exit_normal * sqrt(max(escape, 0.04)));
    let behind = origin + start + normalize(mix(ray, leaving, 0.6)) * width * 0.7;
    color += passage.through * backdrop(behind, seen.frag_coord.xyz) * mix(0.6, 1.0, smoothstep(-0.3, 0.25, escape));
    return vec4(color + 0.36 * gathered, 1.0);
#else
    // Blending dims all colours alike, so gathered light makes up the rest of the tint.
    return vec4(color + 0.9 * gathered, 1.0 - clear);
#endif
}
