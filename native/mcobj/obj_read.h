/* Reading OBJ, in three steps. Parse chunks of whole lines, on any threads. Join them into a file,
 * which sorts the faces into runs. Gather any runs into a mesh.
 *
 * No step changes the result of the one before. Free each result, whatever the status. */
#ifndef MP_OBJ_READ_H
#define MP_OBJ_READ_H

#include "base/buffer.h"
#include "base/mesh.h"

typedef enum { MP_OBJ_POSITION, MP_OBJ_UV, MP_OBJ_NORMAL, MP_OBJ_LISTS } mp_obj_list;

enum {
    MP_OBJ_MAX_COUNT = 1 << 29, /* entries of a list, corners, or bytes of a chunk */
    MP_OBJ_NONE = -1            /* in place of a name or a resolved index */
};

#define MP_OBJ_MAX_NUMBER 1e30 /* of any number in the file; far within float32 */

/* ---- Chunks ---- */

/* A chunk cannot know how many entries come before it. So an index from 0 up is final, and one
 * that was negative in the file counts from the chunk's start, minus MP_OBJ_RELATIVE. */
enum { MP_OBJ_RELATIVE = 1 << 30, MP_OBJ_ABSENT = INT32_MIN };

typedef struct {
    int32_t index[MP_OBJ_LISTS];
} mp_obj_corner;

typedef enum {
    MP_OBJ_OBJECT,
    MP_OBJ_GROUP,
    MP_OBJ_MATERIAL,
    MP_OBJ_SMOOTH,
    MP_OBJ_LIBRARY
} mp_obj_word;

/* A line that changes what the next faces belong to. */
typedef struct {
    mp_obj_word word;
    size_t faces_before, edges_before;
    size_t text_start, text_size; /* in the chunk's `texts` */
} mp_obj_statement;

/* The index that reaches farthest in one direction. If it is in range, all are. */
typedef struct {
    int32_t reach, as_written;
    size_t line;
} mp_obj_extreme;

/* A line that is broken, but need not stop the reading. A flaw of shape cost a face, an edge or a
 * coordinate. A flaw of the surface cost only a UV, a normal or a colour. */
enum { MP_OBJ_SHAPE_FLAW, MP_OBJ_SURFACE_FLAW, MP_OBJ_FLAW_KINDS };

typedef struct {
    size_t count, line; /* the line is the example's */
    mp_status status;
    mp_error example;
} mp_obj_flaws;

/* A colour of ZBrush's #MRGB comments, which follow the vertices that they paint. */
typedef struct {
    size_t positions_before;
    uint8_t rgb[3];
} mp_obj_paint;

typedef struct {
    mp_buffer lists[MP_OBJ_LISTS]; /* 3 doubles, 2 floats and 3 floats an entry */
    size_t counts[MP_OBJ_LISTS];
    mp_buffer colors;    /* 4 floats, as written, for the positions up to the last that has any */
    mp_buffer corners;   /* mp_obj_corner */
    mp_buffer face_ends; /* uint32_t, into the corners */
    mp_buffer edges;     /* 2 int32_t position indices */
    mp_buffer statements, texts;
    mp_buffer paint; /* mp_obj_paint */
    mp_obj_flaws flaws[MP_OBJ_FLAW_KINDS];
    mp_obj_extreme highest[MP_OBJ_LISTS], lowest[MP_OBJ_LISTS];
    size_t line_count;                        /* after a fault, the lines before it */
    size_t unknown_count, first_unknown_line; /* curves, faces of two corners and the like */
    mp_status status;
    mp_error error;
} mp_obj_chunk;

/* Parses one chunk. `text` must start at a line's start, and must not end inside a continued line.
 * It need not outlive the call. A fault stays in the chunk, for mp_obj_join to report with its true
 * line. */
void mp_obj_parse(mp_obj_chunk *chunk, mp_text text);
void mp_obj_chunk_free(mp_obj_chunk *chunk);

/* ---- The file ---- */

