// SPDX-License-Identifier: MIT
// From Meshport. Each bake writes this file again, so edit a copy.
shader_type spatial;
render_mode $modes;

uniform vec4 albedo : $color = vec4(1.0);
uniform sampler2D albedo_texture : $picture;
uniform bool albedo_darkened = false;
uniform float alpha_cutoff : hint_range(0.0, 1.0) = 0.0;
uniform vec3 alpha_gain_near = vec3(1.0);
uniform vec3 alpha_gain_middle = vec3(1.0);
uniform vec3 alpha_gain_far = vec3(1.0);
uniform float roughness : hint_range(0.0, 1.0) = 0.5;
uniform sampler2D roughness_texture : $numbers;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform sampler2D metallic_texture : $numbers;
uniform float specular : hint_range(0.0, 1.0) = 0.5;
uniform sampler2D specular_texture : $numbers;
uniform vec4 translucency : $color = vec4(0.0, 0.0, 0.0, 1.0);
uniform sampler2D translucency_texture : $picture;
uniform float subsurface : hint_range(0.0, 1.0) = 0.0;
uniform vec4 emission : $color = vec4(0.0, 0.0, 0.0, 1.0);
uniform float emission_strength = 1.0;
uniform sampler2D emission_texture : $picture;
uniform bool emission_darkened = false;
uniform bool rounded_normals = false;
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
// Godot 4's Compatibility renderer gives and takes colours as sRGB. Vertex colours are linear.
vec3 decoded(vec3 color, bool is_srgb) {
	vec3 curve = pow((color + 0.055) / 1.055, vec3(2.4));
	return is_srgb ? mix(color / 12.92, curve, step(0.04045, color)) : color;
}

vec3 encoded(vec3 color, bool is_srgb) {
	vec3 curve = 1.055 * pow(max(color, vec3(0.0031308)), vec3(1.0 / 2.4)) - 0.055;
	return is_srgb ? mix(color * 12.92, curve, step(0.0031308, color)) : color;
}

// Blender darkens an image by its alpha, as sRGB, where nothing else uses that alpha.
vec3 texel_color(vec4 texel, bool is_darkened, bool is_srgb) {
	if (is_darkened) {
		return decoded(encoded(texel.rgb, !is_srgb) * texel.a, true);
	}
	return decoded(texel.rgb, is_srgb);
}

vec2 wrapped(vec2 uv, vec2 size) {
	vec2 at = wrap == 2 ? 1.0 - abs(mod(uv, 2.0) - 1.0) : uv;
	at = wrap == 0 ? at : clamp(at, 0.5 / size, 1.0 - 0.5 / size);
	return pixelated ? (floor(at * size) + 0.5) / size : at;
}

vec4 read_map(sampler2D map, vec2 uv) {
	return textureGrad(map, wrapped(uv, vec2(textureSize(map, 0))), dFdx(uv), dFdy(uv));
}

// Mip maps blur thin leaves until they fall below the cutoff. Each of the levels 1 to 9 has a gain
// that makes up for that. None is read that has fewer than 8 texels along its longer side.
float cut_out_alpha(sampler2D map, vec2 uv) {
	vec2 size = vec2(textureSize(map, 0));
	float texels = max(length(dFdx(uv) * size), length(dFdy(uv) * size));
	float last = clamp(floor(log2(max(size.x, size.y)) + 0.001) - 3.0, 0.0, 9.0);
	float level = min(log2(max(texels, 1.0)), last);
	vec3 place = level - vec3(1.0, 2.0, 3.0);
	float gain = max(1.0 - level, 0.0);
	gain += dot(alpha_gain_near, max(1.0 - abs(place), 0.0));
	gain += dot(alpha_gain_middle, max(1.0 - abs(place - 3.0), 0.0));
	gain += dot(alpha_gain_far, max(1.0 - abs(place - 6.0), 0.0));
	return gain * textureLod(map, wrapped(uv, size), level).a;
}

void fragment() {
	bool is_srgb = OUTPUT_IS_SRGB;
	vec2 uv = vec2(dot(albedo_u, vec3(UV, 1.0)), dot(albedo_v, vec3(UV, 1.0)));
	vec4 color = read_map(albedo_texture, uv);
	float alpha = albedo.a * (alpha_cutoff > 0.0 ? cut_out_alpha(albedo_texture, uv) : color.a);
	alpha *= use_vertex_alpha ? COLOR.a : 1.0;
	if (alpha < alpha_cutoff) {
		discard;
	}$blending
	vec3 paint = use_vertex_color ? COLOR.rgb : vec3(1.0);
	vec3 base = decoded(albedo.rgb, is_srgb) * texel_color(color, albedo_darkened, is_srgb);
	vec3 glow = decoded(emission.rgb, is_srgb) * emission_strength;
	glow *= texel_color(read_map(emission_texture, uv), emission_darkened, is_srgb);
	ALBEDO = encoded(base * paint, is_srgb);
	EMISSION = encoded(unlit ? glow * paint : glow, is_srgb);
	// Head on, Blender reflects 0.08 times its number, and Godot 0.16 times the square of its own.
	SPECULAR = unlit ? 0.0 : sqrt(0.5 * specular * read_map(specular_texture, uv).r);
	ROUGHNESS = unlit ? 1.0 : roughness * read_map(roughness_texture, uv).r;
	METALLIC = metallic * read_map(metallic_texture, uv).b;$backlight

	// Godot has turned the normal of a back face round, but not its tangents.
	float side = FRONT_FACING ? 1.0 : -1.0;
	vec3 front = NORMAL * side;
	if (use_normal_texture) {
		vec3 tilt = read_map(normal_texture, uv).xyz * 2.0 - 1.0;
		front = normalize(TANGENT * tilt.x + BINORMAL * tilt.y + front * tilt.z);
	}
	NORMAL = rounded_normals ? front : front * side;
	// A rounded normal may graze the view though its card does not. In Forward+ that looks frosted.
	if (rounded_normals && !is_srgb) {
		SPECULAR *= 0.5 + 0.5 * smoothstep(0.0, 0.7, dot(NORMAL, VIEW));
	}
}
$light