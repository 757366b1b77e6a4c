import pytest

import meshport
from tests.scenes import reset


@pytest.fixture(autouse=True)
def _empty_scene():
    reset()


@pytest.fixture
def registered():
    """Blender crashes on exit if our classes are still registered."""
    meshport.register()
    yield
    reset()
    meshport.unregister()
