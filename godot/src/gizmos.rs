//! Shows in the editor what Wobble has found in a model: its cavity, its openings and its pins.

use godot::classes::{
    EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, EditorPlugin,
    IEditorNode3DGizmoPlugin, IEditorPlugin,
};
use godot::prelude::*;
use wobble_runtime::glam::Vec3;
use wobble_runtime::{PropId, World};

use crate::convert::{pose, vector3};
use crate::director::with_prop;

const KINDS: [(&str, Color); 4] = [
    ("cavity", Color::from_rgba(0.2, 0.7, 1.0, 0.5)),
    ("open", Color::from_rgb(0.3, 1.0, 0.4)),
    ("shut", Color::from_rgb(1.0, 0.6, 0.1)),
    ("pins", Color::from_rgb(1.0, 0.25, 0.6)),
];

/// For each of the kinds, the ends of its lines in the world.
fn lines(world: &World, id: PropId) -> [Vec<Vec3>; 4] {
    let [mut cavity, mut open, mut shut, mut pins] = Default::default();
    if let Some(liquid) = world.liquid(id) {
        cavity = contours(&liquid.walls());
        for opening in liquid.openings() {
            let (across, along) = opening.direction.any_orthonormal_pair();
            let on_rim = |step: u32| {
                let (sin, cos) = (step as f32 * std::f32::consts::TAU / 24.0).sin_cos();
                opening.position + (across * cos + along * sin) * (0.5 * opening.diameter)
            };
            let lines: &mut Vec<Vec3> = if opening.is_open { &mut open } else { &mut shut };
            lines.extend((0..24).flat_map(|step| [on_rim(step), on_rim(step + 1)]));
            lines.extend([
                opening.position,
                opening.position + opening.direction * opening.diameter,
            ]);
        }
    }
    Vec::extend(&mut pins, world.pinned_edge(id).into_iter().flatten());
    for cloth in world.cloths(id) {
        let size = cloth.triangles.first().map_or(0.0, |[a, b, _]| 0.3 * a.distance(*b));
        pins.extend(
            cloth
                .pins
                .iter()
                .flat_map(|&pin| Vec3::AXES.map(|axis| [pin - axis * size, pin + axis * size]))
                .flatten(),
        );
    }
    [cavity, open, shut, pins]
}

/// Where level planes, and two upright ones, cut these triangles. All their edges would hide the model.
fn contours(triangles: &[[Vec3; 3]]) -> Vec<Vec3> {
    let (min, max) = triangles
        .iter()
        .flatten()
        .fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let planes = (0..10).map(|step| (1, 0.05 + 0.1 * step as f32)).chain([(0, 0.501), (2, 0.501)]);
    let cuts = planes.flat_map(|(axis, share)| {
        let height = move |at: Vec3| at[axis] - min.lerp(max, share)[axis];
        let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        edges
            .filter(move |&(a, b)| (height(a) < 0.0) != (height(b) < 0.0))
            .map(move |(a, b)| a.lerp(b, height(a) / (height(a) - height(b))))
    });
    cuts.collect()
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
struct WobbleGizmos {
    base: Base<EditorNode3DGizmoPlugin>,
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for WobbleGizmos {
    fn get_gizmo_name(&self) -> GString {
        "Wobble".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| {
            ["WobbleLiquid", "WobbleFlag", "WobbleWave"]
                .iter()
                .any(|&class| node.get_class() == class)
        })
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some((node, mut gizmo)) = gizmo.and_then(|gizmo| Some((gizmo.get_node_3d()?, gizmo)))
        else {
            return;
        };
        gizmo.clear();
        let selection = EditorInterface::singleton().get_selection();
        if !selection
            .is_some_and(|own| own.get_selected_nodes().contains(&node.clone().upcast::<Node>()))
        {
            return;
        }
        let found =
            with_prop(node.instance_id(), |world, prop| prop.id(0).map(|id| lines(world, id)).ok());
        let to_node = pose(node.get_global_transform()).inverse();
        for ((name, _), ends) in KINDS
            .into_iter()
            .zip(found.flatten().unwrap_or_default())
            .filter(|(_, ends)| !ends.is_empty())
        {
            let material = self.base().get_material_ex(name).gizmo(&gizmo).done();
            gizmo.add_lines(
                &ends.into_iter().map(|end| vector3(to_node.transform_point3(end))).collect(),
                material.as_ref(),
            );
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct WobblePlugin {
    gizmos: Option<Gd<WobbleGizmos>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for WobblePlugin {
    fn enter_tree(&mut self) {
        let mut gizmos = WobbleGizmos::new_gd();
        KINDS
            .into_iter()
            .for_each(|(name, color)| gizmos.create_material_ex(name, color).on_top(true).done());
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        self.gizmos = Some(gizmos);
    }

    fn exit_tree(&mut self) {
        if let Some(gizmos) = self.gizmos.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
    }
}
