//! Finds the cloth in a prop's parts, before they are split.

use glam::{Affine3A, Vec2, Vec3};
use wobble_core::internal::cloth::{Material, Pin, Search, Tailoring};
use wobble_core::internal::mesh::{TriMesh, Weld, area_vector, centroid};

use super::Flag;
use crate::deform::{Model, PartSurvey, Survey};
use crate::limits::within;
use crate::part::Part;

const NO_CLOTH: &str = "it has nothing thin and loose enough to be cloth, so its flag moves nothing; name the cloth with `part`";

const SAILS: [&str; 3] = ["sail", "mainsail", "jib"];
const SOFT: [&str; 14] = [
    "flag", "cape", "cloak", "banner", "pennant", "bunting", "curtain", "awning", "cloth",
    "canvas", "fabric", "tarp", "tabard", "scarf",
];
const HARD: [&str; 18] = [
    "wood", "metal", "steel", "iron", "stone", "glass", "hull", "deck", "rudder", "oar", "plank",
    "wall", "door", "roof", "shield", "sword", "blade", "axe",
];

/// What its names say. A material's comes last, and is the most particular.
fn material(part: &Part) -> Material {
    let of_word = |word: &str| {
        let word = word.trim_end_matches('s');
        let lists =
            [(&SAILS[..], Material::Sail), (&SOFT, Material::Soft), (&HARD, Material::Hard)];
        lists
            .into_iter()
            .find(|(words, _)| words.iter().any(|own| own.trim_end_matches('s') == word))
            .map(|it| it.1)
    };
    let of_name = |name: &String| {
        // "BigSail_01" is "big" and "sail".
        let spaced = name.chars().flat_map(|letter| {
            letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase())
        });
        String::from_iter(spaced).rsplit(|letter: char| !letter.is_alphabetic()).find_map(of_word)
    };
    part.names.iter().rev().find_map(of_name).unwrap_or_default()
}

impl Flag {
    pub(super) fn find_cloth(&self, model: &Model) -> Result<Survey, String> {
        if let Some(name) =
            self.bone.as_deref().filter(|name| model.skeleton.joint_named(name).is_none())
        {
            let known = std::collections::BTreeSet::from_iter(
                model.parts.iter().flat_map(|part| &part.joint_names),
            );
            return Err(format!(
                "its flag's `bone` is {name:?}, which it lacks; use one of {:?}",
                Vec::from_iter(known)
            ));
        }
        let stretch = Affine3A::from_scale(model.proportions);
        let meshes =
            Vec::from_iter(model.parts.iter().map(|part| part.geometry().transformed(stretch)));
        let is_excluded = |part: &Part| {
            !part.is_named(model.part) || self.rigid.iter().any(|name| part.is_named(Some(name)))
        };
        let all = TriMesh::joined(meshes.iter().cloned());
        let weld = Weld::new(&all.positions);
        let own = model.parts.iter().zip(&meshes).flat_map(|(part, mesh)| {
            // A name that every part has is the whole model's.
            let is_own =
                |name: &&String| !model.parts.iter().all(|other| other.names.contains(name));
            let named = Part {
                names: part.names.iter().filter(is_own).cloned().collect(),
                ..Part::default()
            };
            std::iter::repeat_n(
                if is_excluded(part) { Material::Excluded } else { material(&named) },
                mesh.positions.len(),
            )
        });
        let mut materials = vec![Material::Unknown; weld.points.len()];
        weld.point_of.iter().zip(own).for_each(|(&point, own)| {
            materials[point as usize] = own.max(materials[point as usize])
        });

        let points = self
            .pin_points
            .iter()
            .filter(|point| point.is_finite())
            .map(|&point| Pin::Point(point * model.proportions));
        let edges = self.pins.iter().chain(self.pin.as_ref().filter(|_| self.pins.is_empty()));
        let pins = Vec::from_iter(edges.map(|pin| pin.pin()).chain(points));
        // Pins say that there is cloth somewhere, unless it is what has since been called rigid.
        let is_held = (!pins.is_empty() || self.mask.is_some()) && self.rigid.is_empty();
        let insists = model.part.is_some() || is_held;
        let is_worn = model.skeleton.has_joints();
        let tailoring = Search {
            mesh: &weld.mesh(&all.triangles),
            materials: &materials,
            pins: &pins,
            insists,
            is_worn,
        }
        .run();
        Ok(Survey {
            parts: meshes
                .iter()
                .map(|mesh| self.survey_part(mesh, &tailoring, model.proportions))
                .collect(),
            warning: tailoring.fabrics.is_empty().then_some(NO_CLOTH),
            found: Some(Box::new(tailoring)),
        })
    }

    fn survey_part(&self, mesh: &TriMesh, tailoring: &Tailoring, proportions: Vec3) -> PartSurvey {
        let (mut area, mut thickness) = (0.0, 0.0f32);
        for face in mesh.faces() {
            if let Some(fabric) = tailoring.fabric_at(centroid(face)) {
                area += area_vector(face).length();
                thickness =
                    thickness.max(tailoring.fabrics[fabric].thickness / proportions.min_element());
            }
        }
        // A material is lit one way all over, so a hull must not glow with its sail.
        let share = within(self.translucency, 0.0..=1.0).unwrap_or(0.0)
            * f32::from(area > 0.8 * mesh.area());
        PartSurvey { moves: area > 0.0, translucency: Vec2::new(share, thickness) }
    }
}
