/* OBJ and MTL files with a CommonMCOBJ header. obj_read.h and mtl_read.h read their bodies. */
#ifndef MP_MCOBJ_H
#define MP_MCOBJ_H

#include "base/buffer.h"
#include "base/pool.h"
#include "base/vector.h"

/* ---- The header ---- */

/* The twelve keys, in the standard's order. */
enum {
    MP_KEY_VERSION,
    MP_KEY_EXPORTER,
    MP_KEY_WORLD_NAME,
    MP_KEY_WORLD_PATH,
    MP_KEY_BOUNDS_MIN,
    MP_KEY_BOUNDS_MAX,
    MP_KEY_EXPORT_OFFSET,
    MP_KEY_BLOCK_SCALE,
    MP_KEY_BLOCK_ORIGIN_OFFSET,
    MP_KEY_Z_UP,
    MP_KEY_TEXTURE_TYPE,
    MP_KEY_HAS_SPLIT_BLOCKS,
    MP_KEY_COUNT
};

typedef enum {
    MP_VALUE_TEXT,
    MP_VALUE_INTEGER,
    MP_VALUE_INTEGERS, /* three */
    MP_VALUE_REAL,
    MP_VALUE_REALS, /* three */
    MP_VALUE_SWITCH,
    MP_VALUE_TEXTURE_TYPE
} mp_header_type;

typedef struct {
    const char *name;
    mp_header_type type;
} mp_header_key_info;

extern const mp_header_key_info mp_header_keys[MP_KEY_COUNT];

/* Ways in which a header that we can read departs from what MCprep or the standard expects. */
typedef enum {
    MP_QUIRK_BYTE_ORDER_MARK,
    MP_QUIRK_MARKER_SPELLING,
    MP_QUIRK_TOO_LATE,
    MP_QUIRK_NO_END_MARKER,
    MP_QUIRK_NOT_UTF8,
    MP_QUIRK_KEY_CASE,
    MP_QUIRK_UNKNOWN_KEY,
    MP_QUIRK_REPEATED_KEY,
    MP_QUIRK_KEY_ORDER,
    MP_QUIRK_WHITESPACE,
    MP_QUIRK_SWITCH_SPELLING,
    MP_QUIRK_TUPLE_SPELLING,
    MP_QUIRK_INTEGER_SPELLING,
    MP_QUIRK_TEXTURE_TYPE_SPELLING,
    MP_QUIRK_COUNT
} mp_header_quirk;

extern const char *const mp_header_quirk_codes[MP_QUIRK_COUNT];

typedef struct {
    mp_header_quirk quirk;
    size_t line; /* from 1 */
    mp_text key; /* empty if it concerns no key */
} mp_header_note;

typedef struct {
    size_t line;       /* from 1; 0 if the key is missing */
    mp_text text;      /* for a texture type, its proper spelling */
    double numbers[3]; /* a switch is 0 or 1 */
} mp_header_value;

enum { MP_HEADER_MAX_NOTES = 64 };

/* A parsed header. Its mp_text fields point into the bytes that were parsed. */
typedef struct {
    bool found;
    bool complete; /* the header and the comments after it ended before the bytes did */
    mp_header_value values[MP_KEY_COUNT];
    mp_header_note notes[MP_HEADER_MAX_NOTES]; /* any more are dropped */
    size_t note_count;
    /* Whole lines that version 1 does not define, each ending in LF. */
    mp_buffer extras_inside; /* unknown keys and "__NAME_START" sections before the end marker */
    mp_buffer extras_after;  /* sections among the comments that follow the end marker */
} mp_header;

/* Finds and reads the header in the first bytes of an OBJ file, which should end at a line's end.
 * Accepts any spelling whose meaning is plain, and notes those that MCprep would misread.
 * Returns MP_BAD_FILE, naming the line, if a value has no such meaning. Free the header whatever
 * the status. */
mp_status mp_header_parse(mp_header *header, mp_text file, mp_error *error);
void mp_header_free(mp_header *header);

/* Appends the shortest text that reads back as the same double, such as "2.0". The caller supplies
 * this function, because base/number.h finds the shortest text only for a float. */
typedef void mp_real_writer(mp_buffer *out, double value);

/* Appends a header from its start marker to its end marker, in the only spelling that MCprep reads
 * correctly. No text value may hold a line break. `extras` are whole comment lines, which go after
 * the last key. */
void mp_header_write(mp_buffer *out, const mp_header_value values[MP_KEY_COUNT], mp_text extras,
                     mp_real_writer *write_real);

/* ---- Blocks ---- */

