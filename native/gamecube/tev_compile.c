/* Blender computes in linear light, and the TEV on sRGB bytes. So mixes and sums get stages that
 * correct them. Products, which come out nearly the same either way, get them if there is room. */
#include "base/color.h"
#include "gamecube/tev_stages.h"

#include <math.h>

typedef mp_tev_value value;

typedef struct {
    mp_tev_emitter emitter;
    const mp_tev_graph *graph;
    bool corrects_products;
    int uses[MP_TEV_MAX_TERMS];
    bool is_known[MP_TEV_MAX_TERMS];
    value known[MP_TEV_MAX_TERMS];
} compiler;

#define EMIT(e, ...) mp_tev_emit(e, (mp_tev_operation){__VA_ARGS__})

static int operand_count(int kind)
{
    return kind == MP_TEV_MIX ? 3 : kind > MP_TEV_SCALE ? 2 : kind == MP_TEV_SCALE;
}

static uint8_t to_byte(double level, bool as_srgb)
{
    return (uint8_t)lround(255 * (as_srgb ? mp_srgb_from_linear(level) : mp_saturate(level)));
}

static value grey(mp_tev_emitter *e, double level)
{
    uint8_t byte = to_byte(level, false);
    return mp_tev_constant(e, (const uint8_t[]){byte, byte, byte});
}

/* The functions that return a value give up one hold on each value that they take. */

static value multiply(mp_tev_emitter *e, value a, value b)
{
    return EMIT(e, .b = mp_tev_spent(a), .c = mp_tev_spent(b));
}

/* Multiplies two sRGB colours as light does. The plain product is too bright by the offset of
 * sRGB's curve, 0.055 / 1.055, times (1 - a) (1 - b). */
static value multiply_light(mp_tev_emitter *e, value a, value b)
{
    value v[] = {a, b};
    mp_tev_separate(e, v, 2);
    value excess = EMIT(e, .a = grey(e, 0.055 / 1.055), .c = v[0]);
    value product = EMIT(e, .b = mp_tev_spent(v[0]), .c = v[1]);
    return EMIT(e, .a = mp_tev_spent(excess), .c = mp_tev_spent(v[1]), .d = mp_tev_spent(product),
                .op = MP_TEV_MINUS);
}

static value scale(mp_tev_emitter *e, value a, double gain)
{
    while (gain > 4 && !e->has_failed) {
        a = EMIT(e, .d = mp_tev_spent(a), .shift = 2);
        gain /= 4;
    }
    int shift = gain > 2 ? 2 : gain > 1;
    return EMIT(e, .b = mp_tev_spent(a), .c = grey(e, ldexp(gain, -shift)), .shift = shift);
}

/* Adds two sRGB colours as light adds up: the larger, and half of what the smaller has beyond a
 * quarter of that. */
static value add_light(mp_tev_emitter *e, value a, value b)
{
    value v[] = {a, b};
    mp_tev_separate(e, v, 2);
    value excess = EMIT(e, .a = v[1], .d = v[0], .op = MP_TEV_MINUS);
    value smaller = EMIT(e, .a = excess, .d = mp_tev_spent(v[0]), .op = MP_TEV_MINUS);
    value larger = EMIT(e, .a = mp_tev_spent(excess), .d = mp_tev_spent(v[1]));
    value beyond =
        EMIT(e, .b = larger, .c = grey(e, 0.25), .d = mp_tev_spent(smaller), .op = MP_TEV_MINUS);
    return EMIT(e, .b = mp_tev_spent(beyond), .c = grey(e, 0.5), .d = mp_tev_spent(larger));
}

/* Mixes two sRGB colours as light mixes. The plain mix m is too dark by about 2 (1 - m) times the
 * variance t (1 - t) (a - b)^2, which equals m x (the mix the other way round) - a b. */
static value mix_light(mp_tev_emitter *e, value a, value b, value share)
{
    value v[] = {a, share, b};
    mp_tev_separate(e, v, 3);
    value mixed = EMIT(e, .a = v[0], .b = v[2], .c = v[1]);
    value reversed = EMIT(e, .a = v[2], .b = v[0], .c = mp_tev_spent(v[1]));
    value product = EMIT(e, .b = mp_tev_spent(reversed), .c = mixed);
    value lack = EMIT(e, .b = mp_tev_spent(v[0]), .c = mp_tev_spent(v[2]),
                      .d = mp_tev_spent(product), .op = MP_TEV_MINUS, .shift = 1);
    return EMIT(e, .a = mp_tev_spent(lack), .c = mixed, .d = mp_tev_spent(mixed));
}

