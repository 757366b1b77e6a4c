#include "base/mesh.h"

#include <string.h>

/* These two loops never leave early, so that they become vector code. */
static bool all_finite(const float *values, size_t count)
{
    const uint32_t exponent = 0x7F800000;
    uint32_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        faults |= (bits & exponent) == exponent;
    }
    return faults == 0;
}

bool mp_all_below(const void *indices, size_t count, size_t limit)
{
    const uint32_t *values = indices;
    const uint32_t first_negative = 1U << 31;
    uint32_t end = limit < first_negative ? (uint32_t)limit : first_negative;
    uint32_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        faults |= values[i] >= end;
    }
    return faults == 0;
}

static bool faces_are_whole(const mp_mesh *mesh)
{
    const uint32_t *starts = mesh->face_starts;
    uint32_t faults = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        faults |= starts[face + 1] < starts[face] + 3;
    }
    return faults == 0 && starts[0] == 0 && starts[mesh->face_count] == mesh->corner_count &&
           mp_all_below(starts, mesh->face_count, mesh->corner_count);
}

static const char *find_bad_index(const mp_mesh *mesh)
{
    if (!faces_are_whole(mesh)) {
        return "a face has fewer than three corners";
    }
    if (!mp_all_below(mesh->corner_vertices, mesh->corner_count, mesh->vertex_count)) {
        return "a face uses a vertex that does not exist";
    }
    if (!mp_all_below(mesh->loose_edges, 2 * mesh->loose_edge_count, mesh->vertex_count)) {
        return "an edge uses a vertex that does not exist";
    }
    if (mesh->face_slots && !mp_all_below(mesh->face_slots, mesh->face_count, MP_MAX_SLOTS)) {
        return "a face uses a material slot that does not exist";
    }
    if (mesh->triangles &&
        (mesh->triangle_count != mp_mesh_first_triangle(mesh, mesh->face_count) ||
         !mp_all_below(mesh->triangles, 3 * mesh->triangle_count, mesh->corner_count))) {
        return "the triangles do not match the faces";
    }
    if (mesh->bones && !mp_all_below(mesh->bones, MP_INFLUENCES * mesh->vertex_count, INT32_MAX)) {
        return "a vertex uses a bone that does not exist";
    }
    return NULL;
}

static bool sets_are_finite(const mp_mesh *mesh, const mp_attribute *sets, size_t count,
                            size_t width)
{
    for (size_t i = 0; i < count; i++) {
        size_t size = sets[i].values ? mp_mesh_domain_size(mesh, sets[i].domain) : 0;
        if (!all_finite(sets[i].values, width * size)) {
            return false;
        }
    }
    return true;
}

static const char *find_non_finite(const mp_mesh *mesh)
{
    if (!all_finite(mesh->positions, 3 * mesh->vertex_count)) {
        return "vertex position";
    }
    if (!sets_are_finite(mesh, &mesh->normals, 1, 3)) {
        return "normal";
    }
    if (!sets_are_finite(mesh, mesh->uv_sets, mesh->uv_set_count, 2)) {
        return "UV coordinate";
    }
    if (!sets_are_finite(mesh, mesh->color_sets, mesh->color_set_count, 4)) {
        return "vertex colour";
    }
    if (mesh->tangents && !all_finite(mesh->tangents, 4 * mesh->corner_count)) {
        return "tangent";
    }
    if (mesh->weights && !all_finite(mesh->weights, MP_INFLUENCES * mesh->vertex_count)) {
        return "weight";
    }
    return NULL;
}

static size_t count_slots(const mp_mesh *mesh)
{
    int32_t highest = 0;
    for (size_t face = 0; mesh->face_slots && face < mesh->face_count; face++) {
        highest = mesh->face_slots[face] > highest ? mesh->face_slots[face] : highest;
    }
    return (size_t)highest + 1;
}

mp_status mp_mesh_check(mp_mesh *mesh, mp_error *error)
{
    if (mesh->vertex_count > INT32_MAX || mesh->corner_count > INT32_MAX) {
        return MP_FAIL(error, MP_OUT_OF_RANGE, "over 2^31 vertices or corners; split the mesh");
    }
    const char *fault = find_bad_index(mesh);
    if (fault) {
        return MP_FAIL(error, MP_BAD_INDEX, "%s; repair the mesh with Mesh.validate()", fault);
    }
    fault = find_non_finite(mesh);
    if (fault) {
        return MP_FAIL(error, MP_NOT_FINITE,
                       "a %s is NaN or infinite; delete or reset it, or check the modifiers",
                       fault);
    }
    mesh->slot_count = count_slots(mesh);
    return MP_OK;
}
