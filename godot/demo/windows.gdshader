// A dim room with two windows, for glass to reflect.
shader_type sky;

uniform float brightness;

float pane(vec2 at, vec2 middle, vec2 half_size) {
	vec2 inside = 1.0 - smoothstep(half_size - 0.02, half_size + 0.02, abs(at - middle));
	return inside.x * inside.y;
}

void sky() {
	vec2 at = vec2(atan(EYEDIR.z, EYEDIR.x), asin(EYEDIR.y));
	float panes = 8.0 * pane(at, vec2(2.76, 0.4), vec2(0.17, 0.34)) + 5.0 * pane(at, vec2(0.12, 0.22), vec2(0.09, 0.34));
	vec3 light = brightness * (mix(vec3(0.34, 0.26, 0.19), vec3(0.16, 0.17, 0.19), smoothstep(-0.2, 0.3, at.y)) + panes);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	light = pow(light, vec3(1.0 / 2.2));
#endif
	COLOR = light;
}
