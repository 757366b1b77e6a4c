/* Gives the tests what a renderer would draw of a pose, using only the loader's public side. */
#include "scenepack.h"

#include <stdlib.h>

size_t pack_size(void)
{
    return sizeof(scenepack);
}

static void add_moved(float sum[3], const scenepack_matrix *matrix, const float p[3], float weight)
{
    const float *m = matrix->m;
    for (int i = 0; i < 3; i++) {
        sum[i] += weight * (m[i] * p[0] + m[4 + i] * p[1] + m[8 + i] * p[2] + m[12 + i]);
    }
}

static void add_part(float *points, const scenepack_pose *pose, uint32_t node, uint32_t index)
{
    const scenepack *pack = pose->pack;
    const scenepack_part *part = &pack->parts[index];
    uint32_t count = pack->meshes[part->mesh].vertex_count;
    float *morphed = malloc(6 * sizeof(float) * count);
    scenepack_morph_vertices(pose, index, morphed);
    for (uint32_t i = 0; i < count; i++) {
        if (part->skeleton == SCENEPACK_NONE) {
            add_moved(points + 3 * i, &pose->world[node], morphed + 6 * i, 1);
            continue;
        }
        const scenepack_matrix *skinning =
            pose->skinning + pack->skeletons[part->skeleton].first_joint;
        float joints[4], weights[4];
        scenepack_read_attribute(pack, part->mesh, SCENEPACK_JOINT_INDICES, i, joints);
        scenepack_read_attribute(pack, part->mesh, SCENEPACK_JOINT_WEIGHTS, i, weights);
        for (int k = 0; k < 4; k++) {
            add_moved(points + 3 * i, &skinning[(int)joints[k]], morphed + 6 * i, weights[k]);
        }
    }
    free(morphed);
}

/* Adds the world positions of the visible vertices to zeroed `points`, unless that is NULL.
 * Returns how many there are, or -1 if one is outside its node's bounds. */
int drawn_points(const scenepack_pose *pose, float *points)
{
    const scenepack *pack = pose->pack;
    int count = 0;
    for (uint32_t node = 0; node < pack->counts[SCENEPACK_NODES]; node++) {
        const scenepack_content *content = &pack->contents[pack->nodes[node].content];
        int first = count;
        for (uint32_t i = 0; i < content->part_count && pose->nodes[node].visible >= 0.5f; i++) {
            if (points) {
                add_part(points + 3 * count, pose, node, content->first_part + i);
            }
            count += (int)pack->meshes[pack->parts[content->first_part + i].mesh].vertex_count;
        }
        scenepack_box box = scenepack_node_bounds(pose, node);
        for (int i = 3 * first; points && i < 3 * count; i++) {
            if (points[i] < box.min[i % 3] - 1e-4f || points[i] > box.max[i % 3] + 1e-4f) {
                return -1;
            }
        }
    }
    return count;
}

void show_frame(scenepack_pose *pose, float frame)
{
    scenepack_rest(pose);
    for (uint32_t i = 0; i < pose->pack->counts[SCENEPACK_CLIPS]; i++) {
        const scenepack_clip *clip = &pose->pack->clips[i];
        if (clip->flags & SCENEPACK_ACTIVE) {
            scenepack_sample(pose, i, (frame - clip->first_frame) / clip->frame_rate, false);
        }
    }
}

float tolerance(const scenepack *pack)
{
    return pack->header->tolerance;
}
