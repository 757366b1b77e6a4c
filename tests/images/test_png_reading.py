"""The PNG decoder and its guard."""

import hashlib
import io
import json
import random
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from meshport import Error
from meshport.images.png import decode_png, encode_png, read_png_size


def chunk(kind, content):
    checksum = zlib.crc32(kind + content)
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", checksum)


def png(width, height, rows, *, depth=8, color_type=6, interlace=0, extra=b""):
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, interlace)
    chunks = chunk(b"IHDR", header), extra, chunk(b"IDAT", zlib.compress(rows, 9))
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks) + chunk(b"IEND", b"")


def failure(function, data):
    with pytest.raises(Error, match=r"skin\.png") as caught:
        function(data, "skin.png")
    return caught.value


BLANK = png(2, 2, bytes(18))


def test_every_pngsuite_image(samples):
    folder = samples / "skins/pngsuite"
    decoded = {}
    for path in folder.glob("*.png"):
        rgba = decode_png(path.read_bytes(), path)
        decoded[path.name] = [rgba.shape[1], rgba.shape[0], hashlib.sha256(rgba).hexdigest()]
    assert len(decoded) == 160
    assert decoded == json.loads((folder / "expected_rgba8.json").read_text())


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (64, 255), (64, 510)])
def test_what_pillow_and_we_write(size):
    """255 rows of 64 pixels fill a stored block to its last byte."""
    rgba = np.random.default_rng(1).integers(0, 256, (*size[::-1], 4), np.uint8)
    file = io.BytesIO()
    Image.fromarray(rgba).save(file, "PNG")
    assert np.array_equal(decode_png(file.getvalue(), "x"), rgba)
    assert np.array_equal(decode_png(encode_png(rgba).tobytes(), "x"), rgba)


def test_the_most_compressible_image_is_not_refused():
    assert decode_png(png(1024, 512, bytes(512 * 4097)), "x").shape == (512, 1024, 4)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_surplus_data_is_never_inflated():
    program = """if True:
        import re, sys
        from meshport.images.png import decode_png
        def peak():
            return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        before = peak()
        assert decode_png(sys.stdin.buffer.read(), "x").shape == (32, 64, 4)
        print(peak() - before)
    """
    data = png(64, 32, bytes(64 << 20))
    kilobytes = subprocess.check_output([sys.executable, "-c", program], input=data)
    assert int(kilobytes) < 10_000


def test_inflating_does_not_start_when_the_data_cannot_suffice(monkeypatch):
    monkeypatch.delattr(zlib, "decompressobj")
    assert failure(decode_png, png(16384, 16384, bytes(1000))).code == "BAD_PIXELS"


def test_indices_past_the_palette_are_black():
    data = png(256, 1, bytes([0, *range(256)]), color_type=3, extra=chunk(b"PLTE", b"\1\2\3"))
    assert decode_png(data, "x").tolist() == [[[1, 2, 3, 255]] + 255 * [[0, 0, 0, 255]]]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "TRUNCATED"),
        (BLANK[:7], "NOT_PNG"),
        (BLANK[:8], "TRUNCATED"),
        (BLANK[:32], "TRUNCATED"),
        (b"GIF89a" + bytes(40), "NOT_PNG"),
        (BLANK.replace(b"IHDR", b"LEAK"), "NOT_PNG"),
    ],
    ids=range(6),
)
def test_a_bad_header(data, code):
    for function in (read_png_size, decode_png):
        error = failure(function, data)
        assert error.code == code
        assert "LEAK" not in error.message


@pytest.mark.parametrize(
    "data",
    [
        BLANK[:33],
        BLANK[:45],
        BLANK.replace(b"IDAT", b"LEAK"),
        BLANK.replace(b"IDATx", b"IDATy"),
        png(2, 2, bytes(17)),
        png(2, 2, b"\x09" * 18),
        png(2, 2, bytes(18), depth=3),
        png(2, 2, bytes(18), color_type=200),
        png(2, 2, bytes(99), interlace=2),
        png(2, 2, bytes(6), color_type=3),
        png(2, 2, bytes(6), color_type=3, extra=chunk(b"PLTE", bytes(771))),
    ],
    ids=range(11),
)
def test_a_good_header_over_broken_pixels(data):
    assert read_png_size(data, "x") == (2, 2)
    error = failure(decode_png, data)
    assert error.code == "BAD_PIXELS"
    assert "LEAK" not in error.message


@pytest.mark.parametrize("size", [(0, 1), (1, 0), (16385, 1), (2**32 - 1, 2**32 - 1)])
def test_a_size_that_cannot_be_decoded(size):
    assert read_png_size(png(*size, b""), "x") == size
    assert failure(decode_png, png(*size, b"")).code == "BAD_SIZE"


def test_damaged_files_decode_or_fail_cleanly(samples):
    generator = random.Random(1)
    outcomes = set()
    for path in sorted((samples / "skins/pngsuite").glob("*.png")):
        original = path.read_bytes()
        for _ in range(60):
            data = bytearray(original)
            at = generator.randrange(generator.choice([33, len(data)]))
            data[at] = generator.choice([0, 1, 2, 3, 4, 8, 16, 255])
            try:
                height, width, _ = decode_png(bytes(data), "x").shape
            except Error as error:
                outcomes.add(error.code)
            else:
                assert (width, height) == struct.unpack_from(">II", data, 16)
                outcomes.add("decoded")
    assert outcomes == {"decoded", "NOT_PNG", "BAD_SIZE", "BAD_PIXELS"}
