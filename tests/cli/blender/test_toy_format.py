"""A new format is one folder and two lines, and then has its command, dialog and batch job."""

import os
import shutil
import subprocess
import sys

import bpy
import pytest

from tests.paths import ROOT
from tests.scenes import add_cube

TOY = """
from dataclasses import dataclass

from ...core.options import collection_option, option, selected_only_option, validate
from ...core.report import Progress
from ...feature import Exporter, Feature
from ...snapshot.request import CaptureRequest


@dataclass(frozen=True, kw_only=True)
class ToyOptions:
    selected_only: bool = selected_only_option()
    collection: str | None = collection_option()
    greeting: str = option("Hello", "Greeting", "What comes before each name", group="Text")
    apply_modifiers = True
    eval_mode = "viewport"

    def __post_init__(self):
        validate(self)


def write(export, options):
    scene, _ = yield from export.capture(CaptureRequest(), options)
    yield Progress(0.5, "Writing")
    text = "".join(f"{options.greeting} {node.name}" for node in scene.nodes)
    export.output.write(export.path, text.encode())


TOY = Exporter(
    command="toy",
    function="export_toy",
    label="Toy (.toy)",
    description="Greet each object",
    suffix=".toy",
    options=ToyOptions,
    write=write,
)
FEATURE = Feature(exporters=(TOY,))
"""
DIALOG = """
import os, bpy, meshport
meshport.register()
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("in.blend"))
assert bpy.types.FileHandler.bl_rna_get_subclass_py("MESHPORT_FH_toy").bl_label == "Toy (.toy)"
bpy.ops.meshport.export_toy(filepath=os.path.abspath("out.toy"), greeting="Hi")
os._exit(0)
"""
JOBS = """
[[job]]
command = "toy"
input = "*.blend"
output = "out"
options = { greeting = "Hi" }
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ("-m", "meshport", "toy", "in.blend", "-o", "out.toy", "--greeting", "Hi"),
        ("-m", "meshport", "batch", "jobs.toml"),
        ("-c", DIALOG),
    ],
    ids=["command", "batch", "dialog"],
)
def test_a_toy_format_reaches_every_front_end(arguments, tmp_path):
    features = shutil.copytree(ROOT / "addon", tmp_path / "meshport") / "features"
    (features / "toy").mkdir()
    (features / "toy/__init__.py").write_text(TOY)
    listed = (features / "__init__.py").read_text()
    listed = listed.replace("from . import ", "from . import toy, ")
    listed = listed.replace("FEATURES = (", "FEATURES = (toy.FEATURE,")
    (features / "__init__.py").write_text(listed)
    add_cube("Cube")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    (tmp_path / "jobs.toml").write_text(JOBS)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "out.toy").read_text() == "Hi Cube"
