#include "base/mesh.h"

#include "base/memory.h"

/* The sides of the faces, and then the loose edges, chained by their lower vertex. */
typedef struct {
    uint32_t *last;     /* for each vertex, its last side + 1 */
    uint32_t *previous; /* for each side, the one before it + 1 */
    int32_t *highs;     /* for each side, its other vertex */
} side_chains;

static inline void add_side(side_chains chains, size_t side, int32_t a, int32_t b)
{
    int32_t low = a < b ? a : b;
    chains.highs[side] = a < b ? b : a;
    chains.previous[side] = chains.last[low];
    chains.last[low] = (uint32_t)side + 1;
}

static void chain_sides(side_chains chains, const mp_mesh *mesh)
{
    const int32_t *vertices = mesh->corner_vertices;
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t first = mesh->face_starts[face];
        size_t last = mesh->face_starts[face + 1] - 1;
        for (size_t corner = first; corner < last; corner++) {
            add_side(chains, corner, vertices[corner], vertices[corner + 1]);
        }
        add_side(chains, last, vertices[last], vertices[first]);
    }
    for (size_t i = 0; i < mesh->loose_edge_count; i++) {
        const int32_t *ends = mesh->loose_edges + 2 * i;
        add_side(chains, mesh->corner_count + i, ends[0], ends[1]);
    }
}

mp_status mp_mesh_find_edges(int32_t *edges, size_t *count, int32_t *side_edges,
                             const mp_mesh *mesh)
{
    size_t sides = mesh->corner_count + mesh->loose_edge_count;
    if (sides > INT32_MAX) {
        return MP_OUT_OF_RANGE;
    }
    /* Each side's edge takes the place of its other vertex. */
    side_chains chains = {mp_allocate_zeroed(mesh->vertex_count, sizeof(uint32_t)),
                          mp_allocate(sides, sizeof(uint32_t)), side_edges};
    uint32_t *latest = mp_allocate_zeroed(mesh->vertex_count, sizeof *latest); /* edge to it + 1 */
    bool has_room = chains.last && chains.previous && latest;
    uint32_t found = 0;
    if (has_room) {
        chain_sides(chains, mesh);
    }
    for (size_t low = 0; has_room && low < mesh->vertex_count; low++) {
        uint32_t before = found;
        for (uint32_t side = chains.last[low]; side; side = chains.previous[side - 1]) {
            int32_t high = side_edges[side - 1];
            if (latest[high] <= before) {
                edges[2 * (size_t)found] = (int32_t)low;
                edges[2 * (size_t)found + 1] = high;
                latest[high] = ++found;
            }
            side_edges[side - 1] = (int32_t)latest[high] - 1;
        }
    }
    *count = found;
    free(chains.last);
    free(chains.previous);
    free(latest);
    return has_room ? MP_OK : MP_OUT_OF_MEMORY;
}

mp_status mp_find_loose_edges(uint32_t *edges, size_t *count, size_t edge_count,
                              const int32_t *corner_edges, size_t corner_count)
{
    bool *used = mp_allocate_zeroed(edge_count, sizeof *used);
    if (!used) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t corner = 0; corner < corner_count; corner++) {
        if ((size_t)corner_edges[corner] < edge_count) {
            used[corner_edges[corner]] = true;
        }
    }
    *count = 0;
    for (size_t edge = 0; edge < edge_count; edge++) {
        if (!used[edge]) {
            edges[(*count)++] = (uint32_t)edge;
        }
    }
    free(used);
    return MP_OK;
}
