/* How likely it is that a part grows from another, or from the ground.
 *
 * A cost is minus the logarithm of a likelihood, so costs add, and one that is 2.3 higher is ten
 * times less likely. The constants were tuned on generated trees. */
#ifndef MP_CONTACT_H
#define MP_CONTACT_H

#include "foliage/part.h"

typedef struct {
    double cost;
    double gap; /* from the end to what it grows from, as a share of the part's length */
    const mp_end *end;
    int32_t child, parent;
} mp_contact;

/* The cost of growing from `parent` that the two parts' kinds and sizes give. */
double mp_contact_size_cost(const mp_part *child, const mp_part *parent);

/* The gap beyond which mp_contact_place adds more than `budget`. */
double mp_contact_reach(const mp_part *child, double budget);

/* Adds the cost of the place of contact->end on the parent, and sets the gap. False if the end is
 * more than `reach` outside it. */
bool mp_contact_place(mp_contact *contact, const mp_part *child, const mp_part *parent,
                      double reach);

#endif