/* Where some vertices lie, and how many of them sit on each of the two usual grids. */
typedef struct {
    mp_bounds bounds;
    size_t vertex_count;
    size_t on_integers, on_halves;
} mp_block_survey;

/* Adds the mesh's vertices, mapped by `to_blocks`, to a survey that starts from {0}. */
void mp_survey_blocks(mp_block_survey *survey, const mp_mesh *mesh, const mp_affine *to_blocks);

/* Writes for each face the x and z of the column, `width` blocks wide, that holds its block. */
void mp_block_columns(int32_t *columns, const mp_mesh *mesh, const mp_affine *to_blocks, int width);

/* Lists the faces that belong to the blocks from `low` to `high`, both included. A face belongs
 * to the block just behind its centre. `faces` holds face_count entries; returns how many it
 * wrote. */
size_t mp_select_blocks(uint32_t *faces, const mp_mesh *mesh, const mp_affine *to_blocks,
                        const int32_t low[3], const int32_t high[3]);

/* ---- Writing OBJ ----
 *
 * A file is a sequence of pieces. Index each piece, add up the totals to learn where each one's
 * numbers start, then write any range of any piece's lines, in any order and on any thread. */

/* One placed mesh, written as its `v`, `vt`, `vn`, `f` and `l` lines. */
typedef struct {
    const mp_mesh *mesh;
    mp_affine to_file;
    mp_text heading;              /* whole lines that go first, such as "o Cube\n" */
    const mp_text *slot_headings; /* whole lines before each material slot's faces */
    bool is_one_material;         /* there is one slot heading, which all faces take */
} mp_obj_piece;

typedef struct {
    uint64_t positions, uvs, normals, faces;
    uint64_t lines; /* headings and `s` lines do not count */
} mp_obj_totals;

typedef struct {
    mp_pool uvs;     /* of the first UV set: 2 floats a row */
    mp_pool normals; /* in file axes: 3 int32 a row, in units of the last decimal written */
    uint32_t *faces; /* in the order written; NULL if that is the mesh's own order */
} mp_obj_index;

enum { MP_OBJ_NORMAL_DECIMALS = 4 };

/* The parts of an index. They share no memory, so each may be filled on a thread of its own. */
typedef enum { MP_OBJ_UVS, MP_OBJ_NORMALS_AND_FACES, MP_OBJ_PART_COUNT } mp_obj_part;

/* Numbers the piece's distinct UVs, or numbers its normals and sorts its faces by material. An
 * index starts from {0}, and needs each part once. Free it whatever the status. */
mp_status mp_obj_index_part(mp_obj_index *index, const mp_obj_piece *piece, mp_obj_part part);
void mp_obj_index_free(mp_obj_index *index);

/* Tells whether two pieces can share an index: they are one mesh, turned the same way. */
bool mp_obj_same_index(const mp_obj_piece *a, const mp_obj_piece *b);

/* Counts the lines of each kind that the piece writes. */
mp_obj_totals mp_obj_count(const mp_obj_piece *piece, const mp_obj_index *index);

/* Appends the piece's lines from `first` up to `end`, or its last. `before` adds up all earlier
 * pieces. The first colour set is written only if it has one colour a vertex. */
void mp_obj_write(mp_buffer *out, const mp_obj_piece *piece, const mp_obj_index *index,
                  const mp_obj_totals *before, uint64_t first, uint64_t end);

/* ---- Writing MTL ---- */

typedef enum {
    MP_MAP_BASE_COLOR,
    MP_MAP_SPECULAR,
    MP_MAP_ROUGHNESS,
    MP_MAP_METALLIC,
    MP_MAP_SHEEN,
    MP_MAP_EMISSION,
    MP_MAP_ALPHA,
    MP_MAP_NORMAL,
    MP_MAP_COUNT
} mp_mtl_map_kind;

/* The name of the material input that each kind of map feeds. */
extern const char *const mp_mtl_map_names[MP_MAP_COUNT];

typedef struct {
    mp_text path; /* empty for no map */
    double offset[2], scale[2];
    bool clamp;
    bool is_exponent; /* it was read from map_Ns */
} mp_mtl_map;

/* The inputs of Blender's Principled BSDF, with emission already multiplied by its strength. */
typedef struct {
    mp_text name;
    double base_color[3], emission[3];
    double specular, roughness, metallic, ior, alpha, transmission;
    double sheen, coat, coat_roughness, anisotropy, anisotropy_rotation;
    double normal_strength;
    mp_mtl_map maps[MP_MAP_COUNT];
} mp_mtl_material;

/* Appends one material in the words that Blender's importer turns back into the same inputs. */
void mp_mtl_write(mp_buffer *out, const mp_mtl_material *material, bool pbr_extensions);

#endif
