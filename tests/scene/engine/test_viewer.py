"""The example viewer, drawing with Mesa, against pictures from Cycles."""

import shlex
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests import scenes
from tests.conftest import unavailable
from tests.outlines import overlap
from tests.paths import ROOT
from tests.readers.scene import AXES
from tests.scene.engine import pack_scenes
from tests.screenless import run_without_screen

WIDTH, HEIGHT, BLOCK = 320, 240, 8


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    """Built by the manual's command, from copies of the files that it names."""
    if not shutil.which("xvfb-run") or not Path("/usr/include/GLFW/glfw3.h").exists():
        unavailable("the viewer needs Xvfb and GLFW")
    folder = tmp_path_factory.mktemp("viewer")
    for name in ("examples/viewer", "native/runtime"):
        shutil.copytree(ROOT / name, folder / name)
    lines = (ROOT / "docs/scenepack.md").read_text("utf-8").splitlines()
    (command,) = (line for line in lines if line.startswith("cc "))
    subprocess.run(["sh", "-c", f"{command} -O0 -Wall -Wextra -Werror"], cwd=folder, check=True)
    return folder / "viewer"


def read(path):
    return np.float64(Image.open(path).convert("RGBA"))


def draw(viewer, folder, shots, **options):
    """Exports the scene. Returns a picture for each text of the viewer's options."""
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = WIDTH, HEIGHT, 100
    meshport.export_scene(folder / "a.scenepack", **options)
    paths = [folder / f"viewer{number}.png" for number in range(len(shots))]
    command = [viewer, folder / "a.scenepack", "--size", f"{WIDTH}x{HEIGHT}"]
    for shot, path in zip(shots, paths, strict=True):
        command += [*shlex.split(shot), "--save", path]
    status, output = run_without_screen(command)
    assert status == 0, output
    return [read(path) for path in paths]


def render(folder, frame=1, *, lit=False):
    """Cycles' picture of the pixels' centres. Light does not bounce."""
    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.render.engine, scene.render.dither_intensity = "CYCLES", 0
    scene.render.film_transparent = not lit
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.max_bounces = 8 if lit else 1, 0
    scene.cycles.use_denoising, scene.cycles.filter_width = False, 0.01
    path = folder / f"blender{len(list(folder.glob('blender*')))}.png"
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return read(path)


def emit(show):
    """Makes each material emit only its "albedo" or its "normals", in y-up axes."""
    for material in bpy.data.materials:
        shader = scenes.principled(material)
        socket = shader.inputs["Base Color" if show == "albedo" else "Normal"]
        if socket.links:
            color = socket.links[0].from_socket
        elif show == "albedo":
            color = socket.default_value
        else:
            color = scenes.add_node(material, "NewGeometry").outputs["Normal"]
        if show == "normals":
            x, y, z = scenes.add_node(material, "SeparateXYZ", (0, color)).outputs
            color = scenes.add_node(material, "CombineXYZ", (0, x), (1, z), (2, y)).outputs[0]
            halves = (1, (0.5,) * 3), (2, (0.5,) * 3)
            color = scenes.add_node(
                material, "VectorMath", (0, color), *halves, operation="MULTIPLY_ADD"
            ).outputs[0]
        alpha = shader.inputs["Alpha"]
        mixed = scenes.add_node(
            material,
            "MixShader",
            (0, alpha.links[0].from_socket if alpha.links else 1),
            (1, scenes.add_node(material, "BsdfTransparent").outputs[0]),
            (2, scenes.add_node(material, "Emission", (0, color)).outputs[0]),
        )
        output = next(node for node in material.node_tree.nodes if node.type == "OUTPUT_MATERIAL")
        scenes.feed(material, output.inputs["Surface"], mixed.outputs[0])


def assert_alike(ours, blenders, levels=4):
    """Colours are compared in blocks, because textures are compressed. Levels are of 255."""
    covered = [picture[..., 3] > 127 for picture in (ours, blenders)]
    assert covered[1].mean() > 0.03
    assert overlap(*covered) >= 0.98
    both = (covered[0] & covered[1])[..., None]
    shape = HEIGHT // BLOCK, BLOCK, WIDTH // BLOCK, BLOCK, -1
    counts = both.reshape(shape).sum(axis=(1, 3))[..., 0]
    sums = ((ours - blenders) * both).reshape(shape).sum(axis=(1, 3))
    errors = abs(sums).max(axis=2)[counts > BLOCK] / counts[counts > BLOCK]
    assert np.quantile(errors, 0.95) <= levels


def assert_lit_alike_in_all_axes(viewer, folder):
    pictures = [draw(viewer, folder, [""], axes=axes)[0] for axes in AXES]
    blenders = render(folder, lit=True)
    for picture in pictures:
        assert_alike(picture, blenders)


def seconds(frames):
    return frames / bpy.context.scene.render.fps


