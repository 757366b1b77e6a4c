"""Reads the model JSON of Minecraft's Java edition."""

from pathlib import Path

import numpy as np

from .....core.arrays import F64, U8
from .....core.report import Report, quoted
from ..model import Model
from .builder import MAX_ELEMENTS, ElementMesh, ItemBuilder
from .cubes import SIDES, Face, cube_mesh, cube_rotation, quarter_turns
from .document import JsonValue, read_document
from .grip import SPRITE_PARENT, built_in_chain, with_grips
from .sprite import add_layer, count_frames
from .textures import MAX_TEXTURES, ItemTexture, decode_texture, find_inside, read_texture

_MAX_DEPTH = 32
_MAX_LAYERS = 5


def read_java_model(path: Path, report: Report) -> Model:
    chain = _read_chain(path, report)
    textures = _Textures(chain, report)
    builder = ItemBuilder(path)
    elements = _elements(chain)
    for element in elements:
        builder.add(_read_cube(element, textures))
    if not elements and any(_parent(model) == f"minecraft:{SPRITE_PARENT}" for model in chain):
        for layer in range(_MAX_LAYERS):
            if f"layer{layer}" not in textures.variables:
                break
            add_layer(builder, *textures.load(textures.resolve(f"layer{layer}")), layer)
    return with_grips(builder.finish(), chain)


def _with_namespace(location: str) -> str:
    return location if ":" in location or not location else f"minecraft:{location}"


def _parent(model: JsonValue) -> str:
    return _with_namespace(model.get("parent").text())


def _find_resource(
    model: Path, location: str, kind: str, suffix: str, *, or_beside: bool = True
) -> Path | None:
    """Finds a resource in the assets tree that holds the model, or else in the model's folder."""
    namespace, _, name = location.partition(":")
    name += suffix
    home = model.parent.resolve()
    assets = next((folder for folder in (home, *home.parents) if folder.name == "assets"), None)
    if assets and (path := find_inside(assets, [f"{namespace}/{kind}/{name}"])):
        return path
    return find_inside(home, [name, name.rpartition("/")[2]]) if or_beside else None


def _read_chain(path: Path, report: Report) -> list[JsonValue]:
    """Reads the model, then its ancestors."""
    chain = [read_document(path)]
    while location := _parent(chain[-1]):
        parent = chain[-1].get("parent")
        built_in = built_in_chain(location, path)
        file = _find_resource(path, location, "models", ".json", or_beside=not built_in)
        if built_in and file is None:
            return chain + built_in
        # An item that has its block as parent shares its name, and so finds itself in its folder.
        if file is None or file.resolve() == chain[-1].file.resolve():
            if not _elements(chain):
                raise parent.error(
                    "must name another model, built in or in the same assets tree", "MISSING_PARENT"
                )
            report.warn(
                "MISSING_PARENT",
                f"{quoted(parent.file.name)}: its parent was not found, so the grip and textures "
                "may be incomplete; put the parent in the same assets tree",
            )
            break
        if len(chain) > _MAX_DEPTH or any(
            file.resolve() == model.file.resolve() for model in chain
        ):
            raise parent.error(f"must not lead in a circle, or through over {_MAX_DEPTH} models")
        chain.append(read_document(file))
    return chain


def _elements(chain: list[JsonValue]) -> list[JsonValue]:
    lists = (model.get("elements").items(MAX_ELEMENTS) for model in chain)
    return next(filter(None, lists), [])


class _Textures:
    def __init__(self, chain: list[JsonValue], report: Report) -> None:
        self._model, self._report = chain[0], report
        self._sheets: dict[str, ItemTexture] = {}
        self.variables: dict[str, JsonValue] = {}
        for model in reversed(chain):
            self.variables |= model.get("textures").members()

    def resolve(self, variable: str) -> str:
        """Follows a texture variable. Returns its location, or "#name" for an undefined one."""
        for _ in range(_MAX_DEPTH):
            value = self.variables.get(variable)
            if value is None:
                break
            text = (value.get("sprite") if isinstance(value.raw, dict) else value).text()
            if not text.startswith("#"):
                return _with_namespace(text)
            variable = text[1:]
        return f"#{variable}"

    def load(self, location: str) -> tuple[str, bytes | None, U8 | None, int]:
        """Loads a texture. Returns its name, its PNG, its pixels and its number of frames."""
        model = self._model.file
        path = (
            None
            if location.startswith("#")
            else _find_resource(model, location, "textures", ".png")
        )
        png = read_texture(path)
        rgba = decode_texture(png, location, model, self._report)
        name = location.rpartition(":")[2].rpartition("/")[2]
        return name, None if rgba is None else png, rgba, count_frames(path, rgba)

    def sheet(self, reference: JsonValue) -> ItemTexture:
        location = self.resolve(reference.text().removeprefix("#"))
        if location not in self._sheets:
            if len(self._sheets) == MAX_TEXTURES:
                raise self._model.error(f"may use at most {MAX_TEXTURES} textures", "TOO_LARGE")
            name, png, _, frames = self.load(location)
            self._sheets[location] = ItemTexture(name, png, (16, 16 * frames))
        return self._sheets[location]


def _read_cube(element: JsonValue, textures: _Textures) -> ElementMesh:
    x0, y0, z0 = start = element.get("from").vector()
    x1, y1, z1 = end = element.get("to").vector()
    projected = {
        "north": [16 - x1, 16 - y1, 16 - x0, 16 - y0],
        "east": [16 - z1, 16 - y1, 16 - z0, 16 - y0],
        "west": [z0, 16 - y1, z1, 16 - y0],
        "south": [x0, 16 - y1, x1, 16 - y0],
        "up": [x0, z0, x1, z1],
        "down": [x0, 16 - z1, x1, 16 - z0],
    }

    def read_face(side: str) -> Face | None:
        face = element.get("faces").get(side)
        if not face.given:
            return None
        rect = face.get("uv").numbers(4) if face.get("uv").given else projected[side]
        return Face(rect, quarter_turns(face), textures.sheet(face.get("texture")))

    faces = [read_face(side) for side in SIDES]
    return cube_mesh(np.array([start, end]), faces, _read_rotation(element.get("rotation")))


def _read_rotation(rotation: JsonValue) -> F64:
    axis = rotation.get("axis")
    if not axis.given:
        angles = [rotation.get(name).number(0) for name in "xyz"]
    elif axis.text().lower() in ("x", "y", "z"):
        angle = rotation.get("angle").number(0)
        angles = [angle if name == axis.text().lower() else 0 for name in "xyz"]
    else:
        raise axis.error("must be x, y or z")
    return cube_rotation(rotation.get("origin").vector(8), angles, rotation.get("rescale").flag())
