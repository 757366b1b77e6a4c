"""The table of materials in Dolphin and in Godot, against what Cycles draws."""

import pytest

from tests.materials import engines, judge
from tests.materials.table import TABLE
from tests.pivot.engine.godot4 import METHODS


@pytest.fixture(scope="module")
def wanted(tmp_path_factory):
    """The engines show colour and emission as one."""
    judge.lay_out(TABLE, tmp_path_factory.mktemp("source"))
    drawn = judge.draw(len(TABLE))
    light = engines.to_linear(drawn["color"]) + engines.to_linear(drawn["emission"])
    return drawn | {"color": engines.to_srgb(light)}


@pytest.fixture(scope="module")
def dolphin(tmp_path_factory):
    judge.lay_out(TABLE, folder := tmp_path_factory.mktemp("dolphin"))
    return engines.in_dolphin(folder)


@pytest.fixture(scope="module", params=METHODS)
def godot(tmp_path_factory, request):
    judge.lay_out(TABLE, tmp_path_factory.mktemp("images"))
    return engines.in_godot(tmp_path_factory.mktemp("godot"), len(TABLE), request.param)


@pytest.mark.parametrize("name", TABLE)
def test_dolphin_shows_color_emission_and_alpha(dolphin, wanted, name):
    assert not judge.faults(wanted, dolphin, list(TABLE).index(name))


@pytest.mark.parametrize("name", TABLE)
def test_godot_shows_color_emission_and_alpha(godot, wanted, name):
    """Metal takes no diffuse light, so this judges the metallic input too."""
    diffuse = engines.to_linear(wanted["color"]) * (1 - wanted["metallic"] / 255)
    lit = wanted | {"color": engines.to_srgb(diffuse)}
    assert not judge.faults(lit, godot, list(TABLE).index(name))
