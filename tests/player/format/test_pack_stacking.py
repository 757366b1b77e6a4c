"""Resource packs: their containers, their order, filters and overlays, and bad ones."""

import zipfile

import pytest

from meshport import Error, Report
from meshport.core import dependencies
from meshport.features.player.format.packs import open_packs, protected_files, sources
from tests.files import linked
from tests.items import write
from tests.packs import folder_pack, zip_pack

A, B = "assets/minecraft/textures/item/a.png", "assets/mod/textures/block/b.png"


def stacked(*paths, warnings=()):
    report = Report()
    with open_packs(paths, report) as packs:
        assert [warning.code for warning in report.warnings] == list(warnings)
        return packs


def refused(path, code="BAD_PACK"):
    with pytest.raises(Error) as caught:
        stacked(path).read(A)
    assert caught.value.code == code
    return str(caught.value)


@pytest.mark.parametrize("top", ["", "My Pack/", "./", "downloads/assets pack/", "My Pack\\"])
def test_a_zip_may_have_a_top_folder_and_the_litter_of_macos(tmp_path, top):
    files = {top + A: b"a", f"__MACOSX/{top}assets/minecraft/._a.png": b"", ".DS_Store": b""}
    packs = stacked(zip_pack(tmp_path / "p.zip", files))
    assert (packs.read(A), packs.names(), packs.read(B)) == (b"a", [A], None)
    assert [path.name for path in tmp_path.iterdir()] == ["p.zip"]


@pytest.mark.parametrize("named", ["", "src", "src/main/resources", "src/main/resources/assets"])
def test_a_mod_gives_all_its_trees(tmp_path, named):
    folder_pack(tmp_path / "src/generated/resources", {A: b"made", B: b"made"})
    folder_pack(tmp_path / "src/main/resources", {A: b"drawn"})
    packs = stacked(tmp_path / named)
    assert (packs.read(A), packs.read(B)) == (b"drawn", b"made")


def test_later_packs_win_and_the_game_is_lowest(tmp_path):
    game = zip_pack(tmp_path / "1.21.jar", {A: b"game", B: b"game", "version.json": {}})
    first = folder_pack(tmp_path / "first", {A: b"first"})
    second = zip_pack(tmp_path / "second.zip", {A: b"second"})
    assert stacked(game, first, second).read(A) == b"second"
    assert stacked(second, first, game).read(A) == b"first"
    assert stacked(second, game).read(B) == b"game"


def test_a_lower_mcmeta_does_not_animate_a_higher_texture(tmp_path):
    low = folder_pack(tmp_path / "low", {A: b"", f"{A}.mcmeta": b"low", B: b""})
    high = folder_pack(tmp_path / "high", {A: b"", f"{B}.mcmeta": b"high"})
    packs = stacked(low, high)
    assert (packs.metadata(A), packs.metadata(B)) == (None, b"high")


@pytest.mark.parametrize(
    "block", [{"namespace": "minecraft"}, {"path": r".*item/.*\.png"}, {"path": "(item|font)/"}]
)
def test_a_filter_hides_only_lower_files(tmp_path, block):
    own = "assets/minecraft/textures/item/own.png"
    low = folder_pack(tmp_path / "low", {A: b"a", B: b"b"})
    high = folder_pack(tmp_path / "high", {own: b"", "pack.mcmeta": {"filter": {"block": [block]}}})
    packs = stacked(low, high)
    assert (packs.read(A), packs.read(B), packs.names()) == (None, b"b", [own, B])
    assert stacked(high, low).read(A) == b"a"


@pytest.mark.parametrize("pattern", ["(.*)*x", "a.*.*.*.*x", "(a|a)" * 40, ".?" * 40, "(", 3])
def test_a_filter_that_could_run_for_hours_is_not_run(tmp_path, pattern):
    meta = {"filter": {"block": [{"path": pattern}]}}
    high = folder_pack(tmp_path / "high", {"pack.mcmeta": meta})
    assert stacked(folder_pack(tmp_path / "low", {A: b"a"}), high, warnings=["BAD_PACK"]).read(A)


