uniform highp sampler2D wobble_table : filter_nearest;
// The address of the prop's record and the kind of its top; or for a multimesh, those of each instance.
uniform vec2 wobble_record;
uniform highp sampler2D wobble_records : filter_nearest;
// A deformed mesh has more of these than Godot has room for.
uniform highp sampler2D wobble_attributes : filter_nearest;
uniform mat4 wobble_a;
uniform mat4 wobble_b;
uniform mat4 wobble_c;
// Godot has skinned a vertex before a shader sees it, and does not say by what. These are the axes of each joint.
uniform highp sampler2D wobble_bones : filter_nearest;
// From a vessel's space to its node's.
uniform mat4 wobble_inner;
// As `lighting.rs` writes them.
uniform highp sampler2D wobble_lights : filter_nearest;
// The user's material: its colour, with 1 if vertex colours count; its texture; and the scale and offset of that.
uniform vec4 wobble_albedo = vec4(1.0, 1.0, 1.0, 0.0);
uniform sampler2D wobble_map : source_color, filter_linear_mipmap, repeat_enable;
uniform vec4 wobble_tiling = vec4(1.0, 1.0, 0.0, 0.0);

#define wobble_item(buffer, index) texelFetch(buffer, ivec2((index) & (WOBBLE_WIDTH - 1), (index) / WOBBLE_WIDTH), 0)

// The Compatibility renderer leaves colours in sRGB.
vec3 wobble_decoded(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return mix(color / 12.92, pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
#else
	return color;
#endif
}

mat3 wobble_bone(float joint) {
	int first = 3 * int(joint);
	return mat3(wobble_item(wobble_bones, first).xyz, wobble_item(wobble_bones, first + 1).xyz, wobble_item(wobble_bones, first + 2).xyz);
}

mat4 wobble_skin(vec4 joints, vec4 weights) {
	return mat4(wobble_bone(joints.x) * weights.x + wobble_bone(joints.y) * weights.y + wobble_bone(joints.z) * weights.z + wobble_bone(joints.w) * weights.w);
}

// With Y the way that pixels are counted, and depth from 0 to 1.
mat4 wobble_clip(mat4 projection, mat4 view) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	float near = 0.5;
#else
	float near = 1.0;
#endif
	return mat4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, -1.0, 0.0, 0.0), vec4(0.0, 0.0, near, 0.0), vec4(0.0, 0.0, 1.0 - near, 1.0)) * projection * view;
}

mat4 wobble_camera(mat4 projection, mat4 from_clip, mat4 from_view, vec2 size) {
	vec4 near = from_clip * vec4(0.0, 0.0, 1.0, 1.0);
	vec4 eye = vec4(from_view[3].xyz, projection[3][3] > 0.5 ? -1.0 : -near.z / near.w);
	return mat4(vec4(0.0, 0.0, size), eye, vec4(-normalize(from_view[2].xyz), 2.0 / (abs(projection[1][1]) * size.y)), vec4(0.0));
}

mat4 wobble_fog(mat4 projection) {
	return mat4(wobble_item(wobble_lights, 1), wobble_item(wobble_lights, 2), vec4(1.0, 0.0, sign(projection[1][1]), 0.0), vec4(0.0));
}

// The way from a point to a light, and the light that arrives, as Godot works those out.
mat3 wobble_light(int index, vec3 point) {
	vec4 place = wobble_item(wobble_lights, 3 + 4 * index);
	vec4 color = wobble_item(wobble_lights, 4 + 4 * index);
	vec4 cone = wobble_item(wobble_lights, 5 + 4 * index);
	if (place.w == 0.0) {
		return mat3(cone.xyz, color.rgb, vec3(0.0));
	}
	float away = max(distance(place.xyz, point), 1e-4);
	vec3 toward = (place.xyz - point) / away;
	float within = max(1.0 - pow(away / place.w, 4.0), 0.0);
	float rim = max((1.0 - max(dot(toward, cone.xyz), cone.w)) / (1.0 - cone.w), 1e-4);
	float spot = cone.w < -1.0 ? 1.0 : 1.0 - pow(rim, wobble_item(wobble_lights, 6 + 4 * index).x);
	return mat3(toward, color.rgb * (within * within * pow(away, -color.w) * spot), vec3(0.0));
}
