#include "base/text.h"

#include <string.h>

#include "base/number.h"

mp_text mp_text_of(const char *string)
{
    return (mp_text){string, strlen(string)};
}

mp_text mp_text_trim(mp_text text)
{
    while (text.size && mp_is_blank(text.data[0])) {
        text = mp_text_after(text, 1);
    }
    while (text.size && mp_is_blank(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

mp_text mp_text_take_line(mp_text *rest)
{
    mp_text line = {rest->data, 0};
    while (line.size < rest->size && !mp_is_line_end(line.data[line.size])) {
        line.size++;
    }
    *rest = mp_text_after(*rest, line.size);
    mp_text_take_prefix(rest, "\r");
    mp_text_take_prefix(rest, "\n");
    return line;
}

bool mp_text_take_prefix(mp_text *text, const char *prefix)
{
    size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->data, prefix, size) != 0) {
        return false;
    }
    *text = mp_text_after(*text, size);
    return true;
}

bool mp_text_equals(mp_text text, const char *string)
{
    return mp_text_take_prefix(&text, string) && text.size == 0;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool mp_text_equals_any_case(mp_text text, const char *string)
{
    if (text.size != strlen(string)) {
        return false;
    }
    for (size_t i = 0; i < text.size; i++) {
        if (lower_case(text.data[i]) != lower_case(string[i])) {
            return false;
        }
    }
    return true;
}

/* Returns the length of the UTF-8 character that `bytes` starts with, or 0 if it is malformed. */
static size_t utf8_character_size(const uint8_t *bytes, size_t available)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = 0;
    while (size < 5 && bytes[0] & 0x80U >> size) {
        size++;
    }
    if (size == 0) {
        return 1;
    }
    if (size == 1 || size > 4 || size > available) {
        return 0;
    }
    uint32_t code = bytes[0] & 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[size] && code <= 0x10FFFF && !surrogate ? size : 0;
}

bool mp_text_is_utf8(mp_text text)
{
    while (text.size) {
        size_t size = utf8_character_size((const uint8_t *)text.data, text.size);
        if (size == 0) {
            return false;
        }
        text = mp_text_after(text, size);
    }
    return true;
}

static bool is_number(mp_text text)
{
    double ignored;
    return mp_parse_double(&ignored, text.data, text.data + text.size) == text.data + text.size;
}

const char *mp_text_misspelt_number(mp_text word)
{
    /* A minus sign and an en dash in UTF-8, and that dash in Windows-1252. */
    if (mp_text_take_prefix(&word, "\xE2\x88\x92") || mp_text_take_prefix(&word, "\xE2\x80\x93") ||
        mp_text_take_prefix(&word, "\x96")) {
        return is_number(word) ? "has a typeset minus; write a plain - in its place" : NULL;
    }
    const char *comma = memchr(word.data, ',', word.size);
    if (!comma || memchr(word.data, '.', word.size)) {
        return NULL;
    }
    size_t whole = (size_t)(comma - word.data);
    return is_number((mp_text){word.data, whole}) && is_number(mp_text_after(word, whole + 1))
               ? "has a decimal comma; write points in its numbers, or export it again in English"
               : NULL;
}
