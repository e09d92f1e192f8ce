//! Deformers with their types erased, so that a world holds any mix of them.

use std::any::{Any, TypeId};
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{
    Body, Capsule, Cracked, Deformer, Frame, Model, RefinedPart, Surface, SurfacePoint, Survey,
    Vertex,
};
use crate::mask::Mask;
use crate::record::{Layout, Record, pack};

pub(super) type Erased = dyn Any + Send + Sync;

/// One type of deformer.
#[derive(Clone, Copy)]
pub struct Kind {
    name: &'static str,
    source: &'static str,
    layout: Layout,
    texels: usize,
    pub(crate) id: TypeId,
    pub(crate) feels_motion: bool,
    pub(crate) feels_obstacles: bool,
    pub(crate) reads_proportions: bool,
    pub(crate) bends_sheets: bool,
    /// Makes one with a fresh state, from settings of its type.
    pub(crate) start: fn(Arc<Erased>) -> Option<Box<dyn Instance>>,
}

impl Kind {
    pub(crate) fn of<D: Deformer>() -> Self {
        Self {
            name: D::NAME,
            source: D::WGSL,
            layout: D::Record::LAYOUT,
            texels: D::Record::LAYOUT.texels(),
            id: TypeId::of::<D>(),
            feels_motion: D::FEELS_MOTION,
            feels_obstacles: D::FEELS_OBSTACLES,
            reads_proportions: D::READS_PROPORTIONS,
            bends_sheets: D::BENDS_SHEETS,
            start: |settings| {
                Some(Box::new(Running::<D> {
                    settings: settings.downcast().ok()?,
                    state: D::State::default(),
                }))
            },
        }
    }

    /// [`Deformer::NAME`].
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The length of its record.
    pub fn texels(&self) -> usize {
        self.texels
    }

    /// Its record's struct and loaders, its own code, and `fn <name>_at(address: u32, point, vertex)`,
    /// which applies the record at an address. All of it needs [`wgsl::shared`](super::wgsl::shared).
    pub fn wgsl(&self) -> String {
        let Self { name, source, layout, .. } = self;
        format!(
            "{}{}\n{source}\nfn {name}_at(address: u32, point: SurfacePoint, vertex: DeformVertex) -> SurfacePoint {{\n    \
            return {name}_apply(read_{}(address), point, vertex);\n}}\n",
            layout.declarations(),
            layout.readers(),
            layout.snake_name()
        )
    }
}

/// What [`Deformer::prepare`] found, and what follows from that alone.
pub(crate) struct Found {
    pub shape: Box<Erased>,
    pub confines: Option<Capsule>,
    pub pinned_edge: Option<[Vec3; 2]>,
    pub detail_size: f32,
}

/// The side of [`Deformer`] that prepares a shape.
pub(crate) trait Settings: Send + Sync {
    fn names(&self) -> [Option<&str>; 2];
    fn given_mask(&self) -> Option<&Mask>;
    fn recipe_text(&self, scale: f32) -> String;
    fn look_over(&self, model: &Model) -> Result<Survey, String>;
    fn longest_edge(&self, model: &Model) -> f32;
    fn study(&self, surface: &mut Surface) -> Found;
    fn cut(&self, part: &RefinedPart, model: &Model) -> Option<Cracked>;
}

impl<D: Deformer> Settings for D {
    /// Of the part that it acts on, and of the part that it cracks.
    fn names(&self) -> [Option<&str>; 2] {
        [self.part(), self.cracked_part()]
    }

    fn given_mask(&self) -> Option<&Mask> {
        self.mask()
    }

    fn recipe_text(&self, scale: f32) -> String {
        format!("{:?}", self.recipe(scale))
    }

    fn look_over(&self, model: &Model) -> Result<Survey, String> {
        self.survey(model)
    }

    fn longest_edge(&self, model: &Model) -> f32 {
        self.edge_length(model)
    }

    fn study(&self, surface: &mut Surface) -> Found {
        let shape = self.prepare(surface);
        Found {
            confines: D::confines(&shape),
            pinned_edge: D::pinned_edge(&shape),
            detail_size: D::detail_size(&shape),
            shape: Box::new(shape),
        }
    }

    fn cut(&self, part: &RefinedPart, model: &Model) -> Option<Cracked> {
        self.crack(part, model)
    }
}

/// One deformer on one prop.
struct Running<D: Deformer> {
    /// Shared with the props that were given the same just before.
    settings: Arc<D>,
    state: D::State,
}

pub(crate) struct Stepped {
    pub reach: f32,
    pub is_at_rest: bool,
    pub has_annex: bool,
}

