#include "mcobj/mtl_read.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* ---- Statements and words ---- */

typedef struct {
    mp_text rest;
    size_t line; /* where it starts */
    mp_error *error;
} statement;

/* Takes one line, with those that a backslash joins to it. A comment is never continued, because it
 * may end in a Windows folder. */
static statement take_statement(mp_mtl_reader *reader, mp_error *error)
{
    mp_text_take_prefix(&reader->rest, MP_BYTE_ORDER_MARK);
    mp_text line = mp_text_trim(mp_text_take_line(&reader->rest));
    statement result = {line, ++reader->lines_read, error};
    bool is_comment = line.size && line.data[0] == '#';
    while (!is_comment && line.size && line.data[line.size - 1] == '\\' && reader->rest.size) {
        line = mp_text_trim(mp_text_take_line(&reader->rest));
        reader->lines_read++;
        size_t size = (size_t)(line.data + line.size - result.rest.data);
        result.rest.size = line.size ? size : result.rest.size - 1;
    }
    return result;
}

static bool starts_with_gap(mp_text text)
{
    if (text.data[0] != '\\') {
        return mp_is_blank(text.data[0]) || mp_is_line_end(text.data[0]);
    }
    size_t next = 1;
    while (next < text.size && mp_is_blank(text.data[next])) {
        next++;
    }
    return next == text.size || mp_is_line_end(text.data[next]);
}

static void skip_gap(mp_text *text)
{
    while (text->size && starts_with_gap(*text)) {
        *text = mp_text_after(*text, 1);
    }
}

static mp_text take_word(mp_text *text)
{
    skip_gap(text);
    mp_text word = {text->data, 0};
    for (; text->size && !starts_with_gap(*text); word.size++) {
        *text = mp_text_after(*text, 1);
    }
    skip_gap(text);
    return word;
}

static mp_text next_word(mp_text text)
{
    return take_word(&text);
}

static bool take_keyword(mp_text *text, const char *keyword)
{
    bool is_there = mp_text_equals_any_case(next_word(*text), keyword);
    if (is_there) {
        take_word(text);
    }
    return is_there;
}

/* ---- Numbers ---- */

static bool parse_number(double *value, mp_text word)
{
    const char *end = word.data + word.size;
    double number;
    if (mp_parse_double(&number, word.data, end) != end || fabs(number) > (double)FLT_MAX) {
        return false;
    }
    *value = number;
    return true;
}

static mp_status refuse_number(const statement *from, mp_text word)
{
    char shown[25] = {0};
    for (size_t i = 0; i < word.size && i + 1 < sizeof shown; i++) {
        shown[i] = (char)(word.data[i] >= ' ' && word.data[i] <= '~' ? word.data[i] : '?');
    }
    const char *misspelling = mp_text_misspelt_number(word);
    if (misspelling) {
        return MP_FAIL(from->error, MP_BAD_FILE, "line %zu: \"%s\" %s", from->line, shown,
                       misspelling);
    }
    if (word.size == 0) {
        return MP_FAIL(from->error, MP_BAD_FILE,
                       "line %zu: a number is missing; mend the line or export again", from->line);
    }
    return MP_FAIL(from->error, MP_BAD_FILE,
                   "line %zu: \"%s\" is no usable number; mend the line or export again",
                   from->line, shown);
}

static mp_status take_number(statement *from, double *value)
{
    mp_text word = take_word(&from->rest);
    const char *comment = memchr(word.data, '#', word.size);
    /* Not after a point: 1.#INF is how old Windows programs print infinity. */
    if (comment && comment > word.data && comment[-1] != '.') {
        word.size = (size_t)(comment - word.data);
        from->rest.size = 0;
    }
    return parse_number(value, word) ? MP_OK : refuse_number(from, word);
}

static bool is_over(const statement *from)
{
    return from->rest.size == 0 || from->rest.data[0] == '#';
}

/* Reads three numbers, or a single one that stands for a grey. */
static mp_status take_color(statement *from, double color[3])
{
    if (take_keyword(&from->rest, "spectral")) {
        return MP_OK;
    }
    take_keyword(&from->rest, "xyz");
    mp_status status = take_number(from, color);
    color[1] = color[2] = color[0];
    if (is_over(from)) {
        return status;
    }
    for (int i = 1; i < 3 && status == MP_OK; i++) {
        status = take_number(from, color + i);
    }
    return status;
}

