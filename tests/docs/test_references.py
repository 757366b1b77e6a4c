"""What the manual points at exists, and what exists is in the manual."""

import re

import pytest

import meshport
from meshport.cli import main
from meshport.core.options import specs
from meshport.features.gamecube.format.preview import PreviewOptions
from meshport.features.gamecube.options import VmdOptions
from meshport.features.mcobj.options import ObjOptions
from meshport.features.pivot.options import FoliageOptions, PivotOptions
from meshport.features.player.options import (
    ArmourOptions,
    AttachOptions,
    AvatarOptions,
    MobOptions,
    PictureOptions,
    PlayerOptions,
)
from meshport.features.scene.options import SceneOptions
from meshport.features.texture.options import TextureOptions
from tests.docs.pages import PAGES, prose
from tests.paths import ROOT

DOCS = ROOT / "docs"
OPTION_PAGES = {
    ObjOptions: "minecraft-obj.md",
    SceneOptions: "scene.md",
    VmdOptions: "gamecube.md",
    PivotOptions: "pivot-painter.md",
    FoliageOptions: "foliage.md",
    PlayerOptions: "players.md",
    AttachOptions: "players.md",
    MobOptions: "mobs.md",
    PictureOptions: "command-line.md",
    ArmourOptions: "armour.md",
    AvatarOptions: "avatars.md",
    TextureOptions: "textures.md",
    PreviewOptions: "vmd-loader.md",
}


def links(page):
    """Each local link or picture, as a file and a heading."""
    for found in re.finditer(r'\]\(([^)\s]+)\)|<img src="([^"]+)"', prose(page)):
        name, _, anchor = (found[1] or found[2]).partition("#")
        if "://" not in name:
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_resolve(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_named_source_files_exist(page):
    paths = re.findall(r"`((?:addon|native|scripts|tests)/[\w./*-]*)`", prose(page))
    made_up = {path for path in paths if "points" in path}  # the example of a new format
    assert [path for path in set(paths) - made_up if not any(ROOT.glob(path))] == []


def test_the_map_has_every_feature():
    folders = {path.parent.name for path in ROOT.glob("addon/features/*/__init__.py")}
    assert folders == set(re.findall(r"`addon/features/(\w+)/`", prose(DOCS / "architecture.md")))


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert set(pages) <= {target for target, _ in links(readme)}


def test_every_picture_is_shown():
    shown = {target for page in PAGES for target, _ in links(page)}
    assert set(DOCS.rglob("*.png")) <= shown


@pytest.mark.parametrize("options", OPTION_PAGES, ids=lambda options: options.__name__)
def test_each_option_is_named_in_its_page(options):
    text = (DOCS / OPTION_PAGES[options]).read_text("utf-8")
    named = re.findall(r"(?:`(?:--)?| --| (?=\w+=))([\w-]+)", text)
    assert {spec.name for spec in specs(options)} <= {name.replace("-", "_") for name in named}


def test_each_command_is_in_the_table(capsys):
    assert main(["--help"]) == 0
    commands = re.findall(r"^    (\w+) ", capsys.readouterr().out, re.MULTILINE)
    rows = re.findall(r"^\| `meshport (\w+)", prose(DOCS / "command-line.md"), re.MULTILINE)
    assert sorted(rows) == sorted(commands)


def test_each_public_name_is_in_the_python_page():
    named = re.findall(r"`(?:meshport\.)?(\w+)", prose(DOCS / "python.md"))
    assert set(meshport.__all__) <= set(named)
