"""Runs each page's examples in order, in a copy of the inputs, with world.blend open."""

import importlib
import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import bpy
import pytest

import meshport
from meshport.cli import main
from meshport.cli.parser import build_parser
from tests.docs.inputs import make_inputs
from tests.docs.pages import PAGES, Block, blocks, write_job_file
from tests.paths import ROOT
from tests.scenes import reset

# They install things, or start a program that waits for a user or a network.
NOT_RUN = {"pip", "python3", "micromamba", "dask", "dolphin-emu"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return make_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def _reader(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    monkeypatch.setenv("PWD", str(Path.cwd()))  # which Blender trusts, as a shell keeps it
    # tests/program runs the snippets that use this name against the installed zip.
    monkeypatch.setitem(sys.modules, "bl_ext.user_default.meshport", meshport)
    meshport.register()
    yield
    reset()
    meshport.unregister()


def run_command(page, block, words):
    program, *arguments = words
    program = Path(program).name
    if program == "meshport" and "--scheduler" in arguments:  # needs a cluster
        build_parser(inside_blender=False).parse_args(arguments)
    elif program == "meshport":
        write_job_file(page, block, arguments, Path.cwd())
        assert main(arguments) == 0, words
        if "-o" in arguments:
            assert Path(arguments[arguments.index("-o") + 1]).exists(), words
    elif program == "blender":  # tests/program runs those that name meshport
        assert "-c" in arguments, words
        command, *rest = arguments[arguments.index("-c") + 1 :]
        if command != "extension":
            assert command == "meshport", words
            build_parser(inside_blender=True).parse_args(rest)
    elif program == "make":
        targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
        assert all("=" in word or word in targets for word in arguments), words
    else:
        assert program in NOT_RUN, f"no rule for the program of {words}"


def run_python(page, block):
    code = compile("\n" * block.line + block.text, page, "exec")
    if not block.text.startswith("# addon/"):  # an excerpt of a source file
        bpy.ops.wm.open_mainfile(filepath="world.blend")
        exec(code, {"bpy": bpy, "importlib": importlib})


def run_block(page, block):
    if block.language == "sh":
        for words in block.commands():
            run_command(page, block, words)
    elif block.language == "python":
        run_python(page, block)
    elif block.language == "toml":
        tomllib.loads(block.text)
    elif block.language == "json":  # one document, or one for each line
        for document in re.split(r"\n(?=\{)", block.text):
            json.loads(document)
    else:
        assert block.language in ("", "text", "c"), f"no rule for ```{block.language}"


@pytest.mark.usefixtures("_reader")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_the_examples_run(page):
    for block in blocks(page):
        run_block(page, block)


@pytest.mark.usefixtures("_reader")
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "meshport obj world.blend -o a.obj --no-such-flag"),
        ("sh", "meshport obj absent.blend -o a.obj"),
        ("sh", "blender -c meshport no-such-command"),
        ("sh", "make no-such-target"),
        ("sh", "unknown-program"),
        ("bash", "meshport --version"),
        ("python", "import meshport\nmeshport.export_obj('a.obj', no_such_option=1)"),
    ],
)
def test_a_wrong_or_unclassed_example_fails(language, text):
    with pytest.raises((AssertionError, SystemExit, meshport.Error)):
        run_block(PAGES[0], Block(language, text, 0))
