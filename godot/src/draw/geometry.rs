//! The runtime's meshes as Godot's surfaces.

use std::ops::{Add, Mul};

use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayType, BlendShapeMode};
use godot::classes::rendering_server::{ArrayCustomFormat, ArrayFormat, PrimitiveType};
use godot::prelude::*;
use wobble_runtime::deform::{PreparedMesh, least_pixel};
use wobble_runtime::glam::{Affine3A, Vec3, Vec4};
use wobble_runtime::optics::ShadedMesh;
use wobble_runtime::portable::{Levels, MOST_INSTANCED_TRIANGLES, attribute_name};

use super::server::server;
use crate::model::{Arrays, Surface};

/// What stands for the mesh of one node.
pub struct Substitute {
    /// Only this can be given morphs. Its surfaces are added in the server.
    pub mesh: Gd<ArrayMesh>,
    pub surfaces: i32,
    pub morphs: i32,
    /// Whether a morph gives whole positions, and not offsets.
    is_whole: bool,
}

/// A surface that is being made.
#[derive(Default)]
pub struct Geometry {
    pub arrays: Arrays,
    morphs: Vec<Arrays>,
    levels: VarDictionary,
    /// A deformed mesh's, for each vertex in turn, and their names.
    pub attributes: (Vec<Vec4>, Vec<String>),
}

impl Substitute {
    pub fn new(source: &Surface) -> Self {
        let own = source.mesh.clone().try_cast::<ArrayMesh>().ok();
        let (morphs, is_whole) = own.map_or((0, false), |own| {
            (own.get_blend_shape_count(), own.get_blend_shape_mode() == BlendShapeMode::NORMALIZED)
        });
        let mut mesh = ArrayMesh::new_gd();
        mesh.set_blend_shape_mode(if is_whole {
            BlendShapeMode::NORMALIZED
        } else {
            BlendShapeMode::RELATIVE
        });
        (0..morphs).for_each(|index| mesh.add_blend_shape(&index.to_string()));
        Self { mesh, surfaces: 0, morphs, is_whole }
    }

    /// As it is, with its levels of detail.
    pub fn copy(&mut self, source: &Surface) {
        server().mesh_add_surface(
            self.mesh.get_rid(),
            &server().mesh_get_surface(source.mesh.get_rid(), source.index),
        );
        self.surfaces += 1;
    }

    pub fn add(&mut self, geometry: &Geometry) {
        // Every surface must have every morph, though it does not move.
        let mut still = Arrays::default();
        for kind in [ArrayType::VERTEX, ArrayType::NORMAL].into_iter().filter(|_| self.morphs > 0) {
            still.set_vectors(
                kind,
                geometry.arrays.vectors(kind).into_iter().map(|own| own * f32::from(self.is_whole)),
            );
        }
        let morphs = (0..self.morphs as usize)
            .map(|index| geometry.morphs.get(index).unwrap_or(&still).0.to_variant());
        geometry.add_to(self.mesh.get_rid(), &morphs.collect());
        self.surfaces += 1;
    }
}

