/* The numbers are libogc's. */
#include "gamecube/tev_stages.h"

#include <string.h>

enum { TEXCOORD, MAP, CHANNEL, KONST_COLOR, KONST_ALPHA, COLOR = 6, ALPHA = 15 };
enum { OPERATOR = 4, BIAS, SCALE, CLAMP, DESTINATION };
enum { UNUSED = 255, CHANNEL_0 = 4, PREVIOUS = 0 };
enum { KONST_ONE = 0, WHOLE_KONST = 0x0C, KONST_COMPONENT = 0x10 };
enum { C_TEXTURE = 8, C_CHANNEL = 10, C_ONE = 12, C_KONST = 14, C_ZERO = 15 };
enum { A_TEXTURE = 4, A_CHANNEL = 5, A_KONST = 6, A_ZERO = 7 };

mp_tev_value mp_tev_konst_color(int k)
{
    return (mp_tev_value){.source = MP_TEV_FROM_KONST, .index = WHOLE_KONST + k};
}

static mp_tev_value grey_konst(int selection)
{
    return (mp_tev_value){.source = MP_TEV_FROM_KONST, .index = selection, .is_alpha = true};
}

mp_tev_value mp_tev_own_konst(int k, bool is_color)
{
    return is_color ? mp_tev_konst_color(k) : grey_konst(KONST_COMPONENT + 4 * 3 + k);
}

/* Takes the alphas first, and then the colours from the last, to leave whole colours free. */
static mp_tev_value grey_constant(mp_tev_emitter *e, uint8_t level)
{
    static const uint8_t eighths[] = {255, 223, 191, 159, 128, 96, 64, 32};
    if (!level) {
        return (mp_tev_value){0};
    }
    for (int i = 0; i < 8; i++) {
        if (level == eighths[i]) {
            return grey_konst(i);
        }
    }
    for (int i = 0; i < 4 * MP_TEV_KONSTS; i++) {
        int k = i < MP_TEV_KONSTS ? i : MP_TEV_KONSTS - 1 - (i - MP_TEV_KONSTS) / 3;
        int component = i < MP_TEV_KONSTS ? 3 : (i - MP_TEV_KONSTS) % 3;
        if (!e->konst_taken[k][component] ||
            (!e->konst_changes[k] && e->program->konsts[k][component] == level)) {
            e->konst_taken[k][component] = true;
            e->program->konsts[k][component] = level;
            return grey_konst(KONST_COMPONENT + 4 * component + k);
        }
    }
    e->has_failed = true;
    return (mp_tev_value){0};
}

mp_tev_value mp_tev_constant(mp_tev_emitter *e, const uint8_t rgb[3])
{
    if (rgb[0] == rgb[1] && rgb[0] == rgb[2]) {
        return grey_constant(e, rgb[0]);
    }
    for (int k = 0; k < MP_TEV_KONSTS; k++) {
        bool *taken = e->konst_taken[k];
        if (!taken[0] || (!e->konst_changes[k] && !memcmp(e->program->konsts[k], rgb, 3))) {
            taken[0] = taken[1] = taken[2] = true;
            memcpy(e->program->konsts[k], rgb, 3);
            return mp_tev_konst_color(k);
        }
    }
    e->has_failed = true;
    return (mp_tev_value){0};
}

void mp_tev_hold(mp_tev_emitter *e, mp_tev_value value, int count)
{
    if (value.source == MP_TEV_FROM_REGISTER) {
        e->holds[value.is_alpha][value.index] += count;
    }
}

static bool is_one(mp_tev_value value)
{
    return value.source == MP_TEV_FROM_KONST && value.index == KONST_ONE;
}

static bool fits_alpha(mp_tev_value value)
{
    return value.is_alpha || value.source == MP_TEV_FROM_ZERO;
}

static uint8_t color_input(mp_tev_value value)
{
    switch (value.source) {
    case MP_TEV_FROM_KONST:
        return is_one(value) ? C_ONE : C_KONST;
    case MP_TEV_FROM_TEXTURE:
        return (uint8_t)(C_TEXTURE + value.is_alpha);
    case MP_TEV_FROM_CHANNEL:
        return (uint8_t)(C_CHANNEL + value.is_alpha);
    case MP_TEV_FROM_REGISTER:
        return (uint8_t)(2 * value.index + value.is_alpha);
    default:
        return C_ZERO;
    }
}

static uint8_t alpha_input(mp_tev_value value)
{
    static const uint8_t inputs[] = {A_ZERO, A_KONST, A_TEXTURE, A_CHANNEL};
    return value.source == MP_TEV_FROM_REGISTER ? (uint8_t)value.index : inputs[value.source];
}

static uint8_t *last_stage(const mp_tev_emitter *e)
{
    return e->program->stages[e->program->stage_count - 1];
}

/* Adds a stage that changes nothing. */
static void add_stage(mp_tev_emitter *e)
{
    static const uint8_t idle[MP_TEV_STAGE_SIZE] = {[TEXCOORD] = UNUSED,
                                                    UNUSED,
                                                    UNUSED,
                                                    [COLOR] = C_ZERO,
                                                    C_ZERO,
                                                    C_ZERO,
                                                    [COLOR + CLAMP] = 1,
                                                    [ALPHA] = A_ZERO,
                                                    A_ZERO,
                                                    A_ZERO,
                                                    [ALPHA + CLAMP] = 1};
    if (e->program->stage_count == MP_TEV_MAX_STAGES) {
        e->has_failed = true;
    } else {
        e->program->stage_count++;
    }
    memcpy(last_stage(e), idle, sizeof idle);
    e->has_alpha_operation = e->has_color_operation = false;
}

