#include "foliage/limbs_sweep.h"

#include "foliage/groups.h"
#include "foliage/moments.h"

static const uint32_t NONE = UINT32_MAX;
static const double SHORTEST = 0.05;   /* limb, as a share of the piece's length */
static const double SLENDER = 3;       /* a limb is this many radii long, up to some place on it */
static const double STOUT = 1.5;       /* and this many up to its fork; the rest are bumps */
static const double GROUND = 0.12;     /* a root ends this near the start's height, in lengths */
static const double ROOT_COLLAR = 0.3; /* and forks off this near it */

/* Sums over the places where edges cross the sweep. Each place is a + b x level, so the ring's
 * middle and radius at any level need no second look at its edges. */
typedef struct {
    double count, aa, ab, bb;
    mp_vec3 a, b;
} ring;

typedef struct {
    uint32_t tip;
    uint32_t host; /* the shoot that went on where this one ended, or NONE */
    uint32_t limb;
    bool was_slender, is_limb;
    double level, radius; /* where it ended */
    double load;          /* its area with that of its limbs */
    mp_moments own;       /* sums, not means, of the area, normal and facings */
    ring ring;
} shoot;

typedef struct {
    const mp_walk *walk;
    const mp_piece *piece;
    double length, least_length;
    shoot *shoots;
    size_t shoot_count, ended_count;
    uint32_t *point_shoots; /* NONE until the sweep comes */
    uint32_t *groups;       /* of the shoots that have met */
    uint32_t *leaders;      /* the shoot that goes on, for each group */
    uint32_t *ended;        /* shoots, in the order in which they ended */
} sweeper;

typedef struct {
    mp_vec3 middle, tip; /* from the start */
    double radius, reach, length;
} section;

static mp_vec3 from_start(const sweeper *s, uint32_t point)
{
    return mp_vec3_subtract(s->walk->surface->points[point], s->piece->start);
}

static void add_ring(ring *sum, const ring *other, double sign)
{
    sum->count += sign * other->count;
    sum->aa += sign * other->aa;
    sum->ab += sign * other->ab;
    sum->bb += sign * other->bb;
    sum->a = mp_vec3_step(sum->a, other->a, sign);
    sum->b = mp_vec3_step(sum->b, other->b, sign);
}

static ring crossing(const sweeper *s, uint32_t far, uint32_t near)
{
    const double *distances = s->walk->distances;
    double rise = distances[far] - distances[near];
    mp_vec3 way = mp_vec3_subtract(from_start(s, far), from_start(s, near)), b = {0, 0, 0};
    if (rise > 0.01 * mp_vec3_length(way)) { /* or the place would race along the edge */
        b = mp_vec3_scale(way, 1 / rise);
    }
    mp_vec3 a = mp_vec3_step(from_start(s, near), b, -distances[near]);
    return (ring){1, mp_vec3_dot(a, a), mp_vec3_dot(a, b), mp_vec3_dot(b, b), a, b};
}

static section section_at(const sweeper *s, const shoot *own, double level)
{
    const ring *r = &own->ring;
    double share = 1 / fmax(r->count, 1);
    mp_vec3 middle = mp_vec3_scale(mp_vec3_step(r->a, r->b, level), share);
    double square = (r->aa + level * (2 * r->ab + level * r->bb)) * share;
    mp_vec3 tip = from_start(s, own->tip);
    return (section){middle, tip, sqrt(fmax(square - mp_vec3_dot(middle, middle), 0)),
                     mp_vec3_distance(middle, tip), s->walk->distances[own->tip] - level};
}

static double mean_radius(const shoot *own, const section *cut)
{
    return own->own.area / (6.283 * cut->reach);
}

static void note_slenderness(const sweeper *s, shoot *own, double level)
{
    if (!own->was_slender && s->walk->distances[own->tip] - level >= s->least_length) {
        section cut = section_at(s, own, level);
        /* The mean is large for a blob on a neck. */
        own->was_slender = cut.reach > SLENDER * fmax(cut.radius, mean_radius(own, &cut));
    }
}

