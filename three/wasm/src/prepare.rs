//! The slow work on a shape, which the worker does.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wobble_runtime::deform::{Attribute, PreparedMesh, Sides};
use wobble_runtime::glam::{Vec3, Vec4};
use wobble_runtime::optics::ShadedMesh;
use wobble_runtime::portable::{
    DeformedForm, Forms, Levels, Model, Program, VesselForms, attribute_name, recipe_at,
};
use wobble_runtime::{Error, Painting, Part, Picture, World};

use crate::convert::*;
use crate::model::MISMATCH;
use crate::settings::Settings;

/// For a model at `matrix`. `files` has the pixels or the dabs that its masks name.
#[wasm_bindgen]
pub fn prepare(
    settings: &Settings,
    matrix: &[f32],
    parts: JsValue,
    files: &JsValue,
) -> Outcome<JsValue> {
    let mut world = World::new();
    let prop = world.add(0);
    settings.give(&mut world, prop, settings.effects.liquid.as_ref())?;
    let mut recipe = recipe_at(&world, prop, &pose(matrix))?;
    for mask in recipe.masks_mut() {
        mask.load_pictures(&mut |name| Ok::<_, Error>(picture(&field(files, name))))?;
        mask.load_paintings(&mut |name| Ok::<_, Error>(painting(&field(files, name))))?;
    }
    let given = items(parts);
    let parts = Vec::from_iter(given.iter().map(part));
    let (model, forms) =
        Model::prepare(&recipe, &parts, |part| field(&given[part], "refracts").is_truthy())?;
    let (vessel, deformed) = match &forms {
        Forms::Vessel(forms) => (Some(vessel(forms)), None),
        Forms::Deformed(forms) => {
            (None, Some(list(forms.iter().map(|own| own.as_ref().map(deformed_part)))))
        }
    };
    let bytes = postcard::to_allocvec(&model).map_err(|_| JsError::new(MISMATCH))?;
    let warning = model.shape().warning();
    Ok(
        object! { bytes: Uint8Array::from(&bytes[..]), vessel: vessel, deformed: deformed, warning: warning },
    )
}

pub fn part(given: &JsValue) -> Part {
    let own = |key: &str| field(given, key);
    let mut part = Part::new(values(&own("positions")), values(&own("triangles")));
    part.normals = values(&own("normals"));
    part.uvs = values(&own("uvs"));
    part.colors = values(&own("colors"));
    part.skin = skin(&own("joints"), &own("weights"));
    (part.names, part.joint_names) = (texts(own("names")), texts(own("jointNames")));
    part.prop_from_mesh = pose(&values(&own("matrix")));
    part
}

fn picture(pixels: &JsValue) -> Picture {
    let [width, height] =
        ["width", "height"].map(|key| field(pixels, key).as_f64().unwrap_or_default() as u32);
    let texels = values::<[u8; 4]>(&field(pixels, "texels"));
    Picture::new(width, height, move |x, y| {
        let texel = texels.get((y * width + x) as usize).copied().unwrap_or_default();
        Vec4::from(texel.map(f32::from)) / 255.0
    })
}

fn painting(dabs: &JsValue) -> Painting {
    let mut painting = Painting::default();
    for [x, y, z, radius, softness, value] in values::<[f32; 6]>(dabs) {
        painting.dab(Vec3::new(x, y, z), radius, softness, value);
    }
    painting
}

fn deformed_part(DeformedForm { part, passes, walls }: &DeformedForm) -> JsValue {
    object! {
        skin: prepared_mesh(&part.skin),
        core: part.core.as_ref().map(prepared_mesh),
        sides: match part.sides {
            Sides::AsGiven => "given",
            Sides::One { .. } => "one",
            Sides::Both => "both",
        },
        translucency: part.translucency,
        bounds: from_bounds(part.bounds),
        dropsColors: part.drops_colors,
        passes: list(passes.iter().map(from_pass)),
        walls: walls.as_ref().map(from_picture),
    }
}

fn prepared_mesh(mesh: &PreparedMesh) -> JsValue {
    let (skin, sources) = (mesh.skin.as_flattened().iter(), mesh.sources().iter());
    let named = |(attribute, values): &(Attribute, Vec<[f32; 4]>)| {
        list([attribute_name(*attribute).into(), floats(values)])
    };
    object! {
        positions: floats(&mesh.positions),
        normals: floats(&mesh.normals),
        skin: floats(&Vec::from_iter(skin.map(|&(joint, weight)| [joint.into(), weight]))),
        attributes: list(mesh.attributes.iter().map(named)),
        deforming: list(Program::deforming(mesh)),
        edges: floats(&Vec::from_iter(mesh.levels.iter().map(|level| level.0))),
        levels: list(mesh.levels.iter().map(|level| indices(&level.1))),
        sources: indices(&Vec::from_iter(sources.clone().map(|blend| blend.vertices))),
        shares: floats(&Vec::from_iter(sources.map(|blend| blend.weights))),
    }
}

fn vessel(forms: &VesselForms) -> JsValue {
    let meshes = forms.meshes.iter().map(|(name, Levels { fine, coarse })| {
        let (pixels, coarse) =
            coarse.as_ref().map(|(pixels, mesh)| (*pixels, shaded(mesh))).unzip();
        (*name, object! { fine: shaded(fine), coarse: coarse, pixels: pixels })
    });
    let field = forms.field.as_ref().map(
        |(size, texels)| object! { texels: Uint8Array::from(&texels[..]), size: indices(&[*size]) },
    );
    object! {
        meshes: entries(&Vec::from_iter(meshes)),
        walls: forms.walls.as_ref().map(from_picture),
        field: field,
        width: forms.width,
    }
}

fn shaded(mesh: &ShadedMesh) -> JsValue {
    object! { positions: floats(&mesh.positions), normals: floats(&mesh.normals), triangles: indices(&mesh.triangles) }
}
