/* The bytes of each command to the graphics processor. */
#include "gamecube/recorder/recorder.h"

void mp_record_call(const void *list, uint32_t size)
{
    mp_wait_for_room();
    mp_record_byte(0x40);
    mp_record_word(mp_recorder_address(list));
    mp_record_word(size);
}

void mp_record_bp(uint32_t address, uint32_t value)
{
    mp_recorder_state()->bp[address] = value;
    mp_recorder_state()->stale_bp[address / 32] &= ~(1u << address % 32);
    mp_record_byte(0x61);
    mp_record_word(address << 24 | value);
}

void mp_record_cp(uint32_t address, uint32_t value)
{
    mp_record_byte(0x08);
    mp_record_byte((uint8_t)address);
    mp_record_word(value);
}

void mp_record_xf(uint32_t address, uint32_t value)
{
    mp_record_byte(0x10);
    mp_record_word(address);
    mp_record_word(value);
}

void mp_record_xf_floats(uint32_t address, const float *values, uint32_t count)
{
    mp_record_byte(0x10);
    mp_record_word((count - 1) << 16 | address);
    for (uint32_t i = 0; i < count; i++) {
        mp_record_float(values + i);
    }
}
