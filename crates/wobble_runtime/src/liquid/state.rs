//! One vessel's liquid, from frame to frame.

use std::sync::Arc;

use bevy_color::{ColorToComponents, LinearRgba};
use glam::{Affine3, Affine3A, Mat3, Vec3, Vec4};
use wobble_core::internal::Plane;
use wobble_core::internal::motion::Movement;
use wobble_core::internal::pour::{Contents, Substance};
use wobble_core::internal::slosh::{Modes, Slosh, Swing};
use wobble_core::internal::toss::{Breakers, Ejection, Toss};
use wobble_core::internal::vessel::Vessel;
use wobble_core::internal::waves::{Basin, HeightField};

use super::film::Film;
use super::froth::Froth;
use super::stirred::Stirred;
use super::{Liquid, VesselShape, record};
use crate::limits::within;
use crate::record::pack;
use crate::space::{axis_lengths, mean_scale};
use crate::table::{Slot, Table};

pub(crate) struct LiquidState {
    pub settings: Arc<Liquid>,
    pub shape: Arc<VesselShape>,
    pub slot: Slot,
    pub contents: Contents,
    /// The fill that the host is known to hold, to tell its edits from pouring's.
    pub host_fill: f32,
    /// A volume that becomes a fill at the next step, when the vessel's size is known.
    litres: Option<f32>,
    /// The last pose that had a volume, and the one before it.
    pub pose: Affine3,
    pub last_pose: Affine3,
    is_placed: bool,
    pub slosh: Slosh,
    pub(super) modes: Modes,
    /// The vessel's axes, the way up and the fill that `modes` was worked out for.
    modes_for: (Mat3, Vec3, f32),
    pub(super) frequency: f32,
    /// The mean surface in the vessel's space. Heights above it are metres in the world.
    pub surface: Plane,
    pub(super) froth: Froth,
    film: Option<Box<Film>>,
    pub(super) toss: Toss,
    breakers: Breakers,
    /// What has been thrown at the mouth and over the rim, for pouring to take.
    pub ejections: [Ejection; 2],
    /// Only while it is among the most disturbed.
    pub(super) stirred: Option<Box<Stirred>>,
}

/// A point of the world in the space of a vessel that stands at `pose`.
pub(crate) fn to_local(pose: &Affine3A, point: Vec3) -> Vec3 {
    Mat3::from(pose.matrix3).inverse() * (point - Vec3::from(pose.translation))
}

impl VesselShape {
    fn texels(&self) -> usize {
        if self.axis.is_some() { record::FILMED_TEXELS } else { record::TEXELS }
    }
}

impl Liquid {
    fn limited_fill(&self) -> f32 {
        within(self.fill, 0.0..=1.0).unwrap_or(Self::default().fill)
    }

    fn limited_litres(&self) -> Option<f32> {
        within(self.litres, 0.0..=f32::MAX)
    }
}

impl LiquidState {
    /// `None` if the table is full.
    pub fn new(
        settings: Arc<Liquid>,
        shape: Arc<VesselShape>,
        table: &mut Table,
        gravity: Vec3,
    ) -> Option<Self> {
        let (slosh, fill) = (Slosh::at_rest(gravity), settings.limited_fill());
        Some(Self {
            slot: table.allocate(shape.texels())?,
            film: shape.axis.map(|axis| Film::new(axis).into()),
            contents: Contents::new(settings.substances(), fill.into()),
            host_fill: fill,
            litres: settings.limited_litres(),
            pose: Affine3::IDENTITY,
            last_pose: Affine3::IDENTITY,
            is_placed: false,
            modes: Modes::of(&shape.vessel, Mat3::IDENTITY, Vec3::Y, 0.5),
            modes_for: (Mat3::ZERO, Vec3::ZERO, 0.0),
            frequency: 0.0,
            surface: Plane::through(Vec3::ZERO, slosh.normal()),
            froth: Froth::default(),
            toss: Toss::default(),
            breakers: Breakers::default(),
            ejections: Default::default(),
            stirred: None,
            slosh,
            settings,
            shape,
        })
    }

