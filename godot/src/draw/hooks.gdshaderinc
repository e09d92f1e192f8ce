// What the runtime's `hooks.wgsl` asks for. Each is linked by itself, so a blank line parts them.

vec4 wb_table_at(ivec2 at) { return texelFetch(wobble_table, at, 0); }

uniform sampler2D wobble_walls : filter_linear, repeat_enable;
vec4 wb_wall_texel(vec2 at) { return textureLod(wobble_walls, at / vec2(textureSize(wobble_walls, 0)), 0.0); }

uniform sampler2D wobble_labels : filter_linear, repeat_enable, hint_default_transparent;
vec4 wb_label_at(vec2 at) { return textureLod(wobble_labels, at, 0.0); }

uniform sampler3D wobble_field : filter_linear, repeat_disable;
vec4 wb_field_at(vec3 at) { return textureLod(wobble_field, at, 0.0); }

uniform sampler2D wobble_picture : hint_screen_texture, filter_linear, repeat_disable;
vec4 wb_backdrop_color(vec2 at) {
	vec4 texel = textureLod(wobble_picture, at / vec2(textureSize(wobble_picture, 0)), 0.0);
	return vec4(wobble_decoded(texel.rgb), texel.a);
}

uniform sampler2D wobble_depth : hint_depth_texture, filter_nearest, repeat_disable;
float wb_copied_depth(vec2 at) { return textureLod(wobble_depth, (floor(at) + 0.5) / vec2(textureSize(wobble_depth, 0)), 0.0).r; }

uniform sampler2D wobble_sky : filter_linear_mipmap, repeat_enable, hint_default_black;
vec3 wb_environment(vec3 heading, float roughness) {
	float level = 5.5 * roughness;
	float edge = exp2(level) / 64.0;
	vec2 at = vec2(atan(-heading.x, 1e-9 - heading.z) / TAU, acos(clamp(heading.y, -1.0, 1.0)) / PI);
	return textureLod(wobble_sky, vec2(at.x, clamp(at.y, min(edge, 0.25), max(1.0 - edge, 0.75))), level).rgb;
}

vec3 wb_tone_mapped(vec3 light) { return light; }

vec3 wb_encoded(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return mix(12.92 * color, 1.055 * pow(max(color, 0.0), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
#else
	return color;
#endif
}
