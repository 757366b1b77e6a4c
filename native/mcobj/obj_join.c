#include "mcobj/obj_read.h"

#include "base/color.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/weld.h"

static void add_flaws(mp_obj_flaws *total, const mp_obj_flaws *more, size_t first_line)
{
    if (!total->count && more->count) {
        *total = *more;
        total->line += first_line;
    } else {
        total->count += more->count;
    }
}

static mp_status place_chunks(mp_obj_file *file, const mp_obj_chunk *const *chunks, mp_error *error)
{
    size_t line = 1;
    size_t elements = 0;
    for (size_t i = 0; i < file->chunk_count; i++) {
        const mp_obj_chunk *chunk = chunks[i];
        mp_status fault = chunk->status;
        if (fault != MP_OK) {
            return MP_FAIL(error, fault, "line %zu: %s", line + chunk->line_count,
                           chunk->error.message);
        }
        file->chunks[i] = (mp_obj_placed_chunk){.chunk = chunk};
        for (int kind = 0; kind < MP_OBJ_FLAW_KINDS; kind++) {
            add_flaws(file->flaws + kind, chunk->flaws + kind, line);
        }
        elements += chunk->corners.size / sizeof(mp_obj_corner) + chunk->edges.size / 4;
        bool fits = elements <= MP_OBJ_MAX_COUNT;
        for (int list = 0; list < MP_OBJ_LISTS; list++) {
            file->chunks[i].before[list] = (int32_t)file->counts[list];
            file->counts[list] += chunk->counts[list];
            fits = fits && file->counts[list] <= MP_OBJ_MAX_COUNT;
        }
        if (!fits) {
            return MP_FAIL(error, MP_OUT_OF_RANGE,
                           "over 536,870,912 vertices or corners; export the world in parts");
        }
        if (!file->unknown_count && chunk->unknown_count) {
            file->first_unknown_line = line + chunk->first_unknown_line;
        }
        file->unknown_count += chunk->unknown_count;
        line += chunk->line_count;
    }
    return MP_OK;
}

static void *join_list(const mp_obj_file *file, mp_obj_list list, size_t entry_size)
{
    char *joined = mp_allocate(file->counts[list], entry_size);
    for (size_t i = 0; joined && i < file->chunk_count; i++) {
        const mp_buffer *part = &file->chunks[i].chunk->lists[list];
        if (part->size) {
            memcpy(joined + (size_t)file->chunks[i].before[list] * entry_size, part->data,
                   part->size);
        }
    }
    return joined;
}

/* Colours run from 0 to 1, but some scanners write whole numbers up to 255. Returns the value that
 * means full brightness, or 0 if there are no colours. */
static float full_color(const mp_obj_file *file)
{
    bool any = false;
    bool all_whole = true;
    float highest = 0;
    for (size_t i = 0; i < file->chunk_count; i++) {
        const mp_buffer *colors = &file->chunks[i].chunk->colors;
        const float *values = (const void *)colors->data;
        any = any || file->chunks[i].chunk->paint.size;
        for (size_t k = 0; k < colors->size / sizeof *values; k++) {
            any = true;
            all_whole = all_whole && values[k] == floorf(values[k]);
            highest = values[k] > highest ? values[k] : highest;
        }
    }
    return all_whole && highest > 1 ? 255.0F : (float)any;
}

static mp_status join_colors(mp_obj_file *file)
{
    float full = full_color(file);
    if (full == 0) {
        return MP_OK;
    }
    float *out = file->colors = mp_allocate(file->counts[MP_OBJ_POSITION], 4 * sizeof *out);
    for (size_t i = 0; out && i < file->chunk_count; i++) {
        const mp_obj_chunk *chunk = file->chunks[i].chunk;
        const float *values = (const void *)chunk->colors.data;
        for (size_t k = 0; k < 4 * chunk->counts[MP_OBJ_POSITION]; k++) {
            bool is_set = k < chunk->colors.size / sizeof *values && values[k] >= 0;
            double value = is_set ? values[k] / full : 1;
            *out++ = (float)(k % 4 == 3 ? mp_saturate(value) : mp_linear_from_srgb(value));
        }
    }
    return file->colors ? MP_OK : MP_OUT_OF_MEMORY;
}

/* Gives each block of #MRGB colours to as many vertices before it, from the last one backwards. */
static void join_paint(const mp_obj_file *file)
{
    size_t block_end = 0, vertex = 0;
    for (size_t i = file->chunk_count; i-- > 0;) {
        const mp_obj_placed_chunk *placed = file->chunks + i;
        const mp_obj_paint *paint = (const void *)placed->chunk->paint.data;
        for (size_t k = placed->chunk->paint.size / sizeof *paint; k-- > 0;) {
            size_t end = (size_t)placed->before[MP_OBJ_POSITION] + paint[k].positions_before;
            if (end != block_end) {
                vertex = block_end = end;
            }
            if (vertex) {
                float *color = file->colors + 4 * --vertex;
                for (size_t channel = 0; channel < 3; channel++) {
                    color[channel] = (float)mp_linear_from_srgb(paint[k].rgb[channel] / 255.0);
                }
            }
        }
    }
}

static void finish_lists(mp_obj_file *file)
{
    mp_bounds bounds = file->counts[MP_OBJ_POSITION] ? mp_bounds_empty() : (mp_bounds){0};
    for (size_t i = 0; i < file->counts[MP_OBJ_POSITION]; i++) {
        const double *xyz = file->positions + 3 * i;
        bounds = mp_bounds_with(bounds, (mp_vec3){xyz[0], xyz[1], xyz[2]});
    }
    file->bounds = bounds;
    for (size_t i = 0; i < file->counts[MP_OBJ_NORMAL]; i++) {
        float *normal = file->normals + 3 * i;
        mp_vec3_store(normal, mp_vec3_unit(mp_vec3_load(normal), (mp_vec3){0}));
    }
}

