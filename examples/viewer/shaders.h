/* The viewer's shaders. An attribute's location is its semantic, and a map's texture unit is its
 * place in the material.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors */
#define GLSL(...) "#version 420 core\n" #__VA_ARGS__

enum { SKY_UNIT = 12, JOINT_UNIT = 13, MAX_LIGHTS = 32 };

/* clang-format off */
static const char MESH_VERTEX_SHADER[] = GLSL(
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec4 tangent;
    layout(location = 3) in vec4 color;
    layout(location = 4) in vec4 joints;
    layout(location = 5) in vec4 weights;
    layout(location = 6) in vec2 uvs[8];
    layout(binding = 13) uniform samplerBuffer skinning;
    uniform mat4 world, view_projection;
    uniform int first_joint; /* or -1 */
    uniform int uv_sets[6];
    uniform vec2 uv_offset, uv_scale;
    uniform float uv_rotation;
    out Surface { vec3 position, normal, tangent, bitangent; vec4 color; vec2 uvs[6]; } surface;

    mat4 joint(float index) {
        int at = 4 * (first_joint + int(index));
        return mat4(texelFetch(skinning, at), texelFetch(skinning, at + 1),
                    texelFetch(skinning, at + 2), texelFetch(skinning, at + 3));
    }

    void main() {
        mat4 matrix = first_joint < 0 ? world
            : weights.x * joint(joints.x) + weights.y * joint(joints.y) +
              weights.z * joint(joints.z) + weights.w * joint(joints.w);
        surface.position = (matrix * vec4(position, 1)).xyz;
        surface.normal = normalize(transpose(inverse(mat3(matrix))) * normal);
        surface.tangent = normalize(mat3(matrix) * tangent.xyz);
        surface.bitangent = sign(tangent.w) * cross(surface.normal, surface.tangent);
        surface.color = color;
        float c = cos(uv_rotation), s = sin(uv_rotation);
        for (int i = 0; i < 6; i++) {
            vec2 uv = uv_sets[i] > 0 ? uvs[uv_sets[i]]
                                     : mat2(c, s, -s, c) * (uvs[0] * uv_scale) + uv_offset;
            surface.uvs[i] = vec2(uv.x, 1 - uv.y);
        }
        gl_Position = view_projection * vec4(surface.position, 1);
    }
);

