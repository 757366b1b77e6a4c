/* What it costs for a part to grow from the ground, or from the cursor if there is one. */
#ifndef MP_ROOT_H
#define MP_ROOT_H

#include "foliage/contact.h"

static const double MP_GROUND_COST = -3;
static const double MP_ALONE_COST = 12; /* past it, being a root is the better guess */

/* Returns the height of the part's lowest end, or with a cursor its nearest end's distance. */
double mp_lowest_end(const mp_part *part, const mp_vec3 *cursor);

/* Returns the part's best contact as a root, however far it is from the ground. */
mp_contact mp_root_contact(const mp_part *part, double ground, const mp_vec3 *cursor);

#endif
