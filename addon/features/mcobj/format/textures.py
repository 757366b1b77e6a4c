"""Puts the textures of an OBJ where its MTL says they are."""

import os
from collections.abc import Sequence
from pathlib import Path

from ....core.output import Output
from ....core.report import Steps
from ....images.plan import TexturePlan
from ....images.store import TextureFiles, TextureRequest
from ....snapshot import Image, ImageSource
from .files import ObjFiles


class ObjTextures(TextureFiles):
    """The folder `<name>_textures` beside the OBJ. All frames of a sequence share it."""

    keeps_originals = True

    def __init__(
        self,
        images: Sequence[Image],
        source: ImageSource,
        files: ObjFiles,
        path_mode: str,
        output: Output,
    ) -> None:
        super().__init__(images, source, files, f"{files.texture_folder}/")
        self._base = files.folder
        self._folder_path = files.folder / files.texture_folder
        self._path_mode = path_mode
        self._output = output
        self._originals: dict[Image, str | None] = {}

    def reference(self, plan: TexturePlan, ending: str) -> Steps[str | None]:
        """Writes a texture if needed. Returns its path for the MTL, or None if it is unreadable.

        `ending` tells its name from the image's own.
        """
        image = self.images[plan.layers[0].image]
        # Equal images stay apart, because MCprep swaps textures by their names.
        owner = () if image.baked_from else (image.name, image.library)
        path = yield from self.get(TextureRequest(plan, image.name + ending, owner))
        # Readers take a leading dash for an option, and a leading hash for a comment.
        return f"./{path}" if path and path[0] in "-#" else path

    def _copy(self, request: TextureRequest, inputs: str) -> str | None:
        index = request.plan.layers[0].image
        image = self.images[index]
        if image not in self._originals:
            path = self._path_in_place(image)
            if path is None:
                path = super()._copy(self._as_original(request), "")
            elif not self.source.can_decode(index):
                path = None
            elif self._path_mode == "copy" and image.source_path:
                self._output.keep(image.source_path)
            self._originals[image] = path
        return self._originals[image]

    def _path_in_place(self, image: Image) -> str | None:
        """Returns how the MTL names an image's file where it lies, or None if it must be copied."""
        path, mode = image.source_path, self._path_mode
        if not (path and image.on_disk):
            return None
        if mode == "copy" and path.parent != self._folder_path:
            return None
        relative = {"auto": path.is_relative_to(self._base), "match": image.relative}
        if mode == "strip":
            path = Path(path.name)
        elif relative.get(mode, mode != "absolute") and path.drive == self._base.drive:
            path = Path(os.path.relpath(path, self._base))
        return path.as_posix() if fits_a_line(path.as_posix()) else None


def fits_a_line(path: str) -> bool:
    """Tells whether a path survives in an OBJ or MTL file, which has no escapes."""
    return path.isprintable() and path == path.strip() and not {'"', "\\"} & set(path)
