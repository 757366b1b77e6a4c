"""What Cycles draws of each material, against what it draws of the exported files."""

from functools import partial

import pytest

from tests.materials import judge, random_graphs
from tests.materials.round_trips import FORMATS, round_trip
from tests.materials.table import TABLE

# The last three give a colour below 0, as a constant and as a bake, and a metal above 1 in a mix.
SEEDS = *range(5), 46, 34, 220
CASES = TABLE | {f"random {seed}": partial(random_graphs.build, seed) for seed in SEEDS}


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    return round_trip(CASES, tmp_path_factory.mktemp("table"), bake_size=128)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("name", CASES)
def test_each_input_looks_as_in_blender(pictures, name, kind):
    assert not judge.faults(pictures["source"], pictures[kind], list(CASES).index(name))


def test_the_judge_fails_what_is_not_baked(tmp_path):
    spoiled = {
        "hue_shift_on_tiles": "color",
        "bricks_without_uvs": "roughness",
        "paint_over_metal": "metallic",
        "cut_out_by_noise": "alpha",
        "glowing_cracks": "emission",
        "displacement_from_tiles": "normal",
    }
    table = {name: TABLE[name] for name in (*spoiled, "plain_maps")}
    drawn = round_trip(table, tmp_path, ["scene"], bake=False)
    *faults, plain = (judge.faults(drawn["source"], drawn["scene"], i) for i in range(len(table)))
    for name, found in zip(spoiled.values(), faults, strict=True):
        assert name in found
    assert not plain


def test_the_judge_fails_a_seam_that_the_mean_would_pass(pictures):
    source, place = pictures["source"], list(CASES).index("hue_shift_on_tiles")
    seamed = {"color": source["color"].copy()}
    judge.cell(seamed["color"], place)[30] = 0
    mean, _ = judge.errors(source, seamed, place)["color"]
    assert mean < judge.MAX_MEAN_ERROR
    assert judge.faults(source, seamed, place)
