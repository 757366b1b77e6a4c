#include "gamecube/vmd_write.h"

/* The smallest ratio of a node's scales. Below it, float32 could not undo the scale for the node's
 * children and normals. */
#define FLATTEST 1e-5

static double usable(double scale, double largest)
{
    if (!(largest > 1e-12)) {
        return 1;
    }
    return fabs(scale) > FLATTEST * largest ? fabs(scale) : largest;
}

mp_status mp_vmd_fit_transforms(float *transforms, double *worlds, const int32_t *parents,
                                size_t count)
{
    for (size_t node = 0; node < count; node++, transforms += MP_VMD_TRANSFORM) {
        if (parents[node] >= (int64_t)node) {
            return MP_BAD_INDEX;
        }
        mp_affine world;
        mp_affine parent = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
        memcpy(&world, worlds + 16 * node, sizeof world);
        if (parents[node] >= 0) {
            memcpy(&parent, worlds + 16 * (size_t)parents[node], sizeof parent);
        }
        mp_affine to_parent = mp_affine_inverse(&parent);
        mp_affine local = mp_affine_compose(&to_parent, &world);
        mp_trs trs = mp_trs_from_affine(&local);
        mp_vec3 s = trs.scale;
        double largest = fmax(fabs(s.x), fmax(fabs(s.y), fabs(s.z)));
        trs.scale = s = (mp_vec3){usable(s.x, largest), usable(s.y, largest), usable(s.z, largest)};

        mp_vec3 t = trs.translation;
        mp_quat q = trs.rotation;
        const double values[MP_VMD_TRANSFORM] = {t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z};
        for (size_t i = 0; i < MP_COUNT_OF(values); i++) {
            if (!(fabs(values[i]) < 3e38)) {
                return MP_OUT_OF_RANGE;
            }
            transforms[i] = fabs(values[i]) < 1e-14 ? 0 : (float)values[i];
        }
        local = mp_affine_from_trs(&trs);
        world = mp_affine_compose(&parent, &local);
        memcpy(worlds + 16 * node, &world, sizeof world);
    }
    return MP_OK;
}
