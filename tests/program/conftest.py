import pytest

from tests.program.blender import with_meshport


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """The Blender program, with the extension installed from its zip and enabled."""
    return with_meshport(tmp_path_factory.mktemp("blender"))
