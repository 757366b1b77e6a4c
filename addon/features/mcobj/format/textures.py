"""Puts the textures of an OBJ where its MTL says they are."""

import os
from pathlib import Path

from ....core.output import Bytes, Output
from ....images.png import encode_png
from ....images.recipes import AS_IT_IS, OPAQUE, Recipe, Recipes, to_rgba8
from ....snapshot import Channel, Image, ImageSource, Input, Texture
from .files import ObjFiles


class TextureFolder:
    """The folder `<name>_textures` beside the OBJ. All frames of a sequence share it."""

    def __init__(self, files: ObjFiles, path_mode: str, output: Output) -> None:
        self._files = files
        self._base = files.folder
        self._folder = self._base / files.texture_folder
        self._path_mode = path_mode
        self._output = output
        self._references: dict[tuple[Image, Recipes | None], str | None] = {}

    def reference(
        self, image: Image, index: int, recipes: Recipes | None, source: ImageSource
    ) -> str | None:
        """Writes the image if needed. Returns its path for the MTL, or None if it is unreadable."""
        key = image, recipes
        if key not in self._references:
            name = self._provide(image, index, recipes, source)
            # Readers take a leading dash for an option, and a leading hash for a comment.
            self._references[key] = f"./{name}" if name and name[0] in "-#" else name
        return self._references[key]

    def _provide(
        self, image: Image, index: int, recipes: Recipes | None, source: ImageSource
    ) -> str | None:
        if recipes is None and image.on_disk and image.source_path:
            copies = self._path_mode == "copy"
            if not copies or image.source_path.parent == self._folder:
                name = self._name_in_place(image.source_path, copies or image.relative)
                if fits_a_line(name):
                    if not source.can_decode(index):
                        return None
                    if copies:
                        self._output.keep(image.source_path)
                    return name
        if recipes is None and image.suffix:
            data = source.read_file(index)
            is_image = self._files.has_written(data) or source.can_decode(index)
            return self._write(image, "", image.suffix, data) if is_image else None
        pixels = source.load_pixels(index)
        if pixels is None:
            return None
        rgba = to_rgba8(pixels, recipes or AS_IT_IS, srgb=recipes is None and not image.is_data)
        ending = f"_{recipes[0].channel.name.lower()}" if recipes else ""
        return self._write(image, ending, ".png", encode_png(rgba))

    def _write(self, image: Image, ending: str, suffix: str, data: Bytes) -> str:
        folder = f"{self._folder.name}/"
        place = folder + self._files.claim(image.name + ending, suffix, folder, image.library)
        self._files.write(place, data)
        return place

    def _name_in_place(self, path: Path, relative: bool) -> str:
        if self._path_mode == "strip":
            return path.name
        if self._path_mode == "auto":
            relative = path.is_relative_to(self._base)
        elif self._path_mode in ("relative", "absolute"):
            relative = self._path_mode == "relative"
        if relative and path.drive == self._base.drive:
            path = Path(os.path.relpath(path, self._base))
        return path.as_posix()


def fits_a_line(path: str) -> bool:
    """Tells whether a path survives in an OBJ or MTL file, which has no escapes."""
    return path.isprintable() and path == path.strip() and not {'"', "\\"} & set(path)


def scalar_recipes(value: Input, texture: Texture, *, is_alpha: bool) -> Recipes | None:
    """Returns how to bake an image for this input, or None if the image serves as it is.

    Readers take opacity from an image's alpha, and any other scalar from its brightness.
    """
    natural = Channel.ALPHA if is_alpha else Channel.LUMINANCE
    recipe = Recipe(texture.channel, value.factor[0], value.offset[0])
    if recipe == Recipe(natural):
        return None
    return recipe, recipe, recipe, recipe if is_alpha else OPAQUE
