/* Finds the points that lie at one place, apart from rounding, with a hashed grid. */
#include "foliage/limbs.h"

#include "base/memory.h"
#include "base/weld.h"

static const uint32_t NONE = UINT32_MAX;
static const double CELL = 16; /* in tolerances, so that most points have one cell to look in */

typedef struct {
    const float *positions;
    double tolerance;
    mp_welder cells;
    uint32_t *lasts;   /* each cell's last point */
    uint32_t *earlier; /* each point's previous one in its cell */
} grid;

/* Round numbers are common, so the cells' walls keep away from them. */
static uint32_t cell_of(const grid *g, double value)
{
    return (uint32_t)(int64_t)fmin(fmax(value / (CELL * g->tolerance) + 4294967296.37, 0), 1e18);
}

static uint32_t find_in_cell(const grid *g, const uint32_t row[3], mp_vec3 point)
{
    uint32_t cell, other = mp_welder_find(&cell, &g->cells, row, 3) ? g->lasts[cell] : NONE;
    while (other != NONE &&
           mp_vec3_distance(point, mp_vec3_load(g->positions + 3 * (size_t)other)) > g->tolerance) {
        other = g->earlier[other];
    }
    return other;
}

static uint32_t find_or_add(grid *g, uint32_t index)
{
    const float *position = g->positions + 3 * (size_t)index;
    uint32_t own[3], ends[2][3], split = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        own[axis] = cell_of(g, position[axis]);
        ends[0][axis] = cell_of(g, position[axis] - g->tolerance);
        ends[1][axis] = cell_of(g, position[axis] + g->tolerance);
        split |= (uint32_t)(ends[0][axis] != ends[1][axis]) << axis;
    }
    for (uint32_t i = 0; i <= split; i++) {
        const uint32_t row[3] = {ends[i & 1][0], ends[i >> 1 & 1][1], ends[i >> 2][2]};
        uint32_t found = i & ~split ? NONE : find_in_cell(g, row, mp_vec3_load(position));
        if (found != NONE) {
            return found;
        }
    }
    size_t known = g->cells.count;
    uint32_t cell = mp_weld(&g->cells, own, 3);
    g->earlier[index] = cell < known ? g->lasts[cell] : NONE;
    return g->lasts[cell] = index;
}

mp_status mp_first_at_place(uint32_t *firsts, const float *positions, size_t count,
                            double tolerance)
{
    uint32_t *memory = mp_allocate_zeroed(count, 2 * sizeof *memory);
    if (!memory) {
        return MP_OUT_OF_MEMORY;
    }
    grid g = {
        .positions = positions, .tolerance = tolerance, .lasts = memory, .earlier = memory + count};
    mp_welder_reserve(&g.cells, count, 3);
    for (uint32_t i = 0; i < count && !g.cells.out_of_memory; i++) {
        firsts[i] = find_or_add(&g, i);
    }
    mp_status status = mp_welder_status(&g.cells);
    mp_welder_free(&g.cells);
    free(memory);
    return status;
}