static mp_status take_grey(statement *from, double *value)
{
    double color[3] = {*value, *value, *value};
    mp_status status = take_color(from, color);
    *value = (color[0] + color[1] + color[2]) / 3;
    return status;
}

/* ---- Maps ---- */

/* Reads one to three numbers, and keeps two. The last word is the file, even if it is "1". */
static mp_status take_option_numbers(statement *from, double pair[2])
{
    mp_status status = take_number(from, pair);
    for (int i = 1; i < 3 && status == MP_OK; i++) {
        mp_text rest = from->rest, word = take_word(&rest);
        double depth;
        if (rest.size && mp_text_misspelt_number(word)) {
            return refuse_number(from, word);
        }
        if (rest.size == 0 || !parse_number(i == 1 ? pair + 1 : &depth, word)) {
            break;
        }
        from->rest = rest;
    }
    return status;
}

static bool skip_option(mp_text *text)
{
    static const char *const with_one_word[] = {"-blendu", "-blendv",  "-boost", "-cc",
                                                "-texres", "-imfchan", "-type",  "-colorspace"};
    for (size_t i = 0; i < MP_COUNT_OF(with_one_word); i++) {
        if (take_keyword(text, with_one_word[i])) {
            take_word(text);
            return true;
        }
    }
    return false;
}

static mp_status take_map(statement *from, mp_mtl_material *material, mp_mtl_map_kind kind)
{
    mp_mtl_map map = {.scale = {1, 1}};
    mp_text *rest = &from->rest;
    mp_status status = MP_OK;
    while (status == MP_OK) {
        double ignored[2];
        if (take_keyword(rest, "-o")) {
            status = take_option_numbers(from, map.offset);
        } else if (take_keyword(rest, "-s")) {
            status = take_option_numbers(from, map.scale);
        } else if (take_keyword(rest, "-t") || take_keyword(rest, "-mm")) {
            status = take_option_numbers(from, ignored);
        } else if (take_keyword(rest, "-bm")) {
            status =
                take_number(from, kind == MP_MAP_NORMAL ? &material->normal_strength : ignored);
        } else if (take_keyword(rest, "-clamp")) {
            map.clamp = mp_text_equals_any_case(take_word(rest), "on");
        } else if (!skip_option(rest)) {
            break;
        }
    }
    map.path = *rest;
    material->maps[kind] = map;
    return status;
}

static const struct {
    const char *keyword;
    mp_mtl_map_kind kind;
} map_words[] = {
    {"map_Kd", MP_MAP_BASE_COLOR}, {"map_Ks", MP_MAP_SPECULAR},   {"map_Ns", MP_MAP_ROUGHNESS},
    {"map_Pr", MP_MAP_ROUGHNESS},  {"map_refl", MP_MAP_METALLIC}, {"refl", MP_MAP_METALLIC},
    {"map_Pm", MP_MAP_METALLIC},   {"map_Ps", MP_MAP_SHEEN},      {"map_Ke", MP_MAP_EMISSION},
    {"map_d", MP_MAP_ALPHA},       {"map_Bump", MP_MAP_NORMAL},   {"bump", MP_MAP_NORMAL},
    {"norm", MP_MAP_NORMAL},       {"map_Kn", MP_MAP_NORMAL},
};

/* ---- Materials ---- */

/* Values whose meaning depends on others. Here and in the material, NaN is "not given". */
typedef struct {
    double exponent, ambient, transparency, model, clearcoat;
} indirect_values;