/* A run: consecutive faces and edges of one chunk that share object, group, material and smoothing.
 */
typedef struct {
    int32_t object;                       /* how many `o` lines came before */
    int32_t object_name, group, material; /* into the file's names, or MP_OBJ_NONE */
    int32_t smooth;
    int32_t chunk, first_face, face_count, first_edge, edge_count;
} mp_obj_run;

/* Why a face cannot share its vertices with the others in Blender. */
enum {
    MP_OBJ_COINCIDENT = 1, /* an earlier face has the very same ones */
    MP_OBJ_PINCHED = 2     /* it uses one twice */
};

typedef struct {
    const mp_obj_chunk *chunk;
    mp_obj_chunk *repaired; /* the same, if it is a copy that the file owns */
    int32_t before[MP_OBJ_LISTS];
    size_t faces_before;
} mp_obj_placed_chunk;

typedef struct {
    mp_obj_placed_chunk *chunks;
    size_t chunk_count;
    size_t counts[MP_OBJ_LISTS], face_count, coincident_count;
    size_t unknown_count, first_unknown_line;
    mp_obj_flaws flaws[MP_OBJ_FLAW_KINDS];
    double *positions;
    float *uvs, *normals; /* normals have length 1, or 0 */
    float *colors;        /* linear RGBA for each position, or NULL */
    mp_bounds bounds;     /* zeros without positions */
    uint8_t *face_flags;
    mp_buffer runs;      /* mp_obj_run */
    mp_buffer names;     /* mp_text, all different */
    mp_buffer libraries; /* mp_text */
} mp_obj_file;

/* Joins chunks and repairs their indices. The chunks must outlive the file. An error names its
 * line.
 */
mp_status mp_obj_join(mp_obj_file *file, const mp_obj_chunk *const *chunks, size_t count,
                      mp_error *error);
void mp_obj_file_free(mp_obj_file *file);

/* Drops the faces and edges that lack a vertex, and the indices of UVs and normals that do not
 * exist. Counts them in `flaws`, and the remaining faces in face_count; a step of mp_obj_join. */
mp_status mp_obj_repair_indices(mp_obj_file *file);
void mp_obj_free_repairs(mp_obj_file *file);

/* Estimates the share of faces that could be a block's: square to the axes, at most one unit
 * across, and with corners on sixteenths. */
double mp_obj_block_share(const mp_obj_file *file);

/* Fills in face_flags and coincident_count; a step of mp_obj_join. */
mp_status mp_obj_flag_faces(mp_obj_file *file);

static inline int32_t mp_obj_resolve(int32_t index, int32_t before)
{
    if (index >= 0) {
        return index;
    }
    return index == MP_OBJ_ABSENT ? MP_OBJ_NONE : index + MP_OBJ_RELATIVE + before;
}

/* ---- Meshes ---- */

typedef struct {
    const uint32_t *runs;
    const int32_t *slots; /* the material slot of each */
    size_t run_count;
    double shift[3]; /* added to positions before they become float32 */
    bool drop_coincident;
} mp_obj_request;

/* The arrays of an mp_mesh. Flagged faces get vertices of their own. An empty buffer is absent. */
typedef struct {
    mp_buffer positions, corner_vertices, face_starts, face_slots, face_smoothing, loose_edges;
    mp_buffer uvs;     /* for each corner */
    mp_buffer colors;  /* for each vertex */
    mp_buffer normals; /* for each corner; zero where the file gives none */
    bool smooth;
} mp_obj_part;

/* Collects the requested runs into one mesh. No runs give all of the file's vertices, in order.
 * Returns MP_BAD_INDEX unless they exist and are in
 * rising order, and MP_OUT_OF_RANGE for a shift past MP_OBJ_MAX_NUMBER. */
mp_status mp_obj_gather(mp_obj_part *part, const mp_obj_file *file, const mp_obj_request *request);
void mp_obj_part_free(mp_obj_part *part);

#endif
