"""The rules of docs/architecture.md that a program can check."""

import ast
import inspect
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

from meshport import _native

ROOT = Path(__file__).parent.parent
ADDON = ROOT / "addon"
LAYERS = ["ui", "cli", "api", "blender", "formats", "model"]  # each may import only later ones
BLENDER_MODULES = {"bpy", "bpy_extras", "bmesh", "mathutils"}


def imports(path):
    package = ".".join(("addon", *path.relative_to(ADDON).parent.parts))
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "path", sorted(ADDON.rglob("*.py")), ids=lambda p: str(p.relative_to(ADDON))
)
def test_imports_go_one_way(path):
    top = path.relative_to(ADDON).parts[0]
    is_entry = top in ("__init__.py", "__main__.py")
    rank = 0 if is_entry else [*LAYERS, top].index(top)
    allowed = {"addon", "numpy", *sys.stdlib_module_names}
    if path.name == "cluster.py":
        allowed.add("distributed")
    if rank <= LAYERS.index("blender"):
        allowed |= BLENDER_MODULES
    for name in imports(path):
        first, second, *_ = *name.split("."), None
        assert first in allowed, name
        assert first != "addon" or second not in LAYERS[:rank], name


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
