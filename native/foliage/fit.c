/* Fits the pivot of one part, whose parent is known. */
#include "foliage/foliage.h"

#include "foliage/root.h"

static const mp_end *likeliest_end(const mp_part *part, const mp_part *parent)
{
    mp_contact best = {.cost = INFINITY, .end = part->base};
    for (const mp_end *end = part->ends; end < part->ends + part->end_count; end++) {
        mp_contact contact = {.cost = end->cost, .end = end};
        if (mp_contact_place(&contact, part, parent, INFINITY) && contact.cost < best.cost) {
            best = contact;
        }
    }
    return best.end;
}

mp_status mp_foliage_fit(double matrix[4][4], const mp_mesh *mesh, const mp_affine *to_world,
                         const mp_mesh *parent, const mp_affine *parent_to_world)
{
    mp_part part, support = {0};
    mp_status status = mp_part_make(&part, mesh, to_world, NULL, mesh->face_count);
    if (status == MP_OK && parent) {
        status = mp_part_make(&support, parent, parent_to_world, NULL, parent->face_count);
    }
    if (status == MP_OK) {
        mp_part_matrix(matrix, &part,
                       parent ? likeliest_end(&part, &support)
                              : mp_root_contact(&part, mp_lowest_end(&part, NULL), NULL).end);
    }
    mp_surface_free(&support.surface);
    mp_surface_free(&part.surface);
    return status;
}
