// SPDX-License-Identifier: MIT
// Wind: each part bends about its pivot and carries its children along, and the whole plant leans.
uniform sampler2D pivot_index$data;
uniform sampler2D axis_extent$data;
uniform sampler2D wind_parts$data;
$wind_uniforms

$wind_constants
const float FULL_TURN = 6.2831853;
const vec3 UPWARD = vec3(0.0, 1.0, 0.0);

// Turns v about `turn`, by its length in radians.
vec3 rotated(vec3 v, vec3 turn) {
	float angle = length(turn);
	vec3 axis = turn / max(angle, 0.000001);
	return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

// The angles of three waves. Each makes whole turns before the clock starts again.
vec3 angles(vec3 hertz, float clock) {
	vec3 count = floor(hertz * ROLLOVER + ROUND_UP);
	vec3 running = floor(count * time_scale + ROUND_UP) * (clock / ROLLOVER);
	return (fract(running) + fract(count * fract(time_offset / ROLLOVER))) * FULL_TURN;
}

// Three waves for a part of this size. They blend two fixed frequencies, so a plant may grow.
vec3 waves(float size, float hertz, float phase, float clock) {
	float rung = log2(size) * RATE_POWER * RATE_STEPS;
	vec3 slow = RATES * hertz * exp2(floor(rung) / RATE_STEPS);
	vec3 fast = RATES * hertz * exp2((floor(rung) + 1.0) / RATE_STEPS);
	vec3 start = PHASES * phase + STARTS;
	return mix(sin(angles(slow, clock) + start), sin(angles(fast, clock) + start), fract(rung));
}

// The turn at the tip of a part, for each radian of strength.
vec3 bending(vec3 axis, vec3 wind, vec3 wave) {
	vec3 swing = wave * sway;
	vec3 aside = cross(UPWARD, wind) * swing.y + UPWARD * (BOB * swing.z);
	vec3 push = wind * (1.0 + swing.x) + aside * side_sway;
	return cross(axis, push) + axis * (twist * swing.z);
}

void vertex() {$casting
	vec3 rest = VERTEX;
	vec3 heading = wind_direction / max(length(wind_direction), 0.000001);
	vec3 wind = (vec4(heading, 0.0) * $model).xyz;
	wind /= max(length(wind), 0.000001);
	float scale = length($model[1].xyz);

	vec3 place = ($model * vec4(rest, 1.0)).xyz / gust_size;
	vec3 fronts = GUST_RATES * dot(place, heading) + GUST_SLANTS * dot(place, cross(UPWARD, heading));
	vec3 gusts = sin(fronts * FULL_TURN - angles(GUST_RATES * gust_speed / gust_size, TIME));
	float strength = wind_strength * length(wind);
	strength *= max(0.0, 1.0 + gust_strength * dot(gusts, GUST_SHARES));

	// It changes slowly with the place, so neighbours differ, but a plant that moves stays calm.
	vec3 origin = $model[3].xyz * phase_spread;
	float plant_phase = dot(origin, PLANT_PHASE) + ROW_BEND * sin(dot(origin, ROW_PHASE));
	plant_phase += dot($model[0].xyz, HEADING_PHASE) / max(length($model[0].xyz), 0.000001);

	vec4 bends = vec4(trunk_bend, branch_bend, twig_bend, leaf_bend);
	vec4 speeds = vec4(trunk_speed, branch_speed, twig_speed, leaf_speed) * frequency;
	ivec2 texels = textureSize(pivot_index, 0);
	bool has_parts = textureSize(wind_parts, 0) == texels * ivec2(1, 2);
	int part = part_at(UV2, texels);
	for (int level = 0; level < $levels; level++) {
		vec2 texel = texel_center(part, texels);
		vec4 first = textureLod(pivot_index, texel, 0.0);
		vec4 second = textureLod(axis_extent, texel, 0.0);
		vec3 pivot = first.xyz;
		vec3 axis = normalize(second.xyz * 2.0 - 1.0);
		int parent = unpack_integer(first.a);
		// The span, the shares of bend and of flutter, and the kind.
		vec4 own = vec4(max(LEAST_EXTENT, second.a * FULL_EXTENT), 1.0, 0.0, float(parent != part));
		if (has_parts) {
			own = textureLod(wind_parts, texel * vec2(1.0, 0.5), 0.0);
		}
		vec4 kind = max(1.0 - abs(vec4(0.0, 1.0, 2.0, 3.0) - own.a), 0.0);

		// Every level reads the vertex's own place, so a child moves as its parent's surface does.
		float reach = clamp(dot(rest - pivot, axis) / own.r, 0.0, 1.0);
		float size = clamp(own.r * scale, SMALLEST, LARGEST);
		float phase = plant_phase + dot(pivot / own.r, PART_PHASE) + dot(axis, AXIS_PHASE);
		vec3 turn = bending(axis, wind, waves(size, dot(kind, speeds), phase, TIME));
		turn *= own.g * dot(kind, bends) * pow(size, BEND_POWER);
		if (own.b > 0.0) {
			vec3 flap = waves(size, flutter_frequency, phase, TIME) * (own.b * flutter);
			turn += cross(axis, wind * flap.x + UPWARD * flap.y) + axis * flap.z;
		}
		turn *= strength * reach;
		VERTEX = pivot + rotated(VERTEX - pivot, turn);
		NORMAL = rotated(NORMAL, turn);
		TANGENT = rotated(TANGENT, turn);
		BINORMAL = rotated(BINORMAL, turn);

		if (own.a < 0.5) {
			if (has_parts) {
				// The plant's height, and this stem's share of its lean.
				vec2 plant = textureLod(wind_parts, texel * vec2(1.0, 0.5) + vec2(0.0, 0.5), 0.0).rg;
				size = clamp(plant.r * scale, SMALLEST, LARGEST);
				phase = plant_phase + dot(pivot / plant.r, PLANT_PHASE);
				turn = bending(UPWARD, wind, waves(size, speeds.x, phase, TIME));
				turn *= plant.g * trunk_bend * pow(size, BEND_POWER);
				turn *= strength * clamp((rest.y - pivot.y) / plant.r, 0.0, 1.0);
				VERTEX = pivot + rotated(VERTEX - pivot, turn);
				NORMAL = rotated(NORMAL, turn);
				TANGENT = rotated(TANGENT, turn);
				BINORMAL = rotated(BINORMAL, turn);
			}
			break;
		}
		part = parent;
	}
}
