// SPDX-License-Identifier: MIT
// Wind: each part bends about its pivot, and carries its children along.
uniform sampler2D pivot_index$data;
uniform sampler2D axis_extent$data;
uniform vec3 wind_direction = vec3(1.0, 0.0, 0.0);
uniform float wind_strength : hint_range(0.0, 1.0) = 0.12;
uniform float sway : hint_range(0.0, 2.0) = 0.7;
uniform float frequency : hint_range(0.0, 4.0) = 0.5;
uniform float time_scale = 1.0;
uniform float time_offset = 0.0;

// Turns v about `turn`, by its length in radians.
vec3 rotated(vec3 v, vec3 turn) {
	float angle = length(turn);
	vec3 axis = turn / max(angle, 0.000001);
	return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

void vertex() {
	float seconds = TIME * time_scale + time_offset;
	vec3 wind = (vec4(wind_direction, 0.0) * $model).xyz;
	wind /= max(length(wind), 0.000001);
	vec3 origin = $model[3].xyz;

	ivec2 size = textureSize(pivot_index, 0);
	int part = part_at(UV2, size);
	vec3 anchor = VERTEX; // where the part is pulled, at rest
	for (int level = 0; level < $levels; level++) {
		vec2 texel = texel_center(part, size);
		vec4 first = textureLod(pivot_index, texel, 0.0);
		vec4 second = textureLod(axis_extent, texel, 0.0);
		vec3 pivot = first.xyz;
		vec3 axis = normalize(second.xyz * 2.0 - 1.0);
		float extent = max(0.08, second.a * 20.48);

		float reach = clamp(dot(anchor - pivot, axis) / extent, 0.0, 1.0);
		float lightness = inversesqrt(extent); // short parts bend further, and swing faster
		float phase = dot(pivot + origin, vec3(1.7, 2.3, 2.9));
		float gust = 1.0 + sway * sin(6.2831853 * frequency * lightness * seconds + phase);
		vec3 turn = cross(axis, wind) * (wind_strength * lightness * reach * gust);
		VERTEX = pivot + rotated(VERTEX - pivot, turn);
		NORMAL = rotated(NORMAL, turn);
		TANGENT = rotated(TANGENT, turn);
		BINORMAL = rotated(BINORMAL, turn);

		int parent = unpack_integer(first.a);
		if (parent == part) {
			break;
		}
		part = parent;
		anchor = pivot;
	}
}
