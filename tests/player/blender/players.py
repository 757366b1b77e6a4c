"""Making players, and reading what Blender shows of them in the terms of player_rules."""

import bpy
import numpy as np
import pytest

import meshport
from tests.blender.surfaces import world_points
from tests.player.blender import player_rules as rules
from tests.scenes import scene_state
from tests.skins import encode, texels

TOLERANCE = 1e-4  # pixels
of_every_kind = pytest.mark.parametrize("kind", ["classic", "slim", "legacy"])


def skin_of(source="classic"):
    """From a kind of skin, or from texels."""
    return meshport.load_skin(encode(texels(source) if isinstance(source, str) else source))


def add_player(source="classic", **options):
    return meshport.create_player(skin_of(source), **{"report": meshport.Report()} | options)


def parts(player):
    """The player's own meshes, by their names without Blender's numbers."""
    own = (obj for obj in player.children if obj.type == "MESH" and obj.parent_type != "BONE")
    return {obj.name.split(".")[0]: obj for obj in own}


def meshes_of(root):
    return [obj for obj in (root, *root.children_recursive) if obj.type == "MESH"]


def to_pixels(points):
    return np.asarray(points)[..., [0, 2, 1]] * (-16, 16, 16)


def points_of(root):
    return np.concatenate([to_pixels(world_points(obj)) for obj in meshes_of(root)])


def quads_of(obj, sheet=(64, 64)):
    corners = to_pixels(world_points(obj))[[loop.vertex_index for loop in obj.data.loops]]
    uvs = np.array([(uv.vector.x, 1 - uv.vector.y) for uv in obj.data.uv_layers[0].uv]) * sheet
    assert {len(polygon.vertices) for polygon in obj.data.polygons} == {4}
    return np.hstack([corners, uvs]).reshape(-1, 4, 5)


def area_vectors(quads):
    return np.cross(quads[:, 2, :3] - quads[:, 0, :3], quads[:, 3, :3] - quads[:, 1, :3]) / 2


def image_of(obj):
    nodes = obj.material_slots[0].material.node_tree.nodes
    (image,) = {node.image for node in nodes if node.type == "TEX_IMAGE"}
    return image


def assert_close(actual, expected, tolerance=TOLERANCE):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def assert_same_rows(actual, expected, tolerance=TOLERANCE):
    """In any order, and however often each."""
    distances = np.abs(actual[:, None] - expected).max(axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < tolerance


def assert_same_quads(actual, expected, tolerance=TOLERANCE):
    """In any order and from any first corner, but wound alike."""
    assert len(actual) == len(expected)
    turned = (
        np.concatenate([np.roll(quads, turn, axis=1) for turn in range(4)]).reshape(-1, 20)
        for quads in (actual, expected)
    )
    assert_same_rows(*turned, tolerance)


def assert_stands(player, kind, pose=rules.REST):
    """Every corner of every box has its place and its texel."""
    expected, found = rules.posed_quads(kind, pose), parts(player)
    assert found.keys() == expected.keys()
    for name, obj in found.items():
        assert_same_quads(quads_of(obj, (64, 32 if kind == "legacy" else 64)), expected[name])


def refusal(function, *arguments, **options):
    """The error of a call that must fail, and leave everything as it was."""

    def state():
        parents = [(obj.parent, obj.parent_bone) for obj in bpy.data.objects]
        bounces = bpy.context.scene.cycles.transparent_max_bounces
        return scene_state(), parents, bpy.data.armatures.keys(), bounces

    before = state()
    with pytest.raises(meshport.Error) as caught:
        function(*arguments, **options)
    assert state() == before
    return caught.value
