// Godot keeps the shader of a StandardMaterial3D to itself, so this stands for it. `followed.rs` puts its render modes before this,
// and defines each of its switches that is on. Each uniform has the name of the material's property.

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, SAMPLING;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset;
uniform vec3 uv2_scale = vec3(1.0);
uniform vec3 uv2_offset;
uniform float alpha_scissor_threshold;
uniform float alpha_hash_scale;
uniform float grow_amount;
uniform float metallic;
uniform float metallic_specular = 0.5;
uniform float roughness = 1.0;
uniform sampler2D metallic_texture : SAMPLING;
uniform sampler2D roughness_texture : SAMPLING;
uniform sampler2D orm_texture : SAMPLING;
uniform int metallic_texture_channel;
uniform int roughness_texture_channel;
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform float normal_scale;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float ao_light_affect;
uniform sampler2D ao_texture : SAMPLING;
uniform int ao_texture_channel;
uniform float rim;
uniform float rim_tint;
uniform float clearcoat;
uniform float clearcoat_roughness;
uniform vec4 backlight : source_color;

float channel_of(vec4 texel, int channel) {
	return channel == 4 ? dot(texel.rgb, vec3(1.0 / 3.0)) : dot(texel, vec4(equal(ivec4(0, 1, 2, 3), ivec4(channel))));
}

void vertex() {
#if defined(VERTEX_COLOR_IS_SRGB) && CURRENT_RENDERER != RENDERER_COMPATIBILITY
	COLOR.rgb = mix(COLOR.rgb / 12.92, pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, COLOR.rgb));
#endif
	UV = UV * uv1_scale.xy + uv1_offset.xy;
#if defined(AO_ON_UV2) || defined(EMISSION_ON_UV2)
	UV2 = UV2 * uv2_scale.xy + uv2_offset.xy;
#endif
#ifdef GROW
	VERTEX += NORMAL * grow_amount;
#endif
}

void fragment() {
	vec4 color = albedo_color * texture(albedo_texture, UV);
#ifdef VERTEX_COLOR_USE_AS_ALBEDO
	color *= COLOR;
#endif
	ALBEDO = color.rgb;
	SPECULAR = metallic_specular;
#ifdef ORM
	vec4 orm = texture(orm_texture, UV);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	ROUGHNESS = roughness * channel_of(texture(roughness_texture, UV), roughness_texture_channel);
	METALLIC = metallic * channel_of(texture(metallic_texture, UV), metallic_texture_channel);
#endif
#if defined(TRANSPARENCY) || defined(REFRACTION_ENABLED)
	ALPHA = color.a;
#endif
#ifdef TRANSPARENCY_2
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef TRANSPARENCY_3
	ALPHA_HASH_SCALE = alpha_hash_scale;
#endif
#ifdef NORMAL_ENABLED
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef EMISSION_ENABLED
#ifdef EMISSION_ON_UV2
	vec3 glow = texture(emission_texture, UV2).rgb;
#else
	vec3 glow = texture(emission_texture, UV).rgb;
#endif
#ifdef EMISSION_OPERATOR
	EMISSION = emission.rgb * glow * emission_energy_multiplier;
#else
	EMISSION = (emission.rgb + glow) * emission_energy_multiplier;
#endif
#endif
#ifdef AO_ENABLED
#ifdef ORM
	AO = orm.r;
#elif defined(AO_ON_UV2)
	AO = channel_of(texture(ao_texture, UV2), ao_texture_channel);
#else
	AO = channel_of(texture(ao_texture, UV), ao_texture_channel);
#endif
	AO_LIGHT_AFFECT = ao_light_affect;
#endif
#ifdef RIM_ENABLED
	RIM = rim;
	RIM_TINT = rim_tint;
#endif
#ifdef CLEARCOAT_ENABLED
	CLEARCOAT = clearcoat;
	CLEARCOAT_ROUGHNESS = clearcoat_roughness;
#endif
#ifdef BACKLIGHT_ENABLED
	BACKLIGHT = backlight.rgb;
#endif
}