    pub fn release(mut self, table: &mut Table) {
        self.calm_down(table);
        table.release(self.slot);
    }

    /// `None` if the table has no room for a record of another length.
    pub fn reshape(&mut self, shape: Arc<VesselShape>, table: &mut Table) -> Option<()> {
        if shape.texels() != self.shape.texels() {
            let slot = table.allocate(shape.texels())?;
            table.release(std::mem::replace(&mut self.slot, slot));
        }
        if shape.axis != self.shape.axis {
            self.film = shape.axis.map(|axis| Film::new(axis).into());
        }
        self.calm_down(table);
        (self.shape, self.modes_for) = (shape, (Mat3::ZERO, Vec3::ZERO, 0.0));
        Some(())
    }

    /// Keeps what has been poured in or out, unless the settings give another fill or another look.
    pub fn adopt(&mut self, settings: Arc<Liquid>) {
        let (fill, substances) = (settings.limited_fill(), settings.substances());
        self.litres = settings.limited_litres();
        if std::mem::replace(&mut self.host_fill, fill) != fill {
            self.set_fill(fill);
        }
        let look = |(substance, share): (Substance, f32)| {
            (Substance { thickness: 0.0, ..substance }, share)
        };
        if !substances.iter().copied().map(look).eq(self
            .settings
            .substances()
            .into_iter()
            .map(look))
        {
            self.contents = Contents::new(substances, self.contents.fill());
        } else if settings.damping != self.settings.damping {
            self.contents.set_thickness(settings.slosh_settings().damping);
        }
        self.settings = settings;
    }

    /// An empty vessel has no layers left to share the fill, so it gets those of its settings again.
    fn set_fill(&mut self, fill: f32) {
        match self.contents.fill() > 0.0 {
            true => self.contents.set_fill(fill.into()),
            false => self.contents = Contents::new(self.settings.substances(), fill.into()),
        }
    }

    /// Its settings, with the values that were left to Wobble filled in.
    pub fn worked_out(&self) -> Liquid {
        let (given, scale) = (&*self.settings, mean_scale(&self.pose()));
        let look = Liquid { layers: Vec::new(), ..given.clone() }.substances()[0].0;
        let color = |rgb: Vec3| Some(LinearRgba::from_vec3(rgb).into());
        Liquid {
            litres: Some(self.fill() * self.capacity() * 1000.0),
            wall: given.wall.or(Some(self.vessel().wall() * scale)),
            open: Some(self.is_open()),
            color: color(look.color),
            top_color: color(look.top_color),
            opacity: Some(look.opacity),
            glow: Some(look.glow.max_element() / look.color.max_element().max(1e-9)),
            fizz: Some(look.fizz),
            foam: Some(look.foam),
            frequency: Some(self.frequency),
            damping: Some(given.slosh_settings().damping),
            ..given.clone()
        }
    }

    pub fn vessel(&self) -> &Vessel {
        &self.shape.vessel
    }

    pub fn pose(&self) -> Affine3A {
        self.pose.into()
    }

    pub fn linear(&self) -> Mat3 {
        self.pose.matrix3
    }

    pub fn capacity(&self) -> f32 {
        self.vessel().solid().volume * self.linear().determinant().abs()
    }

    pub fn fill(&self) -> f32 {
        self.contents.fill() as f32
    }

    pub fn is_open(&self) -> bool {
        self.settings.open.unwrap_or(self.vessel().is_open())
    }

    /// Whether it has been stepped, and so is where its prop is.
    pub fn is_placed(&self) -> bool {
        self.is_placed
    }

