"""Reads Blockbench projects."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from ..... import _native
from .....core.arrays import F64
from .....core.report import Error, Report, quoted
from .....snapshot.axes import translation
from ..document import JsonValue, read_document
from ..model import Model, rest_matrices
from ..skin import Skin, load_skin
from ..space import TO_BLENDER, axis_rotation
from .builder import MAX_ELEMENTS, ElementMesh, ItemBuilder
from .cubes import SIDES, Face, cube_mesh, cube_rotation, quarter_turns, uv_size
from .grip import built_in_chain, with_grips
from .outliner import RIG_TYPES, Place, by_uuid, read_outliner
from .project import Project, png_of
from .textures import ItemTexture
from .weights import VertexWeights

_RENDER_ORDER_GROWTH = {"in_front": 0.01, "behind": -0.01}
_ARMS: dict[str, Literal["classic", "slim"]] = {"steve": "classic", "alex": "slim"}


def read_bbmodel(path: Path, report: Report) -> Model:
    return project_model(read_document(path), report)


def project_model(root: JsonValue, report: Report) -> Model:
    """Builds the model of a project's document. Textures are looked for beside `root.file`."""
    path = root.file
    if root.get("skin_model").raw:
        raise Error(
            "SKIN_PROJECT",
            f"{quoted(path)} is a skin project, which has no model; use it as a player's skin",
        )
    project = Project(root, report)
    elements = root.either("elements", "cubes").items(MAX_ELEMENTS)
    named = by_uuid(elements)
    joints, places, joint_ids = outliner = read_outliner(project, named)
    matrices = rest_matrices(joints)
    weights = VertexWeights(named, outliner)
    builder = ItemBuilder(path, joints)
    for element in elements:
        kind, uuid = element.get("type").text("cube"), element.get("uuid").text()
        joint, hidden, exported, armature = places.get(uuid, Place())
        if kind in RIG_TYPES or not (exported and element.get("export").flag(True)):
            continue
        if kind not in _READERS:
            project.warn(
                "SKIPPED_ELEMENT", "elements other than cubes, meshes and armatures are left out"
            )
            continue
        matrix = np.eye(4) if joint is None else matrices[joint]
        if joint is not None and armature is not None:
            matrix = matrix @ translation(joints[joint].pivot)
        piece = _READERS[kind](element, project, matrix)
        if armature is not None and kind == "mesh":
            vertices = element.get("vertices").members()
            piece = piece._replace(weights=weights.of_mesh(armature, uuid, vertices))
        builder.add(piece, joint, hidden or not element.get("visibility").flag(True))
    model = replace(builder.finish(), joints=tuple(joints), joint_ids=joint_ids)
    if project.format != "java_block":
        return model
    return with_grips(model, [root, *built_in_chain(root.get("parent").text(), path)])


def skin_of_project(path: Path) -> Skin | None:
    """Returns the skin of a skin project, or None if it is another kind or has no texture."""
    root = read_document(path)
    if not root.get("skin_model").raw:
        return None
    wearer = root.get("skin_model").text().partition(".")[0]  # an edition may follow
    if wearer not in _ARMS:
        raise Error(
            "SKIN_PROJECT",
            f"{quoted(path)} is the skin project of a mob or a block, and not of a player; "
            "name a project that was made for Steve or Alex, or a skin's PNG",
        )
    textures = root.get("textures").items()
    png = png_of(textures[0]) if textures else None
    return None if png is None else replace(load_skin(png, name=path.stem), arms=_ARMS[wearer])


def _read_cube(element: JsonValue, project: Project, group: F64) -> ElementMesh:
    start, end = np.array([element.get("from").vector(), element.get("to").vector()])
    layout = _box_layout(element, project, end - start)
    listed = element.get("faces")

    def read_face(index: int, face: JsonValue) -> Face | None:
        if layout is not None:
            is_removed = face.given and not project.shows(face)
            return None if is_removed else Face(layout[index], 0, project.sheet(face))
        if not project.shows(face):
            return None
        return Face(face.get("uv").numbers(4, 0), quarter_turns(face), project.sheet(face))

    faces = [read_face(index, listed.get(side)) for index, side in enumerate(SIDES)]
    centre = (start + end) / 2
    half = (end - centre + element.get("inflate").number(0)) * element.get("stretch").vector(1)
    origin, angles = element.get("origin").vector(0), element.get("rotation").vector(0)
    matrix = group @ cube_rotation(origin, angles, element.get("rescale").flag())
    growth = _RENDER_ORDER_GROWTH.get(element.get("render_order").text(), 0)
    return cube_mesh(np.array([centre - half, centre + half]), faces, matrix, growth)


def _box_layout(element: JsonValue, project: Project, size: F64) -> F64 | None:
    if not element.get("box_uv").flag(project.box_uv):
        return None
    if project.format != "modded_entity":
        size = np.floor(size + 1e-7)
    mirrored = element.get("mirror_uv").flag()
    if project.version < (4, 5) and project.box_uv:
        mirrored |= not element.get("shade").flag(True)
    return _native.item_box_uv(size.tolist(), element.get("uv_offset").numbers(2, 0), mirrored)


def _read_mesh(element: JsonValue, project: Project, group: F64) -> ElementMesh:
    vertices = element.get("vertices").members()
    numbers = {key: number for number, key in enumerate(vertices)}
    corners: list[int] = []
    uvs: list[list[float]] = []
    sizes: list[int] = []
    sheets: list[ItemTexture | None] = []
    for face in element.get("faces").members().values():
        keys = {corner.text(): corner for corner in face.get("vertices").items()}
        if len(keys) < 3 or not project.shows(face):
            continue
        stored = face.get("uv").members()
        for key, corner in keys.items():
            if key not in numbers:
                raise corner.error("must name a vertex of its mesh")
            corners.append(numbers[key])
            uvs.append(stored[key].numbers(2, 0) if key in stored else [0, 0])
        sizes.append(len(keys))
        sheets.append(project.sheet(face))
    x, y, z = element.get("rotation").vector(0)
    # Meshes turn in the opposite order to cubes and groups.
    own = (
        translation(element.get("origin").vector(0))
        @ axis_rotation(0, x)
        @ axis_rotation(1, y)
        @ axis_rotation(2, z)
    )
    geometry = _native.item_polygons(
        np.array([vertex.vector() for vertex in vertices.values()], np.float64).reshape(-1, 3),
        np.array(corners, np.int32),
        np.array(uvs, np.float64).reshape(-1, 2),
        np.array(sizes, np.int32),
        np.array([uv_size(sheet) for sheet in sheets], np.float64).reshape(-1, 2),
        TO_BLENDER @ group @ own,
    )
    return ElementMesh(geometry, sizes, sheets, is_outline=_looks_inward(geometry, sizes))


def _looks_inward(geometry: "_native.Geometry", face_sizes: list[int]) -> bool:
    """Tells whether a mesh is closed and inside out, as an outline is."""
    if not face_sizes:
        return False
    corners, ends = geometry.corners, np.cumsum(face_sizes)
    following = np.roll(corners, -1)
    following[ends - 1] = corners[ends - face_sizes]
    if not np.array_equal(np.sort(corners + 1j * following), np.sort(following + 1j * corners)):
        return False
    points = geometry.positions.astype(np.float64)
    firsts = np.repeat(corners[ends - face_sizes], face_sizes)
    return bool(np.vdot(points[firsts], np.cross(points[corners], points[following])) < -1e-9)


_READERS = {"cube": _read_cube, "mesh": _read_mesh}
