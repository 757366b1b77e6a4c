/* Sends the recorder's commands to the graphics processor. Only recorder.h includes this. */
#ifndef CONSOLE_PIPE_H
#define CONSOLE_PIPE_H

extern mp_gx_state console_gx_state;

static inline mp_gx_state *mp_recorder_state(void)
{
    return &console_gx_state;
}

static inline uint32_t mp_recorder_address(const void *pointer)
{
    return (uint32_t)pointer & 0x1FFFFFFF;
}

static inline void mp_record_byte(uint8_t command)
{
    *(volatile uint8_t *)0xCC008000 = command;
}

static inline void mp_record_word(uint32_t word)
{
    *(volatile uint32_t *)0xCC008000 = word;
}

/* Waits while 448 KiB of the FIFO's 512 are unread. */
static inline void mp_wait_for_room(void)
{
    while (*(volatile uint16_t *)0xCC000032 >= 7) {
    }
}

#endif
