#include "gamecube/recorder/recorder.h"

#include <string.h>

enum { HEADER_SIZE = 128, FRAME_SIZE = 64, FRAME_UPDATES = 20, UPDATE_SIZE = 24 };
enum { SCREEN_ADDRESS = MP_RAM_END, FIFO_START = 0x01400000, FIFO_END = 0x014FFFE0 };

/* The recorder that GX calls write to. It is a global, because they take no context. */
static _Thread_local mp_recorder *current;

mp_gx_state *mp_recorder_state(void)
{
    return &current->state;
}

uint32_t mp_recorder_address(const void *pointer)
{
    return MP_RAM_START + (uint32_t)((const uint8_t *)pointer - current->ram);
}

void mp_record_byte(uint8_t command)
{
    mp_buffer_append(&current->commands, &command, 1);
}

void mp_record_word(uint32_t word)
{
    mp_buffer_append_u32_be(&current->commands, word);
}

/* Appends 32-bit words in the byte order of the log's container, which is little-endian. */
static void append_words(mp_buffer *buffer, const uint32_t *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof *words; i++) {
        mp_buffer_append_u32_le(buffer, words[i]);
    }
}

/* Empties `part` into the log, and gives its offset there. */
static uint32_t move_to_log(mp_buffer *part)
{
    uint32_t offset = (uint32_t)current->log.size;
    if (part->size) {
        mp_buffer_append(&current->log, part->data, part->size);
    }
    current->log.out_of_memory |= part->out_of_memory;
    part->size = 0;
    return offset;
}

void mp_record_memory(const void *start, uint32_t size)
{
    if (!current) {
        return; /* vmd_update flushes, also when it only serves to measure. */
    }
    /* Before the frame's first command; as vertex data, though the kind changes nothing. */
    uint32_t update[] = {0, mp_recorder_address(start), (uint32_t)current->log.size, 0, size, 4};
    append_words(&current->updates, update, sizeof update);
    mp_buffer_append(&current->log, start, size);
}

void mp_recorder_start(mp_recorder *recorder, const uint8_t *ram)
{
    *recorder = (mp_recorder){.ram = ram};
    current = recorder;
    /* The header's place, then the registers' first state. */
    mp_buffer_append_zeros(&recorder->log, HEADER_SIZE + 4096 * sizeof(uint32_t));
}

void mp_recorder_end_frame(const uint8_t clear[3])
{
    mp_record_copy(SCREEN_ADDRESS, clear);
    uint32_t size = (uint32_t)current->commands.size;
    uint32_t update_count = (uint32_t)current->updates.size / UPDATE_SIZE;
    uint32_t commands = move_to_log(&current->commands);
    uint32_t updates = move_to_log(&current->updates);
    uint32_t frame[FRAME_SIZE / 4] = {commands, 0,       size, FIFO_START,
                                      FIFO_END, updates, 0,    update_count};
    append_words(&current->frames, frame, sizeof frame);
}

void mp_recorder_repeat_frame(void)
{
    mp_buffer *frames = &current->frames;
    if (!frames->out_of_memory) {
        char frame[FRAME_SIZE] = {0}; /* with no updates, since memory is as the frame left it */
        memcpy(frame, frames->data + frames->size - FRAME_SIZE, FRAME_UPDATES);
        mp_buffer_append(frames, frame, sizeof frame);
    }
}

mp_status mp_recorder_finish(mp_buffer *log)
{
    uint32_t frame_count = (uint32_t)current->frames.size / FRAME_SIZE;
    uint32_t frames = move_to_log(&current->frames);
    static const uint32_t signature[] = {0x0D01F1F0, 3, 1}, state_sizes[] = {256, 256, 4096, 88};
    size_t size = current->log.size;
    *log = current->log;
    log->size = 0; /* to write the header in its place */
    append_words(log, signature, sizeof signature);
    for (size_t i = 0; i < 4; i++) {
        uint32_t state[] = {HEADER_SIZE, 0, state_sizes[i]};
        append_words(log, state, sizeof state);
    }
    uint32_t frame_list[] = {frames, 0, frame_count};
    append_words(log, frame_list, sizeof frame_list);
    log->size = size;
    mp_buffer_free(&current->frames);
    mp_buffer_free(&current->commands);
    mp_buffer_free(&current->updates);
    current = NULL;
    return mp_buffer_status(log);
}
