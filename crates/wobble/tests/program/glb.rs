//! Plays a baked file, through a glTF reader that is not Wobble's.

use std::collections::HashMap;

use bevy::math::{Mat4, Quat, Vec3};
use gltf::animation::util::ReadOutputs;
use serde_json::Value;
use wobble_core::internal::mesh::TriMesh;

/// A file, its JSON, and the name of any clip of the model's own to play with the effects' clips.
pub struct Baked(pub gltf::Gltf, pub Value, pub Option<&'static str>);

pub struct Part {
    /// Of its node and of that node's ancestors.
    pub names: Vec<String>,
    /// Wound as an engine draws it.
    pub mesh: TriMesh,
    pub normals: Vec<Vec3>,
}

impl Baked {
    pub fn new(bytes: &[u8]) -> Self {
        let json = serde_json::from_slice(&gltf::Glb::from_slice(bytes).unwrap().json).unwrap();
        Self(gltf::Gltf::from_slice(bytes).unwrap(), json, None)
    }

    pub fn blob(&self) -> Option<&[u8]> {
        self.0.blob.as_deref()
    }

    fn clips(&self) -> impl Iterator<Item = gltf::Animation<'_>> {
        self.0
            .animations()
            .filter(|it| it.name() == self.2 || it.name().unwrap().starts_with("Wobble"))
    }

    pub fn length_of(&self, clip: &gltf::Animation) -> f32 {
        let end =
            |it: gltf::animation::Channel| it.reader(|_| self.blob()).read_inputs().unwrap().last();
        clip.channels().filter_map(end).fold(0.0, f32::max)
    }

    pub fn length(&self) -> f32 {
        self.length_of(&self.clips().next().unwrap())
    }

    /// Each node's translation, rotation, scale and weights. Every clip loops by its own length.
    fn states(&self, time: f32) -> Vec<[Vec<f32>; 4]> {
        let rest = |node: gltf::Node| {
            let (translation, rotation, scale) = node.transform().decomposed();
            let weights = node.weights().or(node.mesh().and_then(|mesh| mesh.weights()));
            [&translation[..], &rotation, &scale, weights.unwrap_or_default()].map(<[f32]>::to_vec)
        };
        let mut states: Vec<_> = self.0.nodes().map(rest).collect();
        for clip in self.clips() {
            let length = self.length_of(&clip);
            let time = if time > length { time % length } else { time };
            for channel in clip.channels() {
                let reader = channel.reader(|_| self.blob());
                let times: Vec<f32> = reader.read_inputs().unwrap().collect();
                let (slot, values): (usize, Vec<f32>) = match reader.read_outputs().unwrap() {
                    ReadOutputs::Translations(values) => (0, values.flatten().collect()),
                    ReadOutputs::Rotations(values) => (1, values.into_f32().flatten().collect()),
                    ReadOutputs::Scales(values) => (2, values.flatten().collect()),
                    ReadOutputs::MorphTargetWeights(values) => (3, values.into_f32().collect()),
                };
                let keys: Vec<&[f32]> = values.chunks(values.len() / times.len()).collect();
                let last = times.partition_point(|&key| key <= time).saturating_sub(1);
                let next = (last + 1).min(times.len() - 1);
                let share =
                    ((time - times[last]) / (times[next] - times[last]).max(1e-9)).clamp(0.0, 1.0);
                let [from, to] = [keys[last], keys[next]];
                states[channel.target().node().index()][slot] = match slot {
                    1 => {
                        Quat::from_slice(from).slerp(Quat::from_slice(to), share).to_array().into()
                    }
                    _ => from.iter().zip(to).map(|(a, b)| a + (b - a) * share).collect(),
                };
            }
        }
        states
    }

    /// In the world.
    pub fn parts_at(&self, time: f32) -> Vec<Part> {
        let states = self.states(time);
        let roots = self.0.default_scene().unwrap().nodes();
        let mut pending: Vec<_> = roots.map(|node| (node, Mat4::IDENTITY, Vec::new())).collect();
        pending.reverse();
        let (mut poses, mut nodes) = (HashMap::new(), Vec::new());
        while let Some((node, parent, mut names)) = pending.pop() {
            let [translation, rotation, scale, _] = &states[node.index()];
            let (scale, translation) = (Vec3::from_slice(scale), Vec3::from_slice(translation));
            let pose = parent
                * Mat4::from_scale_rotation_translation(
                    scale,
                    Quat::from_slice(rotation),
                    translation,
                );
            names.extend(node.name().map(String::from));
            pending.extend(
                Vec::from_iter(node.children())
                    .into_iter()
                    .rev()
                    .map(|it| (it, pose, names.clone())),
            );
            poses.insert(node.index(), pose);
            nodes.push((node, names));
        }
        let mut parts = Vec::new();
        for (node, names) in nodes {
            let primitives = node.mesh().into_iter().flat_map(|mesh| mesh.primitives());
            for primitive in primitives.filter(|it| it.mode() == gltf::mesh::Mode::Triangles) {
                let reader = primitive.reader(|_| self.blob());
                let mut positions: Vec<Vec3> =
                    reader.read_positions().unwrap().map(Vec3::from).collect();
                for ((offsets, ..), weight) in
                    reader.read_morph_targets().zip(&states[node.index()][3])
                {
                    let moves = positions.iter_mut().zip(offsets.unwrap());
                    moves.for_each(|(point, offset)| *point += Vec3::from(offset) * *weight);
                }
                let pose = poses[&node.index()];
                let mut models = vec![pose; positions.len()];
                if let Some(skin) = node.skin() {
                    let binds = skin.reader(|_| self.blob()).read_inverse_bind_matrices().unwrap();
                    let joints = skin.joints().zip(binds);
                    let joints: Vec<Mat4> = joints
                        .map(|(it, bind)| poses[&it.index()] * Mat4::from_cols_array_2d(&bind))
                        .collect();
                    let influences = reader
                        .read_joints(0)
                        .unwrap()
                        .into_u16()
                        .zip(reader.read_weights(0).unwrap().into_f32());
                    models = influences
                        .map(|(at, by)| (0..4).map(|i| joints[usize::from(at[i])] * by[i]).sum())
                        .collect();
                }
                let indices: Vec<u32> = reader.read_indices().unwrap().into_u32().collect();
                let wound = |&[a, b, c]: &[u32; 3]| {
                    if pose.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }
                };
                let mesh = TriMesh {
                    positions: positions
                        .iter()
                        .zip(&models)
                        .map(|(&at, model)| model.transform_point3(at))
                        .collect(),
                    triangles: indices.as_chunks().0.iter().map(wound).collect(),
                };
                let normals = reader.read_normals().into_iter().flatten().zip(&models);
                let normals = normals
                    .map(|(normal, model)| model.transform_vector3(normal.into()).normalize());
                parts.push(Part { names: names.clone(), mesh, normals: normals.collect() });
            }
        }
        parts
    }

    /// The parts under nodes of all these names.
    pub fn named_at(&self, names: &[&str], time: f32) -> TriMesh {
        let mut whole = TriMesh::default();
        let is_named =
            |part: &&Part| names.iter().all(|name| part.names.iter().any(|own| own == name));
        self.parts_at(time)
            .iter()
            .filter(is_named)
            .for_each(|part| whole.append(&part.mesh, Default::default()));
        whole
    }

    pub fn whole_at(&self, time: f32) -> TriMesh {
        self.named_at(&[], time)
    }

    /// That of the first primitive.
    pub fn material(&self) -> &Value {
        &self.1["materials"]
            [self.1["meshes"][0]["primitives"][0]["material"].as_u64().unwrap() as usize]
    }
}

