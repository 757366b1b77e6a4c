// SPDX-License-Identifier: MIT
// From Meshport. Each bake writes this file again, so edit a copy.
shader_type spatial;
render_mode $modes;

uniform vec4 albedo : $color = vec4(1.0);
uniform sampler2D albedo_texture : $picture;
uniform float alpha_cutoff : hint_range(0.0, 1.0) = 0.0;
uniform float roughness : hint_range(0.0, 1.0) = 0.5;
uniform sampler2D roughness_texture : $numbers;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform sampler2D metallic_texture : $numbers;
uniform vec4 emission : $color = vec4(0.0, 0.0, 0.0, 1.0);
uniform float emission_strength = 1.0;
uniform sampler2D emission_texture : $picture;
uniform bool use_normal_texture = false;
uniform sampler2D normal_texture : $numbers;
uniform bool unlit = false;
uniform bool use_vertex_color = false;
uniform bool use_vertex_alpha = false;
uniform vec3 albedo_u = vec3(1.0, 0.0, 0.0);
uniform vec3 albedo_v = vec3(0.0, 1.0, 0.0);
uniform int wrap : hint_range(0, 2) = 0; // repeat, extend, mirror
uniform bool pixelated = false;

// The alpha of a packed texel is the half float whose bits are the integer plus 1024.
int unpack_integer(float alpha) {
	return (floatBitsToInt(alpha) >> 13) - 115712;
}

int part_at(vec2 uv, ivec2 size) {
	ivec2 texel = ivec2(uv * vec2(size));
	return texel.y * size.x + texel.x;
}

// For textureLod. With texelFetch, Godot 3 would decode a PNG as sRGB.
vec2 texel_center(int part, ivec2 size) {
	return (vec2(float(part % size.x), float(part / size.x)) + 0.5) / vec2(size);
}

$effect
vec4 read_map(sampler2D map, vec2 uv) {
	vec2 size = vec2(textureSize(map, 0));
	vec2 at = wrap == 2 ? 1.0 - abs(mod(uv, 2.0) - 1.0) : uv;
	at = wrap == 0 ? at : clamp(at, 0.5 / size, 1.0 - 0.5 / size);
	at = pixelated ? (floor(at * size) + 0.5) / size : at;
	return textureGrad(map, at, dFdx(uv), dFdy(uv));
}

void fragment() {
	vec2 uv = vec2(dot(albedo_u, vec3(UV, 1.0)), dot(albedo_v, vec3(UV, 1.0)));
	vec4 color = albedo * read_map(albedo_texture, uv);
	vec3 paint = use_vertex_color ? COLOR.rgb : vec3(1.0);
	float alpha = use_vertex_alpha ? color.a * COLOR.a : color.a;
	if (alpha < alpha_cutoff) {
		discard;
	}$blending
	vec3 glow = emission.rgb * emission_strength * read_map(emission_texture, uv).rgb;
	ALBEDO = color.rgb * paint;
	EMISSION = unlit ? glow * paint : glow;
	SPECULAR = unlit ? 0.0 : 0.5;
	ROUGHNESS = unlit ? 1.0 : roughness * read_map(roughness_texture, uv).r;
	METALLIC = metallic * read_map(metallic_texture, uv).r;
	if (use_normal_texture) {
		vec3 tilt = read_map(normal_texture, uv).xyz * 2.0 - 1.0;
		NORMAL = normalize(TANGENT * tilt.x + BINORMAL * tilt.y + NORMAL * tilt.z);
	}
}
