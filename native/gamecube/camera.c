#include "gamecube/camera.h"

#include "gamecube/recorder/recorder.h"

#include <math.h>
#include <string.h>

enum { RIM_POINTS = 64 };
static const double ZOOM = 3.7320508075688776; /* 30 degrees from top to bottom */
static const double ASPECT = (double)MP_SCREEN_WIDTH / (double)MP_SCREEN_HEIGHT;
static const double MARGIN = 1.08;

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* Returns the distance at which both rims of a cylinder are in view. */
static double distance_to_fit(double radius, double half_height, double elevation)
{
    double level = cos(elevation), rise = sin(elevation), distance = 0;
    for (int i = 0; i < 2 * RIM_POINTS; i++) {
        double angle = MP_FULL_TURN * i / (double)RIM_POINTS;
        double x = radius * cos(angle), z = radius * sin(angle);
        double y = i < RIM_POINTS ? -half_height : half_height;
        double off_centre = larger(fabs(x) / ASPECT, fabs(y * level - z * rise));
        distance = larger(distance, y * rise + z * level + MARGIN * off_centre * ZOOM);
    }
    return distance;
}

mp_orbit mp_fit_orbit(const float min[3], const float max[3])
{
    mp_orbit orbit = {.heading = MP_FULL_TURN * 35 / 360, .elevation = MP_FULL_TURN * 20 / 360};
    bool is_point = min[0] == max[0] && min[1] == max[1] && min[2] == max[2];
    double half[3];
    for (int axis = 0; axis < 3; axis++) {
        orbit.middle[axis] = ((double)min[axis] + max[axis]) / 2;
        half[axis] = is_point ? 1 : fabs((double)max[axis] - min[axis]) / 2;
    }
    double radius = sqrt(half[0] * half[0] + half[2] * half[2]);
    orbit.reach = MARGIN * sqrt(radius * radius + half[1] * half[1]);
    orbit.distance = distance_to_fit(radius, half[1], orbit.elevation);
    return orbit;
}

void mp_orbit_view(const mp_orbit *orbit, float view[3][4])
{
    double level = cos(orbit->elevation), rise = sin(orbit->elevation);
    double x = sin(orbit->heading), z = cos(orbit->heading);
    const double axes[3][3] = {
        {z, 0, -x}, {-rise * x, level, -rise * z}, {level * x, rise, level * z}};
    for (int row = 0; row < 3; row++) {
        double shift = row == 2 ? -orbit->distance : 0;
        for (int column = 0; column < 3; column++) {
            view[row][column] = (float)axes[row][column];
            shift -= axes[row][column] * orbit->middle[column];
        }
        view[row][3] = (float)shift;
    }
}

void mp_orbit_projection(const mp_orbit *orbit, float projection[16])
{
    double nearest = larger(orbit->distance - orbit->reach, orbit->distance / 100);
    double farthest = orbit->distance + orbit->reach;
    memset(projection, 0, 16 * sizeof *projection);
    projection[0] = (float)(ZOOM / ASPECT);
    projection[5] = (float)ZOOM;
    projection[10] = (float)(-nearest / (farthest - nearest));
    projection[11] = (float)(-farthest * nearest / (farthest - nearest));
    projection[14] = -1;
}