static bool is_sheet(const mp_moments *sums)
{
    return mp_vec3_length(sums->normal) > 0.5 * sums->area ||
           mp_tensor_along(sums->facings, mp_tensor_axis(sums->facings)) > 0.85 * sums->area;
}

/* Returns a shoot's claim to go on: thick, loaded and straight is best. A bump or root has 0. */
static double claim(const sweeper *s, const shoot *own, const section *cut)
{
    bool is_in_ground = s->piece->is_root && fabs(cut->tip.z) < GROUND * s->length &&
                        fabs(cut->middle.z) < ROOT_COLLAR * s->length;
    if (cut->length < s->least_length || cut->reach < STOUT * cut->radius || is_in_ground) {
        return 0;
    }
    mp_vec3 way = mp_vec3_unit(mp_vec3_subtract(cut->tip, cut->middle), (mp_vec3){0, 0, 0});
    double straightness = 1.2 + mp_vec3_dot(way, mp_vec3_unit(cut->middle, way));
    /* A collar widens the ring of a side branch, and a crown raises the mean. */
    double thickness = cut->radius * fmin(cut->radius, mean_radius(own, cut));
    return thickness * cbrt(own->load) * straightness * straightness;
}

/* Ends one of two shoots that meet, and returns the other. */
static uint32_t meet(sweeper *s, uint32_t first, uint32_t second, double level)
{
    const uint32_t pair[2] = {first, second};
    section cuts[2];
    double claims[2];
    for (size_t i = 0; i < 2; i++) {
        note_slenderness(s, s->shoots + pair[i], level);
        cuts[i] = section_at(s, s->shoots + pair[i], level);
        claims[i] = claim(s, s->shoots + pair[i], cuts + i);
    }
    size_t loser = claims[0] > claims[1];
    if (claims[0] <= 0 && claims[1] <= 0) {
        loser = cuts[0].length > cuts[1].length;
    }
    shoot *side = s->shoots + pair[loser], *host = s->shoots + pair[1 - loser];
    side->host = pair[1 - loser];
    side->level = level;
    side->radius = cuts[loser].radius;
    side->is_limb = claims[loser] > 0 && side->was_slender && !is_sheet(&side->own);
    if (!side->is_limb) {
        host->own.area += side->own.area;
        host->own.normal = mp_vec3_add(host->own.normal, side->own.normal);
        host->own.facings = mp_tensor_add(host->own.facings, side->own.facings, 1);
    }
    host->load += side->load;
    add_ring(&host->ring, &side->ring, 1);
    s->ended[s->ended_count++] = pair[loser];
    mp_groups_join(s->groups, first, second);
    return s->leaders[mp_group_of(s->groups, first)] = side->host;
}

static uint32_t neighbour(const mp_walk *walk, uint32_t corner, uint32_t step)
{
    return walk->surface->triangles[corner / 3][(corner % 3 + step) % 3];
}

/* Returns the shoot that a point belongs to, once those around it have met. A tip starts one. */
static uint32_t shoot_for(sweeper *s, uint32_t point)
{
    const mp_walk *walk = s->walk;
    uint32_t own = NONE;
    for (uint32_t at = walk->first_corner[point]; at != MP_NO_CORNER; at = walk->next_corner[at]) {
        for (uint32_t step = 1; step < 3; step++) {
            uint32_t other = s->point_shoots[neighbour(walk, at, step)];
            if (other != NONE && other != own) {
                other = s->leaders[mp_group_of(s->groups, other)];
                bool is_fork = own != NONE && own != other;
                own = is_fork ? meet(s, own, other, walk->distances[point]) : other;
            }
        }
    }
    if (own == NONE) {
        own = (uint32_t)s->shoot_count++;
        s->shoots[own] = (shoot){.tip = point, .host = NONE};
        s->leaders[own] = own;
    }
    return own;
}