static mp_status take_values(statement *from, mp_text keyword, mp_mtl_material *material,
                             indirect_values *indirect)
{
    const struct {
        const char *keyword;
        mp_status (*take)(statement *, double *);
        double *into;
    } words[] = {
        {"Kd", take_color, material->base_color},
        {"Ke", take_color, material->emission},
        {"Ks", take_grey, &material->specular},
        {"Ka", take_grey, &indirect->ambient},
        {"Tf", take_grey, &material->transmission},
        {"Ns", take_number, &indirect->exponent},
        {"Ni", take_number, &material->ior},
        {"d", take_number, &material->alpha},
        {"Tr", take_number, &indirect->transparency},
        {"illum", take_number, &indirect->model},
        {"Pr", take_number, &material->roughness},
        {"Pm", take_number, &material->metallic},
        {"Ps", take_number, &material->sheen},
        {"Pc", take_number, &indirect->clearcoat},
        {"Pcr", take_number, &material->coat_roughness},
        {"aniso", take_number, &material->anisotropy},
        {"anisor", take_number, &material->anisotropy_rotation},
    };
    for (size_t i = 0; i < MP_COUNT_OF(words); i++) {
        if (mp_text_equals_any_case(keyword, words[i].keyword)) {
            take_keyword(&from->rest, "-halo");
            return is_over(from) ? MP_OK : words[i].take(from, words[i].into);
        }
    }
    for (size_t i = 0; i < MP_COUNT_OF(map_words); i++) {
        if (mp_text_equals_any_case(keyword, map_words[i].keyword)) {
            mp_status status = take_map(from, material, map_words[i].kind);
            material->maps[map_words[i].kind].is_exponent =
                mp_text_equals_any_case(keyword, "map_Ns");
            return status;
        }
    }
    return MP_OK;
}

static double given_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* Tf is the colour of the light that passes, which says nothing of how much does. 3ds Max and Maya
 * write white there for an opaque material, and 3ds Max else repeats d. Only Blender's PBR
 * extension, which has Pr and no Tr, means the weight of transmission. */
static bool is_glass(const mp_mtl_material *material, const indirect_values *indirect,
                     bool refracts)
{
    bool is_weight = !isnan(material->roughness) && isnan(indirect->transparency);
    bool repeats_alpha = fabs(material->transmission - material->alpha) < 1e-4;
    return is_weight || refracts || !(material->transmission >= 1 || repeats_alpha);
}

/* Works out the inputs that the file did not state, as Blender's importer does. */
static void fill_in_defaults(mp_mtl_material *material, const indirect_values *indirect)
{
    double model = indirect->model;
    bool has_highlight = model == 2, reflects = model >= 3 && model <= 8;
    bool refracts = model == 6 || model == 7;
    if (!is_glass(material, indirect, refracts)) {
        material->transmission = 0;
    }
    double exponent = given_or(indirect->exponent, has_highlight ? 1000 : 0);
    material->roughness = given_or(material->roughness, 1 - sqrt(mp_saturate(exponent / 1000)));
    material->specular = given_or(material->specular, has_highlight ? 1 : 0);
    material->metallic =
        given_or(material->metallic, reflects ? given_or(indirect->ambient, 1) : 0);
    material->ior = given_or(material->ior, refracts ? 1 : 1.5);
    material->alpha = given_or(material->alpha, 1 - given_or(indirect->transparency, 0));
    material->coat = indirect->clearcoat / 4;
}

mp_status mp_mtl_read(mp_mtl_reader *reader, mp_mtl_material *material, bool *found,
                      mp_error *error)
{
    const double unset = (double)NAN;
    indirect_values indirect = {.exponent = unset, .ambient = unset, .transparency = unset};
    *material = (mp_mtl_material){.base_color = {0.8, 0.8, 0.8},
                                  .specular = unset,
                                  .roughness = unset,
                                  .metallic = unset,
                                  .ior = unset,
                                  .alpha = unset,
                                  .coat_roughness = 0.03,
                                  .normal_strength = 1};
    *found = false;
    while (reader->rest.size) {
        mp_mtl_reader before = *reader;
        statement next = take_statement(reader, error);
        mp_text keyword = take_word(&next.rest);
        if (mp_text_equals_any_case(keyword, "newmtl")) {
            if (*found) {
                *reader = before;
                break;
            }
            *found = true;
            material->name = next.rest;
        } else if (*found) {
            mp_status status = take_values(&next, keyword, material, &indirect);
            if (status != MP_OK) {
                return status;
            }
        }
    }
    fill_in_defaults(material, &indirect);
    return MP_OK;
}