@pytest.mark.parametrize(
    ("version", "expected"),
    [(15, b"base"), (18, b"one"), ({"resource": 30}, b"pair"), (34, b"named"), (None, b"new")],
)
def test_overlays_follow_the_version_of_the_game(tmp_path, version, expected):
    ranges = {
        "one": {"formats": 18},
        "pair": {"formats": [20, 40]},
        "named": {"formats": {"min_inclusive": 32, "max_inclusive": 40}},
        "new": {"min_format": [65, 0], "max_format": 70},
    }
    meta = {
        "pack": {"pack_format": 15, "supported_formats": [15, 99]},
        "overlays": {"entries": [{"directory": name, **span} for name, span in ranges.items()]},
    }
    files = {f"{name}/{A}": name.encode() for name in ranges} | {A: b"base", "pack.mcmeta": meta}
    game = zip_pack(tmp_path / "game.jar", {B: b"", "version.json": {"pack_version": version}})
    assert stacked(game, zip_pack(tmp_path / "p.zip", files)).read(A) == expected


def test_no_name_leads_outside(tmp_path):
    write(tmp_path / "outside" / A, b"secret")
    meta = {"overlays": {"entries": [{"directory": "../outside", "formats": [0, 99]}]}}
    folder = folder_pack(tmp_path / "pack", {"pack.mcmeta": meta})
    linked(folder / "assets", tmp_path / "outside/assets")
    packs = stacked(folder, warnings=["BAD_PACK"])
    assert packs.names() == []
    assert [packs.read(name) for name in (A, f"../outside/{A}")] == [None, None]
    names = [A, "assets/../../x.png", "/assets/x.png", "C:/assets/x.png"]
    assert stacked(zip_pack(tmp_path / "p.zip", dict.fromkeys(names, b""))).names("") == [A]


def test_what_is_no_pack_is_called_what_it_is(tmp_path):
    whole = zip_pack(tmp_path / "whole.zip", {A: b"a"}).read_bytes()
    refused(tmp_path / "absent.zip", "NOT_FOUND")
    assert "cut short" in refused(write(tmp_path / "cut.zip", whole[:-30]))
    assert "folder of packs" in refused(tmp_path)
    for words, names in {
        "Bedrock": ["manifest.json"],
        "saved world": ["World/level.dat"],
        "no assets": ["server.class"],
        "several packs": [f"one/{A}", f"two/{A}"],
    }.items():
        assert words in refused(zip_pack(tmp_path / f"{words}.zip", dict.fromkeys(names, b"")))
    assert "Deflate" in refused(zip_pack(tmp_path / "b.zip", {A: b"a"}, zipfile.ZIP_BZIP2))


def test_a_member_is_never_inflated_past_its_limit(tmp_path):
    data = bytearray(zip_pack(tmp_path / "p.zip", {A: bytes(1 << 20)}).read_bytes())
    at = data.rindex(b"PK\1\2") + 24
    for size, code in ((10, "BAD_PACK"), (65 << 20, "TOO_LARGE")):
        data[at : at + 4] = size.to_bytes(4, "little")
        refused(write(tmp_path / f"{size}.zip", bytes(data)), code)


@pytest.mark.parametrize("limit", ["_MAX_FILES", "_MAX_INDEX_BYTES"])
def test_an_archive_with_too_many_files(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sources, limit, 1)
    refused(zip_pack(tmp_path / "p.zip", {A: b"", B: b""}), "TOO_LARGE")


def test_a_damaged_archive_gives_the_file_or_an_error(tmp_path):
    data = zip_pack(tmp_path / "p.zip", {A: b"abc" * 9}).read_bytes()
    outcomes = set()
    for at in range(len(data)):
        path = write(tmp_path / f"{at}.zip", data[:at] + b"\xff" + data[at + 1 :])
        try:
            outcomes.add(stacked(path).read(A))
        except Error as error:
            outcomes.add(error.code)
    assert outcomes == {b"abc" * 9, None, "BAD_PACK", "TOO_LARGE"}


def test_what_was_looked_for_is_a_dependency_and_packs_are_protected(tmp_path):
    game, folder = zip_pack(tmp_path / "g.jar", {A: b""}), folder_pack(tmp_path / "p", {B: b""})
    noted = []
    with dependencies.listening(lambda _, path: noted.append(path)):
        stacked(game, folder).read(A)
    assert {game, folder.resolve() / A} <= set(noted)
    assert protected_files([game, folder], folder / B) == [game, folder / B]
    assert protected_files([folder], write(folder / "thumbnail.png", b"")) == []
