//! What every node has. A class of an extension cannot inherit from another, so a macro stands for their base.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use crate::director;
use crate::settings::{self, SharedKeys};

macro_rules! node {
    ($class:ident, $kind:literal, { $($own:tt)* }) => {
        #[derive(GodotClass)]
        #[class(tool, base = Node3D)]
        pub struct $class {
            keys: crate::settings::SharedKeys,
            base: Base<Node3D>,
        }

        #[godot_api]
        impl INode3D for $class {
            fn init(base: Base<Node3D>) -> Self {
                Self { keys: crate::settings::Keys::new($kind), base }
            }

            fn on_notification(&mut self, what: godot::classes::notify::Node3DNotification) {
                use godot::classes::notify::Node3DNotification as Is;
                match what {
                    Is::ENTER_TREE | Is::EXIT_TREE | Is::PATH_RENAMED => crate::director::note(&self.base(), &self.keys),
                    Is::RESET_PHYSICS_INTERPOLATION => crate::director::note_jump(self.id()),
                    _ => {}
                }
            }

            fn on_get(&self, property: StringName) -> Option<Variant> {
                self.keys.borrow().get(&property.to_string())
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                super::node::set(&self.base(), &self.keys, &property.to_string(), &value)
            }

            fn on_validate_property(&self, property: &mut godot::register::info::PropertyInfo) {
                super::node::validate(&self.keys, property);
            }

            fn on_get_property_list(&mut self) -> Vec<godot::register::info::PropertyInfo> {
                crate::settings::item_properties(&self.keys.borrow())
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.keys.borrow().problems.iter().map(GString::from).collect()
            }
        }

        #[godot_api]
        impl $class {
            /// It is running, with a shape for its settings.
            #[signal]
            fn prepared();

            #[func]
            fn is_prepared(&self) -> bool {
                crate::director::with_stage(self.id(), |stage| stage.is_prepared(self.id())).unwrap_or(false)
            }

            /// Why it cannot work as it is set up.
            #[func]
            fn get_problems(&self) -> PackedStringArray {
                INode3D::get_configuration_warnings(self)
            }

            #[func]
            fn _set_key(&self, index: i64, value: Variant) {
                super::node::set(&self.base(), &self.keys, &crate::settings::property_path($kind, index), &value);
            }

            #[func]
            fn _get_key(&self, index: i64) -> Variant {
                self.keys.borrow().get(&crate::settings::property_path($kind, index)).unwrap_or_default()
            }

            fn id(&self) -> InstanceId {
                self.base().instance_id()
            }

            $($own)*
        }
    };
}

/// Returns whether it has that property.
pub fn set(node: &Gd<Node3D>, keys: &SharedKeys, property: &str, value: &Variant) -> bool {
    let outcome = keys.borrow_mut().set(property, value);
    match &outcome {
        Some(Err(problem)) => director::warn(node, problem),
        // Godot asks for the list at once, and the node is in use until this returns.
        Some(Ok(true)) if director::is_editor() => {
            _ = node.clone().call_deferred("notify_property_list_changed", &[])
        }
        _ => {}
    }
    if matches!(outcome, Some(Ok(_))) && node.is_inside_tree() {
        director::note(node, keys);
        node.clone().update_gizmos();
    }
    outcome.is_some()
}

pub fn validate(keys: &SharedKeys, property: &mut PropertyInfo) {
    const PLACING: [&str; 11] = [
        "Transform",
        "transform",
        "position",
        "rotation",
        "scale",
        "quaternion",
        "basis",
        "rotation_edit_mode",
        "rotation_order",
        "top_level",
        "physics_interpolation_mode",
    ];
    let keys = keys.borrow();
    // Only a source has a place of its own.
    if !keys.kind.ends_with("Source")
        && PLACING.contains(&property.property_name.to_string().as_str())
    {
        property.usage = PropertyUsageFlags::NONE;
    }
    settings::validate(&keys, property);
}
