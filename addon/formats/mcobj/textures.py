"""Puts the textures of an OBJ where its MTL says they are."""

import os
from pathlib import Path

from ...model import Channel, Image, ImageSource, Input, Texture
from ...names import FileNames, distinct_stem, hashed_stem
from ...output import Bytes, Output
from ..texture.bake import AS_IT_IS, OPAQUE, Recipe, Recipes, bake
from ..texture.png import encode_png


def _folder_stem(obj_path: Path) -> str:
    """Spaces become underscores, unless that would share the folder of an OBJ beside this one."""
    stem = obj_path.stem
    twins = {stem.replace(" ", "_"), stem.replace("_", " ")} - {stem}
    if any(os.path.lexists(obj_path.with_stem(twin)) for twin in twins):
        return hashed_stem(stem)
    return distinct_stem(stem)


class TextureFolder:
    """The folder `<name>_textures` beside the OBJ. All frames of a sequence share it."""

    def __init__(self, obj_path: Path, path_mode: str, output: Output) -> None:
        self._base = obj_path.parent
        self._folder = self._base / f"{_folder_stem(obj_path)}_textures"
        self._path_mode = path_mode
        self._output = output
        self._names = FileNames()
        self._references: dict[tuple[Image, Recipes | None], str | None] = {}

    def spare(self, sources: list[Path]) -> None:
        """Keeps our files off the names of source images that lie in the folder already."""
        self._output.protect(sources)
        self._names.reserve(path.name for path in sources if path.parent == self._folder)

    def reference(
        self, image: Image, index: int, recipes: Recipes | None, source: ImageSource
    ) -> str | None:
        """How the MTL names the image, after writing it if need be. None if it is unreadable."""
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
                    if copies:
                        self._output.keep(image.source_path)
                    return name
        if recipes is None and image.suffix:
            return self._write(image, "", image.suffix, source.read_file(index))
        pixels = source.load_pixels(index)
        if pixels is None:
            return None
        rgba = bake(pixels, recipes or AS_IT_IS, srgb=recipes is None and not image.is_data)
        ending = f"_{recipes[0].channel.name.lower()}" if recipes else ""
        return self._write(image, ending, ".png", encode_png(rgba))

    def _write(self, image: Image, ending: str, suffix: str, data: Bytes) -> str:
        name = self._names.claim(image.name + ending, suffix, image.library)
        self._output.write(self._folder / name, data)
        return f"{self._folder.name}/{name}"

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
    """Whether readers get this path back from an OBJ or MTL file, which has no escapes."""
    return path.isprintable() and path == path.strip() and not {'"', "\\"} & set(path)


def scalar_recipes(value: Input, texture: Texture, *, is_alpha: bool) -> Recipes | None:
    """None if readers get this input from the image as it is; else how to bake one that serves.

    They take opacity from an image's alpha, and any other scalar from its brightness.
    """
    natural = Channel.ALPHA if is_alpha else Channel.LUMINANCE
    recipe = Recipe(texture.channel, value.factor[0], value.offset[0])
    if recipe == Recipe(natural):
        return None
    return recipe, recipe, recipe, recipe if is_alpha else OPAQUE
