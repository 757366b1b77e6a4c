"""`meshport demo`: example scenes, written in every format."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.options import overwrite_option, validate
from ..feature import Argument, Command, NeedsBlender, OptionSet

if TYPE_CHECKING:
    from . import writing
else:
    writing = NeedsBlender(".writing", __package__)


@dataclass(frozen=True, kw_only=True)
class DemoOptions:
    overwrite: bool = overwrite_option("")

    def __post_init__(self) -> None:
        validate(self)


DEMO = Command(
    name="demo",
    help="Write an example scene in every format",
    input=None,
    output=Argument("FOLDER", "Where to write it"),
    option_sets=(OptionSet(DemoOptions),),
    run=lambda call: writing.demo_steps(
        Path(call.output).absolute(), overwrite=bool(call.options.get("overwrite"))
    ),
    is_noisy=True,
)
