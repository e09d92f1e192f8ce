// Follows each ray of a beam, into a texel of its own.

#import wobble::{beams, fluid::Fluid, lens, liquid_record, photons}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) place: vec2<f32>,
    @location(1) @interpolate(flat) beam: u32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Varyings {
    let beam = beams::beam_at(index);
    let corner = vec2<f32>(vec2(vertex & 1u, vertex >> 1u));
    let at = (vec2(beam.column, beam.row) + corner * beam.side) / f32(#{ATLAS});
    return Varyings(vec4(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0), 2.0 * corner - 1.0, index);
}

struct Output {
    @location(0) fate: vec4<f32>,
    @location(1) color: vec4<f32>,
    @location(2) tint: vec4<f32>,
}

@fragment
fn fragment(in: Varyings) -> Output {
    let beam = beams::beam_at(in.beam);
    var liquid: Fluid;
    if lens::HOLLOW {
        liquid = liquid_record::read_fluid(u32(beam.liquid));
    }
    let photon = photons::photon_at(beam, lens::own_lens(), liquid, in.place);
    return Output(photon.fate, vec4(photon.color, 0.0), vec4(photon.tint, 0.0));
}
