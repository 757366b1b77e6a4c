/* How the core reports failure: a status, and for faults in the user's data a sentence too. */
#ifndef MP_STATUS_H
#define MP_STATUS_H

typedef enum {
    MP_OK,
    MP_OUT_OF_MEMORY,
    MP_NOT_FINITE,   /* a NaN or an infinity */
    MP_OUT_OF_RANGE, /* a number that its destination cannot hold */
    MP_BAD_INDEX,    /* an index that points outside its array */
    MP_BAD_FILE      /* bytes that break the rules of their format */
} mp_status;

typedef struct {
    char message[240];
} mp_error;

/* Returns the status as Python's Error.code spells it. */
const char *mp_status_code(mp_status status);

/* Fills in `error`, which may be NULL. Give it integers and strings only: printf's floats follow
 * the locale. */
__attribute__((format(printf, 2, 3))) void mp_describe(mp_error *error, const char *format, ...);

/* For `return MP_FAIL(error, MP_BAD_FILE, "why");`. A macro, so that analysers see the status. */
#define MP_FAIL(error, status, ...) (mp_describe((error), __VA_ARGS__), (status))

#endif
