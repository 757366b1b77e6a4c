#include "gamecube/vmd_write.h"

#include "base/endian.h"

/* GX drops a vertex whose index is all ones, so an array has one entry less than its index could
 * count. */
enum { MAX_SHORT_ENTRIES = 255, MAX_ENTRIES = 65535 };

/* The part of an array that one primitive uses. */
typedef struct {
    uint32_t *entries; /* rows of the pool, by first use */
    uint32_t *places;  /* for each row of the pool, its entry + 1, or 0 */
    size_t count;
} array_part;

typedef struct {
    const mp_vmd_mesh_job *job;
    mp_gx_array arrays[MP_GX_MAX_ATTRIBUTES];
    array_part parts[MP_GX_MAX_ATTRIBUTES];
    mp_welder vertices;  /* of the primitive: an entry for each attribute, then the envelope */
    uint32_t *triangles; /* of the primitive */
    size_t triangle_count;
} encoder;

static uint32_t envelope_at(const encoder *e, size_t corner)
{
    return e->job->envelopes ? e->job->envelopes[e->job->mesh->corner_vertices[corner]] : 0;
}

static bool has_no_area(const encoder *e, const uint32_t corners[3])
{
    uint64_t points[3];
    for (int i = 0; i < 3; i++) {
        uint64_t position = mp_pool_number(&e->arrays[0].pool, e->job->mesh, 0, corners[i]);
        points[i] = position << 16 | envelope_at(e, corners[i]);
    }
    return points[0] == points[1] || points[1] == points[2] || points[2] == points[0];
}

static bool is_full(const encoder *e)
{
    bool full = false;
    for (size_t a = 0; a < e->job->format_count; a++) {
        full |= e->parts[a].count + 3 > MAX_ENTRIES && e->arrays[a].pool.count > MAX_ENTRIES;
    }
    return full;
}

static uint32_t add_vertex(encoder *e, size_t face, size_t corner)
{
    uint32_t row[MP_GX_MAX_ATTRIBUTES + 1];
    size_t count = e->job->format_count;
    for (size_t a = 0; a < count; a++) {
        array_part *part = &e->parts[a];
        uint32_t number = mp_pool_number(&e->arrays[a].pool, e->job->mesh, face, corner);
        if (!part->places[number]) {
            part->entries[part->count++] = number;
            part->places[number] = (uint32_t)part->count;
        }
        row[a] = part->places[number] - 1;
    }
    row[count] = envelope_at(e, corner);
    return mp_weld(&e->vertices, row, count + 1);
}

static void write_descriptor(mp_buffer *record, uint32_t attribute, uint32_t components,
                             uint32_t type, uint32_t fraction)
{
    mp_buffer_append_u32_be(record, attribute);
    mp_buffer_append_u32_be(record, components);
    mp_buffer_append_u32_be(record, type);
    mp_buffer_append_u32_be(record, fraction << 24 | 0xFFFFFF);
}

static void write_descriptors(mp_buffer *record, const encoder *e)
{
    const mp_vmd_mesh_job *job = e->job;
    mp_buffer_append_u32_be(record, (uint32_t)job->format_count + (job->envelopes != NULL) + 1);
    if (job->envelopes) {
        write_descriptor(record, 0, 0, 0, 0);
    }
    for (const mp_gx_array *array = e->arrays; array < e->arrays + job->format_count; array++) {
        write_descriptor(record, (uint32_t)array->format.attribute, array->component_code,
                         (uint32_t)array->format.type, (uint32_t)array->format.fraction);
    }
    write_descriptor(record, 255, 1, 0, 0);
}

static void write_arrays(mp_vmd_mesh *out, const encoder *e)
{
    if (e->job->envelopes) {
        mp_buffer_append(&out->record, (uint32_t[3]){0}, sizeof(uint32_t[3]));
    }
    for (size_t a = 0; a < e->job->format_count; a++) {
        const array_part *part = &e->parts[a];
        mp_buffer_append_u32_be(&out->record, 0);
        mp_buffer_append_u32_be(&out->record, (uint32_t)(e->job->data_offset + out->data.size));
        mp_buffer_append_u32_be(&out->record, (uint32_t)part->count);
        for (size_t i = 0; i < part->count; i++) {
            const uint32_t *row =
                e->arrays[a].pool.rows + MP_GX_ROW_WORDS * (size_t)part->entries[i];
            mp_buffer_append(&out->data, row, e->arrays[a].entry_size);
        }
        mp_buffer_pad(&out->data, MP_VMD_ALIGNMENT);
    }
}

/* Packs the vertices as the display list holds them. Returns the bytes of one vertex. */
static size_t pack_vertices(uint8_t *bytes, uint16_t *envelopes, const encoder *e)
{
    const uint32_t *row = e->vertices.rows;
    uint8_t *at = bytes;
    for (size_t vertex = 0; vertex < e->vertices.count; vertex++) {
        for (size_t a = 0; a < e->job->format_count; a++, row++) {
            if (e->parts[a].count > MAX_SHORT_ENTRIES) {
                *at++ = (uint8_t)(*row >> 8);
            }
            *at++ = (uint8_t)*row;
        }
        envelopes[vertex] = (uint16_t)*row++;
    }
    return e->vertices.count ? (size_t)(at - bytes) / e->vertices.count : 0;
}

