#include "fuzz.h"

#include "mcobj/mcobj.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text file = {(const char *)data, size};
    mp_header header;
    mp_error error = {0};
    if (mp_header_parse(&header, file, &error) != MP_OK) {
        assert(strncmp(error.message, "line ", 5) == 0);
        mp_header_free(&header);
        return 0;
    }
    for (int key = 0; key < MP_KEY_COUNT; key++) {
        const mp_header_value *value = &header.values[key];
        assert(mp_header_keys[key].type != MP_VALUE_TEXT || lies_within(value->text, file));
        assert(isfinite(value->numbers[0]) && isfinite(value->numbers[1]) &&
               isfinite(value->numbers[2]));
    }
    for (size_t i = 0; i < header.note_count; i++) {
        assert(lies_within(header.notes[i].key, file));
    }
    mp_header_free(&header);
    return 0;
}
