/* Finds where a solid stands. The two far ends of a forked trunk are the tips of its limbs. */
#include "foliage/part.h"

static const double SOLE = 0.02;        /* the share of its height at which a foot is measured */
static const double CROWNED = 0.25;     /* area over length squared; a bare stem has less */
static const double WIDEST_STEM = 0.35; /* as a share of the width of the whole */

/* Finds where the side that starts at a triangle's corner passes a height. */
static bool side_at(mp_vec3 *point, const mp_surface *surface, size_t corner, double z)
{
    const uint32_t *triangle = surface->triangles[corner / 3];
    mp_vec3 from = surface->points[triangle[corner % 3]];
    mp_vec3 to = surface->points[triangle[(corner + 1) % 3]];
    if ((from.z > z) == (to.z > z)) {
        return false;
    }
    *point = mp_vec3_mix(from, to, (z - from.z) / (to.z - from.z));
    return true;
}

mp_end mp_part_section(const mp_part *part, double share)
{
    double z = mp_part_bounds(part)->low.z + share * mp_part_height(part), count = 0;
    size_t corners = 3 * part->surface.triangle_count;
    mp_end cut = {.point = part->center};
    mp_vec3 point;
    for (size_t i = 0; i < corners; i++) {
        if (side_at(&point, &part->surface, i, z)) {
            cut.point = mp_vec3_mix(cut.point, point, 1 / ++count);
        }
    }
    for (size_t i = 0; i < corners; i++) {
        if (side_at(&point, &part->surface, i, z)) {
            cut.radius = fmax(cut.radius, mp_vec3_distance(point, cut.point));
        }
    }
    return cut;
}

/* Whether a lump is a crown and a stem in one. The point of a cone or a drop is no stem, for it
 * widens at once, and nor is a thick bulge to one side. */
static bool has_stem(const mp_part *part)
{
    static const double shares[] = {0.03, 0.07, 0.12, 0.2, 0.3};
    double below = 0;
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        mp_end cut = mp_part_section(part, shares[i]);
        mp_vec3 way = mp_vec3_subtract(part->center, cut.point);
        bool is_under = sqrt(way.x * way.x + way.y * way.y) < 0.4 * way.z;
        double widest = (is_under ? 1 : 0.5) * WIDEST_STEM * part->width;
        if (2 * cut.radius < widest && cut.radius < 1.1 * below) {
            return true;
        }
        below = cut.radius;
    }
    return false;
}

void mp_part_find_foot(mp_part *part)
{
    double bottom = mp_part_bounds(part)->low.z, height = mp_part_height(part);
    part->foot = mp_part_section(part, SOLE);
    part->foot.point.z = bottom;
    if (part->shape == MP_LUMP) {
        part->stands = true;
        part->foot.axis = (mp_vec3){0, 0, 1};
        part->shape = has_stem(part) ? MP_WOOD : MP_LUMP;
        return;
    }
    bool is_at_end = false, is_arch = part->foot.radius > 0.25 * part->width;
    for (const mp_end *end = part->ends; end < part->ends + 2; end++) {
        double away = mp_vec3_distance(end->point, part->foot.point);
        is_at_end = is_at_end || (away < fmin(1.5 * end->radius + SOLE * height, 0.15 * height) &&
                                  part->foot.radius < 2 * end->radius + SOLE * height);
        is_arch = is_arch && end->point.z < bottom + 0.3 * height;
    }
    /* A crown is thicker than its stem, so the ends' radii would stand it on its head. */
    bool has_crown =
        part->area > CROWNED * part->length * part->length && has_stem(part) &&
        mp_vec3_distance(part->foot.point, part->center) < 1.1 * (part->center.z - bottom);
    part->stands = has_crown || (!is_at_end && !is_arch && height > 0.3 * part->width);
    if (part->stands) {
        /* One root may reach deeper than the others, so the trunk above them gives the middle. */
        mp_end trunk = mp_part_section(part, 6 * SOLE);
        if (trunk.radius < part->foot.radius ||
            mp_vec3_distance(trunk.point, part->foot.point) > 12 * SOLE * height) {
            part->foot.point = (mp_vec3){trunk.point.x, trunk.point.y, bottom};
        }
        part->foot.axis = mp_vec3_subtract(part->center, part->foot.point);
        part->foot.axis.z += height / 2; /* so that a lopsided crown does not tip the foot */
    }
}
