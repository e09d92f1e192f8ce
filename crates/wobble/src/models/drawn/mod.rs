//! A [`Document`] in the terms that Bevy's loader draws rightly, with a warning for what it cannot.

mod materials;
mod meshes;

use std::collections::{BTreeSet, HashMap};

use bevy::gltf::GltfExtras;
use bevy::prelude::*;
use serde_json::json;

use crate::glb::json::{find_extensions, index, items, pick};
use crate::glb::{Document, Glb};

/// The extensions that are drawn, or that do not change how a model looks.
const UNDERSTOOD: &str = "KHR_texture_transform KHR_materials_unlit KHR_materials_emissive_strength \
    KHR_materials_transmission KHR_materials_volume KHR_materials_ior KHR_materials_specular \
    KHR_materials_clearcoat KHR_materials_pbrSpecularGlossiness KHR_materials_variants \
    KHR_lights_punctual KHR_xmp_json_ld KHR_texture_basisu EXT_texture_webp BEVY_skein";
/// Bevy's limit.
const MOST_JOINTS: usize = 256;

/// Which of its [`Document`]'s nodes an entity is, and which of that node's primitives.
#[derive(Component, Clone, Copy, Reflect)]
#[reflect(Component)]
pub struct Origin {
    pub node: usize,
    pub primitive: Option<usize>,
}

struct Drawn<'a> {
    document: &'a Document,
    glb: Glb,
    /// What each picture has become, with any factor that went into it.
    pictures: HashMap<(usize, Option<(bool, u32)>), Result<usize, String>>,
    warnings: BTreeSet<String>,
}

/// The bytes of a GLB, and the warnings.
pub(super) fn rewrite(document: &Document) -> Result<(Vec<u8>, BTreeSet<String>), String> {
    let source = &document.glb;
    let mut drawn = Drawn {
        document,
        glb: source.clone(),
        pictures: HashMap::new(),
        warnings: BTreeSet::new(),
    };
    drawn.glb.root = pick(&source.root, &["accessors", "bufferViews", "images", "animations"]);
    drawn.glb.root["asset"] = json!({ "version": "2.0" });
    drawn.glb.root["scenes"] = json!([pick(document.scene(), &["name", "nodes"])]);
    drawn.glb.root["samplers"] = source.list("samplers").into();
    let uv_plans: Vec<_> = source.list("materials").iter().map(|it| drawn.material(it)).collect();

    // Bevy finds what a clip moves by its name, so each node goes by its number until it is loaded.
    let mut nodes = vec![json!({}); source.list("nodes").len()];
    let mut meshes = HashMap::new();
    for at in document.nodes_in_scene() {
        let node = &source.root["nodes"][at];
        nodes[at] = pick(node, &["children", "matrix", "translation", "rotation", "scale"]);
        nodes[at]["name"] = at.to_string().into();
        let Some(mesh) = index(&node["mesh"]) else { continue };
        let (skin, weights) = (source.get("skins", &node["skin"]), &node["weights"]);
        let is_skinned = !skin.is_null() && items(&skin["joints"]).len() <= MOST_JOINTS;
        if !skin.is_null() && !is_skinned {
            drawn
                .warnings
                .insert(format!("a skin of more than {MOST_JOINTS} joints is drawn unposed"));
        }
        // Bevy keeps a node's weights, and whether it is skinned, with the mesh.
        let mesh = *(meshes.entry((mesh, is_skinned, weights.to_string()))).or_insert_with(|| {
            drawn.mesh(&source.root["meshes"][mesh], is_skinned, weights, &uv_plans)
        });
        if let Some(mesh) = mesh {
            nodes[at]["mesh"] = mesh.into();
            if is_skinned {
                let skin = pick(skin, &["joints", "inverseBindMatrices"]);
                nodes[at]["skin"] = drawn.glb.share("skins", skin).into();
            }
        }
    }
    drawn.glb.root["nodes"] = nodes.into();

    let mut extensions = BTreeSet::new();
    find_extensions(&source.root, &mut extensions);
    extensions.retain(|name| UNDERSTOOD.split(' ').all(|known| known != name));
    drawn
        .warnings
        .extend(extensions.iter().map(|name| format!("its {} is not drawn", name.escape_debug())));

    let bytes = drawn.glb.into_bytes().map_err(|failure| failure.0)?;
    gltf::Gltf::from_slice(&bytes)
        .map_err(|error| format!("{error}; export it again as glTF 2.0"))?;
    Ok((bytes, drawn.warnings))
}

/// Gives the entities of a loaded scene their [`Origin`]s, and their nodes' names back.
pub(super) fn restore(document: &Document, scene: &mut World) {
    let number = |text: &str| text.parse::<usize>().ok();
    let mut roots = scene.query_filtered::<(Entity, &Name), Without<ChildOf>>();
    let unnamed = roots.iter(scene).find(|(_, name)| name.is_empty()).map(|(root, _)| root);
    unnamed.into_iter().for_each(|root| _ = scene.entity_mut(root).remove::<Name>());

    let mut entities = scene.query::<(Entity, &Name, &ChildOf, Option<&GltfExtras>)>();
    let origins = entities.iter(scene).filter_map(|(entity, name, parent, extras)| {
        let (name, primitive) = match extras {
            Some(extras) => (scene.get::<Name>(parent.parent())?, number(&extras.value)),
            None => (name, None),
        };
        Some((entity, Origin { node: number(name)?, primitive }))
    });
    for (entity, origin) in origins.collect::<Vec<_>>() {
        let mut entity = scene.entity_mut(entity);
        entity.insert(origin).remove::<GltfExtras>();
        if origin.primitive.is_none() {
            let name = document.glb.root["nodes"][origin.node]["name"].as_str();
            entity
                .insert(Name::new(name.map_or(format!("GltfNode{}", origin.node), str::to_owned)));
        }
    }
}
