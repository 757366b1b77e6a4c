"""Converts images to and from the formats that graphics hardware reads."""

from ...feature import Argument, Command, Feature, OptionSet
from ...images.dds import inspect_dds
from .api import texture_steps
from .file_kinds import FILE_KINDS
from .options import TextureOptions

_KINDS = ", ".join(FILE_KINDS)
_TEXTURE = Command(
    name="texture",
    help="Convert an image to a GPU texture, or back",
    input=Argument("IMAGE", f"{_KINDS}, or any image that Blender opens"),
    output=Argument("OUT", f"The file to write: {_KINDS}"),
    option_sets=(OptionSet(TextureOptions),),
    run=lambda call: texture_steps(call.source, call.output, call.options),
)

FEATURE = Feature(commands=(_TEXTURE,), inspectors={".dds": inspect_dds})
