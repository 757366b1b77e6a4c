"""Draws the laid-out table in Dolphin and in Godot, in white light, as the judge's pictures."""

import math

import numpy as np

import meshport
from meshport.features.gamecube.format.preview import Sun
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, orthographic
from tests.gamecube.engine.dolphin import draw_model
from tests.materials.judge import CELL_METRES, CELL_PIXELS, COLUMNS
from tests.pivot.engine import godot4

WIDTH = COLUMNS * CELL_METRES


def to_linear(picture):
    share = np.asarray(picture) / 255
    return np.where(share < 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def to_srgb(light):
    light = light.clip(0, 1)
    return 255 * np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def in_dolphin(folder):
    """Returns the "color", with emission added, and the "alpha". Seven rows fit the screen."""
    meshport.export_vmd(folder / "table.vmd", texture_format="rgba8", mipmaps=False, bake_size=128)
    height = 480 / CELL_PIXELS * CELL_METRES
    x, y = WIDTH / 2, -height / 2
    camera = orthographic(height, 1, 40), look_at((x, y, 20), (x, y, 0))
    # Each face is fully lit by one of these, at least.
    around = np.linspace(0, math.tau, 8, endpoint=False)
    suns = [Sun((0, 0, 1)), *(Sun((0.87 * math.cos(a), 0.87 * math.sin(a), 0.5)) for a in around)]
    frames = [Frame(*camera, (255,) * 3, suns[:1]), *(Frame(*camera, (0,) * 3, [s]) for s in suns)]
    on_white, *lit = np.float64(draw_model(folder / "table.vmd", frames, folder))
    alpha = 1 - (on_white - lit[0]).mean(axis=2, keepdims=True) / 255
    on_black = np.max(lit, axis=0)
    return {"color": to_srgb(to_linear(on_black / alpha.clip(1e-3)) * alpha), "alpha": 255 * alpha}


def in_godot(project, count, method):
    """Returns the "color" and the "alpha", without wind."""
    godot4.program()
    (project / "project.godot").write_text("config_version=5\n")
    meshport.bake_pivots(project / "table", name="table", bake_size=128)
    godot4.import_project(project)
    rows = math.ceil(count / COLUMNS)
    shot = godot4.Shot(
        "table/table_wind_godot4.tscn",
        (WIDTH / 2, -rows * CELL_METRES / 2),
        rows * CELL_METRES,
        {"wind_strength": 0},
        (COLUMNS * CELL_PIXELS, rows * CELL_PIXELS),
    )
    picture = godot4.draw(project, {"table": shot}, method)["table"]
    color, alpha = np.split(np.float64(picture), [3], axis=2)
    if method == godot4.COMPATIBILITY:  # which blends as sRGB
        color = to_srgb(to_linear(255 * color / alpha.clip(1)) * alpha / 255)
    return {"color": color, "alpha": alpha}
