extends Node3D
## One scene file in its room. It starts once its effects are ready.

signal started

const Room := preload("room.gd")
const Motion := preload("res://addons/wobble/motion.gd")

var room: Room
## In seconds. It is negative until it has started.
var time := -1.0

var _scene: Node3D
var _table: Dictionary
## A live one plays over and over, and leaves to its viewer the pokes that stand in for one.
var _is_live: bool
var _effects: Array[Node]
var _players: Array[Node]
## What each vessel held at the start.
var _served: Dictionary[Node, Dictionary]


func _init(packed: PackedScene, is_live: bool) -> void:
	_scene = packed.instantiate()
	_table = _scene.get_meta(&"wobble")
	_is_live = is_live
	_effects = _scene.find_children("*").filter(func(node: Node) -> bool: return node.has_method(&"is_prepared"))
	_players = _scene.find_children("*", "AnimationPlayer")
	for player: AnimationPlayer in _players:
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	for liquid in _scene.find_children("*", "WobbleLiquid"):
		_served[liquid] = {"fill": liquid.fill, "litres": liquid.litres, "contents": liquid.contents}
	add_child(_scene)


func _ready() -> void:
	room = Room.new(_table, _bounds())
	add_child(room)
	for object: Dictionary in _table.get("object", []):
		var node := _scene.find_child(object.get("name", "-"))
		if node and object.has("on_first_poke"):
			var trigger := _scene.find_child(object.on_first_poke.get("of", object.get("parent", "")))
			trigger.get_node(^"WobbleJelly").poked.connect(_fall.bind(node, object.on_first_poke).unbind(3), CONNECT_ONE_SHOT)


func _process(seconds: float) -> void:
	if time < 0:
		if _effects.all(func(node: Node) -> bool: return node.is_prepared() or not node.get_problems().is_empty()):
			time = 0
			started.emit()
		return
	for poke: Dictionary in _table.get("poke", []):
		var due: float = poke.get("time", 0.0)
		if time <= due and due < time + seconds and (poke.get("in_window", true) or not _is_live):
			_poke(poke)
	time += seconds
	for player: AnimationPlayer in _players:
		player.advance(seconds)
	if _is_live and time > _table.get("duration", 4.0) and _scene.has_node(^"Motion"):
		_rewind()


func _rewind() -> void:
	time = 0
	_scene.get_node(^"Motion").play(&"play")
	_scene.get_node(^"Motion").seek(0, true)
	room.world.clear()
	for liquid in _served:
		for key: String in _served[liquid]:
			liquid.set(key, _served[liquid][key])
		liquid.teleport()


func _poke(poke: Dictionary) -> void:
	var from := Motion.vector(poke.get("from", [0, 3, 0]))
	var along := Motion.vector(poke.get("toward", [0, 0, 0])) - from
	for jelly: WobbleJelly in _scene.find_children("*", "WobbleJelly"):
		var hit := jelly.intersect_ray(from, from + 100 * along)
		if hit.is_empty():
			continue
		jelly.poke(hit.position, along, poke.get("strength", 1.0), hit.instance)
		if poke.has("hold"):
			jelly.grip(hit.position, Motion.vector(poke.get("pull", [0, 0, 0])), hit.instance)
			get_tree().create_timer(poke.hold).timeout.connect(jelly.release.bind(hit.instance))
		return


func _fall(node: Node3D, reaction: Dictionary) -> void:
	var tween := create_tween().set_parallel().set_trans(Tween.TRANS_BOUNCE).set_ease(Tween.EASE_OUT)
	for key: String in ["position", "rotation"].filter(func(own: String) -> bool: return reaction.has(own)):
		var property := "rotation_degrees" if key == "rotation" else key
		tween.tween_property(node, property, Motion.vector(reaction[key]), reaction.get("duration", 0.8))


## Round its objects, and everywhere that their keys take them over the floor.
func _bounds() -> AABB:
	var all := AABB()
	for node: GeometryInstance3D in _scene.find_children("*", "GeometryInstance3D"):
		var box := node.global_transform * node.get_aabb()
		all = box if all.size == Vector3.ZERO else all.merge(box)
	for object: Dictionary in _table.get("object", []):
		for key: Dictionary in object.get("key", []):
			if key.has("position"):
				all = all.expand(Motion.vector(key.position).max(Vector3(-INF, all.position.y, -INF)))
	return all
