#include "scene/mesh_read.h"

#include <float.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

enum { MAX_NUMBERS = 4, MAX_INDEX_DIGITS = 9 };

/* Wide enough for a writer that rounds to three decimals. */
static const double TOLERANCE = 0.005;

/* How many words follow the keyword. */
static const int sizes[MP_LINE_KINDS] = {
    [MP_LINE_POSITION] = 3, [MP_LINE_BONES] = 4,  [MP_LINE_WEIGHTS] = 4,
    [MP_LINE_COLOR] = 4,    [MP_LINE_NORMAL] = 3, [MP_LINE_UV] = 2,
    [MP_LINE_TANGENT] = 3,  [MP_LINE_SIGN] = 1,   [MP_LINE_TRIANGLE] = 3,
};

typedef struct {
    mp_mesh_summary *summary;
    mp_text rest; /* of the line */
    size_t line;
    mp_error *error;
} reader;

static mp_status refuse(const reader *in, const char *rule)
{
    return MP_FAIL(in->error, MP_BAD_FILE, "line %zu: %s", in->line, rule);
}

/* Takes the line's next word, which is empty at the end of the line. */
static mp_text take_word(reader *in)
{
    in->rest = mp_text_trim(in->rest);
    mp_text word = {in->rest.data, 0};
    while (word.size < in->rest.size && !mp_is_blank(word.data[word.size])) {
        word.size++;
    }
    in->rest = mp_text_after(in->rest, word.size);
    return word;
}

static bool take_index(size_t *index, mp_text *word)
{
    size_t digits = 0;
    *index = 0;
    while (digits < word->size && digits < MAX_INDEX_DIGITS && word->data[digits] >= '0' &&
           word->data[digits] <= '9') {
        *index = 10 * *index + (size_t)(word->data[digits++] - '0');
    }
    *word = mp_text_after(*word, digits);
    return digits > 0;
}

static mp_status check_triangle(reader *in)
{
    static const char shape[] = "a face must be three corners, each p/t/n/g";
    static const mp_mesh_line pools[] = {MP_LINE_POSITION, MP_LINE_UV, MP_LINE_NORMAL,
                                         MP_LINE_TANGENT};
    for (int corner = 0; corner < sizes[MP_LINE_TRIANGLE]; corner++) {
        mp_text word = take_word(in);
        for (size_t i = 0; i < MP_COUNT_OF(pools); i++) {
            mp_mesh_line pool = pools[i];
            size_t index;
            if ((i && !mp_text_take_prefix(&word, "/")) || !take_index(&index, &word)) {
                return refuse(in, shape);
            }
            if (index >= in->summary->counts[pool]) {
                return MP_FAIL(in->error, MP_BAD_INDEX,
                               "line %zu: index %zu is past the %zu \"%s\" lines before it",
                               in->line, index, in->summary->counts[pool], mp_line_keywords[pool]);
            }
        }
        if (word.size) {
            return refuse(in, shape);
        }
    }
    return take_word(in).size ? refuse(in, shape) : MP_OK;
}

static mp_status check_bones(reader *in)
{
    static const char shape[] = "\"gi\" must have 4 bone IDs";
    for (int i = 0; i < sizes[MP_LINE_BONES]; i++) {
        mp_text word = take_word(in);
        size_t bone;
        if (!take_index(&bone, &word) || word.size) {
            return refuse(in, shape);
        }
        if (bone >= in->summary->bones_needed) {
            in->summary->bones_needed = bone + 1;
            in->summary->last_bone_line = in->line;
        }
    }
    return take_word(in).size ? refuse(in, shape) : MP_OK;
}

