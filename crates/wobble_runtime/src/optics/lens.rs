//! A refracting body's shape, as a texture and the numbers that go with it.

use glam::{Affine3A, Mat3, UVec2, Vec3, Vec3Swizzles, Vec4};
use half::f16;
use wobble_core::internal::Bounds;
use wobble_core::internal::vessel::{Glass, Vessel, WallFields};

use super::hull::{ShadedMesh, hull};
use super::{GlassLook, Wrap};
use crate::part::Part;
use crate::record::{Record, pack};

crate::record! {
    /// Lengths are in cells of the walls' fields, in whose space the body stands along Y.
    #[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
    pub(super) struct LensRecord {
        /// With the next two, the rows that take a point of the mesh into that space.
        row_x: Vec3,
        offset_x: f32,
        row_y: Vec3,
        offset_y: f32,
        row_z: Vec3,
        offset_z: f32,
        /// Where the first node is.
        corner: Vec3,
        /// How many slices lie side by side in the texture.
        columns: f32,
        /// The number of nodes along each axis.
        nodes: Vec3,
        /// The row of the texture at which the inner wall's field starts.
        inner_row: f32,
        /// With `high`, the box round the body.
        low: Vec3,
        /// The height of the mouth.
        brim: f32,
        high: Vec3,
        /// The length of the path in glass for which `tint` and `haze` are given.
        depth: f32,
        /// What white looks like through the glass.
        tint: Vec3,
        /// The share of the background that the glass hides by scattering.
        haze: f32,
        /// Of the glass, for each metre, on top of its tint.
        absorption: Vec3,
        /// The angle that the glass blurs by, in radians.
        blur: f32,
        /// The light that the glass gives off.
        radiance: Vec3,
        /// Its index of refraction.
        index: f32,
    }
}

/// Texels of red, green, blue and alpha, row by row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// In texels.
    pub size: UVec2,
    /// In the format that its source names.
    pub bytes: Vec<u8>,
}

/// What rays need to know of a body's shape.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Lens {
    from_model: Affine3A,
    record: LensRecord,
    is_turned: bool,
    bounds: Bounds,
}

/// What is worked out with a [`Lens`], to be handed to the engine once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LensParts {
    /// Its numbers.
    pub lens: Lens,
    /// The fields of its walls, as 16-bit floats, to be sampled linearly.
    pub walls: Picture,
    /// What to draw for a vessel's glass, if it has any. A normal of length 2 marks the mouth.
    pub hull: Option<ShadedMesh>,
    /// Where labels may lie on that glass.
    pub wrap: Wrap,
}

impl Lens {
    /// The length of [`Self::texels`].
    pub const TEXELS: usize = LensRecord::LAYOUT.texels();

    /// For a solid mesh, in its own space. `None` if it has no volume to refract in.
    pub fn of_solid(part: &Part) -> Option<LensParts> {
        let glass = glass_of(part);
        let bounds = glass.mesh.bounds();
        let is_solid = (1e-9..1e9).contains(&bounds.size())
            && bounds.extent().min_element() > 0.02 * bounds.size();
        let fields = is_solid.then(|| WallFields::new(&glass, None))?;
        let (lens, walls) = Self::of_fields(&fields, fields.bounds.extent().xz().min_element());
        (fields.outer.iter().any(|node| node.w < -1.5)).then(|| LensParts {
            lens,
            walls,
            hull: None,
            wrap: Wrap::default(),
        })
    }

    /// `glass` may be empty. `parts` are all of the prop's, each with whether it is part of the glass.
    pub(crate) fn of_vessel(glass: &Glass, vessel: &Vessel, parts: &[(&Part, bool)]) -> LensParts {
        let fields = WallFields::new(glass, Some(vessel));
        let (lens, walls) = Self::of_fields(&fields, 2.0 * fields.thickness);
        let hull =
            (!glass.mesh.triangles.is_empty()).then(|| hull(glass, vessel.openings(), &fields));
        let wrap = hull.as_ref().map(|_| Wrap::new(&fields, parts)).unwrap_or_default();
        LensParts { lens, walls, hull, wrap }
    }

