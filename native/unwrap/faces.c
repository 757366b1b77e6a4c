#include "unwrap/faces.h"

#include "base/memory.h"
#include "base/weld.h"

enum { MAX_CANDIDATES = 8 }; /* faces that are tried as the neighbour across one edge */

static void place_points(mp_faces *faces, const mp_affine *map)
{
    const mp_mesh *mesh = faces->mesh;
    mp_affine linear = *map;
    linear.m[0][3] = linear.m[1][3] = linear.m[2][3] = 0;
    mp_bounds bounds = mp_mesh_bounds(mesh, &linear);
    double scale = 1 / mp_vec3_distance(bounds.low, bounds.high);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mp_vec3 point = mp_affine_direction(&linear, mp_vec3_load(mesh->positions + 3 * i));
        faces->points[i] = mp_vec3_scale(mp_vec3_subtract(point, bounds.low), scale);
    }
}

/* Returns a triangle's normal, with its area as the length. */
static mp_vec3 area_vector(const mp_faces *faces, size_t face, size_t index)
{
    mp_triangle triangle = mp_face_triangle(faces->mesh, face, index);
    mp_vec3 a = mp_faces_point(faces, triangle.corners[0]);
    mp_vec3 ab = mp_vec3_subtract(mp_faces_point(faces, triangle.corners[1]), a);
    mp_vec3 ac = mp_vec3_subtract(mp_faces_point(faces, triangle.corners[2]), a);
    return mp_vec3_scale(mp_vec3_cross(ab, ac), 0.5);
}

static mp_face_shape measure_face(const mp_faces *faces, size_t face)
{
    const mp_mesh *mesh = faces->mesh;
    mp_vec3 sum = {0};
    double area = 0, reach = 0;
    for (size_t i = 0; i < mp_face_triangle_count(mesh, face); i++) {
        mp_vec3 vector = area_vector(faces, face, i);
        sum = mp_vec3_add(sum, vector);
        area += mp_vec3_length(vector);
    }
    mp_vec3 first = mp_faces_point(faces, mesh->face_starts[face]);
    for (size_t at = mesh->face_starts[face] + 1; at < mesh->face_starts[face + 1]; at++) {
        mp_vec3 way = mp_vec3_subtract(mp_faces_point(faces, at), first);
        reach += mp_vec3_dot(way, way) / (double)mp_face_triangle_count(mesh, face);
    }
    bool has_area = area > 1e-8 * reach && area > 1e-30; /* false for NaN too */
    return (mp_face_shape){mp_vec3_unit(sum, (mp_vec3){0, 0, 1}), has_area ? area : 0,
                           mp_vec3_length(sum) > area * (1 - 1e-9)};
}

bool mp_face_looks_along(const mp_faces *faces, size_t face, mp_vec3 axis, double cosine)
{
    const mp_face_shape *shape = faces->shapes + face;
    if (mp_vec3_dot(shape->normal, axis) < cosine) {
        return false;
    }
    /* Rounding can turn a triangle on a straight edge any way. */
    double slack = 1e-6 * shape->area;
    for (size_t i = 0; !shape->is_flat && i < mp_face_triangle_count(faces->mesh, face); i++) {
        mp_vec3 vector = area_vector(faces, face, i);
        if (mp_vec3_dot(vector, axis) + slack < cosine * mp_vec3_length(vector)) {
            return false;
        }
    }
    return true;
}

/* Numbers each corner's vertex by its position. */
static mp_status weld_corners(int32_t *corner_vertices, const mp_mesh *mesh)
{
    mp_welder welder = {0};
    uint32_t *numbers = mp_allocate(mesh->vertex_count, sizeof *numbers);
    bool has_room = numbers && mp_welder_reserve(&welder, mesh->vertex_count, 3);
    for (size_t i = 0; has_room && i < mesh->vertex_count; i++) {
        uint32_t row[3];
        mp_row_from_floats(row, mesh->positions + 3 * i, 3);
        numbers[i] = mp_weld(&welder, row, 3);
    }
    for (size_t i = 0; has_room && i < mesh->corner_count; i++) {
        corner_vertices[i] = (int32_t)numbers[mesh->corner_vertices[i]];
    }
    free(numbers);
    mp_welder_free(&welder);
    return has_room ? MP_OK : MP_OUT_OF_MEMORY;
}

