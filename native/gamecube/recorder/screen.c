/* The commands that start and end a frame, in a FIFO log and on the console. */
#include "gamecube/recorder/recorder.h"

enum { SCREEN_ORIGIN = 342, FARTHEST = 0xFFFFFF, IDENTITY_SLOT = 60 };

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
    *mp_recorder_state() = (mp_gx_state){.is_format_stale = true, .are_slots_stale = true};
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

void mp_record_copy(uint32_t address, const uint8_t clear[3])
{
    mp_record_bp(0x40, mp_recorder_state()->bp[0x40]); /* It decides whether depth is cleared. */
    mp_record_bp(0x4F, 0xFF00u | clear[0]);
    mp_record_bp(0x50, (uint32_t)clear[1] << 8 | clear[2]);
    mp_record_bp(0x51, FARTHEST);
    mp_record_bp(0x49, 0);
    mp_record_bp(0x4A, (MP_SCREEN_HEIGHT - 1) << 10 | (MP_SCREEN_WIDTH - 1));
    mp_record_bp(0x4D, MP_SCREEN_WIDTH / 16);
    mp_record_bp(0x4B, address >> 5);
    mp_record_bp(0x4E, 0x100);
    mp_record_bp(0x52, 0x4803); /* Copy out and clear. Dolphin allows no byte after it. */
}
