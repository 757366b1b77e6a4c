/* Taking borrowed text apart, without the locale. */
#ifndef MP_TEXT_H
#define MP_TEXT_H

#include "base/buffer.h"

#define MP_BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline bool mp_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool mp_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline mp_text mp_text_after(mp_text text, size_t count)
{
    return (mp_text){text.data + count, text.size - count};
}

mp_text mp_text_of(const char *string);

/* Returns the text without spaces and tabs at either end. */
mp_text mp_text_trim(mp_text text);

/* Takes one line off the front of *rest, and gives it without its LF, CRLF or CR. */
mp_text mp_text_take_line(mp_text *rest);

/* Takes `prefix` off the front of *text, if it is there. */
bool mp_text_take_prefix(mp_text *text, const char *prefix);

bool mp_text_equals(mp_text text, const char *string);
bool mp_text_equals_any_case(mp_text text, const char *string);
bool mp_text_is_utf8(mp_text text);

/* Explains why a word that looks like a number cannot be read, and how to mend it. Returns NULL for
 * any other word. */
const char *mp_text_misspelt_number(mp_text word);

#endif
