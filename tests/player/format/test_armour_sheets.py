"""Finding armour in packs, and painting its dye and trim."""

import io

import numpy as np
import pytest
from PIL import Image

from meshport import Error, Report
from meshport.features.player.format.armour_sheets import read_sheets
from meshport.features.player.format.packs import open_packs
from meshport.features.player.options import ArmourOptions
from tests.armour import GOLD, write_pack
from tests.items import png, write
from tests.skins import encode

TEXTURES = "assets/minecraft/textures"


@pytest.fixture
def pack(tmp_path):
    return write_pack(tmp_path / "pack")


def painted(pack, warnings=(), **options):
    report = Report()
    with open_packs([pack], report) as packs:
        sheets = read_sheets(ArmourOptions(**options), packs, report)
    assert [warning.code for warning in report.warnings] == list(warnings)
    return {slot: np.array(Image.open(io.BytesIO(one.png))) for slot, one in sheets.items()}


def texture(pack, name):
    return np.array(Image.open(pack / TEXTURES / f"{name}.png"))


def flat(color, width=64):
    return encode(np.full((width // 2, width, 4), color, np.uint8))


def test_leggings_have_their_own_sheet(pack):
    sheets = painted(pack, feet="steel_boots", legs="minecraft:steel_leggings")
    assert (sheets["feet"] == texture(pack, "entity/equipment/humanoid/steel")).all()
    assert (sheets["legs"] == texture(pack, "entity/equipment/humanoid_leggings/steel")).all()


@pytest.mark.parametrize(
    ("dye", "color"),
    [(None, (160, 101, 64)), ("Light Blue", (58, 179, 218)), ("#FF8000", (255, 128, 0))],
)
@pytest.mark.parametrize("by_file", [False, True])
def test_leather_is_dyed_under_its_overlay(pack, dye, color, by_file):
    name = "models/armor/leather_layer_1"
    chest = pack / TEXTURES / f"{name}.png" if by_file else "leather_chestplate"
    base, overlay = texture(pack, name), texture(pack, f"{name}_overlay")
    expected = np.where(overlay[..., 3:], overlay, base * np.array([*color, 255]) / 255)
    assert np.abs(painted(pack, chest=chest, dye=dye)["chest"] - expected).max() <= 0.5


def test_a_definition_stacks_layers_of_any_size(pack):
    folder = pack / "assets/mod/textures/entity/equipment/humanoid"
    write(folder / "under.png", flat((255, 255, 255, 255), 128))
    write(folder / "over.png", flat((100, 100, 100, 255)))
    under = {"texture": "mod:under", "dyeable": {"color_when_undyed": -16711936}}
    layers = {"humanoid": [under, {"texture": "mod:over", "dyeable": {}}]}
    write(pack / "assets/mod/equipment/wool.json", {"layers": layers})
    plain = painted(pack, feet="wool_boots")["feet"]
    assert plain.shape == (64, 128, 4)
    assert (plain == (0, 255, 0, 255)).all()
    assert (painted(pack, feet="mod:wool_boots", dye="#ff0000")["feet"] == (100, 0, 0, 255)).all()


def test_a_trim_takes_its_materials_colours(pack):
    steel = texture(pack, "entity/equipment/humanoid_leggings/steel")
    band = texture(pack, "trims/entity/humanoid_leggings/band")
    expected = np.where(band[..., 3:], np.array(GOLD)[(0xE0 - band[..., 0]) // 0x20], steel)
    trimmed = painted(pack, legs="steel_leggings", trim="band", trim_material="gold")
    assert (trimmed["legs"] == expected).all()


def test_a_trim_is_darker_on_its_own_material(pack):
    write(pack / TEXTURES / "models/armor/gold_layer_1.png", flat((9, 9, 9, 255)))
    write(pack / TEXTURES / "trims/models/armor/old.png", flat((0xC0, 0xC0, 0xC0, 255)))
    darker = np.full((1, 8, 4), (70, 50, 0, 255), np.uint8)
    write(pack / TEXTURES / "trims/color_palettes/gold_darker.png", encode(darker))
    pieces = {"head": "golden_helmet", "feet": "steel_boots"}
    sheets = painted(pack, trim="old", trim_material="gold", **pieces)
    assert (sheets["head"] == (70, 50, 0, 255)).all()
    assert (sheets["feet"] == GOLD[1]).all()


def test_a_dye_that_nothing_takes_is_reported(pack):
    painted(pack, ["NOT_DYEABLE"], chest="steel_chestplate", dye="red")


def test_other_things_on_the_head_are_no_armour(pack):
    assert painted(pack, head="steel_block") == {}
    assert painted(pack, head=write(pack / "sprite.png", png())) == {}


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"chest": "stel_chestplate"}, "UNKNOWN_ID", '"steel_chestplate"'),
        ({"head": "lether_helmet"}, "UNKNOWN_ID", '"leather_helmet"'),
        ({"chest": "steel_boots"}, "BAD_OPTION", "as feet"),
        ({"chest": "elytra"}, "BAD_OPTION", "cape"),
        ({"feet": "steel", "trim": "bend", "trim_material": "gold"}, "UNKNOWN_ID", '"band"'),
        ({"feet": "steel", "trim": "band", "trim_material": "cold"}, "UNKNOWN_ID", '"gold"'),
        ({"feet": "steel", "trim": "band"}, "BAD_OPTION", "both"),
        ({"feet": "leather", "dye": "rouge"}, "BAD_OPTION", "#RRGGBB"),
        ({"dye": "red"}, "BAD_OPTION", "add head"),
        ({"legs": "absent.png"}, "NOT_FOUND", "absent.png"),
    ],
)
def test_refusals_name_the_cure(pack, options, code, words):
    with pytest.raises(Error, match=words) as caught:
        painted(pack, **options)
    assert caught.value.code == code


@pytest.mark.parametrize("size", [(64, 64), (4096, 2048)])
def test_a_picture_of_another_size_is_no_sheet(pack, size):
    with pytest.raises(Error, match="no armour sheet"):
        painted(pack, chest=write(pack / "skin.png", png(*size)))
