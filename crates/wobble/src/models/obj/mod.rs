//! Reads a Wavefront OBJ file as a [`Document`], with or without its materials.

mod mtl;
mod polygon;
mod statements;

use std::collections::HashMap;
use std::path::Path;

use bevy::prelude::*;
use wobble_core::internal::mesh::{TriMesh, creased_normals};

use crate::glb::{Document, Values};
use crate::inputs::Inputs;
use crate::limits::{MOST_NODES, MOST_TRIANGLES, too_many_nodes, too_many_triangles};
use statements::{Statement, statements};

const UNNAMED: &str = "unnamed_object";

/// The indices of a position, and perhaps of a UV and a normal.
type Corner = [Option<u32>; 3];

/// A run of faces with one name and one material.
struct Part {
    name: String,
    material: Option<String>,
    corners: Vec<Corner>,
    /// The line of each face, and how many corners it has.
    faces: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    parts: Vec<Part>,
    libraries: Vec<String>,
    skipped: Option<&'static str>,
}

pub(super) fn read(bytes: &[u8], path: &Path, inputs: &Inputs) -> Result<Document, String> {
    let obj = Obj::parse(bytes)?;
    let mut document = Document::empty();
    if let Some(skipped) = obj.skipped {
        warn!("{}: its {skipped} are left out", path.display());
        document.left_out.push(format!("its {skipped}"));
    }
    let mut materials = mtl::Materials::read(&obj.libraries, path, inputs);
    document.is_bare = true;
    for part in &obj.parts {
        let material = materials.add(&mut document, part.material.as_deref());
        let (geometry, attributes) = obj.mesh(part)?;
        if !geometry.triangles.is_empty() {
            document.add_mesh(&part.name, &geometry, attributes, material);
        }
    }
    match document.glb.list("nodes").is_empty() {
        true => Err("it has no faces; export it with its meshes".into()),
        false => Ok(document),
    }
}

