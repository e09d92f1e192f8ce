extends "suite.gd"
## What needs no picture.

## Of `EditorSceneFormatImporter`, which only the editor has.
const FORCE_DISABLE_MESH_COMPRESSION := 64


func cup() -> CylinderMesh:
	return given(CylinderMesh.new(), {"top_radius": 0.04, "bottom_radius": 0.04, "height": 0.1, "radial_segments": 24})


func degrees(a: Vector3, b: Vector3) -> float:
	return rad_to_deg(a.angle_to(b))


## How far from its middle a ball at `x` is met, from above or from below.
func radius(effect: Node3D, side: float, x := 0.0) -> float:
	return absf(effect.intersect_ray(Vector3(x + 0.01, 5 * side, 0.01), Vector3(x + 0.01, 0, 0.01)).position.y)


func test_a_box_holds_its_volume_and_its_level_follows_its_fill() -> void:
	var liquid := WobbleLiquid.new()
	liquid.wall = 0
	liquid.fill = 0.25
	model(box(Vector3(0.1, 0.2, 0.3)), {"position": Vector3.UP}).add_child(liquid)
	await liquid.prepared
	near(liquid.get_capacity(), 0.006, 6e-5)
	near(liquid.get_surface_point().y, 0.95, 0.002)
	liquid.fill = 0.75
	await frames(2)
	near(liquid.get_litres(), 4.5, 0.05)
	near(liquid.get_depth_at(Vector3.UP), 0.05, 0.002)


func test_a_pour_agrees_with_wobble_trace() -> void:
	var printed := []
	OS.execute(OS.get_environment("WOBBLE"), ["trace", ProjectSettings.globalize_path("res://tests/pour.toml")], printed)
	var lines := Array(printed[0].split("\n", false)).map(JSON.parse_string)
	var pour: Node = load("res://tests/pour.toml").instantiate()
	var motion: AnimationPlayer = pour.get_node("Motion")
	motion.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	Engine.time_scale = 0
	scene.add_child(pour)
	await add(scene, "World", {"floor": 0.0})
	for liquid: Node3D in pour.find_children("*", "WobbleLiquid"):
		await settle(liquid)
		var name := str(liquid.get_parent().name)
		near(liquid.get_capacity() / lines[0].objects[name].liquid.capacity, 1, 0.001, "the capacity as it is imported")
		# The importer rounds each vertex to 16 bits, which is enough to move a glug by a frame.
		var state := GLTFState.new()
		GLTFDocument.new().append_from_file("res://addons/wobble/shapes/%s.glb" % name, state, FORCE_DISABLE_MESH_COMPRESSION)
		liquid.get_parent().find_children("*", "MeshInstance3D")[0].mesh = state.meshes[0].mesh.get_mesh()
		await settle(liquid)
	Engine.time_scale = 1
	await process_frame
	var worst := Vector3.ZERO
	for line: Dictionary in lines.slice(1):
		motion.seek(line.time, true)
		for name: String in line.objects:
			var own: Array = line.objects[name].world_from_object
			var columns := [0, 4, 8, 12].map(func(at: int) -> Vector3: return Vector3(own[at], own[at + 1], own[at + 2]))
			var pose := Transform3D(columns[0], columns[1], columns[2], columns[3])
			near((pour.get_node(name).transform * Vector3.ONE).distance_to(pose * Vector3.ONE), 0, 1e-3, "how far its keys are off")
			pour.get_node(name).transform = pose
		await process_frame
		for name: String in line.objects:
			var liquid: WobbleLiquid = pour.get_node(name + "/WobbleLiquid")
			var wanted: Dictionary = line.objects[name].liquid
			var normal := Vector3(wanted.normal[0], wanted.normal[1], wanted.normal[2])
			worst = worst.max(Vector3(degrees(liquid.get_surface_normal(), normal), absf(liquid.get_volume() / wanted.volume - 1), degrees(normal, Vector3.UP)))
	print("      at worst %.3f° and %.4f%%" % [worst.x, 100 * worst.y])
	check(worst.z > 5 and pour.get_node("goblet/WobbleLiquid").fill > 0.2, "it sloshes and pours")
	near(worst.x, 0, 0.5, "the worst angle")
	near(worst.y, 0, 0.001, "the worst volume")


