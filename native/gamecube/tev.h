/* Compiles a material's graph to TEV stages.
 *
 * Where a material record keeps what a clip may change:
 *
 *                   a plain material                  a compiled one
 *   tint and alpha  material colour 0, and konst 0    constants of the graph, in any konst
 *   glow            konst 1                           likewise
 *   base map        map 0 and texgen 0                map n of the graph is map n and texgen n
 *   glow map        the next map and texgen
 *
 * A compiled material is multiplied by channel 0, whose material colour is white. Its stages depend
 * on its constants, because equal ones share a konst and simple fractions need none. So a
 * constant that a clip changes has 1 + k as its first operand, and gets konst k to itself. */
#ifndef MP_TEV_H
#define MP_TEV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MP_TEV_MAX_TERMS = 64, MP_TEV_MAX_MAPS = 8, MP_TEV_MAX_STAGES = 16, MP_TEV_KONSTS = 4 };
enum { MP_TEV_STAGE_SIZE = 24, MP_TEV_ABSENT = -1 };

/* addon/snapshot/graph.py says what each of these means. */
typedef enum {
    MP_TEV_CONSTANT,
    MP_TEV_TEXTURE,
    MP_TEV_TEXTURE_ALPHA,
    MP_TEV_PAINT,
    MP_TEV_PAINT_ALPHA,
    MP_TEV_LIGHT_RAMP,
    MP_TEV_SCALE,
    MP_TEV_MULTIPLY,
    MP_TEV_ADD,
    MP_TEV_SUBTRACT,
    MP_TEV_MIX,
    MP_TEV_KIND_COUNT
} mp_tev_kind;

typedef enum { MP_TEV_COVERS, MP_TEV_ADDS, MP_TEV_MULTIPLIES } mp_tev_blend;

typedef struct {
    int kind;        /* an mp_tev_kind */
    int is_color;    /* the TEV holds it as sRGB; a number stays linear */
    int operands[3]; /* earlier terms; or for a texture its map, and for paint its colour set */
    float value[3];  /* in linear light */
} mp_tev_term;

typedef struct {
    int texture;
    int uv_set;         /* MP_TEV_ABSENT for the normal, as the camera sees it */
    float uv_map[2][3]; /* of Blender's UVs, or of that normal's x and y */
} mp_tev_map;

/* It draws color x lighting x vertex colour + glow. */
typedef struct {
    mp_tev_term terms[MP_TEV_MAX_TERMS];
    mp_tev_map maps[MP_TEV_MAX_MAPS];
    int term_count, map_count; /* a plain material has no terms */
    int color, alpha, glow;    /* terms; the glow may be MP_TEV_ABSENT */
    int blend;                 /* an mp_tev_blend */
} mp_tev_graph;

typedef struct {
    uint8_t stages[MP_TEV_MAX_STAGES][MP_TEV_STAGE_SIZE]; /* as the file holds them */
    uint8_t konsts[MP_TEV_KONSTS][4];
    int stage_count;
} mp_tev_program;

/* What a graph reads of a mesh and of the lights. */
typedef struct {
    int uv_sets;                   /* how many, from the first */
    bool paint[2], paint_alpha[2]; /* by colour set */
    bool view_normal, light;
} mp_tev_needs;

/* Tells whether all of a graph's indices are in range. The functions below rely on that. */
bool mp_tev_is_valid(const mp_tev_graph *graph);

mp_tev_needs mp_tev_find_needs(const mp_tev_graph *graph);

/* Compiles a graph. `is_shaded` multiplies its colour by channel 0. Returns false if the hardware
 * has too few stages, registers or konst colours for it. */
bool mp_tev_compile(mp_tev_program *program, const mp_tev_graph *graph, bool is_shaded);

/* Appends stages that add a plain material's glow to the colour so far, as light adds up. The glow
 * is this map times this konst; one of them may be MP_TEV_ABSENT. */
void mp_tev_add_glow(mp_tev_program *program, int map, int konst);

#endif
