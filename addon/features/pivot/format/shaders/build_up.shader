// SPDX-License-Identifier: MIT
// Build-up: the parts grow from their pivots, in their selection order.
uniform sampler2D pivot_order$data;
uniform float progress : hint_range(0.0, 1.0) = 1.0;
uniform float last_order = 1.0;
uniform float overlap : hint_range(1.0, 100.0) = 1.0;
uniform vec3 start_offset = vec3(0.0);

void vertex() {$casting
	ivec2 size = textureSize(pivot_order, 0);
	vec4 texel = textureLod(pivot_order, texel_center(part_at(UV2, size), size), 0.0);
	float start = float(unpack_integer(texel.a) - 1);
	float grown = smoothstep(start, start + overlap, progress * (last_order - 1.0 + overlap));
	VERTEX = mix(texel.xyz + start_offset, VERTEX, grown);
}
