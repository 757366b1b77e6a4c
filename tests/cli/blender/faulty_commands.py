"""Usage: python -m tests.cli.blender.faulty_commands CASE FAULT...

A process of its own, because the trials fork it.
"""

import os
import sys
import tempfile
from pathlib import Path

import bpy

from meshport.cli import main
from tests.faults import Trial
from tests.scenes import add_cube, add_image, add_textured_material, noise, reset
from tests.skins import skin_png

CASES = {
    "obj": "obj in.blend -o out/a.obj",
    "scene": "scene in.blend -o out/a.scene --single-folder",
    "vmd": "vmd in.blend -o out/a.vmd",
    "godot": "pivot in.blend -o out",
    "unreal": "pivot in.blend -o out --target unreal",
    "blend": "skin in.png -o out/a.blend",
    "glb": "skin in.png -o out/a.glb",
    "png": "skin in.png -o out/a.png --size 48 64 --samples 1",
    "texture": "texture in.png -o out/a.dds --report out/a.json",
    "preview": "preview in.vmd -o out/a.dff",
    "batch": "batch out/../jobs.toml --report out/a.json",
    "demo": "demo out",
}


def run(root, case, faults):
    os.chdir(root)
    reset()
    image = add_image("Image", noise())
    image.pack()
    add_cube(materials=[add_textured_material("Material", image)])
    bpy.ops.wm.save_as_mainfile(filepath=str(root / "in.blend"))
    Path("in.png").write_bytes(skin_png())
    Path("jobs.toml").write_text('[[job]]\ncommand="texture"\ninput="in.png"\noutput="out/a.dds"')
    assert main(["vmd", "in.blend", "-o", "in.vmd"]) == 0
    arguments = [str(root / w) if w.startswith("out") else w for w in CASES[case].split()]

    def action():
        Path(".jobs.toml.done").unlink(missing_ok=True)
        return main(arguments)

    assert action() == 0  # so that the forks have nothing left to import
    trial = Trial(root, action, is_several=case in ("texture", "batch"))
    for fault in faults:
        print("passed:", case, fault, getattr(trial, fault)(), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), sys.argv[1], sys.argv[2:])
    os._exit(0)  # after a glTF export bpy 4.2 crashes as Python shuts down
