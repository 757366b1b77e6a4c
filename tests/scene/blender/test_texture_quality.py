"""The quality of BC7 in both forms of a scene."""

import numpy as np
import pytest

import meshport
from tests.scenes import add_cube, add_image, add_textured_material


@pytest.mark.parametrize("suffix", [".scene", ".scenepack"])
def test_another_quality_encodes_the_colours_again(tmp_path, suffix):
    texels = np.random.default_rng(1).integers(256, size=(16, 16, 4), dtype=np.uint8)
    add_cube("Cube").data.materials.append(add_textured_material("Wall", add_image("Wall", texels)))
    found = []
    for quality in "fast", "best", "fast":
        meshport.export_scene(tmp_path / f"a{suffix}", texture_quality=quality)
        (path,) = tmp_path.rglob("*.dds" if suffix == ".scene" else "*.scenepack")
        found.append(path.read_bytes())
    assert found[0] == found[2] != found[1]
