"""The rules of docs/architecture.md that a program can check."""

import ast
import graphlib
import inspect
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from meshport import _native
from tests.paths import ROOT

ADDON = ROOT / "addon"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(ADDON.rglob("*.py"))
}
FEATURES = {path.parent.name for path in ADDON.glob("features/*/__init__.py")}
# Each may import only later ones.
LAYERS = [
    "ui",
    "cli",
    "batch",
    "commands",
    "demo",
    "features",
    "feature",
    "blender",
    "images",
    "snapshot",
    "core",
]
BLENDER_MODULES = {"bpy", "bpy_extras", "bmesh", "mathutils"}
each_module = pytest.mark.parametrize("module", MODULES)


def imports(module, nodes=ast.walk):
    """The modules that this one imports: anywhere in it, or only in the statements of `nodes`."""
    path = MODULES[module]
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in nodes(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else base for name in names)


def layer(module):
    return [*module.split("."), ""][1]


def feature(module):
    return [*module.split("."), ""][2] if layer(module) == "features" else ""


@each_module
def test_imports_go_one_way(module):
    above = set(LAYERS[: LAYERS.index(layer(module))]) if layer(module) in LAYERS else set()
    if feature(module) and "ui" in module.split("."):
        above.remove("ui")
    if feature(module) and "format" in module.split("."):
        above |= {"feature", "blender"}
    for name in imports(module):
        if name.startswith("addon."):
            assert layer(name) not in above, name
        elif not (name == "distributed" and module == "addon.batch.cluster"):
            known = {"addon", "numpy", *BLENDER_MODULES, *sys.stdlib_module_names}
            assert name.partition(".")[0] in known, name


@each_module
def test_only_what_talks_to_blender_imports_it(module):
    talks = {"blender", "ui", "scenes"} & set(module.split("."))
    at_load = {name.partition(".")[0] for name in imports(module, lambda tree: tree.body)}
    assert talks or not at_load & BLENDER_MODULES


@each_module
def test_a_feature_is_reached_only_through_its_api(module):
    if module not in ("addon", "addon.features", "addon.demo.writing"):  # which gather them all
        others = (name for name in imports(module) if feature(name) not in ("", feature(module)))
        assert all(name.endswith(f"{feature(name)}.api") for name in others)


@pytest.mark.parametrize("module", [m for m in MODULES if layer(m) in LAYERS[:4]])
def test_the_front_ends_name_no_feature(module):
    assert not any(map(feature, imports(module)))
    words = "|".join([*FEATURES - {"scene", "texture"}, "vmd", "skin", "foliage", "minecraft"])
    assert not re.search(words, MODULES[module].read_text("utf-8"), re.IGNORECASE)


def test_no_imports_form_a_cycle():
    graph = {module: set(imports(module)) & MODULES.keys() - {"addon"} for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_only_the_bindings_see_python():
    for path in (ROOT / "native").rglob("*.[ch]"):
        text = path.read_text("utf-8")
        assert path.parent.name == "bindings" or not ("Python.h" in text or "bindings/" in text), (
            path
        )


def test_the_package_loads_without_blender():
    program = "import sys, meshport, meshport.cli; sys.exit('bpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_stubs_match_the_c_module():
    trees = (ast.parse(path.read_text("utf-8")) for path in (ADDON / "stubs").glob("*.pyi"))
    stubs = {
        node.name: [argument.arg for argument in node.args.posonlyargs + node.args.args]
        for tree in trees
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }
    functions = inspect.getmembers(_native, inspect.isbuiltin)
    assert stubs == {name: list(inspect.signature(f).parameters) for name, f in functions}