impl Obj {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut obj = Self::default();
        let (mut name, mut material, mut is_new, mut triangles) =
            (UNNAMED.to_owned(), None, true, 0);
        for statement in statements(bytes) {
            match statement.keyword() {
                "v" => {
                    let numbers = statement.numbers(3)?;
                    obj.positions.push(Vec3::from_slice(&numbers));
                    obj.colors.push(numbers.get(3..6).map(Vec3::from_slice));
                }
                "vt" => {
                    let numbers = statement.numbers_or_zeros(1)?;
                    obj.uvs.push(Vec2::new(numbers[0], 1.0 - numbers.get(1).unwrap_or(&0.0)));
                }
                "vn" => obj.normals.push(Vec3::from_slice(&statement.numbers_or_zeros(3)?)),
                "o" | "g" => {
                    name = Some(statement.rest())
                        .filter(|it| !it.is_empty())
                        .unwrap_or(UNNAMED)
                        .into();
                    is_new = true;
                }
                "usemtl" => {
                    let named = Some(statement.rest().to_owned());
                    is_new |= std::mem::replace(&mut material, named.clone()) != named;
                }
                "mtllib" => obj.libraries.push(statement.rest().into()),
                "f" | "fo" if statement.words().nth(2).is_some() => {
                    let corners = statement.words().map(|word| obj.corner(word, &statement));
                    let corners = corners.collect::<Result<Vec<Corner>, String>>()?;
                    if std::mem::take(&mut is_new) {
                        let (name, material) = (name.clone(), material.clone());
                        obj.parts.push(Part {
                            name,
                            material,
                            corners: Vec::new(),
                            faces: Vec::new(),
                        });
                    }
                    triangles += corners.len() - 2;
                    match obj.parts.len() {
                        _ if triangles > MOST_TRIANGLES => return Err(too_many_triangles()),
                        count if count > MOST_NODES => return Err(too_many_nodes()),
                        count => {
                            obj.parts[count - 1].faces.push((statement.line, corners.len()));
                            obj.parts[count - 1].corners.extend(corners);
                        }
                    }
                }
                "f" | "l" | "p" => obj.skipped = Some("points and lines"),
                "curv" | "curv2" | "surf" => obj.skipped = Some("free-form curves and surfaces"),
                _ => {}
            }
        }
        Ok(obj)
    }

    fn corner(&self, word: &str, face: &Statement) -> Result<Corner, String> {
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        let mut corner = [None; 3];
        let wrong = || face.wrong(&format!("has {word:?}, which names no vertex"));
        for (kind, text) in word.split('/').enumerate().filter(|(_, text)| !text.is_empty()) {
            let (number, count) =
                text.parse::<i64>().ok().zip(counts.get(kind)).ok_or_else(wrong)?;
            // A negative number counts back from the last one so far.
            let at = if number < 0 { *count as i64 + number } else { number - 1 };
            corner[kind] = Some(u32::try_from(at).map_err(|_| wrong())?);
        }
        corner[0].map(|_| corner).ok_or_else(wrong)
    }

    fn mesh(&self, part: &Part) -> Result<(TriMesh, Vec<(&'static str, Values)>), String> {
        let (mut geometry, mut vertices) = (TriMesh::default(), Vec::new());
        let mut known: HashMap<Corner, u32> = HashMap::new();
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        let mut corners = part.corners.iter().copied();
        for &(line, count) in &part.faces {
            let mut face = Vec::with_capacity(count);
            for mut corner in corners.by_ref().take(count) {
                for (kind, name) in ["vertex", "UV", "normal"].into_iter().enumerate() {
                    // Some exporters number UVs and normals that they never write.
                    corner[kind].take_if(|_| kind > 0 && counts[kind] == 0);
                    if let Some(at) = corner[kind].filter(|&at| at as usize >= counts[kind]) {
                        return Err(format!(
                            "line {line}: a face names {name} {}, and there are {}; export the file again",
                            u64::from(at) + 1,
                            counts[kind]
                        ));
                    }
                }
                face.push(*known.entry(corner).or_insert_with(|| {
                    vertices.push(corner.map(|at| at.map(|at| at as usize)));
                    geometry.positions.extend(corner[0].map(|at| self.positions[at as usize]));
                    vertices.len() as u32 - 1
                }));
            }
            let places: Vec<Vec3> =
                face.iter().map(|&at| geometry.positions[at as usize]).collect();
            let triangles = polygon::triangulate(&places).into_iter();
            geometry
                .triangles
                .extend(triangles.map(|triangle| triangle.map(|corner| face[corner])));
        }

        let given = |vertex: &[Option<usize>; 3]| self.normals[vertex[2]?].try_normalize();
        let normals =
            vertices.iter().map(given).collect::<Option<Vec<Vec3>>>().unwrap_or_else(|| {
                let (remesh, found) = creased_normals(&geometry);
                geometry = remesh.apply(&geometry);
                vertices =
                    remesh.vertices.iter().map(|it| vertices[it.vertices[0] as usize]).collect();
                let normals = vertices.iter().zip(found);
                normals
                    .map(|(vertex, found)| given(vertex).unwrap_or(found.normalize_or(Vec3::Y)))
                    .collect()
            });
        let mut attributes = vec![("NORMAL", Values::of(normals))];
        let uvs = vertices.iter().map(|vertex| Some(self.uvs[vertex[1]?]));
        if uvs.clone().any(|uv| uv.is_some()) {
            attributes.push(("TEXCOORD_0", Values::of(uvs.map(|uv| uv.unwrap_or(Vec2::Y)))));
        }
        let colors = vertices.iter().map(|vertex| self.colors[vertex[0]?]);
        if colors.clone().any(|color| color.is_some()) {
            // Scanners write them from 0 to 255.
            let most = colors.clone().flatten().map(Vec3::max_element).fold(0.0, f32::max);
            let white = if most > 2.0 { 255.0 } else { 1.0 };
            let colors = colors.map(|color| {
                color.map_or(Vec3::ONE, |it| (it / white).clamp(Vec3::ZERO, Vec3::ONE))
            });
            attributes.push(("COLOR_0", Values::of(colors.map(|color| color.extend(1.0)))));
        }
        Ok((geometry, attributes))
    }
}
