//! Liquid that is thrown about inside its vessel. It is only a shape: how much there is, and how much
//! leaves, is decided elsewhere.

mod grid;
mod solver;

use glam::{Mat3, Vec3, Vec3Swizzles, Vec4};

use crate::geometry::{smoothstep, spread_evenly};
use crate::motion::Movement;
use crate::slosh::Swing;
use crate::waves::{Basin, HeightField};
use solver::{Forces, Particle, Solver};

pub use grid::Grid;

/// Cells in the cavity.
const CELLS: f32 = 3000.0;
const PARTICLES_PER_CELL: f32 = 4.0;
const MOST_PARTICLES: f32 = 4500.0;
const STEPS_PER_SECOND: f32 = 115.0;
/// In the time that liquid takes to fall through its vessel: how long it goes on after the shaking,
/// and how long it then takes to become a plane with waves again.
const LINGERING: f32 = 2.5;
const FADING: f32 = 4.0;

/// The distance to the surface of thrown liquid, which is negative in it.
#[derive(Clone, Debug)]
pub struct ThrownField {
    /// Where its nodes are, after `to_grid`.
    pub grid: Grid,
    /// From the world's axes to the grid's. Points are measured from the vessel's origin.
    pub to_grid: Mat3,
    /// For each node, the way out of the liquid in the grid's axes, and the distance in metres.
    pub nodes: Vec<Vec4>,
}

impl ThrownField {
    /// The distance at a point.
    pub fn at(&self, point: Vec3) -> f32 {
        let at = (self.to_grid * point - self.grid.origin) / self.grid.cell;
        self.grid.stencil(at).blend(&self.nodes).w
    }
}

/// A small simulation of one liquid, for as long as it is shaken too hard to have a top.
pub struct Thrown {
    solver: Solver,
    /// Of the vessel, when this began.
    scale: Vec3,
    /// Since it was last shaken hard, in the time that liquid takes to fall through the vessel.
    calm: f32,
    /// How far it has taken over from the plane, from 0 to 1.
    share: f32,
}

impl Thrown {
    /// Starts from the liquid that is under a plane of the vessel's space. `None` if the vessel is too
    /// thin, or too nearly empty.
    pub fn new(basin: &Basin) -> Option<Self> {
        let (vessel, linear) = (basin.vessel, basin.linear);
        let scale = Vec3::from_array([0, 1, 2].map(|axis| linear.col(axis).length()));
        let (bounds, capacity) = (vessel.bounds(), vessel.capacity() * scale.element_product());
        if !(capacity.is_normal() && (1e-4..1e4).contains(&(bounds.extent() * scale).max_element()))
        {
            return None;
        }
        let grid =
            Grid::around([bounds.min * scale, bounds.max * scale], (capacity / CELLS).cbrt());
        let in_vessel = |at: Vec3| (grid.origin + at * grid.cell) / scale;
        let wall = |at: Vec3| {
            let (outward, distance) = vessel.field().sample(in_vessel(at));
            let (outward, stretch) = (outward / scale).normalize_and_length();
            let outward = if stretch > 0.0 { outward } else { Vec3::ZERO };
            outward.extend(distance / (stretch.max(scale.recip().min_element()) * grid.cell))
        };
        let walls: Vec<Vec4> = grid.places().map(|at| wall(at.as_vec3())).collect();

        let cells = basin.fill * capacity / grid.cell.powi(3);
        let each = (MOST_PARTICLES / cells).clamp(1.0, PARTICLES_PER_CELL);
        let stir = 0.15 * (basin.gravity / grid.cell).sqrt();
        let scattered = (0..(each * grid.len() as f32) as u32).filter_map(|index| {
            let position = spread_evenly(index) * (grid.nodes - 1).as_vec3();
            let is_wet = basin.plane.height(in_vessel(position)) < 0.0
                && grid.stencil(position).blend(&walls).w < 0.0;
            // Perfectly even liquid would rise as a piston does, which real liquid never manages.
            let eddy = (position.yzx() * 0.7 + 1.0).map(f32::sin);
            is_wet.then_some(Particle { position, velocity: eddy * stir })
        });
        let particles: Vec<Particle> = scattered.collect();
        (particles.len() > 20).then(|| Self {
            solver: Solver::new(grid, walls, particles),
            scale,
            calm: 0.0,
            share: 0.0,
        })
    }

    /// Whether the plane has taken over again.
    pub fn is_over(&self) -> bool {
        self.share <= 0.0 && self.calm > 0.0
    }

    /// From 0 to 1, how much air is beaten into it.
    pub fn churn(&self) -> f32 {
        self.share * smoothstep(LINGERING, 0.8, self.calm)
    }

    fn to_grid(&self, linear: Mat3) -> Mat3 {
        Mat3::from_diagonal(self.scale) * linear.inverse()
    }

    /// In cells.
    fn volume(&self, basin: &Basin) -> f32 {
        basin.fill
            * basin.vessel.capacity()
            * (self.scale / self.solver.grid.cell).element_product()
    }

