//! Cloth in the wind.

mod flutter;
mod grid;
mod record;
mod rigging;
mod settings;
mod simulation;
mod state;
mod survey;

use wobble_core::internal::cloth::{Fabric, Tailoring};

use crate::deform::{
    Body, Capsule, Deformer, Frame, Model, Surface, SurfacePoint, Survey, Timing, Vertex,
};
use crate::mask::Mask;
use crate::prelude::*;
use record::FlagRecord;
use rigging::Rigging;
use simulation::Simulation;
use state::Flying;

pub use rigging::FoundCloth;
pub use settings::{Flag, PinnedEdge};

/// No part of a cloth gets farther from its hold than this many of its lengths.
const FARTHEST: f32 = 1.3;

impl Deformer for Flag {
    const NAME: &str = "flag";
    const WGSL: &str = concat!(include_str!("grid.wgsl"), include_str!("flag.wgsl"));
    const FEELS_MOTION: bool = true;
    const FEELS_WIND: bool = true;
    const BENDS_SHEETS: bool = true;
    const READS_PROPORTIONS: bool = true;

    type Shape = Rigging;
    type State = Flying;
    type Record = FlagRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, _: f32) -> impl std::fmt::Debug + PartialEq {
        let points =
            Vec::from_iter(self.pin_points.iter().map(|point| point.to_array().map(f32::to_bits)));
        (
            self.pin,
            &self.pins,
            points,
            &self.bone,
            &self.rigid,
            self.wall,
            self.translucency.to_bits(),
        )
    }

    fn survey(&self, model: &Model) -> Result<Survey, String> {
        self.find_cloth(model)
    }

    fn edge_length(&self, model: &Model) -> f32 {
        let fabrics = model.surveyed::<Tailoring>().map_or(&[][..], |it| &it.fabrics);
        let side = |fabric: &Fabric| fabric.sides().max_element().min(1.4 * fabric.size());
        fabrics
            .iter()
            .map(side)
            .reduce(f32::max)
            .map_or(f32::MAX, |side| side / (34.0 * model.proportions.max_element()))
    }

    fn prepare(&self, surface: &mut Surface) -> Rigging {
        surface
            .model
            .surveyed()
            .map(|tailoring| Rigging::new(self, tailoring, surface))
            .unwrap_or_default()
    }

    fn step(&self, state: &mut Flying, body: &Body<Rigging>, frame: &Frame) {
        let (rigging, settings, gravity) = (body.shape, self.settings(), frame.gravity());
        let air = frame.wind_at(body.origin + body.linear * body.bounds.center()) - frame.velocity;
        match &rigging.flag {
            Some(flag) => {
                let (body, is_heaped) = (&body.with(flag), rigging.size <= 0.0);
                state.flutter.step(body, (air, gravity), settings, is_heaped, frame.dt);
            }
            None => {
                let length = rigging.length * body.scale.max_element();
                state.drift.step(settings.weather(air, gravity), length, frame.dt);
            }
        }
        // With nothing to fade from, it starts whole, or stops at once.
        let is_new =
            state.near.take_if(|near| near.serial != rigging.serial).is_some() || state.steps <= 1;
        state.steps = state.steps.saturating_add(u8::from(frame.dt > 0.0));
        if frame.is_detailed && state.near.is_none() && !rigging.cloths.is_empty() {
            // Its own pleats would be too fine for the grid.
            let far = FlagRecord { fold_count: 7.0, ..self.record(state, body) };
            let formula = |point: Vec3| far.bend(point, 1.0, 0.0);
            let formula = (rigging.flag.is_some() && self.mask.is_none()).then_some(&formula as _);
            state.near.insert(Simulation::new(body, frame, settings, formula).into()).nearness =
                f32::from(is_new);
        }
        let is_unwanted = is_new && !frame.is_detailed;
        state.near.take_if(|near| is_unwanted || !near.step(body, frame, settings));
    }

    fn reach(&self, _: &Flying, body: &Body<Rigging>) -> f32 {
        let carried = if self.bone.is_some() { body.size() } else { 0.0 };
        2.0 * FARTHEST * body.shape.length * body.scale.max_element() + carried
    }

    fn confines(rigging: &Rigging) -> Option<Capsule> {
        rigging.flag.map(|flag| Capsule {
            ends: [flag.corner, flag.corner + flag.pin],
            radius: flag.fly * FARTHEST,
        })
    }

    fn record(&self, state: &Flying, body: &Body<Rigging>) -> FlagRecord {
        let far = match &body.shape.flag {
            Some(flag) => state.flutter.record(&body.with(flag), self.settings()),
            None => state.drift.record(body.shape.length, body.scale.element_product().cbrt()),
        };
        FlagRecord {
            grid: if state.simulation_of(body).is_some() { body.annex } else { 0.0 },
            ..far
        }
    }

    fn detail_size(rigging: &Rigging) -> f32 {
        rigging.size
    }

    fn annex_texels(state: &Flying) -> usize {
        state.near.as_deref().map_or(0, Simulation::texels)
    }

    fn write_annex(&self, state: &Flying, body: &Body<Rigging>, texels: &mut Vec<Vec4>) {
        state
            .simulation_of(body)
            .into_iter()
            .for_each(|near| near.write(body, self.settings(), texels));
    }

    fn worked_out(&self, _: &Flying, body: &Body<Rigging>) -> Self {
        Self { wall: Some(body.shape.flag.is_some_and(|flag| flag.wall)), ..self.clone() }
    }

    fn apply(record: &FlagRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(&[], point, vertex)
    }

    fn apply_with(
        record: &FlagRecord,
        annex: &[Vec4],
        point: SurfacePoint,
        vertex: &Vertex,
    ) -> SurfacePoint {
        record.apply(annex, point, vertex)
    }

    fn pinned_edge(rigging: &Rigging) -> Option<[Vec3; 2]> {
        rigging.flag.map(|flag| [flag.corner, flag.corner + flag.pin])
    }

    fn timing(&self) -> Timing {
        Timing::Simulated
    }

    fn not_baked(&self) -> Option<&'static str> {
        Some("a loop of the flag, whose wind never repeats; a wave loops")
    }
}
