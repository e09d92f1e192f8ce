extends Node
## Loaded beside the gallery in a game that is exported. It ends that, with status 0 if a painted mask and a liquid work there.


func _ready() -> void:
	var ball := MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	ball.mesh.radius = 1
	ball.mesh.height = 2
	var pulse := WobblePulse.new()
	pulse.amplitude = 0.1
	pulse.phase = 0.5
	pulse.mask = {"painted": "res://tests/egg.paint.toml"}
	ball.add_child(pulse)
	add_child(ball)
	await pulse.prepared
	var reach: float = -pulse.intersect_ray(Vector3(0.01, -5, 0), Vector3.ZERO).position.y
	ball.queue_free()
	var liquid: WobbleLiquid = get_tree().current_scene.find_child("WobbleLiquid", true, false)
	while not liquid.is_prepared():
		await get_tree().process_frame
	await RenderingServer.frame_post_draw
	var middle := get_viewport().get_texture().get_image().get_pixelv(get_viewport().get_camera_3d().unproject_position(liquid.get_center_of_mass()))
	var is_right := absf(reach - 1.1) < 0.01 and middle.b > 1.3 * middle.g and not OS.has_feature("editor")
	print("ok    an exported game draws its potion" if is_right else "FAILED in an exported game: %s, %s" % [reach, middle])
	get_tree().quit(int(not is_right))
