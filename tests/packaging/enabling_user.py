"""Switches the installed extension on and off, and writes what Blender holds at each step.

Usage: enabling_user.py STEPS.json
"""

import gc
import json
import sys
import types
from pathlib import Path

import bpy

PACKAGE = "bl_ext.user_default.meshport"


def subclasses(cls):
    for subclass in cls.__subclasses__():
        yield subclass
        yield from subclasses(subclass)


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith(PACKAGE)


def registered():
    classes = [getattr(bpy.types, name) for name in dir(bpy.types)]
    handlers = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    functions = (item for item in gc.get_objects() if isinstance(item, types.FunctionType))
    found = {
        "classes": [
            cls.__name__
            for cls in set(subclasses(bpy.types.bpy_struct))
            if is_ours(cls) and "bl_rna" in vars(cls)
        ],
        "operators": dir(bpy.ops.meshport),
        "menus": [
            cls.__name__
            for cls in classes
            for draw in getattr(getattr(cls, "draw", None), "_draw_funcs", ())
            if is_ours(draw)
        ],
        "handlers": [
            name for name, called in handlers.items() if isinstance(called, list) for _ in called
        ],
        "timers": [f.__qualname__ for f in functions if bpy.app.timers.is_registered(f)],
        "properties": [
            f"{cls.__name__}.{item.identifier}"
            for cls in classes
            if hasattr(cls, "bl_rna") and not is_ours(cls)
            for item in cls.bl_rna.properties
            if item.is_runtime
        ],
        # Blender cannot list its commands, but holds the function of each.
        "commands": ["meshport"] * references_to_command(),
    }
    return {kind: sorted(names) for kind, names in found.items()}


def references_to_command():
    ui = sys.modules.get(f"{PACKAGE}.ui")
    return sys.getrefcount(ui._run_command) - 2 if ui else 0  # the module's, and the argument


def main(path):
    steps = [registered()]
    for switch in (bpy.ops.preferences.addon_enable, bpy.ops.preferences.addon_disable) * 3:
        assert switch(module=PACKAGE) == {"FINISHED"}
        steps.append(registered())
    path.write_text(json.dumps(steps), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
