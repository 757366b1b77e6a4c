"""The items that a command puts in a player's hands."""

from pathlib import Path
from typing import Any

from ...core.report import Error
from ...feature import Invocation, OptionSet, absolute_path
from .format.held import is_item_id
from .options import AttachOptions, SubjectOptions

RIGHT_ITEM = OptionSet(AttachOptions)
LEFT_ITEM = OptionSet(AttachOptions, prefix="left_", title="left item")


def held_items(
    call: Invocation, options: SubjectOptions
) -> list[tuple[Path | str, dict[str, Any]]]:
    """Returns each hand's file or id, with the values of its AttachOptions."""
    held = []
    for flag, item, prefix, bone in (
        ("--hold", options.hold, RIGHT_ITEM.prefix, "right_hand"),
        ("--hold-left", options.hold_left, LEFT_ITEM.prefix, "left_hand"),
    ):
        values = call.values(AttachOptions, prefix)
        if item:
            source = item.as_posix() if is_item_id(item.as_posix()) else absolute_path(item)
            held.append((source, {"bone": bone, **values}))
        elif values:
            raise Error("BAD_OPTION", f"There is no item for {', '.join(values)}; add {flag} ITEM")
    return held