/// The side of [`Deformer`] that runs each frame. A method that is given another type's shape does nothing.
pub(crate) trait Instance: Any + Send + Sync {
    fn id(&self) -> TypeId;
    fn settings(&self) -> Arc<dyn Settings>;
    /// Also writes its record, if it is given texels.
    fn step(
        &mut self,
        body: &Body<Erased>,
        frame: &Frame,
        texels: Option<&mut [Vec4]>,
    ) -> Option<Stepped>;
    fn annex_texels(&self) -> usize;
    /// Writes its record, and adds its annex to the others.
    fn write(
        &self,
        body: &Body<Erased>,
        record: &mut [Vec4],
        annexes: &mut Vec<Vec4>,
    ) -> Option<()>;
    fn moment(&self, body: &Body<Erased>) -> Option<Box<dyn Moment>>;
    fn worked_out(&self, body: &Body<Erased>) -> Option<Box<dyn Any>>;
}

impl<D: Deformer> Instance for Running<D> {
    fn id(&self) -> TypeId {
        TypeId::of::<D>()
    }

    fn settings(&self) -> Arc<dyn Settings> {
        self.settings.clone()
    }

    fn step(
        &mut self,
        body: &Body<Erased>,
        frame: &Frame,
        texels: Option<&mut [Vec4]>,
    ) -> Option<Stepped> {
        let (settings, state) = (&*self.settings, &mut self.state);
        let body = body.with(body.shape.downcast_ref::<D::Shape>()?);
        settings.step(state, &body, frame);
        if let Some(texels) = texels {
            pack(&settings.record(state, &body), texels);
        }
        Some(Stepped {
            reach: settings.reach(state, &body),
            is_at_rest: settings.is_at_rest(state),
            has_annex: D::annex_texels(state) > 0,
        })
    }

    fn annex_texels(&self) -> usize {
        D::annex_texels(&self.state)
    }

    fn write(
        &self,
        body: &Body<Erased>,
        record: &mut [Vec4],
        annexes: &mut Vec<Vec4>,
    ) -> Option<()> {
        let body = body.with(body.shape.downcast_ref::<D::Shape>()?);
        pack(&self.settings.record(&self.state, &body), record);
        self.settings.write_annex(&self.state, &body, annexes);
        Some(())
    }

    fn moment(&self, body: &Body<Erased>) -> Option<Box<dyn Moment>> {
        let (body, mut annex) = (body.with(body.shape.downcast_ref::<D::Shape>()?), Vec::new());
        self.settings.write_annex(&self.state, &body, &mut annex);
        Some(Box::new(Recorded::<D>(self.settings.record(&self.state, &body), annex)))
    }

    fn worked_out(&self, body: &Body<Erased>) -> Option<Box<dyn Any>> {
        let body = body.with(body.shape.downcast_ref::<D::Shape>()?);
        Some(Box::new(self.settings.worked_out(&self.state, &body)))
    }
}

impl dyn Instance {
    /// The state of the deformer of this type, if that is what it is.
    pub fn state_mut<D: Deformer>(&mut self) -> Option<&mut D::State> {
        (self as &mut dyn Any).downcast_mut::<Running<D>>().map(|running| &mut running.state)
    }

    /// Returns whether the new settings need a new shape.
    pub fn replace_settings<D: Deformer>(&mut self, new: Arc<D>) -> bool {
        (self as &mut dyn Any).downcast_mut::<Running<D>>().is_some_and(|running| {
            let old = std::mem::replace(&mut running.settings, new);
            let (old, new) = (&*old, &*running.settings);
            old.names() != new.names()
                || old.mask() != new.mask()
                || old.recipe(1.0) != new.recipe(1.0)
        })
    }
}

/// One deformer's record, at one moment.
pub(crate) trait Moment: Send + Sync {
    fn apply(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint;
    fn texels(&self) -> usize;
    fn pack(&self, texels: &mut [Vec4]);
    fn annex(&self) -> &[Vec4];
    fn core_glow(&self) -> Option<Vec3>;
}

struct Recorded<D: Deformer>(D::Record, Vec<Vec4>);

impl<D: Deformer> Moment for Recorded<D> {
    fn apply(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        D::apply_with(&self.0, &self.1, point, vertex)
    }

    fn texels(&self) -> usize {
        D::Record::LAYOUT.texels()
    }

    fn pack(&self, texels: &mut [Vec4]) {
        pack(&self.0, texels);
    }

    fn annex(&self) -> &[Vec4] {
        &self.1
    }

    fn core_glow(&self) -> Option<Vec3> {
        D::core_glow(&self.0)
    }
}
