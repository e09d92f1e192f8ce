extends Node3D
## Plays the gallery's scenes. Click a jelly to poke it, drag with the right button to orbit, and scroll to zoom.

const Show := preload("show.gd")

var _show: Show

@onready var _scenes: OptionButton = $Scenes


func _ready() -> void:
	for file in ResourceLoader.list_directory("res://gallery"):
		_scenes.add_item(file.get_basename())
		if file == "potion.toml":
			_scenes.select(_scenes.item_count - 1)
	_scenes.item_selected.connect(_open.unbind(1))
	_open()


func _open() -> void:
	if _show:
		_show.room.world.clear()
		_show.queue_free()
	_show = Show.new(load("res://gallery/%s.toml" % _scenes.text), true)
	add_child(_show)


func _unhandled_input(event: InputEvent) -> void:
	var camera := _show.room.camera
	var arm := camera.position - _show.room.focus
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		var raised := arm.rotated(camera.basis.x, -0.005 * event.relative.y)
		arm = (raised if absf(raised.normalized().y) < 0.98 else arm).rotated(Vector3.UP, -0.005 * event.relative.x)
	elif event is InputEventMouseButton and event.pressed:
		arm *= {MOUSE_BUTTON_WHEEL_UP: 0.9, MOUSE_BUTTON_WHEEL_DOWN: 1.1}.get(event.button_index, 1.0)
	camera.look_at_from_position(_show.room.focus + arm, _show.room.focus)
