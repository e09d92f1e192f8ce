//! One vessel's liquid, from frame to frame.

use std::sync::Arc;

use bevy_color::{ColorToComponents, LinearRgba};
use glam::{Affine3, Affine3A, Mat3, Vec3, Vec4};
use wobble_core::internal::motion::Movement;
use wobble_core::internal::slosh::{Drive, Modes, Slosh, SloshSettings, Swing};
use wobble_core::internal::toss::{Breakers, Ejection, Toss};
use wobble_core::internal::vessel::Vessel;
use wobble_core::internal::waves::{Basin, HeightField, Relief};
use wobble_core::internal::{Plane, smoothstep};

use super::activity::{Flows, Milestones, ShakeMeter};
use super::film::Film;
use super::froth::Froth;
use super::holding::Holding;
use super::stirred::Stirred;
use super::{Liquid, VesselShape, record};
use crate::ingredients::{Contents, Pantry};
use crate::limits::within;
use crate::record::pack;
use crate::space::{axis_lengths, mean_scale, width_of};
use crate::table::{Slot, Table};

/// Seconds in which a shaken mixture of thin liquids clears to 1/e.
const CLEARING: f32 = 4.0;

pub(crate) struct LiquidState {
    pub settings: Arc<Liquid>,
    pub shape: Arc<VesselShape>,
    pub slot: Slot,
    pub holding: Holding,
    /// The share of its capacity that things in the liquid take up.
    pub displaced: f32,
    /// Whether a lip is under another vessel's liquid, so that nothing falls from it.
    pub is_dipped: bool,
    /// A bit for each opening that liquid can pass, and for each part that the game has moved away.
    pub(super) open_ones: u16,
    pub(super) unseated: u64,
    pub flows: Flows,
    pub milestones: Milestones,
    pub(super) shake: ShakeMeter,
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
    fn limited_litres(&self) -> Option<f32> {
        within(self.litres, 0.0..=f32::MAX)
    }
}

