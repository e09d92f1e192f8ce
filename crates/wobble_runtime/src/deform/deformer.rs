use std::fmt::Debug;

use glam::{Vec3, Vec4};

use super::{
    Body, Capsule, Cracked, Frame, Model, RefinedPart, Surface, SurfacePoint, Survey, Vertex,
};
use crate::mask::Mask;
use crate::record::Record;

/// The settings of an effect that moves vertices, and all that follows from them.
///
/// Its [`Shape`](Self::Shape) is worked out once for each model. Each frame, [`step`](Self::step)
/// advances a prop's [`State`](Self::State), and [`record`](Self::record) sums it up for the shader.
/// [`apply`](Self::apply) and its twin in [`WGSL`](Self::WGSL) then move each vertex. With that it
/// stacks with other deformers, takes a mask, and has shadows, motion vectors, bounds and picking.
///
/// Settings come straight from a game, so any number in them may be out of range or not finite. A
/// record that is not finite is not drawn; the last good one stays.
pub trait Deformer: Clone + Debug + PartialEq + Send + Sync + 'static {
    /// Lower-case letters and underscores.
    const NAME: &'static str;

    /// Plain WGSL that defines `fn <NAME>_apply(record, point: SurfacePoint, vertex: DeformVertex) ->
    /// SurfacePoint`. It can use the record's struct and what is in `point.wgsl`. Start its other
    /// names with `NAME` too, as it shares a module with the deformers that it stacks with.
    const WGSL: &'static str;

    /// Whether [`Frame::velocity`] and [`Frame::kick`] are to be measured.
    const FEELS_MOTION: bool = false;

    /// Whether the wind moves it, so that a tool offers the wind's controls.
    const FEELS_WIND: bool = false;

    /// Whether it bends sheets, which then show their backs and are drawn from both sides.
    const BENDS_SHEETS: bool = false;

    /// What [`Self::prepare`] finds in a model. Copies of the model share it.
    type Shape: Default + Send + Sync + 'static;

    /// What one prop remembers from frame to frame.
    type State: Default + Send + Sync + 'static;

    /// What the shader needs of one prop in one frame. [`record!`](crate::record!) defines one.
    type Record: Record;

    /// The name of the node, mesh or material that it acts on. `None` is all of the model.
    fn part(&self) -> Option<&str> {
        None
    }

    /// How much of it each point takes.
    fn mask(&self) -> Option<&Mask> {
        None
    }

    /// All that [`Self::edge_length`] and [`Self::prepare`] read of the settings, for a prop of this
    /// scale. The shape is prepared again when this, the part or the mask changes.
    fn recipe(&self, _scale: f32) -> impl Debug + PartialEq {}

    /// The longest edge that still bends smoothly, in the prop's own units. Longer ones are split.
    fn edge_length(&self, model: &Model) -> f32 {
        model.size / 20.0
    }

    /// Studies the model once it has been split, and may bake values into its vertices.
    fn prepare(&self, _surface: &mut Surface) -> Self::Shape {
        Self::Shape::default()
    }

    /// Advances one prop by a frame, which may be of no length.
    fn step(&self, state: &mut Self::State, body: &Body<Self::Shape>, frame: &Frame);

    /// Whether its record will stay as it is until the prop is moved or edited, so that it may sleep.
    fn is_at_rest(&self, _state: &Self::State) -> bool {
        false
    }

    /// In metres, no less than the farthest that it moves any point now. Bounds grow by it.
    fn reach(&self, state: &Self::State, body: &Body<Self::Shape>) -> f32;

    /// Sums up one prop for [`Self::apply`] and the shader.
    fn record(&self, state: &Self::State, body: &Body<Self::Shape>) -> Self::Record;

    /// Moves a point on from where earlier deformers have left it, as the WGSL does. Ray casts,
    /// riders and bakes use this.
    fn apply(record: &Self::Record, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint;

    /// How it changes over time, for a bake.
    fn timing(&self) -> Timing {
        Timing::Simulated
    }

    /// What a bake has to leave out, for its report.
    fn not_baked(&self) -> Option<&'static str> {
        None
    }

    /// These settings, changed so that the effect shows at once on a model that stands still.
    #[must_use]
    fn showcase(self) -> Self {
        self
    }

    /// These settings, with the values that were left to it filled in as they are now, for an editor to show.
    #[must_use]
    fn worked_out(&self, _state: &Self::State, _body: &Body<Self::Shape>) -> Self {
        self.clone()
    }

    // The rest is used by built-in deformers, and may change.

    /// Whether its shape depends on [`Model::proportions`].
    #[doc(hidden)]
    const READS_PROPORTIONS: bool = false;

    /// Whether it has to wake when an obstacle moves near it.
    #[doc(hidden)]
    const FEELS_OBSTACLES: bool = false;

    /// Studies the model before it is split.
    #[doc(hidden)]
    fn survey(&self, _model: &Model) -> Result<Survey, String> {
        Ok(Survey::default())
    }

    /// The size, in the prop's units, of what it can simulate when [`Frame::is_detailed`].
    #[doc(hidden)]
    fn detail_size(_shape: &Self::Shape) -> f32 {
        0.0
    }

    /// The length of its annex now: texels that only a few props need, and so are not in its record.
    #[doc(hidden)]
    fn annex_texels(_state: &Self::State) -> usize {
        0
    }

    /// Adds that many to `texels`. Its record finds them by [`Body::annex`].
    #[doc(hidden)]
    fn write_annex(
        &self,
        _state: &Self::State,
        _body: &Body<Self::Shape>,
        _texels: &mut Vec<Vec4>,
    ) {
    }

    /// [`Self::apply`], with the annex.
    #[doc(hidden)]
    fn apply_with(
        record: &Self::Record,
        _annex: &[Vec4],
        point: SurfacePoint,
        vertex: &Vertex,
    ) -> SurfacePoint {
        Self::apply(record, point, vertex)
    }

    /// A tighter bound than its reach, which holds when no deformer follows it.
    #[doc(hidden)]
    fn confines(_shape: &Self::Shape) -> Option<Capsule> {
        None
    }

    /// The ends of the edge that it holds still, in the prop's space.
    #[doc(hidden)]
    fn pinned_edge(_shape: &Self::Shape) -> Option<[Vec3; 2]> {
        None
    }

    /// The name of the part that [`Self::crack`] is for. `None` is all that it acts on.
    #[doc(hidden)]
    fn cracked_part(&self) -> Option<&str> {
        None
    }

    /// Cuts a part apart. The uncut part is then drawn under it, as a glowing core.
    #[doc(hidden)]
    fn crack(&self, _part: &RefinedPart, _model: &Model) -> Option<Cracked> {
        None
    }

    /// The linear colour that stands for that core's light where there is no shader.
    #[doc(hidden)]
    fn core_glow(_record: &Self::Record) -> Option<Vec3> {
        None
    }
}

/// How a deformer changes over time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Timing {
    /// It does not.
    Still,
    /// It repeats after this many seconds.
    Periodic(f32),
    /// It depends on what came before, so a bake has to step it as a game would.
    Simulated,
}

impl Timing {
    /// Repeating this many times a second, which may be 0 or negative.
    pub fn of_frequency(hertz: f32) -> Self {
        Some(1.0 / hertz.abs())
            .filter(|period| period.is_finite())
            .map_or(Self::Still, Self::Periodic)
    }
}

/// What a tool needs to know of a deformer, whichever it is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Traits {
    /// [`Deformer::FEELS_WIND`].
    pub feels_wind: bool,
    /// [`Deformer::BENDS_SHEETS`].
    pub bends_sheets: bool,
    /// [`Deformer::timing`].
    pub timing: Timing,
    /// [`Deformer::not_baked`].
    pub not_baked: Option<&'static str>,
}

impl Traits {
    pub(crate) fn of<D: Deformer>(settings: &D) -> Self {
        Self {
            feels_wind: D::FEELS_WIND,
            bends_sheets: D::BENDS_SHEETS,
            timing: settings.timing(),
            not_baked: settings.not_baked(),
        }
    }
}
