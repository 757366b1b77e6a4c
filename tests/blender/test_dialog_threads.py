"""No thread of ours is alive when a dialog's job hands back to Blender."""

import threading
from contextlib import closing
from types import SimpleNamespace

import bpy
import pytest

import meshport
from meshport.core import turns
from meshport.features import EXPORTERS
from meshport.features.mcobj.format import obj_lines
from meshport.ui import running
from tests.files import contents
from tests.scenes import add_image, add_primitive, add_textured_material, noise

pytestmark = pytest.mark.usefixtures("registered")

_FILES = [(e.function, suffix) for e in EXPORTERS for suffix in e.forms or [e.suffix]]
_WITHOUT_THREADS = {"bake_pivots"}


@pytest.fixture
def dialog(monkeypatch):
    """Makes operators take turns as they do in a window, of one step each, and watches threads."""
    seen = SimpleNamespace(in_turn=0, after_turn=set(), cancels=False)
    before = set(threading.enumerate())

    def ours():
        return set(threading.enumerate()) - before

    def watched(steps):
        with closing(steps):
            while True:
                try:
                    progress = next(steps)
                except StopIteration as stop:
                    return stop.value
                seen.in_turn += len(ours())
                yield progress

    def in_turns(steps):
        with closing(turns.Turns(watched(steps))) as work:
            while not (seen.cancels and seen.in_turn):
                try:
                    work.take()
                except StopIteration as stop:
                    return stop.value
                finally:
                    seen.after_turn |= ours()
        seen.after_turn |= ours()
        raise meshport.Error("CANCELLED", "Esc was pressed")

    monkeypatch.setenv("MESHPORT_THREADS", "2")
    monkeypatch.setattr(turns, "_MAX_SECONDS", 0)
    monkeypatch.setattr(running, "drain", in_turns)
    return seen


def add_model():
    """Its mesh and its texture are each large enough for threads."""
    material = add_textured_material("Soil", add_image("soil", noise(520, 512)))
    add_primitive("grid", "Field", [material], {"x_subdivisions": 130, "y_subdivisions": 130})


def export(function, path):
    name = "filepath" if path.suffix else "directory"
    return getattr(bpy.ops.meshport, function)(**{name: str(path)})


@pytest.mark.parametrize(("function", "suffix"), _FILES)
def test_an_export(dialog, tmp_path, function, suffix):
    add_model()
    assert export(function, tmp_path / "dialog" / f"a{suffix}") == {"FINISHED"}
    assert dialog.in_turn or function in _WITHOUT_THREADS
    assert not dialog.after_turn
    getattr(meshport, function)(tmp_path / "script" / f"a{suffix}")
    assert contents(tmp_path / "dialog") == contents(tmp_path / "script")


@pytest.mark.parametrize(
    ("function", "suffix"), [f for f in _FILES if f[0] not in _WITHOUT_THREADS]
)
def test_a_cancelled_export(dialog, tmp_path, function, suffix):
    add_model()
    dialog.cancels = True
    with pytest.raises(RuntimeError, match="Esc was pressed"):
        export(function, tmp_path / f"a{suffix}")
    assert not dialog.after_turn
    assert not contents(tmp_path)


@pytest.mark.parametrize("cancels", [False, True])
def test_an_import(dialog, tmp_path, cancels):
    path = tmp_path / "a.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n" + f"# {'-' * 200}\n" * 50_000 + "f 1 2 3\n")
    assert len(list(obj_lines.line_chunks(path))) > 1
    dialog.cancels = cancels
    if cancels:
        with pytest.raises(RuntimeError, match="Esc was pressed"):
            bpy.ops.meshport.import_obj(filepath=str(path))
    else:
        bpy.ops.meshport.import_obj(filepath=str(path))
    assert dialog.in_turn
    assert not dialog.after_turn
    assert [len(mesh.polygons) for mesh in bpy.data.meshes] == ([] if cancels else [1])
