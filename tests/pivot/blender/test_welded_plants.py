"""Welded wood is cut at its forks, and does not tear in the wind."""

from itertools import pairwise

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from mathutils.kdtree import KDTree

import meshport
from meshport.features.pivot.blender.rigging import recompute_pivots
from meshport.features.pivot.format import limbs
from meshport.features.pivot.format.seams import WELDED_KEY
from tests.scenes import link

# Each is (its parent, its joints with their radii). It starts at a joint of its parent.
TREE = {
    "trunk": (None, [(0, 0, 0, 0.25), (0, 0, 1.5, 0.22), (0, 0, 3, 0.18), (0.1, 0, 5, 0.08)]),
    "low": ("trunk", [(0, 0, 1.5, 0), (1.3, 0, 2.1, 0.12), (3.4, 0.1, 3, 0.06)]),
    "twig": ("low", [(1.3, 0, 2.1, 0), (1.4, 0.7, 2.7, 0.06), (1.4, 1.1, 3.3, 0.05)]),
    "high": ("trunk", [(0, 0, 3, 0), (-0.9, 0, 3.5, 0.09), (-2.4, 0, 4.7, 0.05)]),
}
CACTUS = {
    "trunk": (None, [(0, 0, 0, 0.3), (0, 0, 1, 0.3), (0, 0, 1.9, 0.3), (0, 0, 3.6, 0.28)]),
    "left": ("trunk", [(0, 0, 1, 0), (-0.9, 0, 1.1, 0.2), (-1, 0, 2.2, 0.2)]),
    "right": ("trunk", [(0, 0, 1.9, 0), (0.9, 0, 2, 0.2), (1, 0, 3, 0.2)]),
}
POLE = [(0, 0, 0, 0.25), (0, 0, 0.5, 0.25), (0, 0, 2, 0.2), (0, 0, 3.5, 0.2), (0, 0, 6, 0.1)]
NO_LIMBS = {
    "stub": [[(0, 0, 2, 0), (0.5, 0, 2.1, 0.14)]],
    "roots": [[(0, 0, 0.5, 0), (x, 0, 0.2, 0.1), (2.5 * x, 0, 0.1, 0.05)] for x in (-0.7, 0.7)],
    "loop": [[(0, 0, 2, 0), (1.6, 0, 2.2, 0.08), (1.6, 0, 3.3, 0.08), (0, 0, 3.5, 0)]],
    "burl": [[(0, 0, 2, 0), (0.4, 0, 2, 0.1), (0.6, 0, 2, 0.4), (1, 0, 2, 0.4)]],
}
STYLES = {
    "skin": [],
    "smooth": [("SUBSURF", {"levels": 2})],
    "remeshed": [("REMESH", {"voxel_size": 0.04})],
    "decimated": [("REMESH", {"voxel_size": 0.04}), ("DECIMATE", {"ratio": 0.04})],
    "split": [("SUBSURF", {"levels": 1}), ("TRIANGULATE", {}), ("EDGE_SPLIT", {"split_angle": 0})],
}


def add_skinned(chains, style="skin"):
    radii, edges = {}, []
    for chain in chains:
        for *point, radius in chain:
            radii.setdefault(tuple(point), radius)
        numbers = [list(radii).index(joint[:3]) for joint in chain]
        edges += pairwise(numbers)
    mesh = bpy.data.meshes.new("Wood")
    mesh.from_pydata(list(radii), edges, [])
    wood = link("Wood", mesh)
    wood.modifiers.new("Skin", "SKIN").use_smooth_shade = True
    for vertex, radius in zip(mesh.skin_vertices[0].data, radii.values(), strict=True):
        vertex.radius = radius, radius
    for kind, settings in STYLES[style]:
        modifier = wood.modifiers.new(kind, kind)
        for key, value in settings.items():
            setattr(modifier, key, value)
    return wood


def add_tree(plan=TREE, style="skin"):
    return add_skinned([chain for _, chain in plan.values()], style)


