import shutil

import pytest

from tests.docs.inputs import make_inputs
from tests.program.blender import with_meshport


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """The Blender program, with the extension installed from its zip and enabled."""
    return with_meshport(tmp_path_factory.mktemp("blender"))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return make_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def work(inputs, tmp_path):
    """A folder with the manual's input files, as the bpy module saved them."""
    return shutil.copytree(inputs, tmp_path / "dossier é 木")
