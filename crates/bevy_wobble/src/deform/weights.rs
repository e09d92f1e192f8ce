//! Works out each effect's mask over a prop's vertices.

use bevy::prelude::*;
use wobble_core::internal::Bounds;
use wobble_core::internal::deform::{Cloth, ClothHints};
use wobble_core::internal::mesh::{TriMesh, Weld, gradients};

use super::DeformRecipe;
use super::recipe::Reach;
use super::shape::{Refined, joined};
use crate::mask::MaskPoint;
use crate::{Mask, meshes};

/// Values for the vertices of all the parts, one part after another.
pub(super) struct Weights {
    /// For the wave, flag, pulse and jelly: a gradient in the prop's space, and a value.
    pub masks: [Option<Vec<Vec4>>; 4],
    pub thickness: Vec<f32>,
    pub sheet: Option<Cloth>,
    pub cloth: Option<Cloth>,
}

/// A prop's parts, welded. Masks are worked out for each point, so every vertex there agrees.
pub(super) struct Surface<'a> {
    parts: &'a [Refined<'a>],
    weld: Weld,
    welded: TriMesh,
}

impl<'a> Surface<'a> {
    pub fn new(parts: &'a [Refined<'a>]) -> Self {
        let all = joined(parts.iter().map(|part| part.geometry.clone()));
        let weld = Weld::new(&all.positions);
        Self { parts, welded: weld.mesh(&all.triangles), weld }
    }

    pub fn weigh(
        &self,
        recipe: &DeformRecipe,
        images: &[(AssetId<Image>, Image)],
    ) -> Result<Weights, String> {
        let mut masks = [None, None, None, None];
        let (mut sheet, mut cloth, mut thickness) = (None, None, vec![0.0; self.weld.points.len()]);
        if let Some(reach) = &recipe.wave {
            let (found, on_sheet, _) = self.find_cloth(reach, ClothHints::default());
            let values = match &reach.mask {
                Some(mask) => self.sample(mask, reach, images)?,
                None => self.ramp(&found, recipe.wave_travel, &on_sheet),
            };
            (masks[0], sheet) = (Some(self.field(values, &self.reached(reach))), Some(found));
        }
        if let Some(reach) = &recipe.flag {
            let (found, on_cloth, cloth_only) = self.find_cloth(reach, recipe.cloth);
            thickness = found.thicknesses(&cloth_only);
            (masks[1], cloth) =
                (Some(self.field(self.given_or_full(reach, images)?, &on_cloth)), Some(found));
        }
        for (slot, reach) in [(2, &recipe.pulse), (3, &recipe.jelly)] {
            if let Some(reach) = reach {
                masks[slot] =
                    Some(self.field(self.given_or_full(reach, images)?, &self.reached(reach)));
            }
        }
        Ok(Weights { masks, thickness: self.weld.spread(&thickness), sheet, cloth })
    }

    /// For each vertex, whether its part takes the effect.
    fn chosen(&self, reach: &Reach) -> Vec<bool> {
        let each = |part: &Refined| {
            vec![part.data.part.is_named(&reach.part); part.geometry.positions.len()]
        };
        self.parts.iter().flat_map(each).collect()
    }

    /// 1 at each point that takes the effect. One that is shared with a still part stays with it.
    fn reached(&self, reach: &Reach) -> Vec<f32> {
        let chosen: Vec<f32> = self.chosen(reach).into_iter().map(f32::from).collect();
        self.weld.average(&chosen).into_iter().map(f32::floor).collect()
    }

    /// The cloth, 1 at each point of it, and its triangles over all the points.
    fn find_cloth(&self, reach: &Reach, hints: ClothHints) -> (Cloth, Vec<f32>, TriMesh) {
        let reached = self.reached(reach);
        let keeping = |keep: &dyn Fn(&[u32; 3]) -> bool| TriMesh {
            positions: self.welded.positions.clone(),
            triangles: self.welded.triangles.iter().copied().filter(keep).collect(),
        };
        let touches = |triangle: &[u32; 3], values: &[f32]| {
            triangle.iter().any(|&point| values[point as usize] > 0.0)
        };
        let own = keeping(&|triangle| touches(triangle, &reached));
        let (cloth, on_cloth) =
            Cloth::find(&own, &keeping(&|triangle| !touches(triangle, &reached)), hints);
        let on_cloth: Vec<f32> =
            on_cloth.iter().zip(&reached).map(|(cloth, reached)| cloth * reached).collect();
        let cloth_only = keeping(&|triangle| touches(triangle, &on_cloth));
        (cloth, on_cloth, cloth_only)
    }

    /// A rise from 0 to 1 over the sheet, or over all of the model along `travel` if that is given.
    fn ramp(&self, sheet: &Cloth, travel: Option<Vec3>, on_sheet: &[f32]) -> Vec<f32> {
        let points = self.weld.points.iter();
        let Some(travel) = travel else {
            let rise = |(&point, on_sheet): (&Vec3, &f32)| {
                on_sheet
                    * wobble_core::internal::mask::gradient(
                        point,
                        sheet.corner,
                        sheet.corner + sheet.fly,
                    )
            };
            return points.zip(on_sheet).map(rise).collect();
        };
        let span = Bounds::of(points.clone().map(|point| point.dot(travel) * Vec3::X));
        points
            .map(|&point| {
                wobble_core::internal::mask::gradient(
                    point,
                    travel * span.min.x,
                    travel * span.max.x,
                )
            })
            .collect()
    }

    fn given_or_full(
        &self,
        reach: &Reach,
        images: &[(AssetId<Image>, Image)],
    ) -> Result<Vec<f32>, String> {
        reach
            .mask
            .as_ref()
            .map_or(Ok(vec![1.0; self.weld.points.len()]), |mask| self.sample(mask, reach, images))
    }

    fn sample(
        &self,
        mask: &Mask,
        reach: &Reach,
        images: &[(AssetId<Image>, Image)],
    ) -> Result<Vec<f32>, String> {
        self.check_inputs(mask, reach)?;
        let mut values = Vec::new();
        for part in self.parts {
            let uvs = meshes::vectors(&part.mesh, Mesh::ATTRIBUTE_UV_0);
            let (colors, skin) =
                (meshes::vectors(&part.mesh, Mesh::ATTRIBUTE_COLOR), meshes::skin(&part.mesh));
            let names = &part.data.part.joint_names;
            values.extend(part.geometry.positions.iter().enumerate().map(|(vertex, &position)| {
                let joint_weight = |wanted: &str| {
                    let joints = skin.get(vertex).into_iter().flatten();
                    joints
                        .filter(|(joint, _)| {
                            names.get(usize::from(*joint)).is_some_and(|name| name == wanted)
                        })
                        .map(|joint| joint.1)
                        .sum()
                };
                let (uv, color) = (
                    uvs.get(vertex).map_or(Vec2::ZERO, |uv| uv.xy()),
                    colors.get(vertex).copied().unwrap_or_default(),
                );
                mask.value(&MaskPoint { position, uv, color, joint_weight: &joint_weight }, images)
            }));
        }
        Ok(self.weld.average(&values))
    }

    fn check_inputs(&self, mask: &Mask, reach: &Reach) -> Result<(), String> {
        let parts = || self.parts.iter().filter(|part| part.data.part.is_named(&reach.part));
        if mask.images().next().is_some()
            && !parts().any(|part| part.mesh.contains_attribute(Mesh::ATTRIBUTE_UV_0))
        {
            return Err("its mask is a texture, but its mesh has no UVs; unwrap it, or use a sphere, box or gradient mask".into());
        }
        if mask.reads_vertex_colors()
            && !parts().any(|part| part.mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR))
        {
            return Err(
                "its mask is a vertex colour, but its mesh has none; export the colours as COLOR_0"
                    .into(),
            );
        }
        if mask.lacks_painting() {
            return Err("its mask names a painted file; load the effect through SavedEffects, or use Mask::painted".into());
        }
        let mut known: Vec<&str> =
            parts().flat_map(|part| &part.data.part.joint_names).map(String::as_str).collect();
        known.sort_unstable();
        known.dedup();
        match mask.joints().find(|joint| !known.contains(joint)) {
            Some(joint) => Err(format!(
                "its mask names the joint {joint:?}, which it lacks; use one of {known:?}"
            )),
            None => Ok(()),
        }
    }

    /// `values` with their gradients, at each vertex. `gate` switches points off without adding a slope.
    fn field(&self, values: Vec<f32>, gate: &[f32]) -> Vec<Vec4> {
        let slopes = gradients(&self.welded, &values);
        let points = slopes
            .into_iter()
            .zip(values)
            .zip(gate)
            .map(|((slope, value), &gate)| slope.extend(value) * gate);
        self.weld.spread(
            &points
                .map(|point| if point.is_finite() { point } else { Vec4::ZERO })
                .collect::<Vec<_>>(),
        )
    }
}
