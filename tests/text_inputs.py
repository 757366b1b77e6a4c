"""A small clean file of each kind of text input, and what reading one gives, without Blender."""

import json

from meshport import Report
from meshport.batch.jobs_file import read_jobs
from meshport.core.report import drain
from meshport.features.gamecube.format.config import read_config
from meshport.features.mcobj.format.mtl_file import read_materials
from meshport.features.mcobj.format.reading import read_world
from meshport.features.mcobj.import_options import ObjImportOptions
from meshport.features.player.format.items.reading import read_item
from meshport.features.player.format.poses import read_pose
from tests.items import faces_of, png, write

_CUBE = {
    "from": [0.5, 0, -2],
    "to": [8, 4, 2],
    "faces": {"north": {"uv": [0.5, 1, 4, 8], "texture": 0}},
}
_JAVA_CUBE = _CUBE | {"faces": {"north": {"uv": [0.5, 1, 4, 8], "texture": "#all"}}}
_DOCUMENTS = {
    "pose.json": {"bones": [{"bone": "tête", "rotation": [0.5, 9, 0], "translation": [0, -2, 1]}]},
    "item.bbmodel": {
        "meta": {"format_version": "4.10", "model_format": "free"},
        "elements": [_CUBE | {"inflate": 1}],
        "textures": [{"name": "café.png"}],
    },
    "model.json": {"textures": {"all": "café"}, "elements": [_JAVA_CUBE]},
}
CLEAN = {name: json.dumps(raw, indent=1, ensure_ascii=False) for name, raw in _DOCUMENTS.items()}
CLEAN["world.obj"] = """\
# COMMON_MC_OBJ_START
# version: 1
# exporter: jmc2obj
# world_name: Café
# world_path: saves/a
# export_bounds_min: (0, 0, 0)
# export_bounds_max: (2, 2, 2)
# export_offset: (0.5, -2, 0)
# block_scale: 0.5
# block_origin_offset: (0, 0, 0)
# z_up: false
# texture_type: INDIVIDUAL_TILES
# has_split_blocks: true
# COMMON_MC_OBJ_END
o café table
v 0 0 0
v 0.5 0 -2
v 0 1 0
vt 0.5 1
f 1/1 2/1 3/1
"""
CLEAN["world.mtl"] = 'newmtl café\nKs 0.5 0.25 1\nd 0.5\nmap_Kd -o -2 0.5 "café.png"\n'
CLEAN["config.txt"] = "# café\nposition s16 8\nnormal s8\n"
CLEAN["jobs.toml"] = """\
[[job]]
command = "texture"
input = "café/*.png"
output = "out/{stem}.dds"
timeout = 0.5
options = { mipmaps = false }
"""


def _world(path, report):
    scene, world, *_ = drain(read_world(path, ObjImportOptions(), [], report))
    (mesh,) = scene.meshes
    header = world and world.header.values()
    return mesh.name, mesh.positions.tolist(), mesh.uv_sets[0].values.tolist(), header


def _item(path, report):
    model = read_item(path, report)
    return [(f.points.tolist(), f.uvs.tolist(), f.material.name) for f in faces_of(model)]


_READERS = {
    "world.obj": _world,
    "world.mtl": lambda path, report: read_materials(path, [path.name], ["café"], report),
    "config.txt": lambda path, report: {k: v[:2] for k, v in read_config(path, report).items()},
    "jobs.toml": lambda path, _: read_jobs(path, 60),
    "pose.json": lambda path, _: read_pose(path),
    "item.bbmodel": _item,
    "model.json": _item,
}


def result_of(path, report=None):
    """With the codes of the warnings. The file's name tells its kind."""
    report = report or Report()
    return _READERS[path.name](path, report), [warning.code for warning in report.warnings]


def saved(folder, name, content):
    write(folder / "café.png", png())
    return write(folder / name, content if isinstance(content, bytes) else content.encode())