impl Geometry {
    pub fn add_to(&self, mesh: Rid, morphs: &VarArray) {
        let shifts =
            [ArrayFormat::CUSTOM0_SHIFT, ArrayFormat::CUSTOM1_SHIFT, ArrayFormat::CUSTOM2_SHIFT]
                .into_iter()
                .zip(ArrayType::CUSTOM0.ord()..);
        let given = shifts.filter(|(_, kind)| !self.arrays.0.at(*kind as usize).is_nil());
        let mut format = given.fold(0, |bits, (shift, _)| {
            bits | (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << shift.ord()
        });
        if self.arrays.get::<i32>(ArrayType::BONES).len()
            > 4 * self.arrays.get::<Vector3>(ArrayType::VERTEX).len()
        {
            format |= ArrayFormat::FLAG_USE_8_BONE_WEIGHTS.ord();
        }
        let mut server = server();
        let surface =
            server.mesh_add_surface_from_arrays_ex(mesh, PrimitiveType::TRIANGLES, &self.arrays.0);
        surface
            .blend_shapes(morphs)
            .lods(&self.levels)
            .compress_format(ArrayFormat::from_ord(format))
            .done();
    }

    /// Godot's own normals are unit vectors, and the length of one of these is a mark.
    pub fn set_custom(&mut self, slot: i32, values: impl IntoIterator<Item = Vec4>) {
        self.arrays.set(
            ArrayType::from_ord(ArrayType::CUSTOM0.ord() + slot),
            values.into_iter().flat_map(|own| own.to_array()),
        );
    }

    /// A part's own, for one of a vessel's programs.
    pub fn of_part(source: &Surface) -> Self {
        let morphs = source
            .mesh
            .surface_get_blend_shape_arrays(source.index)
            .iter_shared()
            .map(Arrays)
            .collect();
        let mut own = Self { arrays: source.arrays(), morphs, ..Self::default() };
        let [positions, normals] =
            [ArrayType::VERTEX, ArrayType::NORMAL].map(|kind| own.arrays.vectors(kind));
        for (slot, values) in [normals, positions, Vec::new(), Vec::new()].into_iter().enumerate() {
            own.set_custom(slot as i32, values.into_iter().map(|own| own.extend(0.0)));
        }
        own
    }

    /// One of a vessel's forms. `to_mesh` puts it in its holder's mesh, where Godot culls and sorts it.
    pub fn of_form(Levels { fine, coarse }: &Levels, to_mesh: Affine3A, width: f32) -> Self {
        let meshes = Vec::from_iter([fine].into_iter().chain(coarse.as_ref().map(|own| &own.1)));
        let joined = |of: fn(&ShadedMesh) -> &Vec<Vec3>| {
            Vec::from_iter(meshes.iter().flat_map(|mesh| of(mesh)).copied())
        };
        let (positions, normals) = (joined(|mesh| &mesh.positions), joined(|mesh| &mesh.normals));
        let (mut own, slopes) = (Self::default(), to_mesh.matrix3.inverse().transpose());
        own.arrays.set_vectors(
            ArrayType::VERTEX,
            positions.iter().map(|&at| to_mesh.transform_point3(at)),
        );
        own.arrays.set_vectors(
            ArrayType::NORMAL,
            normals.iter().map(|&normal| (slopes * normal).normalize_or(Vec3::Y)),
        );
        own.set_custom(0, normals.iter().map(|own| own.extend(0.0)));
        own.set_custom(1, positions.iter().map(|own| own.extend(0.0)));
        // Godot turns the faces of a mirrored node over, though the vessel is not mirrored.
        let wound = |triangles: &[[u32; 3]], first: u32| {
            Vec::from_iter(triangles.iter().map(|&[a, b, c]| {
                if to_mesh.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }
                    .map(|at| at + first)
            }))
        };
        own.arrays.set_triangles(&wound(&fine.triangles, 0));
        if let Some((pixels, mesh)) = coarse {
            let pixel = width * wobble_runtime::mean_scale(&to_mesh) / pixels;
            own.levels
                .set(pixel, &Arrays::indices(&wound(&mesh.triangles, fine.positions.len() as u32)));
        }
        own
    }

