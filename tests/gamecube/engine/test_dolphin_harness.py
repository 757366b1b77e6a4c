"""The judge itself, on files that other programs wrote."""

import struct

import numpy as np
import pytest
from PIL import Image

from tests.gamecube.engine.dolphin import draw_textures, replay


def test_a_known_log_gives_the_known_picture(samples, tmp_path):
    (frame,) = replay((samples / "gamecube/cube.dff").read_bytes(), tmp_path)
    expected = np.asarray(Image.open(samples / "gamecube/expected/cube.png").convert("RGB"))
    # Another Mesa may round the edges otherwise.
    assert (np.abs(frame.astype(int) - expected).max(axis=2) > 2).mean() < 0.001


def test_a_bad_command_fails(samples, tmp_path):
    log = bytearray((samples / "gamecube/cube.dff").read_bytes())
    # The vertex unit is told of other attributes than the command processor sends.
    at = log.rindex(struct.pack(">BHH", 0x10, 0, 0x1008))
    log[at + 8] ^= 0x02
    with pytest.raises(AssertionError, match="Dolphin logged"):
        replay(bytes(log), tmp_path)


def test_textures_are_drawn_texel_for_texel(samples, tmp_path):
    files = sorted((samples / "gamecube").glob("*.bti"))
    assert len(files) > 20
    for path, levels in zip(files, draw_textures(files, tmp_path), strict=True):
        assert len(levels) == (4 if "mips" in path.name else 1)
        for number, texels in enumerate(levels):
            name = f"{path.stem}_level{number}" if len(levels) > 1 else path.stem
            expected = Image.open(path.parent / "expected" / f"{name}.png").convert("RGBA")
            assert np.array_equal(texels, np.asarray(expected)), name


def test_a_texture_larger_than_the_screen_is_put_together(tmp_path):
    grey = np.random.default_rng(1).integers(0, 256, (512, 1024), np.uint8)
    tiles = grey.reshape(128, 4, 128, 8).swapaxes(1, 2)
    header = struct.pack(">BxHH22xI", 1, 1024, 512, 32)
    ((texels,),) = draw_textures([header + tiles.tobytes()], tmp_path)
    assert np.array_equal(texels, np.dstack([grey] * 4))
