use glam::{Affine3A, Vec3};

/// The points where `normal · p = offset`. "Below" is the side away from the normal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Plane {
    /// Need not have unit length; heights scale with it.
    pub normal: Vec3,
    /// The value of `normal · p` on the plane.
    pub offset: f32,
}

impl Plane {
    /// The plane with this normal that holds `point`.
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        let offset = normal.dot(point);
        Self { normal, offset }
    }

    /// How far `point` is above the plane, in lengths of the normal.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    /// The point of the plane that is nearest to `point`.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec3 {
        point - self.normal * (self.height(point) / self.normal.length_squared())
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box round the finite points; a point at the origin if there are none.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points
            .into_iter()
            .filter(|point| point.is_finite())
            .map(|point| (point, point))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .map_or_else(Self::default, |(min, max)| Self { min, max })
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of each side.
    #[inline]
    pub fn extent(&self) -> Vec3 {
        self.max - self.min
    }

    /// The longest side.
    #[inline]
    pub fn size(&self) -> f32 {
        self.extent().max_element()
    }

    /// The box with this much more on every side.
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether the two have a point in common.
    pub fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }

    /// The eight corners, after `transform`.
    pub fn corners(&self, transform: Affine3A) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            let high = glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0);
            transform.transform_point3(Vec3::select(high, self.max, self.min))
        })
    }
}

/// WGSL's `smoothstep`: 0 at `from`, 1 at `to`, and level at both.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The share of a gap that closes in `dt` under exponential decay.
pub fn approach(dt: f32, time_constant: f32) -> f32 {
    1.0 - (-dt / time_constant).exp()
}

/// A repeatable value in `0..1` that looks unrelated for neighbouring seeds.
pub fn scatter(seed: u32) -> f32 {
    let mut bits = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Points of the unit cube, any run of which covers it evenly: Roberts's sequence.
pub fn spread_evenly(index: u32) -> Vec3 {
    let steps =
        glam::DVec3::new(0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_970);
    (steps * f64::from(index) + 0.5).fract().as_vec3()
}

/// Smooth, and within 0.02 of the sine at a fraction of its cost.
#[inline]
pub fn rough_sine(radians: f32) -> f32 {
    let turns = radians * (0.5 * std::f32::consts::FRAC_1_PI) - 0.25;
    let zigzag = 4.0 * ((turns - turns as i32 as f32).abs() - 0.5).abs() - 1.0;
    zigzag * (1.5 - 0.5 * zigzag * zigzag)
}
