//! Particles that carry the liquid, and a grid that keeps them from crowding: the FLIP method of Zhu and
//! Bridson (2005), with a pressure that hardly pulls, so that liquid can tear and leave a wall.
//!
//! Lengths are cells, and times are seconds.

use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};

use super::grid::Grid;

const ITERATIONS: usize = 20;
const OVER_RELAXATION: f32 = 1.6;
/// The share of any crowding that a step undoes, and of any room that it lets be filled.
const SPREADING: f32 = 0.2;
const GATHERING: f32 = 0.6;
/// Particles stay this far inside the wall.
const CLEARANCE: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
}

/// The acceleration of loose liquid in a vessel that moves and turns.
pub(super) struct Forces {
    pub at_origin: Vec3,
    pub by_position: Mat3,
    pub by_velocity: Mat3,
    /// Toward where there is more liquid, which stands for surface tension.
    pub cohesion: f32,
    /// The share of a particle's own motion that it loses to its neighbours in a second.
    pub mixing: f32,
}

pub(super) struct Solver {
    pub grid: Grid,
    /// The wall's outward direction at each node, and how far the node is beyond it.
    pub walls: Vec<Vec4>,
    /// The share of each node's neighbourhood that is in the cavity.
    pub room: Vec<f32>,
    pub particles: Vec<Particle>,
    is_open: Vec<bool>,
    /// Those nodes in two colours, as on a chessboard, so that none waits for the pressure of the one before.
    open: Vec<usize>,
    /// As the change of speed that it gives across a cell. The last step's is the next one's first guess.
    pressures: Vec<f32>,
}

impl Solver {
    pub fn new(grid: Grid, walls: Vec<Vec4>, particles: Vec<Particle>) -> Self {
        let is_open = |(at, wall): (glam::UVec3, &Vec4)| {
            wall.w < 0.25 && at.min_element() > 0 && (at + 1).cmplt(grid.nodes).all()
        };
        let is_open: Vec<bool> = grid.places().zip(&walls).map(is_open).collect();
        let of_color = |color: u32| {
            let own =
                grid.places().enumerate().filter(move |(_, at)| at.element_sum() % 2 == color);
            own.map(|(node, _)| node)
        };
        Self {
            open: of_color(0).chain(of_color(1)).filter(|&node| is_open[node]).collect(),
            is_open,
            room: walls.iter().map(|wall| (0.5 - wall.w / 1.4).clamp(0.0, 1.0)).collect(),
            pressures: vec![0.0; grid.len()],
            grid,
            walls,
            particles,
        }
    }

    /// The momentum and the number of the particles at each node.
    pub fn gather(&self) -> Vec<Vec4> {
        let mut sums = vec![Vec4::ZERO; self.grid.len()];
        for particle in &self.particles {
            let (stencil, own) =
                (self.grid.stencil(particle.position), particle.velocity.extend(1.0));
            stencil
                .nodes
                .iter()
                .zip(stencil.weights)
                .for_each(|(&at, weight)| sums[at] += own * weight);
        }
        sums
    }

    /// `volume` is that of all the liquid.
    pub fn step(&mut self, forces: &Forces, volume: f32, dt: f32) {
        for Particle { position, velocity } in &mut self.particles {
            let turning = forces.by_position * *position + forces.by_velocity * *velocity;
            *velocity += (forces.at_origin + turning) * dt;
        }
        let (sums, strides) = (self.gather(), self.grid.strides());
        let each = volume / self.particles.len().max(1) as f32;
        let densities: Vec<f32> =
            sums.iter().zip(&self.room).map(|(sum, room)| sum.w * each / room.max(0.3)).collect();
        let density = |node: usize| densities[node];
        let wet: Vec<usize> =
            self.open.iter().copied().filter(|&node| sums[node].w > 0.0).collect();
        // The speed through the face between a wet node and its neighbour.
        let flow = |node: usize, other: usize, axis: usize| match self.is_open[other] {
            true => (sums[node][axis] + sums[other][axis]) / (sums[node].w + sums[other].w),
            false => 0.0,
        };

        let mut pressures = vec![0.0; sums.len()];
        let equation = |&node: &usize| {
            let (mut inflow, mut faces) = (0.0, 0.0);
            for (axis, stride) in strides.into_iter().enumerate() {
                inflow += flow(node, node - stride, axis) - flow(node, node + stride, axis);
                faces +=
                    f32::from(self.is_open[node - stride]) + f32::from(self.is_open[node + stride]);
            }
            let crowding = density(node) - 1.0;
            let relief = crowding * if crowding > 0.0 { SPREADING } else { GATHERING } / dt;
            pressures[node] = 0.7 * self.pressures[node];
            (node, inflow + relief.min(0.3 / dt), 1.0 / faces.max(1.0))
        };
        let equations: Vec<(usize, f32, f32)> = wet.iter().map(equation).collect();
        let [_, row, layer] = strides;
        for _ in 0..ITERATIONS {
            for &(node, source, per_face) in &equations {
                let pair = |stride: usize| pressures[node - stride] + pressures[node + stride];
                let balanced = (pair(row) + pair(layer) + source + pair(1)) * per_face;
                pressures[node] =
                    (pressures[node] + OVER_RELAXATION * (balanced - pressures[node])).max(0.0);
            }
        }

        // In w, 1 marks the nodes that have a velocity.
        let (mut velocities, mut changes) =
            (vec![Vec4::ZERO; sums.len()], vec![Vec4::ZERO; sums.len()]);
        for &node in &wet {
            let before = sums[node].xyz() / sums[node].w;
            let change = Vec3::from_array([0, 1, 2].map(|axis| {
                let side = |other: usize, sign: f32| match self.is_open[other] {
                    true => {
                        let pull = forces.cohesion
                            * dt
                            * (density(other).min(1.0) - density(node).min(1.0));
                        sign * (pressures[node] - pressures[other] + pull)
                    }
                    // A wall stops what runs into it, and lets go of what does not.
                    false => -sign * (sign * before[axis]).max(0.0),
                };
                0.5 * (side(node + strides[axis], 1.0) + side(node - strides[axis], -1.0))
            }));
            (velocities[node], changes[node]) = ((before + change).extend(1.0), change.extend(1.0));
        }
        self.pressures = pressures;
        self.carry(&velocities, &changes, (-forces.mixing * dt).exp(), dt);
    }

    fn carry(&mut self, velocities: &[Vec4], changes: &[Vec4], own_share: f32, dt: f32) {
        let last = (self.grid.nodes - 1).as_vec3();
        for Particle { position, velocity } in &mut self.particles {
            let stencil = self.grid.stencil(*position);
            let (common, change) = (stencil.blend(velocities), stencil.blend(changes));
            if common.w > 1e-3 {
                *velocity =
                    (common.xyz() / common.w).lerp(*velocity + change.xyz() / change.w, own_share);
            }
            *velocity = velocity.clamp_length_max(2.5 / dt);
            *position = (*position + *velocity * dt).clamp(Vec3::ZERO, last);
            for _ in 0..2 {
                let stencil = self.grid.stencil(*position);
                if self.walls[stencil.nodes[0]].w < -2.0 {
                    break;
                }
                let wall = stencil.blend(&self.walls);
                if wall.w < -CLEARANCE {
                    break;
                }
                let outward = wall.xyz().normalize_or_zero();
                *position -= outward * (wall.w + CLEARANCE);
                *velocity -= outward * outward.dot(*velocity).max(0.0);
            }
        }
    }
}
