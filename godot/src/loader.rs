//! Lets Godot open the studio's scene files as scenes, and export its paintings. Other TOML files are left alone.
//!
//! A loader that is a script would be found only after the editor's first scan, which remembers each file as plain text.

use std::cell::RefCell;

use godot::classes::{
    FileAccess, GDExtensionManager, GDScript, IResourceFormatLoader, ResourceLoader,
};
use godot::global::Error;
use godot::prelude::*;

thread_local! {
    static LOADER: RefCell<Option<Gd<WobbleLoader>>> = const { RefCell::new(None) };
}

pub fn register() {
    let loader = WobbleLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn unregister() {
    LOADER
        .take()
        .iter()
        .for_each(|loader| ResourceLoader::singleton().remove_resource_format_loader(loader));
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct WobbleLoader;

#[godot_api]
impl IResourceFormatLoader for WobbleLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        ["toml".into()].into()
    }

    fn handles_type(&self, kind: StringName) -> bool {
        kind == "PackedScene" || kind == "Resource"
    }

    /// It goes by a line alone, so that a file with a mistake in it is still taken for what it is.
    fn get_resource_type(&self, path: GString) -> GString {
        let text = if path.get_extension().to_lower() == "toml" {
            FileAccess::get_file_as_string(&path)
        } else {
            GString::new()
        };
        let kind = text.to_string().lines().find_map(|line| match line.replace([' ', '\t'], "") {
            own if own.starts_with("[[object]]") || own.starts_with("object=[") => {
                Some("PackedScene")
            }
            own => own.starts_with("dabs=").then_some("Resource"),
        });
        kind.unwrap_or_default().into()
    }

    fn get_dependencies(&self, path: GString, _: bool) -> PackedStringArray {
        let builder = (self.get_resource_type(path.clone()) == "PackedScene")
            .then(|| builder(&path))
            .flatten();
        builder.and_then(|mut own| own.call("dependencies", &[]).try_to().ok()).unwrap_or_default()
    }

    fn load(&self, path: GString, _: GString, _: bool, _: i32) -> Variant {
        // A mask reads its painting by its path.
        if self.get_resource_type(path.clone()) == "Resource" {
            return Resource::new_gd().to_variant();
        }
        let Some(mut builder) = builder(&path) else {
            return Error::ERR_FILE_MISSING_DEPENDENCIES.to_variant();
        };
        builder
            .call("build", &[])
            .try_to::<Gd<PackedScene>>()
            .map(|scene| scene.to_variant())
            .unwrap_or_else(|_| {
                godot_error!("Wobble: {path}: {}", builder.get("problem"));
                Error::ERR_PARSE_ERROR.to_variant()
            })
    }
}

/// The add-on's `scene_builder.gd`, for a file.
fn builder(path: &GString) -> Option<Gd<RefCounted>> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let own = extensions.as_slice().iter().find(|own| own.get_file() == "wobble.gdextension")?;
    try_load::<GDScript>(&own.get_base_dir().path_join("scene_builder.gd"))
        .ok()?
        .call("new", &[path.to_variant()])
        .try_to()
        .ok()
}
