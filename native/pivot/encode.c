#include "pivot/pivot.h"

#include "base/color.h"
#include "base/weld.h"

enum { HALF_ONE = 0x3C00, HALF_INFINITY = 0x7C00 };

typedef struct {
    const mp_pivot_parts *all;
    mp_affine matrix;
    mp_vec3 center, size, lengths; /* center and size are in the part's own space */
    size_t index;
    double hierarchy;
} part;

/* Converts to a half float, rounding ties to even. A value that is too large becomes infinity. */
static uint16_t half(double value)
{
    uint32_t sign = value < 0 ? 0x8000 : 0;
    if (!(fabs(value) < 65520)) {
        return (uint16_t)(sign | HALF_INFINITY);
    }
    float magnitude = (float)fabs(value);
    if (magnitude < 0x1p-14F) {
        return (uint16_t)(sign | (uint32_t)rintf(magnitude * 0x1p24F));
    }
    uint32_t bits = mp_word_from_float(magnitude) - ((127U - 15) << 23);
    return (uint16_t)(sign | (bits + 0xFFF + (bits >> 13 & 1)) >> 13);
}

static uint16_t packed(uint32_t index)
{
    return index < MP_PIVOT_MAX_PARTS ? mp_pivot_pack(index) : HALF_INFINITY;
}

static uint16_t byte(double value)
{
    return (uint16_t)(255 * mp_saturate(value) + 0.5);
}

/* Encodes one of a property's four values. A byte holds 0 to 1, and any other value overflows. */
static uint16_t property(const part *p, size_t place, bool is_half)
{
    double value = p->all->values[4 * p->index + place];
    if (is_half) {
        return half(value);
    }
    return fabs(value - 0.5) < 0.5 + 0.5 / 255 ? byte(value) : HALF_INFINITY;
}

/* Encodes a length as a byte, in steps of 8 cm up to 20.48 m. It is the same for every engine. */
static uint16_t extent_byte(const part *p, double length)
{
    return byte(fmax(length * p->all->unit * 100 / 8, 1) / 256);
}

static double in_engine_units(const part *p, double length)
{
    return length * p->all->unit * (p->all->for_unreal ? 100 : 1);
}

static mp_vec3 in_engine_axes(const part *p, mp_vec3 v)
{
    return p->all->for_unreal ? (mp_vec3){v.x, -v.y, v.z} : (mp_vec3){v.x, v.z, -v.y};
}

static double component(mp_vec3 v, int axis)
{
    return ((const double[]){v.x, v.y, v.z})[axis];
}

static mp_vec3 unit_axis(int axis)
{
    return (mp_vec3){axis == 0, axis == 1, axis == 2};
}

static part read_part(const mp_pivot_parts *all, size_t index, uint32_t deepest)
{
    part p = {.all = all, .index = index};
    memcpy(&p.matrix, all->matrices + 16 * index, sizeof p.matrix);
    mp_vec3 low = mp_vec3_load(all->bounds + 6 * index);
    mp_vec3 high = mp_vec3_load(all->bounds + 6 * index + 3);
    p.center = mp_vec3_scale(mp_vec3_add(low, high), 0.5);
    p.size = mp_vec3_subtract(high, low);
    p.lengths = (mp_vec3){p.size.x * mp_vec3_length(mp_affine_direction(&p.matrix, unit_axis(0))),
                          p.size.y * mp_vec3_length(mp_affine_direction(&p.matrix, unit_axis(1))),
                          p.size.z * mp_vec3_length(mp_affine_direction(&p.matrix, unit_axis(2)))};
    p.hierarchy = (double)all->levels[index] / deepest;
    return p;
}

/* Returns the way from the parent's pivot to the part's. A root's starts at the world's origin. */
static mp_vec3 from_parent(const part *p)
{
    size_t parent = p->all->parents[p->index];
    const double *above = p->all->matrices + 16 * parent;
    mp_vec3 pivot = mp_affine_column(&p->matrix, 3);
    return parent == p->index ? pivot
                              : mp_vec3_subtract(pivot, (mp_vec3){above[3], above[7], above[11]});
}

static void encode_quaternion(uint16_t *texel, const part *p, bool is_half)
{
    double q[4];
    mp_pivot_rotation(q, &p->matrix);
    /* Unreal's axes are a mirror image of Blender's, in which a turn goes the other way. */
    double sense = p->all->for_unreal ? -1 : 1;
    mp_vec3 axis = mp_vec3_scale(in_engine_axes(p, (mp_vec3){q[0], q[1], q[2]}), sense);
    for (int i = 0; i < 4; i++) {
        double value = i < 3 ? component(axis, i) : q[3];
        texel[i] = is_half ? half(value) : byte((value + 1) / 2);
    }
}

