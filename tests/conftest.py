import os
from pathlib import Path

import pytest

import meshport


def unavailable(reason):
    """Skips the test, or fails it where everything is meant to be there."""
    if os.environ.get("MESHPORT_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def empty_scene():
    from tests.scenes import reset  # not at the top, as many tests run without bpy

    reset()


def pytest_pycollect_makemodule(module_path):
    if module_path.parent.name == "blender":
        import bpy  # noqa: F401  (bmesh and mathutils exist only after this)


@pytest.fixture(autouse=True)
def _empty_scene_for_blender_tests(request):
    if request.path.parent.name == "blender":
        empty_scene()


@pytest.fixture(autouse=True, scope="session")
def _own_bake_cache(tmp_path_factory):
    os.environ["MESHPORT_BAKE_CACHE"] = str(tmp_path_factory.mktemp("bakes"))


@pytest.fixture
def registered():
    """Blender crashes on exit if our classes are still registered."""
    meshport.register()
    yield
    empty_scene()
    meshport.unregister()


@pytest.fixture(scope="session")
def samples():
    """The folder of real files that other programs wrote."""
    folder = os.environ.get("MESHPORT_SAMPLES")
    if not folder or not Path(folder).is_dir():
        unavailable("MESHPORT_SAMPLES names no folder of sample files")
    return Path(folder).resolve()
