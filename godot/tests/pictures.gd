extends "suite.gd"
## Each effect's pixels, held to formulas and to rays cast on the CPU.
##
## The picture is 2 m square, seen along −Z with no perspective, before a white wall.

const SIZE := 96
## The way to the light. What is at Z = 0 casts its shadow 1 m to the right.
const SUN := Vector3(-1, 0, 1)

var red: StandardMaterial3D = given(StandardMaterial3D.new(), {"albedo_color": Color.RED, "metallic_specular": 0.0})
var white := StandardMaterial3D.new()


func set_up() -> Camera3D:
	var environment: Environment = given(Environment.new(), {"background_mode": Environment.BG_COLOR, "background_color": Color.WHITE, "ambient_light_source": Environment.AMBIENT_SOURCE_COLOR, "ambient_light_color": Color.WHITE, "ambient_light_energy": 0.2})
	var camera: Camera3D = given(Camera3D.new(), {"projection": Camera3D.PROJECTION_ORTHOGONAL, "size": 2.0, "far": 6.0, "position": Vector3(0, 0, 3), "environment": environment})
	scene.add_child(camera)
	scene.add_child(given(DirectionalLight3D.new(), {"basis": Basis.looking_at(-SUN), "shadow_enabled": true, "directional_shadow_mode": DirectionalLight3D.SHADOW_ORTHOGONAL, "shadow_blur": 0.2}))
	model(given(QuadMesh.new(), {"size": Vector2(6, 6)}), {"position": Vector3.FORWARD, "material_override": white})
	# Only the frames that are read are drawn.
	RenderingServer.render_loop_enabled = false
	return camera


func shoot() -> Image:
	Engine.time_scale = 0
	await process_frame
	RenderingServer.render_loop_enabled = true
	for frame in 2:
		await RenderingServer.frame_post_draw
	RenderingServer.render_loop_enabled = false
	Engine.time_scale = 1
	return root.get_texture().get_image()


func point(pixel: Vector2i, z: float) -> Vector3:
	return Vector3(2 * (pixel.x + 0.5) / SIZE - 1, 1 - 2 * (pixel.y + 0.5) / SIZE, z)


func at(picture: Image, x: float, y: float) -> Color:
	return picture.get_pixel(int(SIZE * (x + 1) / 2), int(SIZE * (1 - y) / 2))


func is_red(color: Color) -> bool:
	return color.r > 2 * color.g


func is_blue(color: Color) -> bool:
	return color.b > color.r + 0.2


func where(picture: Image, passes: Callable) -> Array:
	var pixels := range(SIZE * SIZE).map(func(index: int) -> Vector2i: return Vector2i(index % SIZE, index / SIZE))
	return pixels.filter(func(pixel: Vector2i) -> bool: return passes.call(picture.get_pixelv(pixel)))


## Far fewer pixels must differ from what rays say than differ from the picture with no effect.
func check_outline(effect: Node3D) -> void:
	var picture := await shoot()
	var kind_name := effect.get_class()
	var found := {}
	for index in range(0, SIZE * SIZE, 11):
		var pixel := Vector2i(index % SIZE, index / SIZE)
		var on_wall := point(pixel, -1)
		found[pixel] = [effect.intersect_ray(point(pixel, 3), on_wall), effect.intersect_ray(on_wall + 3 * SUN, on_wall)].map(func(hit: Dictionary) -> bool: return not hit.is_empty())
	effect.free()
	var plain := await shoot()
	var is_dark := func(color: Color) -> bool: return color.g < 0.75
	for kind in 2:
		var is_drawn := is_dark if kind else is_red
		var tried := found.keys().filter(func(pixel: Vector2i) -> bool: return kind == 0 or not (is_red(picture.get_pixelv(pixel)) or is_red(plain.get_pixelv(pixel))))
		var wrong := [picture, plain].map(func(own: Image) -> int: return tried.filter(func(pixel: Vector2i) -> bool: return is_drawn.call(own.get_pixelv(pixel)) != found[pixel][kind]).size())
		check(wrong[1] >= 10 and wrong[0] <= 0.4 * wrong[1], "%s of %s: %s pixels are wrong with it, and without" % [["outline", "shadow"][kind], kind_name, wrong])


