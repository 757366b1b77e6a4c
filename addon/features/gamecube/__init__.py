"""GameCube and Wii: VMD models, BTI textures, and previews that Dolphin replays."""

from pathlib import Path

from ...feature import Argument, Command, Feature, OptionSet
from .api import VMD
from .format.bti import inspect_bti
from .format.inspect import inspect_vmd
from .format.preview import PreviewOptions
from .format.tpl import inspect_tpl
from .preview import preview_steps

_PREVIEW = Command(
    name="preview",
    help="Show a VMD model moving, in Dolphin",
    input=Argument("FILE.vmd", "The model"),
    output=Argument("OUT.dol", "The viewer to write, or a FIFO log if it ends in .dff"),
    option_sets=(OptionSet(PreviewOptions),),
    run=lambda call: preview_steps(call.source, Path(call.output).absolute(), call.options),
)

FEATURE = Feature(
    exporters=(VMD,),
    commands=(_PREVIEW,),
    inspectors={".vmd": inspect_vmd, ".bti": inspect_bti, ".tpl": inspect_tpl},
    ui=f"{__name__}.ui",
)
