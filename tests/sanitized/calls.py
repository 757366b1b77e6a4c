"""Valid calls of every function of the C module, recorded from small jobs."""

import inspect
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import meshport
from meshport import _native
from meshport.commands import inspect_file
from meshport.core.report import drain
from meshport.features import INSPECTORS
from meshport.features.gamecube.format import preview
from meshport.features.mcobj.format.obj_file import read_obj
from meshport.features.player.format.player import SkinBox
from meshport.snapshot import Domain
from tests.packaging import every_format
from tests.sanitized.builders import MAKERS, Histories
from tests.sanitized.capture_calls import use_capture
from tests.sanitized.gamecube_calls import use_gamecube
from tests.sanitized.scene_calls import write_pack
from tests.snapshots import CUBE_CORNERS, CUBE_SIDES, attribute, cube, fan_triangles, matrix
from tests.trees import triangulated
from tests.unwrap.shapes import spiral

FUNCTIONS = {name: value for name, value in vars(_native).items() if inspect.isbuiltin(value)}
SEEDS = Path(__file__).parent.parent / "fuzz" / "seeds"
MAX_CALLS = 5  # of one function, each with another outline

IDENTITY = np.eye(4)
TEXELS = (every_format.picture("texels")[::8, ::8] * 255).astype(np.uint8)


@cache
def recorded():
    """For each function, its lists of arguments."""
    return _record(
        5,
        _write_and_inspect,
        use_gamecube,
        use_capture,
        write_pack,
        _read_text,
        _rig_and_merge,
        _make_items,
        _tidy_blocks,
        _write_morphs,
        _find_tangents,
        _encode_textures,
        _filter_textures,
        _use_atlas,
        _unwrap,
    )


@cache
def recorded_large():
    """For some functions, calls in which buffers and tables grow, and take their other ways."""
    return _record(48, _write_and_read_large)


def _record(terrain_side, *jobs):
    calls, histories = defaultdict(dict), Histories()

    def recording(name, function):
        def call(*arguments, **keywords):
            if keywords:
                arguments = inspect.signature(function).bind(*arguments, **keywords).args
            arguments = histories.add(function, arguments)
            result = function(*arguments)
            if name in MAKERS:
                histories.begin(result, function, arguments)
            calls[name].setdefault(_outline(arguments), arguments)
            return result

        return call

    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory() as folder:
        patch.setattr(every_format, "SIDE", terrain_side)
        picture = every_format.picture
        patch.setattr(every_format, "picture", lambda seed: picture(seed)[::8, ::8])
        for name, function in FUNCTIONS.items():
            patch.setattr(_native, name, recording(name, function))
        for job in jobs:
            job(Path(folder))
    return {name: _spread(list(found.values())) for name, found in calls.items()}


