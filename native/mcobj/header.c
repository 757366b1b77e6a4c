#include "mcobj/mcobj.h"

#include "base/number.h"
#include "base/text.h"

#define START_MARKER "COMMON_MC_OBJ_START"
#define END_MARKER "COMMON_MC_OBJ_END"

/* MCprep gives up at the first line past this one that is neither blank nor a comment. */
enum { MCPREP_LAST_DATA_LINE = 100 };

const mp_header_key_info mp_header_keys[MP_KEY_COUNT] = {
    [MP_KEY_VERSION] = {"version", MP_VALUE_INTEGER},
    [MP_KEY_EXPORTER] = {"exporter", MP_VALUE_TEXT},
    [MP_KEY_WORLD_NAME] = {"world_name", MP_VALUE_TEXT},
    [MP_KEY_WORLD_PATH] = {"world_path", MP_VALUE_TEXT},
    [MP_KEY_BOUNDS_MIN] = {"export_bounds_min", MP_VALUE_INTEGERS},
    [MP_KEY_BOUNDS_MAX] = {"export_bounds_max", MP_VALUE_INTEGERS},
    [MP_KEY_EXPORT_OFFSET] = {"export_offset", MP_VALUE_REALS},
    [MP_KEY_BLOCK_SCALE] = {"block_scale", MP_VALUE_REAL},
    [MP_KEY_BLOCK_ORIGIN_OFFSET] = {"block_origin_offset", MP_VALUE_REALS},
    [MP_KEY_Z_UP] = {"z_up", MP_VALUE_SWITCH},
    [MP_KEY_TEXTURE_TYPE] = {"texture_type", MP_VALUE_TEXTURE_TYPE},
    [MP_KEY_HAS_SPLIT_BLOCKS] = {"has_split_blocks", MP_VALUE_SWITCH},
};

const char *const mp_header_quirk_codes[MP_QUIRK_COUNT] = {
    [MP_QUIRK_BYTE_ORDER_MARK] = "BYTE_ORDER_MARK",
    [MP_QUIRK_MARKER_SPELLING] = "MARKER_SPELLING",
    [MP_QUIRK_TOO_LATE] = "HEADER_TOO_LATE",
    [MP_QUIRK_NO_END_MARKER] = "NO_END_MARKER",
    [MP_QUIRK_NOT_UTF8] = "NOT_UTF8",
    [MP_QUIRK_KEY_CASE] = "KEY_CASE",
    [MP_QUIRK_UNKNOWN_KEY] = "UNKNOWN_KEY",
    [MP_QUIRK_REPEATED_KEY] = "REPEATED_KEY",
    [MP_QUIRK_KEY_ORDER] = "KEY_ORDER",
    [MP_QUIRK_WHITESPACE] = "WHITESPACE",
    [MP_QUIRK_SWITCH_SPELLING] = "SWITCH_SPELLING",
    [MP_QUIRK_TUPLE_SPELLING] = "TUPLE_SPELLING",
    [MP_QUIRK_INTEGER_SPELLING] = "INTEGER_SPELLING",
    [MP_QUIRK_TEXTURE_TYPE_SPELLING] = "TEXTURE_TYPE_SPELLING",
};

/* ---- Reading ---- */

typedef struct {
    mp_header *header;
    size_t line;
    mp_text key; /* of the line being read */
    int previous_key;
    bool in_section; /* inside a "__NAME_START" section, whose lines are no keys */
} parser;

static void note(parser *p, mp_header_quirk quirk)
{
    if (p->header->note_count < MP_HEADER_MAX_NOTES) {
        p->header->notes[p->header->note_count++] = (mp_header_note){quirk, p->line, p->key};
    }
}

/* Takes a number off the front of *text. *plain goes false if an integer is not spelt as one. */
static bool take_number(double *number, bool *plain, mp_text *text, bool integer)
{
    const char *end =
        text->data ? mp_parse_double(number, text->data, text->data + text->size) : NULL;
    if (!end) {
        return false;
    }
    size_t size = (size_t)(end - text->data);
    for (size_t i = 0; integer && i < size; i++) {
        *plain = *plain && !strchr(".eE", text->data[i]);
    }
    *text = mp_text_after(*text, size);
    return !integer || (*number == floor(*number) && *number >= INT32_MIN && *number <= INT32_MAX);
}

