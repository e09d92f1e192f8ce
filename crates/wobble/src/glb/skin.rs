//! Joints and weights at points between vertices.

use serde_json::Value;

use super::{Glb, Values};

impl Glb {
    /// The skin's attributes for new vertices, each a list of old ones and their shares. Each keeps its
    /// heaviest joints, in at most `most_sets` sets of four.
    pub fn mix_skin<const N: usize>(
        &self,
        attributes: &Value,
        vertices: impl Iterator<Item = [(usize, f32); N]>,
        most_sets: usize,
    ) -> Vec<(String, Values)> {
        let names = |set: usize| [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")];
        let read = |[joints, weights]: [String; 2]| {
            self.read(&attributes[joints]).zip(self.read(&attributes[weights]))
        };
        let given: Vec<(Values, Values)> = (0..).map(names).map_while(read).collect();
        let sets = given.len().min(most_sets);
        let mut mixed = vec![Values { width: 4, numbers: Vec::new() }; 2 * sets];
        let mut influences: Vec<(f32, f32)> = Vec::new();
        for sources in vertices.take_while(|_| sets > 0) {
            influences.clear();
            for ((vertex, share), (joints, weights)) in
                sources.into_iter().flat_map(|source| given.iter().map(move |set| (source, set)))
            {
                for (&joint, &weight) in joints.at(vertex).iter().zip(weights.at(vertex)) {
                    match influences.iter_mut().find(|known| known.0 == joint) {
                        Some(known) => known.1 += weight * share.max(0.0),
                        None => influences.push((joint, weight * share.max(0.0))),
                    }
                }
            }
            influences.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.total_cmp(&b.0)));
            influences.retain(|influence| influence.1 > 0.0);
            influences.resize(4 * sets, (0.0, 0.0));
            let total = influences.iter().map(|it| it.1).sum::<f32>().max(f32::MIN_POSITIVE);
            for (slot, (joint, weight)) in influences.iter().enumerate() {
                mixed[slot / 4 * 2].numbers.push(*joint);
                mixed[slot / 4 * 2 + 1].numbers.push(weight / total);
            }
        }
        (0..sets).flat_map(names).zip(mixed).collect()
    }
}
