#include "fuzz.h"

#include "gamecube/config.h"

#include <stdio.h>

static bool is_fraction(int bits)
{
    return bits == MP_GX_NO_FRACTION || (bits >= 0 && bits <= 31);
}

/* Written out plainly, what was understood must be understood the same way. */
static void check_restated(const mp_gx_stated_format *format, size_t attribute)
{
    char line[40];
    int size = snprintf(line, sizeof line, format->fraction < 0 ? "%s %s #%d" : "%s %s %d",
                        mp_gx_config_attributes[attribute], format->type, format->fraction);
    mp_gx_stated_format again[MP_GX_CONFIG_ATTRIBUTES];
    assert(mp_gx_config_parse(again, (mp_text){line, (size_t)size}, NULL) == MP_OK);
    assert(strcmp(again[attribute].type, format->type) == 0);
    assert(again[attribute].fraction == format->fraction);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_gx_stated_format formats[MP_GX_CONFIG_ATTRIBUTES];
    mp_error error = {0};
    mp_status status = mp_gx_config_parse(formats, (mp_text){(const char *)data, size}, &error);
    if (status != MP_OK) {
        assert(status == MP_BAD_FILE && strncmp(error.message, "line ", 5) == 0);
        assert(strlen(error.message) < sizeof error.message - 1); /* The cure is not cut off. */
        assert(!strpbrk(error.message, "\r\n"));
        return 0;
    }
    for (size_t i = 0; i < MP_GX_CONFIG_ATTRIBUTES; i++) {
        const mp_gx_stated_format *format = formats + i;
        if (format->line) {
            assert(format->line <= size && format->type);
            assert(is_fraction(format->fraction) && is_fraction(format->forced_fraction));
            assert(format->fraction == MP_GX_NO_FRACTION ||
                   format->forced_fraction == MP_GX_NO_FRACTION);
            check_restated(format, i);
        }
    }
    return 0;
}
