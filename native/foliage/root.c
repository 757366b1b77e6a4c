#include "foliage/root.h"

#include "foliage/foliage.h"

static const double CURSOR_COST = -15;
static const double HEIGHT_COST = 20; /* for a root that starts its own length above the ground */

static double height_of(const mp_end *end, const mp_vec3 *cursor)
{
    return cursor ? mp_vec3_distance(end->point, *cursor) : end->point.z;
}

double mp_lowest_end(const mp_part *part, const mp_vec3 *cursor)
{
    if (part->stands && !cursor) {
        return part->foot.point.z;
    }
    double lowest = INFINITY;
    for (size_t i = 0; i < part->end_count && i < MP_SIDE_ENDS; i++) {
        lowest = fmin(lowest, height_of(part->ends + i, cursor));
    }
    return lowest;
}

mp_contact mp_root_contact(const mp_part *part, double ground, const mp_vec3 *cursor)
{
    mp_contact best = {.cost = INFINITY, .end = part->ends, .parent = MP_NO_PART};
    bool stands = part->stands && !cursor;
    const mp_end *first = stands ? &part->foot : part->ends;
    for (const mp_end *end = first; end < first + (stands ? 1 : part->end_count); end++) {
        double gap = fmax(height_of(end, cursor) - ground, 0) / part->length;
        double cost = end->cost + (cursor ? CURSOR_COST + 4 * HEIGHT_COST * gap
                                          : MP_GROUND_COST + HEIGHT_COST * gap);
        if (cost < best.cost) {
            best = (mp_contact){cost, gap, end, 0, MP_NO_PART};
        }
    }
    best.cost = fmin(best.cost, MP_ALONE_COST);
    return best;
}
