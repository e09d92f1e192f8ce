//! The meshes of a built-in shape, as assets and as a [`Document`].

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use serde_json::json;
use wobble_core::internal::mesh::{TriMesh, creased_normals};

use super::{Form, Model, Origin};
use crate::glb::{Document, Values};

/// A named mesh with its material, before they are assets.
pub(super) struct Piece {
    pub name: String,
    pub mesh: Mesh,
    pub material: StandardMaterial,
}

impl Model {
    pub(super) fn of_pieces(world: &mut World, pieces: Vec<Piece>) -> Self {
        let mut document = Document { is_bare: true, ..Document::empty() };
        let as_assets = |(node, piece): (usize, Piece)| {
            piece.add_to(&mut document);
            let mesh = world.resource_mut::<Assets<Mesh>>().add(piece.mesh);
            let material = world.resource_mut::<Assets<StandardMaterial>>().add(piece.material);
            let origin = Origin { node, primitive: Some(0) };
            (Name::new(piece.name), origin, Mesh3d(mesh), MeshMaterial3d(material))
        };
        let form = Form::Pieces(pieces.into_iter().enumerate().map(as_assets).collect());
        Self { document: document.into(), form }
    }
}

impl Piece {
    pub fn add_to(&self, document: &mut Document) {
        let read = |attribute| match self.mesh.attribute(attribute)? {
            VertexAttributeValues::Float32x2(values) => Some(Values::of(values.iter().copied())),
            VertexAttributeValues::Float32x3(values) => Some(Values::of(values.iter().copied())),
            VertexAttributeValues::Float32x4(values) => Some(Values::of(values.iter().copied())),
            _ => None,
        };
        let indices = self.mesh.indices().into_iter().flat_map(|indices| indices.iter());
        let geometry = TriMesh {
            positions: read(Mesh::ATTRIBUTE_POSITION).iter().flat_map(Values::vectors).collect(),
            triangles: indices.map(|at| at as u32).collect::<Vec<u32>>().as_chunks().0.to_vec(),
        };
        let named = [
            ("NORMAL", Mesh::ATTRIBUTE_NORMAL),
            ("TEXCOORD_0", Mesh::ATTRIBUTE_UV_0),
            ("COLOR_0", Mesh::ATTRIBUTE_COLOR),
        ];
        let attributes = named.into_iter().filter_map(|(name, own)| Some((name, read(own)?)));
        let material = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": self.material.base_color.to_linear().to_vec4(),
                "metallicFactor": self.material.metallic,
                "roughnessFactor": self.material.perceptual_roughness,
            },
            "doubleSided": self.material.cull_mode.is_none(),
        });
        let material = document.glb.share("materials", material);
        document.add_mesh(&self.name, &geometry, attributes.collect(), material);
    }
}

/// A mesh of these triangles with normals worked out, and perhaps a UV for each vertex.
pub(super) fn shaded(geometry: &TriMesh, uvs: Option<&[Vec2]>) -> Mesh {
    let (remesh, normals) = creased_normals(geometry);
    assemble(&remesh.apply(geometry), normals, uvs.map(|uvs| remesh.mix(uvs)))
}

pub(super) fn assemble(geometry: &TriMesh, normals: Vec<Vec3>, uvs: Option<Vec<Vec2>>) -> Mesh {
    let mut mesh = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, geometry.positions.clone())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(bevy::mesh::Indices::U32(
            geometry.triangles.as_flattened().to_vec(),
        ));
    uvs.into_iter().for_each(|uvs| mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs));
    mesh
}