static bool parse_number(parser *p, mp_header_value *value, bool integer)
{
    mp_text text = value->text;
    bool plain = true;
    if (!take_number(value->numbers, &plain, &text, integer) || text.size) {
        return false;
    }
    if (!plain) {
        note(p, MP_QUIRK_INTEGER_SPELLING);
    }
    return integer || value->numbers[0] > 0;
}

static bool parse_tuple(parser *p, mp_header_value *value, bool integer)
{
    mp_text text = value->text;
    bool exact = mp_text_take_prefix(&text, "(") || mp_text_take_prefix(&text, "[");
    bool plain = true;
    for (int i = 0; i < 3; i++) {
        text = mp_text_trim(text);
        if (i > 0) {
            if (!mp_text_take_prefix(&text, ",")) {
                return false;
            }
            exact = exact && text.size && mp_is_blank(text.data[0]);
            text = mp_text_trim(text);
        }
        if (!take_number(value->numbers + i, &plain, &text, integer)) {
            return false;
        }
    }
    text = mp_text_trim(text);
    bool closed = mp_text_take_prefix(&text, ")") || mp_text_take_prefix(&text, "]");
    if (!exact || !closed) {
        note(p, MP_QUIRK_TUPLE_SPELLING);
    }
    if (!plain) {
        note(p, MP_QUIRK_INTEGER_SPELLING);
    }
    return text.size == 0;
}

/* Matches one of two words in any letter case. MCprep recognises `other` only when it is spelt
 * exactly, and reads anything else as `usual`. */
static bool parse_choice(parser *p, mp_header_value *value, const char *usual, const char *other,
                         mp_header_quirk misspelt)
{
    bool is_other = mp_text_equals_any_case(value->text, other);
    if (!is_other && !mp_text_equals_any_case(value->text, usual)) {
        return false;
    }
    if (is_other && !mp_text_equals(value->text, other)) {
        note(p, misspelt);
    }
    value->numbers[0] = is_other;
    value->text = mp_text_of(is_other ? other : usual);
    return true;
}

static void check_whitespace(parser *p, mp_text text)
{
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] == '\t' || (text.data[i] == ' ' && text.data[i - 1] == ' ')) {
            note(p, MP_QUIRK_WHITESPACE);
            return;
        }
    }
}

/* Parses value->text. Returns NULL on success, or else a description of what was expected. */
static const char *parse_value(parser *p, mp_header_value *value, mp_header_type type)
{
    switch (type) {
    case MP_VALUE_TEXT:
        check_whitespace(p, value->text);
        return NULL;
    case MP_VALUE_INTEGER:
        return parse_number(p, value, true) ? NULL : "a whole number";
    case MP_VALUE_REAL:
        return parse_number(p, value, false) ? NULL
                                             : "a number above 0, with . as its decimal mark";
    case MP_VALUE_INTEGERS:
        return parse_tuple(p, value, true) ? NULL : "three 32-bit whole numbers, as in (1, -2, 3)";
    case MP_VALUE_REALS:
        return parse_tuple(p, value, false) ? NULL : "three finite numbers, as in (0.5, -2, 3)";
    case MP_VALUE_SWITCH:
        return parse_choice(p, value, "false", "true", MP_QUIRK_SWITCH_SPELLING) ? NULL
                                                                                 : "true or false";
    case MP_VALUE_TEXTURE_TYPE:
        return parse_choice(p, value, "ATLAS", "INDIVIDUAL_TILES", MP_QUIRK_TEXTURE_TYPE_SPELLING)
                   ? NULL
                   : "ATLAS or INDIVIDUAL_TILES";
    }
    return NULL;
}

static void keep_line(mp_buffer *extras, mp_text line)
{
    while (line.size && mp_is_blank(line.data[0])) {
        line = mp_text_after(line, 1);
    }
    mp_buffer_append_text(extras, line);
    mp_buffer_append_string(extras, "\n");
}

