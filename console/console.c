#include "console.h"

#define REGISTER16(offset) (*(volatile uint16_t *)(0xCC000000 + (offset)))
#define REGISTER32(offset) (*(volatile uint32_t *)(0xCC000000 + (offset)))

/* Each device's first register. */
enum { COMMANDS = 0, PIXELS = 0x1000, VIDEO = 0x2000, PROCESSOR = 0x3000 };
enum { PADS = 0x6400, SERIAL = 0x6800 };

/* Physical addresses. link.ld has the program and its stack below the FIFO. */
enum { FIFO_START = 0x80000, FIFO_SIZE = 0x80000 };
enum {
    SCREENS = MP_CARGO_END & 0x1FFFFFFF,
    SCREEN_SIZE = 0xA0000,
    LINE_SIZE = 2 * MP_SCREEN_WIDTH
};
enum { CACHE_LINE = 32 };

mp_gx_state console_gx_state;

/* ---- Memory ---- */

static size_t whole_lines(size_t size)
{
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

void *console_allocate(size_t size)
{
    static size_t used;
    uintptr_t start = (uintptr_t)CONSOLE_CARGO->file + whole_lines(CONSOLE_CARGO->size) + used;
    if (size > MP_CARGO_END - start) {
        return NULL;
    }
    used += whole_lines(size);
    return (void *)start;
}

void mp_record_memory(const void *start, uint32_t size)
{
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t line = (uintptr_t)start / CACHE_LINE * CACHE_LINE; line < end;
         line += CACHE_LINE) {
        __asm__ volatile("dcbf 0, %0" : : "r"(line) : "memory");
    }
    __asm__ volatile("sync" : : : "memory");
}

/* ---- Pictures ---- */

static void show_buffer(uint32_t address)
{
    REGISTER32(VIDEO + 0x1C) = 1 << 28 | address >> 5;
    REGISTER32(VIDEO + 0x24) = 1 << 28 | (address + LINE_SIZE) >> 5;
}

/* Starts NTSC, with 480 interlaced lines. */
static void start_video(void)
{
    static const uint32_t timing[] = {0x476901AD, 0x02EA5140, 0x00030018,
                                      0x00020019, 0x410C410C, 0x40ED40ED};
    REGISTER16(VIDEO) = 0x0F06;
    REGISTER16(VIDEO + 0x02) = 1;
    for (uint32_t i = 0; i < sizeof timing / sizeof *timing; i++) {
        REGISTER32(VIDEO + 0x04 + 4 * i) = timing[i];
    }
    show_buffer(SCREENS);
    REGISTER16(VIDEO + 0x48) = 0x2850;
    REGISTER16(VIDEO + 0x4A) = 0x0100;
    REGISTER16(VIDEO + 0x6C) = 0;
}

static void start_fifo(void)
{
    /* Its start and end, the high and low marks, the bytes unread, and where to write and read. */
    const uint32_t end = FIFO_START + FIFO_SIZE - 4;
    const uint32_t fifo[] = {FIFO_START, end,        FIFO_SIZE - 0x4000, FIFO_SIZE / 2,
                             0,          FIFO_START, FIFO_START};
    REGISTER16(COMMANDS + 0x02) = 0;
    for (uint32_t i = 0; i < sizeof fifo / sizeof *fifo; i++) {
        REGISTER16(COMMANDS + 0x20 + 4 * i) = (uint16_t)fifo[i];
        REGISTER16(COMMANDS + 0x22 + 4 * i) = (uint16_t)(fifo[i] >> 16);
    }
    REGISTER32(PROCESSOR + 0x0C) = FIFO_START;
    REGISTER32(PROCESSOR + 0x10) = end;
    REGISTER32(PROCESSOR + 0x14) = FIFO_START;
    REGISTER16(COMMANDS + 0x02) = 0x11; /* read, and follow the processor's writes */
    REGISTER16(PIXELS + 0x0A) = 0x0F;   /* signal the end of drawing */

    uint32_t features; /* Gather the stores to the pipe. */
    __asm__ volatile("mtspr 921, %1; mfspr %0, 920" : "=r"(features) : "r"(0x0C008000));
    __asm__ volatile("mtspr 920, %0" : : "r"(features | 0x40000000));
}

