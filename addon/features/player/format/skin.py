"""Checks skins and capes, and guesses a skin's arms from its pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from types import MappingProxyType
from typing import Literal, NamedTuple

from ....core.arrays import U8
from ....core.names import valid_text
from ....core.report import Error, quoted
from ....images.png import decode_png, read_png_size

DEFAULT_SKIN_LIMITS = MappingProxyType({"max_file_bytes": 2 << 20, "max_side": 1024})
MAX_SKIN_NAME_CHARS = 1024
UV_WIDTH = 64

_MIN_LIMITS = {"max_file_bytes": 1, "max_side": UV_WIDTH}
_MAX_HAT_CHECK_WIDTH = 1024
# The areas that only a classic arm uses: (x, y, width, height).
_FOURTH_COLUMNS = ((50, 16, 2, 4), (54, 20, 2, 12), (42, 48, 2, 4), (46, 52, 2, 12))
_CAPE_SIZES = ((64, 32), (46, 22), (22, 17))


@dataclass(frozen=True)
class Skin:
    texture: bytes = field(repr=False)  # the PNG file
    layout: Literal["modern", "legacy"]
    legacy_hat_opaque: bool = False
    name: str = "skin"
    arms: Literal["classic", "slim"] | None = None  # if its file says which

    def __post_init__(self) -> None:
        if not isinstance(self.legacy_hat_opaque, bool):
            raise Error("OUT_OF_RANGE", "legacy_hat_opaque must be True or False")
        if self.layout not in ("modern", "legacy"):
            raise Error("OUT_OF_RANGE", 'layout must be "modern" or "legacy"')
        if self.arms not in ("classic", "slim", None):
            raise Error("OUT_OF_RANGE", 'arms must be "classic", "slim" or None')


class Cape(NamedTuple):
    texture: bytes
    name: str
    uv_size: tuple[int, int]


def load_skin(
    data: bytes | bytearray | memoryview,
    *,
    name: str = "skin",
    limits: Mapping[str, int] | None = None,
) -> Skin:
    """Checks the bytes of a skin PNG, and returns the Skin.

    Only a legacy skin is decoded, to see whether its hat is opaque and must be left out.
    """
    most = _limits(limits)
    if not isinstance(name, str) or len(name) > MAX_SKIN_NAME_CHARS:
        raise Error(
            "INVALID_NAME",
            f"A skin's name must be text of at most {MAX_SKIN_NAME_CHARS} characters",
        )
    if not isinstance(data, bytes | bytearray | memoryview):
        raise Error("NOT_PNG", "A skin is the bytes of a PNG file; read the file first")
    _check_length(memoryview(data).nbytes, most["max_file_bytes"], name)
    width, height = read_png_size(bytes(data[:64]), name)
    is_scaled = UV_WIDTH <= width <= most["max_side"] and width & (width - 1) == 0
    if not is_scaled or height not in (width, width // 2):
        raise Error(
            "BAD_SIZE",
            f"{quoted(name)} is no skin: one is 64, 128, 256… pixels wide, up to "
            f"{most['max_side']}, and as high or half as high",
        )
    texture, name = bytes(data), valid_text(name)
    if height == width:
        return Skin(texture, "modern", False, name)
    pixels = try_decoding(texture) if width <= _MAX_HAT_CHECK_WIDTH else None
    is_opaque = pixels is not None and bool(pixels[:, width // 2 :, 3].min() >= 128)
    return Skin(texture, "legacy", is_opaque, name)


def load_cape(data: bytes, name: str) -> Cape:
    """Checks the bytes of a cape PNG. The two small layouts are the top left of the full one."""
    _check_length(len(data), DEFAULT_SKIN_LIMITS["max_file_bytes"], name)
    width, height = read_png_size(data, name)
    for uv_size in _CAPE_SIZES:
        if 0 < width <= 2048 and width * uv_size[1] == height * uv_size[0]:
            return Cape(data, valid_text(name), uv_size)
    raise Error(
        "BAD_SIZE",
        f"{quoted(name)} is no cape: one has the shape of 64 x 32, 46 x 22 or 22 x 17 pixels, "
        "and is at most 2048 wide",
    )


def try_decoding(png: bytes) -> U8 | None:
    try:
        return decode_png(png, "")
    except Error:
        return None


def guess_arms(skin: Skin, pixels: U8 | None) -> str:
    """Returns the arms that the skin states, or else guesses them.

    They are slim if the columns that only classic arms use are clear, black or white.
    """
    if skin.arms and skin.layout == "modern":
        return skin.arms
    if skin.layout == "legacy" or pixels is None:
        return "classic"
    s = pixels.shape[1] // UV_WIDTH
    areas = [pixels[y * s : (y + h) * s, x * s : (x + w) * s] for x, y, w, h in _FOURTH_COLUMNS]
    has_holes = any(area[..., 3].min() < 255 for area in areas)
    is_filled = any(all((area[..., :3] == level).all() for area in areas) for level in (0, 255))
    return "slim" if has_holes or is_filled else "classic"


def _check_length(size: int, most: int, name: str) -> None:
    if size > most:
        raise Error(
            "FILE_TOO_LARGE",
            f"{quoted(name)} has more than {most:,} bytes; save it at a smaller size",
        )


def _limits(given: Mapping[str, int] | None) -> dict[str, int]:
    if given is not None and not isinstance(given, Mapping):
        raise Error("OUT_OF_RANGE", "limits must be a mapping of max_file_bytes and max_side")
    limits = {**DEFAULT_SKIN_LIMITS, **(given or {})}
    for key, value in limits.items():
        if key not in _MIN_LIMITS:
            raise Error("OUT_OF_RANGE", f"There is no limit {key}; use max_file_bytes or max_side")
        if isinstance(value, bool) or not isinstance(value, Integral) or value < _MIN_LIMITS[key]:
            raise Error("OUT_OF_RANGE", f"{key} must be a whole number from {_MIN_LIMITS[key]}")
    return limits
