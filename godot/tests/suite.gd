extends SceneTree
## Runs a script's `test_` functions, or those that match what follows `--`. Any error or warning fails a test.

class Log extends Logger:
	var heard: Array[String] = []

	func _log_error(_function: String, _file: String, _line: int, code: String, why: String, _editor: bool, _type: int, _traces: Array[ScriptBacktrace]) -> void:
		heard.append(why if why else code)

var logged := Log.new()
## All that a test adds goes under this.
var scene: Node3D
var _failures := 0


func _initialize() -> void:
	OS.add_logger(logged)
	await process_frame
	var wanted := OS.get_cmdline_user_args()
	for method: Dictionary in get_script().get_script_method_list():
		var name: String = method.name
		if not name.begins_with("test_") or (wanted and not wanted[0] in name):
			continue
		scene = Node3D.new()
		root.add_child(scene)
		current_scene = scene
		await call(name)
		await process_frame
		scene.free()
		current_scene = null
		await frames(2)
		print("ok    " if logged.heard.is_empty() else "FAILED ", name.trim_prefix("test_").replace("_", " "))
		_failures += int(not logged.heard.is_empty())
		logged.heard.clear()
	OS.remove_logger(logged)
	quit(_failures)


func check(holds: bool, what: Variant) -> void:
	if not holds:
		push_error("not so: %s" % str(what))


func near(found: float, wanted: float, margin: float, what := "it") -> void:
	check(absf(found - wanted) <= margin, "%s is %s, and should be %s ± %s" % [what, found, wanted, margin])


## Takes away a warning that was meant to be given, once.
func warned(text: String) -> void:
	var found := logged.heard.filter(func(own: String) -> bool: return text in own)
	found.map(func(own: String) -> void: logged.heard.erase(own))
	check(found.size() == 1, "one warning has '%s'" % text)


func frames(count: int) -> void:
	for frame in count:
		await process_frame


## `move` is given the time before each frame.
func play(seconds: float, move := Callable()) -> void:
	for frame in roundi(60 * seconds):
		if move:
			move.call((frame + 1) / 60.0)
		await process_frame


func given(object: Object, keys: Dictionary) -> Object:
	for key: String in keys:
		check(key in object, "%s has %s" % [object, key])
		object.set(key, keys[key])
	return object


func model(mesh: Mesh, keys := {}, parent: Node = scene) -> MeshInstance3D:
	var node: MeshInstance3D = given(MeshInstance3D.new(), keys.merged({"mesh": mesh}))
	parent.add_child(node)
	return node


func box(size: Vector3) -> BoxMesh:
	return given(BoxMesh.new(), {"size": size})


func ball(radius: float) -> SphereMesh:
	return given(SphereMesh.new(), {"radius": radius, "height": 2 * radius, "radial_segments": 32, "rings": 24})


## Once it is running, or has said why it cannot. No time passes until then.
func add(parent: Node, type: String, keys := {}) -> Node3D:
	var node: Node3D = given(ClassDB.instantiate("Wobble" + type), keys)
	parent.add_child(node)
	await settle(node)
	return node


func settle(node: Node3D) -> void:
	var scale := Engine.time_scale
	Engine.time_scale = 0
	await frames(2)
	while not node.is_prepared() and node.get_problems().is_empty():
		OS.delay_msec(2)
		await process_frame
	Engine.time_scale = scale
	await process_frame


## A bar or a ball that one bone moves.
func skinned(mesh: PrimitiveMesh) -> MeshInstance3D:
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("only")
	scene.add_child(skeleton)
	var arrays := mesh.get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
	var own := ArrayMesh.new()
	own.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return model(own, {"skeleton": ^"..", "skin": skeleton.create_skin_from_rest_transforms()}, skeleton)


func crowd(mesh: Mesh, places: Array[Vector3]) -> MultiMeshInstance3D:
	var node := MultiMeshInstance3D.new()
	node.multimesh = given(MultiMesh.new(), {"transform_format": MultiMesh.TRANSFORM_3D, "mesh": mesh, "instance_count": places.size()})
	place(node, places)
	scene.add_child(node)
	return node


func place(node: MultiMeshInstance3D, places: Array[Vector3]) -> void:
	var buffer := PackedFloat32Array()
	for own in places:
		buffer.append_array([1, 0, 0, own.x, 0, 1, 0, own.y, 0, 0, 1, own.z])
	node.multimesh.buffer = buffer