    /// With the source's other arrays and its morphs carried across.
    pub fn of_prepared(mesh: &PreparedMesh, source: &Surface, drops_colors: bool) -> Self {
        let (given, mut own) = (source.arrays(), Self::default());
        let tangents_in = |arrays: &Arrays| {
            mixed(
                mesh,
                &Vec::from_iter(
                    arrays.get::<f32>(ArrayType::TANGENT).chunks_exact(4).map(Vec4::from_slice),
                ),
            )
        };
        let old_tangents = tangents_in(&given);
        let tangents = Vec::from_iter(mesh.normals.iter().enumerate().map(|(vertex, &normal)| {
            let old = old_tangents.get(vertex).copied().unwrap_or(Vec4::W);
            old.truncate()
                .reject_from(normal)
                .normalize_or(normal.any_orthogonal_vector())
                .extend(1f32.copysign(old.w))
        }));
        own.arrays.set_vectors(ArrayType::VERTEX, mesh.positions.iter().copied());
        own.arrays.set_vectors(ArrayType::NORMAL, mesh.normals.iter().copied());
        own.arrays.set(ArrayType::TANGENT, tangents.iter().flat_map(Vec4::to_array));
        for kind in [ArrayType::TEX_UV, ArrayType::TEX_UV2] {
            own.arrays.set(
                kind,
                mixed(mesh, &given.uvs(kind)).into_iter().map(|uv| Vector2::new(uv.x, uv.y)),
            );
        }
        let colors = mixed(mesh, &given.colors()).into_iter().filter(|_| !drops_colors);
        own.arrays
            .set(ArrayType::COLOR, colors.map(|own| Color::from_rgba(own.x, own.y, own.z, own.w)));
        own.arrays.set(ArrayType::BONES, mesh.skin.iter().flatten().map(|own| i32::from(own.0)));
        own.arrays.set(ArrayType::WEIGHTS, mesh.skin.iter().flatten().map(|own| own.1));
        for given in
            source.mesh.surface_get_blend_shape_arrays(source.index).iter_shared().map(Arrays)
        {
            let (mut morph, normals) =
                (Arrays::default(), mixed(mesh, &given.vectors(ArrayType::NORMAL)));
            morph.set_vectors(ArrayType::VERTEX, mixed(mesh, &given.vectors(ArrayType::VERTEX)));
            morph.set_vectors(
                ArrayType::NORMAL,
                if normals.is_empty() { mesh.normals.clone() } else { normals },
            );
            morph.set(ArrayType::TANGENT, tangents.iter().flat_map(Vec4::to_array));
            own.morphs.push(morph);
        }

        let instances =
            source.multimesh.as_ref().map_or(0, |own| own.get_instance_count() as usize);
        let count = mesh
            .levels
            .iter()
            .skip(1)
            .take_while(|level| instances * level.1.len() <= MOST_INSTANCED_TRIANGLES)
            .count()
            + 1;
        let edges = Vec::from_iter(mesh.levels.iter().map(|level| level.0));
        if let Some((finest, coarser)) = mesh.levels.get(..count).and_then(<[_]>::split_last) {
            own.arrays.set_triangles(&finest.1);
            for (index, level) in
                coarser.iter().enumerate().filter(|(_, level)| level.1.len() < finest.1.len())
            {
                own.levels.set(least_pixel(&edges, index), &Arrays::indices(&level.1));
            }
        }

        let mut columns = Vec::from_iter(mesh.attributes.iter().map(|(name, values)| {
            (attribute_name(*name), Vec::from_iter(values.iter().copied().map(Vec4::from)))
        }));
        if !mesh.skin.is_empty() {
            let column = |of: fn((u16, f32)) -> f32| {
                mesh.skin.iter().map(|own| own.map(of).into()).collect()
            };
            columns.extend([
                ("joints".into(), column(|own| own.0.into())),
                ("weights".into(), column(|own| own.1)),
            ]);
        }
        let rows = (0..mesh.positions.len()).flat_map(|vertex| {
            columns.iter().map(move |own| own.1.get(vertex).copied().unwrap_or_default())
        });
        own.attributes = (rows.collect(), columns.iter().map(|own| own.0.clone()).collect());
        own
    }
}

/// The values of a part's vertices at those of its prepared mesh, or none if it has none.
fn mixed<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    mesh: &PreparedMesh,
    values: &[T],
) -> Vec<T> {
    let each = mesh.sources().iter().map(|blend| {
        let [a, b, c] = [0, 1, 2].map(|corner| {
            Some(*values.get(blend.vertices[corner] as usize)? * blend.weights[corner])
        });
        Some(a? + b? + c?)
    });
    each.collect::<Option<_>>().unwrap_or_default()
}
