"""Compiled materials in Dolphin, against what Cycles draws or against arithmetic."""

import bpy
import numpy as np
import pytest

import meshport
from meshport.features.gamecube.format.preview import Sun
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, orthographic
from tests.gamecube.engine.dolphin import draw_model
from tests.gamecube.engine.tev_looks import LOOKS, SURFACES, TOON_BANDS
from tests.materials import engines, judge
from tests.materials.engines import to_linear, to_srgb
from tests.materials.wiring import Graph, card, painted

BEHIND = 40, 70, 110


def draw_in_dolphin(folder, turn=0.0):
    """Draws the table over BEHIND, lit from the camera, which is `turn` metres to the right."""
    height = 480 / judge.CELL_PIXELS * judge.CELL_METRES
    x, y = engines.WIDTH / 2, -height / 2
    camera = orthographic(height, 1, 60), look_at((x + turn, y, 20), (x, y, 0))
    frame = Frame(*camera, BEHIND, [Sun((0, 0, 1), (159,) * 3)])
    return np.float64(draw_model(folder / "table.vmd", [frame], folder)[0])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tev")


@pytest.fixture(scope="module")
def pictures(folder):
    """The report, Dolphin's pictures for the judge, and those of Cycles."""
    judge.lay_out(LOOKS, folder)
    report = meshport.export_vmd(folder / "looks.vmd")
    found = engines.in_dolphin(folder)
    drawn = judge.draw(len(LOOKS))
    light = to_linear(drawn["color"]) + to_linear(drawn["emission"])
    return report, found, drawn | {"color": to_srgb(light)}


@pytest.fixture(scope="module")
def over_blue(pictures, folder):
    return draw_in_dolphin(folder)


def cell(picture, name):
    return judge.cell(picture, list(LOOKS).index(name))


def test_every_look_is_compiled_without_a_warning(pictures):
    report = pictures[0]
    assert {entry["material"] for entry in report.stats["compiled"]} == set(LOOKS)
    baked = [(entry["material"], entry["on"]) for entry in report.stats["baked"]]
    assert baked == [("baked_tiles", "plane")] * 2
    assert not report.warnings


@pytest.mark.parametrize("name", SURFACES)
def test_a_surface_looks_as_in_cycles(pictures, name):
    _, found, wanted = pictures
    assert not judge.faults(wanted, found, list(LOOKS).index(name))


@pytest.mark.parametrize(("name", "most"), [("additive", 16), ("multiplying", 5)])
def test_a_blend_looks_as_in_cycles(over_blue, tmp_path, name, most):
    """The frame buffer cannot add as light does, so that look has a wider bound."""
    judge.lay_out({name: LOOKS[name]}, tmp_path)
    wall = Graph(card(location=(1.5, 1, -1.5), scale=(2,) * 3))
    wall.surface(wall.add("Emission", (*to_linear(BEHIND), 1)))
    wanted = judge.cell(_render_as_it_is(), 0)
    assert np.abs(cell(over_blue, name) - wanted)[10:-10, 10:-10].mean() < most


def _render_as_it_is():
    """Draws with the judge's camera, and leaves the Transparent shaders as they are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "_probes", lambda _: ())
        return judge.draw(1)["color"]


def test_a_toon_ramp_has_its_bands_where_the_light_passes_its_stops(over_blue):
    across, up = (np.indices((64, 64)) - 31.5) * judge.CELL_METRES / 64 / 1.25
    facing = np.sqrt((1 - across**2 - up**2).clip(0))
    light = to_linear(96 + 159 * facing)
    ends = [position for position, _ in TOON_BANDS[1:]] + [2]
    for (start, color), end in zip(TOON_BANDS, ends, strict=True):
        band = (light > start + 0.04) & (light < end - 0.04) & (facing > 0.2)
        assert band.sum() > 10
        assert np.abs(cell(over_blue, "toon")[band] - to_srgb(np.array(color[:3]))).max() <= 2


def test_a_matcap_turns_with_the_camera(over_blue, tmp_path):
    """A ball in the middle of the screen looks the same from the side."""
    judge.lay_out({"matcap": LOOKS["matcap"]}, tmp_path)
    bpy.data.objects["matcap"].location = engines.WIDTH / 2, 0, -240 / 64 * judge.CELL_METRES
    meshport.export_vmd(tmp_path / "table.vmd", texture_format="rgba8", mipmaps=False)
    from_the_side = draw_in_dolphin(tmp_path, turn=25)[208:272, 288:352]
    assert np.abs(from_the_side - cell(over_blue, "matcap"))[16:-16, 16:-16].mean() < 3


def test_what_passes_the_hardware_is_baked(tmp_path):
    def five_grounds():
        g = Graph(painted(card(), "Blend"))
        color = g.image(0)
        for seed in range(1, 5):
            color = g.mix(g.layer("Blend"), color, g.image(seed, g.place(scale=seed + 1)))
        g.color(color)

    judge.lay_out({"ground": five_grounds}, tmp_path)
    stats = meshport.export_vmd(tmp_path / "a.vmd", bake_size=32).stats
    assert "compiled" not in stats
    assert [entry["on"] for entry in stats["baked"]] == ["mesh"]
