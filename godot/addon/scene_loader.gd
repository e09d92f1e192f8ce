@tool
class_name WobbleSceneLoader
extends ResourceFormatLoader
## Lets Godot open the studio's scene files as scenes, and export its paintings. Other TOML files are left alone.

const Builder := preload("scene_builder.gd")


func _get_recognized_extensions() -> PackedStringArray:
	return ["toml"]


func _handles_type(type: StringName) -> bool:
	return type in [&"PackedScene", &"Resource"]


func _get_resource_type(path: String) -> String:
	if path.get_extension().to_lower() != "toml":
		return ""
	var text := FileAccess.get_file_as_string(path)
	if RegEx.create_from_string(r"(?m)^\s*(\[\[\s*object\s*\]\]|object\s*=\s*\[)").search(text):
		return "PackedScene"
	return "Resource" if RegEx.create_from_string(r"(?m)^\s*dabs\s*=").search(text) else ""


func _get_dependencies(path: String, _add_types: bool) -> PackedStringArray:
	return Builder.new(path).dependencies() if _get_resource_type(path) == "PackedScene" else PackedStringArray()


func _load(path: String, _original_path: String, _use_sub_threads: bool, _cache_mode: int) -> Variant:
	# A mask reads its painting by its path.
	if _get_resource_type(path) == "Resource":
		return Resource.new()
	var builder := Builder.new(path)
	var scene := builder.build()
	if scene == null:
		push_error("Wobble: %s: %s" % [path, builder.problem])
		return ERR_PARSE_ERROR
	return scene
