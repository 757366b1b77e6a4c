"""Calls of the bindings that talk to Blender, which the sanitized run lacks.

They only follow attributes, so plain objects serve. tests/blender has them on real scenes.
"""

from meshport import _native
from meshport.snapshot import Domain
from tests.snapshots import cube


class Struct:
    def __init__(self, **fields):
        vars(self).update(fields)


def use_capture(_):
    def fetch(_items, _name, values):
        for index in range(len(values)):
            values[index] = 0

    def read(*_arguments):
        return ()

    for vertices, corners, maps in ((0, 0, 0), (4, 4, 1), (40, 8, 2)):
        mesh = Struct(
            attributes={name: Struct(data=()) for name in ("position", ".corner_vert")},
            vertices=range(vertices),
            edges=range(corners),
            loops=range(corners),
            polygons=range(corners // 4),
            polygon_normals=range(corners // 4),
            uv_layers=[Struct(uv=())] * maps,
            normals_domain="FACE",
        )
        _native.read_geometry(mesh, fetch, maps > 0, maps != 1)
    _native.read_normals(mesh, fetch, int(Domain.FACE))
    _native.count_edges(cube().handle)

    def item(original, data, slots, parent=None, is_shown=True):
        slots = [Struct(material="Stone")] * slots
        obj = Struct(name=original, original=original, data=data, material_slots=slots)
        return Struct(object=obj, parent=parent, show_self=is_shown)

    scatter = Struct(original="Scatter")
    items = [item("Known", "mesh", 1), item("New", "mesh", 3), item("Skipped", None, 0)]
    items += [item("Rock", None, 0, scatter), item("Rock", "mesh", 0, scatter, is_shown=False)]
    for chosen in (None, {"Known", "Scatter"}):
        _native.walk_objects(items, chosen, {"Skipped"}, {(4, "Stone"): ()}, len, read)