/* Tells whether the last stage's alpha combiner is free to read these. */
static bool can_share_stage(const mp_tev_emitter *e, const mp_tev_value inputs[4])
{
    if (!e->program->stage_count || e->has_alpha_operation) {
        return false;
    }
    const uint8_t *stage = last_stage(e);
    for (size_t i = 0; i < 4; i++) {
        mp_tev_value v = inputs[i];
        if ((v.source == MP_TEV_FROM_TEXTURE && stage[MAP] != UNUSED && stage[MAP] != v.index) ||
            (v.source == MP_TEV_FROM_CHANNEL && stage[CHANNEL] != UNUSED &&
             stage[CHANNEL] != CHANNEL_0 + v.index)) {
            return false;
        }
    }
    return true;
}

static mp_tev_value take_register(mp_tev_emitter *e, bool is_alpha)
{
    int index = 0;
    while (index < MP_TEV_REGISTERS - 1 && e->holds[is_alpha][index]) {
        index++;
    }
    e->has_failed |= e->holds[is_alpha][index] != 0;
    e->holds[is_alpha][index] = 1;
    return (mp_tev_value){.source = MP_TEV_FROM_REGISTER, .index = index, .is_alpha = is_alpha};
}

/* Writes an operation whose inputs one stage can read. */
static mp_tev_value write_operation(mp_tev_emitter *e, const mp_tev_value inputs[4],
                                    mp_tev_operator op, int shift, bool in_alpha)
{
    if (!in_alpha || !can_share_stage(e, inputs)) {
        add_stage(e);
    }
    *(in_alpha ? &e->has_alpha_operation : &e->has_color_operation) = true;
    uint8_t *stage = last_stage(e);
    uint8_t *combiner = stage + (in_alpha ? ALPHA : COLOR);
    for (size_t i = 0; i < 4; i++) {
        mp_tev_value v = inputs[i];
        combiner[i] = in_alpha ? alpha_input(v) : color_input(v);
        if (v.source == MP_TEV_FROM_TEXTURE) {
            stage[TEXCOORD] = stage[MAP] = (uint8_t)v.index;
        } else if (v.source == MP_TEV_FROM_CHANNEL) {
            stage[CHANNEL] = (uint8_t)(CHANNEL_0 + v.index);
        } else if (v.source == MP_TEV_FROM_KONST && !is_one(v)) {
            stage[in_alpha ? KONST_ALPHA : KONST_COLOR] = (uint8_t)v.index;
        }
        mp_tev_hold(e, v, v.is_spent ? -1 : 0);
    }
    mp_tev_value result = take_register(e, in_alpha);
    combiner[OPERATOR] = (uint8_t)op;
    combiner[SCALE] = (uint8_t)shift;
    combiner[DESTINATION] = (uint8_t)result.index;
    return result;
}

static mp_tev_value copy(mp_tev_emitter *e, mp_tev_value value, bool in_alpha)
{
    const mp_tev_value inputs[4] = {[3] = value};
    return write_operation(e, inputs, MP_TEV_PLUS, 0, in_alpha);
}

static bool all_fit_alpha(const mp_tev_value *values, size_t count)
{
    bool fit = true;
    for (size_t i = 0; i < count; i++) {
        fit &= fits_alpha(values[i]);
    }
    return fit;
}

void mp_tev_separate(mp_tev_emitter *e, mp_tev_value *values, size_t count)
{
    /* The colour combiner has an input for 1, which the alpha combiner takes as its konst. */
    bool has_one = !all_fit_alpha(values, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t later = i + 1; later < count; later++) {
            mp_tev_value a = values[i];
            mp_tev_value b = values[later];
            if (a.source == b.source && a.index != b.index && a.source != MP_TEV_FROM_REGISTER &&
                !(has_one && (is_one(a) || is_one(b)))) {
                values[i] = copy(e, a, a.is_alpha);
            }
        }
    }
}

mp_tev_value mp_tev_emit(mp_tev_emitter *e, mp_tev_operation operation)
{
    const mp_tev_value given[4] = {operation.a, operation.b, operation.c, operation.d};
    mp_tev_value inputs[4];
    memcpy(inputs, given, sizeof inputs);
    mp_tev_separate(e, inputs, 4);
    for (size_t i = 0; i < 4; i++) {
        inputs[i].is_spent |= inputs[i].source != given[i].source;
    }
    bool in_alpha = all_fit_alpha(inputs, 4) && operation.op != MP_TEV_IF_GREATER;
    return write_operation(e, inputs, operation.op, operation.shift, in_alpha);
}

void mp_tev_output(mp_tev_emitter *e, mp_tev_value value, bool as_alpha)
{
    size_t destination = (as_alpha ? ALPHA : COLOR) + DESTINATION;
    bool is_fresh = value.source == MP_TEV_FROM_REGISTER && value.is_alpha == as_alpha &&
                    (as_alpha ? e->has_alpha_operation : e->has_color_operation) &&
                    last_stage(e)[destination] == value.index;
    e->has_failed |= as_alpha && !fits_alpha(value);
    if (!is_fresh) {
        copy(e, mp_tev_spent(value), as_alpha);
    }
    last_stage(e)[destination] = PREVIOUS;
}
