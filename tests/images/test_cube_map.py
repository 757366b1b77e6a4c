"""BC6H cube maps, which Pillow and the tests' own decoder read."""

import numpy as np
import pytest

from meshport.commands import inspect_file
from meshport.core.report import Error, drain
from meshport.images.cube_map import encode_cube_dds
from tests.readers.cube_map import faces_as_floats, faces_by_pillow


def encoded(faces):
    return drain(encode_cube_dds(faces.astype(np.float32)))


def gradients(spans):
    """Six faces that grow brighter by these powers of two, so that every mode is in use."""
    ramp = np.add.outer(np.arange(16), np.arange(16) / 3)[..., None] / -20
    return np.array([(0.9, 0.5, 0.2) * 2 ** (ramp * span) for span in spans])


def test_pillow_decodes_every_mode():
    faces = gradients([0, 0.01, 0.3, 2, 8, 40])
    faces[5, :4, :2] = 0.8
    faces[5, :4, 2:4] = 0
    data = encoded(faces)
    assert {byte & 31 for byte in data[148::16]} == {0x03, 0x07, 0x0B, 0x0F}
    assert np.abs(faces_by_pillow(data) - faces_as_floats(data).clip(0, 1)).max() < 1.2 / 255
    assert np.abs(faces_by_pillow(data) - faces)[:5].max() < 0.04


@pytest.mark.parametrize("brightness", [1e-3, 1, 60000])
def test_any_brightness_keeps_its_precision(brightness):
    faces = gradients([0, 0, 0.1, 0.2, 0.5, 1]) * brightness
    decoded = faces_as_floats(encoded(faces))
    assert np.allclose(decoded, faces, rtol=0.02, atol=0)
    assert np.allclose(decoded[0], faces[0], rtol=0.001, atol=0)


def test_values_out_of_range_are_clamped():
    faces = np.ones((6, 4, 4, 3)) * np.reshape([-1, np.nan, 0, 1e9, np.inf, 1], (6, 1, 1, 1))
    assert faces_as_floats(encoded(faces))[:, 0, 0, 0].tolist() == [0, 0, 0, 65504, 65504, 1]


def test_inspect_reads_it_unless_it_is_cut_short(tmp_path):
    path, data = tmp_path / "sky.dds", encoded(gradients(range(6)))
    path.write_bytes(data)
    assert inspect_file(path).lines == ["BC6H cube map, 16 x 16, 5 mip levels"]
    path.write_bytes(data[:-1])
    with pytest.raises(Error, match="ends after"):
        inspect_file(path)