static void wait_for_drawing(void)
{
    mp_record_bp(0x45, 2);
    for (int i = 0; i < CACHE_LINE; i++) {
        mp_record_byte(0); /* The pipe passes on only whole lines. */
    }
    while (!(REGISTER32(PROCESSOR) & 0x400)) {
    }
    REGISTER16(PIXELS + 0x0A) = 0x0F;
}

static bool is_second_field(void)
{
    return REGISTER16(VIDEO + 0x2C) > 263; /* The count runs through both fields' 525 lines. */
}

void console_show(const uint8_t clear[3])
{
    static uint32_t hidden;
    hidden ^= 1;
    mp_record_copy(SCREENS + hidden * SCREEN_SIZE, clear);
    wait_for_drawing();
    show_buffer(SCREENS + hidden * SCREEN_SIZE);
    bool field = is_second_field();
    while (is_second_field() == field) {
    }
}

/* ---- The controller ---- */

static void start_pad(void)
{
    REGISTER32(PADS) = 0x00400300;                       /* Ask for buttons and sticks, */
    REGISTER32(PADS + 0x30) = 246 << 16 | 2 << 8 | 0x80; /* twice in a field. */
    REGISTER32(PADS + 0x38) = 0x80000000;
}

static float tilt(uint32_t reading)
{
    enum { CENTRE = 128, SLACK = 16, FULL = 96 };
    int offset = (int)(reading & 255) - CENTRE, size = offset < 0 ? -offset : offset;
    float amount = size < SLACK ? 0 : size > FULL ? 1 : (float)(size - SLACK) / (FULL - SLACK);
    return offset < 0 ? -amount : amount;
}

console_pad console_read_pad(void)
{
    uint32_t high = REGISTER32(PADS + 4), low = REGISTER32(PADS + 8);
    if (high >> 31 || !high) { /* an error, or no answer yet */
        return (console_pad){0};
    }
    return (console_pad){
        high >> 16 & 0x1F7F, {tilt(high >> 8), tilt(high)}, {tilt(low >> 24), tilt(low >> 16)}};
}

/* ---- The clock and the log ---- */

uint32_t console_ticks(void)
{
    uint32_t ticks;
    __asm__ volatile("mftb %0" : "=r"(ticks) : : "memory");
    return ticks;
}

/* Sends the top bytes of a word. */
static void send(uint32_t word, uint32_t count)
{
    REGISTER32(SERIAL + 0x10) = word;
    REGISTER32(SERIAL + 0x0C) = (count - 1) << 4 | 5;
    while (REGISTER32(SERIAL + 0x0C) & 1) {
    }
}

static void send_text(const char *text)
{
    for (; *text; text++) {
        send((uint32_t)*text << 24, 1);
    }
}

void console_report(const char *name, uint32_t value)
{
    char digits[11] = {0}, *first = digits + 10;
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    REGISTER32(SERIAL) = 0x130;
    send(0xA0010000, 4);
    send_text(name);
    send_text("=");
    send_text(first);
    send_text("\r");
    REGISTER32(SERIAL) = 0;
}

/* ---- Starting ---- */

extern char bss_start[], bss_end[]; /* from link.ld */

__attribute__((used, noreturn)) static void run(void)
{
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    start_video();
    start_fifo();
    start_pad();
    console_report("exit", (uint32_t)main());
    for (;;) {
    }
}

/* The entry: switches floats on and interrupts off, and sets the stack. */
__asm__(".section .text.start, \"ax\"\n"
        ".globl start\n"
        "start: mfmsr 3\n"
        "ori 3, 3, 0x2000\n"
        "rlwinm 3, 3, 0, 17, 15\n"
        "mtmsr 3\n"
        "isync\n"
        "lis 1, stack_top@h\n"
        "ori 1, 1, stack_top@l\n"
        "b run\n"
        ".previous");
