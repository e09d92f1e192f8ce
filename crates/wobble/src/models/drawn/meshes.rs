//! Meshes with only the attributes that Bevy reads.

use bevy::math::{Vec2, Vec3};
use serde_json::{Value, json};

use super::Drawn;
use super::materials::UvPlan;
use crate::glb::json::{fields, index, items, items_mut, pick, push, take};
use crate::glb::{Values, is_triangles};

impl Drawn<'_> {
    /// `None` if it has no triangles.
    pub(super) fn mesh(
        &mut self,
        mesh: &Value,
        is_skinned: bool,
        weights: &Value,
        uv_plans: &[UvPlan],
    ) -> Option<usize> {
        let mut copy = pick(mesh, &["name", "weights"]);
        if !weights.is_null() {
            copy["weights"] = weights.clone();
        }
        for (at, primitive) in items(&mesh["primitives"]).iter().enumerate() {
            if !is_triangles(primitive) {
                self.warnings.insert("its points and lines are not drawn".into());
                continue;
            }
            let plan = index(&primitive["material"]).map(|at| uv_plans[at]).unwrap_or_default();
            let mut own = self.primitive(primitive, is_skinned, plan);
            own["extras"] = at.into();
            push(&mut copy["primitives"], own);
        }
        copy["primitives"].is_array().then(|| self.glb.add("meshes", copy))
    }

    fn primitive(&mut self, primitive: &Value, is_skinned: bool, plan: UvPlan) -> Value {
        let (source, given) = (&self.document.glb, &primitive["attributes"]);
        let mut copy = pick(primitive, &["indices", "material"]);
        let mut names =
            vec!["POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"];
        names.extend(["JOINTS_0", "WEIGHTS_0"].into_iter().filter(|_| is_skinned));
        copy["attributes"] = pick(given, &names);
        for target in items(&primitive["targets"]) {
            push(&mut copy["targets"], pick(target, &["POSITION", "NORMAL", "TANGENT"]));
        }
        for (channel, mapping) in plan.into_iter().enumerate() {
            let uvs = mapping
                .and_then(|it| Some((it, source.read(&given[format!("TEXCOORD_{}", it.set)])?)));
            if let Some((mapping, uvs)) = uvs {
                let moved = uvs.vectors().map(|uv: Vec2| mapping.transform.transform_point2(uv));
                let accessor = self
                    .glb
                    .attribute("", &Values::of(moved.map(|uv| uv.clamp(Vec2::MIN, Vec2::MAX))));
                copy["attributes"][format!("TEXCOORD_{channel}")] = accessor.into();
            }
        }
        if is_skinned && !given["JOINTS_1"].is_null() {
            self.warnings.insert("only the four heaviest joints of each vertex are drawn".into());
            let sources = (0..self.count(primitive)).map(|vertex| [(vertex, 1.0)]);
            for (name, values) in source.mix_skin(given, sources, 1) {
                copy["attributes"][&name] = self.glb.attribute(&name, &values).into();
            }
        }
        if let Some(corners) = self.document.drawn_vertices(primitive)
            && copy["targets"].is_array()
        {
            self.shade_flat(&mut copy, &corners);
        }
        copy
    }

    fn count(&self, primitive: &Value) -> usize {
        let positions = self.document.glb.get("accessors", &primitive["attributes"]["POSITION"]);
        index(&positions["count"]).unwrap_or(0)
    }

    /// Bevy would split the vertices, and leave their morph targets as they were.
    fn shade_flat(&mut self, primitive: &mut Value, corners: &[u32]) {
        let spread = |drawn: &mut Self, owner: &mut Value| {
            let mut positions = Vec::new();
            for (name, accessor) in fields(&owner.clone()) {
                let Some(values) = drawn.glb.read(accessor) else { continue };
                let numbers =
                    corners.iter().flat_map(|&at| values.at(at as usize)).copied().collect();
                let values = Values { numbers, width: values.width };
                owner[name] = drawn.glb.attribute(name, &values).into();
                if name == "POSITION" {
                    positions = values.vectors().collect();
                }
            }
            positions
        };
        let normals = |positions: &[Vec3]| -> Vec<Vec3> {
            let normal = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3];
            positions.as_chunks().0.iter().flat_map(normal).collect()
        };
        take(primitive, "indices");
        let rest = spread(self, &mut primitive["attributes"]);
        let flat = normals(&rest);
        primitive["attributes"]["NORMAL"] =
            self.glb.attribute("", &Values::of(flat.clone())).into();
        for target in items_mut(primitive, "targets") {
            let moved: Vec<Vec3> =
                spread(self, target).iter().zip(&rest).map(|(a, b)| a + b).collect();
            let turns = normals(&moved).into_iter().zip(&flat).map(|(now, then)| now - then);
            target["NORMAL"] = json!(self.glb.attribute("", &Values::of(turns)));
        }
    }
}