    /// Advances by the step that made `swing`.
    pub fn step(
        &mut self,
        basin: &Basin,
        swing: &Swing,
        movement: Movement,
        is_violent: bool,
        dt: f32,
    ) {
        let (grid, to_grid) = (self.solver.grid, self.to_grid(basin.linear));
        let gravity = basin.gravity.max(1.0);
        let fall = (2.0 * grid.cell * grid.nodes.max_element() as f32 / gravity).sqrt();
        self.calm = if is_violent { 0.0 } else { self.calm + dt / fall };
        let change = if self.calm > LINGERING { -dt / FADING } else { dt / 0.25 };
        self.share = (self.share + change / fall).clamp(0.0, 1.0);

        let cross = |axis: Vec3| {
            let in_world =
                Mat3::from_cols(axis.cross(Vec3::X), axis.cross(Vec3::Y), axis.cross(Vec3::Z));
            to_grid * in_world * to_grid.inverse()
        };
        // A vessel that spins about the way up leaves its liquid behind, so only tumbling is felt.
        let tumble =
            |spin: Vec3| spin.reject_from_normalized(basin.slosh.up()).clamp_length_max(30.0);
        let spin = cross(tumble(movement.spin));
        let by_position = (cross(tumble(movement.twist)) * (1.0 / dt) + spin * spin) * -1.0;
        let center = (basin.vessel.solid().centroid * self.scale - grid.origin) / grid.cell;
        let damping = basin.settings.damping;
        let forces = Forces {
            at_origin: to_grid * -swing.push / grid.cell - by_position * center,
            by_position,
            by_velocity: spin * -2.0 - Mat3::IDENTITY * (4.0 * damping / fall).min(40.0),
            cohesion: 0.6 * gravity / grid.cell,
            mixing: (1.0 + 20.0 * damping) / fall,
        };
        let (steps, volume) = ((dt * STEPS_PER_SECOND).ceil().min(8.0), self.volume(basin));
        for _ in 0..steps as u32 {
            // After a very long frame it falls behind, which cannot be seen.
            self.solver.step(&forces, volume, (dt / steps).min(1.5 / STEPS_PER_SECOND));
        }
    }

    /// Its surface, with the basin's volume under it, faded into the basin's plane and its waves.
    pub fn field(&self, basin: &Basin, waves: Option<&HeightField>) -> Option<ThrownField> {
        let (solver, grid, volume) = (&self.solver, self.solver.grid, self.volume(basin));
        let each = volume / solver.particles.len() as f32;
        let mut densities: Vec<f32> = solver.gather().iter().map(|sum| sum.w * each).collect();
        let mut room = solver.room.clone();
        [&mut densities, &mut room].into_iter().for_each(|values| grid.blur(values, 0.25));
        // Beside the wall there is less room for liquid, and that must not look like less of it.
        densities
            .iter_mut()
            .zip(&room)
            .for_each(|(own, room)| *own = (*own / room.max(0.02)).min(1.2));
        let mut distances: Vec<f32> =
            densities.iter().map(|density| 2.0 * (0.4 - density)).collect();
        extend(&grid, &mut distances, &densities);

        let (to_grid, share) = (self.to_grid(basin.linear), smoothstep(0.0, 1.0, self.share));
        if share < 1.0 {
            for (at, distance) in grid.places().zip(&mut distances) {
                let point = (grid.origin + at.as_vec3() * grid.cell) / self.scale;
                let wave = waves.map_or(0.0, |waves| waves.at(basin.linear * point));
                let flat = (basin.plane.height(point) - wave) / grid.cell;
                *distance = flat + (*distance - flat) * share;
            }
        }
        let swell = swell_for(volume, &distances, &solver.room);
        let node = |(node, at): (usize, glam::UVec3)| {
            let slope = [0, 1, 2].map(|axis| {
                let (back, on) =
                    (usize::from(at[axis] > 0), usize::from(at[axis] + 1 < grid.nodes[axis]));
                let stride = grid.strides()[axis];
                (distances[node + on * stride] - distances[node - back * stride])
                    / (back + on) as f32
            });
            Vec3::from_array(slope).extend((distances[node] - swell) * grid.cell)
        };
        let nodes: Vec<Vec4> = grid.places().enumerate().map(node).collect();
        nodes.iter().all(|node| node.is_finite()).then_some(ThrownField { grid, to_grid, nodes })
    }
}

/// The distance that has `volume` inside it, by bisection. Particles crowd as they land, and thin out in a sheet.
fn swell_for(volume: f32, distances: &[f32], room: &[f32]) -> f32 {
    let (mut low, mut high) = (-1.0, 1.5);
    for _ in 0..8 {
        let swell = 0.5 * (low + high);
        let inside = |(distance, room): (&f32, &f32)| {
            room * (0.5 + 2.0 * (swell - distance)).clamp(0.0, 1.0)
        };
        let found: f32 = distances.iter().zip(room).map(inside).sum();
        *(if found < volume { &mut low } else { &mut high }) = swell;
    }
    0.5 * (low + high)
}

/// Density says nothing of how far off the surface is where there is no liquid, or only liquid. There,
/// two sweeps count the cells to it, on the short side.
fn extend(grid: &Grid, distances: &mut [f32], densities: &[f32]) {
    let is_far = |node: usize| !(0.02..0.8).contains(&densities[node]);
    let mut extra: Vec<f32> =
        (0..distances.len()).map(|at| if is_far(at) { 8.0 } else { -0.3 }).collect();
    let [x, y, z] = grid.strides();
    for node in z..extra.len() {
        extra[node] =
            extra[node].min(extra[node - x].min(extra[node - y]).min(extra[node - z]) + 0.6);
    }
    for node in (0..extra.len() - z).rev() {
        extra[node] =
            extra[node].min(extra[node + x].min(extra[node + y]).min(extra[node + z]) + 0.6);
    }
    for (distance, extra) in distances.iter_mut().zip(extra) {
        *distance += (extra - 0.3).max(0.0).copysign(*distance);
    }
}
