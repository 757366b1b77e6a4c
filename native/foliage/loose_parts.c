#include "foliage/foliage.h"

#include "base/pool.h"
#include "foliage/groups.h"

static void make_position(uint32_t *row, const void *positions, size_t vertex)
{
    mp_row_from_floats(row, (const float *)positions + 3 * vertex, 3);
}

/* Joins the groups whose edges are in the same place. `places` numbers the vertices' distinct
 * positions, and `sharers` counts the vertices at each. */
static mp_status join_equal_edges(uint32_t *groups, const mp_mesh *mesh, const uint32_t *places,
                                  const uint32_t *sharers)
{
    uint32_t *owners = mp_allocate(mesh->corner_count, sizeof *owners); /* a vertex of each edge */
    if (!owners) {
        return MP_OUT_OF_MEMORY;
    }
    mp_welder edges = {0};
    for (size_t face = 0; face < mesh->face_count && !edges.out_of_memory; face++) {
        size_t end = mesh->face_starts[face + 1];
        uint32_t from = places[mesh->corner_vertices[end - 1]];
        for (size_t corner = mesh->face_starts[face]; corner < end; corner++) {
            uint32_t vertex = (uint32_t)mesh->corner_vertices[corner], to = places[vertex];
            if (from != to && sharers[from] > 1 && sharers[to] > 1) {
                const uint32_t row[2] = {from < to ? from : to, from < to ? to : from};
                size_t known = edges.count;
                uint32_t edge = mp_weld(&edges, row, 2);
                if (edge == known) {
                    owners[edge] = vertex;
                }
                mp_groups_join(groups, owners[edge], vertex);
            }
            from = to;
        }
    }
    mp_status status = mp_welder_status(&edges);
    mp_welder_free(&edges);
    free(owners);
    return status;
}

static mp_status join_seams(uint32_t *groups, const mp_mesh *mesh)
{
    mp_pool places;
    mp_status status = mp_pool_fill(&places, mesh, MP_PER_POINT, make_position, mesh->positions, 3);
    if (status == MP_OK && places.count < mesh->vertex_count) {
        uint32_t *sharers = mp_allocate_zeroed(places.count, sizeof *sharers);
        for (size_t vertex = 0; sharers && vertex < mesh->vertex_count; vertex++) {
            sharers[places.numbers[vertex]]++;
        }
        status =
            sharers ? join_equal_edges(groups, mesh, places.numbers, sharers) : MP_OUT_OF_MEMORY;
        free(sharers);
    }
    mp_pool_free(&places);
    return status;
}

static uint32_t group_of_face(uint32_t *groups, const mp_mesh *mesh, size_t face)
{
    return mp_group_of(groups, (uint32_t)mesh->corner_vertices[mesh->face_starts[face]]);
}

/* Sorts the faces by part, by counting. `numbers` starts as zeros, and gets each group's part +
 * 1. */
static void list_faces(mp_loose_parts *parts, uint32_t *numbers, uint32_t *groups,
                       const mp_mesh *mesh)
{
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint32_t *number = numbers + group_of_face(groups, mesh, face);
        *number = *number ? *number : (uint32_t)++parts->count;
        parts->starts[*number - 1]++;
    }
    for (size_t part = 1; part <= parts->count; part++) {
        parts->starts[part] += parts->starts[part - 1];
    }
    for (size_t face = mesh->face_count; face-- > 0;) {
        uint32_t part = numbers[group_of_face(groups, mesh, face)] - 1;
        parts->faces[--parts->starts[part]] = (uint32_t)face;
    }
}

mp_status mp_loose_parts_find(mp_loose_parts *parts, const mp_mesh *mesh)
{
    *parts = (mp_loose_parts){
        .faces = mp_allocate(mesh->face_count, sizeof *parts->faces),
        .starts = mp_allocate_zeroed(mesh->face_count + 1, sizeof *parts->starts),
    };
    uint32_t *groups = mp_groups_new(mesh->vertex_count);
    uint32_t *numbers = mp_allocate_zeroed(mesh->vertex_count, sizeof *numbers);
    bool has_memory = parts->faces && parts->starts && groups && numbers;
    mp_status status = has_memory ? join_seams(groups, mesh) : MP_OUT_OF_MEMORY;
    if (status == MP_OK) {
        for (size_t face = 0; face < mesh->face_count; face++) {
            const int32_t *vertex = mesh->corner_vertices + mesh->face_starts[face];
            while (++vertex < mesh->corner_vertices + mesh->face_starts[face + 1]) {
                mp_groups_join(groups, (uint32_t)vertex[-1], (uint32_t)vertex[0]);
            }
        }
        list_faces(parts, numbers, groups, mesh);
    }
    free(numbers);
    free(groups);
    return status;
}

void mp_loose_parts_free(mp_loose_parts *parts)
{
    free(parts->faces);
    free(parts->starts);
    *parts = (mp_loose_parts){0};
}
