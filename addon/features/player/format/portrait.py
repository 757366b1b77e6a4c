"""The camera and light that a rendered portrait and a drawn avatar share."""

DISTANCE = 3.0  # in diagonals of the subject: a portrait lens
FILL_SHARE = 0.92  # of the picture's width or height
# Shares of a texel's own light. A face that looks at the key shows just about its own colours.
AMBIENT, KEY = 0.5, 0.6

_KEY_ASIDE, _KEY_ELEVATION = 40, 38  # degrees from the camera, and from the ground


def key_angles(azimuth: float) -> tuple[float, float]:
    """Returns the key light's azimuth and elevation: beside the camera, to the front or back."""
    return azimuth - (_KEY_ASIDE if azimuth % 180 < 90 else -_KEY_ASIDE), _KEY_ELEVATION
