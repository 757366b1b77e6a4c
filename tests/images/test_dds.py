"""DDS files, as Pillow and struct read them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from meshport import Error, Report
from meshport.cli import main
from meshport.core.report import drain
from meshport.images.dds import decode_dds, encode_dds, read_dds
from meshport.images.filtering import Filtering, mip_levels

COLOR = Filtering()


def ramp(width, height):
    y, x = np.indices((height, width))
    shade = 2 * x + 3 * y
    return np.dstack([shade, 255 - shade, shade // 2, np.full_like(x, 255)]).astype(np.uint8)


def dds(rgba, filtering=COLOR, report=None, **options):
    return drain(encode_dds(rgba, filtering, report or Report(), "wall", **options))


def patched(data, offset, *words):
    return data[:offset] + struct.pack(f"<{len(words)}I", *words) + data[offset + 4 * len(words) :]


def pillow(data):
    return np.array(Image.open(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("usage", "mipmaps", "dxgi", "levels", "caps", "blocks"),
    [
        ("color", True, 99, 5, 0x401008, 10 + 3 + 2 + 1 + 1),
        ("normal", True, 98, 5, 0x401008, 10 + 3 + 2 + 1 + 1),
        ("data", False, 98, 1, 0x1000, 10),
    ],
)
def test_the_header_word_for_word(usage, mipmaps, dxgi, levels, caps, blocks):
    data = dds(ramp(20, 8), Filtering(usage), mipmaps=mipmaps)
    start = struct.pack("<4s7I44x", b"DDS ", 124, 0xA1007, 8, 20, 160, 1, levels)
    assert data[:148] == start + struct.pack(
        "<2I4s20xI16x5I", 32, 4, b"DX10", caps, dxgi, 3, 0, 1, 0
    )
    assert len(data) == 148 + 16 * blocks


def test_pillow_decodes_every_level():
    image = ramp(44, 20)
    data = dds(image)
    assert np.array_equal(decode_dds(data, "x"), pillow(data))
    at = 148
    for level, read in zip(mip_levels(image, COLOR), read_dds(data, "x").levels, strict=True):
        height, width, _ = level.shape
        blocks = data[at : at + 16 * -(-width // 4) * -(-height // 4)]
        decoded = pillow(patched(data[:148], 12, height, width) + blocks)
        assert np.abs(decoded.astype(int) - level).mean() < 2
        assert (decoded[..., 3] == 255).all()
        assert (read.width, read.height, read.blocks.tobytes()) == (width, height, blocks)
        at += len(blocks)
    assert at == len(data)


def test_a_size_that_is_no_multiple_of_4_is_resampled_with_a_warning():
    report = Report()
    decoded = pillow(dds(ramp(30, 17), report=report))
    stretched = Image.fromarray(ramp(30, 17)).resize((32, 20), Image.BILINEAR)
    assert np.abs(decoded.astype(int) - stretched).mean() < 1.5
    (warning,) = report.warnings
    assert '"wall" was resampled from 30 x 17 to 32 x 20' in warning.message


def test_progress_rises_to_the_end():
    fractions = [step.fraction for step in encode_dds(ramp(44, 20), COLOR, Report(), "x")]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_an_image_too_large_is_named():
    with pytest.raises(Error, match=r'"wall".*32768'):
        dds(ramp(32769, 1))


@pytest.mark.parametrize(
    ("offset", "word", "reason"),
    [
        (0, 0, "DDS header"),
        (12, 0, "a side must be"),
        (16, 2**32 - 1, "a side must be"),
        (16, 32768, "ends after"),
        (28, 5, "cannot have 5 mip levels"),
        (28, 2**32 - 1, "mip levels"),
        (84, int.from_bytes(b"DXT1", "little"), "older format"),
        (128, 83, "DXGI format 83"),
        (132, 4, "volume"),
        (136, 4, "cube map"),
        (140, 6, "array"),
    ],
)
def test_a_wrong_header_is_explained(offset, word, reason):
    with pytest.raises(Error, match=f'"a.dds".*{reason}'):
        read_dds(patched(dds(ramp(8, 8)), offset, word), "a.dds")


def test_a_file_cut_anywhere_is_refused():
    data = dds(ramp(8, 8))
    for size in range(len(data)):
        with pytest.raises(Error):
            read_dds(data[:size], "x")


def test_inspect(tmp_path, capsys):
    path = tmp_path / "wall.DDS"
    data = dds(ramp(20, 8))
    path.write_bytes(data)
    assert main(["inspect", str(path)]) == 0
    assert capsys.readouterr() == ("BC7 sRGB, 20 x 8, 5 mip levels\n", "")
    path.write_bytes(patched(data, 16, 19))
    assert main(["inspect", str(path)]) == 0
    assert "multiples of 4" in capsys.readouterr().err
    path.write_bytes(data[:-1])
    assert main(["inspect", str(path)]) == 1
    assert "ends after 419 of its 420 bytes" in capsys.readouterr().err
