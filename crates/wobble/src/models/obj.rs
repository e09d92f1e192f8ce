//! Wavefront OBJ files, with or without their materials.

use std::path::Path;

use bevy::prelude::*;
use wobble_core::internal::mesh::{TriMesh, creased_normals};

use super::{Pictures, Piece, assemble};
use crate::error::{Outcome, failure};
use crate::inputs::Inputs;
use crate::limits::{MOST_TRIANGLES, too_many_triangles};
use crate::paths::resolve;

pub(super) fn read(world: &mut World, path: &Path, inputs: &Inputs) -> Outcome<Vec<Piece>> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let bytes = inputs
        .read(path)
        .map_err(|error| failure!("cannot read {}: {error}; check the path", path.display()))?;
    let text = as_text(&bytes);
    let library = |name: &Path| {
        let path = resolve(folder, &name.to_string_lossy());
        let bytes = inputs.read(&path).map_err(|_| tobj::LoadError::OpenFileFailed);
        let materials = bytes.and_then(|bytes| tobj::load_mtl_buf(&mut as_text(&bytes).as_bytes()));
        materials.inspect_err(|error| {
            warn!("cannot read {}: {error}; a plain material is used", path.display())
        })
    };
    let (models, materials) =
        tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, library).map_err(
            |error| failure!("cannot read {}: {error}; export it again as OBJ", path.display()),
        )?;
    let triangles: usize = models.iter().map(|model| model.mesh.indices.len() / 3).sum();
    let finite = models.iter().flat_map(|model| &model.mesh.positions).all(|x| x.is_finite());
    let problem = match triangles {
        0 => Some("it has no faces; export it with its meshes".into()),
        1..=MOST_TRIANGLES => (!finite).then(|| "a vertex is not finite; export it again".into()),
        _ => Some(too_many_triangles()),
    };
    if let Some(problem) = problem {
        return Err(failure!("cannot read {}: {problem}", path.display()));
    }
    if text.lines().any(|line| line.starts_with("l ") || line.starts_with("p ")) {
        warn!("{}: its points and lines are left out", path.display());
    }
    let materials = materials.unwrap_or_default();

    let mut pictures = Pictures::new(folder);
    let piece = |model: tobj::Model| {
        let source = model.mesh.material_id.and_then(|index| materials.get(index));
        let texture = source.and_then(|source| source.diffuse_texture.as_deref());
        let texture = texture.and_then(|name| {
            pictures.color(world, name).inspect_err(|problem| warn!("{problem}")).ok()
        });
        let plain = if texture.is_some() {
            [1.0; 3]
        } else {
            source.and_then(|source| source.diffuse).unwrap_or([0.62; 3])
        };
        let material = StandardMaterial {
            base_color: LinearRgba::from_f32_array_no_alpha(plain).into(),
            base_color_texture: texture,
            perceptual_roughness: 0.35,
            ..default()
        };
        Piece {
            material_name: source.map(|source| source.name.clone()),
            mesh: mesh(&model.mesh),
            name: model.name,
            material,
        }
    };
    Ok(models.into_iter().filter(|model| !model.mesh.indices.is_empty()).map(piece).collect())
}

fn as_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

fn mesh(source: &tobj::Mesh) -> Mesh {
    let vectors = |values: &[f32]| {
        values.as_chunks().0.iter().copied().map(Vec3::from).collect::<Vec<Vec3>>()
    };
    let geometry = TriMesh {
        positions: vectors(&source.positions),
        triangles: source.indices.as_chunks().0.to_vec(),
    };
    let count = geometry.positions.len();
    let uvs: Vec<Vec2> =
        source.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v)).collect();
    let (normals, colors) = (vectors(&source.normals), vectors(&source.vertex_color));

    let (remesh, normals) = if normals.len() == count {
        (wobble_core::internal::mesh::refine(&geometry, f32::MAX), normals)
    } else {
        creased_normals(&geometry)
    };
    let mut mesh =
        assemble(&remesh.apply(&geometry), normals, (uvs.len() == count).then(|| remesh.mix(&uvs)));
    if colors.len() == count {
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_COLOR,
            remesh.mix(&colors).iter().map(|color| color.extend(1.0)).collect::<Vec<Vec4>>(),
        );
    }
    mesh
}
