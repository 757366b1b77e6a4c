#include "gamecube/recorder/recorder.h"

#include "base/endian.h"

enum { HEADER_SIZE = 128, FRAME_SIZE = 64, UPDATE_SIZE = 24 };
enum { SCREEN_ADDRESS = MP_RAM_END, FIFO_START = 0x01400000, FIFO_END = 0x014FFFE0 };
enum { SCREEN_ORIGIN = 342, FARTHEST = 0xFFFFFF, IDENTITY_SLOT = 60 };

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

static void record_word(uint32_t word)
{
    mp_buffer_append_u32_be(&current->commands, word);
}

void mp_record_call(const void *list, uint32_t size)
{
    mp_record_byte(0x40);
    record_word(mp_recorder_address(list));
    record_word(size);
}

void mp_record_bp(uint32_t address, uint32_t value)
{
    current->state.bp[address] = value;
    current->state.bp_is_stale[address] = false;
    mp_record_byte(0x61);
    record_word(address << 24 | value);
}

void mp_record_cp(uint32_t address, uint32_t value)
{
    mp_record_byte(0x08);
    mp_record_byte((uint8_t)address);
    record_word(value);
}

void mp_record_xf(uint32_t address, uint32_t value)
{
    mp_record_byte(0x10);
    record_word(address);
    record_word(value);
}

void mp_record_xf_floats(uint32_t address, const float *values, uint32_t count)
{
    mp_record_byte(0x10);
    record_word((count - 1) << 16 | address);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t bytes[4];
        mp_store_be_float(bytes, values[i]);
        mp_buffer_append(&current->commands, bytes, sizeof bytes);
    }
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

/* Records the state that GX_Init and a game's video set-up leave behind. Every frame starts with
 * it, so any frame may be played first. */
static void reset_state(void)
{
    static const uint32_t pixel_state[][2] = {
        {0x20, SCREEN_ORIGIN << 12 | SCREEN_ORIGIN}, /* the scissor, and its offset */
        {0x21,
         (SCREEN_ORIGIN + MP_SCREEN_WIDTH - 1) << 12 | (SCREEN_ORIGIN + MP_SCREEN_HEIGHT - 1)},
        {0x59, SCREEN_ORIGIN / 2 << 10 | SCREEN_ORIGIN / 2},
        {0x40, 0x17},                /* test and write depth */
        {0x41, 0x18},                /* write colour and alpha */
        {0x43, 0},                   /* 24 bits of colour */
        {0x53, 21 << 12 | 22 << 18}, /* copy out without blurring */
        {0x54, 21},
    };
    static const float identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    const float x = (float)MP_SCREEN_WIDTH / 2, y = (float)MP_SCREEN_HEIGHT / 2;
    const float origin = SCREEN_ORIGIN;
    const float viewport[] = {x, -y, FARTHEST, origin + x, origin + y, FARTHEST};
    current->state = (mp_gx_state){0};
    for (size_t i = 0; i < sizeof pixel_state / sizeof *pixel_state; i++) {
        mp_record_bp(pixel_state[i][0], pixel_state[i][1]);
    }
    for (uint32_t i = 0; i < 8; i++) {
        mp_record_bp(0xF6 + i, i % 2 ? 14 : 4); /* swap tables that swap nothing */
    }
    mp_record_xf_floats(0x101A, viewport, 6);
    mp_record_xf_floats(4 * IDENTITY_SLOT, identity, 12);
    mp_record_xf(0x1012, 0); /* no second texture transform */
}

static void record_sun(uint32_t index, const mp_sun *sun)
{
    /* A light without attenuation, so far off that its rays are parallel. */
    float values[12] = {1, 0, 0, 1, 0, 0};
    uint32_t color = 0;
    for (int i = 0; i < 3; i++) {
        float level = sun->color[i];
        color = color << 8 | (level > 255 ? 255 : level > 0 ? (uint32_t)level : 0);
        values[6 + i] = sun->toward[i] * 1e12f;
        values[9 + i] = sun->toward[i];
    }
    mp_record_xf(0x603 + 16 * index, color << 8 | 255);
    mp_record_xf_floats(0x604 + 16 * index, values, 12);
}

void mp_recorder_begin_frame(const float *projection, const mp_sun suns[MP_LIGHT_COUNT])
{
    const float *p = projection;
    bool is_orthographic = p[14] == 0;
    const float values[] = {p[0], p[2 + is_orthographic], p[5], p[6 + is_orthographic], p[10],
                            p[11]};
    reset_state();
    mp_record_xf_floats(0x1020, values, 6);
    mp_record_xf(0x1026, is_orthographic);
    for (uint32_t i = 0; i < MP_LIGHT_COUNT; i++) {
        record_sun(i, suns + i);
    }
}

void mp_recorder_end_frame(const uint8_t clear[3])
{
    mp_record_bp(0x40, current->state.bp[0x40]); /* It decides whether depth is cleared. */
    mp_record_bp(0x4F, 0xFF00u | clear[0]);
    mp_record_bp(0x50, (uint32_t)clear[1] << 8 | clear[2]);
    mp_record_bp(0x51, FARTHEST);
    mp_record_bp(0x49, 0);
    mp_record_bp(0x4A, (MP_SCREEN_HEIGHT - 1) << 10 | (MP_SCREEN_WIDTH - 1));
    mp_record_bp(0x4D, MP_SCREEN_WIDTH / 16);
    mp_record_bp(0x4B, SCREEN_ADDRESS >> 5);
    mp_record_bp(0x4E, 0x100);
    mp_record_bp(0x52, 0x4803); /* Copy out and clear. Dolphin allows no byte after it. */

    uint32_t size = (uint32_t)current->commands.size;
    uint32_t update_count = (uint32_t)current->updates.size / UPDATE_SIZE;
    uint32_t commands = move_to_log(&current->commands);
    uint32_t updates = move_to_log(&current->updates);
    uint32_t frame[FRAME_SIZE / 4] = {commands, 0,       size, FIFO_START,
                                      FIFO_END, updates, 0,    update_count};
    append_words(&current->frames, frame, sizeof frame);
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
