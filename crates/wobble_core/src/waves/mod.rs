//! The waves on a liquid's surface: what its higher modes add to the plane of the slosh.
//!
//! Each mode is a damped oscillator with ω² = g·k·tanh(k·h), stepped in closed form. The plane carries
//! every mode along at the first one's pace, so what is kept here is how far each differs from that.

mod field;
mod modes;
mod outline;

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

use glam::{Mat3, Vec2, Vec3};
use smallvec::SmallVec;

use crate::geometry::{Plane, approach, smoothstep};
use crate::slosh::{Modes, Slosh, SloshSettings, Swing};
use crate::spring::SpringStep;
use crate::vessel::Vessel;
use modes::{ModeSet, dot};
use outline::Outline;

pub use field::HeightField;
pub use modes::ModeLibrary;
pub use outline::Patch;

/// The root mean square of the slope at which crests reach 30°, and break.
const STEEPEST: f32 = 0.3;
/// Waves that are less steep than this are gone.
const FLAT: f32 = 2e-5;
/// The outline is taken again when the surface has turned this far in the vessel, in radians.
const STALE_TILT: f32 = 0.08;
/// Seconds for which a blow presses on the surface.
const BLOW: f32 = 0.06;

/// A liquid in its vessel, as it is now.
#[derive(Clone, Copy)]
pub struct Basin<'a> {
    /// Its cavity.
    pub vessel: &'a Vessel,
    /// From the vessel's space to the world's axes.
    pub linear: Mat3,
    /// The share of the cavity that is full.
    pub fill: f32,
    /// The mean surface in the vessel's space. Heights above it are metres.
    pub plane: Plane,
    /// How that moves.
    pub slosh: &'a Slosh,
    /// How fast it swings.
    pub modes: Modes,
    /// What the artist has set.
    pub settings: SloshSettings,
    /// The strength of the world's, in m/s².
    pub gravity: f32,
}

/// A place where a stream or a thing presses on the surface, and from which rings spread.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// In the vessel's space.
    pub point: Vec3,
    /// Of the dent, in metres.
    pub radius: f32,
    /// Likewise.
    pub depth: f32,
    /// Seconds since it began.
    pub age: f32,
    /// Seconds since it was last struck.
    pub idle: f32,
}

impl Impact {
    /// The most that one surface keeps apart.
    pub const MOST: usize = 3;
    /// Seconds after which its rings are gone.
    pub const LIFE: f32 = 1.5;
}

/// One liquid's waves.
pub struct Waves {
    set: Option<Arc<ModeSet>>,
    /// The height and the speed of each mode.
    amounts: Vec<Vec2>,
    /// The rectangle round the surface, with its middle and axes in the vessel's space.
    patch: Patch,
    /// The normal in the vessel's space, and the fill, that the set was found to fit.
    fits: Option<(Vec3, f32)>,
    impacts: SmallVec<[Impact; Impact::MOST]>,
    steepness: f32,
}

impl Default for Waves {
    fn default() -> Self {
        Self {
            set: None,
            amounts: Vec::new(),
            patch: Patch { axes: [Vec3::X, Vec3::Z], ..Patch::default() },
            fits: None,
            impacts: SmallVec::new(),
            steepness: 0.0,
        }
    }
}

impl Waves {
    /// The root mean square of their slope.
    pub fn steepness(&self) -> f32 {
        self.steepness
    }

    /// Whether nothing of them is left.
    pub fn is_flat(&self) -> bool {
        self.steepness < FLAT && self.impacts.is_empty()
    }

