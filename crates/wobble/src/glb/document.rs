//! A model as a plain, checked glTF, whatever it was read from. It is drawn from this, and a bake edits it.

use serde_json::{Value, json};
use wobble_core::internal::mesh::TriMesh;

use super::json::{indices, push};
use super::{Glb, Values};

/// Its one scene's nodes form a tree, every index in it is in range, and every primitive has indices.
#[derive(Default)]
pub struct Document {
    pub glb: Glb,
    /// What the file had that this lacks, each to follow "Not baked:".
    pub left_out: Vec<String>,
    /// Whether its format has materials, and it uses none.
    pub is_bare: bool,
}

impl Document {
    /// One that meshes are added to, for a model that is not glTF.
    pub fn empty() -> Self {
        let mut document = Self::default();
        document.glb.root = json!({ "asset": { "version": "2.0" }, "scenes": [{ "name": "" }] });
        document
    }

    /// Adds a node of one primitive. `attributes` are those other than its positions.
    pub fn add_mesh(
        &mut self,
        name: &str,
        geometry: &TriMesh,
        attributes: Vec<(&str, Values)>,
        material: usize,
    ) {
        let glb = &mut self.glb;
        let indices = glb.indices(geometry.triangles.as_flattened());
        let mut primitive = json!({ "indices": indices, "material": material });
        let positions = ("POSITION", Values::of(geometry.positions.iter().copied()));
        for (name, values) in [positions].into_iter().chain(attributes) {
            primitive["attributes"][name] = glb.attribute(name, &values).into();
        }
        let mesh = glb.add("meshes", json!({ "name": name, "primitives": [primitive] }));
        let node = glb.add("nodes", json!({ "name": name, "mesh": mesh }));
        push(&mut glb.root["scenes"][0]["nodes"], node);
    }

    pub fn scene(&self) -> &Value {
        &self.glb.root["scenes"][0]
    }

    /// The nodes of the scene, each before its children.
    pub fn nodes_in_scene(&self) -> Vec<usize> {
        nodes_under(&self.glb.root["nodes"], self.scene())
    }

    /// Which of a primitive's vertices each drawn one is, unless they are the same. A primitive with no
    /// normals is flat shaded, so it is drawn with three vertices for each triangle.
    pub fn drawn_vertices(&self, primitive: &Value) -> Option<Vec<u32>> {
        let is_flat = primitive["attributes"]["NORMAL"].is_null();
        is_flat.then(|| self.glb.read_indices(&primitive["indices"]))
    }
}

pub fn nodes_under(nodes: &Value, scene: &Value) -> Vec<usize> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(indices(&scene["nodes"])));
    pending.reverse();
    while let Some(node) = pending.pop() {
        found.push(node);
        pending.extend(Vec::from_iter(indices(&nodes[node]["children"])).into_iter().rev());
    }
    found
}

/// Points and lines keep their `mode`, and triangles have none.
pub fn is_triangles(primitive: &Value) -> bool {
    primitive["mode"].is_null()
}
