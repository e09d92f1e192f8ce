// The GLSL that joins the library to `WebGLRenderer`'s textures and lights.

/** What `hooks.wgsl` lists. `isEncoded` says whether the picture is sRGB, and not linear. */
export function hooks(isEncoded: boolean): Record<string, string> {
  const reader = (sampler: string, head: string, value: string): string =>
    `uniform highp ${sampler};\n${head} { return ${value}; }`;
  const byTexel = (map: string): string => `textureLod(${map}, at / vec2(textureSize(${map}, 0)), 0.0)`;
  const copied = byTexel("wobble_picture");
  return {
    wb_table_at: reader("sampler2D wobble_table", "vec4 wb_table_at(ivec2 at)", "texelFetch(wobble_table, at, 0)"),
    wb_wall_texel: reader("sampler2D wobble_walls", "vec4 wb_wall_texel(vec2 at)", byTexel("wobble_walls")),
    wb_label_at: reader("sampler2D wobble_labels", "vec4 wb_label_at(vec2 at)", "textureLod(wobble_labels, at, 0.0)"),
    wb_field_at: reader("sampler3D wobble_field", "vec4 wb_field_at(vec3 at)", "textureLod(wobble_field, at, 0.0)"),
    wb_backdrop_color: reader(
      "sampler2D wobble_picture",
      "vec4 wb_backdrop_color(vec2 at)",
      isEncoded ? `sRGBTransferEOTF(${copied})` : copied,
    ),
    wb_copied_depth: reader(
      "sampler2D wobble_depth",
      "float wb_copied_depth(vec2 at)",
      "texelFetch(wobble_depth, ivec2(at), 0).r",
    ),
    wb_encoded: "vec3 wb_encoded(vec3 color) { return linearToOutputTexel(vec4(color, 1.0)).rgb; }",
    wb_tone_mapped: `vec3 wb_tone_mapped(vec3 light) {
#ifdef TONE_MAPPING
light = toneMapping(light);
#endif
return light;
}`,
    wb_environment: `vec3 wb_environment(vec3 heading, float roughness) {
#if defined(USE_ENVMAP) && defined(ENVMAP_TYPE_PMREM)
return textureLod(envMap, envMapRotation * heading, roughnessToMip(roughness)).rgb * envMapIntensity;
#else
return vec3(0.0);
#endif
}`,
  };
}

/** The matrices of shadows, and the varyings that they fill, which three.js has in the vertex stage. */
const SHADOWS = [
  ["NUM_DIR_LIGHT_SHADOWS", "directionalShadowMatrix", "vDirectionalShadowCoord"],
  ["NUM_POINT_LIGHT_SHADOWS", "pointShadowMatrix", "vPointShadowCoord"],
  ["NUM_SPOT_LIGHT_COORDS", "spotLightMatrix", "vSpotLightCoord"],
];

export const LAMP_UNIFORMS = SHADOWS.map(
  ([count, matrix]) => `#if ${count} > 0\nuniform mat4 ${matrix}[${count}];\n#endif`,
).join("\n");

const FILL = `
vec3 wobbleUp = viewMatrix[1].xyz;
wb_add_fill(getIndirectLightRadiance(wobbleUp, wobbleUp, 1.0), getIndirectLightRadiance(-wobbleUp, -wobbleUp, 1.0));`;

/** Runs three.js's own loop over its lights at `wb_lit_point`, with locals in place of its varyings. */
export const gatherLamps = `{
vec4 worldPosition = vec4(wb_lit_point, 1.0), vSunShadowWorldPosition;
vec4 mvPosition = viewMatrix * worldPosition;
vec3 vViewPosition = -mvPosition.xyz, normal = vec3(0.0, 0.0, 1.0), vSunShadowWorldNormal;
${SHADOWS.map(([count, , coords]) => `#if ${count} > 0\nvec4 ${coords}[${count}];\n#endif`).join("\n")}
${["HAS_NORMAL", "STANDARD", "RE_Direct", "RE_Direct_RectArea", "RE_IndirectDiffuse", "RE_IndirectSpecular"].map((name) => `#undef ${name}`).join("\n")}
#define RE_Direct(light, p, n, v, c, m, r) wb_add_lamp(light.direction * mat3(viewMatrix), light.color)
#include <shadowmap_vertex>
#include <lights_fragment_begin>
${FILL}
}`;

export const BACKLIGHT = `
#undef RE_Direct
#define RE_Direct(light, p, n, v, c, m, r) RE_Direct_Physical(light, p, n, v, c, m, r); wb_add_backlight(n, light.direction, light.color)
`;

export const GLOW = `${FILL}
reflectedLight.directDiffuse *= wb_cloth_keeps();
reflectedLight.indirectDiffuse *= wb_cloth_keeps();
reflectedLight.indirectDiffuse += diffuseColor.rgb * (1.0 - metalnessFactor) * wb_cloth_glow(normal * mat3(viewMatrix));
`;