def _outline(value):
    """Equal for arguments that probably take the same way through the code."""
    if isinstance(value, tuple | list):
        return tuple(map(_outline, value))
    if isinstance(value, dict):
        return tuple(value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.size > 0
    if isinstance(value, bytes):
        return len(value)
    return value if isinstance(value, int) or type(value).__name__ == "PyCapsule" else type(value)


def _spread(calls):
    places = np.linspace(0, len(calls) - 1, min(len(calls), MAX_CALLS))
    return [calls[round(place)] for place in places]


def _write_and_inspect(folder):
    every_format.main(folder)
    for path in sorted(folder.rglob("*")):
        if path.suffix in INSPECTORS:
            inspect_file(path)
        if path.suffix in (".dds", ".bti"):
            meshport.convert_texture(path, folder / "back.png")
    file = next(folder.rglob("*.vmd")).read_bytes()
    clip = _native.describe_vmd(file).clips[0].name
    preview.record(file, preview.turntable(file, 1, clip=clip))


def _write_and_read_large(folder):
    scene = every_format.snapshot()
    ground, *others = scene.meshes
    uvs = attribute(every_format.noise("uvs", len(ground.corner_vertices), 2))
    meshes = (replace(ground, uv_sets=(uvs,)), *others)
    every_format.write_models(folder, replace(scene, meshes=meshes))
    file = drain(read_obj(next(folder.rglob("*.obj")), meshport.Report()))
    file.parts("material", (0, 0, 0), True)


def _read_text(_):
    for name in ("blocks.obj", "smooth.obj", "sparse.obj"):
        drain(read_obj(SEEDS / "obj" / name, meshport.Report())).parts("material", (0, 0, 0), True)
    _native.parse_header((SEEDS / "header/whole.obj").read_bytes())
    _native.parse_mtl((SEEDS / "mtl/whole.mtl").read_bytes(), 9)
    _native.parse_gx_config(b"position s16 8\nnormal s8\ncolor0 rgba4\n")


def _use_atlas(_):
    _native.atlas_pack(np.int32([(24, 24), (12, 12), (12, 8)]), 32)
    box = triangulated(CUBE_CORNERS, CUBE_SIDES)
    uvs = attribute(every_format.noise("uvs", len(box.corner_vertices), 2))
    box = replace(box, uv_sets=(uvs,))
    for repeats, most in ((0.0, 0), (3.0, 1000)):
        tiles = np.array([(1, repeats, 0, 0, 0, repeats, 0, 0, 0, 0.5, 0.5)])
        _native.atlas_faces(box.handle, tiles, most)
    _native.atlas_find_tiles(box.handle, np.int32([(0, -1), (0, 0)]), np.array([(0.0, 0, 1, 1)]))


def _rig_and_merge(_):
    corners = [np.add(CUBE_CORNERS, (i % 3 * 0.9, 0, i // 3 * 0.9)) for i in range(12)]
    faces = [[8 * i + vertex for vertex in side] for i in range(12) for side in CUBE_SIDES]
    plant, box = triangulated(np.concatenate(corners), faces), triangulated(corners[0], CUBE_SIDES)
    for cursor in (None, np.zeros(3)):
        _native.find_foliage(plant.handle, IDENTITY, cursor)
    for parent in (None, plant.handle):
        _native.fit_pivot(box.handle, matrix((0, 0, 3)), parent, IDENTITY)
    tips = [(0, 0, 0), (0, 0, 9), (6, 0, 15), (-6, 0, 15)]
    rings = [np.add(tip, [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]) for tip in tips]
    sides = [(i, (i + 1) % 4) for i in range(4)]
    tubes = [(a + i, a + j, b + j, b + i) for a, b in ((0, 4), (4, 8), (4, 12)) for i, j in sides]
    fork, every = triangulated(np.concatenate(rings), tubes), np.arange(12, dtype=np.uint32)
    _native.find_limbs(fork.handle, every, (0.0, 0.0, 0.0), True, 0.1, 8)
    _native.nearest_parts(fork.handle, every, np.uint32([0, 8, 12]), np.array(tips, np.float64))
    _native.first_at_place(plant.positions, 0.2)
    zero = np.int32([0])
    _native.merge_meshes(((cube().handle, IDENTITY, zero, zero, zero - 1),) * 2, 1, 1)
    _native.select_blocks(box.handle, IDENTITY, (0, 0, 0), (2, 2, 2))
    _native.survey_blocks([(box.handle, IDENTITY)], IDENTITY)
    _native.take_faces(box.handle, np.uint32([4, 1]))
    _native.sort_faces(box.handle)
    _native.mesh_bounds(box.handle, IDENTITY)
    edges = _native.find_edges(box.handle)
    edge_count, corner_edges = edges.count, edges.side_edges
    for count, domain in ((len(box.positions), Domain.POINT), (len(corner_edges), Domain.CORNER)):
        bent = replace(box, normals=attribute(np.eye(count, 3), domain))
        _native.find_shading(bent.handle, corner_edges, edge_count)
    numbers = np.int32([0, 1, 2, 0, 3, 4])
    _native.find_loose_edges(numbers, 7)
    _native.all_below(numbers, 5)
    _native.reduce_weights(np.int32([1, 5]), numbers, np.ones(6, np.float32), numbers)
    _native.are_singular(IDENTITY[None])
    _native.srgb_from_linear(0.5)


def _make_items(_):
    head = SkinBox((0, 0, 0), (2, 4, 2), 0.5, (0, 0), False, (16, 8))
    _native.skin_box(head, 1)
    _native.skin_columns(head, 0.0, TEXELS, 128)
    triangle = np.float64([[(0, 0, 1, 1, 0, 0), (5, 1, 1, 1, 1, 0), (1, 4, 2, 1, 0, 1)]])
    tints = np.full((1, 3), 200, np.uint8)
    for smooth in (False, True):
        _native.raster_draw(triangle, np.int32([0]), tints, ((TEXELS, 26, 255),), 4, 4, smooth)
    rects = _native.item_box_uv((2.0, 4.0, 2.0), (0.0, 0.0), False)
    box, sizes = np.float64([(0, 0, 0), (2, 4, 2)]), np.full((6, 2), 16.0)
    _native.item_cube(box, 0.0, rects, sizes, np.int32([0, 1, 2, 3, 0, 0]), IDENTITY)
    corners = np.int32([0, 1, 3, 2, 0, 1, 4])
    points, uvs = np.float64(CUBE_CORNERS), np.ones((7, 2))
    _native.item_polygons(points, corners, uvs, np.int32([4, 3]), sizes[:2], IDENTITY)
    _native.item_sprite(TEXELS, 2, 0.0, IDENTITY, 1000)


def _tidy_blocks(_):
    box, slots = cube().handle, np.int32([0])
    _native.block_columns(box, IDENTITY, 16)
    _native.find_overlaps(((box, slots, slots), (box, slots + 1, slots + 2)), 1.0, 0.001)
    _native.lift_faces(box, np.float32([0, 0.5, 0, 0, 0.25, 0]))
    row = tuple((box, matrix((x, 0, 0)), np.int32([x // 2])) for x in range(3))
    to_texture, holes = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0), np.uint32([(0, 0, 0), (0, 0, 1)])
    materials = (True, True, None, to_texture, 0.0), (True, False, holes, to_texture, 0.5)
    _native.optimise_faces(row, materials, IDENTITY, (-4, -4, -4), (4, 4, 4), True, True)


def _write_morphs(_):
    box = cube(triangles=fan_triangles(cube()))
    arguments = (box.handle, IDENTITY, (1.0, 0.0, 0.0, 0.0, 1.0, 0.0), False, False, False, False)
    moves, turns = np.eye(8, 3, dtype=np.float32), np.eye(6, 3, dtype=np.float32)
    # Splitting changes an index, so each call has its own.
    _native.scene_split_normals(_native.scene_mesh_index(*arguments).index, turns)
    text = _native.scene_morph_text(_native.scene_mesh_index(*arguments).index, moves, turns)
    _native.check_morph_text(b"morph 0\n" + text.tobytes(), 8, 6)


def _find_tangents(_):
    """One edge has no length, and some triangles have UVs without area."""
    places = cube().positions.copy()
    places[0] = places[1]
    uvs = attribute([(0, 0), (0, 0), (1, 0), (0, 1), (1, 1), (1, 1), (0, 1), (2, 0)], Domain.POINT)
    box = cube(triangles=fan_triangles(cube()), normals=attribute(np.ones((8, 3)), Domain.POINT))
    planned = _native.plan_tangents(replace(box, positions=places, uv_sets=(uvs,)).handle)
    _native.fill_tangents(planned.plan, 0, planned.fan_count)


def _encode_textures(_):
    texels = TEXELS[:5, :6].copy()  # The last blocks are partly filled.
    _native.bc4_encode(texels, False)
    _native.bc4_encode(texels, True)
    _native.bc7_encode(texels, False, True)
    _native.bc6h_encode(texels[..., :3] / np.float32(16))
    _native.dds_cube_header(8, 4)


def _filter_textures(_):
    _native.image_pick_nearest(TEXELS, (4, 4))
    _native.alpha_with_coverage(TEXELS, 128, _native.alpha_coverage(TEXELS, 100))
    _native.alpha_fill_hidden(TEXELS)
    _native.normalised(TEXELS)
    _native.gx_count_colors(TEXELS, True)


def _unwrap(_):
    for mesh in (cube(), spiral(12)):
        _native.unwrap(mesh.handle, IDENTITY, 64)
        _native.uvs_are_bakeable(mesh.handle)