    /// Returns what the plane did, and whether a volume in litres has become a fill, which the host has to be told.
    pub fn step(
        &mut self,
        pose: &Affine3A,
        movement: Movement,
        gravity: Vec3,
        dt: f32,
    ) -> (Swing, bool) {
        self.last_pose = self.pose;
        // A vessel that is scaled to nothing waits as it was.
        if pose.translation.is_finite() && pose.matrix3.determinant().is_normal() {
            self.pose = (*pose).into();
        }
        // A vessel that jumps sweeps nothing up on the way.
        if !std::mem::replace(&mut self.is_placed, true) || movement.elapsed == 0.0 {
            self.last_pose = self.pose;
        }
        let litres = self.litres.take();
        if let Some(litres) = litres {
            self.set_fill((litres / 1000.0 / self.capacity()).min(1.0));
        }
        let settings = self.settings.slosh_settings();
        self.refresh_modes();
        self.frequency = settings.frequency.unwrap_or(self.modes.frequencies(gravity.length())[0]);
        let swing = self.slosh.step(movement, gravity, self.modes, settings, dt);
        let drag = 20.0 * settings.damping;
        if !self.toss.stays_down(&swing, gravity) && dt > 0.0 {
            self.ejections[0] = self.toss.step(&swing, gravity, self.headroom(), drag, dt);
        }
        if !self.breakers.stay_calm(&swing, gravity) && dt > 0.0 {
            self.ejections[1] = self.breakers.step(&swing, gravity, self.headroom(), drag, dt);
        }
        self.froth.step(&self.slosh, self.contents.top(), self.frequency, settings.damping, dt);
        self.find_surface();
        let tide = self.shape.axis.map(|axis| record::tide(self, &record::record(self), axis));
        if let Some((film, tide)) = self.film.as_mut().zip(tide) {
            film.step(&tide, self.froth.runniness, dt);
        }
        (swing, litres.is_some())
    }

    /// Whether no motion is left in it that an eye could see.
    pub fn is_calm(&self) -> bool {
        self.slosh.is_calm()
            && self.stirred.is_none()
            && self.toss.lift() == 0.0
            && self.froth.is_calm(self.contents.layers())
            && self.film.as_deref().is_none_or(Film::is_calm)
    }

    /// The modes cost more than the rest of a step, and hardly change over a degree or so.
    fn refresh_modes(&mut self) {
        let (linear, up, fill) = (self.linear(), self.slosh.mean_normal(), self.fill());
        let (last_linear, last_up, last_fill) = self.modes_for;
        let slack = 0.02 * linear.y_axis.abs().max_element();
        if !(linear.abs_diff_eq(last_linear, slack)
            && up.abs_diff_eq(last_up, 0.02)
            && fill == last_fill)
        {
            self.modes = Modes::of(self.vessel(), linear, up, fill);
            self.modes_for = (linear, up, fill);
        }
    }

    pub fn find_surface(&mut self) {
        self.surface =
            self.vessel().level(self.linear().transpose() * self.slosh.normal(), self.fill());
    }

    pub(super) fn basin(&self, gravity: Vec3) -> Basin<'_> {
        Basin {
            vessel: self.vessel(),
            linear: self.linear(),
            fill: self.fill().min(1.0),
            plane: self.surface,
            slosh: &self.slosh,
            modes: self.modes,
            settings: self.settings.slosh_settings(),
            gravity: gravity.length(),
        }
    }

    pub(super) fn waves(&self) -> Option<&HeightField> {
        self.stirred.as_ref()?.top.as_ref()?.waves(self.vessel())
    }

    /// Of the cavity, in metres. Colour and opacity are given for a ray of this length.
    pub fn width(&self) -> f32 {
        let extent = self.vessel().bounds().extent() * axis_lengths(&self.pose());
        0.5 * (extent.element_sum() - extent.max_element())
    }

    /// The middle of the surface, in the vessel's space.
    pub(super) fn middle(&self) -> Vec3 {
        self.shape.middle(self.surface, self.fill())
    }

    pub fn write(&self, table: &Table) {
        let (mut texels, fluid) = ([Vec4::ZERO; record::FILMED_TEXELS], record::record(self));
        pack(&fluid, &mut texels);
        if let Some((film, axis)) = self.film.as_ref().zip(self.shape.axis) {
            let heart = self.linear() * self.shape.heart(self.surface.normal, self.fill());
            pack(
                &film.record(&record::tide(self, &fluid, axis), heart),
                &mut texels[record::TEXELS..],
            );
        }
        table.write(&self.slot, &texels[..self.shape.texels()]);
    }
}
