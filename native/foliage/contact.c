#include "foliage/contact.h"

/* Tree generators start a part on its parent's center line or on its surface. Artists start it
 * anywhere inside the parent or near it. These are the weights of those four cases, as densities
 * over a cross-section of radius 1. */
static const double CENTER_WEIGHT = 0.015, SURFACE_WEIGHT = 0.012;
static const double INSIDE_WEIGHT = 0.06, OUTSIDE_WEIGHT = 0.03;
static const double BLUR = 0.04; /* how exact a center line or a surface is, in radii */

static const double THICKER_COST = 6; /* per unit of log(child's radius / parent's) */
static const double LONGER_COST = 2;  /* the same for their lengths */
static const double ON_SHEET_COST = 7.5, TUBE_ON_SHEET_COST = 12;
static const double SIBLING_COST = 10; /* parts that start in one place share a parent */
static const double GAP_COST = 10;     /* for a gap as long as the child */

static const double SHEET_RADIUS = 0.01; /* a sheet's radius, as a share of the child's length */
static const double THINNEST = 0.003;    /* the smallest radius, as such a share */

static double log_above_one(double ratio)
{
    return ratio > 1 ? log(ratio) : 0;
}

double mp_contact_size_cost(const mp_part *child, const mp_part *parent)
{
    double length = child->length / parent->length;
    if (parent->shape == MP_SHEET) {
        return (child->shape == MP_SHEET ? ON_SHEET_COST : TUBE_ON_SHEET_COST) +
               2 * LONGER_COST * log_above_one(2 * length);
    }
    if (child->shape == MP_SHEET) {
        return LONGER_COST * log_above_one(length / 2);
    }
    return LONGER_COST * log_above_one(1.3 * length) +
           THICKER_COST * log_above_one(1.3 * child->radius / parent->radius);
}

/* A point's place in a parent's cross-section. */
typedef struct {
    double radius;
    double depth; /* below the surface; 0 outside */
    double gap;   /* 0 inside */
} section;

static section cross_section(const mp_part *parent, mp_vec3 point, const mp_nearest *wall)
{
    mp_nearest far;
    double widest = wall->distance + 3 * parent->radius;
    if (!mp_surface_nearest(&far, &parent->surface, point, widest, &wall->normal)) {
        /* On a cap, or on a part that is much thicker than its ends. */
        const mp_end *ends = parent->ends;
        bool second = mp_vec3_distance(point, ends[1].point) < mp_vec3_distance(point, ends->point);
        return (section){.radius = ends[second].radius, .gap = wall->distance};
    }
    /* Comparing the two signs works whichever way the normals point. */
    double to_wall = mp_vec3_dot(wall->offset, wall->normal);
    double to_far = mp_vec3_dot(far.offset, far.normal);
    section found = {.radius = fabs(to_wall + to_far) / 2, .gap = wall->distance};
    if ((to_wall > 0) == (to_far > 0)) {
        found.depth = fmin(fabs(to_wall), fabs(to_far));
        found.gap = mp_vec3_length(mp_vec3_reject(wall->offset, wall->normal)); /* past an end */
    }
    return found;
}

/* Returns the cost of starting at this place, from a density per square of the child's length. Of
 * two parents that hold a point the thin one wins, as a thick one holds many by chance. */
static double place_cost(section place, double length)
{
    double radius = fmax(place.radius, THINNEST * length);
    double gap = place.gap / radius, to_surface = place.depth / radius + gap;
    double to_center = (place.radius - place.depth) / radius + gap;
    double density = CENTER_WEIGHT / (to_center * to_center + BLUR * BLUR) +
                     SURFACE_WEIGHT / ((to_surface + BLUR) * (1 + gap)) +
                     INSIDE_WEIGHT / (1 + 100 * gap * gap) +
                     OUTSIDE_WEIGHT / ((1 + gap) * (1 + gap));
    return GAP_COST * place.gap / length - log(density * (length / radius) * (length / radius));
}

double mp_contact_reach(const mp_part *child, double budget)
{
    /* Whatever the radius, each density is at most its weight over the square of the gap. */
    double weights = CENTER_WEIGHT + SURFACE_WEIGHT + INSIDE_WEIGHT / 100 + OUTSIDE_WEIGHT;
    return child->length * sqrt(weights * exp(budget));
}

bool mp_contact_place(mp_contact *contact, const mp_part *child, const mp_part *parent,
                      double reach)
{
    mp_vec3 point = contact->end->point;
    double depth =
        parent->shape == MP_SHEET ? 0 : parent->radius; /* at which a point may lie inside */
    mp_nearest wall;
    if (!mp_surface_nearest(&wall, &parent->surface, point, reach + depth, NULL)) {
        return false;
    }
    section place = {.radius = SHEET_RADIUS * child->length, .gap = wall.distance};
    if (parent->shape != MP_SHEET) {
        place = cross_section(parent, point, &wall);
    }
    if (parent->shape != MP_SHEET && child->shape != MP_SHEET) {
        double room = fmax(place.radius, THINNEST * child->length);
        contact->cost += THICKER_COST * log_above_one(0.7 * child->radius / room);
    }
    double near_base =
        (parent->shape == MP_SHEET ? 0 : 1.5 * parent->base->radius) + 0.01 * parent->length;
    double from_base = mp_vec3_distance(point, parent->base->point) / near_base;
    contact->cost += place_cost(place, child->length);
    contact->cost += SIBLING_COST / (1 + from_base * from_base);
    contact->gap = place.gap / child->length;
    return place.gap <= reach;
}
