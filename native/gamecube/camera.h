/* The camera of a preview, in a FIFO log and in the viewer. Y is up. */
#ifndef MP_GAMECUBE_CAMERA_H
#define MP_GAMECUBE_CAMERA_H

#define MP_FULL_TURN 6.283185307179586

/* A camera that looks at `middle`. The model lies within `reach` of that point. */
typedef struct {
    double middle[3], reach, distance;
    double heading, elevation; /* in radians */
} mp_orbit;

/* Returns the nearest camera that keeps a box in view all the way round. */
mp_orbit mp_fit_orbit(const float min[3], const float max[3]);

/* Makes the matrix from the model's space to the camera's. */
void mp_orbit_view(const mp_orbit *orbit, float view[3][4]);

/* Makes a 4x4 projection by rows, with GX's depths: from -1 (near) to 0 (far). */
void mp_orbit_projection(const mp_orbit *orbit, float projection[16]);

#endif