/* Returns the name's number, adding it if it is new. Its row in `known` is its hash, and how many
 * others had that hash before. */
static int32_t number_name(mp_obj_file *file, mp_welder *known, mp_text name)
{
    if (!name.size) {
        return MP_OBJ_NONE;
    }
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (size_t i = 0; i < name.size; i++) {
        hash = (hash ^ (uint8_t)name.data[i]) * 0x100000001B3;
    }
    for (uint32_t row[3] = {(uint32_t)hash, (uint32_t)(hash >> 32), 0};; row[2]++) {
        size_t number = mp_weld(known, row, 3);
        if (number == file->names.size / sizeof name) {
            mp_buffer_append(&file->names, &name, sizeof name);
        }
        if (known->out_of_memory || file->names.out_of_memory || !file->names.data) {
            return MP_OBJ_NONE;
        }
        mp_text other = ((const mp_text *)(const void *)file->names.data)[number];
        if (other.size == name.size && memcmp(other.data, name.data, name.size) == 0) {
            return (int32_t)number;
        }
    }
}

static void end_run(mp_obj_file *file, mp_obj_run *run, size_t face_end, size_t edge_end)
{
    run->face_count = (int32_t)face_end - run->first_face;
    run->edge_count = (int32_t)edge_end - run->first_edge;
    if (run->face_count || run->edge_count) {
        mp_buffer_append(&file->runs, run, sizeof *run);
    }
    run->first_face = (int32_t)face_end;
    run->first_edge = (int32_t)edge_end;
}

static void apply(mp_obj_file *file, mp_welder *known, mp_obj_run *run, mp_obj_word word,
                  mp_text text)
{
    switch (word) {
    case MP_OBJ_OBJECT:
        run->object += run->object < INT32_MAX;
        run->object_name = number_name(file, known, text);
        run->group = MP_OBJ_NONE;
        break;
    case MP_OBJ_GROUP:
        run->group = number_name(file, known, text);
        break;
    case MP_OBJ_MATERIAL:
        run->material = number_name(file, known, text);
        break;
    case MP_OBJ_SMOOTH: /* a group's number, or "on" */
        run->smooth = mp_text_equals_any_case(text, "on") ||
                      (text.size && text.data[0] >= '1' && text.data[0] <= '9');
        break;
    case MP_OBJ_LIBRARY:
        if (text.size) {
            mp_buffer_append(&file->libraries, &text, sizeof text);
        }
        break;
    }
}

static mp_status find_runs(mp_obj_file *file)
{
    mp_welder known = {0};
    mp_obj_run run = {.object_name = MP_OBJ_NONE, .group = MP_OBJ_NONE, .material = MP_OBJ_NONE};
    for (size_t i = 0; i < file->chunk_count; i++) {
        const mp_obj_chunk *chunk = file->chunks[i].chunk;
        const mp_obj_statement *statements = (const void *)chunk->statements.data;
        run.chunk = (int32_t)i;
        run.first_face = run.first_edge = 0;
        for (size_t k = 0; k < chunk->statements.size / sizeof *statements; k++) {
            const mp_obj_statement *s = statements + k;
            end_run(file, &run, s->faces_before, s->edges_before);
            mp_text text = {s->text_size ? chunk->texts.data + s->text_start : "", s->text_size};
            apply(file, &known, &run, s->word, text);
        }
        end_run(file, &run, chunk->face_ends.size / sizeof(uint32_t),
                chunk->edges.size / (2 * sizeof(int32_t)));
    }
    bool failed = known.out_of_memory || file->names.out_of_memory || file->runs.out_of_memory ||
                  file->libraries.out_of_memory;
    mp_welder_free(&known);
    return failed ? MP_OUT_OF_MEMORY : MP_OK;
}

mp_status mp_obj_join(mp_obj_file *file, const mp_obj_chunk *const *chunks, size_t count,
                      mp_error *error)
{
    *file = (mp_obj_file){.chunks = mp_allocate_zeroed(count, sizeof *file->chunks),
                          .chunk_count = count};
    mp_status status = file->chunks ? place_chunks(file, chunks, error) : MP_OUT_OF_MEMORY;
    status = status == MP_OK ? mp_obj_repair_indices(file) : status;
    if (status != MP_OK) {
        return status;
    }
    file->positions = join_list(file, MP_OBJ_POSITION, 3 * sizeof(double));
    file->uvs = join_list(file, MP_OBJ_UV, 2 * sizeof(float));
    file->normals = join_list(file, MP_OBJ_NORMAL, 3 * sizeof(float));
    if (!file->positions || !file->uvs || !file->normals) {
        return MP_OUT_OF_MEMORY;
    }
    finish_lists(file);
    status = join_colors(file);
    if (file->colors) {
        join_paint(file);
    }
    status = status == MP_OK ? find_runs(file) : status;
    return status == MP_OK ? mp_obj_flag_faces(file) : status;
}

void mp_obj_file_free(mp_obj_file *file)
{
    mp_obj_free_repairs(file);
    free(file->chunks);
    free(file->positions);
    free(file->uvs);
    free(file->normals);
    free(file->colors);
    free(file->face_flags);
    mp_buffer_free(&file->runs);
    mp_buffer_free(&file->names);
    mp_buffer_free(&file->libraries);
    *file = (mp_obj_file){0};
}
