//! Liquid and its cavity, as ordinary triangles.

use bevy::prelude::*;
use wobble_core::internal::mesh::directions;

use super::ComputedLiquid;
use crate::DeformedMesh;

impl ComputedLiquid {
    pub(crate) fn walls(&self) -> Vec<[Vec3; 3]> {
        self.vessel().walls().transformed(self.pose).faces().collect()
    }

    pub(crate) fn mouth(&self) -> Vec<[Vec3; 3]> {
        let opening = self.vessel().opening().filter(|_| self.open);
        let faces = opening.into_iter().flat_map(|opening| &opening.triangles);
        faces.map(|face| face.map(|corner| self.pose.transform_point3(corner))).collect()
    }

    pub(crate) fn stand_in(&self) -> (DeformedMesh, StandardMaterial) {
        let mesh =
            self.vessel().liquid_mesh(self.surface.normal, self.fill()).transformed(self.pose);
        let look = self.contents.top();
        let clearness = (1.0 - look.opacity) * look.color.min_element().powf(0.3);
        let material = StandardMaterial {
            base_color: LinearRgba::from_vec3(look.color).with_alpha(1.0 - 0.7 * clearness).into(),
            emissive: LinearRgba::from_vec3(look.glow * 0.5),
            perceptual_roughness: 0.1,
            // Opaque liquid sorts rightly inside blended glass in every engine.
            alpha_mode: if clearness > 0.5 { AlphaMode::Blend } else { AlphaMode::Opaque },
            ..default()
        };
        (
            DeformedMesh {
                normals: directions(&mesh),
                positions: mesh.positions,
                triangles: mesh.triangles,
            },
            material,
        )
    }
}
