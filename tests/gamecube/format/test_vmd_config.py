"""config.txt, as people type it and mistype it."""

import numpy as np
import pytest

from meshport import Error
from meshport.core.report import Report
from meshport.features.gamecube.format.config import ConfigEntry, read_config

PLAIN = "position s16 8\nnormal s8\ncolor0 rgba4\ntexcoord1 float\n"
FORMATS = {
    "position": ("s16", 8),
    "normal": ("s8", None),
    "color0": ("rgba4", None),
    "texcoord1": ("f32", None),
}


def read(folder, content):
    path = folder / "config.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    report = Report()
    return read_config(path, report), report.warnings


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.strip(),
        PLAIN.upper(),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(" ", "\t \t").replace("\n", " \n\n  "),
        PLAIN.replace(" ", "\N{NO-BREAK SPACE}"),
        PLAIN.replace("\n", "# normal u8\n#\n"),
        PLAIN.replace("texcoord", "tex").replace("float", "f32"),
        PLAIN.encode("utf-8-sig"),
    ],
    ids=range(10),
)
def test_every_spelling_means_the_same(tmp_path, content):
    config, warnings = read(tmp_path, content)
    assert ({name: stated[:2] for name, stated in config.items()}, warnings) == (FORMATS, [])


def test_a_format_knows_its_line(tmp_path):
    config, _ = read(tmp_path, "# sizes\r\n\r\ntex7 u8 0\r\n")
    assert config == {"texcoord7": ConfigEntry("u8", 0, '"config.txt", line 3')}


def test_an_empty_file_states_nothing(tmp_path):
    assert read(tmp_path, "") == ({}, [])


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("normal s16 8", "s16 normals at 14"),
        ("normal s8 7", "s8 normals at 6"),
        ("position float 8", "floats have no"),
        ("normal s16 14", None),
        ("position float 0", None),
    ],
)
def test_a_fraction_that_the_hardware_fixes_is_dropped(tmp_path, line, warning):
    config, warnings = read(tmp_path, line)
    assert [stated.fraction for stated in config.values()] == [None]
    assert [warning in notice.message for notice in warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("positon s16", ['"positon"', "position, normal, color0, color1 or texcoord0"]),
        ("texcoord8 s16", ['"texcoord8"', "texcoord7"]),
        ("position=s16", ['"position=s16"', "a space"]),
        ("position", ["no type", "float, u8, s8, u16 or s16"]),
        ("position rgba8", ['"rgba8"', "float, u8, s8, u16 or s16"]),
        ("normal u16", ['"u16"', "float, s8 or s16"]),
        ("color0 float", ['"float"', "rgb565, rgb8, rgbx8, rgba4, rgba6 or rgba8"]),
        ("color0 rgba8 4", ['"4"', "too many"]),
        ("position s16 32", ['"32"', "0 to 31"]),
        ("position s16 -1", ['"-1"', "0 to 31"]),
        ("position s16 1.5", ['"1.5"', "0 to 31"]),
        ("position s16 " + "9" * 500, ["0 to 31"]),
        ("position s16 8 bits", ['"bits"', "too many"]),
        ("TEXCOORD0 u8", ["texcoord0 is already set on line 1"]),
    ],
    ids=range(14),
)
def test_a_wrong_line_is_named_with_the_choices(tmp_path, line, words):
    with pytest.raises(Error) as caught:
        read(tmp_path, f"tex0 s16\n\n{line}\n")
    assert caught.value.code == "BAD_CONFIG"
    for word in ['config.txt", line 3: ', *words]:
        assert word in caught.value.message


def test_noise_gets_an_error_on_one_line(tmp_path):
    for seed in range(200):
        with pytest.raises(Error, match="not an attribute") as caught:
            read(
                tmp_path, "x" + "".join(map(chr, np.random.default_rng(seed).integers(1, 256, 99)))
            )
        assert len(caught.value.message.splitlines()) == 1


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Error, match="does not exist"):
        read_config(tmp_path / "config.txt", Report())
