// SPDX-License-Identifier: MIT

// BACKLIGHT is the share of the colour that goes to the other side, and is missing on this one.
void light() {
	float facing = dot(NORMAL, LIGHT);
	float front = max(facing, 0.0);
	float back = max(-facing, 0.0);
	vec3 arriving = LIGHT_COLOR * ATTENUATION / PI;
	DIFFUSE_LIGHT += arriving * (mix(vec3(front), vec3(back), BACKLIGHT) + 0.5 * subsurface * back);

	// A GGX highlight.
	vec3 halfway = normalize(LIGHT + VIEW);
	float width = max(ROUGHNESS * ROUGHNESS, 0.002);
	float aim = max(dot(NORMAL, halfway), 0.0);
	float peak = width / (1.0 + aim * aim * (width * width - 1.0));
	float seen = max(dot(NORMAL, VIEW), 0.0001);
	float unmasked = 0.5 / max(mix(2.0 * front * seen, front + seen, width), 0.0001);
	vec3 head_on = mix(vec3(0.08 * specular), ALBEDO, METALLIC);
	vec3 grazing = min(50.0 * head_on, 1.0);
	vec3 mirrored = mix(head_on, grazing, pow(clamp(1.0 - dot(LIGHT, halfway), 0.0, 1.0), 5.0));
	SPECULAR_LIGHT += arriving * front * peak * peak * unmasked * mirrored * SPECULAR_AMOUNT;
}
