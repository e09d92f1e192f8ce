@tool
extends RefCounted
## Makes a scene of a scene file. Its root has the file's tables as the metadata `wobble`, for its camera, stage and pokes.

const Models := preload("models.gd")
const Motion := preload("motion.gd")

## A grid of more than this is a multimesh.
const MOST_COPIES := 64
const METRES: Dictionary[String, float] = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
const CLASSES: Dictionary[String, String] = {"source": "WobbleLiquidSource", "wind": "WobbleWindSource"}

## Why it could not be built.
var problem := ""

var _folder: String
var _name: String
var _table: Dictionary
var _root: Node3D
var _motion: Motion


func _init(path: String) -> void:
	_folder = path.get_base_dir()
	_name = path.get_file().get_basename()
	_table = WobbleSceneFile.parse(FileAccess.get_file_as_bytes(path))
	problem = _table.get("error", "")


func dependencies() -> PackedStringArray:
	var paths: Array[String] = []
	for object: Dictionary in _table.get("object", []):
		paths.append(_model_path(object))
		_with_files(object, func(_key: String, path: String) -> void: paths.append(path))
	return PackedStringArray(paths.filter(FileAccess.file_exists))


func build() -> PackedScene:
	_root = _named(Node3D.new(), _name)
	_root.set_meta(&"wobble", _table)
	_motion = Motion.new(_root, _table.get("duration", 4.0))
	if _table.has("wind"):
		_add(_root, "WobbleWind", _table.wind)
	for name: String in _table.get("ingredient", {}):
		_add(_root, "WobbleIngredient", _table.ingredient[name]).name = name
	_add_objects(_table.get("object", []))
	_motion.finish()
	var scene := PackedScene.new()
	_adopt(_root)
	scene.pack(_root)
	_root.free()
	return scene if problem.is_empty() else null


## So that a model's nodes are saved as the scene's own, with their changes.
func _adopt(parent: Node) -> void:
	for node in parent.get_children():
		node.scene_file_path = ""
		node.owner = _root
		_adopt(node)


## Parents first, wherever they are in the file.
func _add_objects(objects: Array) -> void:
	var placed: Dictionary[String, Node3D] = {"": _root}
	while problem.is_empty() and not objects.is_empty():
		var next := objects.find_custom(func(object: Dictionary) -> bool: return placed.has(object.get("parent", "")))
		if next < 0:
			problem = "the `parent` %s is no object, or is its own ancestor" % JSON.stringify(objects[0].parent)
			return
		var object: Dictionary = objects[next]
		objects = objects.slice(0, next) + objects.slice(next + 1)
		var name: String = object.get("name", _model_path(object).get_file().get_basename())
		placed[name] = _add_object(object, name, placed[object.get("parent", "")])


func _add_object(object: Dictionary, name: String, parent: Node3D) -> Node3D:
	var path := _model_path(object)
	if not ResourceLoader.exists(path):
		problem = "there is no model %s; put it there, and let the editor import it" % path
		return null
	var effects: Dictionary = _with_files(object.effects, _load_file)
	var model := Models.instantiate(path, object, _with_files(object.get("material", {}), _load_file))
	var turn := Basis(Vector3.LEFT, PI / 2) if str(object.get("up")).to_lower() == "z" else Basis()
	var fix := turn.scaled(Vector3.ONE * METRES.get(object.get("units", "m"), 1.0))
	model.transform = Transform3D(fix) * model.transform
	_to_metres(effects, fix)
	if effects.has("liquid") and object.get("material", {}).has("roughness"):
		effects.liquid.get_or_add("frost", object.material.roughness)
	if object.get("attach", "fixed") != "fixed":
		parent = _add(parent, "WobbleCarrier", {"density": object.get("density")})

	var offsets := _offsets(object)
	var is_crowd := offsets.size() > MOST_COPIES and not object.has("animation")
	var node: Node3D
	for offset: Vector3 in [Vector3.ZERO] if is_crowd else offsets:
		node = Models.crowd(model, offsets, Motion.start(object).basis) if is_crowd else Node3D.new()
		parent.add_child(_named(node, name), true)
		if not is_crowd:
			node.add_child(model.duplicate(0), true)
		_add_effects(node, object, effects)
		_motion.add(node, object, offset, is_crowd)
	model.free()
	return node


func _add_effects(node: Node3D, object: Dictionary, effects: Dictionary) -> void:
	for key: String in effects:
		var effect := _add(node, CLASSES.get(key, "Wobble" + key.capitalize()), effects[key])
		effect.set(&"refine", object.get("refine"))
	if object.get("obstacle", false):
		_add(node, "WobbleObstacle", {})


func _add(parent: Node, type: String, keys: Dictionary) -> Node3D:
	var node := _named(ClassDB.instantiate(type), type)
	for key: String in keys:
		node.set(key, Motion.vector(keys[key]) if key == "position" else keys[key])
	parent.add_child(node, true)
	return node


func _named(node: Node3D, name: String) -> Node3D:
	node.name = name
	return node


func _offsets(object: Dictionary) -> Array[Vector3]:
	var offsets: Array[Vector3] = []
	var grid := Vector3i(Motion.vector(object.get("grid", [1, 1, 1]))).maxi(1)
	for z in grid.z:
		for y in grid.y:
			for x in grid.x:
				offsets.append((Vector3(x, y, z) - (Vector3(grid) - Vector3.ONE) / 2) * object.get("spacing", 1.0))
	return offsets


## The file's points are in the model's space.
func _to_metres(value: Variant, fix: Basis) -> void:
	for key: Variant in value if value is Dictionary else range(value.size()) if value is Array else []:
		if key in ["position", "direction", "opening"]:
			value[key] = fix * Motion.vector(value[key])
		elif key is String and key == "pin_points":
			value[key] = value[key].map(func(point: Array) -> Vector3: return fix * Motion.vector(point))
		else:
			_to_metres(value[key], fix)


func _model_path(object: Dictionary) -> String:
	return _beside(object.model) if object.has("model") else Models.built_in(object.get("shape", ""))


func _beside(name: String) -> String:
	if name.begins_with("builtin:"):
		return Models.built_in("picture_" + name.trim_prefix("builtin:"))
	return _folder.path_join(name.replace("\\", "/")).simplify_path()


## A copy, with each file that it names as `replace` gives that.
func _with_files(value: Variant, replace: Callable) -> Variant:
	if value is Array:
		return value.map(_with_files.bind(replace))
	if value is not Dictionary:
		return value
	var copy := {}
	for key: String in value:
		var is_file: bool = key in ["texture", "painted"] and value[key] is String
		copy[key] = replace.call(key, _beside(value[key])) if is_file else _with_files(value[key], replace)
	return copy


func _load_file(key: String, path: String) -> Variant:
	if key == "painted":
		return path
	if not ResourceLoader.exists(path):
		problem = "there is no picture %s; put it there, and let the editor import it" % path
		return null
	return Models.picture(path)