func test_each_deformer_and_its_shadow_are_drawn_where_rays_find_it() -> void:
	set_up()
	var wind := await add(scene, "Wind", {"gusts": 0.0})
	for case: Array in [
		["Wave", given(QuadMesh.new(), {"size": Vector2(0.7, 0.8)}), {"amplitude": 0.2, "wavelength": 0.6, "displace": Vector3.UP, "travel": Vector3.RIGHT}],
		["Flag", given(QuadMesh.new(), {"size": Vector2(0.7, 0.6)}), {"pin": "left"}],
		["Pulse", ball(0.25), {"amplitude": 0.12, "phase": 0.5}],
		["Jelly", box(Vector3(0.4, 1, 0.4)), {"sway": 4.0}],
		["Twist", box(Vector3(0.7, 1, 0.1)), {"angle": 120.0}],
		["Foliage", given(CylinderMesh.new(), {"top_radius": 0.05, "bottom_radius": 0.15, "height": 1.4, "radial_segments": 12}), {"stiffness": 0.1, "pot": false}],
	]:
		wind.velocity = Vector3(1 if case[0] == "Flag" else 5, 0, 0)
		var node := model(case[1], {"material_override": red, "position": Vector3(-0.8 if case[0] == "Jelly" else -0.55, 0, 0)})
		var effect := await add(node, case[0], case[2])
		await play(0.7, func(time: float) -> void: node.position.x += (maxf(time - 0.6, 0) if case[0] == "Jelly" else 0.0) * 2 / 3)
		await check_outline(effect)
		node.free()


func test_a_skinned_mesh_is_deformed_after_its_bone_has_moved_it() -> void:
	set_up()
	var node := skinned(box(Vector3(1, 0.6, 0.1)))
	node.material_override = red
	var effect := await add(node, "Pulse", {"amplitude": 0.15, "phase": 0.5})
	node.get_parent().set_bone_pose(0, Transform3D(Basis(Vector3.BACK, PI / 2), Vector3(-0.5, 0, 0)))
	await check_outline(effect)


func test_a_multimesh_is_one_draw_call_and_each_instance_has_its_own_state() -> void:
	set_up()
	var balls := crowd(ball(0.2), [Vector3(0, -0.5, 0), Vector3(0, 0.5, 0)])
	balls.material_override = red
	var plain := await shoot()
	var count := func() -> int: return root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	var calls: int = count.call()
	var jelly := await add(balls, "Jelly")
	jelly.grip(Vector3(0.2, 0.55, 0), Vector3(0.3, 0, 0), 1)
	await play(0.5)
	var picture := await shoot()
	near(count.call(), calls, 0, "the count of draw calls")
	check(is_red(at(picture, 0.27, 0.55)) and not is_red(at(picture, 0.27, -0.45)) and is_red(at(picture, 0, -0.5)), "only the upper one is pulled")
	var twin := balls.duplicate()
	scene.add_child(twin)
	await settle(twin.get_child(0))
	twin.free()
	check(is_red(at(await shoot(), 0.27, 0.55)), "it outlasts a node that shared its multimesh")
	jelly.free()
	check((await shoot()).get_data() == plain.get_data(), "it is as it was")


