/* The pack's plain records, described by name, so that a caller needs no size or offset. */
#ifndef MP_PACK_RECORDS_H
#define MP_PACK_RECORDS_H

#include "runtime/scenepack.h"

typedef enum { MP_FIELD_FLOAT, MP_FIELD_U8, MP_FIELD_U16, MP_FIELD_U32 } mp_field_type;

typedef struct {
    const char *name;
    size_t offset, count; /* of its numbers */
    mp_field_type type;
} mp_pack_field;

typedef struct {
    const char *name;
    size_t size;
    int section;                 /* or -1 */
    int target;                  /* as a track names it, or -1 */
    const mp_pack_field *fields; /* the last has no name */
} mp_pack_record;

/* Room for a record of any kind. */
typedef union {
    scenepack_header header;
    scenepack_material material; /* the largest */
    scenepack_texture texture;
} mp_any_record;

/* Each returns NULL if nothing has that name. */
const mp_pack_record *mp_pack_find_record(const char *name);
const mp_pack_field *mp_pack_find_field(const mp_pack_record *record, const char *name);

/* Stores one of a field's numbers. What is too large for it becomes the largest that fits. */
void mp_pack_set_field(mp_any_record *record, const mp_pack_field *field, size_t index,
                       double value);

#endif
