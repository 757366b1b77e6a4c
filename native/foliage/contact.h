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

/* Returns the part of a contact's cost that depends only on the two parts' kinds and sizes. */
double mp_contact_size_cost(const mp_part *child, const mp_part *parent);

/* Returns the gap beyond which mp_contact_place adds more than `budget` to the cost. */
double mp_contact_reach(const mp_part *child, double budget);

/* Adds the cost of where contact->end lies on the parent, and sets the gap. Returns false if the
 * end is more than `reach` outside the parent. */
bool mp_contact_place(mp_contact *contact, const mp_part *child, const mp_part *parent,
                      double reach);

#endif