static const char MESH_FRAGMENT_SHADER[] = GLSL(
    const float PI = 3.14159265;
    const int ALBEDO = 0, METALLIC = 1, ROUGHNESS = 2, NORMAL = 3, EMISSION = 4, OCCLUSION = 5;
    const int MASK = 1, BLEND = 2, VERTEX_COLOR = 2, UNLIT = 4, SHOW_ALBEDO = 1, SHOW_NORMALS = 2;
    const int POINT = 0, SUN = 1, SPOT = 2;
    in Surface { vec3 position, normal, tangent, bitangent; vec4 color; vec2 uvs[6]; } surface;
    layout(binding = 0) uniform sampler2D maps[6];
    layout(binding = 12) uniform samplerCube sky;
    uniform bool has_map[6], has_sky;
    uniform vec4 albedo;
    uniform vec3 emission, world_color, eye;
    uniform float metallic, roughness, specular, occlusion, alpha_cutoff, sky_levels;
    uniform int blend_mode, flags, show, light_count;
    /* For each light: its position and type, its direction and outer cosine, and its colour times
     * its energy and inner cosine. */
    uniform mat3x4 lights[32];
    out vec4 result;

    vec4 texel(sampler2D map, int i) {
        return has_map[i] ? texture(map, surface.uvs[i]) : vec4(1);
    }

    vec3 surroundings(vec3 direction, float blur) {
        return world_color * (has_sky ? textureLod(sky, direction, blur * sky_levels).rgb : vec3(1));
    }

    /* The irradiance on a surface that faces the light, and the way to the light. */
    vec3 arriving(mat3x4 light, out vec3 l) {
        int type = int(light[0].w);
        vec3 offset = light[0].xyz - surface.position;
        l = type == SUN ? -light[1].xyz : normalize(offset);
        float cosine = dot(-l, light[1].xyz);
        float spread = type == POINT ? 1
                     : type == SPOT ? smoothstep(light[1].w, light[2].w + 1e-5, cosine)
                     : 4 * max(cosine, 0);
        return light[2].rgb * (type == SUN ? 1 : spread / (4 * PI * dot(offset, offset)));
    }

    /* Lambert's diffuse light, and GGX highlights. */
    vec3 shade(vec3 base, vec3 n) {
        float metal = metallic * texel(maps[METALLIC], METALLIC).r;
        float rough = max(roughness * texel(maps[ROUGHNESS], ROUGHNESS).r, 0.05);
        float a2 = pow(rough, 4);
        vec3 v = normalize(eye - surface.position);
        vec3 diffuse = base * (1 - metal), f0 = mix(vec3(0.08 * specular), base, metal);
        vec3 sum = occlusion * texel(maps[OCCLUSION], OCCLUSION).r *
            (diffuse * surroundings(n, 1) + f0 * surroundings(reflect(-v, n), rough));
        for (int i = 0; i < light_count; i++) {
            vec3 l;
            vec3 irradiance = arriving(lights[i], l);
            vec3 h = normalize(l + v);
            float nl = max(dot(n, l), 0), nv = max(dot(n, v), 1e-3), nh = dot(n, h);
            float facets = a2 / (PI * pow(nh * nh * (a2 - 1) + 1, 2));
            float seen = 1 / ((nl + sqrt(mix(nl * nl, 1, a2))) * (nv + sqrt(mix(nv * nv, 1, a2))));
            vec3 fresnel = mix(f0, vec3(1), pow(max(1 - dot(v, h), 0), 5));
            sum += irradiance * nl * (diffuse / PI + facets * seen * fresnel);
        }
        return sum;
    }

    void main() {
        vec4 base = albedo * texel(maps[ALBEDO], ALBEDO);
        base *= (flags & VERTEX_COLOR) != 0 ? surface.color : vec4(1);
        vec3 n = surface.normal;
        if (has_map[NORMAL]) {
            vec2 xy = 2 * texel(maps[NORMAL], NORMAL).xy - 1;
            n = xy.x * surface.tangent + xy.y * surface.bitangent + sqrt(max(1 - dot(xy, xy), 0)) * n;
        }
        n = normalize(gl_FrontFacing ? n : -n);
        vec3 color = emission * texel(maps[EMISSION], EMISSION).rgb;
        color += (flags & UNLIT) != 0 ? vec3(0) : shade(base.rgb, n);
        if (blend_mode == MASK && base.a < alpha_cutoff) {
            discard;
        }
        color = show == SHOW_ALBEDO ? base.rgb : show == SHOW_NORMALS ? 0.5 * n + 0.5 : color;
        result = vec4(color, blend_mode == BLEND ? base.a : 1);
    }
);

/* One triangle that covers the screen. */
static const char SKY_VERTEX_SHADER[] = GLSL(
    uniform mat4 view_projection;
    out vec3 direction;

    void main() {
        vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1;
        vec4 near = inverse(view_projection) * vec4(corner, -1, 1);
        vec4 far = inverse(view_projection) * vec4(corner, 0.9, 1);
        direction = far.xyz / far.w - near.xyz / near.w;
        gl_Position = vec4(corner, 0, 1);
    }
);

static const char SKY_FRAGMENT_SHADER[] = GLSL(
    layout(binding = 12) uniform samplerCube sky;
    uniform bool has_sky;
    uniform vec3 world_color;
    in vec3 direction;
    out vec4 result;

    void main() {
        result = vec4(world_color * (has_sky ? texture(sky, direction).rgb : vec3(1)), 1);
    }
);
/* clang-format on */