static void encode_vector(uint16_t *texel, const part *p, mp_pivot_rgb rgb)
{
    mp_vec3 v = p->lengths;
    if (!mp_pivot_is_half(rgb)) {
        mp_vec3 axis = unit_axis((int)rgb - MP_PIVOT_X_AXIS);
        v = in_engine_axes(p, mp_vec3_unit(mp_affine_direction(&p->matrix, axis), axis));
    } else if (rgb == MP_PIVOT_RELATIVE) {
        v = in_engine_axes(p, from_parent(p));
    } else if (rgb != MP_PIVOT_EXTENTS) {
        mp_vec3 local = rgb == MP_PIVOT_CENTER ? p->center : (mp_vec3){0, 0, 0};
        v = in_engine_axes(p, mp_affine_point(&p->matrix, local));
    }
    for (int i = 0; i < 3; i++) {
        double value = component(v, i);
        texel[i] = mp_pivot_is_half(rgb) ? half(in_engine_units(p, value)) : byte((value + 1) / 2);
    }
}

/* Writes all four values, as they are without an alpha channel. */
static void encode_rgb(uint16_t *texel, const part *p, mp_pivot_rgb rgb)
{
    bool is_half = mp_pivot_is_half(rgb);
    if (rgb == MP_PIVOT_QUATERNION || rgb == MP_PIVOT_QUATERNION_HALF) {
        encode_quaternion(texel, p, is_half);
    } else if (rgb == MP_PIVOT_RGB_PROPERTY || rgb == MP_PIVOT_RGB_PROPERTY_HALF) {
        for (size_t i = 0; i < 4; i++) {
            texel[i] = property(p, i, is_half);
        }
    } else {
        encode_vector(texel, p, rgb);
        texel[3] = is_half ? HALF_ONE : 255;
    }
}

static uint16_t encode_alpha(const part *p, mp_pivot_alpha alpha)
{
    /* Eleven bits, which a half holds exactly, so that it never rounds up to 1. */
    double random = (double)(p->all->hashes[p->index] >> 21) / 2048;
    switch (alpha) {
    case MP_PIVOT_INDEX:
        return packed(p->all->parents[p->index]);
    case MP_PIVOT_STEPS:
        return half(p->all->levels[p->index]);
    case MP_PIVOT_ORDER:
        return packed(p->all->orders[p->index]);
    case MP_PIVOT_RANDOM_HALF:
        return half(random);
    case MP_PIVOT_HIERARCHY_HALF:
        return half(p->hierarchy);
    case MP_PIVOT_DIAMETER:
        return half(in_engine_units(p, mp_vec3_length(p->size)));
    case MP_PIVOT_SCALED_DIAMETER_HALF:
        return half(in_engine_units(p, mp_vec3_length(p->lengths)));
    case MP_PIVOT_X_WIDTH:
    case MP_PIVOT_Y_WIDTH:
    case MP_PIVOT_Z_WIDTH:
        return half(in_engine_units(p, component(p->lengths, (int)alpha - MP_PIVOT_X_WIDTH)) /
                    (p->all->for_unreal ? 1 : 8));
    case MP_PIVOT_RANDOM:
        return byte(random);
    case MP_PIVOT_HIERARCHY:
        return byte(p->hierarchy);
    case MP_PIVOT_SCALED_DIAMETER:
        return extent_byte(p, mp_vec3_length(p->lengths));
    case MP_PIVOT_X_EXTENT:
    case MP_PIVOT_Y_EXTENT:
    case MP_PIVOT_Z_EXTENT:
        return extent_byte(p, component(p->lengths, (int)alpha - MP_PIVOT_X_EXTENT));
    default:
        return property(p, 3, alpha == MP_PIVOT_PROPERTY_HALF);
    }
}

void mp_pivot_encode(uint16_t *texels, bool *overflows, const mp_pivot_parts *parts,
                     mp_pivot_rgb rgb, mp_pivot_alpha alpha)
{
    uint32_t deepest = 1;
    for (size_t index = 0; index < parts->count; index++) {
        uint32_t level = parts->levels[index];
        deepest = level > deepest ? level : deepest;
    }
    for (size_t index = 0; index < parts->count; index++, texels += 4) {
        part p = read_part(parts, index, deepest);
        encode_rgb(texels, &p, rgb);
        if (alpha != MP_PIVOT_NO_ALPHA) {
            texels[3] = encode_alpha(&p, alpha);
        }
        overflows[index] = false;
        for (int i = 0; i < 4; i++) {
            overflows[index] |= (texels[i] & HALF_INFINITY) == HALF_INFINITY;
        }
    }
    /* An unused texel is its own parent, so that a shader's walk up the tree ends there. */
    for (size_t index = parts->count; index < parts->width * parts->height; index++, texels += 4) {
        texels[0] = texels[1] = texels[2] = 0;
        texels[3] = alpha == MP_PIVOT_INDEX ? mp_pivot_pack((uint32_t)index) : 0;
    }
}
