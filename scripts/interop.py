"""Imports each animated bake in a folder into Blender, and checks that it moves there."""

import sys
from pathlib import Path

import bpy


def vertices_at(frame: int) -> list[tuple[float, ...]]:
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [it.evaluated_get(graph) for it in bpy.context.scene.objects if it.type == "MESH"]
    return [tuple(vertex.co) for mesh in meshes for vertex in mesh.data.vertices]


def play_effects() -> None:
    """Blender plays a file's first clip, and keeps the others as tracks."""
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        data = owner.animation_data
        for track in data.nla_tracks if data else []:
            if track.name.startswith("Wobble"):
                data.action, data.action_slot = track.strips[0].action, track.strips[0].action_slot


for path in sorted(Path(sys.argv[1]).glob("*.glb")):
    if "@" in path.name:
        continue
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    play_effects()
    if vertices_at(0) == vertices_at(13):
        sys.exit(f"error: {path.name} stands still in Blender")
    print(f"Blender {bpy.app.version_string} plays {path.name}.")
