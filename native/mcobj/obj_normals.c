/* Custom normals are slow to set and get in the way of editing. So a mesh keeps the file's only if
 * they differ from those that Blender works out for flat or for smooth faces. */
#include "mcobj/obj_read.h"

#include "base/memory.h"

#include <string.h>

#define TOLERANCE 1e-3 /* in radians; four decimals alone are off by up to a tenth of this */

typedef struct {
    const float *positions;
    const int32_t *corners;
    const uint32_t *starts;
    size_t vertex_count, face_count;
    const int32_t *entries;
    const float *list;
} shape;

static inline mp_vec3 position_at(const shape *s, size_t corner)
{
    return mp_vec3_load(s->positions + 3 * (size_t)s->corners[corner]);
}

/* Zero if the file gives none. */
static inline mp_vec3 given_at(const shape *s, size_t corner)
{
    int32_t entry = s->entries[corner];
    return entry < 0 ? (mp_vec3){0} : mp_vec3_load(s->list + 3 * (size_t)entry);
}

static inline bool is_zero(mp_vec3 v)
{
    return mp_vec3_dot(v, v) == 0;
}

static inline bool agree(mp_vec3 a, mp_vec3 b)
{
    mp_vec3 difference = mp_vec3_subtract(a, b);
    return mp_vec3_dot(difference, difference) < TOLERANCE * TOLERANCE || is_zero(a) || is_zero(b);
}

/* Zero for a face without area. */
static inline mp_vec3 face_normal(const shape *s, size_t face)
{
    size_t first = s->starts[face];
    mp_vec3 origin = position_at(s, first);
    mp_vec3 previous = mp_vec3_subtract(position_at(s, first + 1), origin);
    mp_vec3 sum = {0};
    for (size_t corner = first + 2; corner < s->starts[face + 1]; corner++) {
        mp_vec3 next = mp_vec3_subtract(position_at(s, corner), origin);
        sum = mp_vec3_add(sum, mp_vec3_cross(previous, next));
        previous = next;
    }
    return mp_vec3_unit(sum, (mp_vec3){0});
}

static bool is_flat(const shape *s)
{
    for (size_t face = 0; face < s->face_count; face++) {
        mp_vec3 normal = face_normal(s, face);
        for (size_t corner = s->starts[face]; corner < s->starts[face + 1]; corner++) {
            bool is_repeat =
                corner > s->starts[face] && s->entries[corner] == s->entries[corner - 1];
            if (!is_repeat && !agree(given_at(s, corner), normal)) {
                return false;
            }
        }
    }
    return true;
}

/* False unless each vertex has one normal. `out` starts as zeros. */
static bool collect_by_vertex(float *out, const shape *s)
{
    for (size_t corner = 0; corner < s->starts[s->face_count]; corner++) {
        float *own = out + 3 * (size_t)s->corners[corner];
        mp_vec3 given = given_at(s, corner);
        if (is_zero(given) || !agree(given, mp_vec3_load(own))) {
            return false;
        }
        mp_vec3_store(own, given);
    }
    return true;
}

/* Within 7e-5: Abramowitz and Stegun, Handbook of Mathematical Functions, 4.4.45. */
static inline double quick_acos(double x)
{
    double a = fabs(x) < 1 ? fabs(x) : 1;
    double angle = sqrt(1 - a) * (1.5707288 + a * (-0.2121144 + a * (0.0742610 - a * 0.0187293)));
    return x < 0 ? 3.141592653589793 - angle : angle;
}

/* Blender weights each face by its angle at the vertex. `sums` starts as zeros. */
static bool is_smooth(const float *by_vertex, float *sums, const shape *s)
{
    for (size_t face = 0; face < s->face_count; face++) {
        size_t first = s->starts[face];
        size_t last = s->starts[face + 1] - 1;
        mp_vec3 normal = face_normal(s, face);
        mp_vec3 here = position_at(s, first);
        mp_vec3 closing = mp_vec3_unit(mp_vec3_subtract(here, position_at(s, last)), (mp_vec3){0});
        mp_vec3 in = closing;
        for (size_t corner = first; corner <= last; corner++) {
            mp_vec3 next = position_at(s, corner < last ? corner + 1 : first);
            mp_vec3 out =
                corner < last ? mp_vec3_unit(mp_vec3_subtract(next, here), (mp_vec3){0}) : closing;
            float *sum = sums + 3 * (size_t)s->corners[corner];
            mp_vec3 share = mp_vec3_scale(normal, quick_acos(-mp_vec3_dot(in, out)));
            mp_vec3_store(sum, mp_vec3_add(mp_vec3_load(sum), share));
            in = out;
            here = next;
        }
    }
    for (size_t i = 0; i < 3 * s->vertex_count; i += 3) {
        /* Where the faces cancel out, a normal that agrees with nothing. */
        mp_vec3 computed = mp_vec3_unit(mp_vec3_load(sums + i), (mp_vec3){2, 0, 0});
        if (!agree(mp_vec3_load(by_vertex + i), computed)) {
            return false;
        }
    }
    return true;
}

static mp_status keep_by_corner(mp_obj_part *part, const shape *s)
{
    size_t size = (size_t)s->starts[s->face_count] * 3 * sizeof(float);
    part->normals.size = 0;
    float *out = (void *)mp_buffer_reserve(&part->normals, size);
    if (!out) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t face = 0; face < s->face_count; face++) {
        mp_vec3 normal = face_normal(s, face);
        for (size_t corner = s->starts[face]; corner < s->starts[face + 1]; corner++) {
            mp_vec3 given = given_at(s, corner);
            mp_vec3_store(out + 3 * corner, is_zero(given) ? normal : given);
        }
    }
    part->normals.size = size;
    part->normal_domain = MP_PER_CORNER;
    return MP_OK;
}

mp_status mp_obj_settle_normals(mp_obj_part *part, const int32_t *entries, const float *list)
{
    const shape s = {(const void *)part->positions.data,
                     (const void *)part->corner_vertices.data,
                     (const void *)part->face_starts.data,
                     part->positions.size / (3 * sizeof(float)),
                     part->face_starts.size / sizeof(uint32_t) - 1,
                     entries,
                     list};
    part->face_smoothing.size = 0;
    part->smooth = !is_flat(&s);
    if (!part->smooth) {
        return MP_OK;
    }
    mp_buffer_append_zeros(&part->normals, part->positions.size);
    float *by_vertex = (void *)part->normals.data;
    if (part->normals.out_of_memory || !collect_by_vertex(by_vertex, &s)) {
        return keep_by_corner(part, &s);
    }
    float *sums = mp_allocate_zeroed(s.vertex_count, 3 * sizeof *sums);
    if (!sums) {
        return MP_OUT_OF_MEMORY;
    }
    part->normal_domain = MP_PER_POINT;
    part->normals.size = is_smooth(by_vertex, sums, &s) ? 0 : part->normals.size;
    free(sums);
    return MP_OK;
}
