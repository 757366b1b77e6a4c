"""Names a bake's files, so that several bakes can share a folder."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ....core import limits
from ....core.names import hashed_stem, safe_stem
from ....core.output import Output
from ....core.ownership import OwnedFiles
from ....core.record import (
    UNVERIFIED,
    Entry,
    file_hash,
    hidden_record,
    read_record,
    read_small_text,
)
from ....core.report import Report, quoted
from ..options import PivotOptions
from .bake import MESH_ENDING, MODEL_NODE, UV_MAP

_DESCRIPTION = "pivots.json"
_GODOT_FILE = re.compile(r"_godot([34])(_mesh|-\w+)?\.(tscn|tres|shader|gdshader)$")
# The hashes of the shaders of version 0.1.0, which kept no record. They tell if one was edited.
_FIRST_SHADERS = {
    "pivot_wind_godot3.shader": "d628ed25ae21608d49c46bbbe0c93686",
    "pivot_wind_culled_godot3.shader": "866ff5f2e4cccdc10cbb59cc6ddcc5e6",
    "pivot_wind_godot4.gdshader": "3198d5476b9592075bddf80c60fbcf55",
    "pivot_wind_culled_godot4.gdshader": "587e7f85fa886ecd5c4cf07f5a07219b",
    "pivot_build_up_godot3.shader": "40b83632635944c996b573485167fa5f",
    "pivot_build_up_culled_godot3.shader": "9a4f575aa115f2a54dea67346a5fbdd4",
    "pivot_build_up_godot4.gdshader": "ffce4b6261471c7880a37b2b0bcd8c39",
    "pivot_build_up_culled_godot4.gdshader": "d829cf135c4100a91ddadd16bfe264c5",
}


class BakeFiles(OwnedFiles):
    """The files of the bake called `name`, whose first part is called `root`."""

    def __init__(
        self,
        folder: Path,
        name: str,
        root: str,
        options: PivotOptions,
        output: Output,
        report: Report,
    ) -> None:
        self.stem = _choose_stem(folder, name, root, options)
        super().__init__(
            _record_path(folder, self.stem),
            name,
            output,
            report,
            overwrite=options.overwrite,
            unrecorded=lambda: _unrecorded_files(folder, self.stem),
        )
        # Godot rewrites a mesh whose folder it moves. An old one would not fit the new textures.
        for place, entry in self.earlier.items():
            if place.endswith(MESH_ENDING) and file_hash(folder / place) != entry.content:
                self.earlier[place] = UNVERIFIED

    def keep_only_godot(self, versions: Collection[int]) -> None:
        """Deletes the unedited files that an earlier bake wrote for another version of Godot."""
        for place in self.earlier:
            found = _GODOT_FILE.search(place)
            if found and int(found[1]) not in versions and self.is_intact(place):
                self._output.delete(self.folder / place)

    def claim_description(self, *, is_alone: bool) -> str:
        """Claims pivots.json, or <stem>_pivots.json if other bakes share the folder."""
        own = f"{self.stem}_{_DESCRIPTION}"
        if own in self.earlier or not (is_alone or _DESCRIPTION in self.earlier):
            return self.claim_exact(own)
        if _DESCRIPTION in self.earlier or _read_description(self.folder) is None:
            return self.claim_exact(_DESCRIPTION)
        self._report.warn(
            "FOLDER_SHARED",
            f"{_DESCRIPTION} describes another bake in this folder, so this one is described in "
            f"{quoted(own)}; to replace that bake instead, give this one its name",
        )
        return self.claim_exact(own)


def _record_path(folder: Path, stem: str) -> Path:
    return hidden_record(folder, f"{stem}.pivots")


def _choose_stem(folder: Path, name: str, root: str, options: PivotOptions) -> str:
    """Returns the name made safe, with a hash if that is also the stem of another bake."""
    plain, hashed = safe_stem(name), hashed_stem(name)
    if os.path.lexists(_record_path(folder, hashed)):
        return hashed
    if record := read_record(_record_path(folder, plain)):
        return plain if record.export == name else hashed
    texture = folder / options.pairings[0].file_name(plain, options.uv_layer)
    if plain != name and not options.name and os.path.lexists(texture):
        description = _read_description(folder)
        return plain if description and description["root"] == root else hashed
    return plain


def _read_description(folder: Path) -> dict[str, Any] | None:
    """Returns the files and the first part's name in pivots.json, if a bake wrote it."""
    try:
        document = json.loads(read_small_text(folder / _DESCRIPTION, limits.RECORD))
        files = [str(texture["file"]) for texture in document["textures"]]
        files += [str(document["model"])] if document["model"] else []
        root = document["parts"][0]["name"]
        return {"files": files, "root": root} if document["uv_map"] == UV_MAP else None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _unrecorded_files(folder: Path, stem: str) -> dict[str, Entry]:
    """Finds a bake without a record, by what its pivots.json and its Godot scenes refer to."""
    names = []
    for effect in ("wind", "build_up"):
        for scene in (f"{stem}_{effect}_godot3.tscn", f"{stem}_{effect}_godot4.tscn"):
            text = read_small_text(folder / scene, limits.RECORD)
            if f'[node name="{MODEL_NODE}"' in text:
                names += [scene, *re.findall(r'path="(?:[^"]*/)?([^"]*)"', text)]
    description = _read_description(folder)
    is_described = description and description["files"][0].startswith(f"{stem}_rgb_")
    if description and is_described:
        names += description["files"]
    own = re.compile(rf"{re.escape(stem)}(\.glb|\.fbx|_[\w.-]*(_UV_\d|_albedo|_godot\d)[\w.-]+)")
    files = dict.fromkeys(filter(own.fullmatch, names), UNVERIFIED)
    if is_described:
        files[_DESCRIPTION] = UNVERIFIED
        files |= {name: Entry(content) for name, content in _FIRST_SHADERS.items()}
    return files
