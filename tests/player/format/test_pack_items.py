"""Items and blocks by id: definitions, blockstates, tints, parents, and files of other kinds."""

import io
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from meshport import Error, Report
from meshport.features.player.format.held import is_item_id
from meshport.features.player.format.items.reading import read_item
from meshport.features.player.format.packs import open_packs
from tests.items import faces_of, points_of, read, refusal, volume, write
from tests.packs import folder_pack, painted, sprite

RED, GREEN, BLUE, GREY = (255, 0, 0), (0, 255, 0), (0, 0, 255), (128, 128, 128)
COLORS = {"red": RED, "green": GREEN, "blue": BLUE, "grey": GREY}
MC = "assets/minecraft"


@pytest.fixture
def load(tmp_path):
    for name, color in COLORS.items():
        folder_pack(tmp_path, sprite(name, color))

    def load(name, files=(), slot="right", warnings=()):
        folder_pack(tmp_path / MC, dict(files))
        report = Report()
        with open_packs([tmp_path], report) as packs:
            model = read_item(name, report, packs=packs, slot=slot)
        assert warnings is None or [each.code for each in report.warnings] == list(warnings)
        return model

    return load


def colors(model):
    return [Image.open(io.BytesIO(png)).convert("RGB").getpixel((0, 0)) for png in model.pictures]


def shows(name, **more):
    return {"type": "minecraft:model", "model": f"item/{name}", **more}


def block(parent, **textures):
    return {"parent": f"block/{parent}", "textures": {k: f"item/{v}" for k, v in textures.items()}}


def side_of(model, name):
    return [face.normal.round().tolist() for face in faces_of(model) if face.material.name == name]


def test_ids_and_paths_are_told_apart():
    assert all(map(is_item_id, ["stick", "my-mod:tools/saw", "oak_log[axis=x]", "block/stone"]))
    assert not any(map(is_item_id, ["a.png", "C:/stick", "mod:a.json", "art/stick", "", "//stick"]))


SELECT = {"type": "select", "fallback": shows("red"), "property": "display_context"}
STEPS = [{"threshold": t, "model": shows(n)} for t, n in ((1, "blue"), (0, "green"), (-1, "red"))]
RANGE = {"type": "range_dispatch", "entries": STEPS}
IN_LEFT = [{"when": ["gui", "thirdperson_lefthand"], "model": shows("blue")}]


@pytest.mark.parametrize(
    ("tree", "slot", "expected"),
    [
        (
            {"type": "condition", "on_true": shows("red"), "on_false": shows("blue")},
            "right",
            [BLUE],
        ),
        (SELECT | {"cases": IN_LEFT}, "left", [BLUE]),
        (SELECT | {"cases": IN_LEFT}, "right", [RED]),
        (SELECT | {"cases": [{"when": "head", "model": shows("green")}]}, "head", [GREEN]),
        (SELECT | {"cases": IN_LEFT, "property": "trim_material"}, "left", [RED]),
        (RANGE | {"property": "damage"}, "right", [GREEN]),
        (RANGE | {"property": "count", "normalize": False}, "right", [BLUE]),
        (
            {"type": "composite", "models": [shows("red"), {"type": "empty"}, shows("blue")]},
            "right",
            [RED, BLUE],
        ),
        (shows("grey", tints=[{"type": "dye", "default": -32768}]), "right", [(128, 64, 0)]),
        (
            shows("grey", tints=[{"type": "constant", "value": [0, 1, 0.5]}]),
            "right",
            [(0, 128, 64)],
        ),
        (shows("grey", tints=[{"type": "grass"}]), "right", [(62, 95, 54)]),
    ],
)
def test_a_definition_at_rest(load, tree, slot, expected):
    assert colors(load("thing", {"items/thing.json": {"model": tree}}, slot)) == expected


def test_each_part_of_a_composite_keeps_its_own_grip(load):
    big = block("cube_all", all="blue") | {"display": {"head": {"scale": [2, 2, 2]}}}
    tree = {"type": "composite", "models": [shows("red"), shows("big")]}
    model = load("x", {"items/x.json": {"model": tree}, "models/item/big.json": big}, "head")
    cube = np.concatenate([f.points for f in faces_of(model) if f.material.name == "blue"])
    worn = cube @ model.grips["head"][:3, :3].T + model.grips["head"][:3, 3]
    assert_allclose([worn.min(0), worn.max(0)], [[-10, -6, -10], [10, 14, 10]], atol=1e-4)


