"""What a user does with the extension zip, a step for each start of Blender.

Usage: extension_user.py install ZIP | export FOLDER
"""

import importlib
import importlib.util
import sys
from pathlib import Path

import bpy


def install(path):
    result = bpy.ops.extensions.package_install_files(
        filepath=str(path), repo="user_default", enable_on_install=True
    )
    assert result == {"FINISHED"}


def export(folder):
    bpy.ops.preferences.addon_enable(module="bl_ext.user_default.meshport")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_cube_add()
    result = bpy.ops.meshport.export_obj(filepath=str(folder / "operator" / "cube.obj"))
    assert result == {"FINISHED"}
    extension = importlib.import_module("bl_ext.user_default.meshport")
    extension.export_obj(folder / "module" / "cube.obj")
    native = sys.modules[f"{extension.__name__}._native"]
    (folder / "native-module.txt").write_text(native.__file__, "utf-8")


if __name__ == "__main__":
    assert importlib.util.find_spec("meshport") is None, "another copy could stand in for the zip"
    {"install": install, "export": export}[sys.argv[1]](Path(sys.argv[2]))
