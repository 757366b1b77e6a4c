/* UV layouts for baking: making one, and judging the one that a mesh has. */
#ifndef MP_UNWRAP_H
#define MP_UNWRAP_H

#include "base/mesh.h"

enum { MP_UNWRAP_MAX_SIDE = 16384 };

/* Lays the faces out without overlap on a square texture of `side` texels, and writes 2 floats from
 * 0 to 1 for each corner. Faces without area get (0, 0). Each chart covers a texel's centre, unless
 * there are more charts than texels. It fails only when memory runs out. */
mp_status mp_unwrap(float *uvs, const mp_mesh *mesh, const mp_affine *map, int side);

/* Tells whether the first UV set, which must exist, gives all but about 0.1% of the surface a place
 * of its own. */
mp_status mp_uvs_are_bakeable(bool *bakeable, const mp_mesh *mesh);

#endif
