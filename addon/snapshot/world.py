"""What surrounds a scene: one colour, or a cube map."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import F32, F64, Vec3

# For the faces +X, -X, +Y, -Y, +Z and -Z, as Direct3D, OpenGL and Vulkan lay them out: the
# direction of the face's centre, then the way that its columns run, then its rows.
CUBE_FACES: F64 = np.array(
    [
        [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
        [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
        [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
        [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
        [[0, 0, 1], [1, 0, 0], [0, -1, 0]],
        [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
    ],
    np.float64,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class World:
    name: str
    color: Vec3  # linear, times its strength; with a cube map, the mean over all directions
    cube: F32 | None = None  # (6, side, side, 3) linear, top row first, in Blender's axes

    def faces(self, axes: F64) -> F32:
        """Returns the cube map that directions in other axes look up. `axes` is one of AXES."""
        assert self.cube is not None
        faces = []
        for centre, across, down in CUBE_FACES @ axes[:3, :3]:  # now in Blender's axes
            index = int(np.argmax(CUBE_FACES[:, 0] @ centre))
            face, (_, own_across, own_down) = self.cube[index], CUBE_FACES[index]
            if not across @ own_across:
                face, own_across, own_down = face.swapaxes(0, 1), own_down, own_across
            faces.append(face[:: int(down @ own_down), :: int(across @ own_across)])
        return np.ascontiguousarray(faces)
