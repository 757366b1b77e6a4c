"""Reports names that are not UTF-8, which old or damaged files hold and bpy cannot read."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...core.report import Error, quoted


@contextmanager
def readable_names() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise _unreadable(
            f"The name {quoted(error.object[:80].decode(errors='replace'))}"
        ) from None
    except SystemError as error:
        if "keys of bpy_prop_collection" not in str(error):  # which loses the name
            raise
        raise _unreadable("The name of a bone, group, layer or collection") from None


def _unreadable(subject: str) -> Error:
    return Error("BAD_INPUT", f"{subject} is not UTF-8, so it cannot be read; rename it in Blender")
