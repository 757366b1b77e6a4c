#include "gamecube/vmd_formats.h"

enum {
    LARGEST_FRACTION = 31,
    MIN_BITS_GAINED = 2, /* of precision, for which a mesh gets a node at its centre */
    USUAL_TEXELS = 256   /* of a texture that the game may put on an untextured mesh */
};

static const struct {
    const char *name;
    double minimum, maximum;
    int normal_fraction; /* which the hardware fixes */
} numbers[] = {
    [MP_GX_TYPE_U8] = {"u8", 0, 255, 0},        [MP_GX_TYPE_S8] = {"s8", -128, 127, 6},
    [MP_GX_TYPE_U16] = {"u16", 0, 65535, 0},    [MP_GX_TYPE_S16] = {"s16", -32768, 32767, 14},
    [MP_GX_TYPE_F32] = {"f32", -3e38, 3e38, 0},
};
static const char *const colors[] = {
    [MP_GX_COLOR_RGB565] = "rgb565", [MP_GX_COLOR_RGB8] = "rgb8",   [MP_GX_COLOR_RGBX8] = "rgbx8",
    [MP_GX_COLOR_RGBA4] = "rgba4",   [MP_GX_COLOR_RGBA6] = "rgba6", [MP_GX_COLOR_RGBA8] = "rgba8",
};

/* The lowest value on each axis, then the highest. */
typedef struct {
    double ends[6];
    size_t count;
    const char *axes; /* a letter for each end */
} extent;

static bool is_color(int attribute)
{
    return attribute >= MP_GX_COLOR0 && attribute < MP_GX_TEXCOORD0;
}

const char *mp_gx_attribute_name(int attribute)
{
    return mp_gx_config_attributes[attribute - MP_GX_POSITION];
}

const char *mp_gx_type_name(mp_gx_vertex_format format)
{
    return is_color(format.attribute) ? colors[format.type] : numbers[format.type].name;
}

bool mp_gx_has_fraction(mp_gx_vertex_format format)
{
    return !is_color(format.attribute) && format.type != MP_GX_TYPE_F32;
}

bool mp_gx_config_state(mp_gx_config *config, const char *attribute, const char *type, int fraction)
{
    for (int i = 0; i < MP_GX_MAX_ATTRIBUTES; i++) {
        mp_gx_vertex_format format = {MP_GX_POSITION + i, 0, fraction};
        size_t count = is_color(format.attribute) ? MP_COUNT_OF(colors) : MP_COUNT_OF(numbers);
        for (; (size_t)format.type < count; format.type++) {
            if (strcmp(attribute, mp_gx_attribute_name(format.attribute)) == 0 &&
                strcmp(type, mp_gx_type_name(format)) == 0) {
                config->is_stated[i] = true;
                config->formats[i] = format;
                return true;
            }
        }
    }
    return false;
}

static mp_gx_vertex_format stated_or(const mp_gx_config *config, int attribute, int type)
{
    int i = attribute - MP_GX_POSITION;
    return config->is_stated[i] ? config->formats[i]
                                : (mp_gx_vertex_format){attribute, type, MP_GX_NO_FRACTION};
}

static bool fits(double value, int type, int fraction)
{
    double steps = ldexp(value, fraction);
    return steps > numbers[type].minimum - 0.5 && steps < numbers[type].maximum + 0.5;
}

/* Returns the largest fraction at which all values fit, or MP_GX_NO_FRACTION. */
static int largest_fraction(const extent *values, int type)
{
    int fraction = LARGEST_FRACTION;
    for (size_t i = 0; i < values->count; i++) {
        while (fraction != MP_GX_NO_FRACTION && !fits(values->ends[i], type, fraction)) {
            fraction--;
        }
    }
    return fraction;
}

/* Gives the format a fraction if it has none. Returns false if the values do not fit it. */
static bool fit(mp_gx_vertex_format *format, mp_gx_misfit *misfit, const extent *values)
{
    bool is_float = format->type == MP_GX_TYPE_F32;
    int largest = largest_fraction(values, format->type);
    if (is_float || format->fraction == MP_GX_NO_FRACTION) {
        format->fraction = is_float || largest == MP_GX_NO_FRACTION ? 0 : largest;
    }
    if (format->fraction <= largest) {
        return true;
    }
    *misfit = (mp_gx_misfit){*format, values->axes[0], 0, largest,
                             largest_fraction(values, MP_GX_TYPE_S16)};
    for (size_t i = 0; i < values->count; i++) {
        double value = values->ends[i];
        if (!fits(value, format->type, format->fraction) && fabs(value) > fabs(misfit->value)) {
            misfit->value = value;
            misfit->axis = values->axes[i];
        }
    }
    return false;
}

