import pytest

import meshport
from meshport.cli import main

CLEAN = """\
# COMMON_MC_OBJ_START
# version: 1
# exporter: jmc2obj
# world_name: Tiny World
# world_path: C:/saves/Tiny World
# export_bounds_min: (-32, 60, 35)
# export_bounds_max: (-24, 69, 45)
# export_offset: (28.0, -60.0, -40.0)
# block_scale: 2.0
# block_origin_offset: (-0.5, -0.5, -0.5)
# z_up: false
# texture_type: INDIVIDUAL_TILES
# has_split_blocks: true
# COMMON_MC_OBJ_END
v 0 0 0
"""
VALUES = meshport.Header(
    exporter="jmc2obj",
    world_name="Tiny World",
    world_path="C:/saves/Tiny World",
    export_bounds_min=(-32, 60, 35),
    export_bounds_max=(-24, 69, 45),
    export_offset=(28.0, -60.0, -40.0),
    block_scale=2.0,
    block_origin_offset=(-0.5, -0.5, -0.5),
    texture_type="INDIVIDUAL_TILES",
    has_split_blocks=True,
)
TINTS = "# __TEXTURE_TINTS_START\n# version: (1, 2, 3)\n# __TEXTURE_TINTS_END\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "world.obj"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        (CLEAN, []),
        (changed("\n", "\r\n"), []),
        (changed("\n", "\r"), []),
        (changed("\n#", "\n#\n\n  #  "), []),
        ("# a comment: with a colon\n" * 5000 + CLEAN, []),
        ("v 0 0 0\n" * 100 + CLEAN, []),
        (CLEAN[: CLEAN.index("\nv 0")], []),
        (changed("2.0", "+20e-1"), []),
        (changed("# z_up", f"{TINTS}# z_up"), []),
        (changed("# z_up", "# __no section\n# z_up"), []),
        (changed("# COMMON_MC_OBJ_END\n", ""), ["NO_END_MARKER"]),
        (changed("# z_up", "# dimension: minecraft:overworld\n# z_up"), ["UNKNOWN_KEY"]),
        (changed("# version: 1", "# version: 2\n# version: 1"), ["REPEATED_KEY"]),
        (changed("# version: 1\n", "").replace("# z_up", "# version: 1\n# z_up"), ["KEY_ORDER"]),
    ],
    ids=lambda value: "text" if isinstance(value, str) else None,
)
def test_forms_that_mcprep_reads_correctly_are_valid(saved, text, problems):
    header = meshport.read_header(saved(text))
    assert header == VALUES
    assert [problem.code for problem in header.problems] == problems
    assert main(["inspect", str(saved(text))]) == 0


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (changed("true", "True"), "SWITCH_SPELLING", 13),
        (changed("(-32, 60, 35)", "(-32,60,35)"), "TUPLE_SPELLING", 6),
        (changed("(-32, 60, 35)", "-32, 60, 35"), "TUPLE_SPELLING", 6),
        (changed("(-24, 69, 45)", "(-24.0, 69.0, 45.0)"), "INTEGER_SPELLING", 7),
        (changed("INDIVIDUAL_TILES", "individual_tiles"), "TEXTURE_TYPE_SPELLING", 12),
        (changed("block_scale", "Block_Scale"), "KEY_CASE", 9),
        (changed("# COMMON_MC_OBJ_START", "#COMMON_MC_OBJ_START"), "MARKER_SPELLING", 1),
        ("\ufeff" + CLEAN, "BYTE_ORDER_MARK", 1),
        ("v 0 0 0\n" * 101 + CLEAN, "HEADER_TOO_LATE", 102),
        (CLEAN.encode() + b"o caf\xe9\n", "NOT_UTF8", 16),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_forms_that_mcprep_misreads_are_understood_and_named(saved, capsys, text, code, line):
    header = meshport.read_header(saved(text))
    assert header == VALUES
    (problem,) = header.problems
    assert (problem.code, problem.misread) == (code, True)
    assert main(["inspect", str(saved(text))]) == 1
    assert f"line {line}: " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("(-32, 60, 35)", "(-32, 60)", 6),
        ("(-32, 60, 35)", "(-32, 60, 35, 1)", 6),
        ("(-32, 60, 35)", "(-32, 60, 2147483648)", 6),
        ("(-32, 60, 35)", "(-32, 60, 35.5)", 6),
        ("28.0", "nan", 8),
        ("28.0", "1e999", 8),
        ("2.0", "2,0", 9),
        ("2.0", "0", 9),
        ("false", "maybe", 11),
    ],
)
def test_a_value_without_a_meaning_is_an_error_with_its_line(saved, old, new, line):
    with pytest.raises(meshport.Error, match=f"line {line}: ") as caught:
        meshport.read_header(saved(changed(old, new)))
    assert caught.value.code == "BAD_HEADER"


def test_a_missing_key_is_named(saved):
    header = meshport.read_header(saved(changed("# block_scale: 2.0\n", "")))
    assert [(p.code, p.key, p.misread) for p in header.problems] == [
        ("MISSING_KEY", "block_scale", True)
    ]


def test_text_keeps_its_spaces_and_another_encoding_is_named(saved):
    text = changed("name: Tiny World", "name: Café  Noir").encode("cp1252")
    header = meshport.read_header(saved(text))
    assert header.world_name == "Caf?  Noir"
    assert {problem.code for problem in header.problems} == {"NOT_UTF8", "WHITESPACE"}


@pytest.mark.parametrize("text", ["", "v 0 0 0\n", "# about COMMON_MC_OBJ_START\n", "\0" * 99999])
def test_a_file_without_a_header_gives_none(saved, text):
    assert meshport.read_header(saved(text)) is None
    assert main(["inspect", str(saved(text))]) == 1


def test_every_truncation_gives_a_header_none_or_an_error(saved):
    outcomes = set()
    for size in range(len(CLEAN)):
        try:
            outcomes.add(type(meshport.read_header(saved(CLEAN[:size]))))
        except meshport.Error as error:
            outcomes.add(error.code)
    assert outcomes == {type(None), meshport.Header, "BAD_HEADER"}


def test_real_exports(samples):
    header = meshport.read_header(samples / "mcobj/jmc_custom_groups.obj")
    assert (header.export_offset, header.problems) == ((100, 0, -7), ())
    assert meshport.read_header(samples / "mcobj/mineways_test_texs_1_14_4.obj") is None
