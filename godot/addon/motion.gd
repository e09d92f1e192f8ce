@tool
extends RefCounted
## A scene file's keys and actions, as one animation.

const USUAL: Dictionary[String, Array] = {"position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]}
## How long a jump takes, in seconds.
const INSTANT := 1e-3

var _root: Node3D
var _animation := Animation.new()


static func vector(numbers: Variant) -> Vector3:
	return numbers if numbers is Vector3 else Vector3(numbers[0], numbers[1], numbers[2])


static func start(object: Dictionary) -> Transform3D:
	var turn := Basis.from_euler(_value(object, "rotation"), EULER_ORDER_ZYX)
	return Transform3D(turn.scaled_local(_value(object, "scale")), _value(object, "position"))


static func _value(keys: Dictionary, property: String) -> Vector3:
	return vector(keys.get(property, USUAL[property])) * (PI / 180 if property == "rotation" else 1.0)


func _init(root: Node3D, duration: float) -> void:
	_root = root
	_animation.length = duration


## A crowd's instances have its turn and its scale, and so only its position is keyed.
func add(node: Node3D, object: Dictionary, offset: Vector3, is_crowd: bool) -> void:
	var keys: Array = object.get("key", []).duplicate()
	keys.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.get("time", 0.0) < b.get("time", 0.0))
	node.rotation_order = EULER_ORDER_ZYX
	for property: String in ["position"] if is_crowd else USUAL.keys():
		var shift := offset if property == "position" else Vector3.ZERO
		node.set(property, _value(object, property) + shift)
		if keys.any(func(key: Dictionary) -> bool: return key.has(property)):
			for axis in 3:
				_add_curve(node, property, axis, keys, shift[axis])
	for key: Dictionary in keys.filter(func(own: Dictionary) -> bool: return own.get("teleport", false)):
		for effect: Node in node.get_children().filter(func(own: Node) -> bool: return own.has_method(&"teleport")):
			_add_call(effect, key.get("time", 0.0), &"teleport")
	for action: Dictionary in object.get("action", []):
		_add_action(node, action.get("time", 0.0), action.get("do", "uncork"))


func finish() -> void:
	if _animation.get_track_count() == 0:
		return
	var player := AnimationPlayer.new()
	player.name = "Motion"
	player.add_animation_library(&"", AnimationLibrary.new())
	player.get_animation_library(&"").add_animation(&"play", _animation)
	player.callback_mode_method = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	player.autoplay = "play"
	_root.add_child(player, true)


func _add_curve(node: Node3D, property: String, axis: int, keys: Array, shift: float) -> void:
	var track := _track(Animation.TYPE_BEZIER, node, ":%s:%s" % [property, "xyz"[axis]])
	var last := Vector2(0, node.get(property)[axis])
	var index := _animation.bezier_track_insert_key(track, last.x, last.y)
	for key: Dictionary in keys:
		var next := Vector2(key.get("time", 0.0), _value(key, property)[axis] + shift if key.has(property) else last.y)
		if key.get("teleport", false):
			last.x = maxf(next.x - INSTANT, last.x)
			index = _animation.bezier_track_insert_key(track, last.x, last.y)
		# Level handles a third of the way along make a smoothstep.
		var handle := (next - last) / 3 * Vector2(1, 0 if key.get("ease", false) else 1)
		_animation.bezier_track_set_key_out_handle(track, index, handle)
		index = _animation.bezier_track_insert_key(track, next.x, next.y, -handle)
		last = next


func _add_action(node: Node3D, time: float, deed: String) -> void:
	var liquid := node.get_node_or_null(^"WobbleLiquid")
	if deed.begins_with("turn"):
		for index: int in liquid.get("outlet/count") if liquid else 0:
			_add_change(liquid, "outlet/%d/open" % index, time, deed == "turn_on")
		_add_change(node.get_node_or_null(^"WobbleLiquidSource"), "open", time, deed == "turn_on")
		var wind: Node3D = node.get_node_or_null(^"WobbleWindSource")
		# One that is first turned on starts as off.
		if wind and _animation.find_track(_path(wind, ":visible"), Animation.TYPE_VALUE) < 0:
			wind.visible = deed != "turn_on"
		_add_change(wind, "visible", time, deed == "turn_on")
	elif deed != "burst":
		_add_change(liquid, "open", time, deed == "uncork")
	elif liquid:
		_add_call(liquid, time, &"burst")
		_add_change(node, "visible", time, false)


func _add_change(node: Node, property: String, time: float, value: bool) -> void:
	if node == null:
		return
	var track := _track(Animation.TYPE_VALUE, node, ":" + property)
	_animation.value_track_set_update_mode(track, Animation.UPDATE_DISCRETE)
	if _animation.track_get_key_count(track) == 0:
		_animation.track_insert_key(track, 0, node.get(property))
	_animation.track_insert_key(track, time, value)


func _add_call(node: Node, time: float, method: StringName) -> void:
	_animation.track_insert_key(_track(Animation.TYPE_METHOD, node, ""), time, {"method": method, "args": []})


func _path(node: Node, property: String) -> NodePath:
	return str(_root.get_path_to(node)) + property


func _track(type: Animation.TrackType, node: Node, property: String) -> int:
	var track := _animation.find_track(_path(node, property), type)
	if track < 0:
		track = _animation.add_track(type)
		_animation.track_set_path(track, _path(node, property))
	return track
