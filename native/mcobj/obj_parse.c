#include "mcobj/obj_read.h"

#include "base/number.h"
#include "base/text.h"

enum { MAX_NUMBERS = 7, MAX_QUOTED = 40 };

typedef struct {
    mp_obj_chunk *chunk;
    const char *end;
} parser;

/* The functions below take a position in the text. They return the position after what they read,
 * or NULL after a fault. */

static inline const char *skip_line_end(const parser *p, const char *at)
{
    p->chunk->line_count++;
    return at + (at[0] == '\r' && at + 1 < p->end && at[1] == '\n' ? 2 : 1);
}

/* Returns the end of the line if only blanks follow the backslash at `at`, or else NULL. */
static const char *continuation(const parser *p, const char *at)
{
    for (at++; at < p->end && mp_is_blank(*at); at++) {
    }
    return at == p->end || mp_is_line_end(*at) ? at : NULL;
}

static inline const char *skip_blanks(const parser *p, const char *at)
{
    while (at < p->end) {
        if (mp_is_blank(*at)) {
            at++;
            continue;
        }
        const char *line_end = *at == '\\' ? continuation(p, at) : NULL;
        if (!line_end) {
            break;
        }
        at = line_end < p->end ? skip_line_end(p, line_end) : line_end;
    }
    return at;
}

static inline bool ends_data(const parser *p, const char *at)
{
    return at == p->end || mp_is_line_end(*at) || *at == '#';
}

static inline bool ends_word(const parser *p, const char *at)
{
    return ends_data(p, at) || mp_is_blank(*at) || (*at == '\\' && continuation(p, at));
}

static mp_text word_at(const parser *p, const char *at)
{
    mp_text word = {at, 0};
    while (!ends_word(p, at + word.size)) {
        word.size++;
    }
    return word;
}

static const char *fail(const parser *p, const char *reason)
{
    p->chunk->status = MP_FAIL(&p->chunk->error, MP_BAD_FILE, "%s", reason);
    return NULL;
}

static mp_status describe(mp_error *error, mp_status status, mp_text word, const char *reason)
{
    int size = word.size < MAX_QUOTED ? (int)word.size : MAX_QUOTED;
    return size ? MP_FAIL(error, status, "\"%.*s\" %s", size, word.data, reason)
                : MP_FAIL(error, status, "%s", reason);
}

static void note_flaw(const parser *p, mp_obj_list list, mp_status status, mp_text word,
                      const char *reason)
{
    mp_obj_flaws *flaws = p->chunk->flaws + (list ? MP_OBJ_SURFACE_FLAW : MP_OBJ_SHAPE_FLAW);
    if (!flaws->count++) {
        flaws->line = p->chunk->line_count;
        flaws->status = describe(&flaws->example, status, word, reason);
    }
}

typedef struct {
    double values[MAX_NUMBERS];
    int count;
    int broken_place; /* of the first word that is no number */
    mp_text broken;
} number_row;

/* Reads a word that is no number as its leading digits, or else as 0. A decimal comma or a typeset
 * minus is a fault, as all of the file's numbers would be wrong. */
static const char *parse_broken_number(const parser *p, const char *at, number_row *row,
                                       double *value)
{
    mp_text word = word_at(p, at);
    const char *misspelling = mp_text_misspelt_number(word);
    if (misspelling) {
        p->chunk->status = describe(&p->chunk->error, MP_BAD_FILE, word, misspelling);
        return NULL;
    }
    if (at + word.size < p->end && at[word.size] == '#') {
        word.size += 1 + word_at(p, at + word.size + 1).size;
    }
    if (!row->broken.size) {
        row->broken = word;
        row->broken_place = row->count;
    }
    const char *stop = mp_parse_double(value, at, p->end);
    if (!stop || !(fabs(*value) <= MP_OBJ_MAX_NUMBER)) {
        *value = 0;
    }
    /* Columns of a fixed width leave no room before a minus. */
    return stop && stop < at + word.size && *stop == '-' ? stop : at + word.size;
}

static const char *parse_numbers(const parser *p, const char *at, number_row *row)
{
    while (at = skip_blanks(p, at), !ends_data(p, at)) {
        double value;
        const char *stop = mp_parse_double(&value, at, p->end);
        /* Old Windows programs print infinity as 1.#INF, which would pass for a comment. */
        if (!stop || !ends_word(p, stop) || fabs(value) > MP_OBJ_MAX_NUMBER ||
            (stop < p->end && stop[0] == '#' && stop[-1] == '.')) {
            stop = parse_broken_number(p, at, row, &value);
            if (!stop) {
                return NULL;
            }
        }
        if (row->count < MAX_NUMBERS) {
            row->values[row->count++] = value;
        }
        at = stop;
    }
    return at;
}

