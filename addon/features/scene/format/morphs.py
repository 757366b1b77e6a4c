"""Writes .morph files, and checks them."""

from collections.abc import Iterator
from pathlib import Path

from .... import _native
from ....core.output import Bytes
from ....core.report import Error, quoted
from ....snapshot import Mesh
from . import schema, text
from .audit import Audit, Document


def morph_list(mesh: Mesh, weights: tuple[float, ...]) -> list[dict[str, object]]:
    """Returns the value of a node's key "Morphs"."""
    return [
        {
            "Name": morph.name,
            "Weight": text.number(weight),
            "Min": text.number(morph.slider[0]),
            "Max": text.number(morph.slider[1]),
        }
        for morph, weight in zip(mesh.morphs, weights, strict=True)
    ]


def split_normals(mesh: Mesh, index: "_native.SceneIndex") -> int:
    """Gives normals that turn apart lines of their own. Returns the .mesh's number of lines."""
    counts = [
        _native.scene_split_normals(index, m.normals.values) for m in mesh.morphs if m.normals
    ]
    return counts[-1]


def morph_chunks(mesh: Mesh, index: "_native.SceneIndex") -> Iterator[Bytes]:
    for number, morph in enumerate(mesh.morphs):
        assert morph.normals
        yield b"morph %d\n" % number
        try:
            yield _native.scene_morph_text(index, morph.positions, morph.normals.values)
        except _native.Fault:
            raise Error(
                "OUT_OF_RANGE",
                f"{quoted(mesh.name)}: the shape key {quoted(morph.name)} moves a vertex too far; "
                "scale it down",
            ) from None


def count_morphs(audit: Audit, path: Path, positions: int, normals: int) -> int | None:
    """Checks a .morph file against its mesh. Returns its number of morphs, if it is valid."""
    data = audit.read(path)
    try:
        return None if data is None else _native.check_morph_text(data, positions, normals)
    except _native.Fault as fault:
        audit.fault(path, fault.args[1], fault.args[0])
        return None


def check_morph_list(audit: Audit, path: Path, node: Document, count: int | None) -> None:
    entries = node["Morphs"]
    morphs = [audit.check(path, m, schema.MORPH, f"morph {i}: ") for i, m in enumerate(entries)]
    names = [morph["Name"] for morph in morphs if "Name" in morph]
    if len(set(names)) < len(names):
        audit.fault(path, "two morphs have the same name")
    if count not in (None, len(morphs)):
        audit.fault(path, f'"Morphs" lists {len(morphs)}, but the .morph file holds {count}')
