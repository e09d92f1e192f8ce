extends Node3D
## The camera, the light, the floor and the wall that a scene file is shown with.

const Motion := preload("res://addons/wobble/motion.gd")
## Toward the light. It is to the side, so that shadows are not hidden by what casts them.
const SUN := Vector3(-0.74, 0.6, 0.3)

var camera := Camera3D.new()
var world := WobbleWorld.new()
var focus: Vector3


func _init(table: Dictionary, bounds: AABB) -> void:
	var stage: Dictionary = table.get("stage", {})
	var size := bounds.get_longest_axis_size()
	var tint := Color(stage.get("color", stage.get("background", "#8f9eb3")))
	_add_camera(table.get("camera", {}), bounds)
	_add_light(stage, tint, camera.position.distance_to(focus) + 2 * size)
	world.drying = stage.get("drying")
	add_child(world)
	if not stage.get("floor", true):
		return
	var is_flat := bounds.size.y < 0.2 * minf(bounds.size.x, bounds.size.z)
	world.floor = stage.get("floor_height", bounds.position.y - size * (0.22 if is_flat else 0.001))
	var middle := Vector3(bounds.get_center().x, world.floor, bounds.get_center().z)
	var unit := clampf(0.75 * sqrt(size), 0.25 * size, 2 * size)
	_add_sheet(Transform3D(Basis(), middle), Color("#c0a888"), Vector2(8, 0.4) * unit)
	var back := Vector3.BACK.rotated(Vector3.UP, snappedf(atan2(camera.basis.z.x, camera.basis.z.z), PI / 2))
	var place := middle - back * (0.5 * absf(bounds.size.dot(back)) + 0.6 * size)
	_add_sheet(Transform3D(Basis(Vector3.UP.cross(back), back, Vector3.DOWN), place), tint, Vector2(0.2, 0.1) * unit)


func _add_camera(keys: Dictionary, bounds: AABB) -> void:
	camera.fov = keys.get("fov", 30.0)
	focus = Motion.vector(keys.get("look_at", bounds.get_center()))
	var reach := 0.6 * bounds.size.length() / tan(deg_to_rad(camera.fov / 2))
	var away := Vector3.BACK.rotated(Vector3.LEFT, deg_to_rad(keys.get("pitch", 20.0))).rotated(Vector3.UP, 0.35)
	var eye := Motion.vector(keys.get("position", focus + away * reach))
	camera.transform = Transform3D(Basis.looking_at(focus - eye), eye)
	camera.near = 0.02 * eye.distance_to(focus)
	camera.far = 30 * (eye.distance_to(focus) + bounds.size.length())
	if keys.has("ortho_height"):
		camera.set_orthogonal(keys.ortho_height, camera.near, camera.far)
	camera.current = true
	add_child(camera)


func _add_light(stage: Dictionary, tint: Color, reach: float) -> void:
	var brightness: float = stage.get("light", 1.0)
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-SUN)
	sun.light_color = Color("#fff5e6")
	sun.light_energy = 1.05 * brightness
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = reach
	sun.directional_shadow_pancake_size = reach
	sun.shadow_bias = 0.03
	add_child(sun)
	var sky := ShaderMaterial.new()
	sky.shader = preload("windows.gdshader")
	sky.set_shader_parameter(&"brightness", brightness)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(stage.background) if stage.has("background") else tint.darkened(0.45)
	camera.environment.sky = Sky.new()
	camera.environment.sky.sky_material = sky
	camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_64
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_SKY


## Its tiles are so many metres wide and high.
func _add_sheet(place: Transform3D, color: Color, tile: Vector2) -> void:
	var material := ShaderMaterial.new()
	material.shader = preload("tiles.gdshader")
	material.set_shader_parameter(&"color", color)
	material.set_shader_parameter(&"tile", tile)
	var sheet := MeshInstance3D.new()
	sheet.mesh = PlaneMesh.new()
	sheet.mesh.size = Vector2.ONE * camera.far / 3
	sheet.material_override = material
	sheet.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	sheet.transform = place
	add_child(sheet)
