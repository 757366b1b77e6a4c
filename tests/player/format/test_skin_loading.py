"""load_skin: its checks, their order, its limits and the rule for old hats."""

import subprocess
import sys
import zlib

import numpy as np
import pytest

from meshport import Error, load_skin
from tests.skins import SAMPLE_SKINS, encode, numbered, raw_png, skin_png

GOOD = skin_png()
MEBIBYTE = 1 << 20


def refusal(data, **options):
    with pytest.raises(Error) as caught:
        load_skin(data, **options)
    return caught.value


@pytest.mark.parametrize("name", SAMPLE_SKINS)
def test_samples(samples, name):
    data = (samples / "skins/skins" / name).read_bytes()
    layout, _, is_filled = SAMPLE_SKINS[name]
    skin = load_skin(data, name=name)
    assert (skin.texture, skin.layout, skin.legacy_hat_opaque) == (data, layout, is_filled)


@pytest.mark.parametrize("width", [64, 128, 256, 512, 1024])
def test_the_shape_gives_the_layout(width):
    assert load_skin(raw_png(width, width)).layout == "modern"
    assert load_skin(raw_png(width, width // 2)).layout == "legacy"


@pytest.mark.parametrize(
    "size",
    [
        *[(0, 0), (64, 0), (0, 64), (32, 32), (32, 16), (63, 63), (96, 96), (192, 192)],
        *[(64, 16), (64, 33), (64, 48), (64, 128), (2048, 2048), (2048, 1024), (2**31, 2**31)],
    ],
    ids=str,
)
def test_a_bad_size(size):
    assert refusal(raw_png(*size)).code == "BAD_SIZE"


def test_every_short_file():
    codes = [refusal(GOOD[:length]).code for length in range(33)]
    assert codes == ["TRUNCATED"] + 7 * ["NOT_PNG"] + 25 * ["TRUNCATED"]
    assert load_skin(GOOD[:33]).layout == "modern"


@pytest.mark.parametrize(
    "data", [b"LEAK" * 2, b"LEAK" * 20, GOOD.replace(b"IHDR", b"LEAK")], ids=len
)
def test_another_kind_of_file_is_named_but_not_quoted(data):
    error = refusal(data, name="mine")
    assert (error.code, "mine" in error.message) == ("NOT_PNG", True)
    assert "LEAK" not in error.message


def test_the_limit_of_the_file():
    assert load_skin(GOOD.ljust(2 * MEBIBYTE)).layout == "modern"
    assert refusal(GOOD.ljust(2 * MEBIBYTE + 1)).code == "FILE_TOO_LARGE"
    assert load_skin(GOOD.ljust(3 * MEBIBYTE), limits={"max_file_bytes": 3 * MEBIBYTE})
    assert load_skin(GOOD, limits={"max_file_bytes": len(GOOD)})
    assert refusal(GOOD, limits={"max_file_bytes": len(GOOD) - 1}).code == "FILE_TOO_LARGE"
    assert refusal(GOOD, limits={"max_file_bytes": 1}).code == "FILE_TOO_LARGE"


def test_the_limit_of_the_side():
    assert load_skin(GOOD, limits={"max_side": 64})
    assert refusal(raw_png(128, 64), limits={"max_side": 127}).code == "BAD_SIZE"
    assert load_skin(raw_png(2048, 2048), limits={"max_side": 2048}).layout == "modern"


@pytest.mark.parametrize(
    "limits",
    [
        {"max_file_bytes": 0},
        {"max_file_bytes": 1e6 + 0.5},
        {"max_file_bytes": True},
        {"max_side": 63},
        {"max_side": "64"},
        {"max_side": float("inf")},
        {"max_side": float("nan")},
    ],
    ids=str,
)
def test_a_bad_limit(limits):
    error = refusal(GOOD, limits=limits)
    assert (error.code, next(iter(limits)) in error.message) == ("OUT_OF_RANGE", True)


def test_the_name_is_a_string_of_at_most_1024_characters():
    assert load_skin(GOOD, name="é" * 1024)
    for name in ("x" * 1025, 7, b"skin"):
        assert refusal(GOOD, name=name).code == "INVALID_NAME"


def test_the_checks_run_in_order():
    bad_size = raw_png(65, 65)
    not_png = bad_size.replace(b"PNG", b"GIF")
    too_large = not_png.ljust(2 * MEBIBYTE + 1)
    assert refusal(too_large, name="x" * 1025).code == "INVALID_NAME"
    assert refusal(too_large).code == "FILE_TOO_LARGE"
    assert refusal(not_png).code == "NOT_PNG"
    assert refusal(bad_size[:32]).code == "TRUNCATED"
    assert refusal(bad_size).code == "BAD_SIZE"


def test_the_bytes_are_copied():
    data = bytearray(GOOD)
    skin = load_skin(data)
    data[40:] = bytes(len(data) - 40)
    assert skin.texture == GOOD


@pytest.mark.parametrize("scale", [1, 2, 16])
def test_one_texel_below_half_alpha_in_the_right_half_keeps_the_hat(scale):
    def is_filled(x, y, alpha):
        rgba = np.full((32 * scale, 64 * scale, 4), 128, np.uint8)
        rgba[y, x, 3] = alpha
        return load_skin(encode(rgba)).legacy_hat_opaque

    assert is_filled(32 * scale, 0, 128) is True
    assert is_filled(32 * scale - 1, 0, 0) is True
    assert is_filled(32 * scale, 0, 127) is False
    assert is_filled(-1, -1, 127) is False


@pytest.mark.parametrize(("alpha", "is_filled"), [(b"\x80\x00", True), (b"\x7f\xff", False)])
def test_sixteen_bit_alpha_counts_by_its_high_byte(alpha, is_filled):
    rows = 32 * (b"\0" + 64 * (bytes(6) + alpha))
    assert load_skin(raw_png(64, 32, rows, depth=16)).legacy_hat_opaque is is_filled


def test_a_skin_without_an_alpha_channel_has_a_filled_hat():
    assert load_skin(encode(numbered(64, 32)[..., :3].copy())).legacy_hat_opaque is True


def test_broken_pixels_load_and_keep_the_hat():
    whole = encode(numbered(64, 32))
    assert load_skin(whole).legacy_hat_opaque is True
    for length in range(33, len(whole) - 30, 5):
        assert load_skin(whole[:length]).legacy_hat_opaque is False


def test_only_legacy_skins_up_to_1024_wide_are_decoded(monkeypatch):
    huge = encode(np.full((1024, 2048, 4), 255, np.uint8))
    modern, legacy = encode(numbered()), encode(numbered(64, 32))
    started, start = [], zlib.decompressobj
    monkeypatch.setattr(zlib, "decompressobj", lambda: started.append(1) or start())
    for data in (modern, huge, raw_png(1024, 512, bytes(1000))):
        assert load_skin(data, limits={"max_side": 2048}).legacy_hat_opaque is False
    assert not started
    load_skin(legacy)
    assert len(started) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_data_that_inflates_to_64_megabytes_takes_under_10():
    program = """if True:
        import re, sys, numpy
        from meshport import load_skin
        def peak():
            return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        before = peak()
        assert load_skin(sys.stdin.buffer.read()).legacy_hat_opaque
        assert "bpy" not in sys.modules
        print(peak() - before)
    """
    rows = (32 * (b"\0" + b"\xff" * 256)).ljust(64 * MEBIBYTE, b"\0")
    kilobytes = subprocess.check_output(
        [sys.executable, "-c", program], input=raw_png(64, 32, rows)
    )
    assert int(kilobytes) * 1024 < 10_000_000
