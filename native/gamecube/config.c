#include "gamecube/config.h"

#include "base/text.h"

#include <string.h>

enum { POSITION, NORMAL, COLOR0, COLOR1, TEXCOORD0 };
enum { LARGEST_FRACTION = 31, FREE = MP_GX_NO_FRACTION, LONGEST_SHOWN = 40 };

const char *const mp_gx_config_attributes[MP_GX_CONFIG_ATTRIBUTES] = {
    "position",  "normal",    "color0",    "color1",    "texcoord0", "texcoord1",
    "texcoord2", "texcoord3", "texcoord4", "texcoord5", "texcoord6", "texcoord7",
};
static const char *const short_texcoords[] = {"tex0", "tex1", "tex2", "tex3",
                                              "tex4", "tex5", "tex6", "tex7"};

typedef struct {
    struct {
        const char *name;
        int fraction; /* what the hardware uses, or FREE */
    } types[7];       /* up to one without a name */
    const char *choices;
} allowed_types;

static const allowed_types coordinates = {
    {{"f32", 0}, {"u8", FREE}, {"s8", FREE}, {"u16", FREE}, {"s16", FREE}},
    "float, u8, s8, u16 or s16",
};
static const allowed_types normals = {{{"f32", 0}, {"s8", 6}, {"s16", 14}}, "float, s8 or s16"};
static const allowed_types colors = {
    {{"rgb565", 0}, {"rgb8", 0}, {"rgbx8", 0}, {"rgba4", 0}, {"rgba6", 0}, {"rgba8", 0}},
    "rgb565, rgb8, rgbx8, rgba4, rgba6 or rgba8",
};

typedef struct {
    char text[LONGEST_SHOWN + 1];
} message_word;

/* Returns the start of a word, with control characters replaced, for use in a message. */
static message_word for_message(mp_text word)
{
    message_word result = {{0}};
    for (size_t i = 0; i < word.size && i < LONGEST_SHOWN; i++) {
        result.text[i] = word.data[i];
        if ((uint8_t)word.data[i] < ' ') {
            result.text[i] = '?';
        }
    }
    return result;
}

/* Takes the next word off the line. It is empty at the end of the line, and at a comment. */
static mp_text take_word(mp_text *line)
{
    *line = mp_text_trim(*line);
    mp_text word = {line->data, 0};
    while (word.size < line->size && !mp_is_blank(word.data[word.size]) &&
           word.data[word.size] != '#') {
        word.size++;
    }
    *line = mp_text_after(*line, word.size);
    return word;
}

/* Returns the attribute of that name, or MP_GX_CONFIG_ATTRIBUTES if there is none. */
static size_t find_attribute(mp_text word)
{
    for (size_t i = 0; i < MP_GX_CONFIG_ATTRIBUTES; i++) {
        if (mp_text_equals_any_case(word, mp_gx_config_attributes[i]) ||
            (i >= TEXCOORD0 && mp_text_equals_any_case(word, short_texcoords[i - TEXCOORD0]))) {
            return i;
        }
    }
    return MP_GX_CONFIG_ATTRIBUTES;
}

static const allowed_types *family_of(size_t attribute)
{
    if (attribute == NORMAL) {
        return &normals;
    }
    return attribute == COLOR0 || attribute == COLOR1 ? &colors : &coordinates;
}

/* Sets the type, and the fraction that it forces. */
static mp_status read_type(mp_gx_stated_format *format, size_t attribute, mp_text word,
                           mp_error *error)
{
    const allowed_types *allowed = family_of(attribute);
    const char *name = mp_gx_config_attributes[attribute];
    mp_text spelling = mp_text_equals_any_case(word, "float") ? mp_text_of("f32") : word;
    for (size_t i = 0; allowed->types[i].name; i++) {
        if (mp_text_equals_any_case(spelling, allowed->types[i].name)) {
            format->type = allowed->types[i].name;
            format->forced_fraction = allowed->types[i].fraction;
            return MP_OK;
        }
    }
    if (word.size == 0) {
        return MP_FAIL(error, MP_BAD_FILE, "line %zu: %s has no type; add %s", format->line, name,
                       allowed->choices);
    }
    return MP_FAIL(error, MP_BAD_FILE, "line %zu: \"%s\" is not a type for %s; use %s",
                   format->line, for_message(word).text, name, allowed->choices);
}

static mp_status read_fraction(mp_gx_stated_format *format, mp_text word, mp_error *error)
{
    int bits = word.size ? 0 : MP_GX_NO_FRACTION;
    for (size_t i = 0; i < word.size; i++) {
        int digit = word.data[i] - '0';
        bits = 10 * bits + digit;
        if (digit < 0 || digit > 9 || bits > LARGEST_FRACTION) {
            return MP_FAIL(error, MP_BAD_FILE,
                           "line %zu: \"%s\" is not a number of fraction bits; use 0 to %d, or "
                           "leave it out to have it chosen",
                           format->line, for_message(word).text, LARGEST_FRACTION);
        }
    }
    format->fraction = format->forced_fraction == FREE ? bits : MP_GX_NO_FRACTION;
    if (bits == MP_GX_NO_FRACTION || bits == format->forced_fraction) {
        format->forced_fraction = MP_GX_NO_FRACTION;
    }
    return MP_OK;
}

static mp_status read_line(mp_gx_stated_format *formats, mp_text line, size_t number,
                           mp_error *error)
{
    mp_text word = take_word(&line);
    if (word.size == 0) {
        return MP_OK;
    }
    size_t attribute = find_attribute(word);
    if (attribute == MP_GX_CONFIG_ATTRIBUTES) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "line %zu: \"%s\" is not an attribute; use position, normal, color0, color1 "
                       "or texcoord0 to texcoord7, then a space and a type",
                       number, for_message(word).text);
    }
    mp_gx_stated_format *format = formats + attribute;
    if (format->line) {
        return MP_FAIL(error, MP_BAD_FILE, "line %zu: %s is already set on line %zu; keep only one",
                       number, mp_gx_config_attributes[attribute], format->line);
    }
    format->line = number;
    bool is_color = family_of(attribute) == &colors;
    mp_status status = read_type(format, attribute, take_word(&line), error);
    if (status == MP_OK) {
        status = read_fraction(format, is_color ? mp_text_of("") : take_word(&line), error);
    }
    word = take_word(&line);
    if (status == MP_OK && word.size) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "line %zu: \"%s\" is a word too many; write \"%s\", and start a comment "
                       "with #",
                       number, for_message(word).text,
                       is_color ? "attribute type" : "attribute type [fraction]");
    }
    return status;
}

mp_status mp_gx_config_parse(mp_gx_stated_format formats[MP_GX_CONFIG_ATTRIBUTES], mp_text text,
                             mp_error *error)
{
    memset(formats, 0, MP_GX_CONFIG_ATTRIBUTES * sizeof *formats);
    mp_status status = MP_OK;
    for (size_t number = 1; status == MP_OK && text.size; number++) {
        status = read_line(formats, mp_text_take_line(&text), number, error);
    }
    return status;
}
