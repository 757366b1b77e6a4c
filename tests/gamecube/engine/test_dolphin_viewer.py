"""The .dol of `meshport preview` boots in Dolphin, and a scripted controller works it."""

import numpy as np
import pytest

from meshport.cli import main
from scripts.console import build_program
from tests.gamecube.engine.console import booted, run_program, with_cargo
from tests.gamecube.engine.dolphin import replay
from tests.gamecube.engine.vmd_files import (
    TRANSLATION,
    Clip,
    Square,
    Track,
    animated_vmd,
    write_vmd,
)

RED, GREEN = (255, 0, 0), (0, 255, 0)
RISE = Track(1, TRANSLATION, (0, 3, 0), 0b010, 0.01, {0: (0,), 600: (600,)})
MODEL = write_vmd(
    [Square("red", (*RED, 255)), Square("green", (*GREEN, 255), at=(3, 0, 0))],
    clips=[Clip("Left", 30, 1, [Track(1, TRANSLATION, (-3, 0, 0))]), Clip("Rise", 30, 601, [RISE])],
)


def preview(file, path, *options):
    path.with_suffix(".vmd").write_bytes(file)
    assert main(["preview", str(path.with_suffix(".vmd")), "-o", str(path), *options]) == 0
    return path.read_bytes()


def pixels_of(color, picture):
    """The (y, x) of each pixel of that colour."""
    return np.argwhere((picture == color).all(axis=2))


def green_from_red(picture):
    return pixels_of(GREEN, picture).mean(axis=0) - pixels_of(RED, picture).mean(axis=0)


def hold(console, command, release):
    """Holds a control for some frames, and returns a picture from after its release."""
    console.send(command)
    console.later_picture(6)
    console.send(release)
    return console.later_picture(5)


def tap(console, button):
    return hold(console, f"PRESS {button}", f"RELEASE {button}")


@pytest.mark.parametrize(
    "file",
    [animated_vmd(), write_vmd([Square("a")], spare_buffer=bytes(21 << 20))],
    ids=["a little of everything", "21 MiB"],
)
def test_it_turns_as_the_fifo_log_does(file, tmp_path):
    logged = file if len(file) < 1 << 20 else write_vmd([Square("a")])
    expected = replay(preview(logged, tmp_path / "a.dff", "--frames=5"), tmp_path)
    with booted(preview(file, tmp_path / "a.dol", "--frames=5"), tmp_path) as console:
        pictures = [console.picture(2 + i) for i in range(5)]
    assert (expected[0] != expected[1]).any()
    for picture, wanted in zip(pictures, expected, strict=True):
        assert (picture != wanted).any(axis=2).sum() < 20


def test_the_buttons_choose_and_pause_clips(tmp_path):
    with booted(preview(MODEL, tmp_path / "a.dol", "--clip=Left"), tmp_path) as console:
        console.picture(2)
        assert green_from_red(tap(console, "START"))[1] < -100
        rising = tap(console, "A")
        assert green_from_red(console.later_picture())[0] < green_from_red(rising)[0] < -50
        assert np.array_equal(tap(console, "X"), console.later_picture())
        assert green_from_red(tap(console, "A"))[1] > 100
        tap(console, "B")
        assert console.reports() == {"Left": [1], "Rise": [2, 2], "(rest pose)": [0]}


def test_the_sticks_turn_and_zoom(tmp_path):
    with booted(preview(MODEL, tmp_path / "a.dol"), tmp_path) as console:
        console.picture(2)
        home = tap(console, "START")
        assert np.array_equal(home, console.later_picture())
        size = len(pixels_of(RED, home))
        assert len(pixels_of(RED, hold(console, "SET C 0.5 0", "SET C 0.5 0.5"))) < 0.95 * size
        assert np.array_equal(tap(console, "START"), home)
        # The squares face to the left of the camera and below it, so both moves widen them.
        for way in ("0.62 0.5", "0.5 0.62"):
            turned = hold(console, f"SET MAIN {way}", "SET MAIN 0.5 0.5")
            assert len(pixels_of(RED, turned)) > size
            tap(console, "START")
        assert not np.array_equal(tap(console, "Y"), console.later_picture())


def test_the_consoles_maths_agrees_with_numpy(tmp_path):
    (tmp_path / "maths.c").write_text("""
        #include "console.h"
        #include <math.h>
        #define REPORT(name, x) console_report(name, (union { float f; uint32_t u; }){x}.u)
        int main(void) {
            const float *x = (const float *)CONSOLE_CARGO->file;
            for (uint32_t i = 0; i < CONSOLE_CARGO->size / 4; i++) {
                REPORT("sqrt", sqrtf(fabsf(x[i])));
                REPORT("sin", sinf(x[i]));
                REPORT("cos", cosf(x[i]));
                REPORT("floor", floorf(x[i]));
                REPORT("fmod", fmodf(x[i], 0.7f));
            }
            return 0;
        }""")
    x = np.float32([0, 1e-30, 0.5, -0.5, 0.7, 2, -3, 3.14159, -7.25, 86400.5, 1e7])
    program = with_cargo(build_program([tmp_path / "maths.c"]), x.astype(">f4").tobytes())
    got = {name: np.uint32(v).view("f4") for name, v in run_program(program, tmp_path).items()}
    np.testing.assert_allclose(got["sqrt"], np.sqrt(abs(x)), rtol=2e-7)
    np.testing.assert_allclose([got["sin"], got["cos"]], [np.sin(x), np.cos(x)], atol=2e-7)
    np.testing.assert_array_equal(got["floor"], np.floor(x))
    np.testing.assert_array_equal(got["fmod"], np.fmod(x, np.float32(0.7)))
