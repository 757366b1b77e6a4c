"""Avatars beside Cycles' pictures of the same view."""

import json
import math
from itertools import product

import bpy
import numpy as np
import pytest
from mathutils import Euler
from PIL import Image

import meshport
from meshport.cli import main
from tests.batch.running import batch, needs_linux, results
from tests.command_line import flags
from tests.scenes import link
from tests.skins import encode, skin_png

# Light changes how bright a texel is, but not which of its channels are black.
COLORS = np.uint8([(*rgb, 255) for rgb in product((0, 255), repeat=3)][1:])
BENT = {"right_arm": (20, 0, 30), "right_forearm": (100, 0, 0), "left_shin": (-80, 20, 0)}


def confetti(path, width=64, height=64, clear=0.5):
    random = np.random.default_rng(list(path.name.encode()))
    rgba = COLORS[random.integers(0, len(COLORS), (height, width))]
    rgba[random.random((height, width)) < clear, 3] = 0
    path.write_bytes(encode(rgba))
    return path


def assert_alike(avatar, render):
    ours, theirs = (np.array(Image.open(path)).astype(int) for path in (avatar, render))
    alphas = np.array([ours[..., 3], theirs[..., 3]]) > 127
    assert alphas.all(axis=0).sum() / alphas.any(axis=0).sum() >= 0.98
    is_pure = (ours[..., 3] == 255) & np.isin(ours, (0, 255)).all(axis=2)
    assert is_pure.sum() > 0.3 * alphas[0].sum()
    colors = theirs[is_pure, :3]
    lit = colors > 0.7 * colors.max(axis=1, keepdims=True)
    assert (lit == (ours[is_pure, :3] > 0)).all(axis=1).mean() > 0.97


def scenes(folder):
    bones = [{"bone": name, "rotation": angles} for name, angles in BENT.items()]
    (folder / "bent.json").write_text(json.dumps({"bones": bones}))
    bones += [{"bone": name, "rotation": (-20, 25, 10)} for name in ("root", "hips", "spine")]
    (folder / "leaning.json").write_text(json.dumps({"bones": bones}))
    cape, sheet = (confetti(folder / name, 64, 32, 0.3) for name in ("cape.png", "iron.png"))
    item = confetti(folder / "item.png", 8, 8, 0.2)
    armour = dict.fromkeys(("head", "chest", "legs", "feet"), sheet)
    return {
        "plain": {"arms": "classic"},
        "items": {"pose": "sneak", "hold": item, "hold_left": item, "left_rotation": (20, 0, 40)},
        "armour": {"pose": "walk", "cape": cape, "azimuth": 140, **armour},
        "bends": {"pose": folder / "bent.json", "bends": True, "hold": item, "azimuth": -80},
        "controls": {"pose": folder / "leaning.json", "bends": True},
        "wings": {"cape": cape, "elytra": True, "thick_outer_layer": True, "azimuth": 170},
    }


@pytest.mark.parametrize(
    "name",
    [
        "plain",
        "items",
        *(
            pytest.param(name, marks=pytest.mark.release)
            for name in ("armour", "bends", "controls", "wings")
        ),
    ],
)
def test_a_body_is_what_the_skin_command_renders(tmp_path, name):
    skin, options = confetti(tmp_path / "skin.png"), scenes(tmp_path)[name]
    rig = "animator" if name == "controls" else "game"
    for command, more in ("avatar", {"shading": False}), ("skin", {"rig": rig}):
        words = [command, skin, "-o", tmp_path / f"by {command}.png"]
        assert main([*map(str, (*words, *flags({"size": (192, 256)} | options | more)))]) == 0
    assert_alike(tmp_path / "by avatar.png", tmp_path / "by skin.png")


def render_isometric(path, framed):
    """Renders 128 x 128 pixels, so that these points, in metres, span 92% of the height."""
    scene = bpy.context.scene
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.rotation_euler = facing = Euler((math.atan(2**0.5), 0, -math.pi / 4))
    axes = np.array(facing.to_matrix())
    low, high = (framed @ axes).min(axis=0), (framed @ axes).max(axis=0)
    scene.camera.location = axes @ ((low + high) / 2 + (0, 0, 9))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", (high - low)[1] / 0.92
    sun = link("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler, sun.data.energy = facing, 4
    render = scene.render
    render.engine, render.filepath, render.film_transparent = "CYCLES", str(path), True
    render.resolution_x = render.resolution_y = 128
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 4, False, 1
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render(write_still=True)


@pytest.mark.parametrize("view", ["head", "bust"])
def test_an_isometric_view_is_what_cycles_renders(tmp_path, view):
    skin = confetti(tmp_path / "skin.png")
    player = meshport.create_player(skin, arms="classic")
    framed = [*product((-4.51, 4.51), (-4.51, 4.51), (23.49, 32.51))]
    if view == "bust":
        framed += product((-8, 8), (-2, 2), (17, 24))
    for part in player.children:
        part.hide_render = view == "head" and part.name not in ("head", "hat")
    render_isometric(tmp_path / "render.png", np.array(framed) / 16)
    options = {"view": view, "arms": "classic", "isometric": True, "shading": False}
    meshport.render_avatar(skin, tmp_path / "avatar.png", **options)
    assert_alike(tmp_path / "avatar.png", tmp_path / "render.png")


@pytest.mark.release
@needs_linux
def test_a_batch_loads_blender_only_for_jobs_that_need_it(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / f"{name}.png").write_bytes(skin_png())
    job = '[[job]]\ncommand = "{}"\ninput = "{}.png"\noutput = "out/{}"\n'
    avatar, skin = job.format("avatar", "a", "a.png"), job.format("skin", "b", "b.blend")
    _, report = batch(tmp_path, avatar + skin, "--jobs", "1")
    assert results(report) == {"a.png": "done", "b.png": "done"}
    assert results(batch(tmp_path, avatar)[1]) == {"a.png": "skipped"}

    (tmp_path / "bpy.py").write_text("raise SystemExit('Blender was loaded')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    _, report = batch(tmp_path, avatar + skin, "--jobs", "1", "--force")
    assert results(report) == {"a.png": "done", "b.png": "CRASHED"}
