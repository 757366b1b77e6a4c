/* Chooses each vertex attribute's type and fraction, from config.txt and from the values. */
#ifndef MP_VMD_FORMATS_H
#define MP_VMD_FORMATS_H

#include "gamecube/config.h"
#include "gamecube/vmd_write.h"

enum {
    MP_GX_COLOR_SETS = MP_GX_TEXCOORD0 - MP_GX_COLOR0,
    MP_GX_UV_SETS = MP_GX_ATTRIBUTE_END - MP_GX_TEXCOORD0,
    MP_GX_FARTHEST_TEXEL = 65536 /* GX interpolates texture coordinates as 17.7 fixed point */
};

/* The formats that config.txt states, from the position on. Initialise it with {0}. */
typedef struct {
    bool is_stated[MP_GX_MAX_ATTRIBUTES];
    mp_gx_vertex_format formats[MP_GX_MAX_ATTRIBUTES]; /* a fraction may be MP_GX_NO_FRACTION */
} mp_gx_config;

/* A value that its format cannot hold. */
typedef struct {
    mp_gx_vertex_format format;
    char axis;
    double value;
    int largest, largest_s16; /* the fractions that would fit, or MP_GX_NO_FRACTION */
} mp_gx_misfit;

/* States a format by the names that config.txt uses. Returns false if there is no such format. */
bool mp_gx_config_state(mp_gx_config *config, const char *attribute, const char *type,
                        int fraction);

/* Return the names that config.txt uses. */
const char *mp_gx_attribute_name(int attribute);
const char *mp_gx_type_name(mp_gx_vertex_format format);

bool mp_gx_has_fraction(mp_gx_vertex_format format);

/* Chooses the format of positions within `bounds`. Returns false, with `misfit`, if they do not
 * fit. */
bool mp_gx_position_format(mp_gx_vertex_format *format, mp_gx_misfit *misfit,
                           const mp_gx_config *config, mp_bounds bounds);

/* Tells whether positions within `bounds` gain enough precision from an offset to be worth an
 * extra node. If so, gives the offset to subtract from them, and their format after that. */
bool mp_gx_centered_format(mp_gx_vertex_format *format, mp_vec3 *offset, const mp_gx_config *config,
                           mp_bounds bounds);

/* Returns the format of the normals, or of a colour set. */
mp_gx_vertex_format mp_gx_fixed_format(const mp_gx_config *config, int attribute);

/* How a UV set is stored. */
typedef struct {
    mp_gx_vertex_format format;
    double reach;     /* the largest distance of s or t from 0 */
    bool needs_float; /* no format was stated, and s16 would be off by over 1/8 texel */
} mp_gx_uv_choice;

/* Chooses the format of a UV set. `texels` is how many its texture has across one unit of UV, or 0
 * without a texture. Returns false, with `misfit`, if the stated format cannot hold the UVs. */
bool mp_gx_uv_format(mp_gx_uv_choice *choice, mp_gx_misfit *misfit, const mp_gx_config *config,
                     const mp_mesh *mesh, size_t set, double texels);

#endif
