/* A plant while its hierarchy is being found, and the steps that find it, in their order. */
#ifndef MP_PLANT_H
#define MP_PLANT_H

#include "foliage/contact.h"
#include "foliage/foliage.h"

enum {
    MP_MAX_NEIGHBORS = 48 /* that one search tries; it keeps a dense crown's cost linear */
};

static const double MP_TOUCHING = 0.15;  /* a wider gap is no contact; a share of the length */
static const double MP_CLOSE_CALL = 1.5; /* two costs that differ by less are a close call */

/* Some of the parts, for finding those near a point. */
typedef struct {
    mp_box_tree tree;
    uint32_t *parts;
    size_t count;
    double longest; /* of those that are not cards */
} mp_part_set;

typedef struct {
    const mp_foliage *out;
    size_t count;
    mp_part *parts;
    const mp_vec3 *cursor;
    mp_bounds bounds;
    double height;
    double ground; /* its height, or the least distance from the cursor */
    mp_part_set solids, sheets, still;
    bool *is_raised;  /* for each sheet of a plant without solids: another starts well below it */
    bool is_meadow;   /* few are raised, so the others each stand on their own spot of ground */
    uint32_t *clumps; /* those sheets, grouped with their neighbours */
    bool *is_settled; /* it has its parent, or is a root */
    uint32_t *groups; /* the parts that are joined so far; the last member is the ground */
} mp_plant;

/* Lists the parts whose shape is among the bits of `shapes`. Free the set whatever the status. */
mp_status mp_part_set_make(mp_part_set *set, const mp_plant *plant, unsigned shapes);
void mp_part_set_free(mp_part_set *set);

/* Visits at most `most` of the parts whose bounds are within `reach`, roughly the nearest first. */
void mp_part_set_visit(const mp_part_set *set, const mp_plant *plant, mp_vec3 point, double reach,
                       size_t most, mp_box_visitor *visit, void *context);

/* Gives a part its parent, or MP_NO_PART, and its pivot. Returns false, and does nothing, if the
 * part is settled already or a cycle would close. */
bool mp_plant_settle(const mp_plant *plant, size_t child, int32_t parent, const mp_end *base);

/* Whether a chain of parents leads from the part to the ground. */
bool mp_plant_holds(const mp_plant *plant, size_t part);

/* Marks floors, pots and rocks as still, and a stub under a crown as wood. */
mp_status mp_find_still_parts(mp_plant *plant);

/* Returns how far a point is above the still part that it stands on or in, up to `reach`. */
double mp_height_over_still(const mp_plant *plant, mp_vec3 point, double reach);

/* Fills in is_raised, is_meadow and clumps. */
void mp_survey_sheets(mp_plant *plant);

/* Settles the parts that clearly start on another or on the ground. */
mp_status mp_settle_by_ends(mp_plant *plant);

/* Hangs the loose cards of each bush without wood on one of them, which turns about its foot. */
mp_status mp_settle_bushes(const mp_plant *plant);

/* Settles all other parts, on what they cross or are nearest to. */
mp_status mp_settle_by_surfaces(const mp_plant *plant);

/* Marks as still the low solids that carry nothing, such as pebbles and a tree's roots. */
mp_status mp_find_litter(const mp_plant *plant);

#endif
