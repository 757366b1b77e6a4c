#include "gamecube/vmd_values.h"

#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/vmd_clip.h"

enum { HEADER_SIZE = 4, VALUE_SIZE = 20, CLIP_SIZE = 8 };

/* How far a value may stray: under half a level of colour, and a tenth of the smallest texel. */
#define COLOR_BUDGET 0.45
#define UV_BUDGET 1e-4

typedef struct {
    mp_vmd_value value;
    size_t clip, number;           /* `number` is the value's place in the file */
    size_t record, keys, key_size; /* in the buffers of mp_vmd_values */
} entry;

mp_status mp_vmd_add_value_track(mp_vmd_values *values, size_t clip, mp_vmd_value value,
                                 const float *frames, const uint8_t *holds, size_t frame_count)
{
    const mp_vmd_track track = {
        .channel = value.kind >= MP_VMD_VALUE_TEXTURE ? MP_VMD_CHOICE : MP_VMD_NUMBERS,
        .frame_count = frame_count,
        .stride = 4,
        .values = frames,
        .holds = holds,
        .rest = value.rest,
        .leverage = 1,
        .budget = value.kind == MP_VMD_VALUE_UV_ROW ? UV_BUDGET : COLOR_BUDGET};
    entry added = {
        .value = value, .clip = clip, .record = values->records.size, .keys = values->keys.size};
    mp_vmd_clip encoded = {.tracks = values->records, .keys = values->keys};
    mp_status status = mp_vmd_encode_track(&encoded, NULL, &track);
    values->records = encoded.tracks;
    values->keys = encoded.keys;
    if (status == MP_OK && values->records.size > added.record) {
        added.key_size = values->keys.size - added.keys;
        values->added.tracks++;
        values->added.keys += encoded.key_count;
        values->added.bytes += MP_VMD_TRACK_SIZE + added.key_size;
        mp_buffer_append(&values->entries, &added, sizeof added);
    }
    return status == MP_OK ? mp_buffer_status(&values->entries) : status;
}

static int by_value(const void *left, const void *right)
{
    const mp_vmd_value *a = &((const entry *)left)->value, *b = &((const entry *)right)->value;
    return a->owner != b->owner ? a->owner - b->owner
           : a->kind != b->kind ? a->kind - b->kind
                                : a->slot - b->slot;
}

static int by_clip(const void *left, const void *right)
{
    size_t a = ((const entry *)left)->clip, b = ((const entry *)right)->clip;
    return a != b ? (a > b) - (a < b) : by_value(left, right);
}

/* Numbers the distinct values in the file's order, and returns how many there are. */
static size_t number_values(entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, by_value);
    entries[0].number = 0;
    for (size_t i = 1; i < count; i++) {
        entries[i].number = entries[i - 1].number + (by_value(entries + i - 1, entries + i) != 0);
    }
    return entries[count - 1].number + 1;
}

static void write_value(mp_buffer *out, const mp_vmd_value *value)
{
    uint8_t record[VALUE_SIZE] = {[2] = value->kind, value->slot};
    mp_store_be16(record, value->owner);
    for (size_t i = 0; i < 4; i++) {
        mp_store_be_float(record + 4 + 4 * i, value->rest[i]);
    }
    mp_buffer_append(out, record, sizeof record);
}

/* Writes one track's record, whose keys will start at `keys`. */
static void write_track(mp_buffer *out, const mp_vmd_values *values, const entry *e, size_t keys)
{
    uint8_t record[MP_VMD_TRACK_SIZE];
    memcpy(record, values->records.data + e->record, sizeof record);
    mp_store_be16(record, (uint32_t)e->number)[0] = 0;
    mp_store_be32(record + MP_VMD_TRACK_KEYS, e->key_size ? (uint32_t)keys : 0);
    mp_buffer_append(out, record, sizeof record);
}

mp_status mp_vmd_write_values(mp_buffer *out, const mp_vmd_values *values, size_t clip_count,
                              mp_error *error)
{
    entry *entries = (void *)values->entries.data;
    size_t count = values->entries.size / sizeof *entries;
    if (!count) {
        return MP_OK;
    }
    size_t value_count = number_values(entries, count);
    if (value_count > UINT16_MAX) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "The clips change %zu values, and a file holds 65535; export it in parts",
                       value_count);
    }
    mp_buffer_append_u32_be(out, (uint32_t)value_count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || entries[i].number != entries[i - 1].number) {
            write_value(out, &entries[i].value);
        }
    }
    qsort(entries, count, sizeof *entries, by_clip);
    size_t next = HEADER_SIZE + VALUE_SIZE * value_count + CLIP_SIZE * clip_count;
    for (size_t clip = 0, end = 0; clip < clip_count; clip++) {
        size_t first = end;
        while (end < count && entries[end].clip == clip) {
            end++;
        }
        mp_buffer_append_u32_be(out, (uint32_t)(end - first));
        mp_buffer_append_u32_be(out, (uint32_t)next);
        next += MP_VMD_TRACK_SIZE * (end - first);
    }
    for (const entry *e = entries; e < entries + count; next += e->key_size, e++) {
        write_track(out, values, e, next);
    }
    for (const entry *e = entries; e < entries + count; e++) {
        if (e->key_size) {
            mp_buffer_append(out, values->keys.data + e->keys, e->key_size);
        }
    }
    return mp_buffer_status(out);
}

void mp_vmd_free_values(mp_vmd_values *values)
{
    mp_buffer_free(&values->entries);
    mp_buffer_free(&values->records);
    mp_buffer_free(&values->keys);
}
