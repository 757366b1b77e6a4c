#include "scene/morph.h"

#include <float.h>

#include "base/number.h"
#include "base/text.h"

/* Reads exactly `count` numbers with blanks before each. */
static bool read_numbers(double *numbers, int count, mp_text rest)
{
    for (int i = 0; i < count; i++) {
        if (!rest.size || !mp_is_blank(rest.data[0])) {
            return false;
        }
        rest = mp_text_trim(rest);
        const char *end = mp_parse_double(&numbers[i], rest.data, rest.data + rest.size);
        if (!end || fabs(numbers[i]) > FLT_MAX * (1 + FLT_EPSILON / 4.0)) {
            return false;
        }
        rest = mp_text_after(rest, (size_t)(end - rest.data));
    }
    return !rest.size;
}

typedef struct {
    const char *keyword, *target;
    size_t count; /* of the mesh's lines that it refers to */
    double last;  /* the index on the morph's previous line of this kind, or -1 */
} delta_kind;

static mp_status check_delta(delta_kind *kind, mp_text rest, size_t line, mp_error *error)
{
    double numbers[4];
    if (!read_numbers(numbers, 4, rest) || numbers[0] != floor(numbers[0])) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "line %zu: \"%s\" must have an index and 3 finite numbers", line,
                       kind->keyword);
    }
    if (numbers[0] <= kind->last || numbers[0] >= (double)kind->count) {
        return MP_FAIL(error, MP_BAD_INDEX,
                       "line %zu: indices must rise, within the mesh's %zu \"%s\" lines", line,
                       kind->count, kind->target);
    }
    kind->last = numbers[0];
    return MP_OK;
}

mp_status mp_morph_text_check(size_t *morph_count, mp_text text, size_t positions, size_t normals,
                              mp_error *error)
{
    delta_kind moves = {"dv", "v", positions, -1};
    delta_kind turns = {"dn", "vn", normals, -1};
    mp_status status = MP_OK;
    *morph_count = 0;
    for (size_t line = 1; text.size && status == MP_OK; line++) {
        mp_text rest = mp_text_trim(mp_text_take_line(&text));
        double number;
        if (!rest.size) {
            continue;
        }
        if (*morph_count && mp_text_take_prefix(&rest, moves.keyword)) {
            status = check_delta(&moves, rest, line, error);
        } else if (*morph_count && mp_text_take_prefix(&rest, turns.keyword)) {
            status = check_delta(&turns, rest, line, error);
        } else if (mp_text_take_prefix(&rest, "morph") && read_numbers(&number, 1, rest) &&
                   number == (double)*morph_count) {
            ++*morph_count;
            moves.last = turns.last = -1;
        } else {
            status = MP_FAIL(error, MP_BAD_FILE, "line %zu: it must be \"morph %zu\"%s", line,
                             *morph_count, *morph_count ? ", or start with dv or dn" : "");
        }
    }
    return status;
}
