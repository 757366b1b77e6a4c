#include "gamecube/vmd_clip.h"

#include "base/endian.h"
#include "base/memory.h"

enum { WIDEST = 4 };
enum { HAS_HOLDS = 1 << WIDEST }; /* in a mask: each key also says whether it lasts to the next */

typedef struct {
    double c[WIDEST];
} value;

typedef struct {
    const mp_vmd_track *track;
    int width;
    bool is_rotation, is_choice;
    int pinned; /* the component that a quaternion is divided by, or -1 */
    unsigned mask;
    float step, base[WIDEST];
    uint16_t (*keys)[WIDEST]; /* for every frame */
} encoder;

static value load(const encoder *e, const float *floats)
{
    value v = {{0}};
    for (int i = 0; i < e->width; i++) {
        v.c[i] = floats[i];
    }
    return v;
}

static value wanted_at(const encoder *e, size_t frame)
{
    return load(e, e->track->values + frame * e->track->stride);
}

static value scaled(value v, double factor)
{
    return (value){{v.c[0] * factor, v.c[1] * factor, v.c[2] * factor, v.c[3] * factor}};
}

static double dot(value a, value b)
{
    return a.c[0] * b.c[0] + a.c[1] * b.c[1] + a.c[2] * b.c[2] + a.c[3] * b.c[3];
}

static value finished(const encoder *e, value v)
{
    return e->is_rotation ? scaled(v, 1 / sqrt(dot(v, v) + 1e-300)) : v;
}

/* Returns how far a vertex moves between two values. Unit quaternions differ by half their
 * angle. */
static double cost(const encoder *e, value a, value b)
{
    b = e->is_rotation && dot(a, b) < 0 ? scaled(b, -1) : b;
    value d = {{a.c[0] - b.c[0], a.c[1] - b.c[1], a.c[2] - b.c[2], a.c[3] - b.c[3]}};
    return sqrt(dot(d, d)) * (e->is_rotation ? 2 : 1) * e->track->leverage;
}

/* Chooses a quaternion component that stays large. A quaternion may have any length, so that
 * component can be scaled to a constant, and needs no keys. */
static int choose_pinned(const encoder *e)
{
    int best = -1;
    double best_least = 0.6;
    for (int i = 0; e->is_rotation && i < WIDEST; i++) {
        double sign = copysign(1, wanted_at(e, 0).c[i]);
        double least = 1;
        for (size_t frame = 0; frame < e->track->frame_count; frame++) {
            least = fmin(least, sign * wanted_at(e, frame).c[i]);
        }
        if (least > best_least) {
            best = i;
            best_least = least;
        }
    }
    return best;
}

static value stored_at(const encoder *e, size_t frame)
{
    value v = wanted_at(e, frame);
    return e->pinned < 0 ? v : scaled(v, 1 / fabs(v.c[e->pinned]));
}

static void choose_ranges(encoder *e)
{
    value low = stored_at(e, 0);
    value high = low;
    for (size_t frame = 1; frame < e->track->frame_count; frame++) {
        value v = stored_at(e, frame);
        for (int i = 0; i < e->width; i++) {
            low.c[i] = fmin(low.c[i], v.c[i]);
            high.c[i] = fmax(high.c[i], v.c[i]);
        }
    }
    double widest = 0;
    for (int i = 0; i < e->width; i++) {
        double range = high.c[i] - low.c[i];
        bool varies = range * e->track->leverage * (e->is_rotation ? 2 : 1) > e->track->budget;
        e->mask |= (unsigned)varies << i;
        e->base[i] = (float)(varies ? low.c[i] : low.c[i] + range / 2) + 0.0F;
        widest = varies ? fmax(widest, range) : widest;
    }
    e->step = e->is_choice ? 1 : (float)(widest / UINT16_MAX);
    e->mask = e->step > 0 ? e->mask : 0;
}

static void quantise(const encoder *e)
{
    for (size_t frame = 0; frame < e->track->frame_count; frame++) {
        value v = stored_at(e, frame);
        for (int i = 0; i < e->width; i++) {
            double key = e->mask >> i & 1 ? round((v.c[i] - e->base[i]) / e->step) : 0;
            e->keys[frame][i] = (uint16_t)fmin(fmax(key, 0), UINT16_MAX);
        }
    }
}

/* Tells whether the value jumps at the frame after this one. */
static bool holds(const encoder *e, size_t frame)
{
    return (e->is_choice || (e->track->holds && e->track->holds[frame])) &&
           cost(e, wanted_at(e, frame), wanted_at(e, frame + 1)) > e->track->budget;
}

static value played_at(const encoder *e, size_t first, size_t last, size_t frame)
{
    double share = last > first ? (double)(frame - first) / (double)(last - first) : 0;
    share = frame < last && holds(e, last - 1) ? 0 : share;
    value v = {{0}};
    for (int i = 0; i < e->width; i++) {
        double key = e->keys[first][i] + share * (e->keys[last][i] - e->keys[first][i]);
        v.c[i] = e->base[i] + e->step * key;
    }
    return finished(e, v);
}