/* Tells whether the comment opens, continues or closes a "__NAME_START" section. */
static bool belongs_to_section(parser *p, mp_text comment)
{
    const size_t ending = strlen("_START");
    bool is_opening = comment.size >= ending &&
                      mp_text_equals(mp_text_after(comment, comment.size - ending), "_START");
    if (mp_text_take_prefix(&comment, "__") && (p->in_section || is_opening)) {
        p->in_section = !p->in_section;
        return true;
    }
    return p->in_section;
}

/* Reads the "key: value" of a comment. `line` is the whole line, which is kept for an unknown key.
 */
static mp_status parse_entry(parser *p, mp_text comment, mp_text line, mp_error *error)
{
    const char *colon = comment.size ? memchr(comment.data, ':', comment.size) : NULL;
    if (!colon) {
        return MP_OK;
    }
    size_t key_size = (size_t)(colon - comment.data);
    p->key = mp_text_trim((mp_text){comment.data, key_size});
    int key = 0;
    while (key < MP_KEY_COUNT && !mp_text_equals_any_case(p->key, mp_header_keys[key].name)) {
        key++;
    }
    if (key == MP_KEY_COUNT) {
        note(p, MP_QUIRK_UNKNOWN_KEY);
        keep_line(&p->header->extras_inside, line);
        return MP_OK;
    }
    const mp_header_key_info *info = &mp_header_keys[key];
    mp_header_value *value = &p->header->values[key];
    if (!mp_text_equals((mp_text){p->key.data, (size_t)(colon - p->key.data)}, info->name)) {
        note(p, MP_QUIRK_KEY_CASE);
    }
    if (value->line) {
        note(p, MP_QUIRK_REPEATED_KEY);
    } else if (key < p->previous_key) {
        note(p, MP_QUIRK_KEY_ORDER);
    }
    p->previous_key = key;
    value->line = p->line;
    value->text = mp_text_trim(mp_text_after(comment, key_size + 1));
    const char *expected = parse_value(p, value, info->type);
    if (expected) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "line %zu: %s must be %s. MCprep fails on this line or misreads it", p->line,
                       info->name, expected);
    }
    return MP_OK;
}

/* Tells whether the comment is the marker. The comment still has the blanks after its #. */
static bool is_marker(parser *p, mp_text comment, const char *marker)
{
    mp_text word = mp_text_trim(comment);
    if (!mp_text_equals_any_case(word, marker)) {
        return false;
    }
    if (word.data == comment.data || !mp_text_equals(word, marker)) {
        note(p, MP_QUIRK_MARKER_SPELLING);
    }
    return true;
}

/* Looks for the start marker. If it is found, *file is left just after it. */
static bool find_start(parser *p, mp_text *file)
{
    bool byte_order_mark = mp_text_take_prefix(file, MP_BYTE_ORDER_MARK);
    bool too_late = false;
    size_t undecodable_line = 0;
    while (file->size) {
        mp_text line = mp_text_trim(mp_text_take_line(file));
        p->line++;
        if (!undecodable_line && !mp_text_is_utf8(line)) {
            undecodable_line = p->line;
        }
        if (!mp_text_take_prefix(&line, "#")) {
            too_late = too_late || (line.size && p->line > MCPREP_LAST_DATA_LINE);
        } else if (is_marker(p, line, START_MARKER)) {
            if (byte_order_mark && p->line == 1) {
                note(p, MP_QUIRK_BYTE_ORDER_MARK);
            }
            if (too_late) {
                note(p, MP_QUIRK_TOO_LATE);
            }
            if (undecodable_line) {
                note(&(parser){.header = p->header, .line = undecodable_line}, MP_QUIRK_NOT_UTF8);
            }
            return true;
        }
    }
    return false;
}

/* MCprep decodes a whole block of the file at once, so it also trips over the lines that follow. */
static void check_lines_after(parser *p, mp_text file, const char *file_start)
{
    enum { DECODED_BLOCK = 8192 };
    size_t block = (size_t)(file.data - file_start) / DECODED_BLOCK;
    while (file.size && (size_t)(file.data - file_start) / DECODED_BLOCK == block) {
        p->line++;
        if (!mp_text_is_utf8(mp_text_take_line(&file))) {
            note(p, MP_QUIRK_NOT_UTF8);
            return;
        }
    }
}

