"""Godot 4 as the judge: its editor imports a project, and the engine then draws scenes of it.

import_project(project)
pictures = draw(project, {"rest": Shot("tree/Tree_wind_godot4.tscn", (0, 2.5), 6)})
"""

import json
import os
import re
import shutil
import subprocess
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.conftest import unavailable

from ...screenless import run_without_screen
from .godot import Shot

__all__ = ["COMPATIBILITY", "FORWARD_PLUS", "METHODS", "Shot", "draw", "import_project", "run"]

COMPATIBILITY, FORWARD_PLUS = "gl_compatibility", "forward_plus"
# For `parametrize`. Forward+ takes long to compile its shaders without a GPU.
METHODS = [COMPATIBILITY, pytest.param(FORWARD_PLUS, marks=pytest.mark.release)]

_UNPACKED = Path(__file__).parents[3] / ".venvs" / "godot4" / "godot"
_PROJECT = """config_version=5
[display]
window/size/viewport_width=64
window/size/viewport_height=64
[rendering]
lights_and_shadows/directional_shadow/size=2048
lights_and_shadows/positional_shadow/atlas_size=256
reflections/sky_reflections/texture_array_reflections=false
reflections/sky_reflections/ggx_samples=4
"""
_OFFLINE = """[gd_resource type="EditorSettings" format=3]
[resource]
network/connection/network_mode = 0
network/connection/check_for_updates = 0
"""
_DRAW = """extends SceneTree

var skies = {}
var shaders = {}

func _initialize():
	var shots = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	for name in shots:
		var view = stage(shots[name])
		root.add_child(view)
		for _frame in 3:
			await RenderingServer.frame_post_draw
		var image = view.get_texture().get_image()
		image.convert(Image.FORMAT_RGBA8)
		image.save_png("res://shots/%s.png" % name)
		view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	quit()

func vector(values):
	return Vector3(values[0], values[1], values[2])

func shader(code):
	if code not in shaders:
		shaders[code] = Shader.new()
		shaders[code].code = code
	return shaders[code]

func even_sky(light):
	if light not in skies:
		var image = Image.create(4, 2, false, Image.FORMAT_RGB8)
		image.fill(Color(light, light, light).linear_to_srgb())
		skies[light] = Sky.new()
		skies[light].radiance_size = Sky.RADIANCE_SIZE_32
		skies[light].process_mode = Sky.PROCESS_MODE_QUALITY
		skies[light].sky_material = PanoramaSkyMaterial.new()
		skies[light].sky_material.panorama = ImageTexture.create_from_image(image)
	return skies[light]

func stage(shot):
	var view = SubViewport.new()
	view.size = Vector2i(shot.pixels[0], shot.pixels[1])
	view.own_world_3d = true
	view.transparent_bg = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera = Camera3D.new()
	camera.set_orthogonal(shot.height, shot.distance - 19, shot.distance + 20)
	camera.position = Vector3(shot.center[0], shot.center[1], shot.distance)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(1, 1, 1)
	camera.environment.ambient_light_energy = 0.5 if shot.sun else 1.0
	if shot.ambient != null:
		camera.environment.ambient_light_energy = shot.ambient
	if shot.sky:
		camera.environment.sky = even_sky(camera.environment.ambient_light_energy)
		camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_SKY
	view.add_child(camera)
	if shot.sun:
		var sun = DirectionalLight3D.new()
		sun.rotation_degrees = vector(shot.sun_angles)
		sun.shadow_enabled = shot.shadows
		sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
		view.add_child(sun)
	var model = load("res://" + shot.scene).instantiate()
	model.rotation.y = shot.turn
	view.add_child(model)
	var meshes = model.find_children("*", "MeshInstance3D", true, false)
	for mesh in meshes + ([model] if model is MeshInstance3D else []):
		for surface in mesh.mesh.get_surface_count():
			var material = mesh.get_active_material(surface)
			if material is ShaderMaterial:
				mesh.set_surface_override_material(surface, adjusted(material.duplicate(), shot))
	return view

func adjusted(material, shot):
	if shot.program:
		material.shader = shader(shot.program)
	for key in shot.parameters:
		var value = shot.parameters[key]
		material.set_shader_parameter(key, vector(value) if value is Array else value)
	return material
"""


def program():
    found = _UNPACKED if _UNPACKED.exists() else shutil.which("godot4")
    if not found or not shutil.which("xvfb-run"):
        unavailable("Godot 4 needs xvfb, and scripts/godot4.sh or godot4 on the PATH")
    return found


def import_project(project):
    """Makes a project of the folder, and has the editor import all that is in it."""
    (project / "project.godot").write_text(_PROJECT)
    version = subprocess.check_output([program(), "--version"], text=True)
    release = ".".join(version.split(".")[:2])
    settings = project / ".home" / ".config" / "godot" / f"editor_settings-{release}.tres"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(_OFFLINE)
    run(project, "--headless", "--import")


def draw(project, shots, method=COMPATIBILITY):
    """RGBA bytes for each name, top row first. What nothing covers has alpha 0.

    A shot's `program` gives its ALBEDO as it is in Compatibility, and as sRGB in Forward+.
    """
    (project / "shots").mkdir(exist_ok=True)
    (project / "shots" / ".gdignore").touch()
    (project / "shots.json").write_text(json.dumps({k: asdict(v) for k, v in shots.items()}))
    (project / "draw.gd").write_text(_DRAW)
    output = run(project, "--rendering-method", method, "--script", "draw.gd")
    assert ("Forward+" in output) == (method == FORWARD_PLUS), output
    return {name: np.array(Image.open(project / "shots" / f"{name}.png")) for name in shots}


def run(project, *arguments):
    """Returns what Godot printed, which must hold no error and no warning."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    environment |= {"HOME": str(project / ".home"), "LANG": "C.UTF-8", "LP_NUM_THREADS": "1"}
    command = [program(), "--audio-driver", "Dummy", "--path", project, *arguments]
    status, output = run_without_screen(command, environment)
    # An X server without a screen has no V-Sync.
    faults = re.findall("^.*(?:ERROR|WARNING)(?!.*V-Sync).*\n.*", output, re.MULTILINE)
    assert not faults, "Godot logged:\n" + "\n".join(faults[:20])
    assert status == 0, output
    return output