def test_a_sprite_on_the_head(load):
    assert_allclose(load("red").grips["head"] @ [8, 8, 8, 1], [0, 36.125 - 24, 4.375, 1], atol=1e-9)


def test_the_games_own_blocks_are_tinted_by_name(load):
    files = {"models/block/birch_leaves.json": block("leaves", all="grey")}
    assert colors(load("birch_leaves", files)) == [(64, 84, 43)]


def test_the_shield_is_built_and_other_coded_shapes_are_named(load):
    def special(kind):
        return {"type": "special", "base": "item/base", "model": {"type": kind}}

    files = {f"items/{kind}.json": {"model": special(kind)} for kind in ("shield", "chest")}
    files["models/item/base.json"] = {}
    files["textures/entity/shield_base_nopattern.png"] = painted(RED)
    files["models/item/old_shield.json"] = {"parent": "builtin/entity"}
    files["items/trident.json"] = {
        "model": SELECT | {"cases": IN_LEFT, "fallback": special("trident")}
    }
    for name in ("shield", "old_shield"):
        points = points_of(load(name, files))
        assert_allclose([points.min(0), points.max(0)], [[-6, -11, -5], [6, 11, 2]], atol=1e-4)
    assert colors(load("trident", warnings=["CODED_MODEL"])) == [BLUE]
    with pytest.raises(Error, match="drawn by the game"):
        load("chest")


def test_a_trim_is_made_from_its_palette_or_left_out(load):
    layers = {"layer0": "item/red", "layer1": "trims/items/boots_trim_iron_darker"}
    files = {"models/item/boots.json": {"parent": "item/generated", "textures": layers}}
    assert colors(load("boots", files, warnings=["MISSING_TEXTURE"])) == [RED]
    files["textures/trims/items/boots_trim.png"] = painted(GREY)
    files["textures/trims/color_palettes/trim_palette.png"] = painted(GREY)
    files["textures/trims/color_palettes/iron_darker.png"] = painted(BLUE)
    assert colors(load("boots", files)) == [RED, BLUE]


@pytest.mark.parametrize(
    ("state", "front"),
    [("", [0, 0, -1]), ("[facing=east]", [1, 0, 0]), ("[ facing=up, lit=false ]", [0, 1, 0])],
)
def test_a_blockstate_turns_its_model(load, state, front):
    turns = {"east": {"y": 90}, "north": {}, "up": {"x": 270}}
    variants = {
        f"facing={facing},lit={lit}": [{"model": name, **turn}]
        for facing, turn in turns.items()
        for lit, name in (("true", "block/cube"), ("false", "block/oven"))
    }
    files = {
        "blockstates/oven.json": {"variants": variants},
        "models/block/oven.json": block("orientable", front="red", side="grey", top="blue"),
    }
    assert side_of(load(f"oven{state}", files), "red") == [front]
    with pytest.raises(Error, match=r"facing=down.*east.*north"):
        load("oven[facing=down]")


@pytest.mark.parametrize(("x", "y"), [(0, 90), (90, 0), (180, 270), (270, 180)])
def test_locked_uvs_lie_as_on_an_unturned_block(load, x, y):
    files = {
        "blockstates/s.json": {"variants": {"": {"model": "s", "x": x, "y": y, "uvlock": True}}},
        "models/block/s.json": block("outer_stairs", top="red", side="red", bottom="red"),
    }
    for face in faces_of(load("s", files)):
        px, py, pz = face.points.T
        nx, ny, nz = face.normal.round()
        u = px if ny else 8 + nz * (px - 8) - nx * (pz - 8)
        v = 8 + ny * (pz - 8) if ny else 16 - py
        assert_allclose(face.uvs * 16, np.transpose([u, v]), atol=0.02)


def test_multipart_adds_what_holds(load):
    either = {"OR": [{"north": "low|tall"}, {"wet": True}]}
    parts = [{"apply": {"model": "item/red"}}, {"when": either, "apply": {"model": "item/blue"}}]
    files = {"blockstates/wall.json": {"multipart": parts}}
    assert colors(load("wall", files)) == colors(load("wall[north=none]")) == [RED]
    assert colors(load("wall[north=tall]")) == colors(load("wall[wet=true]")) == [RED, BLUE]


@pytest.mark.parametrize(
    ("parent", "blocks", "blue"),
    [
        ("cube_bottom_top", 1, [[0, 1, 0]]),
        ("orientable", 1, [[0, 1, 0], [0, -1, 0]]),
        ("slab", 1 / 2, [[0, 1, 0]]),
        ("slab_top", 1 / 2, [[0, 1, 0]]),
    ],
)
def test_everyday_parents(load, parent, blocks, blue):
    model = block(parent, top="blue", bottom="red", side="grey", front="green")
    item = load("x", {"models/block/x.json": model})
    assert volume(item) == pytest.approx(blocks * 16**3)
    assert side_of(item, "blue") == blue


