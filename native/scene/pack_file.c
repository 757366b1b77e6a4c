#include "scene/pack.h"

#include "scene/pack_keys.h"

enum { BLOCK_ALIGNMENT = 16 };

void mp_pack_free(mp_pack *pack)
{
    for (int kind = 0; kind < SCENEPACK_SECTION_KINDS; kind++) {
        mp_buffer_free(&pack->sections[kind]);
    }
}

uint32_t mp_pack_append(mp_pack *pack, unsigned section, const void *records, size_t count,
                        size_t size)
{
    size_t first = pack->sections[section].size / size;
    if (count) {
        mp_buffer_append(&pack->sections[section], records, count * size);
    }
    return (uint32_t)first;
}

uint32_t mp_pack_add_text(mp_pack *pack, mp_text text)
{
    uint32_t offset = mp_pack_append(pack, SCENEPACK_STRINGS, text.data, text.size, 1);
    mp_buffer_append_zeros(&pack->sections[SCENEPACK_STRINGS], 1);
    return offset;
}

uint32_t mp_pack_add_texture(mp_pack *pack, scenepack_texture texture, mp_text pixels)
{
    mp_buffer_pad(&pack->sections[SCENEPACK_PIXELS], BLOCK_ALIGNMENT);
    texture.offset = mp_pack_append(pack, SCENEPACK_PIXELS, pixels.data, pixels.size, 1);
    texture.size = (uint32_t)pixels.size;
    return mp_pack_append(pack, SCENEPACK_TEXTURES, &texture, 1, sizeof texture);
}

uint32_t mp_pack_add_timeline(mp_pack *pack, const float *times, size_t count)
{
    scenepack_timeline timeline = {
        .first_time = mp_pack_append(pack, SCENEPACK_TIMES, times, count, sizeof *times),
        .key_count = (uint32_t)count,
    };
    return mp_pack_append(pack, SCENEPACK_TIMELINES, &timeline, 1, sizeof timeline);
}

uint32_t mp_pack_add_values(mp_pack *pack, const double *values, size_t count, bool as_shorts)
{
    mp_buffer *out = &pack->sections[as_shorts ? SCENEPACK_SHORT_VALUES : SCENEPACK_FLOAT_VALUES];
    size_t first = out->size / (as_shorts ? sizeof(int16_t) : sizeof(float));
    for (size_t i = 0; i < count; i++) {
        if (as_shorts) {
            mp_buffer_append(out, &(int16_t){mp_key_short(values[i])}, sizeof(int16_t));
        } else {
            mp_buffer_append(out, &(float){mp_key_float(values[i])}, sizeof(float));
        }
    }
    return (uint32_t)first;
}

mp_status mp_pack_finish(mp_pack *pack, mp_buffer *head)
{
    scenepack_header header = pack->header;
    memcpy(header.magic, SCENEPACK_MAGIC, sizeof header.magic);
    header.version = SCENEPACK_VERSION;
    scenepack_section table[SCENEPACK_SECTION_KINDS];
    for (uint32_t kind = 0; kind < SCENEPACK_SECTION_KINDS; kind++) {
        mp_buffer *section = &pack->sections[kind];
        if (section->size) {
            table[header.section_count++] = (scenepack_section){kind, 0, (uint32_t)section->size};
            mp_buffer_pad(section, SCENEPACK_ALIGNMENT);
        }
        if (section->out_of_memory) {
            return MP_OUT_OF_MEMORY;
        }
    }
    size_t table_size = header.section_count * sizeof *table;
    uint64_t end = sizeof header + table_size;
    end += -end % SCENEPACK_ALIGNMENT;
    for (uint32_t i = 0; i < header.section_count; i++) {
        table[i].offset = (uint32_t)end;
        end += pack->sections[table[i].kind].size;
    }
    if (end > UINT32_MAX) {
        return MP_OUT_OF_RANGE;
    }
    header.size = (uint32_t)end;
    mp_buffer_append(head, &header, sizeof header);
    mp_buffer_append(head, table, table_size);
    mp_buffer_pad(head, SCENEPACK_ALIGNMENT);
    return mp_buffer_status(head);
}