    fn of_fields(fields: &WallFields, depth: f32) -> (Self, Picture) {
        // Slices lie side by side, as a 2D texture is what every engine has.
        let dims = fields.dims;
        let columns = ((2 * dims.y * dims.z / dims.x).isqrt()).clamp(1, dims.z);
        let inner_row = dims.y * dims.z.div_ceil(columns);
        let size =
            UVec2::new(dims.x * columns, inner_row * if fields.inner.is_empty() { 1 } else { 2 });
        let mut texels = vec![[0u16; 4]; size.element_product() as usize];
        for (field, first_row) in [(&fields.outer, 0), (&fields.inner, inner_row)] {
            for (row, nodes) in (0..).zip(field.chunks(dims.x as usize)) {
                let (y, slice) = (row % dims.y, row / dims.y);
                let start =
                    (first_row + slice / columns * dims.y + y) * size.x + slice % columns * dims.x;
                for (texel, node) in texels[start as usize..].iter_mut().zip(nodes) {
                    *texel = node.to_array().map(|value| f16::from_f32(value).to_bits());
                }
            }
        }
        let (rows, offset) =
            (Mat3::from(fields.from_model.matrix3).transpose(), fields.from_model.translation);
        let record = LensRecord {
            row_x: rows.x_axis,
            offset_x: offset.x,
            row_y: rows.y_axis,
            offset_y: offset.y,
            row_z: rows.z_axis,
            offset_z: offset.z,
            corner: fields.corner,
            columns: columns as f32,
            nodes: dims.as_vec3(),
            inner_row: inner_row as f32,
            low: fields.bounds.min,
            brim: fields.brim.map_or(1e4, |brim| brim.offset),
            high: fields.bounds.max,
            depth,
            tint: Vec3::ONE,
            haze: 0.0,
            absorption: Vec3::ZERO,
            blur: 0.0,
            radiance: Vec3::ZERO,
            index: 1.0,
        };
        let lens = Self {
            from_model: fields.from_model,
            record,
            is_turned: fields.is_turned,
            bounds: Bounds::of(fields.bounds.corners(fields.from_model.inverse())),
        };
        (lens, Picture { size, bytes: bytemuck::cast_slice(&texels).to_vec() })
    }

    /// Whether the body is round, and its fields are one slice: WGSL's `TURNED`.
    pub fn is_turned(&self) -> bool {
        self.is_turned
    }

    /// Round the body, in its mesh's space.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The way that the body stands, in its mesh's space.
    pub(crate) fn axis(&self) -> Vec3 {
        self.from_model.matrix3.transpose().y_axis.normalize().into()
    }

    /// What WGSL's `unpack_lens_record` takes.
    pub fn texels(&self, look: &GlassLook) -> [Vec4; Self::TEXELS] {
        let GlassLook { tint, haze, absorption, radiance, index, .. } = *look;
        let record = LensRecord {
            tint,
            haze,
            absorption,
            radiance,
            index,
            blur: look.blur(),
            ..self.record
        };
        let mut texels = [Vec4::ZERO; Self::TEXELS];
        pack(&record, &mut texels);
        texels
    }
}

/// A part in its own space, with the normals that it is shaded by.
pub(crate) fn glass_of(part: &Part) -> Glass {
    let mesh = part.mesh();
    let normals: Option<Vec<Vec3>> = part.normals.iter().map(|it| it.try_normalize()).collect();
    match normals.filter(|normals| normals.len() == mesh.positions.len()) {
        Some(normals) => Glass { mesh, normals },
        None => Glass::creased(&mesh),
    }
}

/// Whether no joint bends a part, though one may carry it.
pub(crate) fn is_rigid(part: &Part) -> bool {
    let mut joints = part.skin.iter().flatten().filter(|(_, weight)| *weight > 0.05);
    joints.next().is_none_or(|(first, _)| joints.all(|(joint, _)| joint == first))
}
