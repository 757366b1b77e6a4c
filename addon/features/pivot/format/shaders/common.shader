// SPDX-License-Identifier: MIT
// From Meshport. Each bake writes this file again, so edit a copy.
shader_type spatial;
render_mode $culling;

uniform vec4 albedo : $color = vec4(1.0);
uniform sampler2D albedo_texture : $picture;
uniform vec3 albedo_u = vec3(1.0, 0.0, 0.0);
uniform vec3 albedo_v = vec3(0.0, 1.0, 0.0);
uniform bool pixelated = false;
uniform bool use_vertex_color = false;
uniform float alpha_cutoff : hint_range(0.0, 1.0) = 0.0;
uniform float roughness : hint_range(0.0, 1.0) = 0.5;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;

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
void fragment() {
	vec2 uv = vec2(dot(albedo_u, vec3(UV, 1.0)), dot(albedo_v, vec3(UV, 1.0)));
	vec2 size = vec2(textureSize(albedo_texture, 0));
	vec2 at = pixelated ? (floor(uv * size) + 0.5) / size : uv;
	vec4 color = albedo * textureGrad(albedo_texture, at, dFdx(uv), dFdy(uv));
	if (color.a < alpha_cutoff) {
		discard;
	}
	ALBEDO = use_vertex_color ? color.rgb * COLOR.rgb : color.rgb;
	ROUGHNESS = roughness;
	METALLIC = metallic;
}
