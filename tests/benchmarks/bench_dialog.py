"""Exports with a progress bar beside a script's, both in the Blender program's window.

The window is drawn without a graphics card, so its redraws are slow. The mesh shows as a box.
"""

import statistics

import pytest

from tests.program.blender import with_meshport
from tests.program.window import open_window

from .measure import Result, compared

LEAST_RATIO = 0.87  # 15% more time
ROUNDS = 5

# Export Again has the dialogs' progress bar, and no file browser to wait for.
_SET_UP = """
import time
clear_scene()
bpy.ops.mesh.primitive_grid_add(x_subdivisions=1000, y_subdivisions=1000)
bpy.context.view_layer.objects.active.display_type = "BOUNDS"
clock = {}
again = bpy.types.MESHPORT_OT_export_again
finish = again.finish

def finish_and_stop_clock(*arguments):
    finish(*arguments)
    clock["seconds"] = time.perf_counter() - clock["start"]

def export(how):
    clock.update(seconds=None, start=time.perf_counter())
    with bpy.context.temp_override(**place("VIEW_3D")):
        return list(bpy.ops.meshport.export_again(how))

again.finish = finish_and_stop_clock
"""


def run(folder):
    try:
        with open_window(with_meshport(folder), folder) as window:
            window.run(_SET_UP)
            for kind in ("obj", "scene"):
                path = str(folder / kind / f"grid.{kind}")
                window.run(
                    f"list(bpy.ops.meshport.export_{kind}(filepath={path!r}, remember=True))"
                )
                rounds = [list(seconds_of_both(window)) for _ in range(ROUNDS)]
                times = map(statistics.median, zip(*rounds, strict=True))
                label = f"`.{kind}`, 1,000,000 quads, with a progress bar against a script"
                yield compared(label, *times, LEAST_RATIO)
    except pytest.skip.Exception as reason:
        yield Result("NOT RUN", str(reason))


def seconds_of_both(window):
    for how, state in (("INVOKE_DEFAULT", "RUNNING_MODAL"), ("EXEC_DEFAULT", "FINISHED")):
        assert window.run(f"export({how!r})") == [state]
        yield window.wait_for("clock['seconds']")