static value light_ramp(mp_tev_emitter *e, const mp_tev_term *term)
{
    value light = {.source = MP_TEV_FROM_CHANNEL};
    double low = mp_srgb_from_hdr(fmax(term->value[0], 0));
    double high = mp_srgb_from_hdr(fmax(term->value[1], 0));
    if (!(high - low > 1.0 / 255)) {
        return EMIT(e, .a = light, .b = grey(e, low), .c = grey(e, 1), .op = MP_TEV_IF_GREATER);
    }
    return scale(e, EMIT(e, .a = grey(e, low), .d = light, .op = MP_TEV_MINUS), 1 / (high - low));
}

static value compute(compiler *c, const mp_tev_term *term, const value in[3])
{
    mp_tev_emitter *e = &c->emitter;
    bool is_color = term->is_color;
    switch (term->kind) {
    case MP_TEV_CONSTANT:
        if (term->operands[0]) {
            return mp_tev_own_konst(term->operands[0] - 1, is_color);
        }
        return mp_tev_constant(e, (const uint8_t[]){to_byte(term->value[0], is_color),
                                                    to_byte(term->value[1], is_color),
                                                    to_byte(term->value[2], is_color)});
    case MP_TEV_TEXTURE:
    case MP_TEV_TEXTURE_ALPHA:
        return (value){MP_TEV_FROM_TEXTURE, term->operands[0], term->kind != MP_TEV_TEXTURE, false};
    case MP_TEV_PAINT:
    case MP_TEV_PAINT_ALPHA:
        return (value){MP_TEV_FROM_CHANNEL, term->operands[0], term->kind != MP_TEV_PAINT, false};
    case MP_TEV_LIGHT_RAMP:
        return light_ramp(e, term);
    case MP_TEV_SCALE:
        return scale(e, in[0], is_color ? pow(term->value[0], 1 / 2.2) : term->value[0]);
    case MP_TEV_MULTIPLY:
        return (is_color && c->corrects_products ? multiply_light : multiply)(e, in[0], in[1]);
    case MP_TEV_ADD:
        return is_color ? add_light(e, in[0], in[1])
                        : EMIT(e, .a = mp_tev_spent(in[1]), .d = mp_tev_spent(in[0]));
    case MP_TEV_SUBTRACT:
        return EMIT(e, .a = mp_tev_spent(in[1]), .d = mp_tev_spent(in[0]), .op = MP_TEV_MINUS);
    default:
        /* A ramp of the light is in sRGB itself, or has nothing between its ends. */
        if (is_color && c->graph->terms[term->operands[2]].kind != MP_TEV_LIGHT_RAMP) {
            return mix_light(e, in[0], in[1], in[2]);
        }
        return EMIT(e, .a = mp_tev_spent(in[0]), .b = mp_tev_spent(in[1]),
                    .c = mp_tev_spent(in[2]));
    }
}

/* Returns a term's value, with a hold for each of its uses. Operands are earlier terms, which
 * bounds the depth. */
static value evaluate(compiler *c, int index) /* NOLINT(misc-no-recursion) */
{
    if (!c->is_known[index]) {
        const mp_tev_term *term = c->graph->terms + index;
        value inputs[3] = {0};
        for (int i = 0; i < operand_count(term->kind); i++) {
            inputs[i] = evaluate(c, term->operands[i]);
        }
        c->known[index] = compute(c, term, inputs);
        c->is_known[index] = true;
        mp_tev_hold(&c->emitter, c->known[index], c->uses[index] - 1);
    }
    return c->known[index];
}

/* Sets aside the konsts of the constants that clips change. */
static void reserve_konsts(mp_tev_emitter *e, const mp_tev_graph *graph)
{
    for (const mp_tev_term *t = graph->terms; t < graph->terms + graph->term_count; t++) {
        for (int i = 0; t->kind == MP_TEV_CONSTANT && t->operands[0] && i < 4; i++) {
            int k = t->operands[0] - 1;
            e->konst_taken[k][i] = e->konst_changes[k] = true;
            e->program->konsts[k][i] = to_byte(t->value[i % 3], i < 3);
        }
    }
}

static void count_uses(int uses[MP_TEV_MAX_TERMS], const mp_tev_graph *graph)
{
    uses[graph->color]++;
    uses[graph->alpha]++;
    if (graph->glow != MP_TEV_ABSENT) {
        uses[graph->glow]++;
    }
    for (int index = graph->term_count - 1; index >= 0; index--) {
        const mp_tev_term *term = graph->terms + index;
        for (int i = 0; uses[index] && i < operand_count(term->kind); i++) {
            uses[term->operands[i]]++;
        }
    }
}

