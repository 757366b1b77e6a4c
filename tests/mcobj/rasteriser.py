"""Draws an OBJ file with a depth buffer, as the game would. It shares no code with the add-on."""

import numpy as np


def read_faces(path):
    """Each face's material, corners in Blender's axes, and UVs."""
    points, uvs, faces, material = [], [], [], None
    for line in path.read_text(errors="replace").splitlines():
        word, *rest = line.split() or [""]
        if word == "v":
            x, y, z = map(float, rest[:3])
            points.append((x, -z, y))
        elif word == "vt":
            uvs.append(tuple(map(float, rest[:2])))
        elif word == "usemtl":
            material = rest[0]
        elif word == "f":
            corners = [[int(n) for n in corner.split("/")[:2]] for corner in rest]
            corners = [[n - (n > 0) for n in corner] for corner in corners]
            faces.append((material, [points[c[0]] for c in corners], [uvs[c[1]] for c in corners]))
    return faces


def draw(faces, textures, camera, width, size):
    """Linear RGBA, bottom row first, from an orthographic camera with a sun behind it.

    Solid faces come first, then cut-outs, then overlays, and the later wins a tie. The back of a
    face shows only if the file has no face for that side. Bent faces, as of flowing water, have no
    one right shade, and get NaN for a colour.
    """
    to_camera = np.linalg.inv(camera)
    picture, depths = np.zeros((size, size, 4)), np.full((size, size), -np.inf)
    sides = {}
    for material, corners, _ in faces:
        sides.setdefault((material, frozenset(corners)), set()).add(_facing(corners, camera) > 0)
    for material, corners, uvs in sorted(
        faces, key=lambda face: ("overlay" in face[0], textures[face[0]][..., 3].min() < 1)
    ):
        light = _facing(corners, camera)
        if abs(light) < 1e-6 or (light < 0 and True in sides[material, frozenset(corners)]):
            continue
        seen = (np.array(corners) @ to_camera[:3, :3].T + to_camera[:3, 3]) * size / width
        seen += (size / 2 - 0.5, size / 2 - 0.5, 0 if light > 0 else -0.01)
        if _is_bent(corners):
            light = np.nan
        for i in range(1, len(corners) - 1):
            triangle = [0, i, i + 1]
            values = np.column_stack([seen[triangle], np.array(uvs)[triangle]])
            _fill(picture, depths, values, textures[material], abs(light))
    return picture


def _is_bent(corners):
    spans = np.subtract(corners, corners[0])
    return np.linalg.matrix_rank(spans, 0.01 * np.abs(spans).max()) > 2


def _facing(corners, camera):
    a, b, c = np.array(corners[:3])
    normal = np.cross(c - a, corners[-1] - b)
    return normal @ camera[:3, 2] / (np.linalg.norm(normal) or 1)


def _fill(picture, depths, corners, texture, light):
    """Draws a triangle. Each corner is x and y in pixels, nearness, u and v."""
    low = np.ceil(corners[:, :2].min(0)).clip(0).astype(int)
    high = np.floor(corners[:, :2].max(0)).clip(max=len(picture) - 1).astype(int)
    plane = np.column_stack([corners[:, :2], np.ones(3)])
    if (low > high).any() or abs(np.linalg.det(plane)) < 1e-9:
        return
    x, y = np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1)
    weights = np.column_stack([x, y, np.ones(len(x))]) @ np.linalg.inv(plane)
    near, u, v = (weights @ corners[:, 2:]).T
    texels = texture[
        (v % 1 * len(texture)).astype(int) % len(texture),
        (u % 1 * len(texture)).astype(int) % len(texture),
    ]
    shows = (weights >= 0).all(1) & (texels[:, 3] > 0.5) & (near > depths[y, x] - 0.002)
    depths[y[shows], x[shows]] = near[shows]
    picture[y[shows], x[shows]] = texels[shows] * (light, light, light, 1)
