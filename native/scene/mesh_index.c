#include "scene/scene.h"

#include <float.h>

#define UNUSED UINT32_MAX

typedef struct {
    const mp_scene_mesh *input;
    mp_affine for_normals;
    float sign;
    uint32_t *corner_faces; /* only for normals that are per face */
} row_source;

static inline mp_vec3 file_normal(const row_source *source, size_t element)
{
    mp_vec3 normal = mp_vec3_load(source->input->mesh->normals.values + 3 * element);
    return mp_vec3_unit(mp_affine_direction(&source->for_normals, normal), (mp_vec3){0, 1, 0});
}

static inline void make_normal(uint32_t *row, const void *source, size_t element)
{
    mp_row_from_vec3(row, file_normal(source, element));
}

static inline void make_uv(uint32_t *row, const void *source, size_t element)
{
    const mp_scene_mesh *input = ((const row_source *)source)->input;
    const float *uvs = input->mesh->uv_sets[0].values;
    for (int i = 0; i < 2; i++) {
        const double *map = input->uv_transform[i];
        double value = uvs ? map[0] * uvs[2 * element] + map[1] * uvs[2 * element + 1] + map[2] : 0;
        row[i] = mp_word_from_float((float)value);
    }
}

/* Collapsed or absent UVs give no tangent. Then any direction along the surface will do. */
static inline void make_tangent(uint32_t *row, const void *pointer, size_t corner)
{
    static const float none[4] = {0, 0, 0, 1};
    const row_source *source = pointer;
    const mp_mesh *mesh = source->input->mesh;
    const float *value = mesh->tangents ? mesh->tangents + 4 * corner : none;
    size_t face = source->corner_faces ? source->corner_faces[corner] : 0;
    mp_vec3 normal = file_normal(source, mp_mesh_element(mesh, mesh->normals.domain, face, corner));
    mp_vec3 tangent = mp_affine_direction(&source->input->to_file, mp_vec3_load(value));
    tangent = mp_vec3_unit(tangent, normal);
    double slant = fabs(mp_vec3_dot(tangent, normal));
    if (slant > 0.999) {
        tangent = mp_vec3_perpendicular(normal);
    } else if (slant > 1e-3) {
        tangent = mp_vec3_unit(mp_vec3_reject(tangent, normal), tangent);
    }
    mp_row_from_vec3(row, tangent);
    row[3] = mp_word_from_float(value[3] < 0 ? -source->sign : source->sign);
}

static inline void make_color(uint32_t *row, const void *colors, size_t element)
{
    mp_row_from_floats(row, (const float *)colors + 4 * element, 4);
}

static mp_status number_used_vertices(mp_pool *pool, const mp_mesh *mesh)
{
    pool->domain = MP_PER_POINT;
    pool->numbers = mp_allocate(mesh->vertex_count, sizeof *pool->numbers);
    pool->rows = mp_allocate(mesh->vertex_count, 2 * sizeof *pool->rows);
    if (!pool->numbers || !pool->rows) {
        return MP_OUT_OF_MEMORY;
    }
    memset(pool->numbers, 0xFF, mesh->vertex_count * sizeof *pool->numbers);
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        pool->numbers[mesh->corner_vertices[corner]] = 0;
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (pool->numbers[vertex] != UNUSED) {
            pool->rows[2 * pool->count] = pool->rows[2 * pool->count + 1] = vertex;
            pool->numbers[vertex] = (uint32_t)pool->count++;
        }
    }
    return MP_OK;
}

typedef struct {
    const mp_mesh *mesh;
    const uint32_t *color_numbers;
} painted_source;

static inline void make_painted_vertex(uint32_t *row, const void *pointer, size_t corner)
{
    const painted_source *source = pointer;
    row[0] = (uint32_t)source->mesh->corner_vertices[corner];
    row[1] = source->color_numbers[corner];
}

/* A colour belongs to a position, so a vertex is split where its corners differ. */
static mp_status number_painted_vertices(mp_pool *pool, const mp_mesh *mesh)
{
    mp_pool colors;
    mp_status status =
        mp_pool_fill(&colors, mesh, MP_PER_CORNER, make_color, mesh->color_sets[0].values, 4);
    if (status == MP_OK) {
        painted_source source = {mesh, colors.numbers};
        status = mp_pool_fill(pool, mesh, MP_PER_CORNER, make_painted_vertex, &source, 2);
    }
    for (uint32_t corner = 0; status == MP_OK && corner < mesh->corner_count; corner++) {
        pool->rows[2 * (size_t)pool->numbers[corner] + 1] = corner;
    }
    mp_pool_free(&colors);
    return status;
}