func test_the_users_materials_are_kept_followed_and_given_back() -> void:
	set_up()
	var map := ImageTexture.create_from_image(Image.create_from_data(2, 1, false, Image.FORMAT_RGB8, [255, 0, 0, 0, 0, 255]))
	var standard: Material = given(StandardMaterial3D.new(), {"albedo_texture": map, "texture_filter": BaseMaterial3D.TEXTURE_FILTER_NEAREST})
	var own := ShaderMaterial.new()
	own.shader = given(Shader.new(), {"code": "shader_type spatial; // void vertex() {\nuniform sampler2D map : source_color, filter_nearest; uniform vec3 tint = vec3(1.0);\nvoid fragment() { ALBEDO = texture(map, UV).rgb * tint; }"})
	own.set_shader_parameter("map", map)
	# A VisualShader has its textures in this way.
	var visual: Material = given(ShaderMaterial.new(), {"shader": own.shader.duplicate()})
	visual.shader.set_default_texture_parameter("map", map)
	for case: Array in [[standard, "albedo_color", Color.RED], [own, "shader_parameter/tint", Vector3.RIGHT], [visual, "shader_parameter/tint", Vector3.RIGHT]]:
		var sheet := model(given(QuadMesh.new(), {"material": case[0]}))
		var plain := await shoot()
		var saved := var_to_bytes_with_objects(sheet.mesh)
		var twist := await add(sheet, "Twist", {"angle": 0.0})
		check((await shoot()).compute_image_metrics(plain, false).max <= 2, "an effect of no strength changes no pixel")
		twist.angle = 160.0
		check(not is_blue(at(await shoot(), 0.3, 0.05)) and is_blue(at(plain, 0.3, 0.05)), "it is twisted")
		for repeat in 2:
			sheet.material_override = case[0]
			sheet.set_surface_override_material(0, case[0])
			check(not is_blue(at(await shoot(), 0.3, 0.05)), "it stays so when its material is assigned")
		check(var_to_bytes_with_objects(sheet.mesh) == saved and sheet.get_child_count(true) == 1, "nothing of the user's is changed")
		twist.free()
		check((await shoot()).get_data() == plain.get_data(), "it is as it was")
		await add(sheet, "Twist", {"angle": 0.0})
		case[0].set(case[1], case[2])
		check(where(await shoot(), is_blue).is_empty(), "its new colour is drawn")
		sheet.free()


func test_a_shell_glows_through_its_cracks_at_the_top_of_a_beat() -> void:
	set_up()
	var pulse := await add(model(ball(0.6), {"material_override": red}), "Pulse", {"phase": 0.0, "shell": {"glow": Color.BLUE, "plate": 0.4, "crack": 0.3}})
	var rest := where(await shoot(), is_blue).size()
	pulse.phase = 0.5
	check(where(await shoot(), is_blue).size() > 180 + 2 * rest, "it glows")


func test_liquid_stays_level_in_a_tipped_box() -> void:
	set_up()
	for keys: Dictionary in [{"quality": "full"}, {"quality": "cheap"}, {"quality": "cheap", "surface": "mesh"}]:
		var vessel := model(box(Vector3.ONE), {"rotation": Vector3(0, 0, PI / 4), "material_override": white})
		await add(vessel, "Liquid", keys.merged({"fill": 0.25, "color": Color.BLUE, "opacity": 0.9, "wall": 0.0, "damping": 1.0}))
		var picture := await shoot()
		var wet := where(picture, is_blue)
		# On its edge, a quarter of it is a right triangle 0.5 m high.
		near(point(wet[0], 0).y if wet else 9.0, 0.5 - sqrt(0.5), 0.04, "the level with %s" % keys)
		near(4.0 * wet.size() / SIZE / SIZE, 0.25, 0.04, "its area")
		check(at(picture, 0.9, -0.4).g < at(picture, 0.9, -0.9).g - 0.1, "it casts a shadow")
		vessel.free()


func test_liquid_is_drawn_in_every_frame_as_its_cork_is_freed() -> void:
	set_up()
	var vessel := model(box(Vector3.ONE), {"material_override": white})
	var cork := model(box(Vector3.ONE * 0.2), {"name": "Cork", "position": Vector3(0, 0.55, 0)}, vessel)
	var liquid := await add(vessel, "Liquid", {"color": Color.BLUE, "opacity": 0.9, "wall": 0.0, "quality": "cheap"})
	cork.free()
	await frames(2)
	near(liquid.get_litres(), 500, 10)
	check(is_blue(at(await shoot(), 0, -0.25)), "it is drawn")