static bool spans(const encoder *e, size_t first, size_t last)
{
    if (e->is_rotation && dot(wanted_at(e, first), wanted_at(e, last)) <= 0) {
        return false;
    }
    for (size_t frame = first + 1; frame < last; frame++) {
        if (holds(e, frame - 1) ||
            cost(e, wanted_at(e, frame), played_at(e, first, last, frame)) > e->track->budget) {
            return false;
        }
    }
    return true;
}

/* Finds the frame of the next key. It doubles the stretch and then halves the step, so that a long,
 * even motion does not take quadratic time. */
static size_t next_key(const encoder *e, size_t first)
{
    size_t last = first + 1;
    bool growing = true;
    for (size_t step = 1; step; step = growing ? 2 * step : step / 2) {
        bool fits = last + step < e->track->frame_count && spans(e, first, last + step);
        last += fits ? step : 0;
        growing = growing && fits;
    }
    return last;
}

static void store_played(const encoder *e, float *played, size_t frame, value v)
{
    for (int i = 0; played && i < e->width; i++) {
        played[frame * e->track->stride + (size_t)i] = (float)v.c[i];
    }
}

static void append_u16(mp_buffer *out, uint32_t number)
{
    uint8_t bytes[2];
    mp_store_be16(bytes, number);
    mp_buffer_append(out, bytes, sizeof bytes);
}

/* Appends a track's keys, and returns how many there are. */
static size_t append_keys(mp_buffer *out, float *played, uint16_t *frames, const encoder *e)
{
    size_t count = 1;
    frames[0] = 0;
    for (size_t first = 0; first + 1 < e->track->frame_count; first = frames[count++]) {
        size_t last = next_key(e, first);
        frames[count] = (uint16_t)last;
        for (size_t frame = first; frame <= last; frame++) {
            store_played(e, played, frame, played_at(e, first, last, frame));
        }
    }
    for (size_t key = 0; key < count; key++) {
        append_u16(out, frames[key]);
    }
    for (size_t key = 0; key < count; key++) {
        for (int i = 0; i < e->width; i++) {
            if (e->mask >> i & 1) {
                append_u16(out, e->keys[frames[key]][i]);
            }
        }
        if (e->mask & HAS_HOLDS) {
            append_u16(out, key + 1 < count && holds(e, frames[key + 1] - 1U));
        }
    }
    return count;
}

static void append_record(mp_buffer *out, const encoder *e, size_t key_count, size_t offset)
{
    uint8_t record[MP_VMD_TRACK_SIZE];
    uint8_t *at = mp_store_be16(record, e->track->node);
    *at++ = (uint8_t)e->track->channel;
    *at++ = (uint8_t)e->mask;
    at = mp_store_be32(mp_store_be32(at, (uint32_t)key_count), (uint32_t)offset);
    at = mp_store_be_float(at, key_count ? e->step : 0);
    for (int i = 0; i < WIDEST; i++) {
        at = mp_store_be_float(at, e->base[i]);
    }
    mp_buffer_append(out, record, sizeof record);
}

static void encode_constant(mp_vmd_clip *clip, float *played, const encoder *e)
{
    value constant = finished(e, load(e, e->base));
    value rest = load(e, e->track->rest);
    if (cost(e, constant, rest) > e->track->budget / 4) {
        append_record(&clip->tracks, e, 0, 0);
    } else {
        constant = rest;
    }
    for (size_t frame = 0; frame < e->track->frame_count; frame++) {
        store_played(e, played, frame, constant);
    }
}

mp_status mp_vmd_encode_track(mp_vmd_clip *clip, float *played, const mp_vmd_track *track)
{
    encoder e = {.track = track,
                 .is_rotation = track->channel == MP_VMD_ROTATION,
                 .is_choice = track->channel == MP_VMD_CHOICE};
    e.width = e.is_rotation || track->channel > MP_VMD_CHANNELS ? WIDEST : 3;
    e.pinned = choose_pinned(&e);
    choose_ranges(&e);
    if (!e.mask) {
        encode_constant(clip, played, &e);
        return mp_buffer_status(&clip->tracks);
    }
    for (size_t frame = 0; frame + 1 < track->frame_count; frame++) {
        e.mask |= holds(&e, frame) ? HAS_HOLDS : 0;
    }
    e.keys = mp_allocate_zeroed(track->frame_count, sizeof *e.keys);
    uint16_t *frames = mp_allocate(track->frame_count, sizeof *frames);
    bool has_room = e.keys && frames;
    if (has_room) {
        size_t offset = clip->keys.size;
        quantise(&e);
        size_t count = append_keys(&clip->keys, played, frames, &e);
        append_record(&clip->tracks, &e, count, offset);
        clip->key_count += count;
    }
    free((void *)e.keys);
    free(frames);
    return has_room && !clip->keys.out_of_memory ? mp_buffer_status(&clip->tracks)
                                                 : MP_OUT_OF_MEMORY;
}
