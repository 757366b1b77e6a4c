"""Godot 3 as the judge: its editor imports a project, and the engine then draws scenes of it.

import_project(project)
pictures = draw(project, {"rest": Shot("tree/Tree_wind_godot3.tscn", (0, 2.5), 6)})
"""

import json
import os
import re
import shutil
from dataclasses import asdict, dataclass, field

import numpy as np
from PIL import Image

from tests.conftest import unavailable

from ...screenless import run_without_screen

_PROJECT = """config_version=4
[editor_plugins]
enabled=PoolStringArray( "quit" )
[display]
window/size/width=64
window/size/height=64
[rendering]
quality/directional_shadow/size=2048
quality/shadow_atlas/size=256
"""
_PLUGIN = '[plugin]\nname="quit"\ndescription=""\nauthor=""\nversion=""\nscript="quit.gd"\n'
_QUIT = """tool
extends EditorPlugin

func _enter_tree():
	get_editor_interface().get_resource_filesystem().connect("resources_reimported", self, "done")

func done(_files):
	print("imported")
	OS.kill(OS.get_process_id())  # drawing the editor and closing it take long, and may crash
"""
_DRAW = """extends SceneTree

func _initialize():
	var file = File.new()
	file.open("res://shots.json", File.READ)
	var shots = parse_json(file.get_as_text())
	for name in shots:
		var view = stage(shots[name])
		root.add_child(view)
		for _frame in 3:
			yield(VisualServer, "frame_post_draw")
		var image = view.get_texture().get_data()
		image.convert(Image.FORMAT_RGBA8)
		image.save_png("res://shots/%s.png" % name)
		root.remove_child(view)
		view.queue_free()
	quit()

func vector(values):
	return Vector3(values[0], values[1], values[2])

func stage(shot):
	var view = Viewport.new()
	view.size = Vector2(shot.pixels[0], shot.pixels[1])
	view.own_world = true
	view.transparent_bg = true
	view.render_target_v_flip = true
	view.render_target_update_mode = Viewport.UPDATE_ALWAYS
	view.keep_3d_linear = shot.program != ""
	var camera = Camera.new()
	camera.set_orthogonal(shot.height, 1, 40)
	camera.translation = Vector3(shot.center[0], shot.center[1], 20)
	camera.environment = Environment.new()
	camera.environment.ambient_light_color = Color(1, 1, 1)
	camera.environment.ambient_light_energy = 0.5 if shot.sun else 1.0
	view.add_child(camera)
	if shot.sun:
		var sun = DirectionalLight.new()
		sun.rotation_degrees = Vector3(-40, -35, 0)
		sun.shadow_enabled = true
		sun.directional_shadow_mode = DirectionalLight.SHADOW_ORTHOGONAL
		view.add_child(sun)
	var model = load("res://" + shot.scene).instance()
	model.rotation.y = shot.turn
	view.add_child(model)
	var mesh = model.get_child(0)
	for surface in mesh.mesh.get_surface_count():
		var material = mesh.get_surface_material(surface).duplicate()
		mesh.set_surface_material(surface, material)
		if shot.program:
			material.shader = Shader.new()
			material.shader.code = shot.program
		for key in shot.parameters:
			var value = shot.parameters[key]
			material.set_shader_param(key, vector(value) if value is Array else value)
	return view
"""


@dataclass
class Shot:
    """A ready scene, seen without perspective along Blender's +Y."""

    scene: str  # its path in the project
    center: tuple[float, float]  # Blender's x and z
    height: float  # of the view, in metres
    parameters: dict = field(default_factory=dict)
    pixels: tuple[int, int] = (512, 512)
    turn: float = 0  # of the model, about the vertical
    sun: bool = False  # or else white light from all sides
    program: str = ""  # replaces the shader; its colours are read as they are
    # Only Godot 4 takes these.
    sun_angles: tuple[float, float, float] = (-40, -35, 0)  # Godot's; zeros are along the view
    shadows: bool = True  # Compatibility then adds the sun to other light as sRGB, too brightly
    distance: float = 20  # of the camera; Compatibility's highlights see it in perspective
    sky: bool = False  # surfaces also mirror the ambient light, as they do in Blender
    ambient: float | None = None  # if not 1, or 0.5 with the sun

    def to_pixels(self, points):
        """Where Blender's points land in the picture."""
        metres = (points[..., [0, 2]] - self.center) * (1, -1)
        return metres * self.pixels[1] / self.height + np.divide(self.pixels, 2)


def program():
    if not shutil.which("godot3") or not shutil.which("xvfb-run"):
        unavailable("Godot needs Debian's godot3 and xvfb")
    return "godot3"


def import_project(project):
    """Makes a project of the folder, and opens it in the editor once."""
    plugin = project / "addons" / "quit"
    plugin.mkdir(parents=True)
    (plugin / "plugin.cfg").write_text(_PLUGIN)
    (plugin / "quit.gd").write_text(_QUIT)
    (project / "project.godot").write_text(_PROJECT)
    # The editor takes most of a minute to compile its GLES3 shaders, which importing does not use.
    output = _run(project, "GLES2", "--disable-render-loop", "--editor")
    assert "imported" in output.splitlines(), output


def draw(project, shots):
    """RGBA bytes for each name, top row first. What nothing covers has alpha 0."""
    (project / "shots").mkdir(exist_ok=True)
    (project / "shots.json").write_text(json.dumps({k: asdict(v) for k, v in shots.items()}))
    (project / "draw.gd").write_text(_DRAW)
    _run(project, "GLES3", "--script", "draw.gd")
    return {name: np.array(Image.open(project / "shots" / f"{name}.png")) for name in shots}


def _run(project, driver, *arguments):
    home = project / ".home"
    home.mkdir(exist_ok=True)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    environment |= {"HOME": str(home), "LANG": "en_US", "LIBGL_ALWAYS_SOFTWARE": "1"}
    drivers = "--audio-driver", "Dummy", "--video-driver", driver
    _, output = run_without_screen(
        [program(), *drivers, "--path", project, *arguments], environment
    )
    # Godot's exit status says nothing, and 3.2.3 complains of freeing null in any glTF import.
    faults = re.findall("^.*(?:ERROR|WARNING)(?!: free_static).*\n.*", output, re.MULTILINE)
    assert not faults, "Godot logged:\n" + "\n".join(faults[:20])
    return output
