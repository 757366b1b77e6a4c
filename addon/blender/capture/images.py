"""Finds the images that materials use, and fetches their content when a format asks for it."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

import bpy
import numpy as np

from ...core.files import read_bytes
from ...core.record import file_hash
from ...core.report import Error, Report, quoted
from ...images.png import decode_png, read_png_size
from ...snapshot import Image, Pixels
from ..context.paths import files_of, image_path

_MAX_VALUES = 2**31 - 1  # Blender counts them in an int
_SMALL_SIDE = 128  # up to which Blender takes longer to open an image than we do to decode it
_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff"),
    *(".exr", ".hdr", ".webp", ".dds"),
)


class Cell(NamedTuple):
    """One frame of an image that is a grid of them. Rows count from the bottom."""

    columns: int
    rows: int
    column: int
    row: int


Frame: TypeAlias = Cell | int  # a number is that of a file of a sequence


class ImageLibrary:
    """The snapshot's ImageSource. It holds Blender's images, so keep it only during an export."""

    def __init__(self, report: Report, *, every_frame: bool = False) -> None:
        self.images: list[Image] = []
        self.traits = cache(_traits)
        self.scene_frame: int | None = None  # for sequences, if it is not the current one
        self._report = report
        self._sources: list[bpy.types.Image] = []
        self._frames: list[Frame | None] = []
        self.every_frame = every_frame
        self._first_users: list[str] = []
        self._sizes: dict[int, tuple[int, int] | None] = {}
        self._indices: dict[tuple[bpy.types.Image, Frame | None], int | None] = {}

    def index(self, image: bpy.types.Image, user: str, frame: Frame | None = None) -> int | None:
        """Returns the index of the image, or of one frame as an image of its own.

        If its file is missing, warns of `user` and returns None.
        """
        if (image, frame) not in self._indices:
            self._indices[image, frame] = self._add(image, user, frame)
        index = self._indices[image, frame]
        if index is None:
            file = _source_path(image, frame) if isinstance(frame, int) else image.filepath
            self._report.warn(
                "MISSING_IMAGE",
                f"{user}: the image {quoted(image.name)} was left out, because "
                f"{quoted(file)} is missing; "
                "use File > External Data > Find Missing Files",
            )
        return index

    def warn_in(self, report: Report) -> None:
        """Sends the warnings from now on to another report."""
        self._report = report

    def read_file(self, index: int) -> bytes:
        path = self.images[index].source_path
        if path and self.images[index].on_disk:
            return read_bytes(path)
        return cast(bytes, self._sources[index].packed_file.data)

    def digest(self, index: int) -> str:
        image = self._sources[index]
        result = hashlib.sha256(f"{image.colorspace_settings.name} {image.alpha_mode}".encode())
        if image.source in ("SEQUENCE", "MOVIE"):
            result.update(b"%d" % bpy.context.scene.frame_current)
        if image.source == "TILED":
            for packed in image.packed_files:
                result.update(cast(bytes, packed.packed_file.data))
            result.update(repr([file_hash(path) for path in sorted(files_of(image))]).encode())
        if self.images[index].suffix:
            result.update(self.read_file(index))
        elif pixels := self.load_pixels(index):
            result.update(repr((pixels.texels.shape, pixels[1:])).encode())
            result.update(pixels.texels.data)
        return result.hexdigest()

    def can_decode(self, index: int) -> bool:
        is_png = self.images[index].suffix == ".png" and index not in self._sizes
        with suppress(Error):
            if is_png and _is_small_sound_png(self.read_file(index)):
                return True
        return self.size(index) is not None

    def size(self, index: int) -> tuple[int, int] | None:
        """Returns the width and the height, or None after a warning if it cannot be decoded."""
        if index not in self._sizes:
            with self._loaded(index) as image:
                cell = self._frames[index]
                columns, rows = cell[:2] if isinstance(cell, Cell) else (1, 1)
                size = None if image is None else (image.size[0] // columns, image.size[1] // rows)
                self._sizes[index] = size
        return self._sizes[index]

    def blender_image(self, index: int) -> bpy.types.Image:
        return self._sources[index]

    def load_pixels(self, index: int) -> Pixels | None:
        with self._loaded(index) as image:
            pixels = None if image is None else read_pixels(image)
        cell = self._frames[index]
        return _cut_out(pixels, cell) if pixels and isinstance(cell, Cell) else pixels

    @contextmanager
    def _loaded(self, index: int) -> Iterator[bpy.types.Image | None]:
        """Yields the image with its pixels in memory, or warns and yields None."""
        image = self._sources[index]
        with ExitStack() as stack:
            readable: Any = image
            if isinstance(self._frames[index], int):
                readable = _temporary_copy(stack, image)
                readable.source, readable.filepath_raw = "FILE", str(self.images[index].source_path)
                readable.colorspace_settings.name = image.colorspace_settings.name
                readable.alpha_mode = image.alpha_mode
            elif not image.has_data:
                stack.callback(image.buffers_free)
            elif self.images[index].on_disk:  # the file may have changed since Blender read it
                readable = _temporary_copy(stack, image)
            if all(readable.size) and readable.channels:
                yield readable
                return
        self._report.warn(
            "BAD_IMAGE",
            f"{self._first_users[index]}: the image {quoted(image.name)} was left out, "
            "because Blender cannot decode it; save it again as PNG",
        )
        yield None

    def _add(self, image: bpy.types.Image, user: str, frame: Frame | None) -> int | None:
        path = _source_path(image, frame)
        is_packed = image.packed_file is not None
        is_file = image.source in ("FILE", "TILED", "SEQUENCE")
        exists = path is not None and os.path.isfile(path)  # noqa: PTH113  (never raises)
        is_in_memory = image.has_data and not isinstance(frame, int)
        if image.source != "GENERATED" and not (is_packed or exists or is_in_memory):
            return None
        is_still = frame is None and image.source not in ("SEQUENCE", "MOVIE")
        if not (is_still or (self.every_frame and frame is not None)):
            self._report.warn(
                "IMAGE_PART",
                f"{user}: only one frame of the image {quoted(image.name)} is exported",
            )
        suffix = ""
        if is_file and not image.is_dirty and (is_packed or exists):
            suffix = _suffix(image, path)
        name = image.name
        name = name.rpartition(".")[0] or name if name.lower().endswith(_SUFFIXES) else name
        if isinstance(frame, Cell):
            number = (frame.rows - 1 - frame.row) * frame.columns + frame.column
            name, suffix = f"{name}_{number}", ""
        traits = self.traits(image)
        self._sources.append(image)
        self._frames.append(frame)
        self._first_users.append(user)
        self.images.append(
            Image(
                name=path.stem if path and suffix and not is_packed else name,
                library=image.library.filepath if image.library else "",
                blender_name=image.name,
                source_path=path,
                relative=image.filepath.startswith("//"),
                on_disk=bool(suffix) and not is_packed,
                suffix=suffix,
                is_data=traits["is_data"],
                is_srgb=str(image.colorspace_settings.name) == "sRGB",
                is_hdr=traits["is_hdr"],
                settings=_text_properties(image),
            )
        )
        return len(self.images) - 1


def _is_small_sound_png(data: bytes) -> bool:
    """Tells whether a small PNG file decodes, with right checksums. Some faults raise Error."""
    if max(read_png_size(data, "")) > _SMALL_SIDE:
        return False
    start = 8  # past the signature
    while start < len(data):
        end = start + 8 + int.from_bytes(data[start : start + 4], "big")
        if zlib.crc32(data[start + 4 : end]).to_bytes(4, "big") != data[end : end + 4]:
            return False
        start = end + 4
    return decode_png(data, "").size > 0


def _temporary_copy(stack: ExitStack, image: bpy.types.Image) -> Any:
    copy: Any = image.copy()
    copy.use_fake_user = False
    # Nothing uses it, and to unlink it Blender would search the whole file.
    stack.callback(bpy.data.images.remove, copy, do_unlink=False)
    return copy


def _traits(image: bpy.types.Image) -> dict[str, bool]:
    """Returns what decides whether an image needs baking, without loading it."""
    space: Any = image.colorspace_settings
    is_hdr = image.use_generated_float or image.filepath.lower().endswith((".exr", ".hdr"))
    is_usual = space.name in ("sRGB", "Linear Rec.709")
    return {
        "is_data": space.is_data,
        "is_hdr": is_hdr,
        "has_plain_colors": space.is_data
        or (is_usual and (is_hdr or image.alpha_mode != "PREMUL")),
        "has_tiles": image.source == "TILED" and [tile.number for tile in image.tiles] != [1001],
        "associates_alpha": image.alpha_mode in ("STRAIGHT", "PREMUL") and not space.is_data,
    }


def read_pixels(image: bpy.types.Image) -> Pixels | None:
    width, height = image.size
    channels = image.channels
    if not width * height * channels:
        return None
    if width * height * channels > _MAX_VALUES:
        raise Error(
            "TOO_LARGE",
            f"The image {quoted(image.name)} has {width:,} x {height:,} pixels, more than Blender "
            "can hand over; scale it down to 23,170 x 23,170 or less",
        )
    values = np.empty(width * height * channels, np.float32)
    pixels: Any = image.pixels
    pixels.foreach_get(values)
    texels = values.reshape(height, width, channels)
    if channels != 4:
        widened = np.ones((height, width, 4), np.float32)
        widened[..., :3] = texels[..., :3] if channels == 3 else texels[..., :1]
        texels = widened
    space = image.colorspace_settings
    if image.is_float:  # Blender has already made these linear, and premultiplied
        keeps_alpha_apart = space.is_data or image.alpha_mode in ("CHANNEL_PACKED", "NONE")
        return Pixels(texels, srgb=False, premultiplied=not keeps_alpha_apart)
    is_linear = space.is_data or "linear" in space.name.lower()
    return Pixels(texels, not is_linear, premultiplied=False, has_alpha=image.depth not in (8, 24))


def _cut_out(pixels: Pixels, cell: Cell) -> Pixels:
    row = np.split(pixels.texels, cell.rows)[cell.row]
    return pixels._replace(texels=np.split(row, cell.columns, axis=1)[cell.column].copy())


def _source_path(image: bpy.types.Image, frame: Frame | None) -> Path | None:
    if not image.filepath:
        return None
    if isinstance(frame, int):
        first = image_path(image)
        stem = re.sub(r"\d+(?=\D*$)", lambda digits: str(frame).zfill(len(digits[0])), first.stem)
        return first.parent / f"{stem}{first.suffix}"
    if image.source != "TILED":
        return image_path(image)
    path = str(image_path(image))
    if len(image.tiles):
        number = image.tiles[0].number
        row, column = divmod(number - 1001, 10)
        path = path.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
    return Path(path)


def _text_properties(image: Any) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((key, value) for key, value in image.items() if isinstance(value, str)))


def _suffix(image: bpy.types.Image, path: Path | None) -> str:
    """Returns the suffix of the image's file, or "" if other programs are unlikely to read it."""
    suffix = path.suffix.lower() if path else ""
    if image.packed_file:  # a painted image is packed as PNG, whatever its path says
        was_loaded = image.has_data
        suffix = {"PNG": ".png", "JPEG": ".jpg"}.get(image.file_format, suffix)
        if not was_loaded:
            image.buffers_free()
    return suffix if suffix in _SUFFIXES else ""