    /// The places that have been struck lately.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts
    }

    /// Presses a dent into the surface for a moment. A stream goes on striking the same one.
    pub fn strike(&mut self, linear: Mat3, point: Vec3, radius: f32, depth: f32) {
        let fresh = Impact { point, radius, depth, age: 0.0, idle: 0.0 };
        let gap = |other: &Impact| (linear * (other.point - point)).length();
        let is_same =
            |other: &Impact| other.idle < 0.3 && gap(other) < 3.0 * radius.max(other.radius);
        if let Some(same) = self.impacts.iter_mut().find(|other| is_same(other)) {
            let ease = |old: f32, new: f32| old + 0.3 * (new - old);
            let (radius, depth) = (ease(same.radius, radius), ease(same.depth, depth));
            *same = Impact {
                point: same.point.lerp(point, 0.3),
                radius,
                depth,
                age: same.age,
                ..fresh
            };
        } else if self.impacts.len() < Impact::MOST {
            self.impacts.push(fresh);
        } else if let Some(oldest) = self.impacts.iter_mut().find(|other| other.idle > 0.3) {
            *oldest = fresh;
        }
    }

    /// Advances by the step that made `swing`. Returns the share of their height that broke.
    pub fn step(
        &mut self,
        basin: &Basin,
        swing: &Swing,
        library: &mut ModeLibrary,
        dt: f32,
    ) -> f32 {
        self.fit(basin, library);
        let broken = self.set.clone().map_or(0.0, |set| self.swing(&set, basin, swing, dt));
        for impact in &mut self.impacts {
            (impact.age, impact.idle) = (impact.age + dt, impact.idle + dt);
        }
        self.impacts.retain(|impact| impact.idle < Impact::LIFE);
        if !self.steepness.is_finite() {
            *self = Self::default();
        }
        broken
    }

    /// Takes the outline again if it has changed, and carries the waves over to its modes.
    fn fit(&mut self, basin: &Basin, library: &mut ModeLibrary) {
        let mean_normal = basin.slosh.mean_normal();
        let in_vessel = basin.linear.transpose() * mean_normal;
        let is_fresh = |(normal, fill): (Vec3, f32)| {
            let turned = basin.linear.transpose().inverse() * normal - mean_normal;
            turned.length() < STALE_TILT && (fill - basin.fill).abs() < 0.02
        };
        if self.fits.is_some_and(is_fresh) {
            return;
        }
        let axis = basin.linear * self.patch.axes[0];
        let outline = Outline::of(basin.vessel, basin.linear, mean_normal, basin.fill, axis);
        let Some(((set, fits), Outline { patch, .. })) =
            outline.and_then(|outline| Some((library.find(&outline)?, outline)))
        else {
            (self.set, self.steepness, self.fits) = (None, 0.0, Some((in_vessel, basin.fill)));
            return;
        };
        let to_vessel = basin.linear.inverse();
        let (center, axes) = (to_vessel * patch.center, patch.axes.map(|axis| to_vessel * axis));
        self.patch = Patch { center, axes, ..patch };
        self.fits = fits.then_some((in_vessel, basin.fill));
        match self.set.replace(set.clone()) {
            Some(old) if Arc::ptr_eq(&old, &set) => {}
            Some(old) => {
                let [heights, speeds] =
                    [0, 1].map(|part| set.convert(&old, self.amounts.iter().map(|it| it[part])));
                self.amounts = heights.into_iter().zip(speeds).map(Vec2::from).collect();
            }
            None => self.amounts = vec![Vec2::ZERO; set.modes.len()],
        }
    }

    fn patch(&self, basin: &Basin) -> Patch {
        let (linear, mean_normal) = (basin.linear, basin.slosh.mean_normal());
        let along = (linear * self.patch.axes[0]).reject_from_normalized(mean_normal);
        let along = along.normalize_or(mean_normal.any_orthonormal_vector());
        let axes = [along, mean_normal.cross(along)];
        Patch { center: linear * self.patch.center, axes, size: self.patch.size }
    }

    fn swing(&mut self, set: &ModeSet, basin: &Basin, swing: &Swing, dt: f32) -> f32 {
        let (patch, modes, weight) = (self.patch(basin), basin.modes, basin.slosh.weight());
        let (usual, size) = (basin.gravity.max(0.1), patch.size);
        // A surface falls away the way that its normal leans.
        let rise = |tilt: Vec3| -patch.along(tilt) * size;
        let kept = (1.2 / swing.tilts[0].length().max(swing.tilts[1].length())).min(1.0);
        let [tilts, rates] = [swing.tilts, swing.rates].map(|pair| pair.map(|it| rise(it * kept)));
        let jolt = rise(swing.jolt - swing.excess);
        let is_long = patch.along(modes.axis).powf(2.0);
        let plane_stiffness = is_long * modes.stiffness[0] + (1.0 - is_long) * modes.stiffness[1];
        let tuning = (basin.settings.frequency)
            .map_or(1.0, |hertz| (TAU * hertz).powi(2) / (usual * modes.stiffness[0]));
        let deepest = 2.0 * modes.depth.min(size.min_element()) / (0.25 * size.length_squared());
        let bowl =
            size * size * (basin.slosh.swirl().powi(2) / (2.0 * weight.max(usual))).min(deepest);
        let pressing = self.impacts.iter().filter(|impact| impact.idle < BLOW).map(|impact| {
            let throb = 1.0 + 0.4 * (29.0 * impact.age).sin() + 0.3 * (67.0 * impact.age).sin();
            let share = PI * impact.radius * impact.radius / (set.cover * size.element_product());
            let place = patch.place_of(basin.linear * impact.point).clamp(Vec2::ZERO, Vec2::ONE);
            (set.terms_at(place), impact.radius, impact.depth * share * throb)
        });
        let dents: SmallVec<[_; Impact::MOST]> = pressing.collect();

        let mut squared_slope = 0.0;
        for (mode, amount) in set.modes.iter().zip(&mut self.amounts) {
            let wavenumber = (mode.curvature / (size * size)).element_sum().sqrt();
            let stiffness = wavenumber * (wavenumber * modes.depth).tanh();
            // The mode that the plane stands for is left to the plane.
            let is_plane = (stiffness / plane_stiffness - 1.0).abs().cmplt(Vec2::splat(0.3));
            let coupling = Vec2::select(is_plane, Vec2::ZERO, mode.in_slope);
            let plane = |at: usize| Vec2::new(coupling.dot(tilts[at]), coupling.dot(rates[at]));
            let kick = coupling.dot(jolt * (stiffness - plane_stiffness)) * tuning;
            let dent = |(terms, radius, depth): &(Vec<f32>, f32, f32)| {
                depth * dot(&mode.shape, terms) * (-0.25 * (wavenumber * radius).powi(2)).exp()
            };
            let rest = mode.in_bowl.dot(bowl) - dents.iter().map(dent).sum::<f32>();

            let [omega, held] =
                [weight, weight.max(usual)].map(|g| (g * stiffness * tuning).sqrt());
            let spring = SpringStep::new(omega.max(1e-3), basin.settings.damping * held, dt);
            let whole = *amount + plane(0);
            *amount = Vec2::from(spring.apply(whole.x, whole.y + kick, rest)) - plane(1);
            let swinging = amount.x - mode.in_bowl.dot(bowl);
            squared_slope += wavenumber.powi(2) * (swinging.powi(2) + (amount.y / held).powi(2));
        }
        // As much of their slope as the plane has may be there to undo it.
        let steepest = STEEPEST + patch.along(basin.slosh.normal()).length();
        let kept = (steepest / squared_slope.sqrt()).min(1.0);
        if kept < 1.0 {
            self.amounts.iter_mut().for_each(|amount| *amount *= kept);
        }
        self.steepness = squared_slope.sqrt() * kept + (bowl / size).max_element();
        1.0 - kept
    }

    /// Lets them die down quickly, for a surface that is to do without.
    pub fn fade(&mut self, dt: f32) {
        let kept = 1.0 - approach(dt, 0.08);
        self.amounts.iter_mut().for_each(|amount| *amount *= kept);
        self.steepness *= kept;
        self.impacts.clear();
    }

    /// Their shape now.
    pub fn relief(&self, basin: &Basin) -> Option<Relief> {
        let patch = self.patch(basin);
        // A vessel that is all but empty has nothing to make waves of.
        let room = smoothstep(0.0, 0.01, basin.fill);
        Some(Relief {
            set: self.set.clone()?,
            amounts: self.amounts.iter().map(|amount| amount.x * room).collect(),
            patch,
            slope: -patch.along(basin.slosh.normal()) * room,
            depth: basin.modes.depth.max(1e-3 * patch.size.max_element()),
            linear: basin.linear,
            plane: basin.plane,
            field: OnceLock::new(),
        })
    }
}

