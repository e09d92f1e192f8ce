@tool
extends RefCounted
## The models of a scene file, with its changes to their materials.

## The material's properties that are a scene file's keys by another name.
const PROPERTIES: Dictionary[String, String] = {"texture": "albedo_texture", "roughness": "roughness", "metallic": "metallic"}


static func built_in(name: String) -> String:
	return new().get_script().resource_path.get_base_dir().path_join("shapes/%s.glb" % name)


## A built-in one comes on a sheet.
static func picture(path: String) -> Texture2D:
	var loaded := load(path)
	if loaded is not PackedScene:
		return loaded as Texture2D
	var sheet: Node = loaded.instantiate()
	var texture: Texture2D = _meshes(sheet)[0].get_active_material(0).albedo_texture
	sheet.free()
	return texture


static func instantiate(path: String, object: Dictionary, style: Dictionary) -> Node3D:
	var loaded := load(path)
	var model: Node3D = loaded.instantiate() if loaded is PackedScene else MeshInstance3D.new()
	if loaded is Mesh:
		model.mesh = loaded
	model.name = "Model"
	var part: String = object.get("part", "")
	for node in _meshes(model):
		for index in node.mesh.get_surface_count() if not style.is_empty() else 0:
			var old := node.get_active_material(index)
			var lineage := Array(str(model.get_path_to(node)).split("/"))
			if part.is_empty() or part.validate_node_name() in lineage or (old and old.resource_name == part):
				node.set_surface_override_material(index, _restyled(old, style))
	for player: AnimationPlayer in model.find_children("*", "AnimationPlayer"):
		if player.has_animation(object.get("animation", "")):
			# The imported clip is not this scene's to change.
			var library := AnimationLibrary.new()
			library.add_animation(&"loop", player.get_animation(object.animation).duplicate())
			library.get_animation(&"loop").loop_mode = Animation.LOOP_LINEAR
			player.add_animation_library(&"wobble", library)
			player.autoplay = "wobble/loop"
	return model


## All its meshes as one, at each of the offsets.
static func crowd(model: Node3D, offsets: Array[Vector3], basis: Basis) -> MultiMeshInstance3D:
	var mesh := ArrayMesh.new()
	for node in _meshes(model):
		var place := Transform3D()
		var own := node as Node3D
		while own:
			place = own.transform * place
			own = own.get_parent() as Node3D
		for index in node.mesh.get_surface_count():
			var tool := SurfaceTool.new()
			tool.append_from(node.mesh, index, place)
			tool.set_material(node.get_active_material(index))
			tool.commit(mesh)
			mesh.surface_set_name(mesh.get_surface_count() - 1, node.name)
	var buffer := PackedFloat32Array()
	for offset in offsets:
		for row in 3:
			buffer.append_array([basis.x[row], basis.y[row], basis.z[row], offset[row]])
	var all := MultiMeshInstance3D.new()
	all.multimesh = MultiMesh.new()
	all.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	all.multimesh.mesh = mesh
	all.multimesh.instance_count = offsets.size()
	all.multimesh.buffer = buffer
	return all


static func _meshes(model: Node) -> Array[MeshInstance3D]:
	var meshes: Array[MeshInstance3D] = []
	meshes.assign([model] if model is MeshInstance3D else model.find_children("*", "MeshInstance3D"))
	return meshes


static func _restyled(old: Material, style: Dictionary) -> BaseMaterial3D:
	var material: BaseMaterial3D = old.duplicate() if old is BaseMaterial3D else StandardMaterial3D.new()
	for key in PROPERTIES:
		if style.has(key):
			material.set(PROPERTIES[key], style[key])
	if style.has("color") or style.has("texture"):
		material.albedo_color = Color(style.get("color", "#ffffff").strip_edges())
	if style.has("emissive"):
		material.emission_enabled = true
		material.emission = Color(style.emissive.strip_edges())
	if style.has("translucency"):
		material.backlight_enabled = true
		material.backlight = (Color.WHITE * style.translucency).linear_to_srgb()
	if style.get("transmission", 0.0) > 0.0:
		material.refraction_enabled = true
		material.albedo_color.a = 1.0 - style.transmission
	return material