static extent position_extent(mp_bounds bounds, mp_vec3 offset)
{
    mp_vec3 low = mp_vec3_subtract(bounds.low, offset);
    mp_vec3 high = mp_vec3_subtract(bounds.high, offset);
    return (extent){{low.x, low.y, low.z, high.x, high.y, high.z}, 6, "xyzxyz"};
}

bool mp_gx_position_format(mp_gx_vertex_format *format, mp_gx_misfit *misfit,
                           const mp_gx_config *config, mp_bounds bounds)
{
    extent values = position_extent(bounds, (mp_vec3){0, 0, 0});
    *format = stated_or(config, MP_GX_POSITION, MP_GX_TYPE_F32);
    return fit(format, misfit, &values);
}

/* Rounds down to the grid, so that round coordinates stay exact, and then as a node holds it. */
static double on_grid(double value, int fraction)
{
    return (float)ldexp(floor(ldexp(value, fraction)), -fraction);
}

bool mp_gx_centered_format(mp_gx_vertex_format *format, mp_vec3 *offset, const mp_gx_config *config,
                           mp_bounds bounds)
{
    *format = stated_or(config, MP_GX_POSITION, MP_GX_TYPE_F32);
    if (format->type == MP_GX_TYPE_F32 || format->fraction != MP_GX_NO_FRACTION) {
        return false;
    }
    bool is_signed = numbers[format->type].minimum < 0;
    mp_vec3 at = is_signed ? mp_vec3_scale(mp_vec3_add(bounds.low, bounds.high), 0.5) : bounds.low;
    extent moved = position_extent(bounds, at);
    int finest = largest_fraction(&moved, format->type);
    if (finest == MP_GX_NO_FRACTION) {
        return false;
    }
    *offset = (mp_vec3){on_grid(at.x, finest), on_grid(at.y, finest), on_grid(at.z, finest)};
    moved = position_extent(bounds, *offset);
    format->fraction = largest_fraction(&moved, format->type);
    extent unmoved = position_extent(bounds, (mp_vec3){0, 0, 0});
    int in_place = largest_fraction(&unmoved, format->type);
    return format->fraction != MP_GX_NO_FRACTION &&
           (in_place == MP_GX_NO_FRACTION || format->fraction >= in_place + MIN_BITS_GAINED);
}

mp_gx_vertex_format mp_gx_fixed_format(const mp_gx_config *config, int attribute)
{
    bool is_normal = attribute == MP_GX_NORMAL;
    mp_gx_vertex_format format =
        stated_or(config, attribute, is_normal ? (int)MP_GX_TYPE_S16 : (int)MP_GX_COLOR_RGBA8);
    format.fraction = is_normal ? numbers[format.type].normal_fraction : 0;
    return format;
}

static extent st_extent(const float *uvs, size_t count)
{
    float low[2] = {INFINITY, INFINITY};
    float high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 2; axis++) {
            float value = uvs[2 * i + axis];
            low[axis] = value < low[axis] ? value : low[axis];
            high[axis] = value > high[axis] ? value : high[axis];
        }
    }
    return (extent){{low[0], 1.0 - high[1], high[0], 1.0 - low[1]}, 4, "stst"};
}

/* Tells whether rounding moves no UV by more than 1/8 texel. */
static bool is_fine_enough(const float *uvs, size_t count, int fraction, double texels)
{
    double unit = ldexp(1, fraction);
    double allowed = unit / (8 * texels); /* in steps */
    for (size_t i = 0; allowed < 0.5 && i < 2 * count; i++) {
        double steps = uvs[i] * unit;
        if (fabs(steps - rint(steps)) > allowed) {
            return false;
        }
    }
    return true;
}

bool mp_gx_uv_format(mp_gx_uv_choice *choice, mp_gx_misfit *misfit, const mp_gx_config *config,
                     const mp_mesh *mesh, size_t set, double texels)
{
    int attribute = MP_GX_TEXCOORD0 + (int)set;
    const float *uvs = mesh->uv_sets[set].values;
    size_t count = mp_mesh_domain_size(mesh, mesh->uv_sets[set].domain);
    extent values = st_extent(uvs, count);
    *choice = (mp_gx_uv_choice){.format = stated_or(config, attribute, MP_GX_TYPE_S16)};
    for (size_t i = 0; i < values.count; i++) {
        choice->reach = fmax(choice->reach, fabs(values.ends[i]));
    }
    bool does_fit = fit(&choice->format, misfit, &values);
    if (config->is_stated[attribute - MP_GX_POSITION]) {
        return does_fit || choice->format.type == MP_GX_TYPE_F32;
    }
    if (!does_fit || !is_fine_enough(uvs, count, choice->format.fraction,
                                     texels > 0 ? texels : (double)USUAL_TEXELS)) {
        choice->format = (mp_gx_vertex_format){attribute, MP_GX_TYPE_F32, 0};
        choice->needs_float = true;
    }
    return true;
}
