"""The values that a texture can hold: one in RGB, and one of the same bit depth in alpha."""

import difflib
from typing import NamedTuple

from ....core.report import Error, quoted


class PivotChannel(NamedTuple):
    code: str
    label: str
    token: str  # Epic's word for it in file names
    is_half: bool  # or else 8 bits


def _by_code(*channels: PivotChannel) -> dict[str, PivotChannel]:
    return {channel.code: channel for channel in channels}


_EXTENT = "ExtentDividedby2048reaches2048"

# C finds a channel by its code.
RGB = _by_code(
    PivotChannel("PivotPoint", "Pivot Point", "PivotPos", True),
    PivotChannel("OriginPosition", "Bounds Center", "OriginPos", True),
    PivotChannel("OriginExtents", "Dimensions", "OriginExt", True),
    PivotChannel("Xaxis", "X Axis", "XVector", False),
    PivotChannel("Yaxis", "Y Axis", "YVector", False),
    PivotChannel("Zaxis", "Z Axis", "ZVector", False),
)
ALPHA = _by_code(
    PivotChannel("Index", "Parent Index", "ParentIndexInt", True),
    PivotChannel("Steps", "Steps from Root", "StepsToRoot", True),
    PivotChannel("SelectionOrder", "Selection Order", "SelectionOrder_IntAsFloat", True),
    PivotChannel("Randomhdr", "Random", "Random0-1", True),
    PivotChannel("Hierarchyhdr", "Hierarchy Position", "NormalizedHierPos", True),
    PivotChannel("Diameter", "Diameter", "BoundDiameter", True),
    PivotChannel("Diameterscaledhdr", "Scaled Diameter", "BoundDiameterScaled", True),
    PivotChannel("Xwidth", "X Width", "ObjectXWidth", True),
    PivotChannel("Ydepth", "Y Depth", "ObjectYDepth", True),
    PivotChannel("Zheight", "Z Height", "ObjectZHeight", True),
    PivotChannel("Random", "Random", "Random0-1", False),
    PivotChannel("Hierarchy", "Hierarchy Position", "NormalizedHierPos", False),
    PivotChannel("Diameterscaled", "Scaled Diameter", "BoundDiameterScaled", False),
    PivotChannel("Xextent", "X Extent", f"X{_EXTENT}", False),
    PivotChannel("Yextent", "Y Extent", f"Y{_EXTENT}", False),
    PivotChannel("Zextent", "Z Extent", f"Z{_EXTENT}", False),
)

PRESETS = {
    "foliage": ("PivotPoint+Index", "Xaxis+Xextent"),
    "build-up": ("PivotPoint+SelectionOrder",),
}


class Pairing(NamedTuple):
    rgb: PivotChannel
    alpha: PivotChannel | None  # without one, alpha is 1

    def __str__(self) -> str:
        return f"{self.rgb.code}+{self.alpha.code}" if self.alpha else self.rgb.code

    def file_name(self, stem: str, uv_layer: int) -> str:
        alpha = self.alpha.token if self.alpha else "None"
        suffix = ".exr" if self.rgb.is_half else ".png"
        return f"{stem}_rgb_{self.rgb.token}_a_{alpha}_UV_{uv_layer + 1}{suffix}"


def alphas_for(rgb: PivotChannel) -> list[PivotChannel]:
    return [alpha for alpha in ALPHA.values() if alpha.is_half == rgb.is_half]


def parse_pairing(text: str) -> Pairing:
    """Parses text such as "PivotPoint+Index", in any letter case."""
    first, plus, second = (part.strip() for part in text.partition("+"))
    rgb = _find(first, list(RGB.values()), text, "its colour")
    if not plus:
        return Pairing(rgb, None)
    depth = "half floats" if rgb.is_half else "8 bits"
    return Pairing(
        rgb, _find(second, alphas_for(rgb), text, f"{rgb.code} has {depth}, so its alpha")
    )


def _find(code: str, channels: list[PivotChannel], text: str, what: str) -> PivotChannel:
    for channel in channels:
        if channel.code.lower() == code.lower():
            return channel
    codes = [channel.code for channel in channels]
    hint = "".join(f" (did you mean {c}?)" for c in difflib.get_close_matches(code, codes, n=1))
    raise Error(
        "BAD_OPTION", f"The texture {quoted(text)}: {what} must be one of {', '.join(codes)}{hint}"
    )
