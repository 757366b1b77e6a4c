"""Jobs for calls.py that reach the GameCube functions which a plain export does not."""

import numpy as np
import pytest

from meshport import _native
from meshport.features.gamecube.format.tev import GxGraph, GxMap, GxTerm
from tests.snapshots import cube

IDENTITY = np.eye(4)


def use_gamecube(folder):
    """Needs the files that every_format has written to the folder."""
    _reuse_textures(folder)
    _compile_graph()
    _animate_looks()
    _exceed_format()


def _reuse_textures(folder):
    bti = min(folder.rglob("*.bti")).read_bytes()
    for nearest in (None, True):
        _native.bti_rewrite(bti, bti, (0, 1), 1, nearest)
    _native.tpl_to_bti(_native.tpl_from_bti(bti), 0)
    _native.vmd_find_textures(min(folder.rglob("*.vmd")).read_bytes(), (bti,))


def _compile_graph():
    kinds, black = _native.TEV_KINDS, (0.0, 0.0, 0.0)
    terms = (
        GxTerm(kinds["texture"], True, (0, 0, 0), black),
        GxTerm(kinds["constant"], True, (0, 0, 0), (0.2, 0.4, 0.6)),
        GxTerm(kinds["texture_alpha"], False, (0, 0, 0), black),
        GxTerm(kinds["mix"], True, (2, 0, 1), black),
    )
    maps = (GxMap(0, 0, (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)),)
    graph = GxGraph(terms, maps, 3, 2, _native.TEV_ABSENT, _native.TEV_BLENDS["cover"])
    assert _native.tev_stage_count(graph, True)


def _builder_with_node(*config):
    builder = _native.vmd_builder(IDENTITY, config, 20, False)
    _native.vmd_add_nodes(builder, IDENTITY[None], np.int32([-1]), np.uint8([0]), np.uint8([0]))
    return builder


def _animate_looks():
    builder = _builder_with_node()
    for kind, place, width, holds in (
        ("tint", 0, 4, None),
        ("uvs", 1, 6, np.uint8([0, 1, 0])),
        ("constant", 2, 4, None),
        ("visible", 0, 1, np.uint8([1, 1, 1])),
    ):
        values = np.linspace(0, 1, 4 * width).reshape(4, width)
        _native.vmd_add_look(builder, kind, 0, place, values, holds)


def _exceed_format():
    box, large = cube(), np.diag([9.0, 9, 9, 1])
    assert _native.vmd_misfit(_builder_with_node()) is None
    builder = _builder_with_node(("position", "s8", 7))
    with pytest.raises(_native.Fault):
        _native.vmd_begin_shape(builder, box.handle, 0, 0, large, large, 1.0, None)
    assert _native.vmd_misfit(builder)