/* mp_buffer_append, inline so that a constant size becomes a plain store. */
static inline void append(mp_buffer *buffer, const void *item, size_t size)
{
    char *at = mp_buffer_reserve(buffer, size);
    if (at) {
        memcpy(at, item, size);
        buffer->size += size;
    }
}

static void add_color(mp_obj_chunk *chunk, const double *rgba, bool has_alpha)
{
    const float unset[4] = {-1, -1, -1, -1};
    for (size_t i = chunk->colors.size / sizeof unset; i < chunk->counts[MP_OBJ_POSITION]; i++) {
        append(&chunk->colors, unset, sizeof unset);
    }
    float color[4] = {0, 0, 0, -1};
    for (int i = 0; i < 3 + has_alpha; i++) {
        color[i] = rgba[i] > 0 ? (float)rgba[i] : 0;
    }
    append(&chunk->colors, color, sizeof color);
}

static const char *parse_entry(const parser *p, const char *at, mp_obj_list list)
{
    mp_obj_chunk *chunk = p->chunk;
    number_row row = {0};
    at = parse_numbers(p, at, &row);
    if (!at) {
        return NULL;
    }
    const double *numbers = row.values;
    int count = row.broken.size ? row.broken_place : row.count;
    if (count < row.count || count < (list == MP_OBJ_UV ? 1 : 3)) {
        note_flaw(p, count < 3 ? list : MP_OBJ_UV, MP_BAD_FILE, row.broken,
                  row.broken.size ? "is no finite number up to 1e30" : "numbers are missing");
        if (list == MP_OBJ_NORMAL && count < 3) {
            memset(row.values, 0, sizeof row.values);
        }
    }
    const float narrow[3] = {(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    if (list == MP_OBJ_UV) {
        append(&chunk->lists[list], narrow, 2 * sizeof *narrow);
    } else if (list == MP_OBJ_NORMAL) {
        append(&chunk->lists[list], narrow, sizeof narrow);
    } else {
        append(&chunk->lists[list], numbers, 3 * sizeof *numbers);
        if (count >= 6 && !chunk->colors.out_of_memory) {
            add_color(chunk, numbers + 3, count == 7);
        }
    }
    chunk->counts[list]++;
    return at;
}

/* Reads one index. Returns NULL, with no fault set, if there is no index at `at`. */
static inline const char *parse_index(const parser *p, const char *at, mp_obj_list list,
                                      int32_t *index)
{
    mp_obj_chunk *chunk = p->chunk;
    bool negative = at < p->end && *at == '-';
    at += negative || (at < p->end && *at == '+');
    uint64_t digits = 0;
    for (; at < p->end && (unsigned)(*at - '0') < 10 && digits <= MP_OBJ_MAX_COUNT; at++) {
        digits = 10 * digits + (unsigned)(*at - '0');
    }
    if (digits - 1 >= MP_OBJ_MAX_COUNT) {
        return NULL;
    }
    int32_t number = (int32_t)digits;
    if (negative) {
        int32_t reach = (int32_t)chunk->counts[list] - number;
        if (reach < chunk->lowest[list].reach) {
            chunk->lowest[list] = (mp_obj_extreme){reach, -number, chunk->line_count};
        }
        *index = reach - MP_OBJ_RELATIVE;
    } else {
        if (number > chunk->highest[list].reach) {
            chunk->highest[list] = (mp_obj_extreme){number, number, chunk->line_count};
        }
        *index = number - 1;
    }
    return at;
}

/* Reads a corner whose UV or normal is no index, such as the 0 that some programs write for none.
 */
static const char *parse_broken_corner(const parser *p, const char *start, mp_obj_corner *corner)
{
    mp_text word = word_at(p, start);
    const char *end = start + word.size;
    const char *at = start;
    for (int list = MP_OBJ_UV; list < MP_OBJ_LISTS; list++) {
        const char *slash = memchr(at, '/', (size_t)(end - at));
        at = slash ? slash + 1 : end;
        if (!slash || !parse_index(p, at, (mp_obj_list)list, corner->index + list)) {
            corner->index[list] = MP_OBJ_ABSENT;
        }
    }
    note_flaw(p, MP_OBJ_UV, MP_BAD_INDEX, word, "names no UV or no normal");
    return end;
}

/* Returns NULL, with no fault set, if the corner names no vertex. */
static inline const char *parse_corner(const parser *p, const char *start, mp_obj_corner *corner)
{
    *corner = (mp_obj_corner){{MP_OBJ_ABSENT, MP_OBJ_ABSENT, MP_OBJ_ABSENT}};
    const char *at = parse_index(p, start, MP_OBJ_POSITION, corner->index);
    if (!at || at == p->end || *at != '/') {
        return at && ends_word(p, at) ? at : NULL;
    }
    for (int list = MP_OBJ_UV; list < MP_OBJ_LISTS && at && at < p->end && *at == '/'; list++) {
        at++;
        if (at < p->end && *at != '/' && *at > ' ') {
            at = parse_index(p, at, (mp_obj_list)list, corner->index + list);
        }
    }
    return at && ends_word(p, at) ? at : parse_broken_corner(p, start, corner);
}

/* Takes back the corners from `first` on, and passes over the rest of their line. */
static const char *skip_element(const parser *p, const char *at, size_t first)
{
    mp_text word = word_at(p, at);
    note_flaw(p, MP_OBJ_POSITION, word.size ? MP_BAD_INDEX : MP_BAD_FILE, word,
              word.size ? "is no corner such as v, v/vt, v//vn or v/vt/vn" : "corners are missing");
    p->chunk->corners.size = first * sizeof(mp_obj_corner);
    while (at = skip_blanks(p, at), !ends_data(p, at)) {
        at += word_at(p, at).size;
    }
    return at;
}

static void note_odd_line(mp_obj_chunk *chunk)
{
    if (!chunk->unknown_count++) {
        chunk->first_unknown_line = chunk->line_count;
    }
}

/* An `f` of two corners becomes an edge, as an `l` does. It may also be a face cut short. */
static const char *parse_element(const parser *p, const char *at, bool is_face)
{
    mp_obj_chunk *chunk = p->chunk;
    size_t first = chunk->corners.size / sizeof(mp_obj_corner);
    while (at = skip_blanks(p, at), !ends_data(p, at)) {
        mp_obj_corner *corner = (void *)mp_buffer_reserve(&chunk->corners, sizeof *corner);
        if (!corner) {
            return NULL;
        }
        const char *next = parse_corner(p, at, corner);
        if (!next) {
            return skip_element(p, at, first);
        }
        at = next;
        chunk->corners.size += sizeof *corner;
    }
    uint32_t end = (uint32_t)(chunk->corners.size / sizeof(mp_obj_corner));
    if (end - first < 2) {
        return skip_element(p, at, first);
    }
    if (is_face && end - first > 2) {
        append(&chunk->face_ends, &end, sizeof end);
        return at;
    }
    if (is_face) {
        note_odd_line(chunk);
    }
    const mp_obj_corner *corners = (const void *)chunk->corners.data;
    for (size_t i = first; i + 1 < end; i++) {
        const int32_t edge[2] = {corners[i].index[0], corners[i + 1].index[0]};
        append(&chunk->edges, edge, sizeof edge);
    }
    chunk->corners.size = first * sizeof *corners;
    return at;
}

/* Reads a line such as `o` or `usemtl`. Its name is the rest of the line, with any # in it. */
static const char *parse_statement(const parser *p, const char *at, mp_obj_word word)
{
    mp_obj_chunk *chunk = p->chunk;
    mp_obj_statement statement = {word, chunk->face_ends.size / sizeof(uint32_t),
                                  chunk->edges.size / (2 * sizeof(int32_t)), chunk->texts.size, 0};
    for (at = skip_blanks(p, at); at < p->end && !mp_is_line_end(*at);) {
        const char *next = skip_blanks(p, at);
        if (next == at) {
            append(&chunk->texts, at++, 1);
            statement.text_size = chunk->texts.size - statement.text_start;
        } else {
            bool is_continued = memchr(at, '\\', (size_t)(next - at));
            mp_buffer_append(&chunk->texts, is_continued ? " " : at,
                             is_continued ? 1 : (size_t)(next - at));
            at = next;
        }
    }
    append(&chunk->statements, &statement, sizeof statement);
    return at;
}

static int hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *found = c >= '0' ? strchr(digits, c | ' ') : NULL;
    return found ? (int)(found - digits) : -1;
}

/* Reads colours of eight hexadecimal digits each: a mask, red, green and blue. */
static const char *parse_paint(const parser *p, const char *at)
{
    uint32_t value = 0;
    for (size_t digits = 1; at < p->end && hex_digit(*at) >= 0; digits++, at++) {
        value = value << 4 | (uint32_t)hex_digit(*at);
        if (digits % 8 == 0) {
            mp_obj_paint paint = {p->chunk->counts[MP_OBJ_POSITION],
                                  {(uint8_t)(value >> 16), (uint8_t)(value >> 8), (uint8_t)value}};
            append(&p->chunk->paint, &paint, sizeof paint);
        }
    }
    return at;
}

static bool is_visible(char c)
{
    return c > ' ' && c <= '~';
}

/* Returns the first stretch of the word that is visible ASCII. */
static mp_text visible_part(mp_text word)
{
    while (word.size && !is_visible(word.data[0])) {
        word = mp_text_after(word, 1);
    }
    mp_text part = {word.data, 0};
    while (part.size < word.size && is_visible(word.data[part.size])) {
        part.size++;
    }
    return part;
}

static const char *parse_rare_line(const parser *p, const char *at)
{
    static const char *const words[] = {[MP_OBJ_OBJECT] = "o",
                                        [MP_OBJ_GROUP] = "g",
                                        [MP_OBJ_MATERIAL] = "usemtl",
                                        [MP_OBJ_SMOOTH] = "s",
                                        [MP_OBJ_LIBRARY] = "mtllib"};
    static const char *const lists[MP_OBJ_LISTS] = {"v", "vt", "vn"};
    if (p->end - at >= 3 && memcmp(at, MP_BYTE_ORDER_MARK, 3) == 0) {
        at = skip_blanks(p, at + 3);
    }
    if (p->end - at >= 6 && memcmp(at, "#MRGB ", 6) == 0) {
        return parse_paint(p, at + 6);
    }
    mp_text word = word_at(p, at);
    at += word.size;
    for (int i = 0; i <= MP_OBJ_LIBRARY; i++) {
        if (mp_text_equals_any_case(word, words[i])) {
            return parse_statement(p, at, (mp_obj_word)i);
        }
    }
    for (int i = 0; i < MP_OBJ_LISTS; i++) {
        if (mp_text_equals_any_case(word, lists[i])) {
            return parse_entry(p, at, (mp_obj_list)i);
        }
        /* Skipping it would shift every later index. */
        if (mp_text_equals_any_case(visible_part(word), lists[i])) {
            return fail(p, "the file is UTF-16, or an odd space or invisible character stands "
                           "beside the first word; save it as UTF-8, with plain spaces");
        }
    }
    if (mp_text_equals_any_case(word, "f") || mp_text_equals_any_case(word, "l")) {
        return parse_element(p, at, mp_text_equals_any_case(word, "f"));
    }
    /* `usemap` says nothing that the MTL does not. */
    if (word.size && !mp_text_equals_any_case(word, "usemap")) {
        note_odd_line(p->chunk);
    }
    return at;
}

static const char *parse_line(const parser *p, const char *at)
{
    if (p->end - at > 2 && at[0] == 'f' && at[1] == ' ') {
        return parse_element(p, at + 2, true);
    }
    if (p->end - at > 2 && at[0] == 'v') {
        if (at[1] == ' ') {
            return parse_entry(p, at + 2, MP_OBJ_POSITION);
        }
        if ((at[1] == 't' || at[1] == 'n') && at[2] == ' ') {
            return parse_entry(p, at + 3, at[1] == 't' ? MP_OBJ_UV : MP_OBJ_NORMAL);
        }
    }
    return parse_rare_line(p, skip_blanks(p, at));
}

enum { BUFFER_COUNT = 10 };

static void list_buffers(mp_buffer *buffers[BUFFER_COUNT], mp_obj_chunk *c)
{
    mp_buffer *all[BUFFER_COUNT] = {c->lists,    c->lists + 1,  c->lists + 2, &c->colors,
                                    &c->corners, &c->face_ends, &c->edges,    &c->statements,
                                    &c->texts,   &c->paint};
    memcpy((void *)buffers, (const void *)all, sizeof all);
}

void mp_obj_parse(mp_obj_chunk *chunk, mp_text text)
{
    *chunk = (mp_obj_chunk){0};
    if (text.size > MP_OBJ_MAX_COUNT) {
        chunk->status = MP_FAIL(&chunk->error, MP_OUT_OF_RANGE, "the line is too long");
        return;
    }
    const parser p = {chunk, text.size ? text.data + text.size : text.data};
    for (const char *at = text.data; at && at < p.end;) {
        for (at = parse_line(&p, at); at && at < p.end && !mp_is_line_end(*at); at++) {
        }
        at = at && at < p.end ? skip_line_end(&p, at) : NULL;
    }
    mp_buffer *buffers[BUFFER_COUNT];
    list_buffers(buffers, chunk);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        chunk->status = buffers[i]->out_of_memory ? MP_OUT_OF_MEMORY : chunk->status;
    }
}

void mp_obj_chunk_free(mp_obj_chunk *chunk)
{
    mp_buffer *buffers[BUFFER_COUNT];
    list_buffers(buffers, chunk);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        mp_buffer_free(buffers[i]);
    }
}
