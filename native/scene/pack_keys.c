#include "scene/pack_keys.h"

typedef struct {
    const mp_frames *frames;
    bool are_shorts;
} stored_frames;

/* Reads a frame as the loader will, if it becomes a key. */
static void load_key(double *key, const stored_frames *stored, size_t frame)
{
    for (size_t i = 0; i < stored->frames->width; i++) {
        double value = stored->frames->values[frame * stored->frames->width + i];
        key[i] = stored->are_shorts ? (double)mp_key_short(value) / MP_KEY_SHORT_ONE
                                    : mp_key_float(value);
    }
}

/* Returns how far a frame is from a blend of two keys. */
static double error_at(const mp_frames *frames, size_t frame, const double *from, const double *to,
                       double share)
{
    double blend[MP_KEY_WIDTH], square = 0, error = 0;
    for (size_t i = 0; i < frames->width; i++) {
        blend[i] = from[i] + (to[i] - from[i]) * share;
        square += blend[i] * blend[i];
    }
    double scale = frames->is_rotation ? 1 / sqrt(square) : 1;
    for (size_t i = 0; i < frames->width; i++) {
        double difference = blend[i] * scale - frames->values[frame * frames->width + i];
        error += difference * difference;
    }
    return sqrt(error) * (frames->is_rotation ? 2 : 1); /* a quaternion holds half the angle */
}

/* Returns the largest error from one key to the next. It stops once that passes `limit`. */
static double span_error(const stored_frames *stored, size_t first, size_t last, double limit)
{
    const mp_frames *frames = stored->frames;
    double from[MP_KEY_WIDTH], to[MP_KEY_WIDTH], dot = 0;
    load_key(from, stored, first);
    load_key(to, stored, last);
    for (size_t i = 0; i < frames->width; i++) {
        dot += from[i] * to[i];
    }
    if (frames->is_rotation && last > first + 1 && dot < 0.1) {
        return INFINITY; /* the loader might take the other way round */
    }
    double worst = error_at(frames, last, to, to, 0);
    for (size_t frame = first; frame < last && worst <= limit; frame++) {
        double share = frames->is_stepped ? 0 : (double)(frame - first) / (double)(last - first);
        worst = fmax(worst, error_at(frames, frame, from, to, share));
    }
    return worst;
}

/* Finds a far frame that can be the next key: it doubles the step, then halves it. */
static size_t next_key(const stored_frames *stored, size_t first)
{
    double tolerance = stored->frames->tolerance;
    size_t good = first + 1, bad = stored->frames->frame_count;
    bool is_growing = true;
    while (bad - good > 1) {
        size_t doubled = 2 * good - first < bad ? 2 * good - first : bad - 1;
        size_t next = is_growing ? doubled : good + (bad - good) / 2;
        if (span_error(stored, first, next, tolerance) <= tolerance) {
            good = next;
        } else {
            bad = next;
            is_growing = false;
        }
    }
    return good;
}

/* Returns the largest error if each frame is its own key, or if `is_held` the first is the only
 * one. */
static double error_without_blending(const stored_frames *stored, bool is_held)
{
    double worst = 0, key[MP_KEY_WIDTH];
    for (size_t frame = 0; frame < stored->frames->frame_count; frame++) {
        load_key(key, stored, is_held ? 0 : frame);
        worst = fmax(worst, error_at(stored->frames, frame, key, key, 0));
    }
    return worst;
}

mp_keys mp_reduce_keys(uint32_t *kept, const mp_frames *frames)
{
    stored_frames stored = {frames, true};
    stored.are_shorts = error_without_blending(&stored, false) <= frames->tolerance / 2;
    mp_keys keys = {1, stored.are_shorts, error_without_blending(&stored, true)};
    kept[0] = 0;
    if (keys.error <= frames->tolerance || frames->frame_count == 1) {
        return keys;
    }
    keys.error = 0;
    for (size_t first = 0; first + 1 < frames->frame_count;) {
        size_t next = next_key(&stored, first);
        keys.error = fmax(keys.error, span_error(&stored, first, next, INFINITY));
        kept[keys.count++] = (uint32_t)next;
        first = next;
    }
    /* Tracks that keep every frame share their times, which may take less room. */
    size_t key_size = frames->width * (keys.are_shorts ? sizeof(int16_t) : sizeof(float));
    if (keys.count * (key_size + sizeof(float)) > frames->frame_count * key_size) {
        for (keys.count = 0; keys.count < frames->frame_count; keys.count++) {
            kept[keys.count] = (uint32_t)keys.count;
        }
        keys.error = error_without_blending(&stored, false);
    }
    return keys;
}
