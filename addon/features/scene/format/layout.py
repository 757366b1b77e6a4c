"""Where each file of a scene goes, and how the others refer to it."""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from ....core.names import safe_stem
from ....core.output import Bytes, Output
from ....core.ownership import OwnedFiles
from ....core.record import Entry, is_record_of, read_record
from ....core.report import Report
from ..options import SceneOptions

SMALL_FILES_PER_STEP = 16  # a step for each would add to their cost

_MANIFEST = ".manifest"
_FOLDERS = {
    ".node": "nodes",
    ".mesh": "meshes",
    ".morph": "meshes",
    ".uv": "meshes",
    ".mat": "materials",
    ".light": "lights",
    ".cam": "cameras",
    ".arm": "armatures",
    ".anim": "animations",
    ".clip": "animations",
}


class Layout:
    """Names and writes a scene's files. A file's suffix tells its folder."""

    def __init__(self, path: Path, options: SceneOptions, output: Output, report: Report) -> None:
        self._path = path
        self._top = "" if options.single_folder else safe_stem(path.stem)
        self._folders = {
            kind: f"{self._top}/{kind}/" if self._top else ""
            for kind in (*_FOLDERS.values(), "textures")
        }
        self._output = output
        self._report = report
        self._manifest = path.with_suffix(_MANIFEST)
        self.files = OwnedFiles(
            self._manifest,
            path.stem,
            output,
            report,
            overwrite=options.overwrite,
            unrecorded=self._first_release_entries,
        )

    def claim(self, name: str, suffix: str, identity: str = "") -> str:
        return self.files.claim(name, suffix, self.folder(suffix), identity)

    def from_scene(self, name: str) -> str:
        """Returns how the .scene refers to a file."""
        return self.folder(name) + name

    def from_part(self, name: str) -> str:
        """Returns how a file in another of the scene's folders refers to this one."""
        return ".." + self.from_scene(name).removeprefix(self._top) if self._top else name

    def add(self, name: str, suffix: str, data: Bytes, identity: str = "") -> str:
        """Claims a name, writes the file, and returns the reference to it."""
        claimed = self.claim(name, suffix, identity)
        self.write(claimed, data)
        return self.from_part(claimed)

    def write(self, name: str, data: Bytes) -> None:
        self.files.write(self.from_scene(name), data)

    def stream(self, name: str) -> AbstractContextManager[Callable[[Bytes], None]]:
        return self.files.stream(self.from_scene(name))

    def finish(self, scene_text: bytes) -> None:
        """Writes the .scene and its manifest, and deletes the parts that it no longer needs."""
        self._report.stats["files_unchanged"] = self._output.unchanged
        self.files.finish(tidy=True, shared=self._places_of_copies)
        self._output.keep(self._manifest)
        self._output.write(self._path, scene_text, root=True)

    def folder(self, name: str) -> str:
        """Returns the folder for a file of this name or suffix."""
        return self._folders[_FOLDERS.get(name[name.rfind(".") :], "textures")]

    def _first_release_entries(self) -> dict[str, Entry]:
        """Returns our files in a manifest of version 0.1.0.

        Such a manifest does not name its export, so it may be a copy of another scene's.
        """
        record = read_record(self._manifest)
        own = re.compile(rf"({re.escape(safe_stem(self._path.stem))}/[a-z]+/)?[^/]+")
        return {p: e for p, e in record.files.items() if own.fullmatch(p)} if record else {}

    def _places_of_copies(self) -> set[str]:
        """Returns the files of the manifests beside ours that were copied or renamed by hand.

        Only those can list our files. They have no folder of their own, and name another export.
        """
        folder = self._path.parent
        names = set(os.listdir(folder))  # noqa: PTH208  (a Path for each neighbour is slow)
        stems = (name.removesuffix(_MANIFEST) for name in names if name.endswith(_MANIFEST))
        places: set[str] = set()
        for stem in stems:
            if stem != self._path.stem and not (stem in names and safe_stem(stem) == stem):
                path = folder / (stem + _MANIFEST)
                is_copy = f"{stem}.scene" in names and not is_record_of(path, stem)
                if is_copy and not path.samefile(self._manifest) and (copy := read_record(path)):
                    places |= copy.files.keys()
        return places