impl LiquidState {
    /// `None` if the table is full.
    pub fn new(
        settings: Arc<Liquid>,
        shape: Arc<VesselShape>,
        (table, pantry): (&mut Table, &mut Pantry),
        gravity: Vec3,
    ) -> Option<Self> {
        let (slosh, mut milestones) = (Slosh::at_rest(gravity), Milestones::default());
        milestones.pass(settings.limited_fill(), settings.limited_fill());
        Some(Self {
            slot: table.allocate(shape.texels())?,
            film: shape.axis.map(|axis| Film::new(axis).into()),
            holding: Holding::new(&settings, pantry),
            displaced: 0.0,
            is_dipped: false,
            open_ones: shape.open_ones(&settings, 0),
            unseated: 0,
            flows: Flows::default(),
            milestones,
            shake: ShakeMeter::default(),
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
        self.unseat(self.unseated);
        Some(())
    }

    /// Keeps what has been poured in or out, unless the settings say otherwise. Returns whether the host
    /// has to be told what it holds now.
    pub fn adopt(&mut self, settings: Arc<Liquid>, pantry: &mut Pantry) -> bool {
        let before = self.fill();
        let has_news = self.holding.adopt(&self.settings, &settings, pantry);
        (self.litres, self.settings) = (settings.limited_litres(), settings);
        self.unseat(self.unseated);
        if self.fill() != before {
            self.milestones.pass(self.fill(), self.level());
        }
        has_news
    }

    /// Takes up to `volume` m³, from the layer that has `height` of the liquid under it.
    pub fn take(&mut self, volume: f64, height: f32) -> Contents {
        let (capacity, Holding { contents, cloud, .. }) =
            (f64::from(self.capacity()), &mut self.holding);
        // Dividing may leave a trace behind.
        let share =
            if volume >= contents.amount * capacity { contents.amount } else { volume / capacity };
        contents.take(share, height.into(), *cloud).scaled(capacity)
    }

    /// Adds an amount that is in m³.
    pub fn add(&mut self, contents: &Contents) {
        let share = contents.amount / f64::from(self.capacity());
        self.holding.contents.add(&Contents::new(&contents.blend, share));
    }

    /// In m³.
    pub fn volume(&self) -> f64 {
        self.holding.contents.amount * f64::from(self.capacity())
    }

    /// The volume that would bring it to `level`, in m³. It is negative if the liquid stands higher.
    pub fn room_up_to(&self, level: f32) -> f64 {
        (f64::from(level - self.displaced) - self.holding.contents.amount)
            * f64::from(self.capacity())
    }

    /// The share of the liquid that lies lower than a point of the vessel's space.
    pub fn share_under(&self, point: Vec3) -> f32 {
        self.vessel().fill_below(Plane::through(point, self.surface.normal))
            / self.level().max(1e-9)
    }

    fn slosh_settings(&self) -> SloshSettings {
        self.settings.slosh_settings(self.holding.contents.blend.whole.thickness)
    }

    /// Its settings, with the values that were left to Wobble filled in.
    pub fn worked_out(&self) -> Liquid {
        let (given, scale) = (&*self.settings, mean_scale(&self.pose()));
        let look = match given.contents.is_empty() {
            true => given.preset.substance(&given.look()),
            false => self.holding.contents.blend.whole,
        };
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
            damping: Some(self.slosh_settings().damping),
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
        self.vessel().capacity() * self.linear().determinant().abs()
    }

    pub fn fill(&self) -> f32 {
        self.holding.contents.amount as f32
    }

    /// The fill that its surface stands at, with the things that are in it.
    #[inline]
    pub fn level(&self) -> f32 {
        self.fill() + self.displaced
    }

    /// Whether it has been stepped, and so is where its prop is.
    pub fn is_placed(&self) -> bool {
        self.is_placed
    }

    /// The first half of a step. Returns what is to move its plane.
    #[inline]
    pub fn begin_step(&mut self, pose: &Affine3A, movement: Movement, dt: f32) -> Drive {
        self.last_pose = self.pose;
        // A vessel that is scaled to nothing waits as it was.
        if pose.translation.is_finite() && pose.matrix3.determinant().is_normal() {
            self.pose = (*pose).into();
        }
        // A vessel that jumps sweeps nothing up on the way.
        if !std::mem::replace(&mut self.is_placed, true) || movement.elapsed == 0.0 {
            self.last_pose = self.pose;
        }
        if let Some(litres) = self.litres {
            self.holding.set_fill((litres / 1000.0 / self.capacity()).min(1.0));
            self.milestones.pass(self.fill(), self.level());
        }
        self.refresh_modes();
        Drive { movement, modes: self.modes, settings: self.slosh_settings(), dt }
    }

    /// The second half, once the plane has made `swing`. Returns whether the host has to be told: of a volume
    /// that has become a fill, or of a cloud.
    #[inline]
    pub fn end_step(&mut self, drive: &Drive, swing: &Swing, gravity: Vec3) -> bool {
        let &Drive { movement, settings, dt, .. } = drive;
        self.frequency = settings.frequency.unwrap_or(self.modes.frequencies(gravity.length())[0]);
        let drag = 20.0 * settings.damping;
        if !self.toss.stays_down(swing, gravity) && dt > 0.0 {
            self.ejections[0] = self.toss.step(swing, gravity, self.headroom(), drag, dt);
        }
        if !self.breakers.stay_calm(swing, gravity) && dt > 0.0 {
            self.ejections[1] = self.breakers.step(swing, gravity, self.headroom(), drag, dt);
        }
        self.froth.step(
            &self.slosh,
            self.holding.contents.top(),
            self.frequency,
            settings.damping,
            dt,
        );
        self.find_surface();
        let tide = self.shape.axis.map(|axis| record::tide(self, &record::record(self), axis));
        if let Some((film, tide)) = self.film.as_mut().zip(tide) {
            film.step(&tide, self.froth.runniness, dt);
        }
        self.shake.step(movement);
        self.flows.fade(dt);
        self.milestones.overflowing -= dt;
        self.emulsify(settings.damping, dt) | self.litres.take().is_some()
    }

    /// Clouds layers that do not mix while they are shaken, and clears them. Returns whether that has changed.
    #[inline]
    fn emulsify(&mut self, thickness: f32, dt: f32) -> bool {
        let Holding { contents, cloud, .. } = &mut self.holding;
        let before = *cloud;
        *cloud = if contents.blend.separates && contents.amount > 0.0 {
            let beaten = 2.5 * smoothstep(0.45, 0.95, self.slosh.agitation()) * dt;
            let cleared = dt / (CLEARING * (1.0 + thickness));
            (((before + beaten) / (1.0 + beaten) + 0.05)
                / (1.0 + cleared * f32::from(beaten < 0.3 * dt))
                - 0.05)
                .max(0.0)
        } else {
            0.0
        };
        *cloud != before
    }

    /// Whether no motion is left in it that an eye could see.
    pub fn is_calm(&self) -> bool {
        self.slosh.is_calm()
            && self.stirred.is_none()
            && self.toss.lift() == 0.0
            && self.froth.is_calm(&self.holding.contents.blend.drawn)
            && self.holding.cloud == 0.0
            && self.flows == Flows::default()
            && self.shake.is_calm()
            && self.film.as_deref().is_none_or(Film::is_calm)
    }

    /// The modes cost more than the rest of a step, and hardly change over a degree or so.
    fn refresh_modes(&mut self) {
        let (linear, up, fill) = (self.linear(), self.slosh.mean_normal(), self.level());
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
            self.vessel().level(self.linear().transpose() * self.slosh.normal(), self.level());
    }

    pub(super) fn basin(&self, gravity: Vec3) -> Basin<'_> {
        Basin {
            vessel: self.vessel(),
            linear: self.linear(),
            fill: self.level().min(1.0),
            plane: self.surface,
            slosh: &self.slosh,
            modes: self.modes,
            settings: self.slosh_settings(),
            gravity: gravity.length(),
        }
    }

    pub(super) fn waves(&self) -> Option<&HeightField> {
        Some(self.relief()?.field(self.vessel()))
    }

    pub(super) fn relief(&self) -> Option<&Relief> {
        self.stirred.as_ref()?.top.as_ref()?.relief.as_ref()
    }

    /// Of the cavity, in metres. Colour and opacity are given for a ray of this length.
    pub fn width(&self) -> f32 {
        width_of(self.vessel().bounds().extent() * axis_lengths(&self.pose()))
    }

    /// The middle of the surface, in the vessel's space.
    pub fn middle(&self) -> Vec3 {
        self.shape.middle(self.surface, self.level())
    }

    pub fn write(&self, table: &Table) {
        let (mut texels, fluid) = ([Vec4::ZERO; record::FILMED_TEXELS], record::record(self));
        pack(&fluid, &mut texels);
        if let Some((film, axis)) = self.film.as_ref().zip(self.shape.axis) {
            let heart = self.linear() * self.shape.heart(self.surface.normal, self.level());
            pack(
                &film.record(&record::tide(self, &fluid, axis), heart),
                &mut texels[record::TEXELS..],
            );
        }
        table.write(&self.slot, &texels[..self.shape.texels()]);
    }
}
