//! The standing waves of an outline: the eigenfunctions of the Laplacian that meet its wall squarely.
//!
//! They are found by the Rayleigh–Ritz method, among the cosines of the rectangle round the outline.
//! That is exact for a box, and every integral is an entry of the outline's cosine transform.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec2;
use nalgebra::DMatrix;

use super::outline::{CELLS, Likeness, Outline};

/// The longest cosines that are used, whichever way they run.
const LONGEST_TERMS: usize = 64;
/// The most half waves along a side. A shove starts only waves that run straight along a box, so a
/// box gets those up to here.
pub(super) const MOST_HALF_WAVES: usize = 27;
/// The weights of what lies outside the outline. They keep modes smooth there, and make those that
/// live only there too stiff to be kept.
const OUTSIDE_MASS: f64 = 2e-6;
const OUTSIDE_STIFFNESS: f64 = 1e-3;
/// Sets that are remembered, and how many may be worked out in a second, or at once.
const MOST_SETS: usize = 48;
const SETS_PER_SECOND: f32 = 20.0;
const SETS_AT_ONCE: f32 = 4.0;

/// Lengths are shares of the rectangle's sides, and the mean square of each mode is 1.
pub(super) struct Mode {
    /// Its squared wavenumber, in the parts that each side's length divides.
    pub curvature: Vec2,
    /// How much of it is in a slope of 1 along each side.
    pub in_slope: Vec2,
    /// The same for the square of the distance from the middle.
    pub in_bowl: Vec2,
    /// How much of each term is in it.
    pub shape: Vec<f32>,
    /// How much of it is in each term.
    pub dual: Vec<f32>,
}

pub(super) struct ModeSet {
    /// The half waves of each cosine, along each side.
    pub terms: Vec<[usize; 2]>,
    pub modes: Vec<Mode>,
    /// The share of the rectangle that the outline covers.
    pub cover: f32,
    pub likeness: Likeness,
}

/// The modes of the outlines that have been met lately. Finding a set takes a millisecond or two, so
/// only so many are found in a second, and an outline makes do with the nearest until its turn.
#[derive(Default)]
pub struct ModeLibrary {
    /// The one that was used last is last.
    sets: Vec<Arc<ModeSet>>,
    debt: f32,
}

impl ModeLibrary {
    /// Lets time pass.
    pub fn advance(&mut self, dt: f32) {
        self.debt = (self.debt - dt * SETS_PER_SECOND).max(0.0);
    }

    /// The nearest set, and whether it fits.
    pub(super) fn find(&mut self, outline: &Outline) -> Option<(Arc<ModeSet>, bool)> {
        let likeness = outline.likeness();
        let distances = self.sets.iter().map(|set| set.likeness.distance(&likeness)).enumerate();
        let (set, fits) = match distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, distance)) if distance < 1.0 || self.debt + 1.0 > SETS_AT_ONCE => {
                (self.sets.remove(index), distance < 1.0)
            }
            _ => {
                self.debt += 1.0;
                (Arc::new(ModeSet::of(outline)?), true)
            }
        };
        self.sets.push(set.clone());
        self.sets.drain(..self.sets.len().saturating_sub(MOST_SETS));
        Some((set, fits))
    }
}

/// cos(m·π·x) for each m below `N`.
pub(super) fn cosines<const N: usize>(x: f32) -> [f32; N] {
    let first = (PI * x).cos();
    let mut pair = (first, 1.0);
    std::array::from_fn(|_| {
        let own = pair.1;
        pair = (own, 2.0 * first * own - pair.0);
        own
    })
}

/// The mean over the rectangle of `weight` times each product of two cosines.
fn transform<const N: usize>(weight: impl Fn(usize, Vec2) -> f32) -> [[f64; N]; N] {
    let middle = |cell: usize| (cell as f32 + 0.5) / CELLS as f32;
    let waves: Vec<[f64; N]> = (0..CELLS)
        .map(|cell| {
            std::array::from_fn(|m| {
                (f64::from(middle(cell)) * m as f64 * std::f64::consts::PI).cos()
            })
        })
        .collect();
    let mut sums = [[0.0; N]; N];
    for row in 0..CELLS {
        let mut along = [0.0; N];
        for (column, wave) in waves.iter().enumerate() {
            let at = Vec2::new(middle(column), middle(row)) - 0.5;
            let own = f64::from(weight(row * CELLS + column, at)) / (CELLS * CELLS) as f64;
            along.iter_mut().zip(wave).for_each(|(sum, wave)| *sum += own * wave);
        }
        for (sums, along) in sums.iter_mut().zip(along) {
            sums.iter_mut().zip(&waves[row]).for_each(|(sum, wave)| *sum += along * wave);
        }
    }
    sums
}

fn choose_terms(size: Vec2, is_box: bool) -> Vec<[usize; 2]> {
    let wavenumber = |&[m, n]: &[usize; 2]| (Vec2::new(m as f32, n as f32) / size).length();
    let orders = || 0..=MOST_HALF_WAVES;
    let mut all: Vec<[usize; 2]> = orders().flat_map(|m| orders().map(move |n| [m, n])).collect();
    all.sort_by(|a, b| wavenumber(a).total_cmp(&wavenumber(b)));
    // Terms that are equally long come or go together, or a round vessel's waves would be lopsided.
    let longest = wavenumber(&all[LONGEST_TERMS]) * 1.02;
    let shortest = (MOST_HALF_WAVES as f32 + 0.5) / size.max_element();
    all.retain(|term @ &[m, n]| {
        let is_straight = m * n == 0 && (m + n) % 2 == 1 && wavenumber(term) < 2.0 * shortest;
        wavenumber(term) <= longest || (is_box && is_straight)
    });
    all
}

