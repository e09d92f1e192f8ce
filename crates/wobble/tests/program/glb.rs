//! Plays a baked file, through a glTF reader that is not Wobble's.

use bevy::math::{Mat4, Quat, Vec3};
use gltf::animation::util::ReadOutputs;
use wobble_core::internal::mesh::TriMesh;

pub struct Baked(pub gltf::Gltf);

pub struct Part {
    pub mesh: TriMesh,
    pub normals: Vec<Vec3>,
}

impl Baked {
    pub fn new(bytes: &[u8]) -> Self {
        Self(gltf::Gltf::from_slice(bytes).unwrap())
    }

    fn blob(&self) -> Option<&[u8]> {
        self.0.blob.as_deref()
    }

    pub fn length(&self) -> f32 {
        let channel = self.0.animations().next().unwrap().channels().next().unwrap();
        channel.reader(|_| self.blob()).read_inputs().unwrap().last().unwrap()
    }

    /// A node's matrix and morph weights at a time.
    fn state(&self, node: &gltf::Node, time: f32) -> (Mat4, Vec<f32>) {
        let (translation, rotation, scale) = node.transform().decomposed();
        let mut state = [translation.to_vec(), rotation.to_vec(), scale.to_vec(), Vec::new()];
        let channels = self.0.animations().flat_map(|animation| animation.channels());
        for channel in channels.filter(|channel| channel.target().node().index() == node.index()) {
            let reader = channel.reader(|_| self.blob());
            let times: Vec<f32> = reader.read_inputs().unwrap().collect();
            let (slot, values): (usize, Vec<f32>) = match reader.read_outputs().unwrap() {
                ReadOutputs::Translations(values) => (0, values.flatten().collect()),
                ReadOutputs::Rotations(values) => (1, values.into_f32().flatten().collect()),
                ReadOutputs::Scales(values) => (2, values.flatten().collect()),
                ReadOutputs::MorphTargetWeights(values) => (3, values.into_f32().collect()),
            };
            let keys: Vec<&[f32]> = values.chunks(values.len() / times.len()).collect();
            let next = times.partition_point(|&key| key <= time).clamp(1, times.len() - 1);
            let share = (time - times[next - 1]) / (times[next] - times[next - 1]);
            state[slot] =
                keys[next - 1].iter().zip(keys[next]).map(|(a, b)| a + (b - a) * share).collect();
        }
        let [translation, rotation, scale, weights] = state;
        let rotation = Quat::from_slice(&rotation).normalize();
        (
            Mat4::from_scale_rotation_translation(
                Vec3::from_slice(&scale),
                rotation,
                Vec3::from_slice(&translation),
            ),
            weights,
        )
    }

    /// In the world.
    pub fn parts_at(&self, time: f32) -> Vec<Part> {
        let mut parts = Vec::new();
        for object in self.0.default_scene().unwrap().nodes() {
            let (pose, _) = self.state(&object, time);
            for node in object.children() {
                let primitive = node.mesh().unwrap().primitives().next().unwrap();
                let reader = primitive.reader(|_| self.blob());
                let mut positions: Vec<Vec3> =
                    reader.read_positions().unwrap().map(Vec3::from).collect();
                for ((offsets, ..), weight) in
                    reader.read_morph_targets().zip(self.state(&node, time).1)
                {
                    positions
                        .iter_mut()
                        .zip(offsets.unwrap())
                        .for_each(|(point, offset)| *point += Vec3::from(offset) * weight);
                }
                let indices: Vec<u32> = reader.read_indices().unwrap().into_u32().collect();
                let mesh = TriMesh {
                    positions: positions
                        .into_iter()
                        .map(|point| pose.transform_point3(point))
                        .collect(),
                    triangles: indices
                        .chunks(3)
                        .map(|corners| corners.try_into().unwrap())
                        .collect(),
                };
                let normals = reader
                    .read_normals()
                    .unwrap()
                    .map(|normal| pose.transform_vector3(normal.into()).normalize());
                parts.push(Part { mesh, normals: normals.collect() });
            }
        }
        parts
    }

    pub fn whole_at(&self, time: f32) -> TriMesh {
        let mut whole = TriMesh::default();
        self.parts_at(time).iter().for_each(|part| whole.append(&part.mesh, Default::default()));
        whole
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