def test_the_fox_at_rest_and_in_each_clip(viewer, samples, tmp_path):
    pack_scenes.imported(samples / "scene/gltf/Fox.glb")
    pack_scenes.add_camera((230, -130, 90), (0, 0, 35))
    actions = list(bpy.data.actions)
    assert len(actions) == 3
    rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    rig.animation_data.action, rig.animation_data.use_nla = None, False
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    shots = [f"--clip {action.name} --time {seconds(11)}" for action in actions]
    still, *moving = draw(viewer, tmp_path, ["--show albedo --clip ''", *shots], mipmaps=False)
    emit("albedo")
    assert_alike(still, render(tmp_path))
    for action, picture in zip(actions, moving, strict=True):
        rig.animation_data.action = action
        assert_alike(picture, render(tmp_path, 11))
        assert overlap(picture[..., 3] > 0, still[..., 3] > 0) < 0.95


def test_the_apple_and_its_mirror_image_at_rest_and_rolling(viewer, samples, tmp_path):
    pack_scenes.imported(samples / "scene/gltf/food_apple_01/food_apple_01_1k.gltf")
    apple = next(obj for obj in bpy.data.objects if obj.type == "MESH")
    scenes.link("Mirrored", apple.data, location=(-0.11, 0, 0), scale=(-1, 1, 1))
    apple.rotation_mode = "XYZ"
    pack_scenes.key(apple, "rotation_euler", {1: (0, 0, 0), 9: (1, 0.5, 2)})
    bpy.context.scene.frame_set(1)
    pack_scenes.add_camera((-0.05, -0.33, 0.15), (-0.05, 0, 0.04))
    shots = ["--show albedo", f"--time {seconds(5)}", "--show normals"]
    still, rolling, normals = draw(viewer, tmp_path, shots)
    emit("albedo")
    assert_alike(still, render(tmp_path), levels=8)  # Only the viewer has mip maps.
    assert_alike(rolling, render(tmp_path, 6), levels=8)
    emit("normals")
    assert_alike(normals, render(tmp_path, 6))


def test_the_demo_at_rest_and_waving(viewer, tmp_path):
    pack_scenes.garden()
    shots = ["--show albedo --clip ''", f"--clip Wave --time {seconds(14)}"]
    still, waving = draw(viewer, tmp_path, shots, mipmaps=False)
    emit("albedo")
    assert_alike(waving, render(tmp_path, 14))
    assert_alike(still, render(tmp_path))


def test_a_normal_map_tilts_the_light_as_in_cycles(viewer, tmp_path):
    """Under each kind of lamp, on a floor and on its mirror image."""
    scenes.reset()
    material = scenes.add_material("Floor", Specular_IOR_Level=0, Roughness=1)
    material.cycles.use_bump_map_correction = False
    image = scenes.add_image("tilt", np.full((4, 4, 4), (160, 90, 245, 255)), is_data=True)
    tilt = scenes.add_node(material, "TexImage", image=image).outputs[0]
    normal = scenes.add_node(material, "NormalMap", ("Color", tilt)).outputs[0]
    scenes.feed(material, scenes.principled(material).inputs["Normal"], normal)
    floor = scenes.add_primitive("plane", "Floor", [material], location=(2, 0, 0), scale=(2, 2, 2))
    scenes.link("Mirrored", floor.data, location=(-2, 0, 0), scale=(-2, 2, 2))
    lamps = {"SUN": (0.5, 0, 0), "POINT": (60, -2, 1), "SPOT": (90, 2, 1), "AREA": (10, 0, -1.5)}
    for kind, (energy, x, y) in lamps.items():
        lamp = scenes.link(kind, bpy.data.lights.new(kind, kind), location=(x, y, 2))
        lamp.rotation_euler, lamp.data.energy = (0.3, 0.2, 0), energy
    pack_scenes.add_camera((0, -2, 11))
    assert_lit_alike_in_all_axes(viewer, tmp_path)


def test_all_that_a_clip_can_change_shows(viewer, tmp_path):
    pack_scenes.workshop()
    frames = (1, 5, 8)
    shots = [f"--show albedo --time {seconds(frame - 1)}" for frame in frames]
    pictures = draw(viewer, tmp_path, shots, mipmaps=False)
    for frame, picture in zip(frames, pictures, strict=True):
        bpy.context.scene.frame_set(frame)
        emit("albedo")
        assert_alike(picture, render(tmp_path, frame))


def test_the_sky_is_the_right_way_round(viewer, tmp_path):
    scenes.reset()
    scenes.add_cube(location=(0, 0, -50))
    pack_scenes.add_sky()
    pack_scenes.add_camera((0, 0, 0), (1, 2, 1.5)).data.lens = 12
    assert_lit_alike_in_all_axes(viewer, tmp_path)


def test_a_cut_file_is_refused_with_the_reason(viewer, tmp_path):
    path = tmp_path / "cut.scenepack"
    path.write_bytes((ROOT / "tests/fuzz/seeds/scenepack/workshop.scenepack").read_bytes()[:-1])
    result = subprocess.run([viewer, path], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, f"{path}: the file is cut short\n")
