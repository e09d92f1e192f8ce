// Tiles or boards, whose lines show how glass refracts.
shader_type spatial;

uniform vec4 color : source_color;
// In metres.
uniform vec2 tile;

void vertex() {
	UV = VERTEX.xz;
}

void fragment() {
	float course = floor(UV.y / tile.y);
	vec2 at = UV / tile + vec2(0.5 * course, 0.0);
	vec2 to_joint = (0.5 - abs(fract(at) - 0.5)) * tile;
	float joint = 0.015 * min(tile.x, tile.y);
	float blur = length(fwidth(UV));
	float face = 1.0 - (1.0 - smoothstep(joint, joint + blur, min(to_joint.x, to_joint.y))) * min(3.0 * joint / blur, 1.0);
	float glaze = fract(43.7 * sin(dot(floor(at), vec2(12.9, 78.2))));
	ALBEDO = color.rgb * mix(0.45, 0.78 + 0.14 * glaze, face);
	ROUGHNESS = 0.85;
}