impl ModeSet {
    fn of(outline: &Outline) -> Option<Self> {
        let covered = transform::<{ 2 * MOST_HALF_WAVES + 1 }>(|cell, _| outline.cover[cell]);
        let (cover, size) = (covered[0][0], outline.patch.size / outline.patch.size.max_element());
        let terms = choose_terms(size, cover > 0.93);
        let count = terms.len();

        // A product of two cosines, or of two sines, is the sum or the difference of two cosines.
        let products = |signs: [f64; 2], outside: f64| {
            let entry = |m: usize, n: usize| {
                covered[m][n] * (1.0 - outside) + if m + n == 0 { outside } else { 0.0 }
            };
            DMatrix::from_fn(count, count, |row, column| {
                let ([m, n], [p, q]) = (terms[row], terms[column]);
                let across = |m: usize| entry(m, n.abs_diff(q)) + signs[1] * entry(m, n + q);
                let slopes = match signs {
                    [-1.0, _] => (m * p) as f64 * f64::from(PI * PI),
                    [_, -1.0] => (n * q) as f64 * f64::from(PI * PI),
                    _ => 1.0,
                };
                slopes * (across(m.abs_diff(p)) + signs[0] * across(m + p)) / (4.0 * cover)
            })
        };
        let mass = products([1.0, 1.0], OUTSIDE_MASS);
        let bending = [[-1.0, 1.0], [1.0, -1.0]].map(|signs| products(signs, OUTSIDE_STIFFNESS));
        let stiffness =
            &bending[0] / f64::from(size.x * size.x) + &bending[1] / f64::from(size.y * size.y);
        let root = mass.clone().cholesky()?.unpack();
        let whitened =
            root.solve_lower_triangular(&root.solve_lower_triangular(&stiffness)?.transpose())?;
        let eigen = whitened.try_symmetric_eigen(1e-9, 30 * count)?;
        let shapes = root.tr_solve_lower_triangular(&eigen.eigenvectors)?;
        let (duals, bent) = (&mass * &shapes, bending.map(|bending| bending * &shapes));

        let powers = [(0, 1), (1, 1), (0, 2), (1, 2)].map(|(side, power)| {
            transform::<{ MOST_HALF_WAVES + 1 }>(|cell, at| {
                outline.cover[cell] * at[side].powi(power)
            })
        });
        let wavenumber =
            |&[m, n]: &[usize; 2]| PI * (Vec2::new(m as f32, n as f32) / size).length();
        // The first is the level itself, which is no wave.
        let sound = 1.0..1.2 * wavenumber(terms.last()?);
        let mode = |index: usize| {
            let shape = shapes.column(index);
            let [slope_x, slope_y, bowl_x, bowl_y] = powers.each_ref().map(|moments| {
                let parts = terms.iter().zip(&shape).map(|(&[m, n], share)| moments[m][n] * share);
                (parts.sum::<f64>() / cover) as f32
            });
            Mode {
                curvature: bent.each_ref().map(|bent| bent.column(index).dot(&shape) as f32).into(),
                in_slope: Vec2::new(slope_x, slope_y),
                in_bowl: Vec2::new(bowl_x, bowl_y),
                shape: shape.iter().map(|&share| share as f32).collect(),
                dual: duals.column(index).iter().map(|&share| share as f32).collect(),
            }
        };
        let kept = (0..count).filter(|&at| sound.contains(&(eigen.eigenvalues[at] as f32).sqrt()));
        let modes = kept.map(mode).collect();
        Some(Self { terms, modes, cover: cover as f32, likeness: outline.likeness() })
    }

    /// The sum of the modes in these amounts, as an amount of each term.
    pub fn compose(&self, amounts: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut sums = vec![0.0; self.terms.len()];
        for (mode, amount) in self.modes.iter().zip(amounts) {
            sums.iter_mut().zip(&mode.shape).for_each(|(sum, share)| *sum += share * amount);
        }
        sums
    }

    /// The amounts of these modes that are nearest to the same shape as `amounts` of `other`'s.
    pub fn convert(&self, other: &Self, amounts: impl Iterator<Item = f32>) -> Vec<f32> {
        let amounts: Vec<f32> = amounts.collect();
        let theirs = other.compose(amounts.iter().copied());
        let own = |term| other.terms.iter().position(|it| it == term).map_or(0.0, |at| theirs[at]);
        let terms: Vec<f32> = self.terms.iter().map(own).collect();
        let own: Vec<f32> = self.modes.iter().map(|mode| dot(&mode.dual, &terms)).collect();
        // Outside their outline, modes are no waves at all, and a new outline must gain nothing from there.
        let gain = (dot(&amounts, &amounts) / dot(&own, &own).max(1e-30)).sqrt().min(1.0);
        own.into_iter().map(|amount| amount * gain).collect()
    }

    /// The height of each term at a place of the rectangle.
    pub fn terms_at(&self, place: Vec2) -> Vec<f32> {
        let [x, y] = place.to_array().map(cosines::<{ MOST_HALF_WAVES + 1 }>);
        self.terms.iter().map(|&[m, n]| x[m] * y[n]).collect()
    }
}

pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
