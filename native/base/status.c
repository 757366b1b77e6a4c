#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

const char *mp_status_code(mp_status status)
{
    static const char *const codes[] = {
        [MP_OK] = "OK",
        [MP_OUT_OF_MEMORY] = "OUT_OF_MEMORY",
        [MP_NOT_FINITE] = "NOT_FINITE",
        [MP_OUT_OF_RANGE] = "OUT_OF_RANGE",
        [MP_BAD_INDEX] = "BAD_INDEX",
        [MP_BAD_FILE] = "BAD_FILE",
    };
    return codes[status];
}

void mp_describe(mp_error *error, const char *format, ...)
{
    if (!error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}