static void add_triangle(shoot *own, mp_vec3 normal)
{
    double area = mp_vec3_length(normal) / 2;
    mp_vec3 unit = mp_vec3_unit(normal, (mp_vec3){0, 0, 0});
    mp_tensor facing = {mp_vec3_scale(unit, unit.x), mp_vec3_scale(unit, unit.y),
                        mp_vec3_scale(unit, unit.z)};
    own->load += area;
    own->own.area += area;
    own->own.normal = mp_vec3_step(own->own.normal, unit, area);
    own->own.facings = mp_tensor_add(own->own.facings, facing, area);
}

static void pass_point(sweeper *s, uint32_t point)
{
    const mp_walk *walk = s->walk;
    uint32_t number = shoot_for(s, point);
    shoot *own = s->shoots + number;
    note_slenderness(s, own, walk->distances[point]);
    for (uint32_t at = walk->first_corner[point]; at != MP_NO_CORNER; at = walk->next_corner[at]) {
        bool is_new = true;
        for (uint32_t step = 1; step < 3; step++) {
            uint32_t other = neighbour(walk, at, step);
            bool is_passed = s->point_shoots[other] != NONE;
            if (other != point) {
                ring place = is_passed ? crossing(s, other, point) : crossing(s, point, other);
                add_ring(&own->ring, &place, is_passed ? -1 : 1);
            }
            is_new = is_new && !is_passed;
        }
        if (is_new) {
            add_triangle(own, mp_surface_normal(walk->surface, at / 3));
        }
    }
    s->point_shoots[point] = number;
}

/* Numbers the limbs from the start outward, and turns each point's shoot into its limb. */
static void list_limbs(mp_sweep *sweep, sweeper *s)
{
    const mp_surface *surface = s->walk->surface;
    uint32_t trunk = s->point_shoots[s->walk->order[0]];
    sweep->forks[sweep->count++] = (mp_fork){.tip = surface->points[s->shoots[trunk].tip]};
    for (size_t i = s->ended_count; i-- > 0;) {
        shoot *own = s->shoots + s->ended[i];
        own->limb = s->shoots[own->host].limb;
        if (own->is_limb) {
            sweep->forks[sweep->count] =
                (mp_fork){own->limb, surface->points[own->tip], own->level, own->radius};
            own->limb = (uint32_t)sweep->count++;
        }
    }
    for (size_t i = 0; i < surface->point_count; i++) {
        uint32_t own = s->point_shoots[i];
        sweep->point_limbs[i] = own == NONE ? 0 : s->shoots[own].limb;
    }
}

mp_status mp_sweep_limbs(mp_sweep *sweep, const mp_walk *walk, const mp_piece *piece)
{
    size_t count = walk->surface->point_count;
    *sweep = (mp_sweep){.forks = mp_allocate(count, sizeof *sweep->forks),
                        .point_limbs = mp_allocate(count, sizeof *sweep->point_limbs)};
    double length = walk->distances[walk->order[walk->reached - 1]];
    sweeper s = {.walk = walk,
                 .piece = piece,
                 .length = length,
                 .least_length = fmax(piece->least_length, SHORTEST * length),
                 .shoots = mp_allocate_zeroed(count, sizeof *s.shoots),
                 .point_shoots = sweep->point_limbs,
                 .groups = mp_groups_new(count),
                 .leaders = mp_allocate(count, sizeof *s.leaders),
                 .ended = mp_allocate(count, sizeof *s.ended)};
    bool has_memory =
        sweep->forks && s.shoots && s.point_shoots && s.groups && s.leaders && s.ended;
    if (has_memory) {
        for (size_t i = 0; i < count; i++) {
            s.point_shoots[i] = NONE;
        }
        for (size_t i = walk->reached; i-- > 0;) {
            pass_point(&s, walk->order[i]);
        }
        list_limbs(sweep, &s);
    }
    free(s.shoots);
    free(s.groups);
    free(s.leaders);
    free(s.ended);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}
