"""The model JSON of Minecraft's Java edition."""

from pathlib import Path

import numpy as np

from .....core.arrays import F64, U8
from .....core.report import Report, quoted
from ..figure import Figure
from .builder import MAX_ELEMENTS, Builder, Piece
from .cubes import SIDES, Face, cube_piece, cube_turn, quarter_turns
from .document import Value, read_document
from .grip import SPRITE_PARENT, built_in_chain, with_grips
from .pictures import MAX_TEXTURES, Sheet, decode_picture, find_inside, read_picture
from .sprite import add_layer, count_frames

_DEEPEST = 32
_LAYERS = 5


def read_java_model(path: Path, report: Report) -> Figure:
    chain = _read_chain(path, report)
    textures = _Textures(chain, report)
    builder = Builder(path)
    elements = _elements(chain)
    for element in elements:
        builder.add(_cube(element, textures))
    if not elements and any(_parent(model) == f"minecraft:{SPRITE_PARENT}" for model in chain):
        for layer in range(_LAYERS):
            if f"layer{layer}" not in textures.variables:
                break
            add_layer(builder, *textures.load(textures.resolve(f"layer{layer}")), layer)
    return with_grips(builder.finish(), chain)


def _in_full(location: str) -> str:
    return location if ":" in location or not location else f"minecraft:{location}"


def _parent(model: Value) -> str:
    return _in_full(model.get("parent").text())


def _find(
    model: Path, location: str, kind: str, suffix: str, *, or_beside: bool = True
) -> Path | None:
    """In the assets tree that holds the model, or else in the model's own folder."""
    namespace, _, name = location.partition(":")
    name += suffix
    home = model.parent.resolve()
    assets = next((folder for folder in (home, *home.parents) if folder.name == "assets"), None)
    if assets and (path := find_inside(assets, [f"{namespace}/{kind}/{name}"])):
        return path
    return find_inside(home, [name, name.rpartition("/")[2]]) if or_beside else None


def _read_chain(path: Path, report: Report) -> list[Value]:
    """The model, then its ancestors."""
    chain = [read_document(path)]
    while location := _parent(chain[-1]):
        parent = chain[-1].get("parent")
        built_in = built_in_chain(location, path)
        file = _find(path, location, "models", ".json", or_beside=not built_in)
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
        if len(chain) > _DEEPEST or any(file.resolve() == model.file.resolve() for model in chain):
            raise parent.error(f"must not lead in a circle, or through over {_DEEPEST} models")
        chain.append(read_document(file))
    return chain


def _elements(chain: list[Value]) -> list[Value]:
    lists = (model.get("elements").items(MAX_ELEMENTS) for model in chain)
    return next(filter(None, lists), [])


class _Textures:
    def __init__(self, chain: list[Value], report: Report) -> None:
        self._model, self._report = chain[0], report
        self._sheets: dict[str, Sheet] = {}
        self.variables: dict[str, Value] = {}
        for model in reversed(chain):
            self.variables |= model.get("textures").members()

    def resolve(self, variable: str) -> str:
        """The location that a variable leads to, or "#name" where the trail ends."""
        for _ in range(_DEEPEST):
            value = self.variables.get(variable)
            if value is None:
                break
            text = (value.get("sprite") if isinstance(value.raw, dict) else value).text()
            if not text.startswith("#"):
                return _in_full(text)
            variable = text[1:]
        return f"#{variable}"

    def load(self, location: str) -> tuple[str, bytes | None, U8 | None, int]:
        """Its name, its file's bytes, its pixels and its number of frames."""
        model = self._model.file
        path = None if location.startswith("#") else _find(model, location, "textures", ".png")
        png = read_picture(path)
        rgba = decode_picture(png, location, model, self._report)
        name = location.rpartition(":")[2].rpartition("/")[2]
        return name, None if rgba is None else png, rgba, count_frames(path, rgba)

    def sheet(self, reference: Value) -> Sheet:
        location = self.resolve(reference.text().removeprefix("#"))
        if location not in self._sheets:
            if len(self._sheets) == MAX_TEXTURES:
                raise self._model.error(f"may use at most {MAX_TEXTURES} textures", "TOO_LARGE")
            name, png, _, frames = self.load(location)
            self._sheets[location] = Sheet(name, png, (16, 16 * frames))
        return self._sheets[location]


def _cube(element: Value, textures: _Textures) -> Piece:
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
    return cube_piece(np.array([start, end]), faces, _turn(element.get("rotation")))


def _turn(rotation: Value) -> F64:
    axis = rotation.get("axis")
    if not axis.given:
        angles = [rotation.get(name).number(0) for name in "xyz"]
    elif axis.text().lower() in ("x", "y", "z"):
        angle = rotation.get("angle").number(0)
        angles = [angle if name == axis.text().lower() else 0 for name in "xyz"]
    else:
        raise axis.error("must be x, y or z")
    return cube_turn(rotation.get("origin").vector(8), angles, rotation.get("rescale").flag())