func test_a_push_tilts_the_surface_whether_frames_or_physics_move_it() -> void:
	for mode: String in ["frames", "physics", "interpolated"]:
		Engine.physics_ticks_per_second = 25
		physics_interpolation = mode == "interpolated"
		var vessel := model(cup(), {"physics_interpolation_mode": Node.PHYSICS_INTERPOLATION_MODE_INHERIT})
		var liquid := await add(vessel, "Liquid", {"damping": 1.0})
		for step in 120 if mode == "frames" else 50:
			await (process_frame if mode == "frames" else physics_frame)
			vessel.position.x = pow(step / (60.0 if mode == "frames" else 25.0), 2)
		near(degrees(liquid.get_surface_normal(), Vector3(2, 9.81, 0)), 0, 0.5 if mode != "interpolated" else 2.0, mode)
	physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_pausing_and_the_time_scale_are_followed() -> void:
	var world := await add(scene, "World")
	await add(scene, "LiquidSource", {"rate": 1.0})
	var menu: Node3D = given(Node3D.new(), {"process_mode": Node.PROCESS_MODE_ALWAYS})
	scene.add_child(menu)
	var menu_world := await add(menu, "World")
	await add(menu, "LiquidSource", {"rate": 1.0})
	for case: Array in [[false, 1.0, 0.5, 0.5], [false, 0.25, 0.125, 0.125], [true, 1.0, 0.0, 0.5]]:
		paused = case[0]
		Engine.time_scale = case[1]
		await frames(2)
		var before := [world.get_totals().added, menu_world.get_totals().added]
		await play(0.5)
		near(1000 * (world.get_totals().added - before[0]), case[2], 0.002)
		near(1000 * (menu_world.get_totals().added - before[1]), case[3], 0.002)
	paused = false
	scene.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(2)
	var added: float = world.get_totals().added
	await play(0.2)
	near(world.get_totals().added, added, 0, "what a disabled scene has poured")


func test_puddles_are_left_behind_with_their_scene() -> void:
	var world := await add(root, "World", {"floor": -0.1, "drying": 0.0})
	var tap := await add(scene, "LiquidSource", {"rate": 1.0})
	await play(0.5)
	tap.free()
	await play(0.5)
	check(world.get_totals().puddled > 4e-4, "they outlast their tap")
	current_scene = world
	await frames(2)
	near(world.get_totals().puddled, 0, 0)
	world.free()


func test_a_source_fills_a_cup_and_the_rest_lands_on_a_collision_shape() -> void:
	var world := await add(scene, "World")
	await add(scene, "Ingredient", {"name": "ink", "color": Color.NAVY_BLUE})
	var table: StaticBody3D = given(StaticBody3D.new(), {"position": Vector3(0, -0.7, 0)})
	table.add_child(given(CollisionShape3D.new(), {"shape": BoxShape3D.new()}))
	scene.add_child(table)
	var liquid := await add(model(cup()), "Liquid", {"fill": 0.0, "open": true})
	var heard := {}
	liquid.received.connect(func(from: Node, _point: Vector3, amounts: Dictionary) -> void: heard.received = [from, amounts.keys()])
	liquid.overflowed.connect(func() -> void: heard.overflowed = true)
	liquid.spilled.connect(func(on: Node, point: Vector3, _litres: float, _color: Color) -> void: heard.spilled = [on, snappedf(point.y, 0.01)])
	var tap := await add(scene, "LiquidSource", {"ingredient": "ink", "rate": 0.3, "position": Vector3(0, 0.2, 0), "direction": Vector3.DOWN})
	await play(3)
	check(heard == {"received": [tap, ["ink"]], "overflowed": true, "spilled": [table, snappedf(-0.2, 0.01)]}, heard)
	var totals: Dictionary = world.get_totals()
	near(liquid.get_volume() + totals.in_flight + totals.spilled, totals.added, 1e-8)
	check(liquid.contents.keys() == ["ink"] and liquid.fill > 0.95, "its keys say what it holds")
	near(liquid.get_current_color().b, Color.NAVY_BLUE.b, 0.01)


func test_what_a_game_pours_outlasts_an_edit_a_new_material_a_new_parent_and_saving() -> void:
	var vessel := model(cup())
	var one := await add(vessel, "Liquid", {"fill": 0.0})
	var other := await add(model(cup()), "Liquid", {"fill": 0.0})
	near(one.add("milk", 0.2), 0.2, 1e-6)
	near(one.transfer(other, 0.05).milk, 0.05, 1e-6)
	one.fizz = 1.0
	vessel.material_override = StandardMaterial3D.new()
	vessel.reparent(other)
	await frames(2)
	check(one.is_prepared(), "it runs on")
	near(one.get_amounts().milk, 0.15, 1e-5)
	one.owner = vessel
	var saved := PackedScene.new()
	saved.pack(vessel)
	scene.add_child(saved.instantiate())
	var copy: Node3D = scene.get_child(-1).get_child(0)
	await settle(copy)
	near(copy.take(1).milk, 0.15, 1e-5)


