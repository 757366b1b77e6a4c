"""Builds the nodes that play a texture's frames.

They need no add-on and no script, since Blender works out such simple drivers without Python.
"""

from itertools import accumulate
from typing import Any

from ...snapshot import Flipbook

_TICKS_A_SECOND = 20


def flipbook_uvs(tree: Any, uvs: Any, flipbook: Flipbook, x: float, y: float) -> Any:
    """Adds nodes that move the output `uvs` into the present frame. Returns their output.

    UVs beyond 0 to 1 repeat that frame. `capture/materials/frames.py` knows these nodes again.
    """
    repeat, move = (tree.nodes.new("ShaderNodeVectorMath") for _ in range(2))
    repeat.operation, repeat.location = "FRACTION", (x - 200, y)
    move.operation, move.location, move.label = "MULTIPLY_ADD", (x, y), "Animation Frame"
    tree.links.new(uvs, repeat.inputs[0])
    tree.links.new(repeat.outputs[0], move.inputs[0])
    columns, rows, frames = flipbook
    move.inputs[1].default_value = 1 / columns, 1 / rows, 1
    corners = [(cell % columns / columns, 1 - (cell // columns + 1) / rows) for cell, _ in frames]
    move.inputs[2].default_value = (*corners[0], 0)
    *starts, length = accumulate((ticks for _, ticks in frames), initial=0)
    for axis, values in enumerate(zip(*corners, strict=True)):
        if len(set(values)) > 1:
            curve = move.inputs[2].driver_add("default_value", axis)
            _count_ticks(curve.driver, length)
            _set_steps(curve, list(zip(starts, values, strict=True)))
    return move.outputs[0]


def _count_ticks(driver: Any, length: int) -> None:
    """Makes a driver give the tick within a loop that starts on frame 1, at any frame rate."""
    for name in "fps", "fps_base":
        variable = driver.variables.new()
        variable.name, variable.type = name, "CONTEXT_PROP"
        variable.targets[0].context_property = "ACTIVE_SCENE"
        variable.targets[0].data_path = f"render.{name}"
    tick = f"floor((frame - 1) * {_TICKS_A_SECOND} * fps_base / fps + 0.001)"
    driver.expression = f"fmod(fmod({tick}, {length}) + {length}, {length})"


def _set_steps(curve: Any, steps: list[tuple[int, float]]) -> None:
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    curve.extrapolation = "CONSTANT"
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(steps))
    for point, step in zip(curve.keyframe_points, steps, strict=True):
        point.co, point.interpolation = step, "CONSTANT"
    curve.update()
