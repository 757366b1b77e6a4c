"""Leaves out the textures that another VMD file holds, for a game to take from there by name."""

from pathlib import Path

from .... import _native
from ....core import limits
from ....core.files import read_whole
from ....core.names import one_line, unique_names
from ....core.report import Report, drain, faults_of, listed, quoted
from ....images.filtering import Filtering, resize
from .bti import decode_bti
from .bti_encoding import encode_bti

_STAND_IN_SIDE = 4


class SharedTextures:
    def __init__(self, path: Path, report: Report) -> None:
        self.file = read_whole(path, limits.VMD)
        with faults_of(path):
            self._names = [texture.name for texture in _native.describe_vmd(self.file).textures]
        self._path = path
        self._report = report

    def leave_out(self, names: list[str], btis: list[bytes]) -> tuple[list[str], list[bytes]]:
        """Replaces each texture that the other file holds by a tiny one with its name there.

        Returns the names and the BTI files. The rest get names that the other file lacks, or the
        game would replace them too.
        """
        found = _native.vmd_find_textures(self.file, tuple(btis))
        taken = list(dict.fromkeys(self._names))
        wanted = [one_line(name) for name in names]
        own_names = unique_names([*taken, *wanted])[len(taken) :]
        own = {name for name, number in zip(wanted, found, strict=True) if number is None}
        if differing := sorted(own.intersection(taken)):
            self._report.warn(
                "TEXTURE_NOT_SHARED",
                f"{quoted(self._path.name)} has other texels or settings for {listed(differing)}, "
                "so the model keeps its own; export both files with the same images and options",
                len(differing),
            )
        self._report.stats["shared_textures"] = len(found) - found.count(None)
        return (
            [own_names[i] if at is None else self._names[at] for i, at in enumerate(found)],
            [btis[i] if at is None else _stand_in(btis[i]) for i, at in enumerate(found)],
        )


def _stand_in(bti: bytes) -> bytes:
    """Returns a blur of a texture, which is drawn until the game supplies the real one."""
    filtering = Filtering("color")
    rgba = resize(decode_bti(bti, ""), _STAND_IN_SIDE, _STAND_IN_SIDE, filtering)
    return drain(encode_bti(rgba, filtering, Report(), "", format="rgb5a3", mipmaps=False)).data
