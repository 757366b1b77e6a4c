/* Packing: arranging charts on a square texture, as large as they fit. */
#ifndef MP_UNWRAP_PACKING_H
#define MP_UNWRAP_PACKING_H

#include "unwrap/charts.h"

/* Turns the charts' `points` into UVs for a texture of `side` texels. It reorders the charts. */
mp_status mp_charts_pack(float *points, mp_charts *charts, const mp_mesh *mesh, int side);

#endif
