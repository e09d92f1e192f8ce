extends "suite.gd"
## Measures crowds beside plain ones. Each is drawn by turns with no effect and with one, and the medians are printed.

const FRAMES := 9


func test_crowds() -> void:
	var flag := {"size": Vector2(0.8, 0.5), "orientation": PlaneMesh.FACE_Z}
	var fine: Mesh = given(PlaneMesh.new(), flag.merged({"subdivide_width": 5, "subdivide_depth": 3}))
	var sun: DirectionalLight3D = given(DirectionalLight3D.new(), {"basis": Basis.looking_at(Vector3(1, -2, -1)), "directional_shadow_max_distance": 200.0, "directional_shadow_mode": DirectionalLight3D.SHADOW_ORTHOGONAL})
	scene.add_child(sun)
	await measure("10,000 flags", 100, fine)
	await measure("10,000 flags of two triangles", 100, given(PlaneMesh.new(), flag))
	await measure("196 flags", 14, fine)
	sun.shadow_enabled = true
	await measure("10,000 flags, with shadows", 100, fine)


func measure(name: String, side: int, mesh: Mesh) -> void:
	var places: Array[Vector3] = []
	for index in side * side:
		places.append(Vector3(index % side - side / 2.0, 0, index / side - side / 2.0))
	var crowds := [crowd(mesh, places), crowd(mesh, places)]
	var camera: Camera3D = given(Camera3D.new(), {"fov": 40.0, "transform": Transform3D(Basis.looking_at(Vector3(0, -0.55, -0.95)), Vector3(0, 0.55, 1.05) * side)})
	scene.add_child(camera)
	for own: MultiMeshInstance3D in crowds:
		own.material_override = given(StandardMaterial3D.new(), {"albedo_color": Color.FIREBRICK, "cull_mode": BaseMaterial3D.CULL_DISABLED})
	RenderingServer.render_loop_enabled = false
	await add(crowds[1], "Flag", {"pin": "left"})
	var times := [[], [], []]
	for frame in range(-4, FRAMES):
		for kind in 2:
			crowds[kind].visible = true
			crowds[1 - kind].visible = false
			var start := Time.get_ticks_usec()
			await process_frame
			var stepped := Time.get_ticks_usec()
			RenderingServer.force_draw(false)
			# Reading it waits until it has really been drawn.
			root.get_texture().get_image()
			if frame >= 0:
				times[kind].append(Time.get_ticks_usec() - (start if kind else stepped))
				times[2].append(stepped - start)
		# Godot draws with a slower shader until it has compiled the right one.
		OS.delay_msec(1000 if frame < 0 else 0)
	var medians := times.map(func(all: Array) -> float:
		all.sort()
		return all[all.size() / 2] / 1000.0)
	print("| %s | %s | %.0f | %.0f | %.2f× | %.1f |" % [RenderingServer.get_current_rendering_method(), name, medians[0], medians[1], medians[1] / medians[0], medians[2]])
	(crowds + [camera]).map(func(node: Node) -> void: node.free())