func test_a_copy_of_a_vessel_has_the_colour_that_was_poured_into_it() -> void:
	var bottle := await add(model(cup()), "Liquid", {"color": Color.RED})
	var glass := await add(model(cup()), "Liquid", {"color": Color.BLUE, "fill": 0.0})
	bottle.transfer(glass, 0.1)
	scene.add_child(glass.get_parent().duplicate())
	var copy: Node3D = scene.get_child(-1).get_child(0)
	await settle(copy)
	check(copy.get_current_color().is_equal_approx(Color.RED), copy.get_current_color())


func test_each_instance_of_a_multimesh_has_its_own_liquid() -> void:
	var cups := crowd(cup(), [Vector3.ZERO, Vector3.BACK])
	var liquid := await add(cups, "Liquid", {"damping": 1.0})
	liquid.take(INF, "", 0)
	await play(1.5, func(time: float) -> void: place(cups, [Vector3.ZERO, Vector3(time * time, 0, 1)]))
	near(liquid.get_volume(0), 0, 1e-9)
	near(liquid.get_volume(1) / liquid.get_capacity(1), 0.5, 1e-4)
	near(degrees(liquid.get_surface_normal(1), Vector3(2, 9.81, 0)), 0, 0.3)


func test_a_ball_of_half_the_density_floats_half_under() -> void:
	var tank := model(box(Vector3.ONE * 0.4))
	var carrier: Node3D = given(WobbleCarrier.new(), {"density": 500.0})
	tank.add_child(carrier)
	var float_ball := model(ball(0.03), {"position": Vector3(0, 0.15, 0)}, carrier)
	var liquid := await add(tank, "Liquid", {"preset": "water", "fill": 0.25})
	await play(6)
	near(float_ball.global_position.y, liquid.get_surface_point().y, 0.004)
	tank.name = "Renamed"
	await frames(3)
	near(float_ball.global_position.y, liquid.get_surface_point().y, 0.004, "its height, a moment later")
	float_ball.mesh = box(Vector3.ONE * 0.06)
	carrier.density = 250.0
	await play(6)
	near(float_ball.global_position.y, liquid.get_surface_point().y + 0.015, 0.003, "the height of a lighter cube")


func test_masks_are_shapes_textures_and_paintings() -> void:
	var pulse := await add(model(ball(1)), "Pulse", {"amplitude": 0.1, "phase": 0.5})
	var picture := Image.create_from_data(1, 2, false, Image.FORMAT_L8, [255, 0])
	for case: Array in [
		[null, 1.1, 1.1],
		[{"sphere": {"center": Vector3.UP, "radius": 0.8}}, 1.1, 1.0],
		[{"painted": "res://tests/egg.paint.toml"}, 1.0, 1.1],
	]:
		pulse.mask = case[0]
		await (pulse.prepared if case[0] else process_frame)
		near(radius(pulse, 1), case[1], 0.01)
		near(radius(pulse, -1), case[2], 0.01)
	pulse.mask = {"texture": ImageTexture.create_from_image(picture)}
	await pulse.prepared
	for y: float in [0.7, -0.7]:
		near(pulse.intersect_ray(Vector3(5, y, 0.01), Vector3(0, y, 0.01)).position.length(), 1.1 if y > 0 else 1.0, 0.02)


func test_a_skinned_mesh_is_deformed_where_its_bone_puts_it() -> void:
	var node := skinned(ball(1))
	var pulse := await add(node.get_parent(), "Pulse", {"amplitude": 0.1, "phase": 0.5})
	node.get_parent().set_bone_pose_position(0, Vector3(4, 0, 0))
	await frames(2)
	near(radius(pulse, 1, 4), 1.1, 0.01)


func test_a_click_pokes_a_jelly() -> void:
	scene.add_child(given(Camera3D.new(), {"position": Vector3(0, 0, 4)}))
	var jelly := await add(model(ball(1)), "Jelly")
	var heard := []
	jelly.poked.connect(func(point: Vector3, _strength: float, is_first: bool) -> void: heard.append([snappedf(point.z, 0.1), is_first]))
	for pressed: bool in [true, false]:
		root.push_input(given(InputEventMouseButton.new(), {"button_index": MOUSE_BUTTON_LEFT, "pressed": pressed, "position": root.get_visible_rect().get_center()}), true)
	await frames(3)
	check(heard == [[1.0, true]], heard)
	check(jelly.intersect_ray(Vector3(0, 0, 4), Vector3.ZERO).position.z < 0.99, "it is dented")


