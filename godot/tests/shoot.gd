extends SceneTree
## Draws scene files to PNGs. After `--`: the folder, and each file's path with `@` and a time.

const Show := preload("res://show.gd")


func _initialize() -> void:
	var given := OS.get_cmdline_user_args()
	for shot in given.slice(1):
		var path := shot.get_slice("@", 0)
		var show := Show.new(load(path), false)
		# Only its last frames are drawn, and no time passes while it is prepared.
		RenderingServer.render_loop_enabled = false
		Engine.time_scale = 0
		root.add_child(show)
		await show.started
		Engine.time_scale = 1
		while show.time < float(shot.get_slice("@", 1)) - 1e-4:
			await process_frame
		Engine.time_scale = 0
		RenderingServer.render_loop_enabled = true
		# The sky is read at most once a second.
		OS.delay_msec(1000)
		for frame in 4:
			await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(given[0].path_join(path.get_file().get_basename() + ".png"))
		show.room.world.clear()
		show.free()
		await process_frame
		await process_frame
	quit()
