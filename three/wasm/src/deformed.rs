//! Touching deformed props, and following their surfaces on the CPU.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wobble_runtime::deform::{Attribute, MeshDeformation};
use wobble_runtime::deformers::Grip;
use wobble_runtime::portable::attribute_name;

use crate::Runtime;
use crate::convert::*;
use crate::following::Foothold;
use crate::props::Copies;

impl Runtime {
    /// With the deformers of a prop at `matrix`, on vertices with these attributes.
    fn deforming<T>(
        &self,
        (copies, index): (&Copies, usize),
        matrix: &[f32],
        attributes: &JsValue,
        each: impl FnOnce(&MeshDeformation) -> T,
    ) -> Outcome<T> {
        let all =
            self.world.deformers().iter().flat_map(|kind| Attribute::of_deformer(kind.name()));
        let read =
            |own: Attribute| (own, values::<[f32; 4]>(&field(attributes, &attribute_name(own))));
        let all = Vec::from_iter(all.chain([Attribute::Outward]).map(read));
        let now =
            self.world.deformation(copies.id(index)?, Some(&pose(matrix))).unwrap_or_default();
        Ok(each(
            &now.of_mesh(|wanted| all.iter().find(|own| own.0 == wanted).map_or(&[], |own| &own.1)),
        ))
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Dents a jelly. `direction` may be empty.
    pub fn poke(
        &mut self,
        copies: &Copies,
        index: usize,
        at: &[f32],
        direction: &[f32],
        strength: f32,
    ) -> Outcome {
        self.world.poke(copies.id(index)?, point(at), vector(direction), strength)?;
        Ok(())
    }

    /// Holds a jelly, or with no point lets go. `pull` may be empty.
    pub fn grip(&mut self, copies: &Copies, index: usize, at: &[f32], pull: &[f32]) -> Outcome {
        let mut grip = vector(at).map(Grip::new);
        grip.iter_mut().for_each(|grip| grip.pull = vector(pull));
        Ok(self.world.grip(copies.id(index)?, grip.as_ref())?)
    }

    /// The same for a pointer that went down on a point so many seconds ago, and is now on a ray.
    pub fn grip_by_pointer(
        &mut self,
        copies: &Copies,
        index: usize,
        at: &[f32],
        origin: &[f32],
        direction: &[f32],
        seconds: f32,
    ) -> Outcome {
        let grip = Grip::by_pointer(point(at), point(origin), point(direction), seconds);
        Ok(self.world.grip(copies.id(index)?, grip.as_ref())?)
    }

    /// `pose_of` takes a prop's tag, a part and perhaps a joint, and gives the matrix from its mesh to the prop.
    pub fn pose_bones(&mut self, pose_of: &Function) {
        self.world.pose_bones(|tag, bone| {
            let given = pose_of.call3(
                &JsValue::NULL,
                &from_tag(tag),
                &bone.part.into(),
                &bone.joint.into(),
            );
            Some(pose(&values(&given.ok()?)))
        });
    }

    /// Vertices as they are drawn. Each is a position and a normal, given in the mesh's space and returned in the
    /// world. `models` has one matrix between those for each vertex, or one for them all.
    pub fn deform(
        &self,
        copies: &Copies,
        index: usize,
        matrix: &[f32],
        attributes: &JsValue,
        vertices: &[f32],
        models: &[f32],
    ) -> Outcome<Vec<f32>> {
        self.deforming((copies, index), matrix, attributes, |mesh| {
            let (mut moved, each) =
                (Vec::new(), vertices.chunks_exact(6).zip(models.chunks_exact(16).cycle()));
            for (vertex, (own, model)) in each.enumerate() {
                let now = mesh.vertex(vertex, &pose(model), point(own), point(&own[3..]));
                moved.extend([now.position, now.normal()].map(<[f32; 3]>::from).as_flattened());
            }
            moved
        })
    }

    /// Where the surface carries a thing that stands at `own` on the prop. The rest is of its foothold's one vertex.
    pub fn carry(
        &mut self,
        copies: &Copies,
        matrix: &[f32],
        own: &[f32],
        foothold: &Foothold,
        attributes: &JsValue,
        model: &[f32],
        normal: &[f32],
    ) -> Outcome<Vec<f32>> {
        self.world.keep_awake(copies.id(0)?);
        let at_rest = foothold.0.at_rest(&pose(model), &pose(own));
        self.deforming((copies, 0), matrix, attributes, |mesh| {
            from_pose(mesh.carry(0, &pose(model), point(normal), &at_rest))
        })
    }

    /// The tags of the props that now reach farther, or less far.
    pub fn take_new_covers(&mut self) -> Vec<f64> {
        let mut tags = Vec::new();
        self.world.take_new_covers(|tag| tags.push(tag as f64));
        tags
    }

    /// The bounds of a mesh at `matrix`, grown to hold it wherever it moves.
    pub fn cover(
        &self,
        copies: &Copies,
        index: usize,
        corners: &[f32],
        matrix: &[f32],
    ) -> Option<JsValue> {
        let cover = self.world.cover(copies.id(index).ok()?)?;
        cover.grow(bounds(corners), &pose(matrix)).map(from_bounds)
    }
}