/// Waves at one moment. Their heights are worked out when they are first wanted, as in a crowd most never are.
pub struct Relief {
    set: Arc<ModeSet>,
    amounts: Vec<f32>,
    patch: Patch,
    /// Of the plane, along the patch's sides.
    slope: Vec2,
    depth: f32,
    linear: Mat3,
    plane: Plane,
    field: OnceLock<HeightField>,
}

impl Relief {
    /// Roughly, the height of the tallest, in metres.
    pub fn height(&self) -> f32 {
        2.0 * dot(&self.amounts, &self.amounts).sqrt()
    }

    /// Well over the highest of [`Self::field`], and far quicker to find.
    pub fn ceiling(&self) -> f32 {
        let linear = 3.0 * self.height();
        let tilt = 0.5 * self.slope.abs().dot(self.patch.size);
        let shallowness = field::shallowness(self.depth, self.patch);
        linear + shallowness * (linear + tilt).min(self.depth).powi(2) / (2.0 * self.depth)
    }

    /// Their heights over the plane, which leave as much of `vessel` under them as under it.
    pub fn field(&self, vessel: &Vessel) -> &HeightField {
        self.field.get_or_init(|| {
            let terms = self.set.compose(self.amounts.iter().copied());
            let mut field = HeightField::of(&self.set, &terms, self.patch);
            field.sharpen(self.slope, self.depth);
            field.keep_volume(vessel, self.linear, self.plane);
            field.heights.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = 0.0);
            field
        })
    }
}
