"""Where each file goes, and how the others refer to it."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...files import read_bytes
from ...names import FileNames, safe_stem
from ...output import Bytes, Output, as_buffer
from ...report import Report
from .manifest import SUFFIX, Entry, manifest_text, read_manifest, shortened

_FOLDERS = {
    ".node": "nodes",
    ".mesh": "meshes",
    ".mat": "materials",
    ".light": "lights",
    ".cam": "cameras",
    ".arm": "armatures",
    ".anim": "animations",
}


class Layout:
    """A file goes by its name alone, as its suffix tells its folder."""

    def __init__(
        self, path: Path, single_folder: bool, sources: list[Path], output: Output
    ) -> None:
        self._path = path
        self._base = path.parent
        self._top = "" if single_folder else safe_stem(path.stem)
        self._output = output
        self._manifest = path.with_suffix(SUFFIX)
        self._earlier = read_manifest(self._manifest)
        self._by_inputs = {e.inputs: name for name, e in self._earlier.items() if e.inputs}
        self._entries: dict[str, Entry] = {}
        self._names = FileNames()

        output.protect(sources)
        others = (other for other in self._base.glob(f"*{SUFFIX}") if other != self._manifest)
        taken = [self._base / name for other in others for name in read_manifest(other)]
        self._names.reserve(
            p.name for p in (*sources, *taken) if p == self._base / self.from_scene(p.name)
        )

    def claim(self, name: str, suffix: str, identity: str = "") -> str:
        return self._names.claim(name, suffix, identity)

    def from_scene(self, name: str) -> str:
        return f"{self._top}/{_folder(name)}/{name}" if self._top else name

    def from_part(self, name: str) -> str:
        """How any file but the .scene refers to one that is not of its own kind."""
        return f"../{_folder(name)}/{name}" if self._top else name

    def add(self, name: str, suffix: str, data: Bytes, identity: str = "") -> str:
        """Claims a name, writes the file, and gives the reference to it."""
        claimed = self.claim(name, suffix, identity)
        self.write(claimed, data)
        return self.from_part(claimed)

    def write(self, name: str, data: Bytes, inputs: str = "") -> None:
        place = self.from_scene(name)
        digest = hashlib.sha256(as_buffer(data)).hexdigest()
        self._entries[place] = Entry(shortened(digest), inputs)
        self._output.write(self._base / place, data)

    @contextmanager
    def stream(self, name: str) -> Iterator[Callable[[Bytes], None]]:
        place = self.from_scene(name)
        digest = hashlib.sha256()
        with self._output.open(self._base / place) as file:

            def write(data: Bytes) -> None:
                view = as_buffer(data)
                digest.update(view)
                file.write(view)

            yield write
        self._entries[place] = Entry(shortened(digest.hexdigest()))

    def earlier_place(self, inputs: str) -> str | None:
        """Of the last export's file that was made from these inputs, if it is as it was left."""
        place = self._by_inputs.get(inputs)
        return place if place and self._earlier[place].matches(self._base / place) else None

    def reuse(self, name: str, earlier_place: str) -> None:
        """The file is read again only if its name has changed."""
        entry, path = self._earlier[earlier_place], self._base / earlier_place
        if self.from_scene(name) == earlier_place:
            self._entries[earlier_place] = entry
            self._output.keep_unchanged(path)
        else:
            self.write(name, read_bytes(path), entry.inputs)

    def finish(self, scene_text: bytes, report: Report) -> None:
        current = {place.lower(): self._base / place for place in self._entries}
        outdated = []
        for place, entry in self._earlier.items():
            path = self._base / place
            if place not in self._entries and entry.matches(path):
                twin = current.get(place.lower())  # on Windows and macOS, the very same file
                if not (twin and twin.exists() and twin.samefile(path)):
                    outdated.append(path)
        report.stats["files_unchanged"] = self._output.unchanged
        self._output.write_record(self._manifest, manifest_text(self._entries), outdated)
        self._output.write(self._path, scene_text, root=True)


def _folder(name: str) -> str:
    return _FOLDERS.get(name[name.rfind(".") :], "textures")