/* For each edge, a list of the corners that start it and have no neighbour yet. */
typedef struct {
    const int32_t *vertices, *edges; /* of each corner */
    const uint32_t *owners;          /* each corner's face */
    uint32_t *heads, *links;         /* a corner + 1, or 0 at the end */
} open_edges;

/* Pairs a corner with the waiting one that runs the other way and bends least, or lets it wait. */
static void pair_corner(mp_faces *faces, const open_edges *open, uint32_t corner)
{
    uint32_t face = open->owners[corner];
    uint32_t *head = open->heads + open->edges[corner], *link = head, *best = NULL;
    double best_cosine = 0;
    for (int tried = 0; *link && tried < MAX_CANDIDATES; tried++, link = open->links + *link - 1) {
        uint32_t other = open->owners[*link - 1];
        double cosine = mp_vec3_dot(faces->shapes[face].normal, faces->shapes[other].normal);
        if (open->vertices[*link - 1] != open->vertices[corner] && cosine >= best_cosine) {
            best = link;
            best_cosine = cosine;
        }
    }
    if (best) {
        uint32_t mate = *best - 1;
        faces->neighbours[corner] = open->owners[mate];
        faces->neighbours[mate] = face;
        *best = open->links[mate];
    } else {
        open->links[corner] = *head;
        *head = corner + 1;
    }
}

static mp_status find_neighbours(mp_faces *faces)
{
    size_t corners = faces->mesh->corner_count, edge_count;
    int32_t *vertices = mp_allocate(corners, sizeof *vertices);
    int32_t *edges = mp_allocate(corners, sizeof *edges);
    uint32_t *scratch = mp_allocate(corners, 2 * sizeof *scratch);
    uint32_t *owners = mp_mesh_corner_faces(faces->mesh);
    mp_status status = vertices && edges && scratch && owners ? weld_corners(vertices, faces->mesh)
                                                              : MP_OUT_OF_MEMORY;
    if (status == MP_OK) {
        mp_mesh welded = *faces->mesh;
        welded.corner_vertices = vertices;
        welded.loose_edge_count = 0;
        status = mp_mesh_find_edges((int32_t *)scratch, &edge_count, edges, &welded);
    }
    if (status == MP_OK) {
        memset(scratch, 0, edge_count * sizeof *scratch);
        open_edges open = {vertices, edges, owners, scratch, scratch + edge_count};
        for (uint32_t corner = 0; corner < corners; corner++) {
            faces->neighbours[corner] = MP_NO_FACE;
            if (faces->shapes[owners[corner]].area > 0) {
                pair_corner(faces, &open, corner);
            }
        }
    }
    free(vertices);
    free(edges);
    free(scratch);
    free(owners);
    return status;
}

mp_status mp_faces_measure(mp_faces *faces, const mp_mesh *mesh, const mp_affine *map)
{
    *faces = (mp_faces){mesh, mp_allocate(mesh->vertex_count, sizeof *faces->points),
                        mp_allocate(mesh->face_count, sizeof *faces->shapes),
                        mp_allocate(mesh->corner_count, sizeof *faces->neighbours)};
    if (!faces->points || !faces->shapes || !faces->neighbours) {
        return MP_OUT_OF_MEMORY;
    }
    place_points(faces, map);
    for (size_t face = 0; face < mesh->face_count; face++) {
        faces->shapes[face] = measure_face(faces, face);
    }
    return find_neighbours(faces);
}

void mp_faces_free(mp_faces *faces)
{
    free(faces->points);
    free(faces->shapes);
    free(faces->neighbours);
}
