"""The values that a texture can hold: one in RGB, and one of the same bit depth in alpha."""

import difflib
import hashlib
import json
import re
from contextlib import suppress
from typing import NamedTuple

from ....core.names import safe_stem
from ....core.report import Error, quoted

MAX_NAME_BYTES = 63  # of a custom property, in Blender
_NAME_IN_FILE = 24  # characters; two names and the longest stem must fit in a file's name
# A channel, and maybe a colon and a property's name, which is bare or a JSON string.
_CHANNEL = re.compile(r'([^:+]*+)(?::\s*+("(?:[^"\\]|\\.)*+"\s*+|(?!")[^+]*+))?')


class PivotChannel(NamedTuple):
    kind: str
    label: str
    token: str  # Epic's word for it in file names
    is_half: bool  # or else 8 bits
    name: str | None = None  # of the custom property, if it holds one

    @property
    def code(self) -> str:
        """How the option and pivots.json spell it."""
        return self.kind if self.name is None else f"{self.kind}:{_spelled(self.name)}"

    @property
    def file_word(self) -> str:
        """Its part of a file's name. A hash tells apart names that file systems would not."""
        if self.name is None:
            return self.token
        digest = hashlib.sha256(self.name.encode(errors="surrogatepass")).hexdigest()
        return f"{self.token}-{safe_stem(self.name[:_NAME_IN_FILE])}-{digest[:10]}"

    @property
    def is_quaternion(self) -> bool:
        return self.token == "Quaternion"


def _spelled(name: str) -> str:
    is_bare = name.isprintable() and name == name.strip() and not {"+", '"'} & set(name)
    return name if is_bare else json.dumps(name, ensure_ascii=not name.isprintable())


def _by_code(*channels: PivotChannel) -> dict[str, PivotChannel]:
    return {channel.code: channel for channel in channels}


_EXTENT = "ExtentDividedby2048reaches2048"

# C finds a channel by its kind.
RGB = _by_code(
    PivotChannel("PivotPoint", "Pivot Point", "PivotPos", True),
    PivotChannel("OriginPosition", "Bounds Center", "OriginPos", True),
    PivotChannel("OriginExtents", "Dimensions", "OriginExt", True),
    PivotChannel("Xaxis", "X Axis", "XVector", False),
    PivotChannel("Yaxis", "Y Axis", "YVector", False),
    PivotChannel("Zaxis", "Z Axis", "ZVector", False),
    PivotChannel("PivotRelative", "Pivot from Parent", "PivotRelativePos", True),
    PivotChannel("Quaternionhdr", "Quaternion (Half)", "Quaternion", True),
    PivotChannel("Quaternion", "Quaternion (8 Bits)", "Quaternion", False),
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
# These go in RGB or in alpha, once they have a name.
PROPERTIES = (
    PivotChannel("Propertyhdr", "Custom Property (Half)", "Property", True, ""),
    PivotChannel("Property", "Custom Property (8 Bits)", "Property", False, ""),
)

PRESETS = {
    "foliage": ("PivotPoint+Index", "Xaxis+Xextent"),
    "build-up": ("PivotPoint+SelectionOrder",),
}


class Pairing(NamedTuple):
    rgb: PivotChannel
    alpha: PivotChannel | None  # without one, alpha is 1, or the fourth value of `rgb`

    def __str__(self) -> str:
        return f"{self.rgb.code}+{self.alpha.code}" if self.alpha else self.rgb.code

    def file_name(self, stem: str, uv_layer: int) -> str:
        alpha = self.alpha.file_word if self.alpha else "None"
        suffix = ".exr" if self.rgb.is_half else ".png"
        return f"{stem}_rgb_{self.rgb.file_word}_a_{alpha}_UV_{uv_layer + 1}{suffix}"


def alphas_for(rgb: PivotChannel) -> list[PivotChannel]:
    """Returns the channels of ALPHA that can share a texture with `rgb`."""
    return [a for a in ALPHA.values() if a.is_half == rgb.is_half and not rgb.is_quaternion]


def property_for(rgb: PivotChannel) -> PivotChannel:
    """Returns the channel of PROPERTIES that has the bit depth of `rgb`."""
    return next(channel for channel in PROPERTIES if channel.is_half == rgb.is_half)


def pairings_help() -> str:
    def sentence(file: str, custom: PivotChannel) -> str:
        rgbs = [c for c in RGB.values() if c.is_half == custom.is_half and not c.is_quaternion]
        alphas = alphas_for(custom)
        return f"{file} textures pair one of {_listed(rgbs)} with one of {_listed(alphas)}."

    return (
        f"{sentence('EXR', PROPERTIES[0])} {sentence('PNG', PROPERTIES[1])} "
        "Propertyhdr:NAME (EXR) and Property:NAME (PNG) put a custom property on either side. "
        "Quaternionhdr (EXR) and Quaternion (PNG) fill a texture alone."
    )


def parse_pairing(text: str, *, needs_names: bool = True) -> Pairing:
    """Parses text such as "PivotPoint+Index". Letter case counts only in a property's name."""
    rgb, rest = _take(text, text, [*RGB.values(), *PROPERTIES], "its colour")
    alpha = None
    if rest:
        if rgb.is_quaternion:
            raise _refusal(text, f"{rgb.kind} fills alpha too; give the other channel a texture")
        what = f"{rgb.kind} has {'half floats' if rgb.is_half else '8 bits'}, so its alpha"
        if rgb.name:
            what = f'a name with + needs "double quotes"; and {what}'
        alpha, rest = _take(rest[1:], text, [*alphas_for(rgb), property_for(rgb)], what)
    if rest:
        raise _refusal(text, 'it holds two channels at most; put a name with + in "double quotes"')
    for channel in (rgb, alpha):
        if needs_names and channel and channel.name == "":
            raise _refusal(text, f"name the custom property, as in {channel.kind}:Heat")
    return Pairing(rgb, alpha)


def _take(
    rest: str, text: str, channels: list[PivotChannel], what: str
) -> tuple[PivotChannel, str]:
    """Reads one of the channels from the start of `rest`. Returns it, and the rest from its +."""
    match = _CHANNEL.match(rest)
    assert match  # it matches empty text
    channel, rest = _find(match[1].strip(), channels, text, what), rest[match.end() :]
    if channel.name is None and match[2] is not None:
        raise _refusal(text, f"{channel.kind} takes no name; remove the colon and what follows")
    name = _unspelled((match[2] or "").strip())
    if name is None or rest[:1] not in ("", "+"):
        raise _refusal(text, 'a name in quotes must be a JSON string, such as "a+b"')
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise _refusal(text, f"a property's name has at most {MAX_NAME_BYTES} bytes; check it")
    return channel if channel.name is None else channel._replace(name=name), rest


def _unspelled(name: str) -> str | None:
    with suppress(ValueError):
        return str(json.loads(name)) if name.startswith('"') else name
    return None


def _find(kind: str, channels: list[PivotChannel], text: str, what: str) -> PivotChannel:
    for channel in channels:
        if channel.kind.lower() == kind.lower():
            return channel
    kinds = [channel.kind for channel in channels]
    hint = "".join(f" (did you mean {k}?)" for k in difflib.get_close_matches(kind, kinds, n=1))
    raise _refusal(text, f"{what} must be one of {_listed(channels)}{hint}")


def _listed(channels: list[PivotChannel]) -> str:
    return ", ".join(c.kind if c.name is None else f"{c.kind}:NAME" for c in channels)


def _refusal(text: str, reason: str) -> Error:
    return Error("BAD_OPTION", f"The texture {quoted(text)}: {reason}")
