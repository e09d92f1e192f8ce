//! The triangles that loose liquid is drawn with.

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4};
use wobble_core::internal::mesh::{TriMesh, revolve};
use wobble_core::internal::pour::Substance;

/// Loose liquid as a mesh, for `poured.wgsl`. Every list but the last has an item for each vertex.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PouredMesh {
    /// In the world.
    pub origin: Vec3,
    /// Measured from there.
    pub positions: Vec<Vec3>,
    /// Unit normals.
    pub normals: Vec<Vec3>,
    /// The linear colour of so much of it as there is here, and the share of the background that it hides.
    pub colors: Vec<Vec4>,
    /// The light that it gives off, and how much of it is foam.
    pub glows: Vec<Vec4>,
    /// A place in the pattern of its ripples, which moves with it; their slope; and 1 inside a vessel. For
    /// a puddle, the place is from where it is struck, and the last is the phase of its rings.
    pub ripples: Vec<Vec4>,
    /// Three for each triangle. There is always one.
    pub indices: Vec<u32>,
}

/// What a vertex looks like.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub substance: Substance,
    /// Of the liquid there, over its vessel's width.
    pub widths: f32,
    pub foam: f32,
    pub ripples: Vec4,
}

/// A ball of radius 1 for spray, and a rounder one for drops.
static BALLS: LazyLock<[TriMesh; 2]> = LazyLock::new(|| {
    [(4, 6), (6, 10)].map(|(rows, sides)| {
        let ring = |row: u8| Vec2::from_angle(PI * (f32::from(row) / f32::from(rows) - 0.5));
        let profile: Vec<Vec2> =
            (0..=rows).map(|row| ring(row).max(Vec2::new(0.0, -1.0))).collect();
        revolve(&profile, sides).welded()
    })
});

impl PouredMesh {
    pub(super) fn at(origin: Vec3) -> Self {
        Self { origin, ..Self::default() }
    }

    /// The index that the next vertex will have.
    pub(super) fn next(&self) -> u32 {
        self.positions.len() as u32
    }

    /// `position` is in the world. The looks are given apart, as many vertices share one.
    pub(super) fn vertex(&mut self, position: Vec3, normal: Vec3) {
        self.positions.push(position - self.origin);
        self.normals.push(normal);
    }

    /// Gives this look to the vertices that have none yet.
    pub(super) fn paint(&mut self, Look { substance, widths, foam, ripples }: Look) {
        // A thread is far paler than a glassful. The eye expects less of that than physics gives.
        let (depth, count) = (widths.max(1e-6).powf(0.36).min(1.5), self.positions.len());
        let opacity = (1.0 - (1.0 - substance.opacity).max(0.0).powf(0.6 * depth))
            .max(substance.opacity.powi(2));
        let color = substance.color.max(Vec3::splat(0.002)).powf(depth + (1.0 - depth) * opacity);
        self.colors.resize(count, color.extend(opacity));
        self.glows.resize(count, (substance.glow * (1.0 - (-1.6 * depth).exp())).extend(foam));
        self.ripples.resize(count, ripples);
    }

    /// Joins the last two rings of `sides` vertices.
    pub(super) fn join_rings(&mut self, sides: u32) {
        let first = self.next() - 2 * sides;
        for side in 0..sides {
            let (here, next) = (first + side, first + (side + 1) % sides);
            self.indices.extend([here, next, next + sides, here, next + sides, here + sides]);
        }
    }

    /// A ball that is drawn out by `stretch`, keeping its volume.
    pub(super) fn ball(&mut self, center: Vec3, radius: f32, stretch: Vec3, look: Look) {
        let (ball, first) = (&BALLS[usize::from(radius > 0.0028)], self.next());
        let (axis, more) = stretch.normalize_and_length();
        let (long, wide) = (1.0 + more, (1.0 + more).sqrt().recip());
        for &point in &ball.positions {
            let along = axis * axis.dot(point);
            let normal = (along / long + (point - along) / wide).normalize_or(Vec3::Y);
            self.vertex(center + (along * long + (point - along) * wide) * radius, normal);
        }
        self.indices.extend(ball.triangles.as_flattened().iter().map(|index| first + index));
        self.paint(look);
    }

    /// Makes it fit to upload.
    pub(super) fn finished(mut self) -> Self {
        if !self.positions.iter().all(|position| position.is_finite()) || self.indices.is_empty() {
            self = Self::default();
            self.vertex(Vec3::ZERO, Vec3::Y);
            self.paint(Look {
                substance: Substance::default(),
                widths: 0.0,
                foam: 0.0,
                ripples: Vec4::ZERO,
            });
            self.indices.extend([0; 3]);
        }
        self
    }
}