pub fn area(mesh: &TriMesh) -> f32 {
    mesh.faces().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum()
}

pub fn farthest_apart(a: &TriMesh, b: &TriMesh) -> f32 {
    assert_eq!(a.positions.len(), b.positions.len());
    a.positions.iter().zip(&b.positions).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// The volume of a closed mesh below a plane: each triangle is clipped, and coned to a point of the plane.
pub fn volume_below(mesh: &TriMesh, normal: Vec3, point: Vec3) -> f32 {
    let cone = |face: [Vec3; 3]| {
        let face = face.map(|corner| (corner - point).as_dvec3());
        let mut kept = Vec::new();
        for (from, to) in [(face[0], face[1]), (face[1], face[2]), (face[2], face[0])] {
            let (from_height, to_height) = (from.dot(normal.as_dvec3()), to.dot(normal.as_dvec3()));
            kept.extend((from_height <= 0.0).then_some(from));
            kept.extend(
                ((from_height <= 0.0) != (to_height <= 0.0))
                    .then(|| from.lerp(to, from_height / (from_height - to_height))),
            );
        }
        (2..kept.len())
            .map(|corner| kept[0].dot(kept[corner - 1].cross(kept[corner])) / 6.0)
            .sum::<f64>()
    };
    mesh.faces().map(cone).sum::<f64>() as f32
}
