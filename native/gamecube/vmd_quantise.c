#include "gamecube/vmd_write.h"

#include "base/color.h"
#include "base/endian.h"
#include "base/number.h"

#include <float.h>

typedef struct {
    mp_gx_array *array; /* takes the error and the bounds */
    const float *values;
    mp_affine map;
    double unit; /* 2^fraction */
    bool *overflowed;
} row_source;

static const struct {
    size_t size;
    double minimum, maximum;
} types[] = {
    {1, 0, 255}, {1, -128, 127}, {2, 0, 65535}, {2, -32768, 32767}, {4, -FLT_MAX, FLT_MAX}};

static const struct {
    size_t size;
    int bits[4];
} color_types[] = {
    [MP_GX_COLOR_RGB565] = {2, {5, 6, 5, 0}}, [MP_GX_COLOR_RGB8] = {3, {8, 8, 8, 0}},
    [MP_GX_COLOR_RGBX8] = {4, {8, 8, 8, 0}},  [MP_GX_COLOR_RGBA4] = {2, {4, 4, 4, 4}},
    [MP_GX_COLOR_RGBA6] = {3, {6, 6, 6, 6}},  [MP_GX_COLOR_RGBA8] = {4, {8, 8, 8, 8}},
};

static void store_numbers(uint32_t *row, const row_source *source, const double *values, int count)
{
    mp_gx_array *array = source->array;
    int type = array->format.type;
    uint8_t bytes[4 * MP_GX_ROW_WORDS] = {0};
    uint8_t *at = bytes;
    for (int i = 0; i < count; i++) {
        double stored = type == MP_GX_TYPE_F32 ? values[i] : round(values[i] * source->unit);
        if (!(stored >= types[type].minimum && stored <= types[type].maximum)) {
            *source->overflowed = true;
            stored = 0;
        }
        float decoded = (float)(type == MP_GX_TYPE_F32 ? stored : stored / source->unit) + 0.0F;
        if (type == MP_GX_TYPE_F32) {
            at = mp_store_be_float(at, decoded);
        } else if (types[type].size == 2) {
            at = mp_store_be16(at, (uint32_t)(int32_t)stored);
        } else {
            *at++ = (uint8_t)(int32_t)stored;
        }
        double error = fabs(decoded - values[i]);
        array->worst_error = error > array->worst_error ? error : array->worst_error;
        array->low[i] = decoded < array->low[i] ? decoded : array->low[i];
        array->high[i] = decoded > array->high[i] ? decoded : array->high[i];
    }
    memcpy(row, bytes, sizeof bytes);
}

static void make_position(uint32_t *row, const void *pointer, size_t element)
{
    const row_source *source = pointer;
    mp_vec3 p = mp_affine_point(&source->map, mp_vec3_load(source->values + 3 * element));
    store_numbers(row, source, (double[]){p.x, p.y, p.z}, 3);
}

static void make_normal(uint32_t *row, const void *pointer, size_t element)
{
    const row_source *source = pointer;
    mp_vec3 n = mp_affine_direction(&source->map, mp_vec3_load(source->values + 3 * element));
    n = mp_vec3_unit(n, (mp_vec3){0, 1, 0});
    store_numbers(row, source, (double[]){n.x, n.y, n.z}, 3);
}

static void make_texcoord(uint32_t *row, const void *pointer, size_t element)
{
    const row_source *source = pointer;
    const float *uv = source->values + 2 * element;
    store_numbers(row, source, (double[]){uv[0], 1.0 - uv[1]}, 2);
}

/* Returns how far a level is from `value`, once GX has widened it to 8 bits by repeating its top
 * bits. */
static double level_error(uint32_t level, int bits, double value)
{
    return fabs((level << (8 - bits) | level >> (2 * bits - 8)) / 255.0 - value);
}

static void make_color(uint32_t *row, const void *pointer, size_t element)
{
    const row_source *source = pointer;
    const float *linear = source->values + 4 * element;
    const int *widths = color_types[source->array->format.type].bits;
    uint32_t packed = 0;
    int free_bits = 32;
    for (int i = 0; i < 4 && widths[i]; i++) {
        int bits = widths[i];
        double value = i < 3 ? mp_srgb_from_linear(linear[i]) : mp_saturate(linear[i]);
        uint32_t highest = (1U << bits) - 1;
        uint32_t level = (uint32_t)(value * highest);
        level += level < highest &&
                 level_error(level + 1, bits, value) < level_error(level, bits, value);
        free_bits -= bits;
        packed |= level << free_bits;
        source->array->worst_error =
            fmax(source->array->worst_error, level_error(level, bits, value));
    }
    uint8_t bytes[4 * MP_GX_ROW_WORDS] = {0};
    mp_store_be32(bytes, packed);
    memcpy(row, bytes, sizeof bytes);
}

mp_status mp_gx_quantise(mp_gx_array *array, const mp_mesh *mesh, const mp_affine *to_file,
                         mp_gx_vertex_format format)
{
    *array = (mp_gx_array){.format = format,
                           .component_code = 1,
                           .low = {FLT_MAX, FLT_MAX, FLT_MAX},
                           .high = {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    bool is_color = format.attribute >= MP_GX_COLOR0 && format.attribute < MP_GX_TEXCOORD0;
    size_t type_count = is_color ? MP_COUNT_OF(color_types) : MP_COUNT_OF(types);
    if (format.attribute < MP_GX_POSITION || format.attribute >= MP_GX_ATTRIBUTE_END ||
        (size_t)format.type >= type_count || format.fraction < 0 || format.fraction > 31) {
        return MP_OUT_OF_RANGE;
    }
    bool overflowed = false;
    row_source source = {array, NULL, *to_file, ldexp(1, format.fraction), &overflowed};
    mp_attribute attribute = {mesh->positions, MP_PER_POINT};
    mp_row_maker *make_row = make_position;
    array->entry_size = is_color ? color_types[format.type].size : 3 * types[format.type].size;
    if (format.attribute == MP_GX_NORMAL) {
        attribute = mesh->normals;
        make_row = make_normal;
        source.map = mp_affine_for_normals(to_file);
        array->component_code = 0;
    } else if (is_color) {
        attribute = mesh->color_sets[format.attribute - MP_GX_COLOR0];
        make_row = make_color;
        array->component_code = color_types[format.type].bits[3] != 0;
    } else if (format.attribute >= MP_GX_TEXCOORD0) {
        attribute = mesh->uv_sets[format.attribute - MP_GX_TEXCOORD0];
        make_row = make_texcoord;
        array->entry_size = 2 * types[format.type].size;
    }
    if (!attribute.values) {
        return MP_OUT_OF_RANGE;
    }
    source.values = attribute.values;
    mp_status status =
        mp_pool_fill(&array->pool, mesh, attribute.domain, make_row, &source, MP_GX_ROW_WORDS);
    return status == MP_OK && overflowed ? MP_OUT_OF_RANGE : status;
}