func test_properties_have_ranges_and_can_be_keyed_and_undone() -> void:
	var twist := await add(model(box(Vector3(1, 2, 1))), "Twist", {"name": "Twist"})
	var listed := func(name: String) -> Array: return twist.get_property_list().filter(func(own: Dictionary) -> bool: return own.name == name and own.usage & PROPERTY_USAGE_EDITOR)
	check(listed.call("angle")[0].hint_string == "-36000,36000,0.001,suffix:°", listed.call("angle"))
	var player := AnimationPlayer.new()
	var animation := Animation.new()
	animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), "Twist:angle")
	animation.track_insert_key(0, 0, 0.0)
	animation.track_insert_key(0, 1, 120.0)
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("turn", animation)
	twist.add_sibling(player)
	player.play("turn", -1, 0)
	player.seek(0.5, true)
	await frames(2)
	near(twist.intersect_ray(Vector3(0, 0, 5), Vector3.ZERO).position.z, 0.5 / cos(PI / 6), 0.01)

	check(listed.call("mask/any/0/sphere/radius").is_empty() and listed.call("mask/invert").is_empty(), "a mask that is off is folded away")
	twist.set("mask/any/0/sphere/radius", 2.0)
	check(listed.call("mask/any/0/sphere/radius").size() == 1, "an item is listed")
	twist.set("mask/enabled", false)
	check(twist.mask == null, twist.mask)
	twist.set("mask/enabled", true)
	check(twist.mask == {"any": [{"sphere": {"radius": 2.0}}]}, twist.mask)


func test_a_bad_value_is_one_warning_and_changes_nothing() -> void:
	var liquid := await add(model(cup()), "Liquid", {"fill": 0.25})
	for case: Array in [
		["fill", 60, "`fill` is 60, and must be from 0 to 1"],
		["fill", NAN, "`fill` is nan"],
		["fill", "full", "must be a number"],
		["preset", "whine", "must be one of plain, classic"],
		["color", 3, "must be a Color"],
		["outlet", [{"diamter": 1}], "has no key `diamter`; use position, diameter"],
	]:
		for repeat in 2:
			liquid.set(case[0], case[1])
		warned(case[2])
	liquid.add("milk", 1, 7)
	warned("it has no instance 7")
	await frames(2)
	near(liquid.get_volume() / liquid.get_capacity(), 0.25, 1e-5)


func test_any_junk_is_at_most_a_warning() -> void:
	var random: RandomNumberGenerator = given(RandomNumberGenerator.new(), {"seed": 5})
	var junk := [0, -1, 1e-30, 1e9, 0.5, INF, "", "x", true, null, Vector3.ZERO, Vector3.INF, Vector3(1e9, 0, 1), {}, [], [{}], Color.RED, scene]
	for type: String in ["Liquid", "LiquidSource", "Wave", "Flag", "Pulse", "Jelly", "Twist", "Foliage", "Wind", "WindSource", "Ingredient", "Carrier", "World"]:
		var parent := model(box(Vector3(0.2, 0.2, 0.01 if type == "Flag" else 0.2)))
		var node := await add(parent, type)
		var names := ClassDB.class_get_property_list("Wobble" + type, true).map(func(own: Dictionary) -> String: return own.name)
		for round in 25:
			node.set(names[random.randi() % names.size()], junk[random.randi() % junk.size()])
			await process_frame
		parent.free()
	check(logged.heard.size() > 20, "much of it was refused")
	logged.heard.assign(logged.heard.filter(func(own: String) -> bool: return not own.begins_with("Wobble: ")))


func test_a_set_up_that_cannot_work_says_how_to_mend_it() -> void:
	var bare := Node3D.new()
	var plain := Node.new()
	[bare, plain].map(scene.add_child)
	var late := await add(bare, "Liquid")
	warned("its parent has no meshes")
	await add(plain, "Wave")
	await frames(2)
	warned("put it under the model's MeshInstance3D")
	await add(model(QuadMesh.new()), "Liquid")
	warned("it can hold no liquid")
	await add(model(cup(), {"name": "Cup"}), "Flag", {"part": "Cloth"})
	warned('it has no part named "Cloth"; use one of ["Cup"]')
	model(cup(), {}, bare)
	await late.prepared
	check(late.get_problems().is_empty(), late.get_problems())
	await add(bare, "Liquid")
	warned("has a WobbleLiquid already")


