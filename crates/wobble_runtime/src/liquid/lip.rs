//! A liquid, as its vessel's openings see it.

use glam::Vec3;
use wobble_core::internal::pour::Weir;
use wobble_core::internal::toss::Headroom;
use wobble_core::internal::vessel::{Opening, Origin};

use super::{Liquid, LiquidState, VesselShape};

const LIP_CHECKS_PER_SECOND: f32 = 100.0;

impl VesselShape {
    /// A bit for each opening that liquid can pass. `unseated` has one for each part that the game has taken away.
    pub(super) fn open_ones(&self, liquid: &Liquid, unseated: u64) -> u16 {
        let all = self.vessel.openings().iter().zip(&self.stoppers).enumerate();
        let bits = |wanted: &dyn Fn(Origin, u64) -> bool| {
            all.clone().fold(0, |bits, (index, (opening, &stoppers))| {
                bits | u16::from(wanted(opening.origin, stoppers)) << index
            })
        };
        let of = |origin: Origin| bits(&|own, _| own == origin);
        let lids = of(Origin::Stopped) | of(Origin::Top);
        let uncovered = match liquid.lid {
            Some(false) => lids,
            _ => bits(&|_, stoppers| stoppers != 0 && stoppers & !unseated == 0),
        };
        let first = |choices: &[u16]| choices.iter().copied().find(|&bits| bits != 0).unwrap_or(0);
        match liquid.open {
            Some(false) => 0,
            Some(true) => {
                uncovered | first(&[of(Origin::Placed), of(Origin::Gap), of(Origin::Spout), lids])
            }
            None => uncovered | first(&[of(Origin::Placed), of(Origin::Gap)]),
        }
    }
}

impl LiquidState {
    pub fn is_open(&self) -> bool {
        self.open_ones != 0
    }

    /// Whether there is a way for liquid to leave it.
    pub fn can_spill(&self) -> bool {
        self.is_open() || self.settings.sip > 0.0 || self.settings.outlets.iter().any(|it| it.open)
    }

    /// Those that liquid can pass, with their indices. The widest is first.
    pub fn openings(&self) -> impl Iterator<Item = (usize, &Opening)> + Clone {
        self.vessel()
            .openings()
            .iter()
            .enumerate()
            .filter(|(index, _)| self.open_ones >> index & 1 == 1)
    }

    /// Says which parts the game has moved or hidden.
    pub fn unseat(&mut self, parts: u64) {
        (self.unseated, self.open_ones) = (parts, self.shape.open_ones(&self.settings, parts));
    }

    /// A bit for each part that is a cork or a lid.
    pub fn stoppers(&self) -> u64 {
        self.shape.stoppers.iter().fold(0, |all, own| all | own)
    }

    /// Those of them that are in the way of an opening that is open.
    pub fn stoppers_to_hide(&self) -> u64 {
        self.openings().fold(0, |all, (index, _)| all | self.shape.stoppers[index]) & !self.unseated
    }

    /// Whether it pours through a cork or a lid that cannot be hidden.
    pub fn pours_through_its_cap(&self) -> bool {
        self.openings().any(|(index, opening)| {
            let has_cap = opening.origin == Origin::Stopped
                || (opening.origin == Origin::Top && !self.vessel().is_single_skin());
            has_cap && self.shape.stoppers[index] == 0
        })
    }

    pub(super) fn headroom(&self) -> Headroom {
        let (fill, depth) = (self.level().clamp(0.003, 1.0), self.modes.depth);
        let area = self
            .openings()
            .next()
            .filter(|_| !self.is_dipped)
            .map_or(Vec3::ZERO, |(_, it)| it.area());
        let mouth = self.linear().inverse().transpose() * area * self.linear().determinant().abs();
        Headroom {
            height: depth * (1.0 - fill) / fill,
            depth,
            radius: 2.0 * self.modes.spread[0],
            mouth: mouth * (depth / (fill * self.capacity())),
        }
    }

    /// The shares of a frame at which its lip is looked at. A slosh can top it and fall back within a long one.
    pub fn moments(&self, dt: f32) -> impl ExactSizeIterator<Item = f32> + Clone + use<> {
        let count = if self.is_stirred() {
            (dt * LIP_CHECKS_PER_SECOND).ceil().clamp(1.0, 8.0)
        } else {
            1.0
        };
        (0..count as u32).map(move |index| (index + 1) as f32 / count)
    }

    /// The lip of one opening at one of those moments. The last is at the surface that was found last.
    pub fn weir(&self, index: usize, gravity: Vec3, when: f32, dt: f32) -> Weir<'_> {
        let flat = self.flat_weir(index, gravity, when, dt);
        // Working out the waves' heights costs more than all the rest of a step.
        let relief = self.relief().filter(|relief| flat.clearance() < relief.ceiling());
        Weir { waves: relief.map(|relief| relief.field(self.vessel())), ..flat }
    }

    fn flat_weir(&self, index: usize, gravity: Vec3, when: f32, dt: f32) -> Weir<'_> {
        let (opening, is_alone) =
            (&self.vessel().openings()[index], self.open_ones.is_power_of_two());
        let now = Weir {
            vessel: self.vessel(),
            opening,
            // Air gets in round a pot's lid.
            is_vented: !is_alone
                || match opening.origin {
                    Origin::Spout => true,
                    Origin::Placed => opening.plane.normal.y < 0.9,
                    Origin::Gap => self.vessel().openings().len() > 1,
                    Origin::Stopped | Origin::Top => false,
                },
            overflows: is_alone || self.lowest_opening() == index,
            linear: self.linear(),
            up: self.slosh.normal(),
            surface: self.surface,
            waves: None,
            fill: self.level(),
            gravity: self.slosh.pouring_weight(gravity),
        };
        let Some(stirred) = self.stirred.as_ref().filter(|_| when < 1.0) else {
            return now;
        };
        let between = self.last_pose.matrix3 * (1.0 - when) + now.linear * when;
        let linear = if between.determinant() / now.linear.determinant() > 0.9 {
            between
        } else {
            now.linear
        };
        let up = stirred.swing.normal_at(self.slosh.up(), when, dt);
        Weir { linear, up, surface: self.vessel().level(linear.transpose() * up, now.fill), ..now }
    }

    /// The one that it would overflow from. A funnel's neck, which points down, is the last choice.
    pub fn lowest_opening(&self) -> usize {
        let height = |(_, opening): &(usize, &Opening)| {
            let upness = opening.plane.normal.dot(self.surface.normal.normalize());
            (upness < -0.5, self.surface.height(opening.center))
        };
        let lowest = self
            .openings()
            .min_by(|a, b| height(a).partial_cmp(&height(b)).unwrap_or(std::cmp::Ordering::Equal));
        lowest.map_or(0, |(index, _)| index)
    }

    /// Whether it runs over the lip of this opening at any moment of the frame.
    pub fn runs_over(&self, index: usize, gravity: Vec3, dt: f32) -> bool {
        !self.is_dipped
            && self.fill() > 0.0
            && self.moments(dt).any(|when| self.weir(index, gravity, when, dt).runs_over())
    }

    /// Whether pouring has anything to take from it.
    pub fn is_losing(&self, gravity: Vec3, dt: f32) -> bool {
        self.ejections.iter().any(|it| it.share > 0.0)
            || (self.is_open()
                && self.openings().any(|(index, _)| self.runs_over(index, gravity, dt)))
            || self.settings.outlets.iter().any(|it| it.open && self.jet(it, gravity).is_some())
            || (self.settings.sip > 0.0 && self.fill() > 0.0)
    }
}
