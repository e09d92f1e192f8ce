//! What the renderer needs in each frame.

use js_sys::Float32Array;
use wasm_bindgen::prelude::*;
use wobble_runtime::deform;
use wobble_runtime::glam::Vec2;
use wobble_runtime::optics::{self, Footprint};
use wobble_runtime::{Table, portable};

use crate::Runtime;
use crate::convert::*;

#[wasm_bindgen]
impl Runtime {
    /// The rows that the table's texture needs.
    pub fn table_height(&self) -> usize {
        self.world.table().height()
    }

    /// Writes the rows that have changed into the texture's floats, and returns whether there were any.
    pub fn copy_table(&self, texture: &Float32Array) -> bool {
        let (width, mut has_changed) = (4 * Table::WIDTH as u32, false);
        self.world.table().take_changed_rows(|row, texels| {
            let start = row as u32 * width;
            texture.subarray(start, start + width).copy_from(bytemuck::cast_slice(texels));
            has_changed = true;
        });
        has_changed
    }

    /// Writes the tops that are large enough to see. Each is its prop's tag, and then 1 for waves or 2 for thrown liquid.
    pub fn draw_tops(&mut self) -> Vec<f64> {
        let mut drawn = Vec::new();
        portable::draw_tops(&mut self.world, |tag, kind| drawn.extend([tag as f64, kind.into()]));
        drawn
    }

    /// The streams and puddles. `revision_of` takes one's serial, and a mesh is given unless it returns its revision.
    pub fn poured(&self, revision_of: &js_sys::Function) -> JsValue {
        list(self.world.poured().map(|poured| {
            let [serial, revision] = [poured.serial(), poured.revision()].map(from_tag);
            let is_known =
                revision_of.call1(&JsValue::NULL, &serial).is_ok_and(|known| known == revision);
            let mesh = (!is_known).then(|| poured.mesh()).map(|mesh| {
                object! {
                    origin: floats(&[mesh.origin]),
                    positions: floats(&mesh.positions),
                    normals: floats(&mesh.normals),
                    colors: floats(&mesh.colors),
                    glows: floats(&mesh.glows),
                    ripples: floats(&mesh.ripples),
                    triangles: indices(&mesh.indices),
                }
            });
            object! {
                serial: serial,
                revision: revision,
                source: from_tag(poured.source()),
                isPuddle: poured.is_puddle(),
                hidesWithSource: poured.hides_with_source(),
                mesh: mesh,
            }
        }))
    }

    /// Which level of a refined mesh to draw. `sphere` is its middle and its radius.
    pub fn choose_level(
        &self,
        edges: &[f32],
        shown: usize,
        matrix: &[f32],
        sphere: &[f32],
    ) -> usize {
        match self.world.viewers() {
            [] => edges.len().saturating_sub(1),
            viewers => deform::choose_level(edges, shown, &pose(matrix), ball(sphere), viewers),
        }
    }

    /// Whether a vessel of this width is under `limit` pixels wide, or else too small for more than the lean shaders.
    pub fn is_distant(
        &self,
        width: f32,
        limit: Option<f32>,
        was_distant: bool,
        matrix: &[f32],
        sphere: &[f32],
    ) -> bool {
        portable::is_distant(
            self.world.viewers(),
            (width, &pose(matrix), ball(sphere)),
            limit,
            was_distant,
        )
    }
}

fn ball(sphere: &[f32]) -> (wobble_runtime::glam::Vec3, f32) {
    (point(sphere), sphere.get(3).copied().unwrap_or_default())
}

/// For refracting bodies from back to front, those before which the picture must be copied. Each is 22 numbers: its
/// matrix and its bounds.
#[wasm_bindgen]
pub fn fresh_copies(
    bodies: &[f32],
    view: &[f32],
    projection: &[f32],
    width: f32,
    height: f32,
) -> Vec<u32> {
    let footprint = |body: &[f32]| {
        let pixels = Vec2::new(width, height);
        Some(Footprint::new(
            bounds(&body[16..]),
            &pose(body),
            &pose(view),
            &matrix(projection),
            pixels,
        ))
    };
    let copies = optics::fresh_copies(&Vec::from_iter(bodies.chunks_exact(22).map(footprint)));
    copies.into_iter().map(|index| index as u32).collect()
}