def add_extruded(sides):
    """A prism with two branches, each one long step from a face. Returns it and their tips."""
    shape = bmesh.new()
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = [
        [shape.verts.new((0.2 * np.cos(a), 0.2 * np.sin(a), z)) for a in angles]
        for z in (0, 1.5, 1.75, 2.6, 2.85, 5)
    ]
    walls = [
        [shape.faces.new((low[i - 1], low[i], high[i], high[i - 1])) for i in range(sides)]
        for low, high in pairwise(rings)
    ]
    shape.normal_update()
    tips = []
    for face in (walls[1][0], walls[3][sides // 2]):
        middle = face.calc_center_median()
        tips.append(middle + 1.5 * face.normal + Vector((0, 0, 1)))
        for vertex in bmesh.ops.extrude_discrete_faces(shape, faces=[face])["faces"][0].verts:
            vertex.co = tips[-1] + 0.4 * (vertex.co - middle)
    mesh = bpy.data.meshes.new("Wood")
    shape.to_mesh(mesh)
    return link("Wood", mesh), tips


def rig(objects, **options):
    parts = meshport.rig_foliage(objects, report=meshport.Report(), **options)
    bpy.context.view_layer.update()
    return parts


def points_of(obj):
    obj = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def part_at(parts, point):
    return min(parts, key=lambda part: np.linalg.norm(points_of(part) - point, axis=1).min())


def check_limbs(parts, plan, scale=1):
    assert len(parts) == len(plan)
    found = {name: part_at(parts, scale * np.array(c[-1][:3])) for name, (_, c) in plan.items()}
    for name, (parent, chain) in plan.items():
        assert found[name].parent == found.get(parent), name
        place = np.array(found[name].matrix_world)
        pivot, joints = place[:3, 3] / scale, np.array(chain)[:, :3]
        first_step = np.linspace(joints[0], joints[1 if parent else 0])
        assert np.linalg.norm(first_step - pivot, axis=1).min() < 0.3, name
        assert place[:3, 0] @ (joints[-1] - pivot) > 0.9 * np.linalg.norm(joints[-1] - pivot), name


def check_holds_together(folder, most_stretch=0.15, **options):
    """Bakes, and checks in the wind that the mesh moves, opens nowhere and hardly stretches."""
    report = meshport.bake_pivots(folder, save_model=False, **options)
    merged = bpy.data.objects[report.stats["merged_object"]]
    rest = points_of(merged)
    tree = KDTree(len(rest))
    for index, point in enumerate(rest):
        tree.insert(point, index)
    tree.balance()
    twins = [min(index for _, index, _ in tree.find_range(point, 1e-3)) for point in rest]
    assert len(set(twins)) < len(rest)
    ends = np.array([edge.vertices for edge in merged.data.edges]).T
    lengths = np.linalg.norm(rest[ends[0]] - rest[ends[1]], axis=1)
    for seconds in (0.4, 1.7):
        meshport.preview_wind(merged, time_scale=0, time_offset=seconds, wind_direction=(1, 1, 0))
        bent = points_of(merged)
        assert np.abs(bent - rest).max() > 0.03
        assert np.abs(bent - bent[twins]).max() < 1e-6
        stretch = np.abs(np.linalg.norm(bent[ends[0]] - bent[ends[1]], axis=1) - lengths)
        assert (stretch < most_stretch * lengths + 0.005).all()
    return report


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("plan", [TREE, CACTUS], ids=["tree", "cactus"])
def test_wood_is_cut_at_its_forks(plan, style):
    check_limbs(rig(add_tree(plan, style)), plan)


@pytest.mark.parametrize("scale", [0.001, 1000])
def test_size_does_not_matter(scale):
    wood = add_tree()
    wood.scale = [scale] * 3
    check_limbs(rig(wood), TREE, scale)


@pytest.mark.parametrize("sides", [3, 4, 6])
def test_branches_of_one_step_are_limbs(sides):
    wood, tips = add_extruded(sides)
    trunk, *branches = parts = rig(wood)
    assert {part_at(parts, tip) for tip in tips} == set(branches)
    assert [(len(part.data.polygons), part.parent) for part in branches] == [(5, trunk)] * 2


@pytest.mark.parametrize("style", ["skin", "decimated"])
@pytest.mark.parametrize("kind", NO_LIMBS)
def test_other_growths_are_no_limbs(kind, style):
    assert len(rig(add_skinned([POLE, *NO_LIMBS[kind]], style))) == 1


def test_lobes_of_a_leaf_are_no_limbs():
    angles = np.linspace(0, np.pi, 15)
    outline = [
        (0.2 + r * np.sin(a), r * np.cos(a), 5)
        for a, r in zip(angles, [0.3, 2] * 7 + [0.3], strict=True)
    ]
    mesh = bpy.data.meshes.new("Leaf")
    mesh.from_pydata([(0, 0, 5), *outline], [], [(0, i, i + 1) for i in range(1, 15)])
    assert len(rig([add_skinned([POLE]), link("Leaf", mesh)])) == 2


def test_leaves_hang_on_the_limb_that_they_touch():
    tips = [np.array(chain[-1][:3]) for _, chain in TREE.values()]
    card = np.array([(0, -0.04, -0.02), (0, 0.04, -0.02), (0.1, 0.1, 0.4), (0.1, -0.1, 0.4)])
    mesh = bpy.data.meshes.new("Leaves")
    corners = np.concatenate([tip + card for tip in tips])
    mesh.from_pydata(corners.tolist(), [], np.arange(16).reshape(4, 4).tolist())
    parts = rig([add_tree(), link("Leaves", mesh)])
    leaves = [part for part in parts if len(part.data.polygons) == 1]
    wood = [part for part in parts if part not in leaves]
    assert [part_at(leaves, tip).parent for tip in tips] == [part_at(wood, tip) for tip in tips]
    assert [part for part in parts if WELDED_KEY in part] == wood


def test_cutting_stops_at_the_limit_on_parts(monkeypatch):
    monkeypatch.setattr(limbs, "MAX_PARTS", 2)
    trunk, branch = parts = rig(add_tree())
    assert [part_at(parts, TREE[name][1][-1][:3]) for name in ("high", "twig")] == [trunk, branch]


def test_cuts_do_not_show_in_the_shading():
    normals = {}
    for part in rig(add_tree(style="smooth")):
        for loop, normal in zip(part.data.loops, part.data.corner_normals, strict=True):
            place = part.matrix_world @ part.data.vertices[loop.vertex_index].co
            turned = part.matrix_world.to_3x3() @ normal.vector
            assert turned.dot(normals.setdefault(place.to_tuple(3), turned)) > 0.999


@pytest.mark.parametrize("style", ["skin", pytest.param("split", marks=pytest.mark.release)])
def test_auto_rig_does_not_tear(style, tmp_path):
    add_tree(style=style)
    assert check_holds_together(tmp_path, auto_rig=True).stats["parts"] == len(TREE)


@pytest.mark.parametrize("away", [0, pytest.param(300, marks=pytest.mark.release)])
def test_a_corrected_rig_does_not_tear(away, tmp_path):
    parts = rig(add_tree(style="smooth"))
    recompute_pivots(parts)
    bpy.context.view_layer.update()
    check_limbs(parts, TREE)
    parts[0].matrix_world = Matrix.Rotation(1, 4, "Z") @ parts[0].matrix_world
    parts[0].location.x += away
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "tree.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "tree.blend"))
    check_holds_together(tmp_path / "bake")


@pytest.mark.release
def test_a_reparented_limb_stays_joined(tmp_path):
    parts = rig(add_tree())
    twig = part_at(parts, TREE["twig"][1][-1][:3])
    place, twig.parent = twig.matrix_world.copy(), parts[0]
    twig.matrix_world = place
    check_holds_together(tmp_path, most_stretch=1)


def test_parts_made_by_hand_keep_their_own_texels(tmp_path):
    for part in rig(add_tree()):
        del part[WELDED_KEY]
    report = meshport.bake_pivots(tmp_path, save_model=False)
    mesh = bpy.data.objects[report.stats["merged_object"]].data
    uvs = mesh.uv_layers["PivotPainterMap"].uv
    assert all(len({uvs[i].vector[:] for i in face.loop_indices}) == 1 for face in mesh.polygons)


def test_a_bake_in_place_gives_each_place_one_texel(tmp_path):
    parts = rig(add_tree())
    meshport.bake_pivots(tmp_path, in_place=True, save_model=False)
    places = np.concatenate(
        [points_of(part)[[loop.vertex_index for loop in part.data.loops]] for part in parts]
    )
    uvs = np.array([uv.vector for p in parts for uv in p.data.uv_layers["PivotPainterMap"].uv])
    assert len(np.unique(uvs, axis=0)) == len(TREE)
    for place, uv in zip(places, uvs, strict=True):
        assert (uvs[np.linalg.norm(places - place, axis=1) < 1e-4] == uv).all()