func test_a_freed_parent_or_mesh_does_no_harm_at_any_time() -> void:
	for delay: int in [0, 1, 3, 40]:
		var parent := Node3D.new()
		scene.add_child(parent)
		var parts := [model(cup(), {}, parent), model(ball(0.01), {"position": Vector3.UP}, parent)]
		var liquid: WobbleLiquid = given(WobbleLiquid.new(), {"open": true})
		parent.add_child(liquid)
		parent.add_child(WobbleObstacle.new())
		if delay == 40:
			await liquid.prepared
			parent.rotation.z = 2
		await frames(delay)
		parts[1].free()
		liquid.get_litres()
		await frames(1)
		parent.remove_child(liquid)
		parent.free()
		check(liquid.get_surface_normal() == Vector3.UP and not liquid.is_prepared(), "it has nothing to say")
		liquid.burst()
		liquid.free()
	warned("it is not in the scene tree")


func test_a_new_skeleton_or_a_scale_of_nothing_does_no_harm() -> void:
	var cape := skinned(ball(1))
	var old := cape.get_parent()
	cape.reparent(scene)
	cape.skeleton = cape.get_path_to(old)
	var pulse := await add(cape, "Pulse", {"amplitude": 0.1, "phase": 0.5})
	old.free()
	var other := skinned(ball(1)).get_parent()
	other.set_bone_pose_position(0, Vector3(4, 0, 0))
	cape.skeleton = cape.get_path_to(other)
	await settle(pulse)
	near(radius(pulse, 1, 4), 1.1, 0.01)

	var crate := Node3D.new()
	scene.add_child(crate)
	var part := model(box(Vector3.ONE), {"basis": Basis.from_scale(Vector3.ZERO)}, crate)
	var liquid := await add(crate, "Liquid", {"wall": 0.0})
	logged.heard.assign(logged.heard.filter(func(own: String) -> bool: return not own.begins_with("Wobble: ")))
	part.basis = Basis()
	await liquid.prepared
	near(liquid.get_capacity(), 1, 0.01)
	model(cup(), {}, crate)
	await add(crate, "Obstacle")
	crate.basis = Basis.from_scale(Vector3.ZERO)
	await frames(3)


func test_spawning_and_freeing_leaks_nothing() -> void:
	var counts: Array[Vector2] = []
	await add(scene, "World")
	for round in 6:
		var nodes: Array[Node3D] = []
		for type: String in ["Liquid", "Jelly", "Pulse", "Twist"]:
			nodes.append(model(cup()))
			await add(nodes[-1], type)
		await play(0.1)
		nodes.map(func(node: Node) -> void: node.queue_free())
		await frames(3)
		counts.append(Vector2(Performance.get_monitor(Performance.OBJECT_COUNT), OS.get_static_memory_usage()))
	near(counts[5].x, counts[1].x, 0, "the count of objects")
	near(counts[5].y, counts[1].y, 4096, "the engine's memory")


func test_scene_files_load_as_windows_saves_them_and_a_bad_one_says_why() -> void:
	for case: Array in [["\ufeff[[object]]\r\nshape = 'cube'\r\n[object.twist]\r\nangle = 30\r\n", ""], ["[[object]]\nshape = 'cube'\ntwist.angel = 3", "angel"], ["version = 9\n[[object]]", "version"], ["[[object]]\nmodel = 'gone.glb'", "there is no model user://gone.glb"]]:
		FileAccess.open("user://scene.toml", FileAccess.WRITE).store_string(case[0])
		var packed: PackedScene = ResourceLoader.load("user://scene.toml", "", ResourceLoader.CACHE_MODE_IGNORE)
		if case[1]:
			warned(case[1])
			logged.heard.assign(logged.heard.filter(func(own: String) -> bool: return not "user://scene.toml" in own))
		else:
			scene.add_child(packed.instantiate())
			near(scene.get_node("scene/cube/WobbleTwist").angle, 30, 0)


func test_every_gallery_scene_loads_and_its_shaders_parse() -> void:
	for file in ResourceLoader.list_directory("res://gallery"):
		var show: Node = preload("res://show.gd").new(load("res://gallery/" + file), true)
		scene.add_child(show)
		await show.started
		await play(0.7)
		show.free()
	check(ResourceLoader.list_directory("res://gallery").size() > 20, "there is a gallery")
