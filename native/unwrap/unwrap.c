#include "unwrap/unwrap.h"

#include "unwrap/packing.h"

#include <string.h>

mp_status mp_unwrap(float *uvs, const mp_mesh *mesh, const mp_affine *map, int side)
{
    memset(uvs, 0, 2 * mesh->corner_count * sizeof *uvs);
    mp_faces faces;
    mp_charts charts = {0};
    mp_status status = mp_faces_measure(&faces, mesh, map);
    if (status == MP_OK) {
        status = mp_charts_find(&charts, uvs, &faces);
    }
    mp_faces_free(&faces);
    if (status == MP_OK) {
        status = mp_charts_pack(uvs, &charts, mesh, side);
    }
    mp_charts_free(&charts);
    return status;
}
