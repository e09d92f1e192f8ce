//! A surface's arrays.

use godot::classes::mesh::ArrayType;
use godot::meta::PackedElement;
use godot::prelude::*;
use wobble_runtime::Part;
use wobble_runtime::glam::{Vec2, Vec3, Vec4};

use crate::convert::{vec3, vector3};

/// As `Mesh.surface_get_arrays` gives them.
#[derive(Clone)]
pub struct Arrays(pub VarArray);

impl Default for Arrays {
    fn default() -> Self {
        Self((0..ArrayType::MAX.ord()).map(|_| Variant::nil()).collect())
    }
}

impl Arrays {
    /// It is empty if the surface has none.
    pub fn get<T: PackedElement>(&self, kind: ArrayType) -> Vec<T>
    where
        PackedArray<T>: FromGodot,
    {
        let array =
            self.0.get(kind.ord() as usize).and_then(|own| own.try_to::<PackedArray<T>>().ok());
        array.map(|own| own.to_vec()).unwrap_or_default()
    }

    pub fn set<T: PackedElement>(&mut self, kind: ArrayType, values: impl IntoIterator<Item = T>)
    where
        PackedArray<T>: ToGodot,
    {
        let array = PackedArray::<T>::from_iter(values);
        self.0.set(
            kind.ord() as usize,
            &if array.is_empty() { Variant::nil() } else { array.to_variant() },
        );
    }

    pub fn vectors(&self, kind: ArrayType) -> Vec<Vec3> {
        self.get(kind).into_iter().map(vec3).collect()
    }

    pub fn set_vectors(&mut self, kind: ArrayType, values: impl IntoIterator<Item = Vec3>) {
        self.set(kind, values.into_iter().map(vector3));
    }

    pub fn uvs(&self, kind: ArrayType) -> Vec<Vec2> {
        self.get::<Vector2>(kind).iter().map(|uv| uv.to_array().into()).collect()
    }

    pub fn colors(&self) -> Vec<Vec4> {
        self.get::<Color>(ArrayType::COLOR)
            .iter()
            .map(|own| Vec4::new(own.r, own.g, own.b, own.a))
            .collect()
    }

    /// Godot's front faces are clockwise, and the runtime's are not.
    pub fn indices(triangles: &[[u32; 3]]) -> PackedInt32Array {
        triangles.iter().flat_map(|&[a, b, c]| [a, c, b].map(|vertex| vertex as i32)).collect()
    }

    pub fn set_triangles(&mut self, triangles: &[[u32; 3]]) {
        self.0.set(ArrayType::INDEX.ord() as usize, &Self::indices(triangles).to_variant());
    }

    pub fn part(&self) -> Part {
        let (positions, mut corners) =
            (self.vectors(ArrayType::VERTEX), self.get::<i32>(ArrayType::INDEX));
        if corners.is_empty() {
            corners.extend(0..positions.len() as i32);
        }
        let triangles =
            corners.chunks_exact(3).map(|own| [own[0], own[2], own[1]].map(|vertex| vertex as u32));
        let (joints, weights) =
            (self.get::<i32>(ArrayType::BONES), self.get::<f32>(ArrayType::WEIGHTS));
        // Of eight, the first four are the heaviest.
        let each = (joints.len() / positions.len().max(1)).max(4);
        let skin =
            joints.chunks_exact(each).zip(weights.chunks_exact(each)).map(|(joints, weights)| {
                let sum = weights[..4].iter().sum::<f32>().max(1e-6);
                [0, 1, 2, 3].map(|at| (joints[at] as u16, weights[at] / sum))
            });
        let mut part = Part::new(positions, triangles.collect());
        (part.normals, part.uvs, part.colors) =
            (self.vectors(ArrayType::NORMAL), self.uvs(ArrayType::TEX_UV), self.colors());
        part.skin = skin.collect();
        part
    }
}