/* Keeps the sections among the comments that follow the end marker. */
static void read_sections_after(parser *p, mp_text file)
{
    p->in_section = false;
    while (!p->header->complete && file.size) {
        mp_text line = mp_text_take_line(&file), comment = mp_text_trim(line);
        if (!mp_text_take_prefix(&comment, "#")) {
            p->header->complete = comment.size > 0;
        } else if (belongs_to_section(p, mp_text_trim(comment))) {
            keep_line(&p->header->extras_after, line);
        }
    }
}

mp_status mp_header_parse(mp_header *header, mp_text file, mp_error *error)
{
    const char *file_start = file.data;
    parser p = {.header = header};
    *header = (mp_header){0};
    header->found = find_start(&p, &file);
    bool ended = false;
    while (header->found && !ended && !header->complete && file.size) {
        mp_text line = mp_text_take_line(&file), comment = mp_text_trim(line);
        p.line++;
        if (!mp_text_is_utf8(line)) {
            note(&p, MP_QUIRK_NOT_UTF8);
        }
        if (!mp_text_take_prefix(&comment, "#")) {
            header->complete = comment.size > 0;
        } else if (is_marker(&p, comment, END_MARKER)) {
            ended = true;
        } else if (belongs_to_section(&p, mp_text_trim(comment))) {
            keep_line(&header->extras_inside, line);
        } else if (parse_entry(&p, mp_text_trim(comment), line, error) != MP_OK) {
            return MP_BAD_FILE;
        }
        p.key = (mp_text){0};
    }
    if (ended) {
        read_sections_after(&p, file);
    } else if (header->found) {
        note(&p, MP_QUIRK_NO_END_MARKER);
    }
    if (ended || header->complete) {
        check_lines_after(&p, file, file_start);
    }
    bool is_whole = !header->extras_inside.out_of_memory && !header->extras_after.out_of_memory;
    return is_whole ? MP_OK : MP_OUT_OF_MEMORY;
}

void mp_header_free(mp_header *header)
{
    mp_buffer_free(&header->extras_inside);
    mp_buffer_free(&header->extras_after);
}

/* ---- Writing ---- */

static void write_integer(mp_buffer *out, double value)
{
    char *at = mp_buffer_reserve(out, MP_NUMBER_ROOM);
    if (at) {
        mp_buffer_commit(out, mp_format_fixed(at, value, 0));
    }
}

static void write_tuple(mp_buffer *out, const double numbers[3], mp_real_writer *write_number)
{
    for (int i = 0; i < 3; i++) {
        mp_buffer_append_string(out, i ? ", " : "(");
        write_number(out, numbers[i]);
    }
    mp_buffer_append_string(out, ")");
}

static void write_value(mp_buffer *out, const mp_header_value *value, mp_header_type type,
                        mp_real_writer *write_real)
{
    switch (type) {
    case MP_VALUE_TEXT:
    case MP_VALUE_TEXTURE_TYPE:
        mp_buffer_append_text(out, value->text);
        break;
    case MP_VALUE_INTEGER:
        write_integer(out, value->numbers[0]);
        break;
    case MP_VALUE_INTEGERS:
        write_tuple(out, value->numbers, write_integer);
        break;
    case MP_VALUE_REAL:
        write_real(out, value->numbers[0]);
        break;
    case MP_VALUE_REALS:
        write_tuple(out, value->numbers, write_real);
        break;
    case MP_VALUE_SWITCH:
        mp_buffer_append_string(out, value->numbers[0] != 0 ? "true" : "false");
        break;
    }
}

void mp_header_write(mp_buffer *out, const mp_header_value values[MP_KEY_COUNT], mp_text extras,
                     mp_real_writer *write_real)
{
    mp_buffer_append_string(out, "# " START_MARKER "\n");
    for (int key = 0; key < MP_KEY_COUNT; key++) {
        const mp_header_key_info *info = &mp_header_keys[key];
        bool is_empty = info->type == MP_VALUE_TEXT && values[key].text.size == 0;
        mp_buffer_append_string(out, "# ");
        mp_buffer_append_string(out, info->name);
        mp_buffer_append_string(out, is_empty ? ":" : ": ");
        write_value(out, &values[key], info->type, write_real);
        mp_buffer_append_string(out, "\n");
    }
    mp_buffer_append_text(out, extras);
    mp_buffer_append_string(out, "# " END_MARKER "\n");
}