static mp_status write_list(mp_vmd_mesh *out, const encoder *e)
{
    const mp_vmd_mesh_job *job = e->job;
    uint8_t *bytes = mp_allocate(e->vertices.count, 2 * job->format_count);
    uint16_t *envelopes = mp_allocate(e->vertices.count, sizeof *envelopes);
    mp_status status = MP_OUT_OF_MEMORY;
    if (bytes && envelopes && !e->vertices.out_of_memory) {
        mp_gx_geometry geometry = {
            .triangles = e->triangles,
            .triangle_count = e->triangle_count,
            .vertex_count = e->vertices.count,
            .vertices = bytes,
            .stride = pack_vertices(bytes, envelopes, e),
            .envelopes = job->envelopes ? envelopes : NULL,
            .has_normals = job->format_count > 1 && job->formats[1].attribute == MP_GX_NORMAL,
        };
        size_t start = out->data.size;
        mp_gx_list_stats stats = {0};
        status = mp_gx_write_display_list(&out->data, &stats, &geometry);
        mp_buffer_append_u32_be(&out->record, (uint32_t)(job->data_offset + start));
        mp_buffer_append_u32_be(&out->record, (uint32_t)(out->data.size - start));
        out->lists.vertices_sent += stats.vertices_sent;
        out->lists.batches += stats.batches;
        out->lists.matrix_loads += stats.matrix_loads;
    }
    free(bytes);
    free(envelopes);
    return status;
}

static mp_status finish_primitive(mp_vmd_mesh *out, encoder *e)
{
    if (e->triangle_count == 0) {
        return MP_OK;
    }
    write_descriptors(&out->record, e);
    write_arrays(out, e);
    mp_status status = write_list(out, e);
    out->primitives++;
    out->triangles += e->triangle_count;
    e->triangle_count = 0;
    mp_welder_free(&e->vertices);
    for (array_part *part = e->parts; part < e->parts + e->job->format_count; part++) {
        for (; part->count; part->count--) {
            part->places[part->entries[part->count - 1]] = 0;
        }
    }
    return status;
}

static mp_status write_primitives(mp_vmd_mesh *out, encoder *e)
{
    const mp_mesh *mesh = e->job->mesh;
    bool reversed = !mp_affine_mirrors(&e->job->to_file); /* GX's front is clockwise */
    mp_status status = MP_OK;
    size_t face = 0;
    for (size_t triangle = 0; status == MP_OK && triangle < mesh->triangle_count; triangle++) {
        face += mp_mesh_first_triangle(mesh, face + 1) <= triangle;
        const uint32_t *corners = mesh->triangles + 3 * triangle;
        if (has_no_area(e, corners)) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            e->triangles[3 * e->triangle_count + i] =
                add_vertex(e, face, corners[reversed ? 2 - i : i]);
        }
        e->triangle_count++;
        status = is_full(e) ? finish_primitive(out, e) : MP_OK;
    }
    return status == MP_OK ? finish_primitive(out, e) : status;
}

static mp_status prepare(mp_vmd_mesh *out, encoder *e)
{
    const mp_vmd_mesh_job *job = e->job;
    if (!job->mesh->triangles || job->format_count == 0 ||
        job->formats[0].attribute != MP_GX_POSITION) {
        return MP_BAD_INDEX;
    }
    for (size_t a = 0; a < job->format_count; a++) {
        mp_status status = mp_gx_quantise(&e->arrays[a], job->mesh, &job->to_file, job->formats[a]);
        if (status != MP_OK) {
            return status;
        }
        out->worst_errors[a] = e->arrays[a].worst_error;
        e->parts[a].entries = mp_allocate(e->arrays[a].pool.count, sizeof(uint32_t));
        e->parts[a].places = mp_allocate_zeroed(e->arrays[a].pool.count, sizeof(uint32_t));
        if (!e->parts[a].entries || !e->parts[a].places) {
            return MP_OUT_OF_MEMORY;
        }
    }
    memcpy(out->low, e->arrays[0].low, sizeof out->low);
    memcpy(out->high, e->arrays[0].high, sizeof out->high);
    e->triangles = mp_allocate(job->mesh->triangle_count, 3 * sizeof *e->triangles);
    return e->triangles ? MP_OK : MP_OUT_OF_MEMORY;
}

mp_status mp_vmd_encode_mesh(mp_vmd_mesh *out, const mp_vmd_mesh_job *job)
{
    *out = (mp_vmd_mesh){0};
    encoder e = {.job = job};
    mp_buffer_append_u32_be(&out->record, 0);
    mp_status status = prepare(out, &e);
    if (status == MP_OK) {
        status = write_primitives(out, &e);
    }
    if (out->record.out_of_memory || out->data.out_of_memory) {
        status = MP_OUT_OF_MEMORY;
    } else {
        mp_store_be32((uint8_t *)out->record.data, (uint32_t)out->primitives);
    }
    for (size_t a = 0; a < job->format_count; a++) {
        mp_pool_free(&e.arrays[a].pool);
        free(e.parts[a].entries);
        free(e.parts[a].places);
    }
    mp_welder_free(&e.vertices);
    free(e.triangles);
    return status;
}
