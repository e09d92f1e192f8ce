//! The slow work on a shape, which the worker does.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wobble_runtime::deform::{Attribute, DeformedPart, PreparedMesh, Sides};
use wobble_runtime::glam::{Vec3, Vec4};
use wobble_runtime::liquid::VesselMeshes;
use wobble_runtime::optics::{self, Lens, LensParts, ShadedMesh};
use wobble_runtime::{Error, Meshes, Painting, Part, Picture, World};

use crate::convert::*;
use crate::model::{Found, MISMATCH, Model};
use crate::settings::{Settings, recipe};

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
    let mut recipe = recipe(&world, prop, matrix)?;
    for mask in recipe.masks_mut() {
        mask.load_pictures(&mut |name| Ok::<_, Error>(picture(&field(files, name))))?;
        mask.load_paintings(&mut |name| Ok::<_, Error>(painting(&field(files, name))))?;
    }
    let given = items(parts);
    let parts = Vec::from_iter(given.iter().map(part));
    let prepared = recipe.prepare(&parts)?;
    let warning = prepared.shape.warning();
    let (model, vessel, deformed) = match prepared.meshes {
        Meshes::Vessel(meshes) => {
            let (model, drawn) = vessel(meshes);
            (model, drawn, JsValue::UNDEFINED)
        }
        Meshes::Deformed(deformed) => {
            let (mut lenses, mut drawn) = (Vec::new(), Vec::new());
            for ((own, part), given) in deformed.iter().zip(&parts).zip(&given) {
                let refracts = field(given, "refracts").is_truthy();
                let whole = own.as_ref().filter(|own| refracts && own.core.is_none());
                let lens = whole.and_then(|_| Lens::of_solid(part));
                drawn.push(own.as_ref().map(|own| deformed_part(own, lens.as_ref())));
                lenses.push(lens.map(|parts| parts.lens));
            }
            let model = Model { found: Found::Deformed(prepared.shape), lenses };
            (model, JsValue::UNDEFINED, list(drawn))
        }
    };
    let bytes = postcard::to_allocvec(&model).map_err(|_| JsError::new(MISMATCH))?;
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
    let skin =
        values::<[f32; 4]>(&own("joints")).into_iter().zip(values::<[f32; 4]>(&own("weights")));
    part.skin = skin
        .map(|(joints, weights)| [0, 1, 2, 3].map(|at| (joints[at] as u16, weights[at])))
        .collect();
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

/// Its name in a vertex shader.
pub fn attribute_name(attribute: Attribute) -> String {
    match attribute {
        Attribute::Outward => "outward".into(),
        Attribute::Mask(name) => format!("{name}_mask"),
        Attribute::Baked(name, index) => format!("{name}_{index}"),
    }
}

fn deformed_part(part: &DeformedPart, lens: Option<&LensParts>) -> JsValue {
    object! {
        skin: prepared_mesh(&part.skin),
        core: part.core.as_ref().map(prepared_mesh),
        sides: match part.sides {
            Sides::AsGiven => "given",
            Sides::One { .. } => "one",
            Sides::Both => "both",
        },
        translucency: part.translucency,
        thickness: part.thickness,
        bounds: from_bounds(part.bounds),
        dropsColors: part.drops_colors,
        lens: lens.map(drawn_lens),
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
        edges: floats(&Vec::from_iter(mesh.levels.iter().map(|level| level.0))),
        levels: list(mesh.levels.iter().map(|level| indices(&level.1))),
        sources: indices(&Vec::from_iter(sources.clone().map(|blend| blend.vertices))),
        shares: floats(&Vec::from_iter(sources.map(|blend| blend.weights))),
    }
}

fn vessel(mut meshes: VesselMeshes) -> (Model, JsValue) {
    let lens = meshes.take_lens();
    let with_coarser = |mesh: &ShadedMesh| {
        let (pixels, coarse) = meshes.coarser(mesh, lens.is_some()).unzip();
        object! { fine: shaded(mesh), coarse: coarse.as_ref().map(shaded), pixels: pixels }
    };
    let field = meshes.field();
    let field = lens.is_none().then(|| {
        let [least, most] = field.range;
        object! {
            texels: Uint8Array::from(field.texels.as_flattened()),
            size: indices(&[field.size]),
            map: floats(&[field.scale.extend(field.cell), field.offset.extend(0.0), Vec4::new(least, most, 0.0, 0.0)]),
        }
    });
    let drawn = object! {
        body: with_coarser(&meshes.body(false)),
        hull: lens.as_ref().and_then(|lens| lens.hull.as_ref()).map(with_coarser),
        meshed: lens.is_none().then(|| shaded(&meshes.body(true))),
        shell: meshes.shell().map(shaded),
        lens: lens.as_ref().map(drawn_lens),
        field: field,
        width: meshes.width(),
    };
    let (lens, wrap) = lens.map(|parts| (parts.lens, parts.wrap)).unzip();
    (Model { found: Found::Vessel(meshes, wrap.unwrap_or_default()), lenses: vec![lens] }, drawn)
}

fn shaded(mesh: &ShadedMesh) -> JsValue {
    object! { positions: floats(&mesh.positions), normals: floats(&mesh.normals), triangles: indices(&mesh.triangles) }
}

fn drawn_lens(parts: &LensParts) -> JsValue {
    let LensParts { lens, walls, .. } = parts;
    object! { walls: from_picture(walls), isTurned: lens.is_turned(), bounds: from_bounds(lens.bounds()) }
}

pub fn from_picture(picture: &optics::Picture) -> JsValue {
    object! { width: picture.size.x, height: picture.size.y, bytes: Uint8Array::from(&picture.bytes[..]) }
}