def test_a_texture_pack_alone_gives_its_items(load):
    files = {"textures/item/iron_axe.png": painted(RED), "textures/block/dirt.png": painted(BLUE)}
    assert_allclose(load("Iron Axe", files).grips["right"], load("red").grips["right"])
    assert volume(load("dirt", warnings=["GUESSED_MODEL"])) == pytest.approx(16**3)


def test_an_unknown_id_lists_the_nearest(load, tmp_path):
    with pytest.raises(Error, match=r"nearest are .green.") as caught:
        load("gren")
    assert caught.value.code == "UNKNOWN_ID"
    with pytest.raises(Error, match="--pack"):
        read_item("stick", Report())
    write(tmp_path / "assets/one/items/saw.json", {"model": shows("blue")})
    assert colors(load("saw")) == [BLUE]
    write(tmp_path / "assets/two/items/saw.json", {"model": shows("red")})
    with pytest.raises(Error, match=r"one:saw.*two:saw"):
        load("saw")


def test_a_mods_generated_model_finds_its_texture(tmp_path):
    model, texture = sprite("knife", RED).items()
    write(tmp_path / "src/main/resources" / texture[0], texture[1])
    assert colors(read(write(tmp_path / "src/main/generated" / model[0], model[1]))) == [RED]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.animation.json", {"animations": {}}, "animation file"),
        ("a.json", {"type": "crafting_shaped", "result": {}}, "a recipe"),
        ("a.json", {"item.mod.saw": "Saw"}, "language file"),
        ("a.json", {"layers": {}}, "equipment"),
        ("a.json", {"pools": []}, "loot table"),
        ("a.json", {"textures": ["a"]}, "particle"),
        ("a.json", {"name": 1}, "no model"),
        ("a.jar", b"", "as a pack"),
    ],
)
def test_another_kind_of_file_is_called_what_it_is(tmp_path, name, content, words):
    error = refusal(write(tmp_path / name, content))
    assert (error.code, words in str(error)) == ("UNKNOWN_FORMAT", True)


def test_a_geometry_file_is_read_as_a_mob(tmp_path):
    bone = {"name": "a", "cubes": [{"origin": [0, 0, 0], "size": [2, 3, 4], "uv": [0, 0]}]}
    write(tmp_path / "a.png", painted(RED))
    path = write(tmp_path / "a.geo.json", {"minecraft:geometry": [{"bones": [bone]}]})
    assert volume(read(path)) == pytest.approx(24)


def test_a_wrong_value_anywhere_is_an_error_and_no_crash(load):
    tints = [{"type": "grass", "downfall": 1}, {"value": 3}]
    case = {"when": "thirdperson_righthand", "model": shows("grey", tints=tints)}
    tree = {"type": "composite", "models": [SELECT | {"cases": [case]}, RANGE]}
    part = {
        "when": {"AND": [{"a": "0"}]},
        "apply": [{"model": "block/slab", "uvlock": True, "y": 0}],
    }

    def damaged(value):
        yield from (None, [], {"a": []}, "", -1e9, 45)
        keys = range(len(value)) if isinstance(value, list) else value
        for key in keys if isinstance(value, list | dict) else ():
            for other in damaged(value[key]):
                copy = json.loads(json.dumps(value))
                copy[key] = other
                yield copy

    codes = set()
    for document in (*damaged({"model": tree}), *damaged({"multipart": [part]})):
        try:
            load("x", {"items/x.json": document}, warnings=None)
        except Error as error:
            codes.add(error.code)
    assert {"BAD_MODEL", "MISSING_MODEL", "OUT_OF_RANGE"} <= codes


def test_every_sample_has_its_textures(samples):
    root = samples / "skins/packs"
    files = [path for path in root.rglob("*.json") if path.parent.name != "equipment"]
    report = Report()
    with open_packs([root / "tutorialmod", root / "retexture"], report) as packs:
        assert all(None not in read_item(path, report, packs=packs).pictures for path in files)
        sword = read_item("pink_garnet_sword", report, packs=packs)
    retextured = root / "retexture/assets/tutorialmod/textures/item/pink_garnet_sword.png"
    assert len(files) > 80
    assert sword.pictures == (retextured.read_bytes(),)
    assert all("minecraft:trims/items" in warning.message for warning in report.warnings)