func test_a_stream_falls_in_a_parabola_and_leaves_a_puddle() -> void:
	var camera := set_up()
	await add(scene, "World", {"floor": -0.9})
	await add(scene, "Ingredient", {"name": "ink", "color": Color.BLUE, "opacity": 1.0})
	await add(scene, "LiquidSource", {"ingredient": "ink", "rate": 30.0, "speed": 2.0, "position": Vector3(-0.8, 0.8, 0), "direction": Vector3.RIGHT})
	await play(1.5)
	var wet := where(await shoot(), is_blue)
	for row: int in [25, 55]:
		var own := wet.filter(func(pixel: Vector2i) -> bool: return pixel.y == row)
		var middle := (point(own[0], 0) + point(own[-1], 0)) / 2 if own else Vector3.ZERO
		near(middle.x, 2 * sqrt((0.8 - middle.y) / 4.905) - 0.8, 0.035)
	camera.transform = Transform3D(Basis(Vector3.LEFT, PI / 2), Vector3(0, 3, 0))
	var above := await shoot()
	check(is_blue(at(above, 0.38, 0.35)) and not is_blue(at(above, -0.95, 0.9)), "there is a puddle where it lands")


func test_a_clear_jelly_turns_what_is_behind_it_over_as_a_lens_does() -> void:
	set_up()
	model(given(QuadMesh.new(), {"size": Vector2(2, 1)}), {"position": Vector3(0, 0.5, -0.99), "material_override": given(StandardMaterial3D.new(), {"albedo_color": Color.BLUE})})
	var clear: Material = given(StandardMaterial3D.new(), {"refraction_enabled": true, "albedo_color": Color(1, 1, 1, 0), "roughness": 0.0})
	await add(model(ball(0.3), {"material_override": clear}), "Jelly")
	var picture := await shoot()
	var seen := [0.5, 0.15, -0.15, -0.5].map(func(y: float) -> bool: return is_blue(at(picture, 0, y)))
	check(seen == [true, false, true, false], seen)


func test_a_bake_for_godot_is_shaded_as_its_still_is() -> void:
	var camera := set_up()
	var normals := ShaderMaterial.new()
	normals.shader = given(Shader.new(), {"code": "shader_type spatial; render_mode unshaded, cull_disabled; varying vec3 own; void vertex() { own = NORMAL; } void fragment() { ALBEDO = normalize(own) * 0.5 + 0.5; }"})
	var is_encoded := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	camera.size = 1.2
	for effect: String in ["wave = { amplitude = 0.1, wavelength = 0.5 }", "twist = { angle = 100, frequency = 1, axis = [1, 0, 0] }"]:
		FileAccess.open("user://bake.toml", FileAccess.WRITE).store_string("duration = 1\n[[object]]\nshape = 'plane'\nrotation = [0, 0, 0]\n" + effect)
		var pictures: Array[Image] = []
		for flags: Array in [["--time", "0.3"], [], ["--godot"]]:
			var paths := ["user://bake.toml", "user://bake.glb"].map(ProjectSettings.globalize_path)
			OS.execute(OS.get_environment("WOBBLE"), ["bake", paths[0], "-o", paths[1]] + flags)
			var state := GLTFState.new()
			var document := GLTFDocument.new()
			document.append_from_file(paths[1], state)
			var baked := document.generate_scene(state, 60)
			scene.add_child(baked)
			baked.find_children("*", "MeshInstance3D")[0].material_override = normals
			for player: AnimationPlayer in baked.find_children("*", "AnimationPlayer"):
				player.play(player.get_animation_list()[0], -1, 0)
				player.seek(0.3, true)
			pictures.append(await shoot())
			baked.free()
		var sheet := where(pictures[0], func(color: Color) -> bool: return minf(minf(color.r, color.g), color.b) < 0.8)
		var errors := pictures.slice(1).map(func(own: Image) -> float:
			var angles := sheet.map(func(pixel: Vector2i) -> float:
				var ends := [own, pictures[0]].map(func(each: Image) -> Vector3:
					var color := each.get_pixelv(pixel) if is_encoded else each.get_pixelv(pixel).srgb_to_linear()
					return Vector3(color.r, color.g, color.b) * 2 - Vector3.ONE)
				return rad_to_deg(ends[0].angle_to(ends[1])))
			angles.sort()
			return angles[angles.size() * 3 / 4])
		print("      at worst, in three pixels of four: %.1f° with no flag, and %.1f° with --godot" % errors)
		check(sheet.size() > 1000 and errors[1] < 3 and errors[0] > 2 * errors[1], errors)