static mp_status fill_tangents(mp_pool *pool, row_source *source)
{
    const mp_mesh *mesh = source->input->mesh;
    if (mesh->normals.domain == MP_PER_FACE) {
        source->corner_faces = mp_mesh_corner_faces(mesh);
        if (!source->corner_faces) {
            return MP_OUT_OF_MEMORY;
        }
    }
    mp_status status = mp_pool_fill(pool, mesh, MP_PER_CORNER, make_tangent, source, 4);
    free(source->corner_faces);
    return status;
}

static bool fits_float32(const mp_scene_mesh *input, const mp_pool *uvs)
{
    bool fits = true;
    for (size_t vertex = 0; vertex < input->mesh->vertex_count; vertex++) {
        mp_vec3 p =
            mp_affine_point(&input->to_file, mp_vec3_load(input->mesh->positions + 3 * vertex));
        fits &= fabs(p.x) <= FLT_MAX && fabs(p.y) <= FLT_MAX && fabs(p.z) <= FLT_MAX;
    }
    for (size_t i = 0; i < 2 * uvs->count; i++) {
        fits &= fabsf(mp_float_from_word(uvs->rows[i])) <= FLT_MAX;
    }
    return fits;
}

static mp_status fill_pools(mp_scene_index *index, const mp_scene_mesh *input)
{
    const mp_mesh *mesh = input->mesh;
    bool negates = mp_affine_mirrors(&input->to_file) ^ input->inside_out ^ input->green_inverted;
    row_source source = {input, mp_affine_for_normals(&input->to_file), negates ? -1.0F : 1.0F,
                         NULL};
    bool is_painted = mesh->color_set_count && mesh->color_sets[0].domain == MP_PER_CORNER;
    mp_status status = is_painted ? number_painted_vertices(&index->positions, mesh)
                                  : number_used_vertices(&index->positions, mesh);
    if (status == MP_OK) {
        status = mp_pool_fill(&index->normals, mesh, mesh->normals.domain, make_normal, &source, 3);
    }
    if (status == MP_OK) {
        mp_domain domain = mesh->uv_set_count ? mesh->uv_sets[0].domain : MP_PER_FACE;
        status = mp_pool_fill(&index->uvs, mesh, domain, make_uv, &source, 2);
    }
    return status == MP_OK ? fill_tangents(&index->tangents, &source) : status;
}

mp_status mp_scene_index_mesh(mp_scene_index *index, const mp_scene_mesh *input, mp_error *error)
{
    const mp_mesh *mesh = input->mesh;
    *index = (mp_scene_index){0};
    if (!mesh->normals.values || !mesh->triangles ||
        (mesh->color_set_count && mesh->color_sets[0].domain == MP_PER_FACE)) {
        return MP_FAIL(error, MP_BAD_INDEX, "it needs normals, triangles and no face colours");
    }
    mp_status status = fill_pools(index, input);
    if (status != MP_OK) {
        return status;
    }
    if (!fits_float32(input, &index->uvs)) {
        return MP_FAIL(error, MP_OUT_OF_RANGE, "a position or UV is too large; scale it down");
    }
    for (size_t row = 0; !input->sign_in_tangent && row < index->tangents.count; row++) {
        index->has_sign_lines |= mp_float_from_word(index->tangents.rows[4 * row + 3]) < 0;
    }
    for (int kind = 0; kind < MP_LINE_KINDS; kind++) {
        index->line_count += mp_scene_count_lines(input, index, (mp_mesh_line)kind);
    }
    return MP_OK;
}

void mp_scene_index_free(mp_scene_index *index)
{
    mp_pool_free(&index->positions);
    mp_pool_free(&index->normals);
    mp_pool_free(&index->uvs);
    mp_pool_free(&index->tangents);
}

size_t mp_scene_count_lines(const mp_scene_mesh *input, const mp_scene_index *index,
                            mp_mesh_line kind)
{
    size_t positions = index->positions.count;
    size_t skinned = input->mesh->weights ? positions : 0;
    const size_t counts[MP_LINE_KINDS] = {
        [MP_LINE_POSITION] = positions,
        [MP_LINE_BONES] = skinned,
        [MP_LINE_WEIGHTS] = skinned,
        [MP_LINE_COLOR] = input->mesh->color_set_count ? positions : 0,
        [MP_LINE_NORMAL] = index->normals.count,
        [MP_LINE_UV] = index->uvs.count,
        [MP_LINE_TANGENT] = index->tangents.count,
        [MP_LINE_SIGN] = index->has_sign_lines ? index->tangents.count : 0,
        [MP_LINE_TRIANGLE] = input->mesh->triangle_count,
    };
    return counts[kind];
}
