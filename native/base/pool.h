/* A pool holds the distinct values of a mesh attribute as a file will store them, and the index of
 * the value that each element uses. It serves formats that index each attribute separately. */
#ifndef MP_POOL_H
#define MP_POOL_H

#include "base/memory.h"
#include "base/mesh.h"
#include "base/weld.h"

enum { MP_POOL_WIDEST_ROW = 4 };

typedef struct {
    uint32_t *rows;
    size_t count;
    uint32_t *numbers; /* for each element of the domain, its row */
    mp_domain domain;
} mp_pool;

/* Writes the words that stand for one element: its value after conversion and rounding. */
typedef void mp_row_maker(uint32_t *row, const void *source, size_t element);

static inline void mp_pool_free(mp_pool *pool)
{
    free(pool->rows);
    free(pool->numbers);
    *pool = (mp_pool){0};
}

static inline uint32_t mp_pool_number(const mp_pool *pool, const mp_mesh *mesh, size_t face,
                                      size_t corner)
{
    return pool->numbers[mp_mesh_element(mesh, pool->domain, face, corner)];
}

/* Does the rest of mp_pool_fill, once the welder's table has outgrown the processor's cache. */
__attribute__((always_inline)) static inline void
mp_pool_fill_large(mp_pool *pool, mp_welder *welder, const mp_mesh *mesh, size_t first,
                   mp_row_maker *make_row, const void *source, size_t width)
{
    enum { ROWS_AT_ONCE = 64 };
    size_t count = mp_mesh_domain_size(mesh, pool->domain);
    /* Values that vary this much tend to be one a vertex. */
    mp_welder_reserve(welder, mesh->vertex_count < count ? mesh->vertex_count : count, width);
    uint32_t *hints = NULL; /* only a short cut, so it may fail */
    if (pool->domain == MP_PER_CORNER) {
        hints = mp_allocate_zeroed(mesh->vertex_count, sizeof *hints);
    }
    for (; first < count; first += ROWS_AT_ONCE) {
        size_t size = count - first < ROWS_AT_ONCE ? count - first : ROWS_AT_ONCE;
        uint32_t rows[ROWS_AT_ONCE][MP_POOL_WIDEST_ROW];
        size_t elements[ROWS_AT_ONCE], waiting = 0; /* those that their hints do not answer */
        for (size_t element = first; element < first + size; element++) {
            make_row(rows[waiting], source, element);
            uint32_t hint = hints ? hints[mesh->corner_vertices[element]] : 0;
            if (hint && mp_welder_holds(welder, hint, rows[waiting], width)) {
                pool->numbers[element] = hint;
            } else {
                mp_welder_prefetch(welder, rows[waiting], width);
                elements[waiting++] = element;
            }
        }
        for (size_t i = 0; i < waiting; i++) {
            uint32_t *hint = hints ? hints + mesh->corner_vertices[elements[i]] : NULL;
            pool->numbers[elements[i]] = hint ? mp_weld_hinted(welder, hint, rows[i], width)
                                              : mp_weld(welder, rows[i], width);
        }
    }
    free(hints);
}

/* Fills the pool with the distinct rows that `make_row` gives. Free the pool whatever the status.
 * It is always inlined, so that `make_row` and `width` become part of the loops. */
__attribute__((always_inline)) static inline mp_status
mp_pool_fill(mp_pool *pool, const mp_mesh *mesh, mp_domain domain, mp_row_maker *make_row,
             const void *source, size_t width)
{
    enum { SMALL_POOL = 2048 }; /* block worlds stay below it */
    size_t count = mp_mesh_domain_size(mesh, domain);
    *pool = (mp_pool){.numbers = mp_allocate(count, sizeof *pool->numbers), .domain = domain};
    if (!pool->numbers) {
        return MP_OUT_OF_MEMORY;
    }
    mp_welder welder = {0};
    size_t element = 0;
    for (; element < count && welder.count < SMALL_POOL; element++) {
        uint32_t row[MP_POOL_WIDEST_ROW];
        make_row(row, source, element);
        pool->numbers[element] = mp_weld(&welder, row, width);
    }
    if (element < count) {
        mp_pool_fill_large(pool, &welder, mesh, element, make_row, source, width);
    }
    mp_welder_finish(&welder);
    pool->rows = welder.rows;
    pool->count = welder.count;
    return mp_welder_status(&welder);
}

#endif