static bool compile(mp_tev_program *program, const mp_tev_graph *graph, bool is_shaded,
                    bool corrects_products)
{
    *program = (mp_tev_program){0};
    compiler c = {.emitter = {.program = program}, .graph = graph};
    c.corrects_products = corrects_products;
    mp_tev_emitter *e = &c.emitter;
    count_uses(c.uses, graph);
    reserve_konsts(e, graph);
    value color = evaluate(&c, graph->color);
    if (is_shaded) {
        color = multiply(e, color, (value){.source = MP_TEV_FROM_CHANNEL});
    }
    if (graph->glow != MP_TEV_ABSENT) {
        color = add_light(e, color, evaluate(&c, graph->glow));
    }
    mp_tev_output(e, color, false);
    mp_tev_output(e, evaluate(&c, graph->alpha), true);
    return !e->has_failed;
}

bool mp_tev_compile(mp_tev_program *program, const mp_tev_graph *graph, bool is_shaded)
{
    return compile(program, graph, is_shaded, true) || compile(program, graph, is_shaded, false);
}

void mp_tev_add_glow(mp_tev_program *program, int map, int konst)
{
    mp_tev_emitter e = {.program = program, .holds = {{1}, {1}}};
    value texture = {.source = MP_TEV_FROM_TEXTURE, .index = map};
    value glow = map == MP_TEV_ABSENT     ? mp_tev_konst_color(konst)
                 : konst == MP_TEV_ABSENT ? texture
                                          : multiply(&e, texture, mp_tev_konst_color(konst));
    mp_tev_output(&e, add_light(&e, (value){.source = MP_TEV_FROM_REGISTER}, glow), false);
}

static bool is_below(int index, int count)
{
    return index >= 0 && index < count;
}

bool mp_tev_is_valid(const mp_tev_graph *graph)
{
    int count = graph->term_count;
    bool valid = is_below(count, MP_TEV_MAX_TERMS + 1) &&
                 is_below(graph->map_count, MP_TEV_MAX_MAPS + 1) && is_below(graph->color, count) &&
                 is_below(graph->alpha, count) &&
                 (graph->glow == MP_TEV_ABSENT || is_below(graph->glow, count)) &&
                 is_below(graph->blend, MP_TEV_MULTIPLIES + 1);
    for (int i = 0; valid && i < graph->map_count; i++) {
        int uv_set = graph->maps[i].uv_set;
        valid = uv_set == MP_TEV_ABSENT || is_below(uv_set, MP_TEV_MAX_MAPS);
    }
    for (int index = 0; valid && index < count; index++) {
        const mp_tev_term *term = graph->terms + index;
        int kind = term->kind;
        valid = is_below(kind, MP_TEV_KIND_COUNT) &&
                isfinite(term->value[0] + term->value[1] + term->value[2]);
        if (kind == MP_TEV_TEXTURE || kind == MP_TEV_TEXTURE_ALPHA) {
            valid &= is_below(term->operands[0], graph->map_count);
        } else if (kind == MP_TEV_PAINT || kind == MP_TEV_PAINT_ALPHA) {
            valid &= is_below(term->operands[0], 2);
        } else if (kind == MP_TEV_CONSTANT) {
            valid &= is_below(term->operands[0], MP_TEV_KONSTS + 1);
        }
        for (int i = 0; valid && i < operand_count(kind); i++) {
            valid = is_below(term->operands[i], index);
        }
    }
    return valid;
}

mp_tev_needs mp_tev_find_needs(const mp_tev_graph *graph)
{
    mp_tev_needs needs = {0};
    for (int i = 0; i < graph->map_count; i++) {
        int uv_set = graph->maps[i].uv_set;
        needs.view_normal |= uv_set == MP_TEV_ABSENT;
        needs.uv_sets = uv_set < needs.uv_sets ? needs.uv_sets : uv_set + 1;
    }
    for (const mp_tev_term *t = graph->terms; t < graph->terms + graph->term_count; t++) {
        needs.light |= t->kind == MP_TEV_LIGHT_RAMP;
        if (t->kind == MP_TEV_PAINT) {
            needs.paint[t->operands[0]] = true;
        } else if (t->kind == MP_TEV_PAINT_ALPHA) {
            needs.paint_alpha[t->operands[0]] = true;
        }
    }
    return needs;
}
