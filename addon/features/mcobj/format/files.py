"""The files that an OBJ export owns besides the named one: its textures, and its frames."""

import re
from pathlib import Path

from ....core import limits
from ....core.names import distinct_stem, hashed_stem
from ....core.output import Output
from ....core.ownership import OwnedFiles
from ....core.record import UNVERIFIED, Entry, hidden_record, read_small_text
from ....core.report import Report
from ..options import ObjOptions

SIGNATURE = "# Exported by Meshport"

FIRST_SIGNATURE = f"{SIGNATURE} 0.1.0\n"  # that version kept no record of an OBJ's files
_HEADER_SIZE = 1 << 16


class ObjFiles(OwnedFiles):
    """An OBJ's owned files. A sequence and a single file of one name count as two exports."""

    def __init__(self, path: Path, options: ObjOptions, output: Output, report: Report) -> None:
        self._path = path
        export = f"{path.stem}####{path.suffix}" if options.animation else path.name
        super().__init__(
            hidden_record(path.parent, export),
            export,
            output,
            report,
            overwrite=options.overwrite,
            unrecorded=lambda: _unrecorded_files(path, is_sequence=options.animation),
        )
        folders = (place.partition("/")[0] for place in self.earlier if "/" in place)
        self.texture_folder = next(folders, f"{distinct_stem(path.stem)}_textures")

    def claim_frame(self, frame: int) -> Path:
        return self.folder / self.claim_exact(f"{self._path.stem}{frame:04}{self._path.suffix}")


def _unrecorded_files(path: Path, *, is_sequence: bool) -> dict[str, Entry]:
    """Finds what version 0.1.0 wrote, by its signature and by the textures that an MTL names."""
    names, objs = [], [path]
    if is_sequence:
        frame = re.compile(rf"{re.escape(path.stem)}[-\d]\d{{3,}}{re.escape(path.suffix)}")
        beside = path.parent.iterdir() if path.parent.is_dir() else ()
        objs = [obj for obj in beside if frame.fullmatch(obj.name) and _is_signed(obj)]
        names = [obj.name for obj in objs]
    stems = "|".join(re.escape(stem(path.stem)) for stem in (distinct_stem, hashed_stem))
    texture = re.compile(rf"(?m)^map_.* (?:\./)?((?:{stems})_textures/[\w-][\w.-]*)$")
    for obj in objs:
        text = read_small_text(obj.with_suffix(".mtl"), limits.MTL)
        if text.startswith(FIRST_SIGNATURE):
            names += texture.findall(text)
    return dict.fromkeys(names, UNVERIFIED)


def _is_signed(obj: Path) -> bool:
    try:
        with obj.open("rb") as file:
            return FIRST_SIGNATURE.encode() in file.read(_HEADER_SIZE)
    except OSError:
        return False