static mp_status check_values(const reader *in, mp_mesh_line kind, const double *n, int count)
{
    bool is_direction = kind == MP_LINE_NORMAL || kind == MP_LINE_TANGENT;
    if (is_direction && fabs(sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]) - 1) > TOLERANCE) {
        return refuse(in, "a normal or tangent must have length 1");
    }
    bool has_sign = kind == MP_LINE_SIGN || (kind == MP_LINE_TANGENT && count == MAX_NUMBERS);
    if (has_sign && fabs(n[count - 1]) != 1) {
        return refuse(in, "a tangent's sign must be 1 or -1");
    }
    if (kind == MP_LINE_WEIGHTS && (fmin(fmin(n[0], n[1]), fmin(n[2], n[3])) < 0 ||
                                    fabs(n[0] + n[1] + n[2] + n[3] - 1) > TOLERANCE)) {
        return refuse(in, "weights must sum to 1, and none may be negative");
    }
    return MP_OK;
}

static mp_status check_numbers(reader *in, mp_mesh_line kind)
{
    double numbers[MAX_NUMBERS + 1] = {0};
    int count = 0;
    for (mp_text word = take_word(in); word.size && count <= MAX_NUMBERS; word = take_word(in)) {
        const char *end = word.data + word.size;
        /* The shortest text of the largest float lies a little above it. */
        if (mp_parse_double(&numbers[count], word.data, end) != end ||
            fabs(numbers[count]) > FLT_MAX * (1 + FLT_EPSILON / 4.0)) {
            return refuse(in, "a value is not a finite float32");
        }
        count++;
    }
    int size = sizes[kind];
    if (kind == MP_LINE_TANGENT) {
        if (!in->summary->tangent_size) {
            in->summary->tangent_size = count == MAX_NUMBERS ? count : size;
        }
        size = in->summary->tangent_size;
    }
    if (count != size) {
        return MP_FAIL(in->error, MP_BAD_FILE, "line %zu: \"%s\" must have %d numbers", in->line,
                       mp_line_keywords[kind], size);
    }
    return check_values(in, kind, numbers, count);
}

static mp_status check_line(reader *in)
{
    mp_text keyword = take_word(in);
    if (!keyword.size) {
        return MP_OK;
    }
    for (int kind = 0; kind < MP_LINE_KINDS; kind++) {
        if (mp_text_equals(keyword, mp_line_keywords[kind])) {
            in->summary->counts[kind]++;
            if (kind == MP_LINE_TRIANGLE) {
                return check_triangle(in);
            }
            return kind == MP_LINE_BONES ? check_bones(in) : check_numbers(in, (mp_mesh_line)kind);
        }
    }
    return refuse(in, "a line must start with v, gi, gw, vc, vn, vt, vtan, vts or f");
}

static mp_status check_counts(const mp_mesh_summary *summary, mp_error *error)
{
    /* Where there are lines of the first kind, the second has as many. */
    static const mp_mesh_line pairs[][2] = {
        {MP_LINE_BONES, MP_LINE_POSITION}, {MP_LINE_BONES, MP_LINE_WEIGHTS},
        {MP_LINE_WEIGHTS, MP_LINE_BONES},  {MP_LINE_COLOR, MP_LINE_POSITION},
        {MP_LINE_SIGN, MP_LINE_TANGENT},
    };
    for (size_t i = 0; i < MP_COUNT_OF(pairs); i++) {
        size_t count = summary->counts[pairs[i][0]];
        size_t other = summary->counts[pairs[i][1]];
        if (count && count != other) {
            return MP_FAIL(error, MP_BAD_FILE, "%zu \"%s\" lines do not match %zu \"%s\" lines",
                           count, mp_line_keywords[pairs[i][0]], other,
                           mp_line_keywords[pairs[i][1]]);
        }
    }
    if (!summary->counts[MP_LINE_TRIANGLE]) {
        return MP_FAIL(error, MP_BAD_FILE, "there is no triangle");
    }
    return MP_OK;
}

mp_status mp_mesh_text_check(mp_mesh_summary *summary, mp_text text, mp_error *error)
{
    *summary = (mp_mesh_summary){0};
    reader in = {.summary = summary, .error = error};
    while (text.size) {
        in.rest = mp_text_take_line(&text);
        in.line++;
        mp_status status = check_line(&in);
        if (status != MP_OK) {
            return status;
        }
    }
    return check_counts(summary, error);
}
